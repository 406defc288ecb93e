"""`replay` and `why`: a history in sentences, whole or just the events behind one value."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from attrs import evolve

from forklore.events.envelope import Event, Record
from forklore.events.errors import ForkloreError, suggest
from forklore.events.storage.store import MAIN
from forklore.sim.campaign.read.show import shown, state_of
from forklore.sim.campaign.read.telling.evidence import Happening
from forklore.sim.campaign.read.telling.rounds import Rounds
from forklore.sim.campaign.read.telling.sentences import passages
from forklore.sim.campaign.read.telling.witness import Seen, witnessed
from forklore.sim.campaign.results import StoryLine
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.campaign.stored.steps import by_step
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
from forklore.sim.engine.core.clock import (
    ActionRequested,
    CampaignStarted,
    DayReset,
    ScheduleAdvanced,
    SeedChanged,
)
from forklore.sim.engine.core.facts import as_number
from forklore.sim.engine.core.story import Story
from forklore.sim.engine.core.world import View
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems.blocks.actions import house
from forklore.sim.systems.blocks.basics import imported

BOOKKEEPING = (ActionRequested, ScheduleAdvanced, DayReset)

_LONGEST = 5000
"""A step with more events is told plainly, since a page would play all of it for a few lines."""
_ROUND = 250
"""How many events back the beginning of a round is looked for."""
_SELF_EVIDENT = (imported.ACTION, imported.SECRET_NOTE, "note", "mark")
_HEADLINES = (
    *("character.felled", "character.died", "character.retired", "level.gained"),
    *("mission.began", "mission.ended", "tracker.resolved", "campaign.ended", "mark.made"),
)


def replay(
    db: Path, *, branch: str = MAIN, first: Point | None = None, last: Point | None = None
) -> Iterator[StoryLine]:
    """The story of a branch, or of the events and days from `first` to `last`, both included."""
    with opened(db, branch) as timeline:
        yield from story(timeline, *timeline.span(first, last))


def story(timeline: Timeline, first: int, last: int, by_name: bool = False) -> Iterator[StoryLine]:
    """With `by_name`, an answer that is a character shows their name, and not their key."""
    rounds, cursor = Rounds(), timeline.cursor(first - 1)
    if cursor.clock.under_way:  # it may start in the middle of a round
        earlier = timeline.cursor(max(0, first - 1 - _ROUND))
        deque(_story(timeline, earlier, first - 1, rounds, by_name), maxlen=0)
    yield from _story(timeline, cursor, last, rounds, by_name)


def _story(
    timeline: Timeline, cursor: Cursor, last: int, rounds: Rounds, by_name: bool
) -> Iterator[StoryLine]:
    first = cursor.seq + 1
    for records in by_step(timeline.history.read(first, last)):
        is_cut = records[0].seq == first or records[-1].seq == last
        step = timeline.history.step_around(records[0].seq) if is_cut else None
        start, world = step[0] if step else records[0].seq, cursor.world
        happenings, before = [], world
        for record in records:
            event, after = cursor.decode(record), cursor.world
            happenings.append(
                Happening(record.seq - start, event, sentence(event, before, after), after)
            )
            before = after
        seen = None
        if _is_worth_playing(happenings, len(step or records)):
            events = [one.event for one in happenings]
            if step and len(step) > len(records):
                whole = timeline.cursor(start - 1)
                world = whole.world
                events = [*map(whole.decode, timeline.history.read(start, step[-1]))]
            seen = witnessed(world, events)
        yield from _lines(records, happenings, seen, rounds, by_name)


def _is_worth_playing(happenings: Sequence[Happening], size: int) -> bool:
    """Only what a scenario's own scripts and actions did needs more than its events to be told."""
    first = happenings[0].event
    is_evident = isinstance(first, ActionRequested) and first.action in _SELF_EVIDENT
    if size > _LONGEST or is_evident or isinstance(first, CampaignStarted | SeedChanged):
        return False
    rules = happenings[0].view.rules
    return house.is_on(rules) or any(script.program for script in rules.scripts.values())


def _lines(
    records: Sequence[Record],
    happenings: Sequence[Happening],
    seen: Seen | None,
    rounds: Rounds,
    by_name: bool,
) -> Iterator[StoryLine]:
    """Those of one step. Rolls that led to nothing worth a sentence were rolled all the same."""
    by_place = {one.at: (record, one) for record, one in zip(records, happenings, strict=True)}
    numbers = rounds.through(happenings, seen or Seen())
    told = [(one.text, sorted({*one.events})) for one in passages(happenings, seen)]
    claimed = {at for _, places in told for at in places}
    told += [
        (roll_in_words(one.event, happenings[-1].view), [one.at])
        for one in happenings
        if isinstance(one.event, DiceRolled)
        and one.at not in claimed
        and not one.event.purpose.endswith(".when")
    ]
    for text, places in told:
        parts = [by_place[at] for at in places]
        answers = [(record, one.event) for record, one in parts if isinstance(one.event, Answer)]
        (record, last), news = parts[-1], (one for its, one in parts if its.type in _HEADLINES)
        yield evolve(
            _line(record, text, answers, last.view, by_name),
            events=tuple(its.seq for its, one in parts if one.text or one is last),
            round=numbers[last.at],
            headline=" ".join(one.text or "" for one in news),
        )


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
                behind = []
            before = cursor.world
            event = cursor.decode(record)
            has_moved = before.slices != cursor.slices or before.rules is not cursor.rules
            if isinstance(event, Answer):
                behind.append((record, event))
            elif (has_moved or record.seq == 1) and (now := read(cursor)) != value:
                text = sentence(event, before, cursor) or _plainly(event)
                result = "" if isinstance(now, dict) or now is None else f" [{path} = {now}]"
                value, existed = now, True
                yield _line(record, text + result, behind, cursor, by_name=False)
                behind = []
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
    lines = _story(timeline, timeline.cursor(step[0] - 1), last, Rounds(), by_name=False)
    told = next((one.text for one in lines if seq <= one.seq), "")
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
    systems = Rulebook.of(after).systems
    for system in systems:
        if tell := system.narrators.get(type(event)):
            return tell(event, Story(before, after))
    is_silent = any(system.narrators and type(event) in system.events for system in systems)
    return None if is_silent else _plainly(event)


def _plainly(event: Event) -> str:
    values = "" if isinstance(event, BOOKKEEPING) else repr(event).partition("(")[2][:-1]
    return f"{event.event_type.replace('.', ' ').capitalize()}{f': {values}' if values else ''}."


def _reader(view: View, path: str) -> Callable[[View], Any]:
    table, *keys = map(fold, path.split("."))

    def read(view: View) -> Any:
        found = read_in(table, view)
        if found is None and table == "characters" and len(keys) > 1:
            return read_in("conditions", view)  # a script reads one as `characters.ana.poisoned`
        return found

    def read_in(table: str, view: View) -> Any:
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


def _line(
    record: Record, text: str, behind: Sequence[tuple[Record, Answer]], view: View, by_name: bool
) -> StoryLine:
    is_table = view.clock.open_ended
    return StoryLine(
        seq=record.seq,
        day=record.day,
        text=text,
        answers={one.seq: answer_in_words(answer, view, by_name) for one, answer in behind},
        by_forklore=tuple(one.seq for one, by in behind if is_table and by.source in FORKLORES),
        events=(record.seq,),
    )
