"""The log: immutable events, hash-chained in one SQLite file. It knows no game."""

from typing import TYPE_CHECKING

from forklore.events.errors import DamagedLog, ForkloreError, StaleWriter
from forklore.events.lazy import lazy_exports

if TYPE_CHECKING:
    from forklore.events.envelope import Event, event
    from forklore.events.store import Branch
    from forklore.events.values import FrozenMap
else:
    __getattr__ = lazy_exports(__name__)

__all__ = ["Branch", "DamagedLog", "Event", "ForkloreError", "FrozenMap", "StaleWriter", "event"]
