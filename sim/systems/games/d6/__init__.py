"""One d6 for everything: graded checks, and fights and arguments by opposed rolls."""

from forklore.sim.systems.games.d6 import conflicts, metrics, narration, rules
from forklore.sim.systems.games.d6.state import d6

SYSTEM = d6

__all__ = ["conflicts", "d6", "metrics", "narration", "rules"]
