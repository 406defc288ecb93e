"""One branch of a stored campaign, and the world at any point of it."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from operator import itemgetter
from os import PathLike
from typing import NoReturn, TypeAlias
from weakref import WeakKeyDictionary

from forklore.events.codec import MISREAD, Decoder
from forklore.events.errors import DamagedLog, ForkloreError, suggest
from forklore.events.storage.history import History
from forklore.events.storage.snapshots import Snapshot
from forklore.events.storage.store import MAIN, Store
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.campaign.stored.snapshots import load_state, save_state
from forklore.sim.campaign.stored.stamps import RULES, WORLD, CheckedCursor, Edition
from forklore.sim.engine.config.problems import InvalidScenario, warn_of
from forklore.sim.engine.config.versions import FIRST, LANGUAGE, Languages, language_in
from forklore.sim.engine.core.clock import CampaignStarted, SettingsChanged
from forklore.sim.engine.loading.clock_system import clock_system
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.game import Game, Progress
from forklore.sim.systems import BUILT_IN
from forklore.sim.systems.plugins import catalogue, fingerprint, own_code

Path: TypeAlias = str | PathLike[str]
Point: TypeAlias = int | str
"""137 is just after event 137; "day:12" is just before day 12; also "mark:NAME" and "end"."""

_SLOW = 10_000
"""So many events take long enough to project that it is worth writing to the file to spare it."""

_first_rules = WeakKeyDictionary[Store, Rulebook]()
"""Every branch of a file begins with the same event, so its rules are read once while it is open."""


class MissingSystem(ForkloreError):
    """The campaign uses a rule system that is not loaded."""


class PastChanged(MissingSystem):
    """A user's system is loaded, but its edited code would project another world from the log."""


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
        self._require_built_ins()
        if self.store not in _first_rules:
            known, versions = catalogue(), self.started.versions
            begun = (known[name].begun_in(its) for name, its in versions.items() if name in known)
            tables = self.started.scenario | Languages.all(language_in(versions)).as_tables
            try:
                _first_rules[self.store] = Rulebook(tables, known.plus(*begun))
            except InvalidScenario as error:
                raise InvalidScenario(error.problems, str(self.store.path)) from None
        return _first_rules[self.store]

    @property
    def title(self) -> str:
        return self.rules.top_level.title or self.started.name

    def end(self) -> Cursor:
        return self.cursor(len(self.history))

    def played_by(self, seq: int) -> Edition:
        """The rules that the log last named, up to event `seq`."""
        return self._editions[bisect_right(self._editions, seq, key=itemgetter(0)) - 1][1]

    def other_rules(self, seq: int) -> list[str]:
        """How today's systems differ from those that played event `seq`, in words."""
        then = self.played_by(seq)
        self._require(then.versions)
        known, others = catalogue().plus(clock_system), []
        for name, version in then.versions.items():
            if version != known[name].version:
                others.append(f"version {version} of [{name}], and this is {known[name].version}")
            elif self._is_edited(name, then):
                others.append(f"other code for [{name}]")
        return others

    def edited(self, first: int) -> list[str]:
        """Users' systems that played any event from `first` on, and have since been edited."""
        parts = [self.played_by(first), *(then for seq, then in self._editions if seq > first)]
        names = (name for then in parts for name in then.code if self._is_edited(name, then))
        return list(dict.fromkeys(names))

    def unstamped(self) -> list[str]:
        """Users' systems that played some of it before their code was recorded."""
        known = catalogue().plus(clock_system)
        names = (name for _, then in self._editions for name in then.versions.keys() - then.code)
        return sorted(name for name in names if own_code(known[name]))

    def is_by_todays_built_ins(self, first: int) -> bool:
        """Whether all from event `first` on is sure to be played again as it was."""
        starts = [first, *(seq for seq, _ in self._editions if seq > first)]
        return not any(self.other_rules(seq) or self.played_by(seq).code for seq in starts)

    def require_systems(self) -> None:
        self._require(name for _, then in self._editions for name in then.versions)

    @cached_property
    def _editions(self) -> list[tuple[int, Edition]]:
        """Each event from which other versions apply: by the start, changes of settings, and stamps."""
        changes = self.history.of_type(SettingsChanged.event_type)
        named = {1: self.started.versions} | {one.seq: one.plain["versions"] for one in changes}
        stamps = dict(self.store.stamps.since(self.history, RULES, 1))
        editions, last = [], Edition({}, {})
        for seq in sorted(named | stamps):
            if seq in stamps:
                last = Edition.read(stamps[seq])
            else:
                versions = {name: its for name, its in named[seq].items() if name != LANGUAGE}
                last = Edition(versions, last.code)
            editions.append((seq, last))
        return editions

    def _is_edited(self, name: str, then: Edition) -> bool:
        return name in then.code and then.code[name] != own_code(catalogue()[name])

    def _require_built_ins(self) -> None:
        """A user's system wins over a built-in one of its name, but not in that one's campaigns."""
        known, versions = catalogue(), self.started.versions
        for name in versions if language_in(versions) > FIRST else ():
            if name in BUILT_IN and own_code(known[name]) and name not in self.played_by(1).code:
                raise PastChanged(
                    f"{self.store.path} was played with the built-in [{name}], and a system of "
                    "your own has taken its name; leave that one out, or rename it"
                )

    def _require(self, systems: Iterable[str]) -> None:
        known = catalogue()
        for name in systems:
            if name not in (clock_system.name, LANGUAGE) and name not in known:
                raise MissingSystem(
                    f"{self.store.path} uses the rule system '{name}', which is not loaded",
                    hint="name its file with --rules FILE.py, or install its package",
                )

    def cursor(self, seq: int, snapshots: bool = True) -> Cursor:
        """The campaign just after event `seq`, or at 0, before the first."""
        cursor = (snapshots and self._from_snapshot(seq)) or self._checked(self._beginning)
        if snapshots and seq - cursor.seq > _SLOW:
            self._renew_snapshots(cursor, seq)
        self.advance(cursor, seq)
        return cursor

    def to_replay(self, seq: int) -> Cursor:
        """A cursor for what today's rules are to play anew after `seq`, whatever they make of it.

        From the first event, nothing of the past is kept, so they may even start otherwise.
        """
        cursor = self.cursor(seq) if seq > 1 else self._beginning
        self.advance(cursor, seq)
        return Cursor(cursor.world, cursor.progress, seq)

    def require_same_world(self, seq: int) -> None:
        if self.store.stamps.at(self.history, WORLD, seq):
            self.cursor(seq)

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
        return cursor.game()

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
        for cursor in filter(None, map(self.load_snapshot, places)):
            # Two branches with the same events share a snapshot, and may not share a past.
            with suppress(PastChanged):
                return self._checked(cursor)
        return None

    @property
    def _beginning(self) -> Cursor:
        return Cursor(self.rules.start, Progress(self.started.seed), 0)

    def _checked(self, cursor: Cursor) -> Cursor:
        stamps, history = self.store.stamps, self.history
        if not stamps.at(history, WORLD, len(history)):
            return cursor
        later = stamps.since(history, WORLD, cursor.seq)
        return CheckedCursor(cursor, later, self.other_rules, self._refuse)

    def _refuse(self, seq: int, difference: str | ForkloreError) -> NoReturn:
        others, branch = self.other_rules(seq), self.history.branch
        cause = (
            f"It was played with {'; '.join(others)}. Load that, or give the event whose meaning "
            "you changed a new version, and keep the old one"
            if others
            else "Their code is as it was, so a file or a library that they read has changed. Put "
            "that back"
        )
        if isinstance(difference, ForkloreError):
            raise PastChanged(f"today's rules cannot read {self.store.path}: {difference}. {cause}")
        point = max(1, self.history.step_around(seq)[0] - 1)
        of = "" if branch == MAIN else f" --branch '{branch}'"
        anew = f"fork it with --at {point}{of}" if len(self.history) > 1 else "start it again"
        raise PastChanged(
            f"today's rules would change the past of {self.store.path}: at event {seq} of "
            f"branch '{branch}', {difference}. {cause}.",
            hint=f"To play it again by today's rules, {anew}",
        )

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
