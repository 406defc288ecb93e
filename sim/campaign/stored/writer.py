"""Writing whole steps to a branch, many to a commit."""

from collections import deque
from collections.abc import Iterator
from typing import Self

from forklore.events.codec import to_text
from forklore.events.envelope import Draft, Record
from forklore.events.errors import ForkloreError
from forklore.events.json_text import from_json
from forklore.events.storage.history import Head, History
from forklore.events.storage.snapshots import Snapshot
from forklore.events.storage.stamps import Stamp
from forklore.events.storage.store import Store
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.campaign.stored.snapshots import Snapshotter
from forklore.sim.campaign.stored.stamps import RULES, WORLD, Edition, StateReader
from forklore.sim.campaign.stored.steps import drafts_of, is_as_logged
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.campaign.verify.rerun import require_same_steps
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.game import Game, Played
from forklore.sim.systems.plugins import fingerprint

COMMIT_EVERY = 5000


class LogWriter:
    """Appends after `head`. Nothing reaches the file before `commit`."""

    def __init__(self, store: Store, branch: str, head: Head, first: Rulebook) -> None:
        self._store = store
        self._branch = branch
        self._head = head
        self._first = first
        self._snapshotter = Snapshotter(first)
        self._stamper = _Stamper(store, first)
        self._drafts: list[Draft] = []
        self._states: dict[int, str] = {}
        self._shared: deque[Record] = deque()
        self._parent: History | None = None
        self.seq = head.seq

    @classmethod
    def at_end(cls, timeline: Timeline) -> Self:
        return cls(timeline.store, timeline.history.branch, timeline.history.head, timeline.rules)

    def branch_from(self, parent: History, boundary: int, at: int) -> None:
        """Start at the parent's event `at`, by playing its step again from `boundary`.

        The branch is a new one, unless it is the parent itself that is being rewritten.
        """
        if parent.branch == self._branch:
            require_same_steps(Timeline(self._store, parent), boundary)
        self._stamper = _Stamper(self._store, self._first)
        self._parent, self._head, self.seq = parent, parent.head_at(at), at
        self._shared = deque(parent.read(boundary + 1, at))

    def add(self, played: Played, game: Game) -> None:
        before = self.seq
        for draft in drafts_of(played):
            if not self._shared:
                self._drafts.append(draft)
                self.seq += 1
            elif is_as_logged(draft, self._shared[0], game.rules):
                self._shared.popleft()
            else:
                break
        if self._shared:
            raise ForkloreError(
                f"today's rules do not play the step around event {self.seq} as the log has it, so "
                "it cannot be split",
                hint="`forklore verify` says more",
            )
        if self.seq > before:
            self._stamper.add(before + 1, self.seq, game.rules)
        if state := self._snapshotter.state_after(game, before, self.seq, played.events):
            self._states[self.seq] = state

    def commit_if_full(self) -> None:
        if len(self._drafts) >= COMMIT_EVERY:
            self.commit()

    def commit(self) -> None:
        store = self._store
        with store.transaction():
            if self._parent is not None and self._parent.branch == self._branch:
                store.rewind(self._parent, self._head.seq)
            elif self._parent is not None:
                store.fork(self._branch, self._parent, self._head.seq)
            after, self._head = self._head, store.append(self._branch, self._head, self._drafts)
            history, code = store.history(self._branch), fingerprint(self._first.systems)
            self._stamper.write(history, after)
            for seq, state in self._states.items():
                store.snapshots.save(Snapshot(seq, history[seq].hash, code, state))
        self._parent, self._drafts, self._states = None, [], {}


class _Stamper:
    """Stamps new events with the rules that played them, and with the state of users' systems.

    Built-in systems need no stamp while their versions are those that the events name.
    """

    def __init__(self, store: Store, first: Rulebook) -> None:
        self._store = store
        self._first = first
        self._rules: Rulebook | None = None
        self._edition = Edition({}, {})
        self._parts: list[tuple[int, int, Edition]] = []
        self._has_own = False
        self._cursor: Cursor | None = None
        self._reader = StateReader()

    def add(self, first: int, last: int, rules: Rulebook) -> None:
        """Note the rules after a step, whose new events are `first` to `last`."""
        if rules is not self._rules and (edition := Edition.of(rules)) != self._edition:
            self._parts.append((first, last, edition))
            self._edition = edition
            self._has_own |= bool(edition.code)
        self._rules = rules

    def write(self, history: History, after: Head) -> None:
        """Stamp the events that have just been appended `after` a head."""
        stamps, line = self._store.stamps, history.head.line
        for first, last, edition in self._parts:
            if not self._is_named(edition, Timeline(self._store, history), last):
                stamps.add(RULES, line, [Stamp(first, to_text(edition))])
        self._parts = []
        if self._has_own and len(history) > after.seq:
            # A line that leaves the first event has a start of its own.
            seq = 0 if after.seq == 1 and after.line != line else after.seq
            stamps.add(WORLD, line, self._worlds(history, seq))

    def _is_named(self, edition: Edition, timeline: Timeline, seq: int) -> bool:
        """Whether the log names these versions already. The slow pass over it is tried last."""
        stamp = self._store.stamps.at(timeline.history, RULES, seq)
        last = Edition.read(stamp.data) if stamp else Edition(dict(timeline.started.versions), {})
        if not edition.agrees_with(last):
            return False
        if edition.versions.keys() <= last.versions.keys():
            return True
        last = timeline.played_by(seq)
        return edition.versions.keys() <= last.versions.keys() and edition.agrees_with(last)

    def _worlds(self, history: History, seq: int) -> Iterator[Stamp]:
        """Stamps of users' state, projected from the stored events just as the check will project it."""
        if not self._cursor:
            timeline = Timeline(self._store, history)
            timeline.rules = self._first
            self._cursor = timeline.to_replay(seq)
        last = self._store.stamps.at(history, WORLD, seq)
        stamped = from_json(last.data) if last else {}
        for record in history.read(seq + 1):
            is_answer = self._cursor.feed(record) is None
            if not is_answer and (values := self._reader.own(self._cursor)) != stamped:
                stamped = values
                yield Stamp(record.seq, to_text(values))
