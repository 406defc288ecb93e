"""Counters: loot, stress, hit points, progress clocks."""

from forklore.sim.systems.blocks.counters import metrics, narration, start
from forklore.sim.systems.blocks.counters.rules import change
from forklore.sim.systems.blocks.counters.state import CounterKey, counters, value

SYSTEM = counters

__all__ = ["CounterKey", "change", "counters", "metrics", "narration", "start", "value"]
