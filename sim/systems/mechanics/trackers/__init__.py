"""Plan trackers: a tug of war on a die, which goes on whether or not the players join in."""

from forklore.sim.systems.mechanics.trackers import metrics, narration, offering, rules
from forklore.sim.systems.mechanics.trackers.state import trackers

SYSTEM = trackers

__all__ = ["metrics", "narration", "offering", "rules", "trackers"]
