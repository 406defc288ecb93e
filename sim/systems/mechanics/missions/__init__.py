"""Missions: the players' push on the trackers."""

from forklore.sim.systems.mechanics.missions.rules import missions

SYSTEM = missions

__all__ = ["missions"]
