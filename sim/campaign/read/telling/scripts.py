"""What a script's text shows: what its rolls are held against, whom it wounds, and its loops."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from forklore.sim.dice.syntax import Chain, Node, Number, walk
from forklore.sim.engine.core.world import Rules
from forklore.sim.engine.language.interpret.statements import Program
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.language.typed.instructions import Instruction
from forklore.sim.systems.blocks.actions.settings import HouseAction
from forklore.sim.systems.blocks.counters.state import counters

_LIFE = re.compile(r"(?i)hp|hit.?points|health|life|vitality|vigou?r")
_FELLS = re.compile(r"\b(put.out|kill)\b")
_SAYS_ROUND = re.compile(r"""say\s+["']Round \{[^}]*\}[.:"']""")
_ORDERS = ("<", "<=", ">", ">=")


class Comparison(NamedTuple):
    """`side` is the `roll` itself, or that with something added or taken away."""

    roll: Node
    side: Node
    other: Node


class Loop(NamedTuple):
    """Instructions `top` to `last`. A `while` has counted its `passes` when one `begins`."""

    top: int
    last: int
    begins: int | None = None
    passes: str = ""


def name_of(node: Node) -> str:
    return node.name if isinstance(node, form.Local | form.AtHand) else ""


def terms(node: Node, signs: str) -> list[Node]:
    """What a sum adds ("+") or takes away ("-")."""
    is_sum = isinstance(node, Chain) and all(sign in ("+", "-") for sign, _ in node.rest)
    parts = [("+", node.first), *node.rest] if isinstance(node, Chain) and is_sum else [("+", node)]
    return [part for sign, part in parts if sign in signs]


def roll_in(node: Node, rolls: Mapping[str, object]) -> Node | None:
    """The throw, or the one of these named rolls, that a sum adds."""
    added = terms(node, "+")
    named = (one for one in added if name_of(one) in rolls)
    thrown = (one for one in added if isinstance(one, form.DiceRoll | form.StatRoll))
    return next(named, None) or (next(thrown, None) if len(terms(node, "+-")) == 1 else None)


def comparison(node: Node, rolls: Mapping[str, object]) -> Comparison | None:
    if isinstance(node, Chain) and len(node.rest) == 1 and node.rest[0][0] in _ORDERS:
        left, right = node.children()
        for side, other in ((left, right), (right, left)):
            if roll := roll_in(side, rolls):
                return Comparison(roll, side, other)
    return None


@lru_cache(maxsize=1024)
def graded(program: Program) -> frozenset[str]:
    """The named rolls that are held against several numbers, and so have no one target."""
    origins: dict[str, str] = {}
    tests: Counter[str] = Counter()
    for statement in (one.statement for one in program.instructions):
        found = filter(None, (comparison(node, origins) for node in walk(statement)))
        tests.update(origins.get(name_of(one.roll), "") for one in found)
        if isinstance(statement, form.SetRoll):
            origins[statement.name] = statement.name
        elif isinstance(statement, form.Set):
            roll = roll_in(statement.value, origins)
            if roll and name_of(roll):
                origins[statement.local.name] = origins[name_of(roll)]
    return frozenset(name for name, count in tests.items() if count > 1)


@lru_cache(maxsize=1024)
def comparing(program: Program) -> frozenset[int]:
    """The instructions that ask which of two numbers is the greater."""
    return frozenset(
        at
        for at, one in enumerate(program.instructions)
        for node in walk(one.statement)
        if isinstance(node, Chain) and node.rest[0][0] in _ORDERS
    )


def arms(instructions: Sequence[Instruction], at: int) -> range:
    """The instructions that the test of an `if` chooses among."""
    return range(at + 1, max(instructions[at].goes, instructions[instructions[at].goes - 1].goes))


def is_failure(statement: form.Statement) -> bool:
    return isinstance(statement, form.End) and not statement.success


@lru_cache(maxsize=1024)
def loops(program: Program) -> list[Loop]:
    """An inner one comes before that which it is in."""
    instructions, found, counted = program.instructions, [], set[int]()
    for last, one in enumerate(instructions):
        if 0 <= one.goes <= last:
            within = range(one.goes, last)
            limits = {
                at
                for at in within
                if isinstance(instructions[at].statement, form.Capped | form.Endless)
            }
            loop = Loop(one.goes, last)
            for at in limits - counted:
                passes = next(filter(None, map(name_of, walk(instructions[at - 1].statement))))
                loop = loop._replace(begins=at - 1, passes=passes)
            counted |= limits
            found.append(loop)
    return found


@lru_cache(maxsize=16)
def life_counters(rules: Rules) -> frozenset[str]:
    """Those that stand for hit points: by their names, or since whoever has none left falls."""
    return frozenset(
        key
        for key, one in counters.settings(rules).items()
        if one.per == "character"
        and not one.size
        and (
            _LIFE.fullmatch(key) or _LIFE.fullmatch(one.name) or _FELLS.search(str(one.on_min.data))
        )
    )


def changes_life(node: Node, rules: Rules, sign: str) -> bool:
    """Whether it is a statement that adds to hit points ("+"), or takes from them ("-")."""
    if not (isinstance(node, form.Change) and node.counter.fact.name in life_counters(rules)):
        return False
    takes = isinstance(node.value, Chain) and node.value.first == Number(0)
    return node.adds and takes == (sign == "-")


def programs_of(action: HouseAction) -> list[Program]:
    scripts = (action.do, *(band.do for band in action.outcomes))
    return [script.program for script in scripts if script.program]


def heals(action: HouseAction, rules: Rules) -> bool:
    """Whether its own script may give hit points to someone else."""
    return any(changes_life(node, rules, "+") and _is_another(node) for node in _nodes_of(action))


def wounds(action: HouseAction, rules: Rules) -> bool:
    """Whether it may take hit points from someone else, by itself or by what it calls."""
    return any(_wounds(program, rules) for program in programs_of(action))


@lru_cache(maxsize=1024)
def is_fight(program: Program, loop: Loop, rules: Rules) -> bool:
    """Whether each pass is a round that the scenario itself does not announce."""
    if _announces_rounds(rules) or not _has_blows(program, loop, rules):
        return False
    if _alternates(program, loop, rules):
        return False
    called = {one for node, _ in _reach(_body(program, loop)) for one in _called(node)}
    inner = [(program, one) for one in loops(program) if loop.top < one.top < loop.last]
    inner += [(one, its) for one in called - {program} for its in loops(one)]
    return not any(_has_blows(*one, rules) for one in inner)


def _has_blows(program: Program, loop: Loop, rules: Rules) -> bool:
    """Its first call only says whose turn it is."""
    return loop.begins is not None and _any_wound(_body(program, loop), rules, actors=2)


def _alternates(program: Program, loop: Loop, rules: Rules) -> bool:
    """Whether a pass is the turn of one side or else of the other, and so only half a round."""
    inner = [one for one in loops(program) if loop.top < one.top < loop.last]
    for at in range(loop.top, loop.last):
        goes = program.instructions[at].goes
        is_test = goes > at and bool(program.instructions[at].statement.children())
        if is_test and not any(one.top <= at <= one.last for one in inner):
            halves = Loop(at + 1, goes), Loop(goes, arms(program.instructions, at).stop)
            if all(_any_wound(_body(program, one), rules, actors=2) for one in halves):
                return True
    return False


def _body(program: Program, loop: Loop) -> list[Node]:
    return [one.statement for one in program.instructions[loop.top : loop.last]]


@lru_cache(maxsize=16)
def _announces_rounds(rules: Rules) -> bool:
    return any(_SAYS_ROUND.search(str(one.data)) for one in rules.scripts.values())


@lru_cache(maxsize=1024)
def _wounds(program: Program, rules: Rules) -> bool:
    return _any_wound(program.body, rules, actors=1)


def _any_wound(statements: Sequence[Node], rules: Rules, actors: int) -> bool:
    """An actor's own loss counts once calls have named so many other `actors`."""
    return any(
        changes_life(node, rules, "-") and (named >= actors or _is_another(node))
        for node, named in _reach(statements)
    )


def _reach(statements: Sequence[Node]) -> Iterator[tuple[Node, int]]:
    """Each part of these and of all that they call, and how often the actor has changed, up to 2."""
    left, seen = [(statements, 0)], set[tuple[Program, int]]()
    while left:
        block, named = left.pop()
        for node in (node for statement in block for node in walk(statement)):
            yield node, named
            actor = dict(node.roles).get("actor") if isinstance(node, form.Invoke) else None
            within = min(2, named + (actor not in (None, form.ACTOR)))
            for program in _called(node):
                if (program, within) not in seen:
                    seen.add((program, within))
                    left.append((program.body, within))


def _called(node: Node) -> list[Program]:
    tables = node.action.tables.values() if isinstance(node, form.Invoke) else ()
    return [program for table in tables for program in programs_of(table)]


def _nodes_of(action: HouseAction) -> Iterator[Node]:
    return (node for one in programs_of(action) for part in one.body for node in walk(part))


def _is_another(change: Node) -> bool:
    return isinstance(change, form.Change) and change.counter.owner != form.ACTOR
