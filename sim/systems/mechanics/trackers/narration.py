"""Trackers, in words."""

from forklore.sim.engine.kit import Story, View
from forklore.sim.systems.blocks.narration import says
from forklore.sim.systems.mechanics.trackers import events
from forklore.sim.systems.mechanics.trackers.state import trackers

FACTIONS = {"players": "the players", "opposition": "the opposition", "third": "the third faction"}

says(trackers, events.TrackerAdded, "A new plan is afoot: {name}, at {position}.")


def title(story: View, tracker: str) -> str:
    return trackers.settings(story)[tracker].name or tracker.replace("_", " ").capitalize()


@trackers.tells(events.TrackerMoved)
def _moved(event: events.TrackerMoved, story: Story) -> str:
    split = trackers.state(story)[event.tracker].lower is not None
    which = (" (lower)" if event.lower else " (upper)") if split else ""
    verb = "rises to" if event.by > 0 else "falls to" if event.by else "holds at"
    top = trackers.settings(story)[event.tracker].top
    return f"{title(story, event.tracker)}{which} {verb} {event.position} of {top}."


@trackers.tells(events.TrackerSplit)
def _split(event: events.TrackerSplit, story: Story) -> str:
    name = title(story, event.tracker)
    return f"A third faction steps in: {name} splits into {event.lower} and {event.upper}."


@trackers.tells(events.FactionDropped)
def _dropped(event: events.FactionDropped, story: Story) -> str:
    name = title(story, event.tracker)
    return f"{name} goes on from {event.position} without {FACTIONS[event.faction]}."


@trackers.tells(events.TrackerResolved)
def _resolved(event: events.TrackerResolved, story: Story) -> str:
    return f"{title(story, event.tracker)} is settled: a win for {FACTIONS[event.winner]}."
