"""Resolving a dotted name, such as `actor.hp`, to a local, a role or a fact."""

import re
from collections.abc import Iterator

from forklore.events.errors import suggest
from forklore.events.values import replace
from forklore.sim.dice.dice import Reading
from forklore.sim.dice.syntax import If, Name, Node, Number
from forklore.sim.dice.templates import Template
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.actions import ROLES
from forklore.sim.engine.core.facts import DICE, NUMBER, PERSON, ROLL, Fact, a, former, list_of
from forklore.sim.engine.core.watch import SOURCE, VALUE
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.language.check.context import Context
from forklore.sim.engine.language.parse.tree import Mistake
from forklore.sim.engine.language.typed.form import (
    AtHand,
    Constant,
    DiceRoll,
    Local,
    Read,
    Row,
    StatRoll,
    has_effects,
    kind_of,
)

_SIZE_AND_DICE = re.compile(r"(\w+?)(d\d\w*)", re.IGNORECASE)
_READINGS = {"total": "total", "natural": "natural", "dice": "sum"}


def named(context: Context, name: Name) -> Node:
    names, key = context.rules.names, fold(name.path)
    parts = key.split(".")
    if variable := context.variables.get(parts[0]):
        variable.unread_change = None
        return parts_of(context, variable.local, name, 1)
    if kind := context.own_names.get(parts[0]):
        return parts_of(context, AtHand(kind, parts[0]), name, 1)
    if found := _of_world(context, key, parts):
        return parts_of(context, found[0], name, found[1])
    if parts[0] in context.ever_declared:
        cause = f"'{parts[0]}' ended with its block; to keep it, put its 'let' before the block"
        raise Mistake(cause, name.start)
    if (pool := _SIZE_AND_DICE.fullmatch(name.path)) and fold(pool[1]) in context.variables:
        cause = f"unknown name '{name.path}'; to roll that many dice, write ({pool[1]}){pool[2]}"
        raise Mistake(cause, name.start)
    if not context.suggests:
        raise Mistake(f"unknown name '{name.path}'", name.start)
    known = [
        *context.variables,
        *context.own_names,
        *names.all_at_hand(context.place),
        *names.all(),
    ]
    in_full = next((one for one in known if fold(one).endswith(f".{key}")), name.path)
    own = f" (this formula's own are {', '.join(context.own_names)})" * bool(context.own_names)
    raise Mistake(f"unknown name '{name.path}'{own}{suggest(in_full, known)}", name.start)


def _of_world(context: Context, key: str, parts: list[str]) -> tuple[Node, int] | None:
    """What a name starts with, and how many of its parts that takes."""
    rules, names = context.rules, context.rules.names
    person = names.characters.get(parts[1]) if parts[0] == CAST and len(parts) > 1 else None
    is_trait = person and names.fact(PERSON, ".".join(parts[2:]))
    is_of_holding = parts[2:3] in ([VALUE], [SOURCE])
    if is_of_holding and (kind := names.at_hand(".".join(parts[:3]), context.place)):
        return AtHand(kind, parts[2]), 3
    if kind := names.at_hand(key, context.place):
        return AtHand(kind, key), len(parts)
    if parts[0] in ROLES and key not in names.gauges:
        if parts[0] not in context.given:
            raise Mistake(f"there is no {parts[0]} here; name someone, as in characters.NAME")
        return AtHand(PERSON, parts[0]), 1
    if key not in names.gauges and not is_trait and key in (numbers := rules.numbers(parts[0])):
        names.read.add(parts[-1])
        return Number(numbers[key]), len(parts)
    if dice := rules.dice.get(".".join(parts[:2])):
        template = Template(dice.text, dice.tree, digits=True)
        return DiceRoll(ROLL, template, (), context.occasion(parts[1])), 2
    for taken in range(min(2, len(parts) - 1), 0, -1):  # `event.holder.hp`, and `card.cost`
        if kind := names.at_hand(start := ".".join(parts[:taken]), context.place):
            return AtHand(kind, start), taken
    if row := _row(context, None, None, key):
        return row, len(parts)
    for taken, fact in _facts(context, None, parts):
        if taken == len(parts) or fact.kind != NUMBER:
            return Read(fact.kind, fact), taken
    return (Constant(PERSON, person), 2) if person else None


