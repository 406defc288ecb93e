"""Lowering the pools and groups of a roll: each step of `dice/roll.py`, in the same order."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from attrs import define

from forklore.sim.compiled.lowering.program import Exact, NotCompiled, Program
from forklore.sim.compiled.lowering.values.expressions import Scope, each_of, lowered, whole
from forklore.sim.compiled.wasm.primitives import kernel
from forklore.sim.dice.kept import signs
from forklore.sim.dice.syntax import (
    COUNTS,
    KEEPS,
    MAX_SIDES,
    TOP,
    Group,
    Name,
    Node,
    Pool,
    has_dice,
    walk,
)
from forklore.sim.engine.language.typed import form

_TESTS = {"<": 1, "==": 2, "<=": 3, ">": 4, "!=": 5, ">=": 6}
_AGAIN = {"ro": "ONCE", "rr": "UNTIL_CLEAR", "!": "EXPLODE", "!!": "COMPOUND"}


@define
class Tray:
    """The variables of one roll. With `dice`, nothing is thrown: those dice are scored again.
    With `picked`, only those dice are thrown again, and nothing is scored.

    `subtracted` has a bit for each of the `pools` that is.
    """

    key: str
    used: str
    natural: str
    holes: dict[Node, str]
    pools: list[Pool]
    subtracted: int | str
    shows_all: bool
    dice: str = ""
    picked: str = ""

    @classmethod
    def of(cls, program: Program, throw: form.DiceRoll, key: str, holes: Sequence[str]) -> "Tray":
        template = throw.template
        pools = [node for node in walk(template.tree) if isinstance(node, Pool)]
        named: dict[Node, str] = dict(zip(template.names, holes, strict=True))
        subtracted = sum(1 << at for at, (_, sign) in enumerate(signs(template.tree)) if sign < 0)
        used, natural = program.let("0"), program.let("MISSING")
        return cls(key, used, natural, named, pools, subtracted, shows_all=True)

    @classmethod
    def held(cls) -> "Tray":
        """That of dice which are held as a value."""
        return cls("held_key", "held_used", "held_natural", {}, [], "held_subtracted", True)

    def number_of(self, pool: Pool) -> str:
        """The code of the number that its kept dice are noted under. Ask once for each throw."""
        at = next(at for at, one in enumerate(self.pools) if one is pool)
        return str(min(at, kernel().constants["POOLS"] - 1))


class Deferred(str):
    """The code of a hole that rolls dice of its own, in its turn."""


class Rule(NamedTuple):
    kind: str
    test: int
    number: str


class Faces(NamedTuple):
    lowest: str
    sides: str
    listed: str
    highest: str

    def __str__(self) -> str:
        return f"{self.lowest}, {self.sides}, {self.listed}"


def require_room(program: Program, tray: Tray) -> None:
    """A pool that is too large is an error even in a branch that is not taken."""
    sizes = (tray.holes[one.size] for one in tray.pools if one.size in tray.holes)
    program.line(*(f"if {whole(size)} > TRAY: hand_over()" for size in sizes))


@lowered.register
def _hole(node: Name, scope: Scope) -> str:
    hole: str = scope.tray.holes[node]
    return scope.program.let(str(hole)) if isinstance(hole, Deferred) else hole


@lowered.register
def _pool(node: Pool, scope: Scope) -> str:
    program, tray = scope.program, scope.tray
    if tray.picked:
        throw_again(scope, node)
        return "1"
    size = program.let(f"max(0, {settled(scope, node.size)})")
    faces = faces_of(scope, node)
    if tray.dice:
        number = program.let(tray.number_of(node))
        in_play = program.let(f"lay_out({tray.dice}, {number})")
        return _scored(scope, number, in_play, rules_of(scope, node, faces.highest))
    first = take_dice(scope, size)
    if not (tray.shows_all or node.modifiers or isinstance(node.faces, tuple)):
        plain = f"plain_total({tray.key}, {first}, {size}, {faces.sides})"
        return _set_natural(scope, program.let(f"{plain} + {size} * {faces.lowest}"))
    in_play = program.let(f"throw_pool({tray.key}, {first}, {size}, {faces})")
    rules = rules_of(scope, node, faces.highest)
    handle(scope, in_play, rules, faces)
    return _scored(scope, tray.number_of(node), in_play, rules)


def throw_again(scope: Scope, pool: Pool) -> None:
    """Those of the tray's `picked` dice that are of this pool."""
    program, tray = scope.program, scope.tray
    size, number = program.let("0"), program.let(tray.number_of(pool))
    with each_of(program, tray.picked) as die:
        program.line(f"{size} += pool_of({die}) == {number}")
    with program.block(f"if {size}"):
        faces, first = faces_of(scope, pool), take_dice(scope, size)
        in_play = program.let(f"throw_pool({tray.key}, {first}, {size}, {faces})")
        rules = rules_of(scope, pool, faces.highest)
        handle(
            scope, in_play, [one for one in rules if one.kind not in (*KEEPS, *COUNTS, "!")], faces
        )
        program.line(f"add_to_kept({in_play}, {number})")


def take_dice(scope: Scope, size: str) -> str:
    first, used = scope.program.let(scope.tray.used), scope.tray.used
    scope.program.line(f"{used} += {size}", f"if {used} > TRAY: hand_over()")
    return first


def settled(scope: Scope, node: Node, is_first: bool = True) -> str:
    """A number that decides what else is rolled. If it `is_first`, it may hold the natural roll."""
    program = scope.program
    if not has_dice(node):
        return program.let(scope.whole(node))
    before, natural = program.let("dice_kept"), program.let(scope.tray.natural)
    value = program.let(scope.whole(node))
    program.line(f"dice_kept = {before}", *[f"{scope.tray.natural} = {natural}"] * (not is_first))
    return value


