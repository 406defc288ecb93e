"""Tables of results, read by card, by roll or by weight, and tables of names."""

from forklore.sim.systems.tables import names, narration, rules
from forklore.sim.systems.tables.settings import tables

SYSTEM = tables

__all__ = ["names", "narration", "rules", "tables"]
