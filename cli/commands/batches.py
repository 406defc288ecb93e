"""simulate, compare and solve."""

import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from forklore import sim
from forklore.cli import destinations, options
from forklore.cli.summaries import grids, playtests
from forklore.cli.terminal import output
from forklore.cli.terminal.histograms import histogram

if TYPE_CHECKING:
    from forklore.sim import Comparison, Simulation, Solution
    from forklore.sim.analysis.simulate import OnRun
    from forklore.sim.campaign.results import MetricValues

_QUIET_SECONDS = 10
_ROWS = 1000
"""A row is no quicker to write or to read for having been quick to play."""


def simulate(
    source: options.Source,
    runs: options.Runs = None,
    seed: options.Seed = None,
    set: options.Settings = None,
    at: options.At = "end",
    branch: options.Branch = "main",
    metric: options.Metric = None,
    precision: Annotated[
        float | None,
        Option(metavar="WIDTH", help="Go on until the metric's interval is this narrow."),
    ] = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    engine: options.Engine = "auto",
    json: options.Json = False,
    csv: Annotated[bool, Option("--csv", help="Print a row for each run, with its seed.")] = False,
    sqlite: Annotated[
        Path | None, Option(metavar="FILE", help="Write a row for each run into an SQL table.")
    ] = None,
) -> None:
    """Play many campaigns, or many futures of a stored one."""
    start, settings = options.source(source, set)
    listeners = [_row_printer()] if csv and not json else []
    if (listeners or sqlite) and runs is None and precision is None:
        runs = _ROWS
    with ExitStack() as stack:
        if sqlite:
            from forklore.cli.exporters.runs import runs_table

            destinations.require_harmless(sqlite, destinations.inputs(source, set=set))
            table = stack.enter_context(runs_table(sqlite))
            listeners.append(table.add)
        found = sim.simulate(
            start,
            runs=runs,
            seed=seed,
            settings=settings,
            branch=branch,
            at=at,
            precision=precision,
            metric=metric,
            workers=workers,
            cluster=cluster,
            engine=engine,
            on_progress=stack.enter_context(output.progress("Playing")),
            on_run=partial(_tell_each, listeners) if listeners else None,
        )
        if sqlite:
            point = {"branch": branch, "at": at} if isinstance(start, Path) else {}
            table.describe(
                source=source, settings=set or [], seed=found.seed, notes=found.notes, **point
            )
    if sqlite:
        output.say(f"Wrote {sqlite}, with a row for each run in 'runs'.", stream=sys.stderr)
    if json:
        output.json(found)
    elif csv:
        output.notes(found.notes, sys.stderr)
    else:
        _print_simulation(found, source if isinstance(start, Path) else start.title)
        if (summary := found.metrics[found.main_metric]) and summary.min < summary.max:
            output.say()
            histogram(found.main_metric, summary.counts)
            if not isinstance(start, Path):
                again = ("run", source, *options.again(set=set), "--seed", summary.max_seed)
                output.hint("The run with the highest", *again, "--db", "highest.db")


def _print_simulation(found: "Simulation", title: str) -> None:
    output.heading(f"{title}: {found.runs:,} run{'s' * (found.runs > 1)}, seed {found.seed}")
    output.table(*grids.of_simulation(found))
    output.notes([*found.notes, grids.unseen(found.runs)])


def _tell_each(listeners: Sequence["OnRun"], seed: int, metrics: "MetricValues") -> None:
    for listener in listeners:
        listener(seed, metrics)


def _row_printer() -> "OnRun":
    write: Callable[[Sequence[object]], None] | None = None

    def print_row(seed: int, metrics: Mapping[str, object]) -> None:
        nonlocal write
        write = write or output.csv_writer(["seed", *metrics])
        write([seed, *metrics.values()])

    return print_row


def compare(
    source: options.Source,
    other: Annotated[
        str | None, Argument(metavar="[OTHER]", help="A second one, as side b.")
    ] = None,
    change: Annotated[
        list[str] | None,
        Option(metavar="KEY=VALUE", help="A setting that only side b has. Repeatable."),
    ] = None,
    branches: Annotated[
        tuple[str, str] | None, Option(metavar="A B", help="Compare the futures of two branches.")
    ] = None,
    runs: options.Runs = None,
    seed: options.Seed = None,
    set: options.Settings = None,
    at: options.MaybeAt = None,
    branch: options.Branch = "main",
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    engine: options.Engine = "auto",
    json: options.Json = False,
    csv: options.Csv = False,
    html: options.Html = None,
) -> None:
    """Compare as is (a) with changed (b), on the same luck."""
    destinations.require_derived(html, inputs=destinations.inputs(source, other, set=set))
    start, _ = options.source(source)
    with output.progress("Playing both") as on_progress:
        found = sim.compare(
            start,
            options.source(other)[0] if other else None,
            change=options.settings(change),
            branches=branches,
            settings=options.settings(set),
            branch=branch,
            at=at,
            runs=runs,
            seed=seed,
            workers=workers,
            cluster=cluster,
            engine=engine,
            on_progress=on_progress,
        )
    a, b = branches or (source, other or source)
    b += f" with {', '.join(change)}" if change else ""
    if html:
        from forklore.cli.web import reports

        output.page(html, reports.comparison(found, start, a, b, set or ()))
    if json:
        output.json(found)
    elif csv:
        write = output.csv_writer(("metric", "a", "b", "delta", "low", "high", "variance_ratio"))
        pooled = {f"{name} {grids.POOLED}": one.pooled for name, one in found.metrics.items()}
        for name, one in (pooled | found.metrics).items():
            if one:
                write((name, one.a, one.b, one.delta, *one.ci, one.variance_ratio))
        output.notes(found.notes, sys.stderr)
    else:
        _print_comparison(found, a, b)


