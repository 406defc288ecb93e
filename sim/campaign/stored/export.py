"""A whole campaign out to JSON Lines, and back."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path as FilePath

from forklore.events.errors import ForkloreError
from forklore.events.storage import export as transfer
from forklore.events.storage.store import Store
from forklore.sim.campaign.stored.snapshots import Snapshotter
from forklore.sim.campaign.stored.steps import by_step
from forklore.sim.campaign.stored.timeline import MissingSystem, Path, Timeline


def export(db: Path) -> Iterator[str]:
    """The lines of a campaign's export, with all its branches. Its systems need not be loaded."""
    with Store.open(db) as store:
        yield from transfer.export_lines(store)


def restore(
    lines: Iterable[str], db: Path, *, overwrite: bool = False, name: str = "the export"
) -> int:
    """Make a campaign's file from the lines of an export, and return how many events it added.

    A file that holds them all already is left alone. Errors call the export by `name`.
    """
    if FilePath(db).exists() and not overwrite:
        with Store.open(db) as store:
            if transfer.holds(store, lines, name):
                return 0
        raise ForkloreError(
            f"{db} holds another history", hint="choose another name, or pass --overwrite"
        )
    with Store.create(db, overwrite=overwrite) as store, store.transaction():
        events = transfer.restore(store, lines, name)
        with suppress(MissingSystem):
            for history, first in store.lines():
                _take_snapshots(Timeline(store, history), first)
    return events


def _take_snapshots(timeline: Timeline, first: int) -> None:
    cursor, snapshotter = timeline.cursor(first - 1), Snapshotter(timeline.rules)
    for step in by_step(timeline.history.read(first)):
        events = [cursor.feed(record) for record in step]
        if state := snapshotter.state_after(cursor, step[0].seq - 1, cursor.seq, events):
            timeline.store.snapshots.save(timeline.snapshot(cursor.seq, state))
