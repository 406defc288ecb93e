"""The `check` command."""

import os
import sys
from collections.abc import Sequence
from glob import glob
from itertools import pairwise
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from forklore import scenarios, sim
from forklore.cli import destinations, options
from forklore.cli.summaries import verdicts
from forklore.cli.terminal import output
from forklore.events.atomic_write import write_whole


def withdraw_reports(arguments: Sequence[str]) -> None:
    """The last verdicts go before the command line is parsed, since it may be refused.

    The flag itself may be misspelt, so those reports that can be told by their opening go after any.
    """
    for before, word in pairwise(["", *arguments]):
        flag, _, name = word.partition("=") if word.startswith("-") else (before, "", word)
        if flag.startswith("-") and name:
            openings = [verdicts.JUNIT_OPENING, verdicts.MARKDOWN_OPENING]
            openings += ["<!doctype html>"] * (flag == "--html")
            destinations.withdraw(Path(name), "|".join(openings))


@options.plays_batches(
    "The most runs for a check; those of a new baseline. "
    "By default 10,000, or for a compiled game's check, millions."
)
def check(
    names: Annotated[
        list[str], Argument(metavar="SCENARIO...", help="Built-in names or TOML files.")
    ],
    update: Annotated[bool, Option("--update", help="Write each one's baseline anew.")] = False,
    require_baseline: Annotated[
        bool, Option("--require-baseline", help="A missing one is an error.")
    ] = False,
    *,
    batch: options.Batch,
    set: options.Settings = None,
    exact: Annotated[bool, Option(help="Use exact values where they are cheap.")] = True,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write JUnit XML here.")] = None,
    markdown: Annotated[
        Path | None, Option(metavar="FILE", help="Write a summary for a pull request.")
    ] = None,
    json: options.Json = False,
    csv: options.Csv = False,
    html: options.Html = None,
) -> None:
    """Judge a scenario's balance, and its drift from its baseline.

    It exits with 0 if every check passes, 1 if any fails, and 3 if one could not be decided.
    """
    from forklore.sim.analysis.statistics.intervals import ALPHA
    from forklore.sim.balance.check.baseline import require_written
    from forklore.sim.balance.check.verdicts import overall

    names = [found for name in names for found in _matching(name)]
    loaded = [options.scenario(name, set) for name in names]
    destinations.require_derived(junit, markdown, html, inputs=destinations.inputs(*names, set=set))
    if require_baseline and not update:
        for name in names:
            require_written(scenarios.baseline_of(name))
    everything: list[verdicts.Checked] = []
    for number, scenario in enumerate(loaded, 1):
        with output.progress(f"Checking {number} of {len(loaded)}") as batch["on_progress"]:
            report = sim.check(
                scenario,
                baseline=scenarios.baseline_of(scenario.name),
                update=update,
                exact=exact,
                alpha=ALPHA / len(loaded),
                **batch,
            )
        everything.append(verdicts.Checked(report, set or ()))
        if not json and not csv:
            _print_check(everything[-1])
    if junit:
        write_whole(junit, verdicts.junit(everything))
    if markdown:
        write_whole(
            markdown, verdicts.markdown(everything), append=destinations.is_step_summary(markdown)
        )
    if html:
        from forklore.cli.web.reports import pages

        output.page(html, pages.checks(everything))
    verdict = overall(one.report.verdict for one in everything)
    if json:
        _print_json(verdict, [one.report for one in everything])
    elif csv:
        _print_csv([one.report for one in everything])
    raise Exit(verdicts.EXIT_CODES[verdict])


def _matching(name: str) -> list[str]:
    """Windows' shells leave `*.toml` to the program. In other arguments, a star multiplies."""
    if os.path.lexists(name):
        return [name]
    return sorted(glob(name.replace("[", "[[]"))) or [name]  # noqa: PTH207 (it may be absolute)


def _print_check(checked: verdicts.Checked) -> None:
    output.say(verdicts.styled(checked.report.verdict), f" {checked.report.scenario}")
    if rows := verdicts.shown(checked.report):
        output.table(verdicts.HEADERS, rows)
    for line in verdicts.details(checked):
        output.say(line)
    output.say()


def _print_json(verdict: str, reports: list["sim.CheckReport"]) -> None:
    plain = [output.plain(report) for report in reports]
    checks, causes, flows = (
        [{"scenario": one["scenario"], **row} for one in plain for row in one.pop(key)]
        for key in ("checks", "causes", "flows")
    )
    causes.sort(key=lambda cause: -abs(cause["delta"]))
    left_out = [*dict.fromkeys(one for report in reports for one in report.not_played)]
    found = {"verdict": verdict, "checks": checks, "causes": causes, "not_played": left_out}
    output.json({**found, "flows": flows, "scenarios": plain})


def _print_csv(reports: list["sim.CheckReport"]) -> None:
    headers = ("scenario", "check", "verdict", "before", "now", "low", "high", "min", "max", "runs")
    write = output.csv_writer(headers)
    for report in reports:
        for one in report.checks:
            figures = (one.before, one.value, *(one.ci or (None, None)), one.min, one.max, one.runs)
            write((report.scenario, one.name, one.verdict, *figures))
        output.notes(report.notes, sys.stderr)
