"""Judging one `[balance.*]` table, from runs or from exact solutions."""

from collections.abc import Collection, Sequence
from itertools import combinations
from math import isclose
from typing import NamedTuple

import numpy as np
from attrs import evolve

from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.intervals import Estimate
from forklore.sim.analysis.statistics.limits import yes_or_no
from forklore.sim.analysis.statistics.tally import Tally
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
from forklore.sim.engine.config.problems import InvalidScenario, Problem
from forklore.sim.engine.loading.scenario import rules_of
from forklore.sim.engine.loading.top_level import Band


class Term(NamedTuple):
    variant: Variant
    metric: str


class BandCheck:
    """A band is on one term, on the second of two less the first, or on the gap among several."""

    def __init__(self, name: str, band: Band, variants: Variants) -> None:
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
                    variants.best(side, metric, band) if is_best else variants.get(side),
                    metric,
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
        unpooled = [
            metric
            for variant, metric in self.terms
            if variant.start.average_of(metric) == "mean run"
        ]
        if unpooled and band.stat is None:
            cause = (
                f"{unpooled[0]} has a rate in it that cannot be pooled, so a run of one try would "
                'count as much as a run of twenty. If that is meant, write stat = "mean"; or else '
                "write the metric as one number over another"
            )
            raise InvalidScenario([Problem(f"balance.{name}", cause)])

    @property
    def is_on_quotients(self) -> bool:
        return all(metric in variant.quotients for variant, metric in self.terms)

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

    @property
    def variants(self) -> list[Variant]:
        return list(dict.fromkeys(variant for variant, _ in self.terms))

    def exactly(self, solver: Solver) -> CheckResult | None:
        if not (parts := all_solved(self.terms, solver, self.stat)):
            return None
        figures = [part.estimate for part in parts]
        estimate = self._joined([b.minus(a) for a, b in combinations(figures, 2)] or figures)
        result = self._result(from_solutions(estimate, parts, (self.band.min, self.band.max)), 0)
        return self._with_sides(result, [float(figure.value) for figure in figures])

    def look(self, runs: int, alpha: float) -> CheckResult:
        if not (samples := self._samples(runs)):
            return self._result(None, runs)
        finding = from_runs(samples, lambda some: self._figure(some, alpha), (self.low, self.high))
        result = self._result(finding, runs)
        if not self.is_gap:
            return result
        sides = (one.as_it_stands.estimate(self.stat, alpha).value for one in samples)
        return self._with_sides(result, list(sides))

    @property
    def waits_for_jackpots(self) -> bool:
        is_an_amount = any(metric not in variant.yes_or_no for variant, metric in self.terms)
        return is_an_amount and self.stat in ("mean", "pooled", "sd") and not self.band.stop_early

    def may_hide_a_jackpot(self, runs: int) -> bool:
        """Whether an outcome too rare to have come up could move the figure by any amount.

        It cannot move a percentile or a yes or no far. Of other numbers no sample can tell, so
        only the table's word is taken, and not even that for a number that has hardly varied.
        """
        return self.stat in ("mean", "pooled", "sd") and any(
            not self.band.stop_early
            or intervals.seldom_varies(Tally.of(variant.column(metric, runs)))
            for variant, metric in self.terms
            if metric not in variant.yes_or_no
        )

    def value(self, runs: int) -> float | None:
        samples = [sample.as_it_stands for sample in self._samples(runs)]
        return self._figure(samples, intervals.ALPHA).value if samples else None

    def example(self, result: CheckResult) -> Example | None:
        """A typical run among those that pull the figure out of the band, if any was met."""
        runs = result.runs or 100
        columns = [variant.column(metric, runs) for variant, metric in self.terms]
        if any(np.isnan(column).all() for column in columns):
            return None
        order = np.argsort([np.nanmean(column) for column in columns]) if self.is_gap else [0, -1]
        pull = columns[order[-1]] - columns[order[0]] if len(columns) > 1 else columns[0]
        if self.stat == "sd":
            pull = abs(pull - np.nanmean(pull))
        if self.high is not None and (result.value or 0) > self.high:
            outside = np.flatnonzero(pull > (edge := self.high))
        else:
            outside = np.flatnonzero(pull < (edge := self.low or 0))
        if not len(outside):
            return None
        ranked = outside[np.argsort(pull[outside], kind="stable")]
        variant = self.terms[order[-1]].variant
        # A mean is pulled by how far out they lie, so a few jackpots outweigh many near misses.
        weights = abs(pull[ranked] - edge) if self.stat == "mean" else np.ones(len(ranked))
        run = int(ranked[np.argmax(weights.cumsum() >= weights.sum() / 2)])
        return Example(seed=variant.batch.seed_of(run), settings=dict(variant.changes))

    def _samples(self, runs: int) -> list[Sample]:
        """None at all, if some term never had a value."""
        kind = PooledSample if self.stat == "pooled" else Sample
        samples = [kind.of(variant, metric, runs) for variant, metric in self.terms]
        return samples if all(sample.has_a_value for sample in samples) else []

    def _figure(self, samples: Sequence[Sample], alpha: float) -> Estimate:
        if not (pairs := list(combinations(samples, 2))):
            return samples[0].estimate(self.stat, alpha)
        return self._joined([b.minus(a, self.stat, alpha / len(pairs)) for a, b in pairs])

    def _joined(self, differences: Sequence[Estimate]) -> Estimate:
        if not self.is_gap:
            return differences[0]
        return Estimate(
            max(abs(one.value) for one in differences),
            max(max(one.low, -one.high, 0.0) for one in differences),
            max(max(one.high, -one.low) for one in differences),
        )

    def _with_sides(self, result: CheckResult, values: list[float]) -> CheckResult:
        names = self.band.variants or self.band.metrics
        sides = sorted(zip(names, values, strict=False), key=lambda side: -side[1])
        return evolve(result, sides=dict(sides))

    def _result(self, found: Finding | None, runs: int) -> CheckResult:
        result = result_of(found, runs, self.name, self.measures, (self.low, self.high))
        return evolve(result, metric=self.band.metric)


