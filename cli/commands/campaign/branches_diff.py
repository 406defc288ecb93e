"""The `branches` and `diff` commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from forklore import sim
from forklore.cli import options
from forklore.cli.commands.campaign.log import say_what_is_missing
from forklore.cli.summaries import grids
from forklore.cli.terminal import output


def branches(db: options.Db, json: options.Json = False, csv: options.Csv = False) -> None:
    """Show the tree of branches."""
    found = sim.branches(db)
    say_what_is_missing(db)
    if json:
        output.json(found)
    elif csv:
        listed = ((one.name, one.parent, one.forked_at, one.events) for one in found)
        output.table(("name", "parent", "forked_at", "events"), listed, as_csv=True)
    else:
        rows = (
            ("  " * depth + one.name, one.events, one.forked_at or None, "put away" * one.put_away)
            for depth, one in grids.tree(found)
        )
        output.table(("branch", "events", "forked after event", ""), rows)


def diff(
    db: options.Db,
    a: Annotated[
        str, Argument(metavar="A", help="A branch, a point such as day:3, or both: main@day:3.")
    ],
    b: Annotated[str, Argument(metavar="B", help="Another.")],
    branch: Annotated[str, Option(metavar="NAME", help="The branch of a bare point.")] = "main",
    json: options.Json = False,
    csv: options.Csv = False,
) -> None:
    """Show how the world differs between two branches, or two points of one."""
    found = sim.diff(db, a, b, branch=branch)
    rows = [(change.path, change.a, change.b) for change in found.changes]
    if json:
        output.json(found)
    elif csv:
        output.table(("path", a, b), rows, as_csv=True)
    elif found.first_difference is None:
        output.say(f"{a} and {b} are the same, event for event.")
    else:
        is_one_line = _say_how_they_part(db, a, b, branch, found.first_difference)
        output.say()
        if rows:
            briefly = (
                (path, output.brief(left), output.brief(right)) for path, left, right in rows
            )
            output.table(("what changed" if is_one_line else "at their ends", a, b), briefly)
        else:
            output.say("Nothing changed." if is_one_line else "They end in the same world.")


def _say_how_they_part(db: Path, a: str, b: str, branch: str, seq: int) -> bool:
    """Returns whether they are two points of one branch."""
    from forklore.events.storage.store import Store
    from forklore.sim.campaign.read.show import place_of

    with Store.open(db) as store:
        (left, here), (right, there) = (place_of(store, one, branch) for one in (a, b))
        if left.history.branch == right.history.branch:
            output.heading(f"Events {seq} to {max(here, there)} lie between them.")
            return True
        output.heading(f"They part at event {seq}.")
        for name, timeline, last in ((a, left, here), (b, right, there)):
            event = timeline.history[min(seq, last)]
            told = f"day {event.day}, {event.type} {grids.fields(event.plain)}"
            output.say(f"  {name}: {told if seq <= last else 'it has no more events'}")
    return False
