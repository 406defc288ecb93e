"""Incremental mutation: powers that help one stat and hinder another, and only ever grow."""

from forklore.sim.systems.mechanics.mutation import checks, metrics, narration, validation
from forklore.sim.systems.mechanics.mutation.state import mutation

SYSTEM = mutation

__all__ = ["checks", "metrics", "mutation", "narration", "validation"]
