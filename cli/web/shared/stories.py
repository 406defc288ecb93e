"""A campaign's story as lines for a page, and searching them."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from attrs import asdict, evolve, frozen

from forklore.cli.summaries.words import Words, capital, label, plain
from forklore.events.envelope import Event, Record
from forklore.events.storage.history import History
from forklore.sim import StoryLine
from forklore.sim.campaign.fork.attempts import Attempt, attempts
from forklore.sim.campaign.read.replay import BOOKKEEPING, story
from forklore.sim.campaign.read.show import involves
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.campaign.words import answer_in_words, purpose_in_words
from forklore.sim.engine.chance.answers import ANSWER_TYPES, FORKLORES, Answer
from forklore.sim.engine.core.clock import ActionRequested, DayReset, SettingsChanged
from forklore.sim.systems.blocks.actions import Band, OutcomeReached, action_of, house
from forklore.sim.systems.blocks.basics import imported

_LUCK = {
    "dice.rolled": "a roll",
    "failed": "a failed roll",
    "succeeded": "a successful roll",
    "card": "a card",
    "choice.made": "a choice",
    "chance.taken": "a chance",
    "given": "an answer that the table gave",
}
VERDICTS = {"failed": False, "succeeded": True}
BEFORE, AFTER = 25, 110
"""How many events either side of a point are shown, so that a page costs the same at any length."""
_QUOTED = 3  # sentences
_QUOTED_LETTERS = 300  # of each
_STRETCH = 1000  # events
_WIDER = 100  # events: one step can end a thousand days


@frozen(kw_only=True)
class Line(StoryLine):
    """`given` are those of its answers that came from people, and not from the seed or a policy."""

    given: frozenset[int]

    @property
    def first(self) -> int:
        """The first event that it tells of."""
        return min([self.seq, *self.events, *self.answers])


class Filter(NamedTuple):
    """`kind` is a type of event, the start of one, or another of those in `kinds`."""

    actor: str = ""
    kind: str = ""
    text: str = ""


def between(timeline: Timeline, first: int, last: int) -> Iterator[Line]:
    """The range may overhang either end. It is widened to whole steps, so no roll is cut off."""
    history = timeline.history
    first, last = (max(1, min(seq, len(history))) for seq in (first, last))
    first = max(history.step_around(first)[0], first - _WIDER)
    last = min(history.step_around(last)[-1], last + _WIDER)
    for line in story(timeline, first, last, by_name=True):
        given = frozenset(seq for seq in line.answers if _is_given(history[seq]))
        if (record := history[line.seq]).type == SettingsChanged.event_type:
            line = evolve(line, text=_without_paths(line.text, record, timeline))
        yield Line(**asdict(line, recurse=False), given=given)


def _without_paths(text: str, change: Record, timeline: Timeline) -> str:
    words = Words(timeline.cursor(change.seq))
    for path in change.plain["changes"]:
        text = text.replace(f" {path} = ", f" {words.path(path)} is ")
    return text


def with_all_answers(timeline: Timeline, first: int, last: int) -> list[Line]:
    """With a line too for each answer that led to nothing worth a sentence."""
    lines = list(between(timeline, first, last))
    view = timeline.cursor(min(last, len(timeline.history)))
    claimed = {seq for line in lines for seq in line.answers}
    records = timeline.history.read(max(1, first), last)
    lines += [
        _answer_line(one, view)
        for one in records
        if one.type in ANSWER_TYPES and one.seq not in claimed
    ]
    return sorted(lines, key=lambda line: line.seq)


def line_of(timeline: Timeline, seq: int) -> Line | None:
    lines = with_all_answers(timeline, seq, seq)
    return next((line for line in lines if seq in (line.seq, *line.answers)), None)


def bare_answer(answer: Answer, view: Cursor) -> str:
    """Without what it was for."""
    purpose = purpose_in_words(answer.purpose, view)
    return answer_in_words(answer, view, by_name=True).removeprefix(f"{purpose}: ")


def matching(timeline: Timeline, first: int, last: int, wanted: Filter) -> Iterator[Line]:
    """It reads a stretch at a time, so a search that soon finds enough is soon over."""
    history, view = timeline.history, timeline.end()
    last = min(last, len(history))
    for start in range(first, last + 1, _STRETCH):
        end = min(start + _STRETCH - 1, last)
        rolls = attempts(timeline, max(1, start - _WIDER), end) if wanted.kind in VERDICTS else ()
        tried = {one.seq: one for one in rolls}
        for line in with_all_answers(timeline, start, end):
            if start <= line.seq <= end and _passes(line, wanted, history, view, tried):
                yield line


def kinds(view: Cursor) -> dict[str, Mapping[str, str]]:
    """What can be looked for, in groups. An event that no sentence tells of cannot."""
    groups: dict[str, Mapping[str, str]] = {"Luck and choices": _LUCK}
    for system in view.rules.systems:
        narrated = (
            kind.event_type for kind in system.narrators if not issubclass(kind, BOOKKEEPING)
        )
        if types := sorted(narrated):
            groups[label(system.name)] = {one: plain(one) for one in types}
    return groups


def seq_of_sentence(timeline: Timeline, seq: int) -> int:
    """Where the first sentence that an event led to is told."""
    return next((line.seq for line in between(timeline, seq, seq) if line.seq >= seq), seq)


def summary(timeline: Timeline, since: int) -> str:
    """All that came after a step's last event, in a few sentences, or none if nothing happened."""
    history = timeline.history
    ends = (
        *between(timeline, since + 1, since + _WIDER),
        *between(timeline, max(since + 1, len(history) - _WIDER), len(history)),
    )
    texts = list({line.seq: _clipped(line.text) for line in ends}.values())
    if len(texts) > _QUOTED:
        texts = [*texts[: _QUOTED - 1], "…", texts[-1]]
    return " ".join(texts) or _untold(timeline, since)


