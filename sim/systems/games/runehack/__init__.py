"""Runehack core: Reliable and Reckless rolls, seven species, pillars, freerunning and hacking."""

from forklore.sim.systems.games.runehack import freerunning, hacking, metrics, narration
from forklore.sim.systems.games.runehack.state import runehack

SYSTEM = runehack

__all__ = ["freerunning", "hacking", "metrics", "narration", "runehack"]
