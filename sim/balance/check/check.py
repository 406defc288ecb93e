"""The balance gate."""

from pathlib import Path as FilePath
from typing import Unpack

from attrs import evolve

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.options import BatchKeywords, BatchOptions
from forklore.sim.analysis.statistics.intervals import ALPHA
from forklore.sim.balance.check.bands import band_checks
from forklore.sim.balance.check.baseline import Baseline, require_written
from forklore.sim.balance.check.judge import BUDGET, CheckReport, judge_all
from forklore.sim.balance.check.variants import Variants
from forklore.sim.campaign.stored.timeline import Path
from forklore.sim.engine.loading.scenario import Scenario


def check(
    scenario: Scenario,
    *,
    baseline: Path | None = None,
    update: bool = False,
    require_baseline: bool = False,
    exact: bool = True,
    alpha: float = ALPHA,
    **keywords: Unpack[BatchKeywords],
) -> CheckReport:
    """Judge the scenario's `[balance.*]` tables, and its drift from the `baseline` file if that exists.

    `update` writes the baseline instead of comparing with it. `alpha` is the chance that any
    verdict is wrong. `exact` lets it solve the scenario, where that is cheap. `runs` is the most to
    play: by default 10,000, or millions if the game is compiled and a check needs them.
    """
    if not 0 < alpha < 1:
        raise ForkloreError(f"alpha must lie between 0 and 1, not {alpha}")
    options = BatchOptions.of(**keywords)
    path = FilePath(baseline) if baseline else None
    if path is None and (update or require_baseline):
        raise ForkloreError("name the baseline's file")
    if path and require_baseline and not update:
        require_written(path)
    stored = Baseline.read(path) if path and path.exists() and not update else None
    with options.workers:
        variants = Variants(scenario, options)
        bands = band_checks(variants)
        if not (bands or stored or update):
            raise ForkloreError(
                f"{scenario.name} has nothing to check: add a [balance.NAME] table",
                hint="or write a baseline with --update",
            )
        report = judge_all(variants, bands, stored, runs=options.runs, alpha=alpha, exact=exact)
        if path and update:
            runs = options.runs or BUDGET
            Baseline.of(variants.get(), runs).write(path)
            return evolve(report, notes=(*report.notes, f"Wrote {path}, from {runs:,} runs."))
    return report
