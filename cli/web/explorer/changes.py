"""What was changed to make one branch out of another, in the table's words."""

from collections.abc import Iterator

from forklore.cli.summaries.words import Words, capital
from forklore.cli.terminal import output
from forklore.cli.web.explorer.settings import owner_and_part
from forklore.cli.web.shared import stories
from forklore.events.envelope import Record
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.campaign.words import purpose_in_words
from forklore.sim.engine.chance.answers import ANSWER_TYPES, Answer, ChoiceMade, DiceRolled
from forklore.sim.engine.config.paths import leaves
from forklore.sim.engine.core.clock import ActionRequested, SeedChanged, SettingsChanged

_SEARCHED = 500  # events from where they part, for answers that were given anew
_NEXT_TOLD = 20  # events
_MOST_TOLD = 4


def changes(own: Timeline, other: Timeline) -> list[str]:
    """The answers, settings and luck that only `own` has. There may be none, though they differ."""
    shared = own.history.shared_with(other.history)
    theirs = {(one.day, one.data) for one in _deliberate(other, shared)}
    records = [one for one in _deliberate(own, shared) if (one.day, one.data) not in theirs]
    was = _after(other, shared)
    told = [
        sentence
        for record in records[:_MOST_TOLD]
        for sentence in _told(record, was if record.seq == shared + 1 else None, own)
    ]
    return [*told[:_MOST_TOLD], *["And more."] * (max(len(told), len(records)) > _MOST_TOLD)]


def description(own: Timeline, parent: Timeline) -> list[str]:
    """Its changes, or else the first thing that happens otherwise."""
    if told := changes(own, parent):
        return told
    shared = own.history.shared_with(parent.history)
    now, was = _after(own, shared), _after(parent, shared)
    if now is None:
        return [f"It stops on day {own.history[shared].day:,}, with nothing changed."]
    if was and was.type in ANSWER_TYPES and now.type == was.type:
        return list(_told(now, was, own))
    if was and was.type == ActionRequested.event_type != now.type:
        return [f"On day {was.day:,}, this is left out. {_sentence(parent, was.seq)}"]
    return [f"It goes its own way on day {now.day:,}. {_sentence(own, now.seq)}"]


def _sentence(timeline: Timeline, seq: int) -> str:
    """The first that is told from this event on."""
    lines = stories.between(timeline, seq, seq + _NEXT_TOLD)
    return next((line.text for line in lines if line.seq >= seq), "")


def _after(timeline: Timeline, seq: int) -> Record | None:
    return next(timeline.history.read(seq + 1, seq + 1), None)


def _deliberate(timeline: Timeline, shared: int) -> list[Record]:
    history = timeline.history
    early = (
        one for one in history.read(shared + 1, shared + _SEARCHED) if one.type in ANSWER_TYPES
    )
    found = [one for one in early if one.plain["source"] == "override"]
    for kind in (SettingsChanged, SeedChanged):
        found += history.of_type(kind.event_type, shared + 1)
    return sorted(found, key=lambda record: record.seq)


def _told(record: Record, was: Record | None, timeline: Timeline) -> Iterator[str]:
    view = timeline.cursor(record.seq - 1)
    event = view.rules.decoder.decode(record)
    if isinstance(event, Answer):
        old = view.rules.decoder.decode(was) if was and was.type == record.type else None
        instead = f", not {_result(old, event, view)}" if isinstance(old, Answer) else ""
        result = _result(event, old, view)
        yield f"On day {record.day:,}, {_question(event, view)} is {result}{instead}."
    elif isinstance(event, SettingsChanged):
        before = dict(leaves(view.rules.data))
        for path, value in record.plain["changes"].items():
            owner, part = owner_and_part(path, Words(view))
            instead = f", not {output.brief(before[path])}" if path in before else ""
            now = output.brief(value) or "not set"
            yield f"{capital(owner)}: {part} is {now}{instead}, from day {record.day:,}."
    else:
        yield f"The luck is new from day {record.day:,}."


def _question(answer: Answer, view: Cursor) -> str:
    whose = f"{view.name(answer.actor)}'s" if answer.actor else "the"
    kind = {DiceRolled: "roll", ChoiceMade: "choice"}.get(type(answer), "luck")
    purpose = purpose_in_words(answer.purpose, view)
    why = getattr(answer, "reason", None) or ("" if purpose == kind else f"for {purpose}")
    return f"{whose} {kind} {why}".strip()


def _result(answer: Answer, other: object, view: Cursor) -> str:
    """A roll is its total, unless only its faces tell it from the `other`."""
    if isinstance(answer, DiceRolled):
        is_alike = isinstance(other, DiceRolled) and other.total == answer.total
        return " and ".join(map(str, answer.faces)) if is_alike else str(answer.total)
    return stories.bare_answer(answer, view)
