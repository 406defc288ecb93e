"""Scenario files: the built-in ones, and reading, checking and explaining anyone's."""

from typing import TYPE_CHECKING

from forklore.events.lazy import lazy_exports

if TYPE_CHECKING:
    from forklore.scenarios.files import baseline_of, built_ins, load, validate
    from forklore.scenarios.templates import Description, describe, new
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["Description", "baseline_of", "built_ins", "describe", "load", "new", "validate"]
