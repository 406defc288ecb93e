"""The page that explains a scenario, or a stored campaign's futures."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from forklore import scenarios, sim
from forklore.cli import options
from forklore.cli.summaries.verdicts import Checked
from forklore.cli.terminal import output
from forklore.cli.web.shared.explanations import Shown
from forklore.cli.web.shared.html import render
from forklore.sim.engine.loading.scenario import rules_of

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
    shown = Shown(found)
    return render(
        "reports/scenario",
        title=title,
        found=found,
        shown=shown,
        assignments=assignments,
        examples=list(_examples(shown, loaded, assignments)) if loaded else [],
        checked=Checked(checked, assignments) if checked else None,
    )


def _examples(
    shown: Shown, loaded: sim.Scenario, assignments: Sequence[str]
) -> Iterator[tuple[str, str]]:
    """A heading and a command for each. No two have the same value."""
    found, words = shown.found, shown.words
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
