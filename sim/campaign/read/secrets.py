"""The one filter on what is made for sharing: no secret rolls, whispers or hidden cards."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeVar

from attrs import evolve
from msgspec import Struct
from msgspec.structs import astuple

from forklore.events.envelope import Record
from forklore.events.errors import Hinted
from forklore.events.json_text import to_json
from forklore.events.storage.store import MAIN
from forklore.sim.campaign.read.unmarked import (
    OPEN,
    NobodyHasSaid,
    is_among,
    mark_of,
    may_be_whisper,
    said_open,
)
from forklore.sim.campaign.results import MetricValues, StoryLine, measure
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.campaign.stored.steps import by_step
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.engine.chance.answers import ChoiceMade
from forklore.sim.engine.core.clock import (
    ActionRequested,
    ActionSkipped,
    CampaignStarted,
    ScheduleAdvanced,
    SeedChanged,
    SettingsChanged,
)
from forklore.sim.engine.core.story import Story, counted, listed
from forklore.sim.engine.core.world import View, seen_by, sees_all
from forklore.sim.engine.language.strategy.sight import peeks
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems.blocks.basics import imported
from forklore.sim.systems.plugins import catalogue

L = TypeVar("L", bound=StoryLine)

SECRET = "secret"
"""The type of a record whose content was left out."""

_ROLL, _MAYBE_SECRET, _CARD = "secret roll", "roll", "event"
WORDS = _WHISPER, _MAYBE_WHISPER = "whisper", "note"
_WHY = {
    _MAYBE_SECRET: " that may have been secret",
    _MAYBE_WHISPER: " that may have been whispered",
    _CARD: " that would show a hidden card",
}
_REMEDIES = {
    _MAYBE_SECRET: "`forklore record DB rolled-openly aliases=Ana,Bo` says who never rolled in secret.",
    _MAYBE_WHISPER: "Importing their file again --with-chat tells the whispers from the rest.",
}
_OLD_LINE = re.compile(r"\.was-\d+$")

_RECENT = 100
"""A card that is shown later than so many events on stays hidden in the earlier ones."""

_REQUEST = ActionRequested.event_type
_SEEDS = (CampaignStarted.event_type, SeedChanged.event_type)
_SETTINGS = (CampaignStarted.event_type, SettingsChanged.event_type)


class Secrets:
    """A branch as the whole table may see it. If they are `shown`, it leaves nothing out.

    Reading raises `NobodyHasSaid` at a roll that may or may not have been secret.
    """

    def __init__(self, timeline: Timeline, shown: bool = False) -> None:
        self.timeline = timeline
        self._shown = shown
        self.left_out: Counter[str] = Counter()
        """How many of each kind the last `read` or `records` left out."""
        self._are_open: dict[tuple[str, ...], bool] = {}

    def require_said(self) -> None:
        """Refuse now what reading would refuse, for whoever writes as they read."""
        for record in () if self._shown else self.timeline.history.of_type(_REQUEST):
            self._why(record)

    def read(self, first: int = 1, last: int | None = None) -> Iterator[Record]:
        """Records with secret rolls and whispers blanked. `first` must begin a step."""
        self.left_out = left_out = Counter[str]()
        step = None
        for record in self.timeline.history.read(first, last):
            if not self._shown and record.type == _REQUEST and (why := self._why(record)):
                left_out[why] += 1
                step = record.step
            yield _blank(record) if record.step == step else record

    def records(self) -> Iterator[Record]:
        """Every record, with secret rolls, whispers and hidden cards blanked."""
        cards = self.cards
        for record in self.read():
            yield record if record.type == SECRET else cards.get(record.seq, record)
        self.left_out[_CARD] = sum(record.type == SECRET for record in cards.values())

    def story(self, lines: Iterable[L]) -> Iterator[L]:
        """Without secret lines. Sentences never name hidden cards, so only their answers are cut."""
        seeds = {seq for seq, record in self.cards.items() if record.type in _SEEDS}
        untold = {record.seq for record in self.read() if record.type == SECRET} | seeds
        blank = {record.seq for record in self.records() if record.type == SECRET}
        for line in (line for line in lines if line.seq not in untold):
            answers = {seq: text for seq, text in line.answers.items() if seq not in blank}
            yield evolve(line, answers=answers)

    def world(self, view: View) -> View:
        """Without hidden cards. It is for showing only, and not for playing on or measuring."""
        return view if self._shown else seen_by(view, None)

    def metrics(self, view: View) -> MetricValues:
        """Without those that read a hidden card."""
        values, rules = measure(view), Rulebook.of(view)
        if self._shown or sees_all(view, None):
            return values
        own = rules.top_level.metrics
        return {
            name: value
            for name, value in values.items()
            if name not in own or not peeks(own[name].form, rules)
        }

    @cached_property
    def hides_seed(self) -> bool:
        """Whether the seed is secret, since it would give away cards that are still hidden."""
        if not self._hiding:
            return False
        end = self.timeline.end()
        return not (end.clock.ended or sees_all(end, None))

    @cached_property
    def cards(self) -> dict[int, Record]:
        """A replacement for each event that would give a card away, by its number."""
        if not self._hiding:
            return {}
        cursor, table = self.timeline.cursor(0), _Cards(self._hiding)
        found: dict[int, Record] = {}
        for step in by_step(self.timeline.history):
            had_secrets = bool(table.unseen)
            named = _never_face_up(step, cursor, table)
            if table.unseen or had_secrets:
                found |= self._without({seq for seq in named if named[seq] & table.unseen}, step)
            if self.hides_seed:
                found |= {one.seq: _with(one, seed=None) for one in step if one.type in _SEEDS}
        return found

    def _without(self, telling: set[int], step: list[Record]) -> dict[int, Record]:
        found = {}
        for record in (one for one in step if one.type not in _SETTINGS):
            data = record.plain
            is_choice = record.type == ChoiceMade.event_type
            # A game may ask only those who hold a card. A refusal or a paused script may name one.
            if (
                record.seq in telling
                or (is_choice and data["purpose"].partition(".")[0] in self._hiding)
                or record.type == ActionSkipped.event_type
                or (record.type == ScheduleAdvanced.event_type and data["under_way"])
            ):
                found[record.seq] = _blank(record)
            elif is_choice:  # what else they could have done may turn on their hand
                found[record.seq] = _with(record, options=[data["choice"]], out_of=None)
        if step[0].type == _REQUEST and telling:  # a person may name a card in words
            found[step[0].seq] = _blank(step[0])
        return found

    @cached_property
    def _hiding(self) -> list[str]:
        """The systems in use that have anything to hide."""
        if self._shown:
            return []
        known, history = catalogue(), self.timeline.history
        settings = (history[1], *history.of_type(SettingsChanged.event_type))
        names = {name for record in settings for name in record.plain["versions"]}
        return [name for name in sorted(names) if name in known and known[name].hides.is_set]

    def _why(self, record: Record) -> str | None:
        request = record.plain
        mark, elsewhere = _mark(request), self._marks_elsewhere.get(_row(request))
        if mark or elsewhere:
            return _ROLL if request["action"] == imported.ACTION else _WHISPER
        if mark is not None or elsewhere is not None:
            return None
        if request["action"] != imported.ACTION:
            return _MAYBE_WHISPER
        return None if self._is_open(request["arguments"]) else _MAYBE_SECRET

    def _is_open(self, roll: Mapping[str, Any]) -> bool:
        """What is said on `main` holds on every branch, and a branch may only hide more."""
        key = source, *names = imported.source_of(roll), roll.get("who", ""), roll.get("player", "")
        if key not in self._are_open:
            own, main = self.timeline.history, self.timeline.store.history(MAIN)
            said = [one for its in (own, main) if (one := said_open(its, source)) is not None]
            if not said and not _OLD_LINE.search(own.branch):
                raise NobodyHasSaid(own, source)
            self._are_open[key] = bool(said) and all(
                any(is_among(name or "", aliases) for name in names) for aliases in said
            )
        return self._are_open[key]

    @cached_property
    def _marks_elsewhere(self) -> dict[str, bool]:
        """By row. An import that adds a mark leaves the old line, and any fork of it, without one."""
        store, own = self.timeline.store, self.timeline.history
        marks: dict[str, bool] = {}
        for name in (one.name for one in store.branches() if not _OLD_LINE.search(one.name)):
            other = store.history(name)
            for record in other.of_type(_REQUEST, other.shared_with(own) + 1):
                request = record.plain
                if (row := _row(request)) and (mark := _mark(request)) is not None:
                    marks[row] = mark or marks.get(row, False)
        return marks


class _Cards:
    """Which cards lie face up, and which an onlooker cannot see: those that the masks take away."""

    def __init__(self, systems: list[str]) -> None:
        self._systems = systems
        self._slices: list[object] = []
        self.face_up: set[str] = set()
        self.unseen: set[str] = set()

    def look(self, view: View) -> None:
        if (slices := [*map(view.slices.get, self._systems)]) != self._slices:
            masked = Counter(_words([*map(seen_by(view, None).slices.get, self._systems)]))
            self._slices, self.unseen = slices, set(Counter(_words(slices)) - masked)
            self.face_up = masked.keys() - self.unseen


def _never_face_up(step: list[Record], cursor: Cursor, cards: _Cards) -> dict[int, set[str]]:
    """Plays the step, and gives the words in each event, less the cards that were shown after it.

    Only a moment that the story tells of counts: a drawn card is nobody's until it reaches a hand.
    """
    named: dict[int, set[str]] = {}
    for record in step:
        before, event = cursor.world, cursor.feed(record)
        named[record.seq] = set(_words(list(record.plain.values())))
        tellers = (event and one.narrators.get(type(event)) for one in cursor.rules.systems)
        if any(tell and tell(event, Story(before, cursor)) for tell in tellers):
            cards.look(cursor)
            for seq in range(max(step[0].seq, record.seq - _RECENT), record.seq + 1):
                named[seq] -= cards.face_up
    cards.look(cursor)
    return named


def in_words(left_out: Mapping[str, int]) -> str:
    """What was left out, and how to have it. It is empty if nothing was."""
    kinds = [kind for kind, count in left_out.items() if count]
    parts = [counted(left_out[kind], kind) + _WHY.get(kind, "") for kind in kinds]
    hint = " ".join(["--with-secrets includes it all.", *filter(None, map(_REMEDIES.get, kinds))])
    return Hinted(f"Left out {listed(parts)}", hint) if parts else ""


def _mark(request: Mapping[str, Any]) -> bool | None:
    """Whether what a person asked for is secret. None if its log does not say."""
    if may_be_whisper(request["action"], request.get("row")):
        return None
    if request["action"] != imported.ACTION:
        return bool(request["action"] == imported.SECRET_NOTE)
    mark = mark_of(request["arguments"])
    return mark if request.get("row") else bool(mark)


def _row(request: Mapping[str, Any]) -> str:
    return str(request.get("row") or "").removesuffix(OPEN)


def _blank(record: Record) -> Record:
    return record._replace(type=SECRET, data="{}")


def _with(record: Record, **fields: object) -> Record:
    data = {key: fields.get(key, value) for key, value in record.plain.items()}
    return record._replace(data=to_json(data))


def _words(value: object) -> Iterable[str]:
    if isinstance(value, str):
        return [value]
    if isinstance(value, Mapping):
        value = list(value.items())
    elif isinstance(value, Struct):
        value = astuple(value)
    return (
        [word for one in value for word in _words(one)] if isinstance(value, list | tuple) else []
    )
