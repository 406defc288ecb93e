from .describe import Description, describe, new
from .files import baseline_of, built_ins, load, validate

__all__ = ["Description", "baseline_of", "built_ins", "describe", "load", "new", "validate"]
