"""check, sweep and tune."""

import re
import sys
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from forklore import scenarios, sim
from forklore.cli import options, output, verdicts
from forklore.events.errors import ForkloreError

if TYPE_CHECKING:
    from forklore.sim import Sweep, Tuning

Vary = Annotated[
    list[str],
    Option(metavar="KEY=A,B,C|KEY=LO..HI", help="A setting, and its values to try. Repeatable."),
]

_RANGE = re.compile(r"(-?\d{1,15}(?:\.\d{1,15})?)\s*\.\.\s*(-?\d{1,15}(?:\.\d{1,15})?)")


def check(
    names: Annotated[
        list[str], Argument(metavar="SCENARIO...", help="Built-in names or TOML files.")
    ],
    update: Annotated[bool, Option("--update", help="Write each one's baseline anew.")] = False,
    require_baseline: Annotated[
        bool, Option("--require-baseline", help="A missing one is an error.")
    ] = False,
    runs: Annotated[
        int, Option(metavar="N", help="The most runs for a band; those of a new baseline.")
    ] = 10_000,
    seed: options.Seed = None,
    set: options.Settings = None,
    exact: Annotated[bool, Option(help="Use exact values where they are cheap.")] = True,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write JUnit XML here.")] = None,
    markdown: Annotated[
        Path | None, Option(metavar="FILE", help="Write a summary for a pull request.")
    ] = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    json: options.Json = False,
    csv: options.Csv = False,
    html: options.Html = None,
) -> None:
    """Judge a scenario's balance, and its drift from its baseline.

    It exits with 0 if every check passes, 1 if any fails, and 3 if the runs could not decide.
    """
    from forklore.sim.analysis.intervals import ALPHA
    from forklore.sim.balance.baseline import require_written
    from forklore.sim.balance.verdicts import overall

    loaded = [options.scenario(name, set) for name in names]
    options.require_derived(junit, markdown, html)
    for path in map(scenarios.baseline_of, names if require_baseline and not update else ()):
        require_written(path)
    everything: list[verdicts.Checked] = []
    for scenario in loaded:
        with output.progress(f"Checking {len(everything) + 1} of {len(loaded)}") as on_progress:
            report = sim.check(
                scenario,
                baseline=scenarios.baseline_of(scenario.name),
                update=update,
                require_baseline=require_baseline,
                runs=runs,
                seed=seed,
                exact=exact,
                alpha=ALPHA / len(loaded),
                workers=workers,
                cluster=cluster,
                on_progress=on_progress,
            )
        everything.append(verdicts.Checked(report, options.loading(set)))
        if not json and not csv:
            _print_check(everything[-1])
    if junit:
        junit.write_bytes(verdicts.junit(everything))
    if markdown:
        markdown.write_text(verdicts.markdown(everything), encoding="utf-8")
    options.write_page(html, "checks", everything=everything)
    verdict = overall(one.report.verdict for one in everything)
    if json or csv:
        _print_data(verdict, [one.report for one in everything], json)
    raise Exit(verdicts.EXIT_CODES[verdict])


def _print_check(checked: verdicts.Checked) -> None:
    output.say(verdicts.styled(checked.report.verdict), f" {checked.report.scenario}")
    if rows := verdicts.shown(checked.report):
        output.table(verdicts.HEADERS, rows)
    for line in verdicts.details(checked):
        output.say(line)
    output.say()


def _print_data(verdict: str, reports: list["sim.CheckReport"], json: bool) -> None:
    results = [(report.scenario, result) for report in reports for result in report.checks]
    if json:
        checks = [{"scenario": name, **output.plain(result)} for name, result in results]
        rest = [
            {k: v for k, v in output.plain(report).items() if k != "checks"} for report in reports
        ]
        output.json({"verdict": verdict, "checks": checks, "scenarios": rest})
        return
    headers = ("scenario", "check", "verdict", "before", "now", "low", "high", "min", "max", "runs")
    rows = (
        (name, r.name, r.verdict, r.before, r.value, *(r.ci or (None, None)), r.min, r.max, r.runs)
        for name, r in results
    )
    output.table(headers, rows, as_csv=True)
    output.notes((note for report in reports for note in report.notes), sys.stderr)


