"""Judging one `[balance.*]` table, from runs or from exact solutions."""

from collections.abc import Mapping
from itertools import accumulate, combinations
from math import isclose, sqrt
from typing import NamedTuple

import numpy as np
from attrs import evolve

from forklore.sim.analysis import intervals
from forklore.sim.analysis.intervals import Estimate
from forklore.sim.analysis.rates import Rates
from forklore.sim.analysis.solving import Distribution
from forklore.sim.analysis.tally import Tally
from forklore.sim.balance.arms import Arm, Arms, Solver
from forklore.sim.balance.verdicts import (
    CheckResult,
    Example,
    Verdict,
    judge,
    judge_exact,
    more_runs,
)
from forklore.sim.engine.config.problems import InvalidScenario, Problem
from forklore.sim.engine.loading.scenario import rules_of
from forklore.sim.engine.loading.top_level import Band


class Term(NamedTuple):
    arm: Arm
    metric: str


class BandCheck:
    """A band is on one term, on the second of two less the first, or on the gap among several."""

    def __init__(self, name: str, band: Band, arms: Arms, seed: int) -> None:
        self.name = name
        self.band = band
        self.stat: str = band.stat or "mean"
        self.low = None if band.min is None else float(band.min)
        self.high = None if band.max is None else float(band.max)
        self.is_gap = bool(band.variants or band.metrics)
        sides = [changes.data for changes in band.variants.values()] or [{}]
        sides += [band.change.data] if band.change else []
        metrics = band.metrics or [str(band.metric)]
        is_best = band.play == "best"
        try:
            self.terms = [
                Term(
                    arms.best(seed, side, metric, band) if is_best else arms.get(seed, side), metric
                )
                for side in sides
                for metric in metrics
            ]
        except InvalidScenario as error:
            placed = [Problem(f"balance.{name}", str(problem)) for problem in error.problems]
            raise InvalidScenario(placed, error.source) from None
        if self.stat == "pooled" and not self.is_on_quotients:
            cause = "only a metric that is one changing number over another can be pooled"
            raise InvalidScenario([Problem(f"balance.{name}.stat", cause)])

    @property
    def is_on_quotients(self) -> bool:
        return all(metric in arm.quotients for arm, metric in self.terms)

    @property
    def could_mean_either(self) -> bool:
        return self.band.stat is None and self.is_on_quotients

    @property
    def measures(self) -> str:
        band = self.band
        what = f"{self.stat}{' rate' * (self.stat == 'pooled')} of {band.metric or ', '.join(band.metrics)}"
        what += " under the best play found" * (band.play == "best")
        if band.variants:
            return f"gap in the {what} among {', '.join(band.variants)}"
        if band.metrics:
            return f"gap in the {what}"
        return f"change in the {what}" if band.change else what

    def exactly(self, solver: Solver) -> CheckResult | None:
        values = []
        for arm, metric in self.terms:
            solution = solver(arm)
            if not (solution and (solved := solution.metrics.get(metric))):
                return None
            if self.stat == "pooled" and not solved.pooled:
                return None
            values.append(exact_statistic(solved, self.stat))
        value = max(values) - min(values) if self.is_gap else values[-1] - sum(values[:-1])
        result = self._result(judge_exact(value, self.low, self.high), Estimate.certain(value), 0)
        return self._with_sides(result, values)

    def look(self, runs: int, alpha: float, is_last: bool) -> CheckResult:
        if not is_last and self.may_hide_a_jackpot(runs):
            return self._result("inconclusive", None, runs)
        estimate = self.estimate(runs, alpha)
        verdict = judge(estimate, self.low, self.high) if estimate else "inconclusive"
        result = self._result(verdict, estimate, runs)
        if not (estimate and self.is_gap):
            return result
        sides = (self._alone(term, runs, alpha) for term in self.terms)
        return self._with_sides(result, [side.value for side in sides if side])

    def may_hide_a_jackpot(self, runs: int) -> bool:
        """Whether an outcome too rare to have come up could move the figure by any amount.

        It cannot move a percentile or a yes or no far. Of other numbers no sample can tell, so
        only the table's word is taken, and not even that for a number that has hardly varied.
        """
        return self.stat in ("mean", "pooled", "sd") and any(
            not self.band.stop_early or intervals.seldom_varies(Tally.of(arm.column(metric, runs)))
            for arm, metric in self.terms
            if metric not in arm.yes_or_no
        )

    def estimate(self, runs: int, alpha: float) -> Estimate | None:
        columns = [arm.column(metric, runs) for arm, metric in self.terms]
        if any(np.isnan(column).all() for column in columns):
            return None
        if len(columns) == 1:
            return self._alone(self.terms[0], runs, alpha)
        pairs = list(combinations(self.terms, 2))
        gaps = [gap for pair in pairs if (gap := self._difference(pair, runs, alpha / len(pairs)))]
        if len(gaps) < len(pairs):
            return None
        if not self.is_gap:
            return gaps[0]
        return Estimate(
            max(abs(gap.value) for gap in gaps),
            max(max(gap.low, -gap.high, 0.0) for gap in gaps),
            max(max(gap.high, -gap.low) for gap in gaps),
        )

    def example(self, result: CheckResult) -> Example | None:
        """A typical run among those that pull the figure out of the band."""
        runs = result.runs or 100
        columns = [arm.column(metric, runs) for arm, metric in self.terms]
        if any(np.isnan(column).all() for column in columns):
            return None
        order = np.argsort([np.nanmean(column) for column in columns]) if self.is_gap else [0, -1]
        pull = columns[order[-1]] - columns[order[0]] if len(columns) > 1 else columns[0]
        if self.stat == "sd":
            pull = abs(pull - np.nanmean(pull))
        if self.high is not None and (result.value or 0) > self.high:
            outside = np.flatnonzero(pull > self.high)
        else:
            outside = np.flatnonzero(pull < (self.low or 0))
        ranked = outside[np.argsort(pull[outside], kind="stable")]
        arm = self.terms[order[-1]].arm
        run = int(ranked[len(ranked) // 2]) if len(ranked) else 0
        return Example(seed=arm.batch.seed_of(run), settings=dict(arm.changes))

    def _alone(self, term: Term, runs: int, alpha: float) -> Estimate | None:
        arm, metric = term
        if self.stat == "pooled":
            return Rates(arm.parts(metric, runs)).estimate(alpha)
        return intervals.statistic(Tally.of(arm.column(metric, runs)), self.stat, alpha)

    def _difference(self, pair: tuple[Term, Term], runs: int, alpha: float) -> Estimate | None:
        if self.stat == "pooled":
            return Rates(*(arm.parts(metric, runs) for arm, metric in pair)).difference(alpha)
        a, b = (arm.column(metric, runs) for arm, metric in pair)
        return intervals.difference(Tally.of(a), Tally.of(b), Tally.of(b - a), self.stat, alpha)

    def _with_sides(self, result: CheckResult, values: list[float]) -> CheckResult:
        names = self.band.variants or self.band.metrics
        sides = sorted(zip(names, values, strict=False), key=lambda side: -side[1])
        return evolve(result, sides=dict(sides))

    def _result(self, verdict: Verdict, estimate: Estimate | None, runs: int) -> CheckResult:
        undecided = estimate if verdict == "inconclusive" else None
        return CheckResult(
            name=self.name,
            kind="band",
            verdict=verdict,
            measures=self.measures,
            value=estimate.value if estimate else None,
            ci=estimate.ci if estimate else None,
            min=self.low,
            max=self.high,
            runs=runs,
            exact=not runs,
            more_runs=more_runs(undecided, (self.low, self.high), runs) if undecided else None,
        )


class QuotientCheck(BandCheck):
    """A band on quotients that names no `stat`. It could mean either, so the two must agree."""

    def __init__(self, mean: BandCheck, arms: Arms, seed: int) -> None:
        super().__init__(mean.name, evolve(mean.band, stat="pooled"), arms, seed)
        self._mean = mean

    def exactly(self, solver: Solver) -> CheckResult | None:
        pooled, mean = super().exactly(solver), self._mean.exactly(solver)
        return pooled and mean and self._agreed(pooled, mean)

    def look(self, runs: int, alpha: float, is_last: bool) -> CheckResult:
        pooled, mean = super().look(runs, alpha, is_last), self._mean.look(runs, alpha, is_last)
        return self._agreed(pooled, mean)

    def _agreed(self, pooled: CheckResult, mean: CheckResult) -> CheckResult:
        if pooled.value is None or mean.value is None or isclose(pooled.value, mean.value):
            return mean
        if {pooled.verdict, mean.verdict} == {"pass", "fail"}:
            cause = (
                f"the {pooled.measures} is {pooled.value:.4g}, a {pooled.verdict}, but the mean "
                f"run gives {mean.value:.4g}, a {mean.verdict}; which is meant? Write stat = "
                '"pooled" for all the tops over all the bottoms, or stat = "mean"'
            )
            raise InvalidScenario([Problem(f"balance.{self.name}", cause)])
        return mean if mean.verdict == "inconclusive" else pooled


def exact_statistic(solved: Distribution, stat: str) -> float:
    if stat == "pooled" and solved.pooled:
        return solved.pooled.mean
    mean = float(solved.mean)
    total = sum(solved.distribution.values())
    chances: Mapping[float, float] = {v: float(p / total) for v, p in solved.distribution.items()}
    if stat == "mean":
        return mean
    if stat == "sd":
        return sqrt(sum((value - mean) ** 2 * chance for value, chance in chances.items()))
    reached = zip(chances, accumulate(chances.values()), strict=True)
    return next(value for value, below in reached if below >= int(stat[1:]) / 100 - 1e-12)


def band_checks(arms: Arms, seed: int) -> list[BandCheck]:
    """A table with only a tolerance has no band to judge."""
    bands = rules_of(arms.scenario).outline.balance
    edged = {name: band for name, band in bands.items() if (band.min, band.max) != (None, None)}
    checks = (BandCheck(name, band, arms, seed) for name, band in edged.items())
    return [QuotientCheck(one, arms, seed) if one.could_mean_either else one for one in checks]