def faces_of(scope: Scope, pool: Pool) -> Faces:
    program, faces = scope.program, pool.faces
    if isinstance(faces, Node):
        sides = settled(scope, faces)
        program.line(f"if {sides} < 1 or {sides} > {MAX_SIDES}: hand_over()")
        return Faces("1", sides, "0", sides)
    lowest, sides, highest = map(program.number, (faces[0], len(faces), faces[-1]))
    return Faces(
        lowest, sides, str(program.data(faces) if isinstance(faces, tuple) else 0), highest
    )


def rules_of(scope: Scope, node: Pool | Group, highest: str) -> list[Rule]:
    targets = iter([settled(scope, target, is_first=False) for target in node.targets])
    return [
        Rule(kind, _TESTS["=="], highest)
        if test == TOP
        else Rule(
            kind, _TESTS[test], next(targets) if number is None else scope.program.number(number)
        )
        for kind, number, test in node.modifiers
    ]


def handle(scope: Scope, in_play: str, rules: Sequence[Rule], faces: Faces) -> None:
    program = scope.program
    for kind, test, number in rules:
        if kind in KEEPS:
            first, last = _ranks(program, kind, number, "0", f"heap[{in_play}]")
            program.line(f"{in_play} = keep_ranks({in_play}, {first}, {last})")
        elif kind in _AGAIN:
            if kind != "ro":  # dice that could hardly stop are an error, even if they do
                ends = (
                    f"matches({end}, {test}, {number})" for end in (faces.lowest, faces.highest)
                )
                program.line(f"if ({' and '.join(ends)}) or {faces.sides} > TRAY: hand_over()")
            how = f"{_AGAIN[kind]}, {test}, {number}"
            program.line(f"{in_play} = again({scope.tray.key}, {in_play}, {how}, {faces})")
        elif kind not in COUNTS:
            limits = f"{number}, LARGEST" if kind == "min" else f"-LARGEST, {number}"
            program.line(f"limit({in_play}, {limits})")


def _ranks(program: Program, kind: str, number: str, first: str, last: str) -> tuple[str, str]:
    """Which of these ranks a keep or a drop leaves."""
    some = program.let(f"min(max({number}, 0), {last} - {first})")
    from_bottom, from_top = program.let(f"{first} + {some}"), program.let(f"{last} - {some}")
    ends = {"kh": (from_top, last), "kl": (first, from_bottom), "dh": (first, from_top)}
    return ends.get(kind, (from_bottom, last))


def _scored(scope: Scope, number: str, in_play: str, rules: Sequence[Rule]) -> str:
    total = _set_natural(scope, scope.program.let(f"add_to_kept({in_play}, {number})"))
    counts = _counts(rules, f"successes({in_play}, {{}})")
    return scope.program.let(counts) if counts else total


def _counts(rules: Sequence[Rule], how: str) -> str:
    terms = [
        f"{'+' if kind == 'cs' else '-'} {how.format(f'{test}, {number}')}"
        for kind, test, number in rules
        if kind in COUNTS
    ]
    return f"(0 {' '.join(terms)})" if terms else ""


def _set_natural(scope: Scope, natural: str) -> str:
    scope.program.line(f"if {scope.tray.natural} == MISSING: {scope.tray.natural} = {natural}")
    return natural


class _Member(NamedTuple):
    """Its kept dice are those from `first` up to `last`."""

    value: str
    natural: str = "MISSING"
    first: str = "0"
    last: str = "0"


@lowered.register
def _group(node: Group, scope: Scope) -> str:
    program = scope.program
    members = [_member(scope, member) for member in node.members]
    rules = rules_of(scope, node, "0")
    first, last = "0", str(len(members))
    for kind, _, number in rules:
        first, last = _ranks(program, kind, number, first, last) if kind in KEEPS else (first, last)
    total, natural = program.let("0"), program.let("MISSING")
    for at, one in enumerate(members):
        with _if_kept(program, members, at, first, last):
            score = _counts(rules, f"matches({one.value}, {{}})") or one.value
            program.line(f"{total} = bounded({total} + {score})")
            with program.block(f"if {one.natural} != MISSING"):
                program.line(
                    f"{natural} = {one.natural} + ({natural} if {natural} != MISSING else 0)"
                )
        with program.block("else"):
            program.line(f"for dropped in range({one.first}, {one.last}): kept[dropped] = MISSING")
            program.line(f"if {one.natural} != MISSING and {natural} == MISSING: {natural} = 0")
    if has_dice(node):
        _set_natural(scope, natural)
    return total


def _member(scope: Scope, node: Node) -> _Member:
    program, tray = scope.program, scope.tray
    if has_dice(node):
        outer, first = program.let(tray.natural), program.let("dice_kept")
        program.line(f"{tray.natural} = MISSING")
    if isinstance(value := program.let(scope.value(node)), Exact):
        raise NotCompiled("it keeps or drops among fractions")
    if not has_dice(node):
        return _Member(value)
    member = _Member(value, program.let(tray.natural), first, program.let("dice_kept"))
    program.line(f"{tray.natural} = {outer}")
    return member


@contextmanager
def _if_kept(
    program: Program, members: Sequence[_Member], at: int, first: str, last: str
) -> Iterator[None]:
    rank = program.let("0")
    for other, one in enumerate(members):
        program.line(f"{rank} += {one.value} {'<=' if other < at else '<'} {members[at].value}")
    with program.block(f"if {rank} >= {first} and {rank} < {last}"):
        yield
