"""Tables of results, read by card, by roll or by weight, and tables of names."""

from forklore.sim.systems.blocks.tables import names, narration, rules, validation
from forklore.sim.systems.blocks.tables.settings import tables

SYSTEM = tables

__all__ = ["names", "narration", "rules", "tables", "validation"]
