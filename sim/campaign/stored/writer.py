"""Writing whole steps to a branch, many to a commit."""

from collections import deque

from forklore.events.envelope import Draft, Record
from forklore.events.errors import ForkloreError
from forklore.events.storage.history import Head, History
from forklore.events.storage.snapshots import Snapshot
from forklore.events.storage.store import Store
from forklore.sim.campaign.stored.drafts import drafts_of, is_as_logged
from forklore.sim.campaign.stored.snapshots import Snapshotter
from forklore.sim.campaign.stored.stamper import Stamper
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
        self._stamper = Stamper(store, first)
        self._drafts: list[Draft] = []
        self._states: dict[int, str] = {}
        self._shared: deque[Record] = deque()
        self._parent: History | None = None
        self.seq = head.seq

    def branch_from(self, parent: History, boundary: int, at: int) -> None:
        """Start at the parent's event `at`, by playing its step again from `boundary`.

        The branch is a new one, unless it is the parent itself that is being rewritten.
        """
        if parent.branch == self._branch:
            require_same_steps(Timeline(self._store, parent), boundary)
        self._stamper = Stamper(self._store, self._first)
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
                "it cannot be split; `forklore verify` says more"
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
