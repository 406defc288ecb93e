"""Splitting a history into its nights of play."""

from typing import Any, NamedTuple

from forklore.events.envelope import Record
from forklore.events.storage.history import History
from forklore.sim.campaign.stored.steps import by_step
from forklore.sim.engine.chance.answers import ChanceTaken, ChoiceMade
from forklore.sim.engine.core.clock import (
    ActionRequested,
    CampaignEnded,
    CampaignStarted,
    DayReset,
    ScheduleAdvanced,
)
from forklore.sim.systems.blocks.basics import imported
from forklore.sim.systems.blocks.basics.rules import MarkMade
from forklore.sim.systems.mechanics.trackers import trackers

_REQUEST = ActionRequested.event_type
_IDLE = (CampaignStarted.event_type, DayReset.event_type, CampaignEnded.event_type)
_UNEVENTFUL = (ScheduleAdvanced.event_type, ChoiceMade.event_type, ChanceTaken.event_type)
_NOT_PLAY = (
    *("mark", "note", imported.SECRET_NOTE, "set", "end-day", imported.OPTIONS),
    *("player", "rolled-openly", "low-is-lucky"),
)


class Night(NamedTuple):
    """A session of play, which lasts from event `first` until the next one begins."""

    first: int
    name: str
    date: str | None = None


def nights_of(history: History) -> list[Night]:
    """By marks, and by imported rolls' own sessions or dates. With none of those, by days.

    A mark closes its night, unless nothing was played before the first: then each opens one.
    """
    nights: list[Night] = []
    has_played, marks_open, closed = False, None, 0
    for record in history:
        request = record.plain if record.type == _REQUEST else {}
        if label := _label(request):
            if has_played and not (nights and nights[-1].name == label[0]):
                nights.append(Night(closed + 1, f"before {label[0]}"))
            if not nights or nights[-1].name != label[0]:
                nights.append(Night(record.seq, *label))
            has_played, closed = False, record.seq + 1
        elif record.type == MarkMade.event_type:
            marks_open = not has_played if marks_open is None else marks_open
            first = record.seq if marks_open else closed + 1
            nights.append(Night(first, record.plain["label"], record.plain["date"]))
            has_played, closed = False, record.seq
        elif not marks_open:
            has_played = has_played or _is_play(record, request.get("action"))
    if nights and has_played:
        nights.append(Night(closed + 1, f"since {nights[-1].name}"))
    return nights or _days(history)


def _days(history: History) -> list[Night]:
    """A day on which only time passed joins the one before, or if it is the first, the next."""
    days: dict[int, Night] = {}
    dawns: dict[int, int] = {}
    is_ending = False
    for step in by_step(history):
        begun = [one for one in step if one.type not in _IDLE]
        places = [one.plain for one in step if one.type == ScheduleAdvanced.event_type]
        if step[0].type == _REQUEST:
            is_ending = step[0].plain["action"] == "end-day"
        if begun and not is_ending:
            dawns.setdefault(day := begun[0].day, begun[0].seq)
            is_due = any(one["script"] == trackers.name for one in places)
            is_reset = any(one.type == DayReset.event_type for one in step)
            if not (is_due or is_reset) and any(one.type not in _UNEVENTFUL for one in begun):
                days.setdefault(
                    day, Night(dawns[day] if days else min(dawns.values()), f"day {day}")
                )
        is_ending = is_ending and any(one["under_way"] for one in places)
    return [*days.values()] or [Night(seq, f"day {day}") for day, seq in dawns.items()][:1]


def _label(request: dict[str, Any]) -> tuple[str, str | None] | None:
    """The name and the date of the session that an imported roll says it is from."""
    if request.get("action") != imported.ACTION:
        return None
    episode, date = map(request["arguments"].get, ("episode", "date"))
    return (episode or date, date) if episode or date else None


def _is_play(record: Record, action: str | None) -> bool:
    """Making the table ready is not play, and nor is dealing out what the game starts with."""
    if action:
        return action not in _NOT_PLAY and not action.startswith("add-")
    at = record.plain if record.type == ScheduleAdvanced.event_type else None
    return bool(at and not at["script"].endswith("setup") and (at["entry"] or at["member"]))
