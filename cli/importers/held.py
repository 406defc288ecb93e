"""What a campaign has imported already."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from forklore.cli.importers.reading import Night
from forklore.cli.importers.sheets.nights import date_in, numbers_in
from forklore.events.history import History
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.systems.blocks.basics import imported


class Held(NamedTuple):
    """A row, as the event that asked for it."""

    seq: int
    day: int
    key: str
    action: str
    arguments: dict[str, Any]

    @property
    def source(self) -> str | None:
        """The kind of file that a roll came from. The first release read two, and stored neither."""
        if self.action != imported.ACTION:
            return None
        return str(
            self.arguments.get("source", "foundry" if "dropped" in self.arguments else "rolls")
        )

    def nights(self) -> Iterator[Night]:
        """By each means that a file may know it by."""
        episode = str(self.arguments.get("episode", ""))
        if numbers := numbers_in(episode):
            yield Night("number", numbers)
        if episode:
            yield Night("name", (), episode.casefold())
        if date := date_in(str(self.arguments.get("date", ""))):
            yield Night("date", (date.toordinal(), 0))


def held_in(history: History) -> dict[str, Held]:
    """By their fingerprints, in the campaign's order."""
    requests = ((record, record.plain) for record in history.of_type(ActionRequested.event_type))
    return {
        data["row"]: Held(record.seq, record.day, data["row"], data["action"], data["arguments"])
        for record, data in requests
        if data["row"]
    }