def sweep(
    scenario: options.ScenarioName,
    vary: Vary,
    metric: options.Metric = None,
    exact: Annotated[
        bool, Option("--exact", help="Solve each point instead of playing it.")
    ] = False,
    runs: options.Runs = 1000,
    seed: options.Seed = None,
    set: options.Settings = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    json: options.Json = False,
    csv: options.Csv = False,
    html: options.Html = None,
) -> None:
    """Vary settings over a grid, and rank which matter most."""
    options.require_derived(html)
    loaded, grid = options.scenario(scenario, set), _values_to_try(vary, decimal_steps=10)
    with output.progress("Sweeping") as on_progress:
        found = sim.sweep(
            loaded,
            grid,
            metric=metric,
            exact=exact,
            runs=runs,
            seed=seed,
            workers=workers,
            cluster=cluster,
            on_progress=on_progress,
        )
    options.write_page(html, "sweep", found=found, title=loaded.title)
    if json:
        output.json(found)
    elif csv:
        names = list(dict.fromkeys(name for point in found.points for name in point.metrics))
        rows = (
            (
                *point.settings.values(),
                *(point.metrics[n].mean if n in point.metrics else None for n in names),
            )
            for point in found.points
        )
        output.table((*grid, *names), rows, as_csv=True)
        output.notes(found.notes, sys.stderr)
    else:
        _print_sweep(found, loaded.title)


def _print_sweep(found: "Sweep", title: str) -> None:
    output.heading(
        f"{title}: {f'{found.runs:,} runs each, on the same luck' if found.runs else 'solved'}"
    )
    figures = [
        (p.settings, p.metrics[found.metric]) for p in found.points if found.metric in p.metrics
    ]
    tallest = max((abs(figure.mean) for _, figure in figures), default=0) or 1
    rows = [
        (
            *settings.values(),
            f.mean,
            output.interval(f.ci) if found.runs else "",
            output.bar(abs(f.mean) / tallest, 30),
        )
        for settings, f in figures
    ]
    output.table(
        (*found.points[0].settings, found.metric, "95% interval" * bool(found.runs), ""), rows
    )
    output.say()
    output.table(("what matters most", f"moves {found.metric} by"), found.effects.items())
    output.notes(found.notes)


def tune(
    scenario: options.ScenarioName,
    vary: Vary,
    tries: Annotated[int, Option(metavar="N", help="The most combinations to try.")] = 60,
    runs: Annotated[int, Option(metavar="N", help="Runs for each, while searching.")] = 1000,
    seed: options.Seed = None,
    set: options.Settings = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    json: options.Json = False,
) -> None:
    """Search for settings that pass the balance checks."""
    loaded, grid = options.scenario(scenario, set), _values_to_try(vary, decimal_steps=100)
    with output.progress("Searching") as on_progress:
        found = sim.tune(
            loaded,
            grid,
            tries=tries,
            runs=runs,
            seed=seed,
            workers=workers,
            cluster=cluster,
            on_progress=on_progress,
        )
    output.json(found) if json else _print_tuning(found)
    raise Exit(verdicts.EXIT_CODES[found.verdict])


def _print_tuning(found: "Tuning") -> None:
    outcome = (
        "The best, confirmed apart from the search:" if found.best else "None passed. The closest:"
    )
    output.say(verdicts.styled(found.verdict), f" Tried {found.tried} combinations. {outcome}")
    output.table(verdicts.HEADERS, map(verdicts.row, found.checks))
    output.notes(found.notes)
    output.say()
    output.say(
        "Put these lines in the scenario, in place of any that set the same:"
        if found.best
        else "It had:"
    )
    tables: dict[str, list[str]] = {}
    for path, value in found.closest.items():
        table, _, key = path.rpartition(".")
        tables.setdefault(table, []).append(f"{key} = {verdicts.toml_value(value)}")
    for table, lines in sorted(tables.items()):
        in_list = any(part.isdecimal() for part in table.split("."))
        header = f"# in {table}, counting from 1:" if in_list else f"[{table}]"
        for line in ("", *([header] if table else []), *lines):
            output.say(line)


def _values_to_try(assignments: list[str], decimal_steps: int) -> dict[str, Sequence[object]]:
    """A range of whole numbers has every one of them. A range of decimals has so many steps."""
    from forklore.sim.engine.typed import parse_value

    vary: dict[str, Sequence[object]] = {}
    for assignment in assignments:
        key, _, values = (part.strip() for part in assignment.partition("="))
        if not key or not values or key in vary:
            raise ForkloreError(
                f"'{assignment}' should name a setting once, as KEY=A,B,C or KEY=LO..HI"
            )
        if not (ends := _RANGE.fullmatch(values)):
            listed = parse_value(f"[{values}]")
            parts = (part.strip() for part in values.split(","))
            vary[key] = (
                listed
                if isinstance(listed, list)
                else [parse_value(part) for part in parts if part]
            )
            continue
        low, high = Decimal(ends[1]), Decimal(ends[2])
        if low > high:
            raise ForkloreError(f"'{assignment}' runs backwards; write {high}..{low}")
        steps = [low + (high - low) * step / decimal_steps for step in range(decimal_steps + 1)]
        vary[key] = (
            list(dict.fromkeys(steps))
            if "." in ends[1] + ends[2]
            else range(int(low), int(high) + 1)
        )
    return vary
