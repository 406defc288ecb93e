"""Self-contained pages: no script, no network, and fit to print."""

from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from forklore import scenarios, sim
from forklore.cli import output
from forklore.cli.verdicts import Checked
from forklore.cli.web import charts
from forklore.cli.web.rendering import render
from forklore.sim.analysis import over_time
from forklore.sim.analysis.origin import Origin
from forklore.sim.campaign.timeline import opened
from forklore.sim.engine.scenario import rules_of

_STORY_LINES = 5000
_CHARTS = 12
_RUNS_OVER_TIME = 100


def campaign(db: Path, branch: str = "main") -> str:
    with opened(db, branch) as timeline:
        title = timeline.rules.outline.title or timeline.started.name
        seed, lines = timeline.started.seed, over_time.along(timeline)
    story = list(islice(sim.replay(db, branch=branch), _STORY_LINES + 1))
    return render(
        "campaign",
        title=title,
        seed=seed,
        branch=branch,
        moment=sim.show(db, branch=branch, luck=True),
        figures=charts.over_time(lines),
        branches=sim.branches(db),
        story=story[:_STORY_LINES],
        is_cut=len(story) > _STORY_LINES,
    )


def scenario(loaded: sim.Scenario, options: Sequence[str], batch: Mapping[str, Any]) -> str:
    """`options` load it again on a command line, and `batch` has the arguments of `simulate`."""
    seeds: dict[str, dict[float | None, int]] = {}

    def note_seed(seed: int, metrics: Mapping[str, float | None]) -> None:
        for name, value in metrics.items():
            seeds.setdefault(name, {}).setdefault(value, seed)

    found = sim.simulate(loaded, on_run=note_seed, **batch)
    varied = {name: one for name, one in found.metrics.items() if one and one.min < one.max}
    figures = [
        charts.distribution(
            name, one, f"Mean {output.number(one.mean)} ({output.interval(one.ci)})."
        )
        for name, one in islice(varied.items(), _CHARTS)
    ]
    main, days = found.metrics[found.main_metric], found.metrics["days"]
    picks = {"Highest": main.max, "Typical": main.p50, "Lowest": main.min} if main else {}
    examples = [
        (
            word,
            value,
            output.command(
                "run",
                loaded.name,
                *options,
                "--seed",
                seeds[found.main_metric][value],
                "--db",
                f"{word.lower()}.db",
            ),
        )
        for word, value in picks.items()
    ]
    some = min(found.runs, _RUNS_OVER_TIME)
    lines = (
        over_time.across(Origin.of(loaded), found.seed, some, int(days.p95))
        if days and days.p95 > 1
        else {}
    )
    return render(
        "scenario",
        title=loaded.title,
        found=found,
        figures=figures,
        bands=charts.bands(dict(islice(_one_chart_at_a_time(lines), _CHARTS))),
        band_runs=some,
        examples=examples,
        everything=_checked(loaded, options, batch),
    )


def comparison(found: sim.Comparison, a: str, b: str) -> str:
    return render(
        "comparison", title="A comparison", found=found, a=a, b=b, figures=charts.contrasts(found)
    )


def sweep(found: sim.Sweep, title: str) -> str:
    return render("sweep", title=title, found=found, figures=charts.swept(found))


def checks(everything: Sequence[Checked]) -> str:
    return render("checks", title="Balance checks", everything=everything)


def _checked(
    loaded: sim.Scenario, options: Sequence[str], batch: Mapping[str, Any]
) -> list[Checked]:
    baseline = scenarios.baseline_of(loaded.name)
    bands = rules_of(loaded).outline.balance.values()
    if not baseline.exists() and all(band.min is None and band.max is None for band in bands):
        return []
    return [Checked(sim.check(loaded, baseline=baseline, **batch), options)]


def _one_chart_at_a_time(
    lines: Mapping[over_time.Line, list[over_time.Band]],
) -> list[tuple[over_time.Line, list[over_time.Band]]]:
    """Charts with few lines first, so that one with dozens cannot crowd the others out."""
    titles = [title for title, _ in lines]
    return sorted(lines.items(), key=lambda item: titles.count(item[0][0]))
