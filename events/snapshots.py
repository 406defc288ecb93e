"""Snapshots: a cache of projected states. Losing any of them loses nothing but time."""

from collections.abc import Iterator
from hashlib import blake2b
from typing import NamedTuple

from forklore.events.file import CampaignFile
from forklore.events.history import History

_BY_KEY = "FROM snapshots WHERE (seq, hash, version) = (?, ?, ?)"


class Snapshot(NamedTuple):
    """The state just after the event with this `seq` and `hash`, as JSON text."""

    seq: int
    hash: bytes
    version: str
    data: str

    @property
    def checksum(self) -> bytes:
        return blake2b(repr(tuple(self)).encode(), digest_size=16).digest()


class Snapshots:
    def __init__(self, file: CampaignFile) -> None:
        self._file = file

    def save(self, snapshot: Snapshot) -> None:
        with self._file.transaction():
            if self._exist():
                self._file.query(
                    "INSERT OR REPLACE INTO snapshots VALUES (?, ?, ?, ?, ?)",
                    *snapshot,
                    snapshot.checksum,
                )

    def places(self, history: History, version: str, first: int, last: int) -> Iterator[int]:
        """The events of `history` after which a snapshot was taken, latest first."""
        if not self._exist():
            return
        latest = "SELECT max(seq) FROM snapshots WHERE seq BETWEEN ? AND ?"
        while True:
            [(seq,)] = self._file.query(latest, first, last)
            if not (isinstance(seq, int) and first <= seq <= last):
                return
            if self._file.query(f"SELECT 1 {_BY_KEY}", seq, history[seq].hash, version):
                yield seq
            last = seq - 1

    def load(self, history: History, version: str, seq: int) -> str | None:
        """The snapshot's JSON, or None if it is missing or damaged."""
        key = (seq, history[seq].hash, version)
        sql = f"SELECT CAST(data AS BLOB), checksum {_BY_KEY}"
        for data, checksum in self._file.query(sql, *key):
            snapshot = Snapshot(*key, (data or b"").decode(errors="replace"))
            if snapshot.checksum == checksum:
                return snapshot.data
        return None

    def _exist(self) -> bool:
        return bool(self._file.query("SELECT 1 FROM sqlite_master WHERE name = 'snapshots'"))
