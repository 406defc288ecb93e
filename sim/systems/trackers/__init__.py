"""Plan trackers: a tug of war on a die, which goes on whether or not the players join in."""

from forklore.sim.systems.trackers import narration, rules
from forklore.sim.systems.trackers.state import trackers

SYSTEM = trackers

__all__ = ["narration", "rules", "trackers"]