def parts_of(context: Context, owner: Node, name: Name, start: int = 0) -> Node:
    """What the parts of a name from `start` on read of their owner."""
    written = name.path.split(".")
    parts = [*map(fold, written)]
    if isinstance(owner, AtHand) and owner.kind == DICE:
        owner = StatRoll(ROLL, owner, context.occasion(owner.name.rpartition(".")[2]))
    while start < len(parts):
        kind, so_far = kind_of(owner), ".".join(written[:start])
        if kind == ROLL and parts[start] in _READINGS:
            owner, start = reading(context, owner, _READINGS[parts[start]], name.start), start + 1
            continue
        taken, fact = next(_facts(context, kind, parts[start:]), (0, None))
        if fact is None and (row := _row(context, owner, kind, parts[start], so_far)):
            owner, start = row, start + 1
            continue
        if fact is None:
            raise Mistake(_no_such_part(context, owner, name, so_far), name.start)
        owner, start = read(context, fact, owner, so_far), start + taken
    return owner


def read(context: Context, fact: Fact, owner: Node, written: str) -> Node:
    value = Read(fact.kind, fact, owner, written)
    return StatRoll(ROLL, value, context.occasion(fact.name)) if fact.kind == ROLL else value


def _row(
    context: Context, owner: Node | None, of: str | None, key: str, written: str = ""
) -> Row | None:
    cells = context.rules.names.row(of, key)
    if cells and owner and has_effects(owner):
        raise Mistake(
            f"to read the '{key}' of someone who is picked here, first name them with 'let'"
        )
    reads = tuple(Read(NUMBER, cell, owner, written) for cell in cells)
    return Row(list_of(NUMBER), reads) if reads else None


def _facts(context: Context, of: str | None, parts: list[str]) -> Iterator[tuple[int, Fact]]:
    """Those whose names these parts start with, the longest first."""
    names = context.rules.names
    for taken in range(min(len(parts), 8), 0, -1):
        key = ".".join(parts[:taken])
        if fact := names.fact(of, key):
            names.read.add(fold(fact.name))
            yield taken, names.facts.get((of, former(key, context.language)), fact)


def _no_such_part(context: Context, owner: Node, name: Name, so_far: str) -> str:
    kind, prefix = kind_of(owner), f"{so_far}." * bool(so_far)
    own = list(_READINGS) if kind == ROLL else context.rules.names.names_of(kind)
    if own:
        known = (prefix + one.partition("[")[0] for one in own)
        return f"unknown name '{name.path}'{suggest(name.path, known)}"
    rest = name.path.removeprefix(prefix)
    if isinstance(owner, Read) and not owner.owner:
        return f"unknown name '{name.path}'{suggest(name.path, context.rules.names.all())}"
    hint = "; only a roll that has not been changed has dice" * (rest in ("natural", "dice"))
    return f"'{so_far or 'this'}' is {a(kind)}, which has no '{rest}'{hint}"


def reading(context: Context, roll: Node, what: Reading, at: int | None) -> Node:
    """A roll's total, its natural roll, its dice or their sum, or how many show a face."""
    kind = list_of(NUMBER) if what == "dice" else NUMBER
    match roll:
        case DiceRoll() | StatRoll():
            occasion = roll.occasion
            if what in ("natural", "sum") and occasion.reason is not None:
                occasion = replace(occasion, reason=f"{occasion.reason}, and counts only the dice")
            return replace(roll, kind=kind, reading=what, occasion=occasion)
        case If(condition, then, otherwise):
            return If(condition, *(reading(context, one, what, at) for one in (then, otherwise)))
        case Local(_, name) if what != "total":
            for variable in context.variables.values():
                if variable.name == name:
                    variable.dice_read = at or 0
            return Local(kind, f"{name}.{what}")
        case Local(_, name):
            return Local(kind, name)
    raise AssertionError("nothing else is a roll")