class QuotientCheck(BandCheck):
    """A band on quotients that names no `stat`. It could mean either, so the two must agree."""

    def __init__(self, mean: BandCheck, variants: Variants) -> None:
        super().__init__(mean.name, evolve(mean.band, stat="pooled"), variants)
        self._mean = mean

    def exactly(self, solver: Solver) -> CheckResult | None:
        pooled, mean = super().exactly(solver), self._mean.exactly(solver)
        return pooled and mean and self._agreed(pooled, mean)

    def look(self, runs: int, alpha: float) -> CheckResult:
        pooled, mean = super().look(runs, alpha), self._mean.look(runs, alpha)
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


def band_checks(variants: Variants) -> list[BandCheck]:
    """A table with only a tolerance has no band to judge."""
    rules = rules_of(variants.scenario)
    bands = rules.top_level.balance
    for name, band in bands.items():
        _refuse_odds_above_certainty(name, band, yes_or_no(rules.start))
    edged = {name: band for name, band in bands.items() if (band.min, band.max) != (None, None)}
    checks = (BandCheck(name, band, variants) for name, band in edged.items())
    return [QuotientCheck(one, variants) if one.could_mean_either else one for one in checks]


def _refuse_odds_above_certainty(name: str, band: Band, chances: Collection[str]) -> None:
    """A `max` of 60 on a yes or no would pass whatever the game did."""
    metrics = band.metrics or [str(band.metric)]
    for key, edge in (("min", band.min), ("max", band.max), ("tolerance", band.tolerance)):
        if edge and abs(edge) > 1 and all(metric in chances for metric in metrics):
            given = f"{float(edge):g}"
            meant = f'"{given}%"' if abs(edge) <= 100 else 'a chance, such as "60%" or 0.6'
            cause = f"{metrics[0]} is a yes or no, and {given} is more than certain; write {meant}"
            raise InvalidScenario([Problem(f"balance.{name}.{key}", cause)])
