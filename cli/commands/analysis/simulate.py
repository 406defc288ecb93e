"""The `simulate` command."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from forklore import sim
from forklore.cli import destinations, options
from forklore.cli.summaries import grids, groups
from forklore.cli.terminal import output
from forklore.cli.terminal.histograms import histogram

if TYPE_CHECKING:
    from forklore.sim.analysis.simulate import OnRun

_ROWS = 1000
"""A row is no quicker to write or to read for having been quick to play."""


@options.plays_batches()
def simulate(
    source: options.Source,
    *,
    batch: options.Batch,
    set: options.Settings = None,
    at: options.At = "end",
    branch: options.Branch = "main",
    metric: options.Metric = None,
    given: options.Given = None,
    by: options.By = None,
    precision: Annotated[
        float | None,
        Option(metavar="WIDTH", help="Go on until the metric's interval is this narrow."),
    ] = None,
    json: options.Json = False,
    csv: Annotated[bool, Option("--csv", help="Print a row for each run, with its seed.")] = False,
    sqlite: Annotated[
        Path | None, Option(metavar="FILE", help="Write a row for each run into an SQL table.")
    ] = None,
) -> None:
    """Play many campaigns, or many futures of a stored one."""
    start, settings = options.source(source, set)
    listeners = [_row_printer()] if csv and not json else []
    if (listeners or sqlite) and batch["runs"] is None and precision is None:
        batch["runs"] = _ROWS

    def on_run(seed: int, metrics: Mapping[str, Any]) -> None:
        for listener in listeners:
            listener(seed, metrics)

    with ExitStack() as stack:
        if sqlite:
            from forklore.cli.exporters.runs import runs_table

            destinations.require_harmless(sqlite, destinations.inputs(source, set=set))
            table = stack.enter_context(runs_table(sqlite))
            listeners.append(table.add)
        batch["on_progress"] = stack.enter_context(output.progress("Playing"))
        found = sim.simulate(
            start,
            settings=settings,
            branch=branch,
            at=at,
            precision=precision,
            metric=metric,
            given=given,
            by=by,
            on_run=on_run if listeners else None,
            **batch,
        )
        if sqlite:
            point = {"branch": branch, "at": at} if isinstance(start, Path) else {}
            asked = {key: one for key, one in (("given", given), ("by", by)) if one is not None}
            if found.given and not found.given.runs:
                table.create(found.metrics)
            table.describe(
                source=source,
                settings=set or [],
                seed=found.seed,
                notes=found.notes,
                **point,
                **asked,
            )
    if sqlite:
        output.say(f"Wrote {sqlite}, with a row for each run in 'runs'.", stream=sys.stderr)
    if json:
        output.json(found)
    elif csv:
        output.notes(found.notes, sys.stderr)
    else:
        title = source if isinstance(start, Path) else start.title
        output.heading(f"{title}: {found.runs:,} run{'s' * (found.runs > 1)}, seed {found.seed}")
        _print_simulation(found, given, by)
        again = None if isinstance(start, Path) else ("run", source, *options.again(set=set))
        _print_examples(found, again)


def _print_examples(found: "sim.Simulation", again: Sequence[str] | None) -> None:
    """`again` is the command that plays a run, but for its seed."""
    summary = found.metrics[found.main_metric]
    if found.groups:
        example = "A run of the first group", found.groups[0].seed, "group.db"
    elif summary and summary.min < summary.max:
        output.say()
        histogram(found.main_metric, summary.counts)
        example = "The run with the highest", summary.max_seed, "highest.db"
    else:
        return
    if again:
        what, seed, db = example
        output.hint(what, *again, "--seed", seed, "--db", db)


def _print_simulation(found: "sim.Simulation", given: str | None, by: str | None) -> None:
    runs = found.given.runs if found.given else found.runs
    if not runs:
        output.notes(found.notes)
        return
    if found.given:
        output.say(groups.met_in_runs(str(given), found.given))
    output.table(*grids.of_simulation(found))
    if found.groups:
        output.say()
        output.table(*groups.of_runs(str(by), found.groups, found.main_metric))
    output.notes([*found.notes, grids.unseen(runs)])


def _row_printer() -> "OnRun":
    write: Callable[[Sequence[object]], None] | None = None

    def print_row(seed: int, metrics: Mapping[str, object]) -> None:
        nonlocal write
        write = write or output.csv_writer(["seed", *metrics])
        write([seed, *metrics.values()])

    return print_row
