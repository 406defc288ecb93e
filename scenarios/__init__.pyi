from .changes import changes_in
from .describe import Description, describe, new
from .files import baseline_of, load, validate
from .includes import templates
from .sources import built_ins
from .stat_blocks.bestiary import Bestiary, bestiary

__all__ = [
    "Bestiary",
    "Description",
    "baseline_of",
    "bestiary",
    "built_ins",
    "changes_in",
    "describe",
    "load",
    "new",
    "templates",
    "validate",
]
