"""The `compare` command."""

import sys
from typing import Annotated

from typer import Argument, Option

from forklore import sim
from forklore.cli import destinations, options
from forklore.cli.summaries import grids
from forklore.cli.terminal import output


@options.plays_batches()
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
    *,
    batch: options.Batch,
    set: options.Settings = None,
    at: options.MaybeAt = None,
    branch: options.Branch = "main",
    json: options.Json = False,
    csv: options.Csv = False,
    html: options.Html = None,
) -> None:
    """Compare as is (a) with changed (b), on the same luck."""
    destinations.require_derived(html, inputs=destinations.inputs(source, other, set=set))
    start, _ = options.source(source)
    with output.progress("Playing both") as batch["on_progress"]:
        found = sim.compare(
            start,
            options.source(other)[0] if other else None,
            change=options.settings(change),
            branches=branches,
            settings=options.settings(set),
            branch=branch,
            at=at,
            **batch,
        )
    a, b = branches or (source, other or source)
    b += f" with {', '.join(change)}" if change else ""
    if html:
        from forklore.cli.web.reports import pages

        output.page(html, pages.comparison(found, start, a, b, set or ()))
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


def _print_comparison(found: "sim.Comparison", a: str, b: str) -> None:
    output.heading(f"a is {a}, and b is {b}: {found.runs:,} runs each, on the same luck")
    rows = [
        (
            name,
            c.a,
            c.b,
            f"{'+' * (c.delta > 0)}{output.number(c.delta, 3)}",
            output.interval(c.ci, 3) if c.variance_ratio or c.delta else grids.CONSTANT,
            f"{c.variance_ratio:.1f}x" if c.variance_ratio else "",
            "higher" if c.ci[0] > 0 else "lower" if c.ci[1] < 0 else "no clear change",
        )
        for _, name, c in grids.contrasts(found.metrics)
    ]
    output.table(("metric", "a", "b", "b - a", "95% interval", "runs saved", "in b"), rows)
    output.notes(found.notes)
