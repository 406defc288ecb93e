"""Comparing a metric with its baseline, run by run on the same seeds."""

import numpy as np
from attrs import evolve

from forklore.sim.analysis import intervals
from forklore.sim.analysis.tally import Tally
from forklore.sim.balance.arms import Arm
from forklore.sim.balance.baseline import Baseline
from forklore.sim.balance.verdicts import CheckResult, Example, Verdict, judge, more_runs
from forklore.sim.engine.scenario import rules_of

RATE_TOLERANCE = 0.02
TOLERANCE = 0.05
"""Of the baseline's mean, for a metric that is no rate."""


class DriftCheck:
    """Any metric can fail. Only one that a `[balance]` table names can be inconclusive: among
    dozens of metrics, some would lie near their tolerance after almost any change.
    """

    def __init__(self, metric: str, baseline: Baseline, arm: Arm) -> None:
        self.name = f"drift of {metric}"
        self.metric = metric
        self._baseline = baseline
        self._arm = arm
        bands = rules_of(arm.scenario).outline.balance.values()
        naming = [band for band in bands if metric in (band.metric, *band.metrics)]
        self.is_named = bool(naming)
        given = [float(band.tolerance) for band in naming if band.tolerance is not None]
        self.tolerance = min(given, default=_usual_tolerance(Tally.of(baseline.values[metric])))

    def is_unchanged(self, runs: int) -> bool:
        then = self._baseline.values[self.metric][:runs]
        return np.array_equal(then, self._arm.column(self.metric, runs), equal_nan=True)

    def look(self, runs: int, alpha: float, is_last: bool) -> CheckResult:
        then, now = self._baseline.values[self.metric][:runs], self._arm.column(self.metric, runs)
        before, after = Tally.of(then), Tally.of(now)
        band = (-self.tolerance, self.tolerance)
        verdict: Verdict
        estimate = None
        if self.is_unchanged(runs):
            # With no run changed, the question is how many of the unplayed ones could be.
            few = intervals.share(0, runs, alpha).high <= min(RATE_TOLERANCE, self.tolerance or 1)
            verdict = "pass" if few or is_last else "inconclusive"
        elif before.runs and after.runs:
            estimate = intervals.difference(before, after, Tally.of(now - then), "mean", alpha)
            verdict = judge(estimate, *band)
        else:
            verdict = "inconclusive"
        if verdict == "inconclusive" and is_last and not self.is_named:
            verdict = "pass"
        # The whole baseline knows the level best, and the paired runs the change.
        whole = Tally.of(self._baseline.values[self.metric])
        level = whole.mean if whole.runs else None
        undecided = estimate if verdict == "inconclusive" else None
        return CheckResult(
            name=self.name,
            kind="drift",
            verdict=verdict,
            measures=f"change in the mean of {self.metric}",
            value=level + estimate.value if estimate and level is not None else level,
            before=level,
            ci=estimate.ci if estimate else None,
            min=band[0],
            max=band[1],
            runs=runs,
            more_runs=more_runs(undecided, band, runs) if undecided else None,
        )

    def example(self, result: CheckResult) -> Example:
        """The run that moved furthest the way of the drift, among the digested ones if any did."""
        then = self._baseline.values[self.metric][: result.runs]
        way = np.sign((result.value or 0) - (result.before or 0))
        moved = np.nan_to_num(way * (self._arm.column(self.metric, result.runs) - then))
        digested = moved[: len(self._baseline.digests)]
        if len(digested) and digested.max() > 0:
            return self._dated(int(digested.argmax()))
        dated = (self._dated(run) for run in range(len(digested)))
        fallback = Example(seed=self._arm.batch.seed_of(int(moved.argmax())), settings={})
        return next((example for example in dated if example.day), fallback)

    def explaining(
        self, failed: CheckResult, stat: str, example: Example | None
    ) -> tuple[CheckResult, Example | None]:
        """A failed band on this metric, with its figure before, and a run that has changed."""
        before = Tally.of(self._baseline.values[self.metric])
        if not before.runs:
            return failed, example
        failed = evolve(failed, before=intervals.statistic(before, stat, 0.5).value)
        changed = self.example(evolve(failed, runs=len(self._baseline.digests) or 1))
        return failed, changed if changed.day else example

    def _dated(self, run: int) -> Example:
        seed = self._arm.batch.seed_of(run)
        return Example(
            seed=seed, settings={}, day=self._baseline.departure(run, self._arm.scenario, seed)
        )


def _usual_tolerance(before: Tally) -> float:
    is_rate = all(0 <= value <= 1 for value in before.counts)
    return RATE_TOLERANCE if is_rate else TOLERANCE * abs(before.mean)