def _untold(timeline: Timeline, since: int) -> str:
    records = [*timeline.history.read(since + 1, since + _WIDER)]
    for one in records:
        if one.type == DayReset.event_type:
            return f"The end of day {one.day}."
        if one.type in ANSWER_TYPES:
            line = _answer_line(one, timeline.end())
            return f"{line.text} {line.answers[one.seq]}."
    asked = (one for one in records if one.type == ActionRequested.event_type)
    done = (one for one in asked if one.plain["action"] != imported.OPTIONS)
    return next((f"{label(one.plain['action'])}, on day {one.day}." for one in done), "")


def _clipped(text: str) -> str:
    return text if len(text) <= _QUOTED_LETTERS else f"{text[:_QUOTED_LETTERS]}…"


def _is_given(record: Record) -> bool:
    return record.plain["source"] not in FORKLORES


def _answer_line(record: Record, view: Cursor) -> Line:
    answer = view.rules.decoder.decode(record)
    assert isinstance(answer, Answer)
    who = f"{view.name(answer.actor)}, " if answer.actor else ""
    purpose = purpose_in_words(answer.purpose, view)
    return Line(
        seq=record.seq,
        day=record.day,
        text=f"{who}{purpose}:" if who else f"{capital(purpose)}:",
        answers={record.seq: bare_answer(answer, view)},
        given=frozenset([record.seq] * _is_given(record)),
    )


def _passes(
    line: Line, wanted: Filter, history: History, view: Cursor, tried: Mapping[int, Attempt]
) -> bool:
    if wanted.text.casefold() not in line.text.casefold():
        return False
    records = [history[seq] for seq in sorted({*line.answers, *line.events, line.seq})]
    if wanted.actor and not any(involves(one.plain, (wanted.actor,)) for one in records):
        return False
    if any(tried[seq].came_out(VERDICTS[wanted.kind]) for seq in line.answers if seq in tried):
        return True
    return not wanted.kind or _is_of_kind(wanted.kind, line, records, view)


def _is_of_kind(kind: str, line: Line, records: list[Record], view: Cursor) -> bool:
    if kind == "given":
        return bool(line.given)
    if kind in VERDICTS:
        has_luck = any(one.type != "choice.made" for one in records if one.seq in line.answers)
        told = (_success(view.rules.decoder.decode(one), view) for one in records)
        return has_luck and VERDICTS[kind] in told
    return any(
        one.type == kind or one.type.partition(".")[0] in (kind, f"{kind}s") for one in records
    )


def _success(event: Event, view: Cursor) -> bool | None:
    """An event says so itself, except that a scenario's own outcomes say it in the scenario."""
    if isinstance(event, OutcomeReached):
        bands = [
            band
            for band in _outcomes(event.action, event.actor, view)
            if band.name == event.outcome
        ]
        bands = [band for band in bands if band.text.data == event.text] or bands
        verdicts = {band.success for band in bands}
        return verdicts.pop() if len(verdicts) == 1 else None
    return getattr(event, "success", None)


def _outcomes(key: str, actor: str | None, view: Cursor) -> tuple[Band, ...]:
    action = action_of(view, actor, key) if house.is_on(view) else None
    return action.outcomes if action else ()
