"""Opposed-roll combat: maneuvers buy attacks and moves, and those left over buy reactions."""

from forklore.sim.systems.opposed import attacks, gauges, narration, turns
from forklore.sim.systems.opposed.state import opposed

SYSTEM = opposed

__all__ = ["attacks", "gauges", "narration", "opposed", "turns"]
