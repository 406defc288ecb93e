"""The rules of missions for the compiled engine, in the order of `rules.py`."""

from fractions import Fraction

from forklore.sim.kernel.days import SUCCESS, day
from forklore.sim.kernel.kit import ANY, Formula, Outcome, Record, Refused, Script, Step
from forklore.sim.kernel.machine import MISSING
from forklore.sim.systems.mechanics.missions.rules import MissionBegan, MissionEnded
from forklore.sim.systems.mechanics.trackers.kernel import (
    Track,
    check_for_winner,
    keys,
    move,
    settings,
    tracks,
    unresolved,
)


class Missions(Record):
    success: Fraction
    play: Script
    policy: str
    period: int
    step: Formula


class Cooldown(Record):
    ready_on: int


rule: Missions
cooldown: Cooldown


def mission(step: Step, front: str, against: str, success: int = MISSING) -> Outcome:
    if day < (ready_on := cooldown.ready_on):
        raise Refused(f"there is one mission a period, so the next can start on day {ready_on}")
    front = front or _choose_front(step)
    track = unresolved(front)
    if track.dropped == "players":
        raise Refused(f"the players have dropped out of '{front}'")
    foes = _foes(track)
    if against and against not in foes:
        raise Refused(f"the only faction to go against in '{front}' is '{foes[0]}'")
    against = against or _choose_foe(step, foes)
    lower = against == "third" and track.lower != MISSING
    cooldown.ready_on = day + -day % rule.period + 1
    step.emit(MissionBegan, front=front, against=against, ready_on=cooldown.ready_on)
    played: Outcome = success != 0
    if success == MISSING:
        script = settings[front].mission or rule.play
        played = script.play(step) if script else step.chance(rule.success, "mission")
    return step.then(played, _conclude, front=front, lower=lower)


def _conclude(step: Step, played: Outcome, front: str, lower: bool) -> Outcome:
    success = played == SUCCESS
    step.emit(MissionEnded, front=front, success=success)
    track = tracks[front]
    if track.winner:
        return success
    steps, lower = 1, lower and track.lower != MISSING
    if rule.step:
        position = track.lower if lower else track.position
        steps = rule.step.work_out(success=success, front=front, position=position)
    move(step, front, "mission", steps if success else -steps, lower)
    return step.keep(check_for_winner(step, front, "mission"), success)


def _choose_front(step: Step) -> str:
    options = [key for key in keys if _is_open(tracks[key])]
    if not options:
        raise Refused("no tracker is left to go on a mission for")
    habit = ANY if rule.policy == "random" else _aimed_at(options)
    return step.choose(
        "mission.front", 0, options, habit, strength=[_progress(one) for one in options]
    )


def _aimed_at(options: list[str]) -> str:
    best = options[0]
    for at in range(1, len(options)):
        this, that = _progress(options[at]), _progress(best)
        if (this < that) if rule.policy == "weakest" else (this > that):
            best = options[at]
    return best


def _progress(front: str) -> Fraction:
    tracker = settings[front]
    return Fraction(tracks[front].position - tracker.lose_at, tracker.top - tracker.lose_at)


def _foes(track: Track) -> list[str]:
    if track.lower != MISSING:
        return ["opposition", "third"]
    return ["third" if track.dropped == "opposition" else "opposition"]


def _choose_foe(step: Step, foes: list[str]) -> str:
    habit = "third" if rule.policy == "weakest" else "opposition"
    return step.choose("mission.against", 0, foes, ANY if rule.policy == "random" else habit)


def _is_open(track: Track) -> bool:
    return not track.winner and track.dropped != "players"


def is_ready() -> bool:
    return day >= cooldown.ready_on and any(_is_open(tracks[key]) for key in keys)
