"""Lowering a roll: what is thrown, on whose luck, and what is read of it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from forklore.events.values import replace
from forklore.sim.compiled.lowering.dice.pools import Tray, require_room
from forklore.sim.compiled.lowering.program import Exact, NotCompiled, Program
from forklore.sim.compiled.lowering.values.expressions import (
    Scope,
    lowered,
    make_list,
    owner_of,
    whole,
)
from forklore.sim.dice.arithmetic import rounded_later
from forklore.sim.dice.dice import Reading
from forklore.sim.dice.syntax import MAX_NUMBER, Chain, Name, Node
from forklore.sim.dice.templates import Template
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import NUMBER
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.language.formulas import Stat
from forklore.sim.engine.language.typed import form

Wanted = Mapping[Reading, str]
"""The variable that each reading goes into."""

Throw = form.DiceRoll | form.StatRoll
"""Dice as they were written, or those of an argument."""


def roll(scope: Scope, node: Node, wanted: Wanted, asker: tuple[str, str] | None = None) -> None:
    """A throw, a stat or a plain number. An `asker`, a purpose and a roller, asks even for that."""
    if isinstance(node, form.DiceRoll):
        _throw(scope, node, wanted, asker or asker_of(scope, node.occasion))
    elif not isinstance(node, form.StatRoll):
        unrolled(scope, scope.whole(node), wanted, asker)
    elif isinstance(node.stat, form.AtHand):
        _throw_held(scope, node, wanted, asker)
    else:
        for theirs, way in ways_of(scope, node.stat):
            if isinstance(way, form.DiceRoll):
                _throw(theirs, way, wanted, asker or asker_of(scope, node.occasion))
            else:
                unrolled(scope, way, wanted, asker)


def ways_of(scope: Scope, stat: form.Read) -> Iterator[tuple[Scope, form.DiceRoll | str]]:
    """A block for each way that a stat is written: as dice, or as the code of a number."""
    program, owner = scope.program, owner_of(stat, scope)
    by_kind = _dice_of(program, stat)
    ways = {one.text: one for one in by_kind.values()}
    numbers = {text: at for at, text in enumerate(ways, 1)}
    which = program.let(
        program.by_kind(lambda kind: numbers[by_kind[kind].text] if kind in by_kind else 0, owner)
    )
    theirs, throws = scope.but(actor=owner, target="0"), _throws(program, stat, ways)
    for at in program.cases(which, len(ways)):
        way = throws[at - 1] if at else program.facts[stat.fact.of, fold(stat.fact.name)](owner)
        yield theirs, way


def _dice_of(program: Program, stat: form.Read) -> dict[str, Stat]:
    """By the kinds that have it as dice."""
    written = {
        kind: one.stats.get(stat.fact.name) for kind, one in program.rules.settings[CAST].items()
    }
    return {kind: one for kind, one in written.items() if isinstance(one, Stat) and one.rolls}


def _throws(program: Program, stat: form.Read, ways: Mapping[str, Stat]) -> list[form.DiceRoll]:
    throws = [one.form for one in ways.values() if isinstance(one.form, form.DiceRoll)]
    if stat.fact.name not in program.rules.stat_additions:
        return throws
    added = form.Read(NUMBER, stat.fact._replace(name=added_to(stat.fact.name)), form.ACTOR)
    return [replace(one, template=_plus(one.template), holes=(*one.holes, added)) for one in throws]


def added_to(stat: str) -> str:
    """The name of the fact that has what conditions add to a stat. Nobody can type it."""
    return f"{stat}@added"


@lru_cache(maxsize=256)
def _plus(template: Template) -> Template:
    """With one more hole, which is added to it."""
    end = template.start + len(template.text) + len(" + ")
    tree = Chain(template.tree, (("+", Name("x", end, end + 1)),))
    return Template(f"{template.text} + x", tree, template.start)


def throws_in(program: Program, node: Node) -> Sequence[Throw]:
    """Those that `roll` may make of it."""
    if isinstance(node, form.StatRoll) and isinstance(node.stat, form.Read):
        return _throws(program, node.stat, _dice_of(program, node.stat))
    return [node] if isinstance(node, Throw) else []


def asker_of(scope: Scope, occasion: form.Occasion) -> tuple[str, str]:
    roller = scope.value(occasion.roller) if occasion.roller else scope.actor
    return occasion.purpose or scope.purpose, roller


def ask(program: Program, asker: tuple[str, str]) -> str:
    return program.let(f"ask({program.purposes[asker[0]]}, {asker[1]})")


def unrolled(scope: Scope, total: str, wanted: Wanted, asker: tuple[str, str] | None) -> None:
    total = scope.program.let(f"bounded({total})")
    if asker:
        ask(scope.program, asker)
    for what, to in wanted.items():
        value = make_list(scope.program, ["0", "-1", total]) if what == "kept" else "0"
        scope.program.line(f"{to} = {total if what == 'total' else value}")


def holes_of(scope: Scope, template: Template, holes: Sequence[Node]) -> list[str]:
    rounded = [later for part, later in rounded_later(template.tree) if isinstance(part, Name)]
    return [
        scope.program.let(
            value if isinstance(value, Exact) and later else f"bounded({whole(value)})"
        )
        for value, later in zip(map(scope.value, holes), rounded, strict=True)
    ]


def _throw_held(
    scope: Scope, node: form.StatRoll, wanted: Wanted, asker: tuple[str, str] | None
) -> None:
    program = scope.program
    dice, mark = program.let(scope.value(node.stat)), program.let("top")
    with program.block(f"if {bool(asker):d} or {dice} & 1"):
        program.line(f"held_key = {ask(program, asker or asker_of(scope, node.occasion))}")
    task = "TOTAL_ONLY" if wanted.keys() <= {"total", "natural"} else "SHOW_ALL"
    total = program.let(f"roll_held({dice}, {task})")
    program.line(f"top = {mark}")
    _read(program, node, Tray.held(), total, [dice], wanted)


def _throw(scope: Scope, node: form.DiceRoll, wanted: Wanted, asker: tuple[str, str]) -> None:
    program, tree = scope.program, node.template.tree
    holes = holes_of(scope, node.template, node.holes)
    mark, tray = program.let("top"), Tray.of(program, node, ask(program, asker), holes)
    tray.shows_all = not wanted.keys() <= {"total", "natural"}
    require_room(program, tray)
    if tray.shows_all or any(
        pool.modifiers or isinstance(pool.faces, tuple) for pool in tray.pools
    ):
        program.line("thrown = dice_kept = 0")
    total = program.let(f"bounded({scope.but(tray=tray).whole(tree)})")
    program.line(f"top = {mark}")
    _read(program, node, tray, total, holes, wanted)


def _read(
    program: Program, node: Node, tray: Tray, total: str, holes: Sequence[str], wanted: Wanted
) -> None:
    for what, to in wanted.items():
        if what == "kept":
            if any(isinstance(hole, Exact) for hole in holes):
                raise NotCompiled("it rerolls a roll that has fractions in it")
            site = str(program.throws[id(node)])
            program.line(f"{to} = {make_list(program, [program.let('kept_dice()'), site, *holes])}")
        else:
            program.line(f"{to} = {reading_of(tray, what, total)}")


def reading_of(tray: Tray, what: Reading, total: str) -> str:
    if what == "sum" and isinstance(tray.subtracted, int) and tray.subtracted > MAX_NUMBER:
        raise NotCompiled("it adds up the dice of too many pools")
    if what == "sum":
        return f"signed_sum({tray.subtracted})"
    if what == "natural":
        return f"0 if {tray.natural} == MISSING else {tray.natural}"
    if what == "dice":
        return "values_of(kept_dice())"
    return total if what == "total" else f"on_table({int(what)})"


@lowered.register
def _thrown(node: form.DiceRoll | form.StatRoll, scope: Scope) -> str:
    value = scope.program.let("0")
    roll(scope, node, {node.reading: value})
    return value
