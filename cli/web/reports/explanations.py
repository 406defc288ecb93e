"""The page that explains a scenario, or a stored campaign's futures."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from forklore import scenarios, sim
from forklore.cli import options
from forklore.cli.summaries import grids
from forklore.cli.summaries.explanations.sections import sections
from forklore.cli.summaries.explanations.sentences import opening
from forklore.cli.summaries.verdicts import Checked
from forklore.cli.summaries.words import Words
from forklore.cli.terminal import output
from forklore.cli.web.charts import explanations as charts
from forklore.cli.web.shared.html import render
from forklore.sim.analysis.simulate import Summary
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.loading.scenario import rules_of

_ROWS, _CHARTS, _TILES = 18, 6, 8
_RUNS_TO_FIND_A_TYPICAL_ONE = 30


def report(loaded: sim.Scenario, assignments: Sequence[str], **batch: Any) -> str:
    """It was loaded with these `--set` assignments. `batch` is for `explain` and `check`."""
    found = sim.explain(loaded, sparing=True, over_time=True, **batch)
    checked = _check(loaded, batch | {"runs": found.runs})
    if checked:
        unsaid = tuple(note for note in checked.notes if note not in found.notes)
        checked = attrs.evolve(checked, notes=unsaid)
    return page(found, loaded.title, assignments, loaded, checked)


def page(
    found: sim.Explanation,
    title: str,
    assignments: Sequence[str],
    loaded: sim.Scenario | None,
    checked: sim.CheckReport | None = None,
) -> str:
    """Only a scenario's runs can be offered to look at."""
    words, (own, others) = Words(found.world), _metrics(found)
    spread = [(name, one) for name, one in (own | others).items() if _is_spread(name, one, words)]
    return render(
        "reports/scenario",
        title=title,
        found=found,
        assignments=assignments,
        tiles=[_tile(name, one, words) for name, one in own.items()][:_TILES],
        sentences=opening(found, words),
        checked=Checked(checked, assignments) if checked else None,
        sections=sections(found, words, _ROWS),
        effects=charts.effects(found, words),
        flows=charts.flows(found, words, _CHARTS),
        outcomes=[charts.distribution(words.metric_name(n), one) for n, one in spread[:_CHARTS]],
        bands=charts.bands(found.over_time, words, 2 * _CHARTS) if found.over_time else [],
        examples=list(_examples(found, words, loaded, assignments)) if loaded else [],
        every_metric=_every_metric(own | others, words),
    )


def _metrics(found: sim.Explanation) -> tuple[dict[str, Summary], dict[str, Summary]]:
    """The scenario's own, and the others. A counter that is not charted is a sum over friends and foes."""
    metrics, rules = found.simulation.metrics, Rulebook.of(found.world)
    own = {name: one for name in (found.metric, *rules.top_level.metrics) if (one := metrics[name])}
    uncharted = (one.name for one in rules.names.gauges.values() if not one.charted)
    left_out = {*own, *(name for name in uncharted if name.startswith("counters."))}
    return own, {name: one for name, one in metrics.items() if one and name not in left_out}


def _tile(name: str, summary: Summary, words: Words) -> tuple[str, str]:
    label = grids.leading_name(words.metric_name(name), [summary])
    return label, words.amount(name, (summary.pooled or summary).mean)


def _is_spread(name: str, summary: Summary, words: Words) -> bool:
    """A yes or no needs no chart and no percentiles, and nor does a constant."""
    return summary.min < summary.max and name not in words.chances


def _every_metric(metrics: Mapping[str, Summary], words: Words) -> grids.Grid:
    rows, blank = list[tuple[object, ...]](), [""] * 5
    for name, one in metrics.items():
        label = words.metric_name(name)
        if rate := grids.pooled(one):
            pooled = grids.mean(rate.mean, False), grids.interval(rate.ci, False)
            rows.append((f"{label} {grids.POOLED}", *pooled, *blank))
        label += f" (in {output.percent(one.share)} of runs)" * (one.share < 1)
        spread = (
            [one.min, one.p5, one.p50, one.p95, one.max] if _is_spread(name, one, words) else blank
        )
        rows.append((grids.mean_name(label, one), *words.summary(name, one), *spread))
    return grids.Grid(("metric", "mean", "95% interval", "min", "p5", "p50", "p95", "max"), rows)


def _examples(
    found: sim.Explanation, words: Words, loaded: sim.Scenario, assignments: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """A heading and a command for each. No two have the same value."""
    if not (main := found.simulation.metrics[found.metric]):
        return
    picks = {"highest": (main.max, main.max_seed), "lowest": (main.min, main.min_seed)}
    if main.min == main.max:
        picks = {"typical": picks["highest"]}
    elif main.min < main.p50 < main.max and (typical := _typical(found, loaded, main.p50)):
        picks = {"typical": typical, **picks} if main.min < typical[0] < main.max else picks
    for word, (value, seed) in picks.items():
        told = f"{words.metric_name(found.metric)}: {words.metric(found.metric, value)}"
        run = ("run", loaded.name, *options.again(set=assignments), "--seed", seed)
        heading = told if found.metric in words.chances else f"{told} ({word})"
        yield heading, output.command(*run, "--db", f"{word}.db")


def _typical(
    found: sim.Explanation, loaded: sim.Scenario, middle: float
) -> tuple[float, int] | None:
    """Of the first runs, the value and the seed of the one nearest the middle."""
    seen: list[tuple[float, int]] = []

    def note(seed: int, metrics: Mapping[str, Any]) -> None:
        if metrics[found.metric] is not None:
            seen.append((metrics[found.metric], seed))

    runs = min(found.runs, _RUNS_TO_FIND_A_TYPICAL_ONE)
    sim.simulate(loaded, runs=runs, seed=found.seed, engine=found.simulation.engine, on_run=note)
    return min(seen, key=lambda one: abs(one[0] - middle), default=None)


def _check(loaded: sim.Scenario, batch: Mapping[str, Any]) -> sim.CheckReport | None:
    baseline = scenarios.baseline_of(loaded.name)
    bands = rules_of(loaded).top_level.balance.values()
    if not baseline.exists() and all(band.min is None and band.max is None for band in bands):
        return None
    return sim.check(loaded, baseline=baseline, **batch)
