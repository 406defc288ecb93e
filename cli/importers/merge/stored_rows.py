"""The rows that a campaign has imported already."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from forklore.cli.importers.rows import Night, Row
from forklore.cli.importers.sheets.nights import date_in, numbers_in
from forklore.events.storage.history import History
from forklore.events.values import freeze
from forklore.sim.campaign.read.unmarked import OPEN, may_be_whisper
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.systems.blocks.basics import imported


class Stored(NamedTuple):
    """An imported row, read back from its `action.requested` event."""

    seq: int
    day: int
    key: str
    action: str
    arguments: dict[str, Any]
    may_be_whisper: bool = False

    @property
    def source(self) -> str | None:
        """The kind of file that it came from, if it is a roll."""
        return imported.source_of(self.arguments) if self.action == imported.ACTION else None

    def nights(self) -> Iterator[Night]:
        return nights_in(self.arguments)


def nights_in(arguments: Mapping[str, Any]) -> Iterator[Night]:
    """A roll's night, in each way that a file may identify it: by name, number and date."""
    return iter(_nights(str(arguments.get("episode", "")), str(arguments.get("date", ""))))


@lru_cache(maxsize=1024)
def _nights(episode: str, written: str) -> list[Night]:
    nights = [Night("name", (), episode.casefold())] if episode else []
    if numbers := numbers_in(episode):
        nights.append(Night("number", numbers))
    if date := date_in(written):
        nights.append(Night("date", (date.toordinal(), 0)))
    return nights


def digest_of(key: str) -> str:
    """A key is `DIGEST-COUNT`, and where rows have no ids, `DIGEST-COUNT@SOURCE`."""
    return key.partition("-")[0]


def source_of(key: str) -> str:
    """The number of the file that a row came from, however often that has grown or been corrected."""
    return key.partition("@")[2]


def stored_in(history: History) -> dict[str, Stored]:
    """The campaign's imported rows, by key and in order."""
    stored = {}
    for record in history.of_type(ActionRequested.event_type):
        data = record.plain
        if row := data["row"]:
            key, action = row.removesuffix(OPEN), data["action"]
            unsure = may_be_whisper(action, row)
            stored[key] = Stored(record.seq, record.day, key, action, data["arguments"], unsure)
    return stored


def request_for(row: Row | Stored) -> ActionRequested:
    key = row.key + OPEN * may_be_whisper(row.action, row.key)
    return ActionRequested(row.action, freeze(row.arguments), key)
