"""One campaign and all its branches, in one file."""

import re
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Self

from attrs import frozen

from forklore.events.envelope import Draft, link
from forklore.events.errors import DamagedLog, ForkloreError, StaleWriter, suggest
from forklore.events.storage.branch_status import BranchStatuses, Status
from forklore.events.storage.file import CampaignFile
from forklore.events.storage.history import Head, History
from forklore.events.storage.schema import LINE
from forklore.events.storage.snapshots import Snapshots
from forklore.events.storage.stamps import Stamps

MAIN = "main"
NOTHING = Head(-1, 0, b"")
"""The head of a new file, before its first event."""


@frozen(kw_only=True)
class Branch:
    """A named history. It shares its parent's events up to and including `forked_at`."""

    name: str
    parent: str | None
    forked_at: int
    events: int
    put_away: bool = False


class Store:
    """An append-only tree of events. Use it as a context manager."""

    def __init__(self, file: CampaignFile) -> None:
        self.file = file
        self.path = file.path
        self.snapshots = Snapshots(file)
        self.statuses = BranchStatuses(file)
        self.stamps = Stamps(file)

    @classmethod
    def open(cls, path: str | PathLike[str]) -> Self:
        """Open a file that exists. A mistyped path is an error, and creates nothing."""
        return cls(CampaignFile.open(Path(path)))

    @classmethod
    def create(cls, path: str | PathLike[str], *, overwrite: bool = False) -> Self:
        """Begin a file. It appears once its first events are appended, after `NOTHING`."""
        return cls(CampaignFile.create(Path(path), overwrite))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.file.close()

    def transaction(self) -> AbstractContextManager[None]:
        """Make several writes all or nothing."""
        return self.file.transaction()

    def branches(self) -> list[Branch]:
        """Every branch, oldest first."""
        rows = self.file.query("SELECT name, parent, forked_at FROM branches ORDER BY id")
        if not all(isinstance(name, str) for name, _, _ in rows):
            raise DamagedLog(f"{self.path} is damaged: a branch has lost its name")
        statuses, renamed = self.statuses.latest(), self.statuses.renamed()
        return [
            Branch(
                name=name,
                parent=renamed.get(parent, parent),
                forked_at=at,
                events=self._head(name).seq,
                put_away=statuses.get(name, Status()).put_away,
            )
            for name, parent, at in rows
            if name not in renamed
        ]

    def head(self, branch: str = MAIN) -> Head:
        if branch != MAIN and (name := self.statuses.renamed().get(branch)):
            raise ForkloreError(f"the branch '{branch}' of {self.path} is now called '{name}'")
        return self._head(branch)

    def _head(self, branch: str) -> Head:
        sql = "SELECT line, seq, hash FROM heads WHERE branch = ? ORDER BY id DESC LIMIT 1"
        match self.file.query(sql, branch):
            case [(int() as line, int() as seq, bytes() as last)] if seq > 0:
                return Head(line, seq, last)
        if branch in self._names() or branch == MAIN:
            raise DamagedLog(f"{self.path} is damaged: branch '{branch}' has lost its head")
        raise ForkloreError(f"{self.path} has no branch '{branch}'{suggest(branch, self._names())}")

    def history(self, branch: str = MAIN) -> History:
        return History(self.file, branch, self.head(branch))

    def append(self, branch: str, expected: Head, drafts: Sequence[Draft]) -> Head:
        """Add events after `expected`, which must still be the branch's head."""
        with self.transaction():
            if expected == NOTHING and not self._names():
                self.file.insert("branches", [(None, branch, None, 0)])
            else:
                self._require_head(branch, expected)
            if not drafts:
                return expected
            line = self._line_after(branch, expected)
            _, seq, last = expected
            rows = []
            for draft in drafts:
                seq += 1
                last = link(last, seq, *draft)
                rows.append((line * LINE + seq, seq, *draft, last))
            self.file.insert("events", rows)
            return self._move(branch, Head(line, seq, last))

    def fork(self, name: str, parent: History, at: int) -> Head:
        """Put a new name on the parent's event `at`. Nothing is copied."""
        with self.transaction():
            self.require_new(name)
            self.file.insert("branches", [(None, name, parent.branch, at)])
            return self._move(name, parent.head_at(at))

    def rewind(self, history: History, to: int) -> Head:
        """Give a branch an earlier head. What it had after that stays, on a branch of its own."""
        with self.transaction():
            self._require_head(history.branch, history.head)
            names = (f"{history.branch[:80]}.was-{number}" for number in count(1))
            taken = set(self._names())
            name = next(name for name in names if name not in taken)
            self.file.insert("branches", [(None, name, history.branch, to)])
            self._move(name, history.head)
            return self._move(history.branch, history.head_at(to))

    def rename(self, branch: str, name: str) -> None:
        """The new name takes over the head. The old one stays in the file, and says where it went."""
        with self.transaction():
            head = self._side_branch(branch, "renamed")
            if self.statuses.renamed().get(name) != branch:
                self.require_new(name)
                sql = "SELECT parent, forked_at FROM branches WHERE name = ?"
                self.file.insert("branches", [(None, name, *self.file.query(sql, branch)[0])])
            self._move(name, head)
            self.statuses.mark(name, self.statuses.latest().get(branch, Status()))
            self.statuses.mark(branch, Status(renamed_to=name))

    def put_away(self, branch: str, away: bool = True) -> None:
        """Mark a branch as out of use, or as in use again. It can be read and played as before."""
        with self.transaction():
            self._side_branch(branch, "put away")
            self.statuses.mark(branch, Status(put_away=away))

    def _side_branch(self, branch: str, done: str) -> Head:
        if branch == MAIN:
            raise ForkloreError(f"'{MAIN}' is the campaign itself, and cannot be {done}")
        return self.head(branch)

    def first_name(self, branch: str) -> str:
        """What it was called when it was made. No other branch can ever have that name."""
        renamed = self.statuses.renamed()
        return next(name for name in self._names() if renamed.get(name, name) == branch)

    def last_child(self, branch: str) -> str:
        children = self.file.query("SELECT name FROM branches WHERE parent = ? ORDER BY id", branch)
        return str(children[-1][0])

    def require_new(self, name: str) -> None:
        if not re.fullmatch(r"\w[\w.+=/ -]{0,99}", name) or name != name.strip():
            raise ForkloreError(
                f"'{name}' cannot name a branch: use up to 100 letters, digits, spaces and - _ . /"
            )
        if now := self.statuses.renamed().get(name):
            raise ForkloreError(f"'{name}' was once the name of '{now}'; choose another name")
        if self.file.query("SELECT 1 FROM branches WHERE name = ?", name):
            raise ForkloreError(f"{self.path} already has a branch '{name}'; choose another name")

    def lines(self) -> Iterator[tuple[History, int]]:
        """Every stored event once: for each line, its whole history and its first own event."""
        sql = "SELECT id, branch, after FROM lines ORDER BY id"
        for line, branch, after in self.file.query(sql):
            # One statement, so that a writer cannot come between reading the head and the rest.
            rows = self.file.query(
                "SELECT seq, hash, (SELECT max(id) FROM events WHERE id < (line + 1) * ?) "
                "FROM heads WHERE line = ? ORDER BY seq DESC LIMIT 1",
                LINE,
                line,
            )
            seq, last, highest = rows[0] if rows else (after, b"", line * LINE + LINE - 1)
            if not isinstance(seq, int) or not isinstance(after, int):
                raise DamagedLog(f"{self.path} is damaged: branch '{branch}' has lost its head")
            if (highest or 0) > line * LINE + seq:
                message = f"event {seq + 1} of branch '{branch}' lies beyond its last head"
                raise DamagedLog(f"{self.path}: {message}", seq + 1)
            yield History(self.file, branch, Head(line, seq, last)), after + 1

    def check(self) -> Iterator[int]:
        """Check the hash of every event, head and stamp. Yields each line's number of events."""
        self.head(MAIN)
        for history, first in self.lines():
            yield sum(1 for _ in history.read(first))
        for branch in self.branches():
            history = self.history(branch.name)
            history[len(history)]
        self.stamps.rows()

    def _require_head(self, branch: str, expected: Head) -> None:
        if self.head(branch) != expected:
            raise StaleWriter(
                f"{self.path}: someone else wrote to branch '{branch}' meanwhile; try again"
            )

    def _names(self) -> list[str]:
        return [str(name) for (name,) in self.file.query("SELECT name FROM branches ORDER BY id")]

    def _move(self, branch: str, head: Head) -> Head:
        self.file.insert("heads", [(None, branch, *head)])
        return head

    def _line_after(self, branch: str, head: Head) -> int:
        """The head's own line if the branch may extend it, or else a new one."""
        owned = self.file.query(
            "SELECT 1 FROM lines WHERE id = ? AND branch = ?", head.line, branch
        )
        following = head.line * LINE + head.seq + 1
        if owned and not self.file.query("SELECT 1 FROM events WHERE id = ?", following):
            return head.line
        [(line,)] = self.file.query("SELECT coalesce(max(id) + 1, 0) FROM lines")
        self.file.insert("lines", [(line, branch, head.line if head.seq else None, head.seq)])
        return int(line)
