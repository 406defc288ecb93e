"""Lowering rerolls, as `dice/kept.py` does them.

A roll that may be rerolled is kept as a list: its dice, the number of its throw, and its holes.
An argument's dice are their one hole. A plain number has no dice, -1, and itself.
"""

from collections.abc import Sequence

from attrs import evolve

from forklore.sim.compiled.lowering.dice import rolls
from forklore.sim.compiled.lowering.dice.pools import Tray, throw_again
from forklore.sim.compiled.lowering.program import NotCompiled
from forklore.sim.compiled.lowering.values.expressions import Scope, each_of, make_list
from forklore.sim.compiled.wasm.primitives import kernel
from forklore.sim.dice.syntax import Chain, Group, If, Node, Pool, has_dice, walk
from forklore.sim.engine.language.typed import form


def reroll(
    scope: Scope, statement: form.Reroll, wanted: rolls.Wanted, throws: Sequence[rolls.Throw]
) -> None:
    """`throws` are those that the roll may have come from."""
    program, record = scope.program, scope.locals[f"{statement.name}.kept"]
    dice = program.let(f"heap[{record} + 1]")
    staying, picked = (program.let(f"new_list(heap[{dice}])") for _ in range(2))
    with each_of(program, dice) as die:
        program.line(f"{scope.locals[statement.die.name]} = value_of({die})")
        holds = scope.holds(statement.condition) if statement.condition else "1"
        holds = f"{holds} and not heap[{picked}]" if statement.only_one else holds
        program.line(f"push({picked} if {holds} else {staying}, {die})")
    key = program.let("0")
    with program.block(f"if heap[{picked}]"):
        program.line(f"{key} = {rolls.ask(program, rolls.asker_of(scope, statement.occasion))}")
    # Even with no die picked, what is read of it from here on has yet to be worked out.
    with program.block(f"if heap[{record} + 2] < 0"):
        rolls.unrolled(scope, f"heap[{record} + 3]", wanted, None)
    for throw in {id(one): one for one in throws}.values():
        with program.block(f"if heap[{record} + 2] == {program.throws[id(throw)]}"):
            _again(scope, throw, record, key, (staying, picked), wanted)


def _again(
    scope: Scope,
    throw: rolls.Throw,
    record: str,
    key: str,
    lists: tuple[str, str],
    wanted: rolls.Wanted,
) -> None:
    program, (staying, picked) = scope.program, lists
    before = program.let(f"values_of(heap[{record} + 1])")
    count = len(throw.holes) if isinstance(throw, form.DiceRoll) else 1
    holes = [program.let(f"heap[{record} + {3 + at}]") for at in range(count)]
    if isinstance(throw, form.DiceRoll):
        if cause := why_not_rerolled(throw.template.tree):
            raise NotCompiled(cause)
        tray = Tray.of(program, throw, key, holes)
        program.line("thrown = dice_kept = 0")
        for pool in tray.pools:
            throw_again(scope.but(tray=evolve(tray, picked=picked)), pool)
    else:
        tray = Tray.held()
        program.line(f"held_key = {key}", f"held_dice = {picked}")
        program.line(f"roll_held({holes[0]}, THROW_AGAIN)")
    with each_of(program, staying) as die:
        program.line(f"kept[dice_kept] = {die}", "dice_kept += 1")
    tray.dice = program.let("kept_dice()")
    if isinstance(throw, form.DiceRoll):
        program.line("thrown = dice_kept = 0")
        total = program.let(f"bounded({scope.but(tray=tray).whole(throw.template.tree)})")
    else:
        program.line(f"held_dice = {tray.dice}")
        total = program.let(f"roll_held({holes[0]}, SCORE_AGAIN)")
    after = program.let(f"values_of({tray.dice})")
    for what, to in wanted.items():
        if isinstance(what, int):
            program.line(f"{to} += count_of({after}, {what}) - count_of({before}, {what})")
        elif what != "kept":
            program.line(
                f"{to} = {after if what == 'dice' else rolls.reading_of(tray, what, total)}"
            )
    program.line(
        f"{record} = {make_list(program, [tray.dice, str(program.throws[id(throw)]), *holes])}"
    )


def why_not_rerolled(tree: Node) -> str | None:
    nodes = list(walk(tree))
    for node in nodes:
        decides = isinstance(node, Pool | Group) or (
            isinstance(node, Chain) and node.rest[0][0] in ("and", "or")
        )
        parts = [node.condition] if isinstance(node, If) else node.children() if decides else []
        if any(map(has_dice, parts)):
            return "it rerolls a roll in which some dice decide about others"
    if sum(isinstance(node, Pool) for node in nodes) >= kernel().constants["POOLS"]:
        return "it rerolls a roll of too many pools"
    return None
