"""Comparing a metric with its baseline, run by run on the same seeds."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import ceil, log, log1p

import numpy as np
from attrs import evolve

from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.intervals import Estimate
from forklore.sim.analysis.statistics.tally import Column
from forklore.sim.balance.check.baseline import Baseline, game_settings, is_rate
from forklore.sim.balance.check.findings import (
    Finding,
    PooledSample,
    Sample,
    all_solved,
    from_runs,
    from_solutions,
    result_of,
)
from forklore.sim.balance.check.variants import Solver, Variant, Variants
from forklore.sim.balance.check.verdicts import CheckResult, Example
from forklore.sim.engine.loading.measures.quotients import parts_of
from forklore.sim.engine.loading.scenario import rules_of

RATE_TOLERANCE = 0.02
TOLERANCE = 0.05
"""Of the baseline's mean, for a metric that is no rate."""


class Drifts:
    """A baseline, the game now, and the baseline's own settings under today's rules."""

    def __init__(self, baseline: Baseline, variants: Variants) -> None:
        self.baseline = baseline
        self.now = variants.get(seed=baseline.seed)
        former = baseline.scenario(variants.scenario)
        self.then = variants.of(former, baseline.seed) if former else self.now
        self._is_as_it_was = bool(
            former and game_settings(former) == game_settings(variants.scenario)
        )
        self.has_other_settings = bool(former) and not self._is_as_it_was
        shared = (metric for metric in self.now.metrics if metric in baseline.values)
        self.checks = [DriftCheck(metric, self) for metric in shared]

    @cached_property
    def can_be_played_again(self) -> bool:
        """The former settings stand for the baseline only if the rules' code still plays them alike."""
        baseline = self.baseline
        return self.has_other_settings and baseline.is_repeated_by(self.then, baseline.runs)

    def parts(self, quotient: str) -> Column | None:
        """Its tops and bottoms in the baseline's runs. An older baseline's are played again."""
        baseline, names = self.baseline, parts_of(quotient, self.then.quotients.get(quotient, 1))
        if all(name in baseline.parts for name in names):
            return np.column_stack([baseline.parts[name] for name in names])
        is_at_hand = quotient in self.then.quotients and self.can_be_played_again
        return self.then.parts(quotient, baseline.runs) if is_at_hand else None

    def unchanged(self, alpha: float) -> list[CheckResult]:
        """A pass for each metric, if no setting differs and the runs end as they did."""
        baseline, runs = self.baseline, self.baseline.runs
        if not self._is_as_it_was:
            return []
        # Compiled, all the runs take less time than the interpreter would over those in the tails.
        if baseline.has_the_code_of(self.now.scenario) and not self.now.batch.may_compile:
            runs = min(runs, _enough(self.checks, alpha) or runs)
        is_repeated = baseline.is_repeated_by(self.now, runs)
        return [drift.unchanged(runs) for drift in self.checks if is_repeated]


