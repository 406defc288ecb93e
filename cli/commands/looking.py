"""replay, log, show, why, branches and diff."""

import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, TypeVar

from typer import Argument, Option

from forklore import sim
from forklore.cli import grids, options, output

if TYPE_CHECKING:
    from forklore.sim import StoryLine

T = TypeVar("T")

_COLUMNS = 7


def replay(
    db: options.Db,
    start: options.From = None,
    stop: options.To = None,
    branch: options.Branch = "main",
    json: options.Json = False,
) -> None:
    """Tell a campaign's story, day by day.

    After each sentence come the rolls, draws and choices behind it. Their numbers are the ones
    that `fork --answer` takes.
    """
    tell(sim.replay(db, branch=branch, first=start, last=stop), json)


def why(
    db: options.Db,
    path: Annotated[str, Argument(metavar="PATH", help="A value that `show` lists, or a metric.")],
    at: options.At = "end",
    branch: options.Branch = "main",
    json: options.Json = False,
) -> None:
    """List the events that made a value what it is."""
    tell(sim.why(db, path, branch=branch, at=at), json)


def tell(lines: Iterable["StoryLine"], json: bool = False) -> None:
    day = None
    for line in lines:
        if json:
            output.json(line, one_line=True)
            continue
        if line.day != day:
            if day is not None:
                output.say()
            output.heading(f"Day {line.day}")
            day = line.day
        behind = ", ".join(f"#{seq} {answer}" for seq, answer in line.answers.items())
        output.say(f"  {line.text}", (f"  ({behind})" if behind else "", "dim"))


def log(
    db: options.Db,
    type: Annotated[
        str | None, Option(metavar="NAME", help="Only these: dice.rolled, or favour.")
    ] = None,
    actor: Annotated[
        str | None, Option(metavar="KEY", help="Only events that involve them.")
    ] = None,
    start: options.From = None,
    stop: options.To = None,
    branch: options.Branch = "main",
    json: options.Json = False,
    csv: options.Csv = False,
) -> None:
    """List a branch's events, inherited ones included."""
    events = _begun(sim.log(db, branch=branch, type=type, actor=actor, first=start, last=stop))
    say_what_is_missing(db, branch)
    if json:
        for event in events:
            output.json(event, one_line=True)
    elif csv:
        import orjson

        rows = (
            (e.seq, e.day, e.type, e.data.get("actor"), orjson.dumps(e.data).decode())
            for e in events
        )
        output.table(("seq", "day", "type", "actor", "data"), rows, as_csv=True)
    else:
        output.heading(f"{'seq':>7} {'day':>4}  {'type':<22} data")
        for event in events:
            output.say(
                f"{event.seq:>7} {event.day:>4}  ",
                (f"{event.type:<22}", "cyan"),
                f" {grids.fields(event.data)}",
            )


def show(
    db: options.Db,
    at: options.At = "end",
    branch: options.Branch = "main",
    luck: Annotated[
        bool | None, Option(help="Each actor's luck; by default, at a real table.")
    ] = None,
    json: options.Json = False,
    csv: options.Csv = False,
) -> None:
    """Show the world at any point."""
    from forklore.sim.engine.paths import leaves

    moment = sim.show(db, branch=branch, at=at, luck=luck)
    if json:
        output.json(moment)
    elif csv:
        output.table(
            ("path", "value"),
            leaves(
                {**moment.state, "metrics": moment.metrics, "luck": output.plain(moment.luck or {})}
            ),
            as_csv=True,
        )
    else:
        output.heading(f"Branch {branch}, day {moment.day}, after event {moment.seq}")
        tables = [
            grid for name, state in moment.state.items() for grid in grids.of_state(name, state)
        ]
        tables.append(grids.Grid(("metric", "value"), list(moment.metrics.items())))
        for headers, rows in tables + (
            [grids.of_luck(moment.luck, moment.state)] if moment.luck else []
        ):
            for start in range(1, len(headers), _COLUMNS):
                some = slice(start, start + _COLUMNS)
                output.say()
                output.table((headers[0], *headers[some]), [(row[0], *row[some]) for row in rows])


def branches(db: options.Db, json: options.Json = False, csv: options.Csv = False) -> None:
    """Show the tree of branches."""
    found = sim.branches(db)
    say_what_is_missing(db)
    if json:
        output.json(found)
    elif csv:
        output.table(("name", "parent", "forked_at", "events"), found, as_csv=True)
    else:
        rows = (
            ("  " * depth + one.name, one.events, one.forked_at or None)
            for depth, one in grids.tree(found)
        )
        output.table(("branch", "events", "forked after event"), rows)


def diff(
    db: options.Db,
    a: Annotated[str, Argument(metavar="A", help="A branch.")],
    b: Annotated[str, Argument(metavar="B", help="Another branch.")],
    json: options.Json = False,
    csv: options.Csv = False,
) -> None:
    """Show where two branches part, and how their worlds differ."""
    found = sim.diff(db, a, b)
    rows = [(change.path, change.a, change.b) for change in found.changes]
    if json:
        output.json(found)
    elif csv:
        output.table(("path", a, b), rows, as_csv=True)
    elif found.first_difference is None:
        output.say(f"{a} and {b} are the same, event for event.")
    else:
        rows = [(path, output.brief(left), output.brief(right)) for path, left, right in rows]
        parting(db, a, b, found.first_difference)
        output.say()
        output.table(("at their ends", a, b), rows) if rows else output.say(
            "They end in the same world."
        )


def parting(db: options.Db, a: str, b: str, seq: int) -> None:
    output.heading(f"They part at event {seq}.")
    for name in (a, b):
        events = [
            event for event in sim.log(db, branch=name, first=seq - 1, last=seq) if event.seq == seq
        ]
        told = (
            f"day {events[0].day}, {events[0].type} {grids.fields(events[0].data)}"
            if events
            else "it has ended"
        )
        output.say(f"  {name}: {told}")


def say_what_is_missing(db: options.Db, branch: str = "main") -> None:
    from forklore.sim.campaign.inspecting import missing_system

    output.notes(filter(None, [missing_system(db, branch)]), sys.stderr)


def _begun(items: Iterator[T]) -> Iterator[T]:
    """Any error at the start comes now, before a header is printed."""
    return chain(list(islice(items, 1)), items)
