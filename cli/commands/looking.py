"""replay, log, show, why, branches and diff."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Argument, Option

from forklore import sim
from forklore.cli import options
from forklore.cli.summaries import grids
from forklore.cli.summaries import luck as luck_grids
from forklore.cli.terminal import output

if TYPE_CHECKING:
    from forklore.sim import Moment, StoryLine

T = TypeVar("T")

_COLUMNS = 7


def replay(
    db: options.Db,
    first: options.From = None,
    last: options.To = None,
    branch: options.Branch = "main",
    json: options.Json = False,
) -> None:
    """Tell a campaign's story, day by day.

    After each sentence come the rolls, draws and choices behind it. Their numbers are the ones
    that `fork --answer` takes.
    """
    tell(sim.replay(db, branch=branch, first=first, last=last), json)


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
        behind = ", ".join(
            f"#{seq} {answer}{' by Forklore' * (seq in line.by_forklore)}"
            for seq, answer in line.answers.items()
        )
        output.say(f"  {line.text}", (f"  ({behind})" if behind else "", "dim"))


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


def show(
    db: options.Db,
    at: options.At = "end",
    branch: options.Branch = "main",
    luck: Annotated[
        bool | None, Option(help="Each player's luck; by default, at a real table.")
    ] = None,
    json: options.Json = False,
    csv: options.Csv = False,
) -> None:
    """Show the world at any point."""
    from forklore.sim.engine.config.paths import leaves

    moment = sim.show(db, branch=branch, at=at, luck=luck)
    if json:
        output.json(moment)
    elif csv:
        figures = {"metrics": moment.metrics, "luck": output.plain(moment.luck or {})}
        output.table(("path", "value"), leaves(moment.state | figures), as_csv=True)
    else:
        output.heading(f"Branch {branch}, day {moment.day}, after event {moment.seq}")
        print_state(moment.state)
        for grid in _figures_of(moment):
            _print_in_parts(grid)


def print_state(state: Mapping[str, Any]) -> None:
    for name, part in state.items():
        for grid in grids.of_state(name, part):
            _print_in_parts(grid)


def _figures_of(moment: "Moment") -> Iterator[grids.Grid]:
    yield grids.Grid(("metric", "value"), list(moment.metrics.items()))
    if moment.players:
        yield luck_grids.of_players(moment.players)


def _print_in_parts(grid: grids.Grid) -> None:
    """A wide table becomes several, each with its first column."""
    headers, rows = grid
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
        write = output.csv_writer(("name", "parent", "forked_at", "events"))
        for one in found:
            write((one.name, one.parent, one.forked_at, one.events))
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
    from forklore.events.store import Store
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


def say_what_is_missing(db: Path, branch: str = "main") -> None:
    from forklore.sim.campaign.read.show import missing_system

    output.notes(filter(None, [missing_system(db, branch)]), sys.stderr)


def _begun(items: Iterator[T]) -> Iterator[T]:
    """Any error at the start comes now, before a header is printed."""
    return chain(list(islice(items, 1)), items)
