"""A real table brings in a new plan."""

from typing import Any

from forklore.sim.engine.kit import Step
from forklore.sim.engine.loading.changes import with_table
from forklore.sim.systems.blocks.basics.upkeep import new_table
from forklore.sim.systems.mechanics.trackers.events import TrackerAdded
from forklore.sim.systems.mechanics.trackers.state import trackers


@trackers.action("add-tracker", for_people=True)
def add_tracker(step: Step, /, **table: Any) -> None:
    """A new plan begins, with any keys of a tracker's table: id=coup sides=12 start=6."""
    key, change = new_table(step, trackers.name, table, ("id", "tracker"))
    changed, new_rules = with_table(step, change)
    tracker = trackers.settings(changed)[key]
    added = TrackerAdded(key, tracker.name or key, tracker.first_position)
    # At no point between the two may the rules have a tracker that the world lacks.
    for event in (added, new_rules) if trackers.is_on(step) else (new_rules, added):
        step.emit(event)
