"""Stopping a fight early, whether it is a system's or a script's."""

from typing import Annotated

from forklore.sim.engine.core.actions import Paused
from forklore.sim.engine.core.clock import Frame
from forklore.sim.engine.core.fight import Fight, OwnFights
from forklore.sim.engine.core.story import NoteMade
from forklore.sim.engine.kit import About, Refused, Rulebook, Step, View, replace
from forklore.sim.engine.language.interpret.statements import go_on
from forklore.sim.engine.play.position import position_event, resumed_frames
from forklore.sim.systems.blocks.basics.rules import basics
from forklore.sim.systems.blocks.characters.rules import put_out
from forklore.sim.systems.blocks.characters.state import characters
from forklore.sim.systems.blocks.script_fights import party_of, place_of, script_fight, shown

STOP_FIGHT = "stop-fight"


@basics.action(STOP_FIGHT, for_people=True)
def stop_fight(
    step: Step, won: Annotated[bool, About("the party's foes flee or give up")] = False
) -> None:
    """End the fight now. The game goes on from whatever follows its last round."""
    frames = resumed_frames(step)
    if own := system_fight(step):
        left = _end_systems(step, frames, won, *own)
    else:
        left = _leave_loop(step, frames, won)
    clock = step.clock
    step.emit(position_event(step, clock.script, clock.entry, clock.member, clock.among, left))


def system_fight(view: View) -> tuple[str, OwnFights, Fight] | None:
    """With the name of the system whose fight it is."""
    for system in Rulebook.of(view).systems:
        if system.fights and (fight := system.fights.under_way(view)):
            return system.name, system.fights, fight
    return None


def is_party_ours(view: View, fight: Fight) -> bool:
    """It is, unless the party has only been attacked."""
    roster, party = characters.state(view), party_of(view)
    sides = {
        one.ours for one in fight.fighters if one.key in roster and roster[one.key].side == party
    }
    return sides != {False}


def _end_systems(
    step: Step, frames: tuple[Frame, ...], won: bool, system: str, own: OwnFights, fight: Fight
) -> tuple[Frame, ...]:
    depth = next((at for at, one in enumerate(frames) if one.stage.startswith(f"{system}.")), None)
    if depth is None:
        raise Refused("this fight is played in one step, so it cannot be stopped half way")
    _announce(step, won)
    success = own.end(
        step, ("won" if is_party_ours(step, fight) else "lost") if won else "undecided"
    )
    outcome = step.hand_down(success, frames[depth + 1 :])
    return outcome.frames if isinstance(outcome, Paused) else ()


def _leave_loop(step: Step, frames: tuple[Frame, ...], won: bool) -> tuple[Frame, ...]:
    found = script_fight(step, [place_of(frame, step.rules) for frame in frames])
    if not found:
        raise Refused("no fight is under way")
    frame, end = frames[found.depth], found.rounds.end
    _announce(step, won)
    for one in shown(step, found).fighters if won else ():
        if one.is_up and not one.ours:
            step.do(put_out, actor=one.key)
    kept = frame.arguments.set("at", end)
    stage = step.rules.stage_names[go_on]
    return replace(frame, stage=stage, arguments=kept, waits=False), *frames[found.depth + 1 :]


def _announce(step: Step, won: bool) -> None:
    step.emit(
        NoteMade(None, "The party's foes give up the fight." if won else "The fight is broken off.")
    )
