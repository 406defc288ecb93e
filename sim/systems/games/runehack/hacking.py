"""A hack is a series of checks, one an act: breach every layer before the alarms or the clock."""

from typing import Annotated

from forklore.sim.engine.kit import About, Actor, Outcome, Step
from forklore.sim.systems.blocks.characters.state import is_standing
from forklore.sim.systems.games.runehack.events import HackBegan, HackEnded, HackEnding
from forklore.sim.systems.games.runehack.rules import check, require_pillar
from forklore.sim.systems.games.runehack.settings import MAX_TURNS
from forklore.sim.systems.games.runehack.sheets import rank, turn_of
from forklore.sim.systems.games.runehack.state import runehack


@runehack.action("hack")
def hack(
    step: Step,
    actor: Actor,
    difficulty: Annotated[int, About("of each check")],
    layers: Annotated[int | None, About("by default, [runehack.hacking]'s", 1, 1000)] = None,
    turns: Annotated[int | None, About("by default, [runehack.hacking]'s", 1, MAX_TURNS)] = None,
) -> Outcome:
    """Break into a system, by a series of checks to which the hacking pillar adds."""
    require_pillar(step, "hacking")
    rule = runehack.settings(step).hacking
    layers = layers or rule.layers
    step.emit(HackBegan(actor, layers))
    return _play_turn(step, actor, difficulty, layers, rule.alarms, turns or rule.turns)


@runehack.stage("hack-turn")
def _play_turn(
    step: Step, actor: str, difficulty: int, layers: int, alarms: int, turns: int
) -> Outcome:
    """`layers`, `alarms` and `turns` are how many are left."""

    def end(ending: HackEnding) -> bool:
        step.emit(HackEnded(actor, ending, layers))
        return ending == "in"

    if not is_standing(step, actor):
        return end("stopped")
    attribute, bonus = runehack.settings(step).hacking.attribute, rank(step, actor, "hacking")
    task = {"actor": actor, "difficulty": difficulty}
    for act in range(turn_of(step, actor).acts):
        step.part(act)
        if step.do(check, **task, attribute=attribute, bonus=bonus, purpose="hack"):
            layers -= 1
        else:
            alarms -= 1
        if not layers or not alarms:
            return end("locked out" if layers else "in")
        if not is_standing(step, actor):
            return end("stopped")
    if turns == 1:
        return end("late")
    return step.later(_play_turn, **task, layers=layers, alarms=alarms, turns=turns - 1)
