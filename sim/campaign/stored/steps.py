"""Steps as the log has them: encoding one, reading them back, and comparing the two."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from forklore.events.codec import encode
from forklore.events.envelope import Draft, Record
from forklore.events.json_text import from_json
from forklore.events.storage.history import History
from forklore.sim.engine.core.clock import (
    ActionRequested,
    CampaignEnded,
    CampaignStarted,
    DayReset,
    SettingsChanged,
)
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.game import Played


def drafts_of(played: Played) -> Iterator[Draft]:
    """A reset is the last event of its day, unless the campaign ends with it."""
    day = following = played.day
    for event in played.events:
        if type(event) is not CampaignEnded:
            day = following
        yield encode(event, played.number, day)
        if type(event) is DayReset:
            following = day + 1


def by_step(records: Iterable[Record]) -> Iterator[list[Record]]:
    return (list(step) for _, step in groupby(records, key=lambda record: record.step))


def arguments_of(action: str, history: History) -> Iterator[dict[str, Any]]:
    """Those of each time that a person, or an import, asked for this action."""
    requests = (one.plain for one in history.of_type(ActionRequested.event_type))
    return (one["arguments"] for one in requests if one["action"] == action)


def is_as_logged(draft: Draft, record: Record, rules: Rulebook) -> bool:
    """A later release has other versions, and may fill in more defaults. Neither is a change."""
    if draft == record.draft:
        return True
    if draft._replace(data=record.data) != record.draft:
        return False
    if record.type == SettingsChanged.event_type:
        then, now = record.plain, from_json(draft.data)
        before, after = (rules.with_tables(one["tables"]).data for one in (then, now))
        same_tables = then["tables"].keys() == now["tables"].keys() and before == after
        return same_tables and then["changes"] == now["changes"]
    # The first event follows from no rule. It says what the rules are.
    return record.type == CampaignStarted.event_type and record.seq == 1
