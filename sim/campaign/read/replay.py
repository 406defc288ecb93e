"""`replay` and `why`: a history in sentences, whole or just the events behind one value."""

from collections.abc import Callable, Iterator
from typing import Any

from forklore.events.envelope import Event, Record
from forklore.events.errors import ForkloreError, suggest
from forklore.events.storage.store import MAIN
from forklore.sim.campaign.read.show import shown, state_of
from forklore.sim.campaign.results import StoryLine
from forklore.sim.campaign.stored.timeline import Path, Point, Timeline, opened
from forklore.sim.campaign.words import answer_in_words, purpose_in_words, roll_in_words
from forklore.sim.engine.chance.answers import (
    ANSWER_TYPES,
    FORKLORES,
    Answer,
    ChoiceMade,
    DiceRolled,
)
from forklore.sim.engine.config.paths import fold, leaves
from forklore.sim.engine.core.clock import ActionRequested, DayReset, ScheduleAdvanced
from forklore.sim.engine.core.numbers import as_number
from forklore.sim.engine.core.story import Story
from forklore.sim.engine.core.world import View
from forklore.sim.engine.loading.rulebook import Rulebook

BOOKKEEPING = (ActionRequested, ScheduleAdvanced, DayReset)


def replay(
    db: Path, *, branch: str = MAIN, first: Point | None = None, last: Point | None = None
) -> Iterator[StoryLine]:
    """The story of a branch, or of the events and days from `first` to `last`, both included."""
    with opened(db, branch) as timeline:
        yield from story(timeline, *timeline.span(first, last))


def story(timeline: Timeline, first: int, last: int, by_name: bool = False) -> Iterator[StoryLine]:
    """With `by_name`, an answer that is a character shows their name, and not their key."""
    cursor = timeline.cursor(first - 1)
    behind = _PendingAnswers(cursor, by_name)
    for record in timeline.history.read(first, last):
        if behind.is_from_before(record):
            yield from behind.bare_rolls()
        before = cursor.world
        event = cursor.decode(record)
        if isinstance(event, Answer):
            behind.add(record, event)
        if text := sentence(event, before, cursor):
            yield behind.line(record, text)
    yield from behind.bare_rolls()


def why(db: Path, path: str, *, branch: str = MAIN, at: Point = "end") -> Iterator[StoryLine]:
    """The events that changed a value of `show` or a metric, each with the answers behind it."""
    with opened(db, branch) as timeline:
        last = timeline.resolve(at)
        read = _reader(timeline.cursor(last), path)
        cursor = timeline.cursor(0)
        behind = _PendingAnswers(cursor, by_name=False)
        value, existed = None, False
        for record in timeline.history.read(1, last):
            if behind.is_from_before(record):
                behind.forget()
            before = cursor.world
            event = cursor.decode(record)
            has_moved = before.slices != cursor.slices or before.rules is not cursor.rules
            if isinstance(event, Answer):
                behind.add(record, event)
            elif (has_moved or record.seq == 1) and (now := read(cursor)) != value:
                text = sentence(event, before, cursor) or _plainly(event)
                result = "" if isinstance(now, dict) or now is None else f" [{path} = {now}]"
                value, existed = now, True
                yield behind.line(record, text + result)
        if not existed:
            known = [*(name for name, _ in leaves(state_of(cursor))), *cursor.rules.metrics.gauges]
            raise ForkloreError(f"nothing has ever been at '{path}'{suggest(path, known)}")


def caption(timeline: Timeline, seq: int) -> str:
    """One event by itself: the first sentence that it led to, and if it is an answer, that too."""
    step = timeline.history.step_around(seq)
    cursor, last = timeline.cursor(step[-1]), step[-1]
    event = cursor.rules.decoder.decode(timeline.history[seq])
    if isinstance(event, ActionRequested | ChoiceMade):
        # What someone decides must not be told as the luck that came after.
        later = timeline.history.read(seq + 1, last)
        last = next((one.seq - 1 for one in later if one.type in ANSWER_TYPES), last)
    told = next(
        (one.text for one in story(timeline, step[0], step[-1]) if seq <= one.seq <= last), ""
    )
    if isinstance(event, ActionRequested):
        actor = event.arguments.get("actor")
        who = f" for {cursor.name(actor)}" if isinstance(actor, str) else ""
        return told or f"The table records {event.action}{who}."
    if not isinstance(event, Answer):
        return told or f"{event.event_type}."
    who = f"{cursor.name(event.actor)}, " if event.actor else ""
    purpose = purpose_in_words(event.purpose, cursor)
    given = answer_in_words(event, cursor, by_name=True).removeprefix(f"{purpose}: ")
    if told:
        return f"{told} ({who}{given})"
    return f"{who}{purpose}: {given}."


def sentence(event: Event, before: View, after: View) -> str | None:
    """An event that no system has words for is told plainly, so a new system's story is not blank."""
    if isinstance(event, Answer):
        if isinstance(event, DiceRolled) and event.reason is not None:
            return roll_in_words(event, after)
        return None
    for system in Rulebook.of(after).systems:
        if tell := system.narrators.get(type(event)):
            return tell(event, Story(before, after))
    is_silent = any(
        system.narrators and type(event) in system.events for system in Rulebook.of(after).systems
    )
    return None if is_silent else _plainly(event)


def _plainly(event: Event) -> str:
    values = "" if isinstance(event, BOOKKEEPING) else repr(event).partition("(")[2][:-1]
    return f"{event.event_type.replace('.', ' ').capitalize()}{f': {values}' if values else ''}."


def _reader(view: View, path: str) -> Callable[[View], Any]:
    table, *keys = map(fold, path.split("."))

    def read(view: View) -> Any:
        found = next(
            (shown(s, view) for s in Rulebook.of(view).systems if fold(s.name) == table), None
        )
        for key in keys:
            if not isinstance(found, dict):
                return None
            found = next((value for name, value in found.items() if fold(name) == key), None)
        return found

    def gauge(view: View) -> Any:
        try:
            return as_number(Rulebook.of(view).names.gauges[fold(path)].read(view))
        except (KeyError, ForkloreError):
            return None

    return gauge if fold(path) in Rulebook.of(view).names.gauges else read


class _PendingAnswers:
    """The answers of the present step that no sentence has claimed yet."""

    def __init__(self, view: View, by_name: bool) -> None:
        self._view = view
        self._by_name = by_name
        self._answers: list[tuple[Record, Answer]] = []

    def add(self, record: Record, answer: Answer) -> None:
        self._answers.append((record, answer))

    def is_from_before(self, record: Record) -> bool:
        return bool(self._answers) and self._answers[0][0].step != record.step

    def forget(self) -> None:
        self._answers = []

    def line(self, record: Record, text: str) -> StoryLine:
        """A sentence, which claims them all."""
        line = self._told(record, text, self._answers)
        self.forget()
        return line

    def bare_rolls(self) -> Iterator[StoryLine]:
        """Rolls that led to nothing worth a sentence were rolled all the same."""
        for record, roll in self._answers:
            if isinstance(roll, DiceRolled) and not roll.purpose.endswith(".when"):
                yield self._told(record, roll_in_words(roll, self._view), [(record, roll)])
        self.forget()

    def _told(self, record: Record, text: str, behind: list[tuple[Record, Answer]]) -> StoryLine:
        view, is_table = self._view, self._view.clock.open_ended
        return StoryLine(
            seq=record.seq,
            day=record.day,
            text=text,
            answers={
                one.seq: answer_in_words(answer, view, self._by_name) for one, answer in behind
            },
            by_forklore=tuple(one.seq for one, by in behind if is_table and by.source in FORKLORES),
        )
