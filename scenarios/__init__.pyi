from .changes import changes_in
from .describe import Description, describe, new
from .files import baseline_of, load, validate
from .includes import templates
from .sources import built_ins

__all__ = [
    "Description",
    "baseline_of",
    "built_ins",
    "changes_in",
    "describe",
    "load",
    "new",
    "templates",
    "validate",
]