def _print_comparison(found: "Comparison", a: str, b: str) -> None:
    output.heading(f"a is {a}, and b is {b}: {found.runs:,} runs each, on the same luck")
    rows = [
        (
            name,
            c.a,
            c.b,
            f"{'+' * (c.delta > 0)}{output.number(c.delta, 3)}",
            output.interval(c.ci, 3) if c.variance_ratio or c.delta else "same in every run",
            f"{c.variance_ratio:.1f}x" if c.variance_ratio else "",
            "higher" if c.ci[0] > 0 else "lower" if c.ci[1] < 0 else "no clear change",
        )
        for _, name, c in grids.contrasts(found.metrics)
    ]
    output.table(("metric", "a", "b", "b - a", "95% interval", "runs saved", "in b"), rows)
    output.notes(found.notes)


def solve(
    scenario: options.ScenarioName,
    set: options.Settings = None,
    metric: Annotated[
        str | None, Option(metavar="NAME", help="Chart this metric; if need be, solve it alone.")
    ] = None,
    best: Annotated[
        str | None,
        Option(metavar="METRIC", help="Make every choice so as to raise this metric's mean."),
    ] = None,
    lower_is_better: Annotated[
        bool, Option("--lower-is-better", help="Make them so as to lower it.")
    ] = False,
    who: Annotated[
        str | None,
        Option(
            "--for",
            metavar="WHO",
            help="Who plays their best: a character, kind, side or everyone.",
        ),
    ] = None,
    against: Annotated[
        str | None, Option(metavar="WHO", help="These play their best for the opposite.")
    ] = None,
    remainder: Annotated[
        float, Option(metavar="P", help="The chance that may stay unresolved.")
    ] = 1e-9,
    budget: Annotated[int, Option(metavar="N", help="The most states to visit.")] = 8_000_000,
    json: options.Json = False,
    csv: options.Csv = False,
) -> None:
    """Work out exact distributions, with no luck involved."""
    loaded = options.scenario(scenario, set)
    with output.progress("Solving, within its budget") as on_progress:
        found = sim.solve(
            loaded,
            metric=metric,
            best=best,
            lower_is_better=lower_is_better,
            who=who,
            against=against,
            remainder=remainder,
            budget=budget,
            on_progress=on_progress or _still_solving(),
        )
    solved = {name: one for name, one in found.metrics.items() if one}
    if json:
        data = output.plain(found)
        for name, one in solved.items():
            data["metrics"][name] |= {
                "mean": float(one.mean),
                "exact_mean": str(one.mean) if found.exact else None,
            }
        output.json(data)
    elif csv:
        rows = (
            (name, value, float(p))
            for name, one in solved.items()
            for value, p in one.distribution.items()
        )
        output.table(("metric", "value", "chance"), rows, as_csv=True)
        output.notes(found.notes, sys.stderr)
    else:
        aim = f", played for the {'lowest' if lower_is_better else 'highest'} {best}"
        print_solution(found, loaded.title + aim * bool(best))
        if metric in solved:
            output.say()
            histogram(metric, {value: float(p) for value, p in solved[metric].distribution.items()})


def _still_solving() -> Callable[[int, int], None]:
    """Where there is no bar to watch, a line now and then."""
    said = time.monotonic()

    def say(spent: int, budget: int) -> None:
        nonlocal said
        if time.monotonic() - said >= _QUIET_SECONDS:
            said = time.monotonic()
            output.notes([f"Still solving: {spent:,} states, of at most {budget:,}."], sys.stderr)

    return say


def print_solution(found: "Solution", title: str) -> None:
    how = "exactly" if found.exact else f"but for a chance of {found.unresolved:.1e}"
    output.heading(f"{title}: solved {how}")
    for line in playtests.first(found):
        output.say(line)
    rows = []
    for name, one in found.metrics.items():
        if one:
            # A long fraction tells a reader nothing.
            is_short = isinstance(one.mean, Fraction) and 1 < one.mean.denominator < 10**9
            fraction = str(one.mean) if is_short else ""
            span = output.interval((min(one.distribution), max(one.distribution)))
            if rate := grids.pooled(one):
                rows.append((f"{name} {grids.POOLED}", output.number(rate.mean, 6), "", ""))
            label = f"{name} {grids.MEAN_RUN}" if rate else name
            rows.append((label, output.number(float(one.mean), 6), span, fraction))
    output.table(("metric", "mean", "range", "exactly"), rows)
    for advice in found.policy:
        output.say()
        output.heading(f"{advice.purpose}, by {advice.who}" if advice.who else advice.purpose)
        lines = ((line.take, line.when, output.percent(line.share)) for line in advice.lines)
        output.table(("take", "when", "of choices"), lines)
        if not advice.complete:
            agrees = f"{int(advice.agrees * 1000) / 10:g}%"
            output.notes([f"This is simplified: it agrees with best play in {agrees} of choices."])
    if found.policy:
        output.say()
    if any(len(advice.lines) > 2 for advice in found.policy):
        output.notes(["Follow the first line that fits, and whose option is open."])
    output.notes(playtests.last(found))
