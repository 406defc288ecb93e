"""Conditions: what a character holds for a while, with stats and rules of its own."""

from forklore.sim.systems.blocks.rules.conditions import metrics, narration, rules, validation
from forklore.sim.systems.blocks.rules.conditions.state import conditions

SYSTEM = conditions

__all__ = ["conditions", "metrics", "narration", "rules", "validation"]
