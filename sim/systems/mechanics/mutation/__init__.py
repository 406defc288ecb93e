"""Incremental mutation: powers that win the day, and leave their mark for good."""

from forklore.sim.systems.mechanics.mutation import checks, metrics, narration, validation
from forklore.sim.systems.mechanics.mutation.rules import (
    bent_d12,
    evade_hit,
    has_ability,
    strikes_afterimage,
)
from forklore.sim.systems.mechanics.mutation.state import mutation

SYSTEM = mutation

__all__ = [
    "bent_d12",
    "checks",
    "evade_hit",
    "has_ability",
    "metrics",
    "mutation",
    "narration",
    "strikes_afterimage",
    "validation",
]
