"""The `log` command."""

import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, TypeVar

from typer import Option

from forklore import sim
from forklore.cli import options
from forklore.cli.summaries import grids
from forklore.cli.terminal import output

T = TypeVar("T")


def log(
    db: options.Db,
    type: Annotated[
        str | None, Option(metavar="NAME", help="Only these: dice.rolled, or favour.")
    ] = None,
    actor: Annotated[
        str | None, Option(metavar="KEY", help="Only events that involve them.")
    ] = None,
    first: options.From = None,
    last: options.To = None,
    branch: options.Branch = "main",
    json: options.Json = False,
    csv: options.Csv = False,
) -> None:
    """List a branch's events, inherited ones included."""
    events = _begun(sim.log(db, branch=branch, type=type, actor=actor, first=first, last=last))
    say_what_is_missing(db, branch)
    if json:
        for event in events:
            output.json(event, one_line=True)
    elif csv:
        from forklore.events.json_text import to_json

        rows = ((e.seq, e.day, e.type, e.data.get("actor"), to_json(e.data)) for e in events)
        output.table(("seq", "day", "type", "actor", "data"), rows, as_csv=True)
    else:
        output.heading(f"{'seq':>7} {'day':>4}  {'type':<22} data")
        for event in events:
            output.say(
                f"{event.seq:>7} {event.day:>4}  ",
                (f"{event.type:<22}", "cyan"),
                f" {grids.fields(event.data)}",
            )


def say_what_is_missing(db: Path, branch: str = "main") -> None:
    from forklore.sim.campaign.read.show import missing_system

    output.notes(filter(None, [missing_system(db, branch)]), sys.stderr)


def _begun(items: Iterator[T]) -> Iterator[T]:
    """Any error at the start comes now, before a header is printed."""
    return chain(list(islice(items, 1)), items)
