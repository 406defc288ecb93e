"""Stamping new events with the rules that played them, and with what users' systems then held."""

from collections.abc import Iterator

from forklore.events.codec import to_text
from forklore.events.json_text import from_json
from forklore.events.storage.history import Head, History
from forklore.events.storage.stamps import Stamp
from forklore.events.storage.store import Store
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.campaign.stored.stamps import RULES, WORLD, Edition, Reader
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.engine.loading.rulebook import Rulebook


class Stamper:
    """Built-in systems of the versions that the events name need no stamp."""

    def __init__(self, store: Store, first: Rulebook) -> None:
        self._store = store
        self._first = first
        self._rules: Rulebook | None = None
        self._edition = Edition({}, {})
        self._parts: list[tuple[int, int, Edition]] = []
        self._has_own = False
        self._cursor: Cursor | None = None
        self._reader = Reader()

    def add(self, first: int, last: int, rules: Rulebook) -> None:
        """Note the rules after a step, whose new events are `first` to `last`."""
        if rules is not self._rules and (edition := Edition.of(rules)) != self._edition:
            self._parts.append((first, last, edition))
            self._edition = edition
            self._has_own |= bool(edition.code)
        self._rules = rules

    def write(self, history: History, after: Head) -> None:
        """For the events that have just been appended `after` a head."""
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
        """Changes of settings take a pass over the log, so only a system turned on since needs them."""
        stamp = self._store.stamps.at(timeline.history, RULES, seq)
        last = Edition.read(stamp.data) if stamp else Edition(dict(timeline.started.versions), {})
        if not edition.agrees_with(last):
            return False
        if edition.versions.keys() <= last.versions.keys():
            return True
        last = timeline.played_by(seq)
        return edition.versions.keys() <= last.versions.keys() and edition.agrees_with(last)

    def _worlds(self, history: History, seq: int) -> Iterator[Stamp]:
        """They are read from the stored events, just as they will be when they are checked."""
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
