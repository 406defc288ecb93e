"""Reading one path through the tree of events, from the first event to a head."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from forklore.events.envelope import Record, link
from forklore.events.errors import DamagedLog
from forklore.events.storage.file import CampaignFile
from forklore.events.storage.schema import LINE

# Short reads keep memory flat, and never hold a writer up for long.
_PAGE = 4096
_SELECT = "SELECT seq, step, day, type, version, data, hash FROM events WHERE id BETWEEN ? AND ?"
_ANCESTRY = """
WITH RECURSIVE up AS (
    SELECT id, parent, after FROM lines WHERE id = ?
    UNION ALL
    SELECT lines.id, lines.parent, lines.after
    FROM up JOIN lines ON lines.id = up.parent AND lines.id < up.id AND typeof(up.after) = 'integer'
)
SELECT id, after FROM up WHERE typeof(after) = 'integer' ORDER BY id DESC
"""


class Head(NamedTuple):
    """The last event of a history. `seq` is also the history's length."""

    line: int
    seq: int
    hash: bytes


class History:
    """The events up to one head. Later appends do not change it.

    Whatever it returns has been checked against the hash chain.
    """

    def __init__(self, file: CampaignFile, branch: str, head: Head) -> None:
        self.file = file
        self.branch = branch
        self.head = head
        self._firsts: list[int] = []
        self._lines: list[int] = []
        first = head.seq + 1
        for line, after in file.query(_ANCESTRY, head.line):
            if 0 <= after < first - 1:
                first = after + 1
                self._firsts.append(first)
                self._lines.append(line)
        if first > 1:
            raise self._damage(first - 1, "has lost its place in the tree of branches")
        self._firsts.reverse()
        self._lines.reverse()

    def __len__(self) -> int:
        return self.head.seq

    def __getitem__(self, seq: int) -> Record:
        for record in self.read(seq, seq):
            return record
        raise IndexError(seq)

    def __iter__(self) -> Iterator[Record]:
        return self.read()

    def read(self, first: int = 1, last: int | None = None) -> Iterator[Record]:
        """Events `first` to `last`, both included."""
        last = len(self) if last is None else min(last, len(self))
        if first > last:
            return
        previous = self._stored_hash(first - 1) if first > 1 else b""
        seq, head = first, self.head
        while seq <= last:
            base, run_ends = self._run_from(seq)
            stop = min(last, run_ends, seq + _PAGE - 1)
            for row in self.file.query(_SELECT, base + seq, base + stop):
                number, step, day, kind, version, data, stored = row
                if number != seq and not self._row(seq):
                    break
                previous = link(previous, number, step, day, kind, version, data)
                if previous != stored or (seq == head.seq and previous != head.hash):
                    raise self._damage(seq, "has been edited: it does not match its hash")
                yield tuple.__new__(Record, row)  # twice as quick as Record(*row)
                seq += 1
            if seq <= stop:
                raise self._missing(seq)

    def of_type(self, type: str, first: int = 1) -> Iterator[Record]:
        """The events of one type, from `first` on. It is much quicker than reading them all."""
        sql = "SELECT id FROM events WHERE type = ? AND id BETWEEN ? AND ?"
        while first <= len(self):
            base, last = self._run_from(first)
            for (found,) in self.file.query(sql, type, base + first, base + last):
                yield self[found - base]
            first = last + 1

    @property
    def runs(self) -> list[tuple[int, int, int]]:
        """For each line that it follows: the offset of its events' ids, and its first and last event."""
        found = ((first, *self._run_from(first)) for first in self._firsts)
        return [(base, first, last) for first, base, last in found]

    def head_at(self, seq: int) -> Head:
        """The head of this history as it was just after event `seq`."""
        return Head(self._line_of(seq), seq, self[seq].hash)

    def last_before_day(self, day: int) -> int:
        """The last event of any day before `day`, or 0."""
        return bisect_left(range(1, len(self) + 1), day, key=lambda seq: self[seq].day)

    def step_around(self, seq: int) -> range:
        """The events of the step that holds event `seq`."""
        step, events = self[seq].step, range(1, len(self) + 1)
        first = bisect_left(events, step, hi=seq, key=lambda seq: self[seq].step)
        last = bisect_right(events, step, lo=seq, key=lambda seq: self[seq].step)
        return range(first + 1, last + 1)

    def opener_of(self, seq: int) -> Record:
        """The first event of the step that holds event `seq`."""
        return self[self.step_around(seq)[0]]

    def shared_with(self, other: "History") -> int:
        """How many events the two have in common. Equal hashes mean equal pasts."""
        events = range(1, min(len(self), len(other)) + 1)
        return bisect_left(events, True, key=lambda seq: self[seq].hash != other[seq].hash)

    def _run_from(self, seq: int) -> tuple[int, int]:
        """The offset of the ids on an event's line, and the last event on that line."""
        part = bisect_right(self._firsts, seq)
        last = self._firsts[part] - 1 if part < len(self._firsts) else len(self)
        return self._lines[part - 1] * LINE, last

    def _line_of(self, seq: int) -> int:
        return self._lines[bisect_right(self._firsts, seq) - 1]

    def _row(self, seq: int) -> list[tuple[object]]:
        return self.file.query(
            "SELECT hash FROM events WHERE id = ?", self._line_of(seq) * LINE + seq
        )

    def _stored_hash(self, seq: int) -> bytes:
        match self._row(seq):
            case [(bytes() as stored,)]:
                return stored
            case []:
                raise self._missing(seq)
        raise self._damage(seq, "has been edited: its hash is unreadable")

    def _missing(self, seq: int) -> DamagedLog:
        cut = "" if self._row(len(self)) else f": the log was cut short of its {len(self)} events"
        return self._damage(seq, f"is missing{cut}")

    def _damage(self, seq: int, what: str) -> DamagedLog:
        return DamagedLog(f"{self.file.path}: event {seq} of branch '{self.branch}' {what}", seq)
