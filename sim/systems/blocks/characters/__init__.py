"""Characters: who is there, on which side, at what level, and whether they can act."""

from forklore.sim.systems.blocks.characters import metrics, narration, rules, validation
from forklore.sim.systems.blocks.characters.state import characters

SYSTEM = characters

__all__ = ["characters", "metrics", "narration", "rules", "validation"]
