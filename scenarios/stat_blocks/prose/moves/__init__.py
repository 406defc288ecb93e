"""An attack or a power, clause by clause. Importing a file of clauses makes them known to `read`."""

from forklore.scenarios.stat_blocks.prose.moves import aims, effects, holds
from forklore.scenarios.stat_blocks.prose.moves.clauses import read

__all__ = ["aims", "effects", "holds", "read"]
