"""One branch of a stored campaign, and the world at any point of it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from operator import itemgetter
from os import PathLike
from typing import TypeAlias

from forklore.events.codec import MISREAD, Decoder
from forklore.events.errors import DamagedLog, ForkloreError, suggest
from forklore.events.history import History
from forklore.events.snapshots import Snapshot
from forklore.events.store import Store
from forklore.sim.campaign.cursor import Cursor
from forklore.sim.campaign.saving import load_state, save_state
from forklore.sim.engine.config.problems import InvalidScenario, warn_of
from forklore.sim.engine.config.versions import LANGUAGE, Languages, language_in
from forklore.sim.engine.core.clock import CampaignStarted, SettingsChanged
from forklore.sim.engine.loading.clock_system import clock_system
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.game import Game, Progress
from forklore.sim.systems.plugins import catalogue, fingerprint

Path: TypeAlias = str | PathLike[str]
Point: TypeAlias = int | str
"""137 is just after event 137; "day:12" is just before day 12; also "mark:NAME" and "end"."""

_SLOW = 10_000
"""So many events take long enough to project that it is worth writing to the file to spare it."""


class MissingSystem(ForkloreError):
    """The campaign uses a rule system that is not loaded."""


class Timeline:
    def __init__(self, store: Store, history: History) -> None:
        self.store = store
        self.history = history

    @cached_property
    def started(self) -> CampaignStarted:
        started = Decoder([CampaignStarted]).decode(self.history[1])
        assert isinstance(started, CampaignStarted)
        return started

    @cached_property
    def rules(self) -> Rulebook:
        """The rules as they were at the start."""
        self._require(self.started.versions)
        known = catalogue()
        versions = self.started.versions.items()
        begun = (known[name].begun_in(version) for name, version in versions if name in known)
        languages = Languages.all(language_in(self.started.versions))
        try:
            return Rulebook(self.started.scenario | languages.as_tables, known.plus(*begun))
        except InvalidScenario as error:
            raise InvalidScenario(error.problems, str(self.store.path)) from None

    @property
    def title(self) -> str:
        return self.rules.outline.title or self.started.name

    def end(self) -> Cursor:
        return self.cursor(len(self.history))

    def other_rules(self, seq: int) -> list[str]:
        """How today's systems differ from those that the log last named, up to event `seq`."""
        _, then = self._versions[bisect_right(self._versions, seq, key=itemgetter(0)) - 1]
        self._require(then)
        known = catalogue().plus(clock_system)
        return [
            f"version {version} of [{name}], and this is {known[name].version}"
            for name, version in then.items()
            if name != LANGUAGE and version != known[name].version
        ]

    def require_systems(self) -> None:
        self._require(name for _, versions in self._versions for name in versions)

    @cached_property
    def _versions(self) -> list[tuple[int, Mapping[str, int]]]:
        changes = self.history.of_type(SettingsChanged.event_type)
        return [(1, self.started.versions), *((one.seq, one.plain["versions"]) for one in changes)]

    def _require(self, systems: Iterable[str]) -> None:
        known = catalogue()
        for name in systems:
            if name not in (clock_system.name, LANGUAGE) and name not in known:
                raise MissingSystem(
                    f"{self.store.path} uses the rule system '{name}', which is not loaded; "
                    "name its file with --rules FILE.py, or install its package"
                )

    def cursor(self, seq: int, snapshots: bool = True) -> Cursor:
        """The campaign just after event `seq`, or at 0, before the first."""
        cursor = (snapshots and self._from_snapshot(seq)) or Cursor(
            self.rules.start, Progress(self.started.seed), 0
        )
        if snapshots and seq - cursor.seq > _SLOW:
            self._renew_snapshots(cursor, seq)
        self.advance(cursor, seq)
        return cursor

    def advance(self, cursor: Cursor, seq: int) -> None:
        for record in self.history.read(cursor.seq + 1, seq):
            try:
                cursor.feed(record)
            except InvalidScenario:
                self.require_systems()
                raise
            except LookupError as error:
                message = f"event {record.seq} ({record.type}) names {error}, which is not there"
                raise DamagedLog(f"{self.store.path}: {message}", record.seq) from None

    def game(self, seq: int) -> Game:
        """The game at a step boundary, ready to play on."""
        cursor = self.cursor(seq)
        if not cursor.clock.open_ended:  # a table's stats may be read by whatever it records
            warn_of(cursor.rules.warnings)
        return Game(cursor.world, cursor.progress)

    def boundary_before(self, seq: int) -> int:
        """The last step boundary at or before the point just after event `seq`."""
        step = self.history.step_around(seq)
        return seq if seq == step[-1] else step[0] - 1

    def resolve(self, point: Point) -> int:
        """The event just after which a point lies."""
        text, events = str(point).strip(), len(self.history)
        where = f"branch '{self.history.branch}' of {self.store.path}"
        if text.lower() == "end":
            return events
        if re.fullmatch(r"[0-9]{1,18}", text):
            if not 1 <= int(text) <= events:
                raise ForkloreError(f"there is no event {text}: {where} has events 1 to {events}")
            return int(text)
        if found := re.fullmatch(r"day: *([0-9]{1,18})", text, re.IGNORECASE):
            day, last = int(found[1]), self.history[events].day
            if day < 1 or (day > last and day > self.cursor(events).day):
                raise ForkloreError(f"there is no day {day}: {where} has days 1 to {last}")
            return max(1, self.history.last_before_day(day))
        if text.lower().startswith("mark:"):
            marks = {r.plain["label"]: r.seq for r in self.history.of_type("mark.made")}
            if (label := text[5:].strip()) not in marks:
                raise ForkloreError(f"{where} has no mark '{label}'{suggest(label, marks)}")
            return marks[label]
        raise ForkloreError(
            f"'{text}' is no point; write an event's number, day:12, mark:NAME or end"
        )

    def span(self, start: Point | None, stop: Point | None) -> tuple[int, int]:
        """The first and last event of a range. An event or a day named at either end is included."""
        first = 1 if start is None else self.resolve(start)
        if first > 1 and str(start).lower().startswith("day:"):
            first += 1
        last = len(self.history) if stop is None else self._end_of(stop)
        if first > last and stop is not None:
            raise ForkloreError(f"the range is empty: {start} comes after {stop}")
        return first, last

    def _end_of(self, point: Point) -> int:
        if found := re.fullmatch(r"day: *([0-9]{1,18})", str(point).strip(), re.IGNORECASE):
            return self.history.last_before_day(int(found[1]) + 1)
        if re.fullmatch(r"[0-9]{1,18}", str(point)):
            return min(int(point), len(self.history))
        return self.resolve(point)

    def snapshot(self, seq: int, state: str) -> Snapshot:
        return Snapshot(seq, self.history[seq].hash, self._code, state)

    def load_snapshot(self, seq: int) -> Cursor | None:
        """None if there is none after this event, or it is damaged, or other code projected it."""
        with suppress(*MISREAD, InvalidScenario):
            if text := self.store.snapshots.load(self.history, self._code, seq):
                return Cursor(*load_state(self.rules, text), seq)
        return None

    def replace_snapshots(self, states: Mapping[int, str]) -> bool:
        """False if the file cannot be written. The old ones then stay."""
        snapshots = [self.snapshot(seq, state) for seq, state in states.items()]
        try:
            self.store.snapshots.save(*snapshots)
        except ForkloreError:
            return False
        return True

    @cached_property
    def _code(self) -> str:
        return fingerprint(self.rules.systems)

    def _from_snapshot(self, seq: int) -> Cursor | None:
        places = self.store.snapshots.places(self.history, self._code, 1, seq)
        return next(filter(None, map(self.load_snapshot, places)), None)

    def _renew_snapshots(self, cursor: Cursor, seq: int) -> None:
        """Replace those on the way to `seq`, so that only the first look after an upgrade is slow."""
        states = {}
        for place in sorted(self.store.snapshots.places(self.history, None, cursor.seq + 1, seq)):
            self.advance(cursor, place)
            states[place] = save_state(self.rules, cursor.world, cursor.progress)
        if states:
            self.replace_snapshots(states)


@contextmanager
def opened(db: Path, branch: str) -> Iterator[Timeline]:
    with Store.open(db) as store:
        yield Timeline(store, store.history(branch))
