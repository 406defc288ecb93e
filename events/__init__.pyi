from .envelope import Event, event
from .errors import DamagedLog, ForkloreError, StaleWriter
from .storage.store import Branch
from .values import FrozenMap

__all__ = ["Branch", "DamagedLog", "Event", "ForkloreError", "FrozenMap", "StaleWriter", "event"]
