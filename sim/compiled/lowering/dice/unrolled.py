"""Lowering dice that are a value. `kernel/values/held.py` says how they are kept."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from attrs import asdict, define, field

from forklore.sim.compiled.lowering.dice import rolls
from forklore.sim.compiled.lowering.dice.pools import Deferred, Tray, require_room
from forklore.sim.compiled.lowering.dice.rerolls import why_not_rerolled
from forklore.sim.compiled.lowering.program import Exact, NotCompiled, Program
from forklore.sim.compiled.lowering.values.expressions import Scope, lowered
from forklore.sim.dice.arithmetic import rounded_later
from forklore.sim.dice.kept import signs
from forklore.sim.dice.syntax import Group, Name, Node, Pool, has_dice, walk
from forklore.sim.dice.templates import Template
from forklore.sim.engine.core.facts import DICE
from forklore.sim.engine.core.world import kept_with_rules
from forklore.sim.engine.language.check.unrolled import JOINED, NUMBER_ALONE
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.loading.rulebook import Rulebook

PLAIN_POOL = Template("(a)d(b)", Pool(Name("", 1, 2), Name("", 5, 6)))
STORED = {
    NUMBER_ALONE: (False,),
    PLAIN_POOL: (False, False),
    **dict.fromkeys(JOINED.values(), (True, True)),
}
"""What dice in a stored pause are made of, with which of their holes are dice."""


@lowered.register
def _unrolled(node: form.Unrolled, scope: Scope) -> str:
    program = scope.program
    holes = rolls.holes_of(scope, node.template, node.holes)
    if any(isinstance(hole, Exact) for hole in holes):
        raise NotCompiled("it hands on dice that have fractions in them")
    are_dice = tuple(form.kind_of(one) == DICE for one in node.holes)
    return _made(program, node.template, holes, are_dice)


@lowered.register
def _unrolled_stat(node: form.UnrolledStat, scope: Scope) -> str:
    program, value = scope.program, scope.program.let("0")
    for theirs, way in rolls.ways_of(scope, node.stat):
        if isinstance(way, form.DiceRoll):
            dice = _unrolled(form.Unrolled(DICE, way.template, way.holes), theirs)
        else:
            dice = _made(program, NUMBER_ALONE, [way], (False,))
        program.line(f"{value} = {dice}")
    return value


def _made(
    program: Program, template: Template, holes: Sequence[str], are_dice: tuple[bool, ...]
) -> str:
    for stored in STORED.items():
        unit_for(program, *stored)
    chain = "NO_MORE"
    for hole in reversed(holes):
        chain = program.let(f"pair({hole}, {chain})")
    within = [hole for hole, is_dice in zip(holes, are_dice, strict=True) if is_dice]
    rolls_any = "1" if has_dice(template.tree) else f"({' | '.join(['0', *within])}) & 1"
    return program.let(
        f"2 * pair({unit_for(program, template, are_dice)}, {chain}) + ({rolls_any})"
    )


def unit_for(program: Program, template: Template, are_dice: tuple[bool, ...]) -> int:
    key = template, are_dice
    program.unit(key, partial(_write, program, *key))
    return program.units[key]


@define
class _SharedTray(Tray):
    """Its pools are numbered as they are met, among those of the roll's other parts."""

    is_subtracted: dict[int, str] = field(factory=dict)

    def number_of(self, pool: Pool) -> str:
        return f"next_pool({self.is_subtracted[id(pool)]})"


_TASKS: dict[str, dict[str, Any]] = {
    "TOTAL_ONLY": {"shows_all": False},
    "SHOW_ALL": {},
    "THROW_AGAIN": {"picked": "held_dice"},
    "SCORE_AGAIN": {"dice": "held_dice"},
}


def _write(program: Program, template: Template, are_dice: tuple[bool, ...]) -> None:
    """As a unit, it is given what `held_total` passes."""
    tree, holes = template.tree, dict[Node, str]()
    program.line("chain = actor", "is_subtracted = target", "task = at_hand")
    parts = (*signs(tree), *signs(tree, of=Name))
    flips = {id(part): f"is_subtracted ^ {int(sign < 0)}" for part, sign in parts}
    for name, is_dice in zip(template.names, are_dice, strict=True):
        holes[name] = value = program.let("heap[chain]")
        program.line("chain = heap[chain + 1]")
        if is_dice:
            _require_only_counted(tree, name)
            flip = next(flips[id(one)] for one in walk(tree) if one == name)
            holes[name] = Deferred(f"held_total({value}, {flip}, depth, task)")
    pools = [node for node in walk(tree) if isinstance(node, Pool)]
    own: dict[str, Any] = {"holes": holes, "pools": pools, "is_subtracted": flips}
    can_reroll = _has_rerolls(program.rules) and not why_not_rerolled(tree)
    tasks = 1 if not pools else 4 if can_reroll else 2  # with no pools, all tasks are alike
    for task, changes in [*_TASKS.items()][:tasks]:
        tray = _SharedTray(**asdict(Tray.held()) | own | changes)
        with program.block(f"if task == {task}" if pools else "if 1"):
            require_room(program, tray)
            program.line(f"return bounded({Scope.empty(program).but(tray=tray).whole(tree)})")
    program.line("hand_over()")


@kept_with_rules
def _has_rerolls(rules: Rulebook) -> bool:
    programs = (script.program for script in rules.scripts.values() if script.program)
    return any(isinstance(at.statement, form.Reroll) for one in programs for at in one.instructions)


def _require_only_counted(tree: Node, name: Name) -> None:
    deciding = (
        part for node in walk(tree) if isinstance(node, Pool | Group) for part in walk(node)
    )
    if name in deciding or (name, True) in rounded_later(tree):
        raise NotCompiled("dice that were handed on decide about others, or are rounded")
