"""Each period a tracker's die is rolled, and the tracker moves one step toward the result."""

from collections.abc import Iterator
from typing import Annotated, Any

from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.kit import About, OneOf, Outcome, Refused, Rules, Step, View, keep_outcome
from forklore.sim.engine.loading.changes import with_table
from forklore.sim.systems.blocks.basics.game_master import new_table
from forklore.sim.systems.mechanics.trackers import events
from forklore.sim.systems.mechanics.trackers.events import Cause, Faction
from forklore.sim.systems.mechanics.trackers.settings import Tracker
from forklore.sim.systems.mechanics.trackers.state import Track, trackers

TrackerKey = Annotated[str, OneOf("tracker", trackers.settings)]


@trackers.due
def _each_period(rules: Rules) -> Iterator[dict[str, object]]:
    for key, tracker in trackers.settings(rules).items():
        yield {
            "action": "trackers.roll-tracker",
            "tracker": key,
            "every": tracker.every,
            "when": f"not trackers.{fold(key)}.resolved",
        }


@trackers.action("roll-tracker")
def roll_tracker(step: Step, tracker: TrackerKey) -> Outcome:
    """Roll a tracker's die, as happens by itself each period."""
    rule, track = trackers.settings(step)[tracker], unresolved(step, tracker)
    roll = step.roll(f"d{rule.sides}", f"trackers.{tracker}")
    move(step, tracker, "roll", _steps_moved(step, rule, track.position, roll))
    if track.lower is not None:
        roll = step.roll(f"d{rule.sides}", f"trackers.{tracker}.lower")
        move(step, tracker, "roll", _steps_moved(step, rule, track.lower, roll), lower=True)
    elif roll == track.position and _splits(step, tracker, rule, track):
        step.emit(events.TrackerSplit(tracker, track.position - 1, track.position + 1))
    return check_for_winner(step, tracker, "roll")


@trackers.action("push-tracker")
def push_tracker(
    step: Step, tracker: TrackerKey, by: Annotated[int, About("toward the players, if positive")]
) -> Outcome:
    """Move a tracker without a roll or a mission."""
    unresolved(step, tracker)
    move(step, tracker, "push", by)
    return check_for_winner(step, tracker, "push")


def _steps_moved(step: Step, rule: Tracker, position: int, roll: int) -> int:
    toward = 1 if roll > position else -1 if roll < position else 0
    steps = rule.extreme_step if roll in (1, rule.sides) else 1
    if rule.step and toward:
        steps = rule.step.work_out(
            step, roll=roll, position=position, sides=rule.sides, usual=steps
        )
    return -toward * steps if rule.repel else toward * steps


def _splits(step: Step, tracker: str, rule: Tracker, track: Track) -> bool:
    has_room = rule.lose_at + 1 < track.position < rule.top - 1
    is_open = track.dropped is None or (track.dropped == "third" and rule.split_again)
    return has_room and is_open and step.chance(rule.split_chance, f"trackers.{tracker}.split")


def unresolved(view: View, tracker: str) -> Track:
    track = trackers.state(view)[tracker]
    if track.winner:
        raise Refused(f"the tracker '{tracker}' is resolved already")
    return track


def move(step: Step, tracker: str, cause: Cause, by: int, lower: bool = False) -> None:
    track = trackers.state(step)[tracker]
    position = track.lower if lower and track.lower is not None else track.position
    step.emit(events.TrackerMoved(tracker, cause, by, position + by, lower))


def check_for_winner(step: Step, tracker: str, cause: Cause) -> Outcome:
    """See whether a faction has dropped out or won, and play what follows."""
    rule = trackers.settings(step)[tracker]
    winner = _check_pair(step, tracker, rule) or _check_ends(rule, trackers.state(step)[tracker])
    if winner is None:
        return None
    step.emit(events.TrackerResolved(tracker, winner, cause))
    follows = {"players": rule.on_win, "opposition": rule.on_loss, "third": rule.on_third}
    return step.then(follows[winner].play(step), keep_outcome, outcome=None)


def _check_pair(step: Step, tracker: str, rule: Tracker) -> Faction | None:
    """A pair that has met or crossed merges first, even if one of the two has reached an end."""
    track = trackers.state(step)[tracker]
    lower, upper = track.lower, track.position
    if lower is None:
        return None
    if lower >= upper:
        step.emit(events.FactionDropped(tracker, "third", (lower + upper) // 2))
    elif lower <= rule.lose_at and upper >= rule.top:
        return "third"
    elif lower <= rule.lose_at:
        step.emit(events.FactionDropped(tracker, "players", upper))
    elif upper >= rule.top:
        step.emit(events.FactionDropped(tracker, "opposition", lower))
    return None


def _check_ends(rule: Tracker, track: Track) -> Faction | None:
    """The third faction takes over the end of a side that has dropped out."""
    if rule.lose_at < track.position < rule.top:
        return None
    holder: Faction = "players" if track.position >= rule.top else "opposition"
    return "third" if holder == track.dropped else holder


@trackers.action("add-tracker", for_people=True)
def add_tracker(step: Step, /, **table: Any) -> None:
    """A new plan begins, with any keys of a tracker's table: id=coup sides=12 start=6."""
    key, change = new_table(step, trackers.name, table, ("id", "tracker"))
    changed, new_rules = with_table(step, change)
    tracker = trackers.settings(changed)[key]
    added = events.TrackerAdded(key, tracker.name or key, tracker.first_position)
    # At no point between the two may the rules have a tracker that the world lacks.
    for event in (added, new_rules) if trackers.is_on(step) else (new_rules, added):
        step.emit(event)
