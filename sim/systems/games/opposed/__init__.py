"""Opposed-roll combat: maneuvers buy attacks and moves, and those left over buy reactions."""

from forklore.sim.systems.games.opposed import fights, metrics, narration, rules
from forklore.sim.systems.games.opposed.state import opposed

SYSTEM = opposed

__all__ = ["fights", "metrics", "narration", "opposed", "rules"]
