"""The trackers' rules for the compiled engine, in the order of `rules.py`, `state.py` and `metrics.py`."""

from fractions import Fraction

from forklore.sim.kernel.days import NEITHER
from forklore.sim.kernel.kit import Formula, Outcome, Purpose, Record, Refused, Script, Step
from forklore.sim.kernel.machine import MISSING, inline
from forklore.sim.kernel.values.arithmetic import bounded
from forklore.sim.systems.mechanics.trackers import events


class Tracker(Record):
    sides: int
    extreme_step: int
    step: Formula
    repel: bool
    lose_at: int
    top: int
    split_chance: Fraction
    split_again: bool
    mission: Script
    on_win: Script
    on_loss: Script
    on_third: Script
    die: Purpose
    lower_die: Purpose
    splitting: Purpose


class Track(Record):
    position: int
    rolls: int
    periods: int
    dropped: str
    winner: str
    lower: int = MISSING


keys: list[str]
settings: dict[str, Tracker]
tracks: dict[str, Track]


@inline
def roll_tracker(step: Step, tracker: str) -> Outcome:
    rule, track = settings[tracker], unresolved(tracker)
    roll, was = step.roll(rule.sides, rule.die), track.position
    move(step, tracker, "roll", _steps_moved(rule, was, roll))
    if track.lower != MISSING:
        roll = step.roll(rule.sides, rule.lower_die)
        move(step, tracker, "roll", _steps_moved(rule, track.lower, roll), lower=True)
    elif rule.split_chance and roll == was and _splits(step, rule, track):
        track.lower, track.position = was - 1, was + 1
        step.emit(events.TrackerSplit, tracker=tracker, lower=track.lower, upper=track.position)
    return check_for_winner(step, tracker, "roll")


def push_tracker(step: Step, tracker: str, by: int) -> Outcome:
    unresolved(tracker)
    move(step, tracker, "push", by)
    return check_for_winner(step, tracker, "push")


@inline
def _steps_moved(rule: Tracker, position: int, roll: int) -> int:
    toward = (roll > position) - (roll < position)
    steps = rule.extreme_step if roll in (1, rule.sides) else 1
    if rule.step and toward:
        steps = rule.step.work_out(roll=roll, position=position, sides=rule.sides, usual=steps)
    return (-toward if rule.repel else toward) * steps


@inline
def _splits(step: Step, rule: Tracker, track: Track) -> bool:
    has_room = rule.lose_at + 1 < track.position < rule.top - 1
    is_open = not track.dropped or (track.dropped == "third" and rule.split_again)
    return has_room and is_open and step.chance(rule.split_chance, rule.splitting)


@inline
def unresolved(tracker: str) -> Track:
    track = tracks[tracker]
    if track.winner:
        raise Refused(f"the tracker '{tracker}' is resolved already")
    return track


@inline
def move(step: Step, tracker: str, cause: str, by: int, lower: bool = False) -> None:
    track, rolled = tracks[tracker], cause == "roll"
    position = bounded((track.lower if lower else track.position) + by)
    track.rolls += rolled
    if lower:
        track.lower = position
    else:
        track.position = position
        track.periods += rolled
    step.emit(
        events.TrackerMoved, tracker=tracker, cause=cause, by=by, position=position, lower=lower
    )


@inline
def check_for_winner(step: Step, tracker: str, cause: str) -> Outcome:
    rule, track = settings[tracker], tracks[tracker]
    winner = _check_pair(step, tracker, rule) if track.lower != MISSING else ""
    winner = winner or _check_ends(rule, track)
    if not winner:
        return NEITHER
    track.winner = winner
    track.periods += cause != "roll"
    step.emit(events.TrackerResolved, tracker=tracker, winner=winner, cause=cause)
    follows = rule.on_win if winner == "players" else rule.on_loss
    follows = rule.on_third if winner == "third" else follows
    return step.keep(follows.play(step), NEITHER)


def _check_pair(step: Step, tracker: str, rule: Tracker) -> str:
    lower, upper = tracks[tracker].lower, tracks[tracker].position
    if lower >= upper:
        _drop(step, tracker, "third", (lower + upper) // 2)
    elif lower <= rule.lose_at and upper >= rule.top:
        return "third"
    elif lower <= rule.lose_at:
        _drop(step, tracker, "players", upper)
    elif upper >= rule.top:
        _drop(step, tracker, "opposition", lower)
    return ""


@inline
def _check_ends(rule: Tracker, track: Track) -> str:
    if rule.lose_at < track.position < rule.top:
        return ""
    holder = "players" if track.position >= rule.top else "opposition"
    return "third" if holder == track.dropped else holder


def _drop(step: Step, tracker: str, faction: str, position: int) -> None:
    track = tracks[tracker]
    track.position, track.lower, track.dropped = position, MISSING, faction
    step.emit(events.FactionDropped, tracker=tracker, faction=faction, position=position)


@inline
def _read(tracker: str, name: str) -> int:
    track = tracks[tracker]
    if name in ("rolls", "periods"):
        return track.rolls if name == "rolls" else track.periods
    if name in ("position", "split"):
        return track.position if name == "position" else track.lower != MISSING
    return _has_ended(track, name)


@inline
def _has_ended(track: Track, how: str) -> bool:
    if how == "resolved":
        return track.winner != ""
    return track.winner == ("players" if how == "won" else "opposition" if how == "lost" else how)


@inline
def _count(how: str) -> int:
    return sum(_has_ended(tracks[key], how) for key in keys)
