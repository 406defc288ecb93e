"""The `sweep` and `tune` commands."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Annotated

from typer import Exit, Option

from forklore import sim
from forklore.cli import destinations, options
from forklore.cli.summaries import grids, verdicts
from forklore.cli.terminal import output
from forklore.events.errors import ForkloreError

_VARY = Option(metavar="KEY=A,B,C|KEY=LO..HI", help="A setting, and its values to try. Repeatable.")

_RANGE = re.compile(r"(-?\d{1,15}(?:\.\d{1,15})?)\s*\.\.\s*(-?\d{1,15}(?:\.\d{1,15})?)")


@options.plays_batches()
def sweep(
    scenario: options.ScenarioName,
    vary: Annotated[list[str] | None, _VARY] = None,
    metric: options.Metric = None,
    lower_is_better: Annotated[
        bool, Option("--lower-is-better", help="Rank the lowest first.")
    ] = False,
    exact: Annotated[bool, Option("--exact", help="Solve each point; do not play it.")] = False,
    *,
    batch: options.Batch,
    set: options.Settings = None,
    json: options.Json = False,
    csv: options.Csv = False,
    html: options.Html = None,
) -> None:
    """Rank a grid of settings, or the scenario's named variants."""
    destinations.require_derived(html, inputs=destinations.inputs(scenario, set=set))
    loaded = options.scenario(scenario, set)
    with output.progress("Sweeping") as batch["on_progress"]:
        found = sim.sweep(
            loaded,
            _values_to_try(vary or [], decimal_steps=10),
            metric=metric,
            lower_is_better=lower_is_better,
            exact=exact,
            **batch,
        )
    if html:
        from forklore.cli.web.reports import pages

        output.page(html, pages.sweep(found, loaded, set or ()))
    if json:
        output.json(found)
    elif csv:
        _print_every_mean(found)
    else:
        _print_sweep(found, loaded.title)


def _print_every_mean(found: "sim.Sweep") -> None:
    rows = [
        {name: one.mean for name, one in point.metrics.items()}
        | {f"{name} (pooled)": one.pooled.mean for name, one in point.metrics.items() if one.pooled}
        for point in found.points
    ]
    names = list(dict.fromkeys(name for means in rows for name in means))
    write = output.csv_writer((*found.points[0].settings, *names))
    for point, means in zip(found.points, rows, strict=True):
        write((*point.settings.values(), *map(means.get, names)))
    output.notes(found.notes, sys.stderr)


def _print_sweep(found: "sim.Sweep", title: str) -> None:
    how = f"{found.runs:,} runs each, on the same luck" if found.runs else "solved"
    output.heading(f"{title}: {how}")
    headers, rows = grids.of_sweep(found)
    sizes = [abs(point.metrics[found.metric].leading.mean) for point in grids.in_order(found)]
    tallest = max(sizes, default=0) or 1
    bars = (output.bar(size / tallest, 30) for size in sizes)
    output.table((*headers, ""), ((*row, bar) for row, bar in zip(rows, bars, strict=True)))
    output.say()
    if list(found.effects) != ["variant"]:
        output.table(*grids.of_effects(found))
        output.say()
    output.say(grids.winner(found))
    output.notes(found.notes)
    if any(grids.CONSTANT in row for row in rows):
        output.notes([grids.unseen(found.runs)])


@options.plays_batches("Runs for each, while searching; by default 1,000.")
def tune(
    scenario: options.ScenarioName,
    vary: Annotated[list[str], _VARY],
    tries: Annotated[int, Option(metavar="N", help="The most combinations to try.")] = 60,
    *,
    batch: options.Batch,
    set: options.Settings = None,
    json: options.Json = False,
) -> None:
    """Search for settings that pass the balance checks."""
    with output.progress("Searching") as batch["on_progress"]:
        found = sim.tune(
            options.scenario(scenario, set),
            _values_to_try(vary, decimal_steps=100),
            tries=tries,
            **batch,
        )
    if json:
        output.json(found)
    else:
        _print_tuning(found)
    raise Exit(verdicts.EXIT_CODES[found.verdict])


def _print_tuning(found: "sim.Tuning") -> None:
    if found.best:
        outcome = "The best, confirmed apart from the search:"
        advice = "Put these lines in the scenario, in place of any that set the same:"
    else:
        outcome, advice = "None passed. The closest:", "It had:"
    output.say(verdicts.styled(found.verdict), f" Tried {found.tried} combinations. {outcome}")
    output.table(verdicts.HEADERS, map(verdicts.row, found.checks))
    output.notes([f"{one.name}: {cause}" for one in found.checks for cause in one.reasons])
    output.notes(found.notes)
    for line in ("", advice, *_as_toml(found.closest)):
        output.say(line)


def _as_toml(settings: Mapping[str, object]) -> Iterator[str]:
    tables: dict[str, list[str]] = defaultdict(list)
    for path, value in settings.items():
        table, _, key = path.rpartition(".")
        tables[table].append(f"{key} = {output.toml_value(value)}")
    for table, lines in sorted(tables.items()):
        yield ""
        if any(part.isdecimal() for part in table.split(".")):
            yield f"# in {table}, counting from 1:"
        elif table:
            yield f"[{table}]"
        yield from lines


def _values_to_try(assignments: list[str], decimal_steps: int) -> dict[str, Sequence[object]]:
    vary: dict[str, Sequence[object]] = {}
    for assignment in assignments:
        key, _, values = (part.strip() for part in assignment.partition("="))
        if not key or not values or key in vary:
            raise ForkloreError(
                f"'{assignment}' should name a setting once, as KEY=A,B,C or KEY=LO..HI"
            )
        ends = _RANGE.fullmatch(values)
        vary[key] = _between(ends[1], ends[2], decimal_steps) if ends else _listed(values)
    return vary


def _between(first: str, last: str, decimal_steps: int) -> Sequence[object]:
    """A range of whole numbers has every one of them. A range of decimals has so many steps."""
    low, high = Decimal(first), Decimal(last)
    if low > high:
        raise ForkloreError(f"'{first}..{last}' runs backwards; write {last}..{first}")
    if "." not in first + last:
        return range(int(low), int(high) + 1)
    steps = (low + (high - low) * step / decimal_steps for step in range(decimal_steps + 1))
    return list(dict.fromkeys(steps))


def _listed(values: str) -> list[object]:
    """A TOML list without its brackets, or else bare words between commas."""
    from forklore.sim.engine.config.assignments import parse_value

    listed = parse_value(f"[{values}]")
    if isinstance(listed, list):
        return listed
    return [parse_value(part.strip()) for part in values.split(",") if part.strip()]
