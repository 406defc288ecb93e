"""Snapshots: a cache of projected states. Losing any of them loses nothing but time."""

from collections.abc import Iterator
from hashlib import blake2b
from typing import NamedTuple

from forklore.events.storage.file import CampaignFile
from forklore.events.storage.history import History


class Snapshot(NamedTuple):
    """The state just after the event with this `seq` and `hash`, as JSON text.

    `version` stands for the code that projected it. No other code is given it.
    """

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

    def save(self, *snapshots: Snapshot) -> None:
        """Each takes the place of any other after its event."""
        with self._file.transaction():
            for snapshot in snapshots if self._file.has("snapshots") else ():
                self._file.query("DELETE FROM snapshots WHERE (seq, hash) = (?, ?)", *snapshot[:2])
                self._file.insert("snapshots", [(*snapshot, snapshot.checksum)])

    def places(self, history: History, version: str | None, first: int, last: int) -> Iterator[int]:
        """The events of `history` after which one of this version, or any, was taken, latest first."""
        if not self._file.has("snapshots"):
            return
        of_version = "version = coalesce(?, version)"
        latest = f"SELECT max(seq) FROM snapshots WHERE seq BETWEEN ? AND ? AND {of_version}"
        taken = f"SELECT 1 FROM snapshots WHERE (seq, hash) = (?, ?) AND {of_version}"
        while True:
            [(seq,)] = self._file.query(latest, first, last, version)
            if not (isinstance(seq, int) and first <= seq <= last):
                return
            if self._file.query(taken, seq, history[seq].hash, version):
                yield seq
            last = seq - 1

    def load(self, history: History, version: str, seq: int) -> str | None:
        """The snapshot's JSON, or None if it is missing or damaged."""
        key = (seq, history[seq].hash, version)
        sql = "SELECT CAST(data AS BLOB), checksum FROM snapshots WHERE (seq, hash, version) = (?, ?, ?)"
        for data, checksum in self._file.query(sql, *key):
            snapshot = Snapshot(*key, (data or b"").decode(errors="replace"))
            if snapshot.checksum == checksum:
                return snapshot.data
        return None
