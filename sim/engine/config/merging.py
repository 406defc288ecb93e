"""Laying one table over another, as `include` and `like` both do."""

from collections.abc import Mapping
from typing import Any

from forklore.sim.engine.config.paths import fold


class Merged:
    """Tables merge key by key, a key keeps its first place, and any other value is replaced.

    `false` removes a table. Where there never was one it stays, to be refused as the slip it is.
    No table that is given is ever changed.
    """

    def __init__(self, *tables: Mapping[str, Any]) -> None:
        self.table: dict[str, Any] = {}
        self.removed: set[tuple[str, ...]] = set()
        for table in tables:
            self.add(table)

    def add(self, table: Mapping[str, Any]) -> None:
        self.table = self._over(self.table, table, ())

    def _over(
        self, under: Mapping[str, Any], over: Mapping[str, Any], above: tuple[str, ...]
    ) -> dict[str, Any]:
        merged, spellings = dict(under), {fold(key): key for key in under}
        for written, value in over.items():
            key = written if written in under else spellings.get(fold(written), written)
            path, old = (*above, key), under.get(key)
            if value is False and (isinstance(old, Mapping) or path in self.removed):
                merged.pop(key, None)
                self.removed.add(path)
            elif isinstance(value, Mapping) and isinstance(old, Mapping):
                merged[key] = self._over(old, value, path)
            else:
                merged[key] = value
        return merged
