"""The rows that a campaign has imported already."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from forklore.cli.importers.rows import Night
from forklore.cli.importers.sheets.nights import date_in, numbers_in
from forklore.events.storage.history import History
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.systems.blocks.basics import imported


class Stored(NamedTuple):
    """An imported row, read back from its `action.requested` event."""

    seq: int
    day: int
    key: str
    action: str
    arguments: dict[str, Any]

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
    requests = ((record, record.plain) for record in history.of_type(ActionRequested.event_type))
    return {
        data["row"]: Stored(record.seq, record.day, data["row"], data["action"], data["arguments"])
        for record, data in requests
        if data["row"]
    }
