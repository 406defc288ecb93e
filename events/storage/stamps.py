"""The `stamps` table: notes kept beside events, such as which version of the rules played them.

A stamp holds from its event until the next of its subject, on every branch that has that event.
"""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

from forklore.events.errors import DamagedLog
from forklore.events.storage.file import CampaignFile
from forklore.events.storage.history import History
from forklore.events.storage.schema import LINE, STAMPS

_PAGE = 1024
_SELECT = "SELECT * FROM stamps WHERE subject = ? AND id BETWEEN ? AND ? ORDER BY id"


class Stamp(NamedTuple):
    seq: int
    data: str


class Stamps:
    def __init__(self, file: CampaignFile) -> None:
        self._file = file

    def add(self, subject: str, line: int, stamps: Iterable[Stamp]) -> None:
        rows = [(subject, line * LINE + seq, data) for seq, data in stamps]
        if rows:
            self.insert([(*row, _checksum(*row)) for row in rows])

    def insert(self, rows: Iterable[Sequence[object]]) -> None:
        self._file.insert_late("stamps", STAMPS, rows)

    def at(self, history: History, subject: str, seq: int) -> Stamp | None:
        """The stamp in force just after an event."""
        for base, first, last in reversed(history.runs) if self._file.has("stamps") else ():
            # Every branch has the first event, so one that starts from there may stamp it anew.
            ids = (base + (1 if first == 2 else first), base + min(seq, last))
            for row in self._file.query(f"{_SELECT} DESC LIMIT 1", subject, *ids):
                return self._checked(*row)
        return None

    def since(self, history: History, subject: str, seq: int) -> Iterator[Stamp]:
        """The stamp in force just after an event, and all later ones."""
        seq = max(seq, 1)
        if stamp := self.at(history, subject, seq):
            yield stamp
        for base, first, last in history.runs if self._file.has("stamps") else ():
            low = base + max(first, seq + 1)
            while rows := self._file.query(f"{_SELECT} LIMIT {_PAGE}", subject, low, base + last):
                yield from (self._checked(*row) for row in rows)
                low = rows[-1][1] + 1

    def rows(self) -> list[Any]:
        """Each one's subject, line, event, data and checksum."""
        sql = "SELECT * FROM stamps ORDER BY subject, id"
        rows = self._file.query(sql) if self._file.has("stamps") else []
        return [(row[0], row[1] // LINE, *self._checked(*row), row[3]) for row in rows]

    def _checked(self, subject: str, id: int, data: str, checksum: bytes) -> Stamp:
        seq = id % LINE
        if checksum != _checksum(subject, id, data):
            raise DamagedLog(f"{self._file.path}: the stamp of event {seq} has been edited", seq)
        return Stamp(seq, data)


def _checksum(subject: str, id: int, data: str) -> bytes:
    return blake2b(f"{subject} {id} {data}".encode(), digest_size=8).digest()