class DriftCheck:
    """`is_named` says whether a `[balance]` table names its metric.

    The `stat` of a quotient is its pooled rate, unless its tables all name another.
    """

    def __init__(self, metric: str, drifts: Drifts, may_pool: bool = True) -> None:
        self.metric = metric
        self._drifts = drifts
        self._baseline = baseline = drifts.baseline
        self._variant = variant = drifts.now
        bands = rules_of(variant.scenario).top_level.balance.values()
        naming = [band for band in bands if metric in (band.metric, *band.metrics)]
        self.is_named = bool(naming)
        given = [band.tolerance for band in naming if band.tolerance is not None]
        is_pooled = may_pool and (not naming or any(one.stat in (None, "pooled") for one in naming))
        parts = drifts.parts(metric) if is_pooled and metric in variant.quotients else None
        finished = baseline.values.get("finished", np.ones(baseline.runs))
        kept = drifts.then, metric, baseline.values[metric], finished
        self._before = Sample(*kept) if parts is None else PooledSample(*kept, parts)
        self.stat = "mean" if parts is None else "pooled"
        is_mean_run = parts is None and metric in variant.start.steps
        self.name = f"drift of {metric}{' (mean run)' * is_mean_run}"
        level = abs(self._before.level or 0)
        usual = RATE_TOLERANCE if is_rate(self._before.tally) and level <= 1 else TOLERANCE * level
        # As it was written, for an exact change that lies right on it.
        self.tolerance = min(given, default=Fraction(str(usual)))
        self._band = -self.tolerance, self.tolerance

    @property
    def variants(self) -> list[Variant]:
        """Those that must be played, to go beyond the baseline's runs. None if that cannot be."""
        drifts = self._drifts
        is_quick = drifts.now.batch.may_compile and drifts.then.batch.may_compile
        return [drifts.then, drifts.now] if is_quick and drifts.can_be_played_again else []

    def unchanged(self, runs: int) -> CheckResult:
        return evolve(self._result(None, runs, self._before), verdict="pass")

    def exactly(self, solver: Solver) -> CheckResult | None:
        drifts = self._drifts
        terms = [(drifts.now, self.metric), (drifts.then, self.metric)]
        if not (drifts.has_other_settings and (parts := all_solved(terms, solver, self.stat))):
            return None
        after, before = (part.estimate for part in parts)
        found = from_solutions(after.minus(before), parts, self._band)
        # Runs are paired, so they may still decide what has no value in some games.
        if found.verdict == "inconclusive" and any(part.has_unknowns for part in parts):
            return None
        if not drifts.can_be_played_again:
            return None
        result = self._result(found, 0, self._before)
        return evolve(result, before=float(before.value), value=float(after.value))

    def look(self, runs: int, alpha: float) -> CheckResult:
        """It takes at least all of the baseline's runs: a change may lie in a rare few."""
        before = self._before
        if runs > self._baseline.runs:
            before = before.of(self._drifts.then, self.metric, runs)
        after = before.of(self._variant, self.metric, runs)
        is_same = before.is_like(after)
        # A run with no value either time has not changed, and is no part of either mean.
        if (blank := before.is_blank & after.is_blank).all():
            return self.unchanged(runs)
        if blank.any():
            before, after = before.among(~blank), after.among(~blank)
        if not (before.has_a_value or after.has_a_value) and is_same:
            return self.unchanged(runs)
        if not (before.has_a_value and after.has_a_value):
            if self.stat == "pooled":  # with nothing to divide by, a guard may still give a value
                return DriftCheck(self.metric, self._drifts, may_pool=False).look(runs, alpha)
            return evolve(self._result(None, runs, before), value=after.level)

        def change(both: Sequence[Sample]) -> Estimate:
            return both[1].minus(both[0], self.stat, alpha)

        found = from_runs([before, after], change, self._band)
        if found.verdict == "pass" and is_same:
            return self.unchanged(runs)
        more = found.more_runs and ceil(found.more_runs * runs / len(after.values))
        return self._result(found._replace(more_runs=more), runs, before)

    def example(self, result: CheckResult) -> Example | None:
        """The run that moved furthest the way of the drift, among the digested ones if any did."""
        runs = min(result.runs or self._baseline.runs, self._baseline.runs)
        then = self._baseline.values[self.metric][:runs]
        way = np.sign((result.value or 0) - (result.before or 0))
        moved = np.nan_to_num(way * (self._variant.column(self.metric, runs) - then))
        digested = moved[: len(self._baseline.digests)]
        if len(digested) and digested.max() > 0:
            return self._dated(int(digested.argmax()))
        dated = (self._dated(run) for run in range(len(digested)))
        furthest = Example(seed=self._variant.batch.seed_of(int(moved.argmax())), settings={})
        fallback = furthest if moved.max() > 0 else None
        return next((example for example in dated if example.day), fallback)

    def explaining(
        self, failed: CheckResult, stat: str, example: Example | None
    ) -> tuple[CheckResult, Example | None]:
        """A failed band on this metric, with its figure before, and a run that has changed."""
        if not (tally := self._before.tally).runs:
            return failed, example
        if stat != "pooled":
            failed = evolve(failed, before=intervals.statistic(tally, stat, 0.5).value)
        elif stat == self.stat:
            failed = evolve(failed, before=self._before.level)
        changed = self.example(evolve(failed, runs=len(self._baseline.digests) or 1))
        return failed, changed if changed and changed.day else example

    def _dated(self, run: int) -> Example:
        seed = self._variant.batch.seed_of(run)
        return Example(
            seed=seed, settings={}, day=self._baseline.departure(run, self._variant.scenario, seed)
        )

    def _result(self, found: Finding | None, runs: int, before: Sample) -> CheckResult:
        level, what = before.level, "pooled rate" if self.stat == "pooled" else "mean"
        measures = f"change in the {what} of {self.metric}"
        result = result_of(found, runs, self.name, measures, self._band)
        now = level + found.estimate.value if found and level is not None else level
        return evolve(result, kind="drift", metric=self.metric, value=now, before=level)


def _enough(drifts: list[DriftCheck], alpha: float) -> int | None:
    """If more than a tolerable share of the runs had changed, one of this many would have."""
    tolerable = min([RATE_TOLERANCE, *(float(one.tolerance) for one in drifts if one.is_named)])
    return ceil(log(alpha) / log1p(-tolerable)) if tolerable else None
