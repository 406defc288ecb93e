"""Comparing a metric with its baseline, run by run on the same seeds."""

from math import ceil, log, log1p, sqrt

import numpy as np
from attrs import evolve

from forklore.sim.analysis import intervals
from forklore.sim.analysis.intervals import Estimate
from forklore.sim.analysis.solving import Solution
from forklore.sim.analysis.tally import Tally
from forklore.sim.balance.arms import Arm, Arms, Solver
from forklore.sim.balance.baseline import Baseline, game_settings, is_rate, users_code
from forklore.sim.balance.verdicts import (
    CheckResult,
    Example,
    Verdict,
    judge,
    judge_exact,
    more_runs,
)
from forklore.sim.engine.loading.scenario import rules_of

RATE_TOLERANCE = 0.02
TOLERANCE = 0.05
"""Of the baseline's mean, for a metric that is no rate."""

_LEAP = 4
"""Standard errors."""


class DriftCheck:
    """Any metric can fail. One that no `[balance]` table names gets the benefit of the doubt:
    among dozens of metrics, some would lie near their tolerance after almost any change.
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
        self._before = Tally.of(baseline.values[metric])
        usual = RATE_TOLERANCE if is_rate(self._before) else TOLERANCE * abs(self._before.mean)
        self.tolerance = min(given, default=usual)
        self._band = -self.tolerance, self.tolerance

    def unchanged(self, runs: int) -> CheckResult:
        return self._result("pass", None, runs)

    def exactly(self, then: Solution, now: Solution) -> CheckResult | None:
        before, after = then.metrics.get(self.metric), now.metrics.get(self.metric)
        if not (before and after):
            return None
        change = float(after.mean - before.mean)
        result = self._result(judge_exact(change, *self._band), Estimate.certain(change), 0)
        return evolve(result, before=float(before.mean), value=float(after.mean))

    def compare(self, alpha: float) -> CheckResult:
        """All of the baseline's runs are played: a change may lie in a rare few."""
        runs = self._baseline.runs
        then, now = self._baseline.values[self.metric], self._arm.column(self.metric, runs)
        if np.array_equal(then, now, equal_nan=True):
            return self.unchanged(runs)
        before, after = self._before, Tally.of(now)
        if not (before.runs and after.runs):
            return self._result("inconclusive" if self.is_named else "pass", None, runs)
        estimate = intervals.difference(before, after, Tally.of(now - then), "mean", alpha)
        verdict = judge(estimate, *self._band)
        if verdict == "inconclusive" and not (self.is_named or self._has_leapt(after)):
            verdict = "pass"
        return self._result(verdict, estimate, runs)

    def example(self, result: CheckResult) -> Example:
        """The run that moved furthest the way of the drift, among the digested ones if any did."""
        runs = result.runs or self._baseline.runs
        then = self._baseline.values[self.metric][:runs]
        way = np.sign((result.value or 0) - (result.before or 0))
        moved = np.nan_to_num(way * (self._arm.column(self.metric, runs) - then))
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
        if not self._before.runs:
            return failed, example
        if stat != "pooled":  # a baseline keeps no tops and bottoms
            failed = evolve(failed, before=intervals.statistic(self._before, stat, 0.5).value)
        changed = self.example(evolve(failed, runs=len(self._baseline.digests) or 1))
        return failed, changed if changed.day else example

    def _dated(self, run: int) -> Example:
        seed = self._arm.batch.seed_of(run)
        return Example(
            seed=seed, settings={}, day=self._baseline.departure(run, self._arm.scenario, seed)
        )

    def _has_leapt(self, after: Tally) -> bool:
        """Whether the mean has moved past the tolerance by far more than the steadier side's noise.

        A larger jackpot does so in too few runs for the paired interval to be sure of it.
        """
        noise = min(side.sd / sqrt(side.runs) for side in (self._before, after))
        return abs(after.mean - self._before.mean) > self.tolerance + _LEAP * noise

    def _result(self, verdict: Verdict, change: Estimate | None, runs: int) -> CheckResult:
        level = self._before.mean if self._before.runs else None
        undecided = change if verdict == "inconclusive" else None
        return CheckResult(
            name=self.name,
            kind="drift",
            verdict=verdict,
            measures=f"change in the mean of {self.metric}",
            value=level + change.value if change and level is not None else level,
            before=level,
            ci=change.ci if change else None,
            min=-self.tolerance,
            max=self.tolerance,
            runs=runs,
            exact=not runs,
            more_runs=more_runs(undecided, self._band, runs) if undecided else None,
        )


def judge_drifts(
    drifts: list[DriftCheck], baseline: Baseline, arms: Arms, alpha: float, solver: Solver
) -> list[CheckResult]:
    """`alpha` is for each named metric. The others share it, so as not to blunt the rest."""
    arm, former = arms.get(baseline.seed), baseline.scenario(arms.scenario)
    solutions = None
    if former and game_settings(former) == game_settings(arms.scenario):
        enough = baseline.code == users_code(arms.scenario) and _enough(drifts, alpha)
        # Compiled, all the runs take less time than the interpreter would over those in the tails.
        runs = min(baseline.runs, enough) if enough and not arm.batch.may_compile else baseline.runs
        if baseline.is_repeated_by(arm, runs):
            return [drift.unchanged(runs) for drift in drifts]
    elif former and (now := solver(arm)):
        # The former settings stand for the baseline only if the rules' code still plays them alike.
        then = arms.of(former, baseline.seed)
        if (before := solver(then)) and baseline.is_repeated_by(then, baseline.runs):
            solutions = before, now
    unnamed = sum(not drift.is_named for drift in drifts)
    return [
        (solutions and drift.exactly(*solutions))
        or drift.compare(alpha if drift.is_named else alpha / unnamed)
        for drift in drifts
    ]


def _enough(drifts: list[DriftCheck], alpha: float) -> int | None:
    """If more than a tolerable share of the runs had changed, one of this many would have."""
    tolerable = min([RATE_TOLERANCE, *(drift.tolerance for drift in drifts if drift.is_named)])
    return ceil(log(alpha) / log1p(-tolerable)) if tolerable else None
