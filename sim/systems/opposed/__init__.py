"""Opposed-roll combat: maneuvers buy attacks and moves, and those left over buy reactions."""

from forklore.sim.systems.opposed import attacks, fights, gauges, narration
from forklore.sim.systems.opposed.state import opposed

SYSTEM = opposed

__all__ = ["attacks", "fights", "gauges", "narration", "opposed"]
