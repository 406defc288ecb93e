"""A history in sentences: all of it, or just the events behind one value."""

from collections.abc import Callable, Iterator
from typing import Any

from forklore.events.envelope import Event, Record
from forklore.events.errors import ForkloreError, suggest
from forklore.events.store import MAIN
from forklore.sim.campaign.inspecting import shown, state_of
from forklore.sim.campaign.results import StoryLine
from forklore.sim.campaign.timeline import Path, Point, Timeline, opened
from forklore.sim.engine.answers import Answer, DiceRolled
from forklore.sim.engine.clock import ActionRequested, DayReset, ScheduleAdvanced
from forklore.sim.engine.metrics import as_number
from forklore.sim.engine.paths import leaves
from forklore.sim.engine.settings import fold
from forklore.sim.engine.story import Story
from forklore.sim.engine.world import View

_BOOKKEEPING = (ActionRequested, ScheduleAdvanced, DayReset)


def replay(
    db: Path, *, branch: str = MAIN, first: Point | None = None, last: Point | None = None
) -> Iterator[StoryLine]:
    """The story of a branch, or of the events and days from `first` to `last`, both included."""
    with opened(db, branch) as timeline:
        yield from story(timeline, *timeline.span(first, last))


def story(timeline: Timeline, first: int, last: int) -> Iterator[StoryLine]:
    cursor = timeline.cursor(first - 1)
    behind: list[tuple[Record, Answer]] = []
    for record in timeline.history.read(first, last):
        if behind and behind[0][0].step != record.step:
            yield from _bare_rolls(behind, cursor)
        before = cursor.world
        event = cursor.decode(record)
        if isinstance(event, Answer):
            behind.append((record, event))
        elif text := sentence(event, before, cursor):
            yield _line(record, text, behind)
    yield from _bare_rolls(behind, cursor)


def why(db: Path, path: str, *, branch: str = MAIN, at: Point = "end") -> Iterator[StoryLine]:
    """The events that changed a value of `show` or a metric, each with the answers behind it."""
    with opened(db, branch) as timeline:
        last = timeline.resolve(at)
        read = _reader(timeline.cursor(last), path)
        cursor = timeline.cursor(0)
        behind: list[tuple[Record, Answer]] = []
        value, existed = None, False
        for record in timeline.history.read(1, last):
            if behind and behind[0][0].step != record.step:
                behind.clear()
            before = cursor.world
            event = cursor.decode(record)
            if isinstance(event, Answer):
                behind.append((record, event))
            elif (
                record.seq == 1
                or before.slices != cursor.slices
                or before.rules is not cursor.rules
            ) and (now := read(cursor)) != value:
                text = sentence(event, before, cursor) or _plainly(event)
                result = "" if isinstance(now, dict) or now is None else f" [{path} = {now}]"
                value, existed = now, True
                yield _line(record, text + result, behind)
        if not existed:
            known = [*(name for name, _ in leaves(state_of(cursor))), *cursor.rules.metrics.gauges]
            raise ForkloreError(f"nothing has ever been at '{path}'{suggest(path, known)}")


def caption(timeline: Timeline, seq: int) -> str:
    """One event by itself: the first sentence that it led to, and if it is an answer, that too."""
    step = timeline.history.step_around(seq)
    told = next((line.text for line in story(timeline, step[0], step[-1]) if line.seq >= seq), "")
    cursor = timeline.cursor(step[-1])
    event = cursor.rules.decoder.decode(timeline.history[seq])
    if not isinstance(event, Answer):
        return told or f"{getattr(event, 'action', event.event_type)}."
    who = f"{cursor.name(event.actor)}, " if event.actor else ""
    return f"{told} ({who}{event})" if told else f"{who}{event.purpose}: {event}."


def sentence(event: Event, before: View, after: View) -> str | None:
    """An event that no system has words for is told plainly, so a new system's story is not blank."""
    for system in after.rules.systems:
        if tell := system.narrators.get(type(event)):
            return tell(event, Story(before, after))
    is_silent = any(
        system.narrators and type(event) in system.events for system in after.rules.systems
    )
    return None if is_silent else _plainly(event)


def _plainly(event: Event) -> str:
    values = "" if isinstance(event, _BOOKKEEPING) else repr(event).partition("(")[2][:-1]
    return f"{event.event_type.replace('.', ' ').capitalize()}{f': {values}' if values else ''}."


def _reader(view: View, path: str) -> Callable[[View], Any]:
    table, *keys = map(fold, path.split("."))

    def read(view: View) -> Any:
        found = next((shown(s, view) for s in view.rules.systems if fold(s.name) == table), None)
        for key in keys:
            found = (
                {fold(k): v for k, v in found.items()}.get(key) if isinstance(found, dict) else None
            )
        return found

    def gauge(view: View) -> Any:
        try:
            return as_number(view.rules.names.gauges[fold(path)].read(view))
        except (KeyError, ForkloreError):
            return None

    return gauge if fold(path) in view.rules.names.gauges else read


def _line(record: Record, text: str, behind: list[tuple[Record, Answer]]) -> StoryLine:
    answers = {answered.seq: str(answer) for answered, answer in behind}
    behind.clear()
    return StoryLine(seq=record.seq, day=record.day, text=text, answers=answers)


def _bare_rolls(behind: list[tuple[Record, Answer]], view: View) -> Iterator[StoryLine]:
    """Rolls that led to nothing worth a sentence were rolled all the same."""
    for record, answer in behind:
        if isinstance(answer, DiceRolled) and not answer.purpose.endswith(".when"):
            who = f"{view.name(answer.actor)} rolls" if answer.actor else "Rolled"
            purpose = "" if answer.purpose == "roll" else f" for {answer.purpose}"
            yield _line(record, f"{who} {answer.total}{purpose}.", [(record, answer)])
    behind.clear()
