"""The `show` command."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from typer import Option

from forklore import sim
from forklore.cli import options
from forklore.cli.summaries import grids
from forklore.cli.summaries import luck as luck_grids
from forklore.cli.terminal import output

_COLUMNS = 7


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


def _figures_of(moment: "sim.Moment") -> Iterator[grids.Grid]:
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
