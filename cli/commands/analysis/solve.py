"""The `solve` command."""

import sys
import time
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated

from typer import Option

from forklore import sim
from forklore.cli import options
from forklore.cli.summaries import grids, groups, playtests
from forklore.cli.terminal import output
from forklore.cli.terminal.histograms import histogram

if TYPE_CHECKING:
    from forklore.sim.analysis.exact.solve import Group

_QUIET_SECONDS = 10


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
    given: options.Given = None,
    by: options.By = None,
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
            given=given,
            by=by,
            remainder=remainder,
            budget=budget,
            on_progress=on_progress or _still_solving(),
        )
    solved = {name: one for name, one in found.metrics.items() if one}
    if json:
        data = output.plain(found)
        parts: list[sim.Solution | Group] = [found, *(found.groups or ())]
        for part, plain in zip(parts, [data, *data.get("groups", ())], strict=True):
            for name, one in part.metrics.items():
                if one:
                    exactly = str(one.mean) if found.exact else None
                    plain["metrics"][name] |= {"mean": float(one.mean), "exact_mean": exactly}
        output.json(data)
    elif csv:
        output.table(*groups.distributions(found), as_csv=True)
        output.notes(found.notes, sys.stderr)
    else:
        aim = grids.mean_name(best, solved[best]) if best in solved else best
        goal = f", played for the {'lowest' if lower_is_better else 'highest'} {aim}"
        print_solution(found, loaded.title + goal * bool(best), given, by, metric or best)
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


def print_solution(
    found: "sim.Solution",
    title: str,
    given: str | None = None,
    by: str | None = None,
    metric: str | None = None,
) -> None:
    how = "exactly" if found.exact else f"but for a chance of {found.unresolved:.1e}"
    output.heading(f"{title}: solved {how}")
    if found.given and not found.given.share:
        output.notes(found.notes)
        return
    if found.given:
        output.say(groups.met_in_endings(str(given), found.given))
    for line in playtests.notes_before(found):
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
            rows.append(
                (grids.mean_name(name, one), output.number(float(one.mean), 6), span, fraction)
            )
    output.table(("metric", "mean", "range", "exactly"), rows)
    if found.groups:
        output.say()
        output.table(*groups.of_endings(str(by), found.groups, metric))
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
    output.notes(playtests.notes_after(found))
