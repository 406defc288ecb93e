"""replay, log, show, why, branches and diff."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Argument, Option

from forklore import sim
from forklore.cli import options, output

if TYPE_CHECKING:
    from forklore.events import Branch
    from forklore.sim import StoryLine
    from forklore.sim.campaign.results import Luck

T = TypeVar("T")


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
    tell(sim.replay(db, branch=branch, start=start, stop=stop), json)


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
    events = _begun(sim.log(db, branch=branch, type=type, actor=actor, start=start, stop=stop))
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
            data = {
                key: value for key, value in event.data.items() if key not in ("scenario", "tables")
            }
            output.say(
                f"{event.seq:>7} {event.day:>4}  ",
                (f"{event.type:<22}", "cyan"),
                f" {_fields(data)}",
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
        for name, state in moment.state.items():
            _section(name, state)
        output.say()
        output.table(("metric", "value"), moment.metrics.items())
        if moment.luck:
            output.say()
            rows = [(who or "(nobody)", *_luck_cells(one)) for who, one in moment.luck.items()]
            output.table(("luck", "rolls", "dice", "mean face", "expected", "z", ""), rows)


def branches(db: options.Db, json: options.Json = False, csv: options.Csv = False) -> None:
    """Show the tree of branches."""
    found = sim.branches(db)
    say_what_is_missing(db)
    if json:
        output.json(found)
    elif csv:
        output.table(("name", "parent", "forked_at", "events"), found, as_csv=True)
    else:
        output.table(("branch", "events", "forked after event"), _tree(found))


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
        parting(db, a, b, found.first_difference)
        output.say()
        output.table(("at their ends", a, b), rows) if rows else output.say(
            "They end in the same world."
        )


def parting(db: options.Db, a: str, b: str, seq: int) -> None:
    output.heading(f"They part at event {seq}.")
    for name in (a, b):
        events = [
            event for event in sim.log(db, branch=name, start=seq - 1, stop=seq) if event.seq == seq
        ]
        data = {
            k: v
            for event in events
            for k, v in event.data.items()
            if k not in ("tables", "versions")
        }
        told = (
            f"day {events[0].day}, {events[0].type} {_fields(data)}" if events else "it has ended"
        )
        output.say(f"  {name}: {told}")


def _luck_cells(luck: "Luck") -> tuple[object, ...]:
    if luck.z is None:
        return luck.rolls, luck.dice, None, None, None, "no faces recorded"
    verdict = "as expected" if abs(luck.z) < 2 else "lucky" if luck.z > 0 else "unlucky"
    return luck.rolls, luck.dice, luck.mean, luck.expected, f"{luck.z:+.1f}", verdict


def say_what_is_missing(db: options.Db, branch: str = "main") -> None:
    from forklore.sim.campaign.inspecting import missing_system

    output.notes(filter(None, [missing_system(db, branch)]), sys.stderr)


def _begun(items: Iterator[T]) -> Iterator[T]:
    """Any error at the start comes now, before a header is printed."""
    return chain(list(islice(items, 1)), items)


def _fields(data: Mapping[str, Any]) -> str:
    return output.cell_text(
        {key: value for key, value in data.items() if value not in (None, [], {}, "")}
    )


def _section(path: str, state: Any) -> None:
    """Like things become the rows of one table, and anything else a list of values."""
    state = state if isinstance(state, dict) else {"value": state}
    nested = {key: value for key, value in state.items() if isinstance(value, dict)}
    flat = [(key, value) for key, value in state.items() if key not in nested and value is not None]
    if flat:
        output.say()
        output.table((path, ""), flat)
    if (
        nested
        and not flat
        and not any(isinstance(v, dict) for row in nested.values() for v in row.values())
    ):
        columns = list(
            dict.fromkeys(k for row in nested.values() for k, v in row.items() if v is not None)
        )
        for start in range(0, len(columns), 9):
            some = columns[start : start + 9]
            output.say()
            output.table((path, *some), [(key, *map(row.get, some)) for key, row in nested.items()])
    else:
        for key, value in nested.items():
            _section(f"{path}.{key}", value)


def _tree(found: list["Branch"]) -> Iterator[tuple[str, int, int | None]]:
    waiting = [(branch, 0) for branch in reversed(found) if branch.parent is None]
    while waiting:
        branch, depth = waiting.pop()
        yield "  " * depth + branch.name, branch.events, branch.forked_at or None
        waiting += [(child, depth + 1) for child in reversed(found) if child.parent == branch.name]
