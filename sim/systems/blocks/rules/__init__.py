"""Rules: scripts that play before, instead of or after an action, or on an event."""

from forklore.sim.systems.blocks.rules import actions, events, names, validation, watching
from forklore.sim.systems.blocks.rules.settings import triggers

SYSTEM = triggers

__all__ = ["actions", "events", "names", "triggers", "validation", "watching"]
