"""Plan trackers: a position between two factions, which a die moves each period."""

from forklore.sim.systems.mechanics.trackers import metrics, narration, rules
from forklore.sim.systems.mechanics.trackers.state import trackers

SYSTEM = trackers

__all__ = ["metrics", "narration", "rules", "trackers"]
