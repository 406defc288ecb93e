"""What runs, or a solution, prove of a metric.

A run that was cut short, or in which the metric has no value, could have had any value that the
metric can have. A jackpot that no run met could come up nearly as often as the runs allow.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from copy import copy
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from math import ceil, hypot, inf, isfinite, sqrt
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from forklore.sim.analysis.exact.solve import REMAINDER, Solution
from forklore.sim.analysis.jackpots.jackpots import allowing, most_often
from forklore.sim.analysis.jackpots.ranges import Jackpot
from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.intervals import Estimate
from forklore.sim.analysis.statistics.rates import Rates, rate_of
from forklore.sim.analysis.statistics.tally import Column, Tally
from forklore.sim.balance.check.variants import Solver, Variant
from forklore.sim.balance.check.verdicts import CheckResult, Edge, Verdict, judge, more_runs

MEANS = ("mean", "pooled")

_ROUNDING = 1e-12
"""Of a solution's decimals, as a share of the figure."""

_ON_THE_EDGE = "It lies nearer to the edge than the solution can tell apart; move the edge."

_Edges: TypeAlias = tuple[Edge, Edge]


class Sample:
    """One metric's runs. `lows` and `highs` have the least and the most that each could be."""

    def __init__(self, variant: Variant, metric: str, values: Column, finished: Column) -> None:
        self.metric, self.values = metric, values
        self.tally = variant.start.tally(metric, values)
        self._variant, self._finished = variant, finished
        is_cut = (finished == 0) & (metric != "finished")
        self.cut = int(is_cut.sum())
        self.lows = self.highs = values
        self.limits = _limits(variant, metric, [] if self.cut else list(self.tally.counts))
        self.has_unknowns = bool(self.cut or self.tally.missing)
        if self.has_unknowns:
            self.lows, self.highs = (
                np.where(is_cut | np.isnan(values), end, values) for end in self.limits
            )

    @classmethod
    def of(cls, variant: Variant, metric: str, runs: int) -> "Sample":
        return cls(variant, metric, variant.column(metric, runs), variant.column("finished", runs))

    def among(self, runs: Any) -> "Sample":
        return Sample(self._variant, self.metric, self.values[runs], self._finished[runs])

    def is_like(self, other: "Sample") -> bool:
        return np.array_equal(self.values, other.values, equal_nan=True)

    @property
    def level(self) -> float | None:
        return self.tally.mean if self.tally.runs else None

    @property
    def has_a_value(self) -> bool:
        return self.level is not None

    @property
    def is_blank(self) -> Any:
        """For each run, whether it was played out and still has no value."""
        return np.isnan(self.values) & (self._finished != 0)

    @cached_property
    def unmet(self) -> list[Jackpot]:
        return self._variant.jackpots.unmet(self.metric, self.tally)

    @property
    def cause(self) -> str:
        """Of its unknowns."""
        of_all = f"of {len(self.values):,} runs"
        if self.cut:
            return _cut_short(f"{self.cut:,} {of_all}")
        return _no_value(self._variant, self.metric, f"{self.tally.missing:,} {of_all}")

    @property
    def as_it_stands(self) -> "Sample":
        """With no allowance for unknowns or jackpots."""
        plain = copy(self)
        plain.has_unknowns, plain.unmet = False, []
        return plain

    def estimate(self, stat: str, alpha: float) -> Estimate:
        found = intervals.statistic(self.tally, stat, alpha)
        if self.has_unknowns and stat == "sd":
            return Estimate(found.value, 0.0, (self.limits[1] - self.limits[0]) / 2)
        if self.has_unknowns:
            low, high = (_end(ends, stat, alpha) for ends in (self.lows, self.highs))
            found = Estimate(found.value, low.low, high.high)
        return self._allowing(found, stat, alpha)

    def minus(self, other: "Sample", stat: str, alpha: float) -> Estimate:
        if stat != "mean":
            return self.estimate(stat, alpha / 2).minus(other.estimate(stat, alpha / 2))
        if self.has_unknowns or other.has_unknowns:
            least, most = self.lows - other.highs, self.highs - other.lows
            low, high = (_end(ends, stat, alpha, signed=True) for ends in (least, most))
            found = Estimate(self.tally.mean - other.tally.mean, low.low, high.high)
        else:
            paired = Tally.of(self.values - other.values, self.tally.step)
            found = intervals.difference(other.tally, self.tally, paired, alpha)
        return self._allowing_both(found, other, alpha)

    def _allowing(self, found: Estimate, stat: str, alpha: float) -> Estimate:
        """For its unmet jackpots, as far as the metric can go."""
        runs = len(self.values)
        if stat == "sd":
            spreads = (one.size * sqrt(most_often(runs, alpha)) for one in self.unmet)
            return found._replace(high=hypot(found.high, *spreads))
        unmet = self.unmet if stat in MEANS else ()
        return allowing(found, unmet, runs, alpha).within(self.tally.limits)

    def _allowing_both(self, gap: Estimate, other: "Sample", alpha: float) -> Estimate:
        for one, sign in ((self, 1), (other, -1)):
            gap = allowing(gap, one.unmet, len(one.values), alpha, sign)
        return gap.within(intervals.gap(other.tally.limits, self.tally.limits))


class PooledSample(Sample):
    """A run whose bottom is 0 counts toward a pooled rate like any other."""

    def __init__(
        self,
        variant: Variant,
        metric: str,
        values: Column,
        finished: Column,
        parts: Column | None = None,
    ) -> None:
        super().__init__(variant, metric, values, finished)
        self._parts = variant.parts(metric, len(values)) if parts is None else parts
        self.has_unknowns = bool(self.cut or np.isnan(self._parts).any())

    def among(self, runs: Any) -> Sample:
        values, finished, parts = self.values[runs], self._finished[runs], self._parts[runs]
        return PooledSample(self._variant, self.metric, values, finished, parts)

    def is_like(self, other: Sample) -> bool:
        assert isinstance(other, PooledSample)
        return np.array_equal(self._parts, other._parts, equal_nan=True)

    @property
    def level(self) -> float | None:
        return rate_of(np.nansum(self._parts, axis=0).tolist())

    @property
    def is_blank(self) -> Any:
        return np.isnan(self._parts).any(axis=1) & (self._finished != 0)

    @cached_property
    def unmet(self) -> list[Jackpot]:
        return self._variant.jackpots.unmet_by_rate(self.metric, Rates(self._parts).tallies())

    def estimate(self, stat: str, alpha: float) -> Estimate:
        found = Rates(self._parts, step=self.tally.step).estimate(alpha)
        assert found
        if self.has_unknowns:
            return Estimate(found.value, -inf, inf)
        return self._allowing(found, stat, alpha)

    def minus(self, other: Sample, stat: str, alpha: float) -> Estimate:
        assert isinstance(other, PooledSample)
        found = Rates(other._parts, self._parts, step=self.tally.step).difference(alpha)
        assert found
        if self.has_unknowns or other.has_unknowns:
            return Estimate(found.value, -inf, inf)
        return self._allowing_both(found, other, alpha)


def _end(values: Column, stat: str, alpha: float, signed: bool = False) -> Estimate:
    if stat != "mean":
        return intervals.statistic(Tally.of(values), stat, alpha)
    if not np.isfinite(values).all():
        return Estimate(0.0, -inf, inf)
    return intervals.mean(Tally.of(values), alpha, signed)


class Finding(NamedTuple):
    """`reasons` say what leaves it inconclusive, and `more_runs` how many would decide it."""

    verdict: Verdict
    estimate: Estimate
    reasons: tuple[str, ...] = ()
    more_runs: int | None = None


def result_of(
    found: Finding | None, runs: int, name: str, measures: str, edges: _Edges
) -> CheckResult:
    """Nothing is `found` of a metric that never had a value. A solution takes no `runs`."""
    low, high = (None if edge is None else float(edge) for edge in edges)
    return CheckResult(
        name=name,
        kind="band",
        verdict=found.verdict if found else "inconclusive",
        measures=measures,
        value=found.estimate.value if found else None,
        ci=found.estimate.ci if found else None,
        min=low,
        max=high,
        runs=runs,
        exact=not runs,
        more_runs=found.more_runs if found else None,
        reasons=found.reasons if found else (),
    )


def from_runs(
    samples: Sequence[Sample], figure: Callable[[Sequence[Sample]], Estimate], edges: _Edges
) -> Finding:
    estimate, runs = figure(samples), len(samples[0].values)
    if (verdict := judge(estimate, *edges)) != "inconclusive":
        return Finding(verdict, estimate)
    plain = figure([one.as_it_stands for one in samples])
    is_down_to_luck = judge(plain, *edges) == "inconclusive"
    unknowns = tuple(dict.fromkeys(one.cause for one in samples if one.has_unknowns))
    if unknowns and not (is_down_to_luck and isfinite(estimate.high - estimate.low)):
        return Finding(verdict, estimate, unknowns)
    unmet = [jackpot for one in samples for jackpot in one.unmet]
    if is_down_to_luck or not unmet:
        return Finding(verdict, estimate, unknowns, more_runs(estimate, edges, runs))
    edge = min(
        (float(one) for one in edges if one is not None and estimate.low <= one <= estimate.high),
        key=lambda one: abs(one - plain.value),
    )
    end = 2 if edge > plain.value else 1
    towards = [one for one in unmet if (one.size > 0) == (end == 2) or len(samples) > 1]
    jackpot = max(towards or unmet, key=lambda one: abs(one.size))
    # What a jackpot may add falls with the runs themselves, and not with their root.
    times = (estimate[end] - plain[end]) / ((edge - plain[end]) or inf)
    cause = f"None of {runs:,} runs met {jackpot.description}."
    return Finding(verdict, estimate, (cause,), ceil(runs * times) or None)


def from_solutions(estimate: Estimate, parts: Iterable["Solved"], edges: _Edges) -> Finding:
    verdict = judge(estimate, *edges)
    reasons = tuple(dict.fromkeys(cause for one in parts for cause in one.reasons)) or (
        _ON_THE_EDGE,
    )
    rounded = Estimate(*map(float, estimate))
    return Finding(verdict, rounded, reasons if verdict == "inconclusive" else ())


class Solved(NamedTuple):
    """The figure is a fraction where the solution is in fractions. `reasons` say why it has a range."""

    estimate: Estimate
    reasons: tuple[str, ...]
    has_unknowns: bool


def all_solved(terms: Iterable[tuple[Variant, str]], solver: Solver, stat: str) -> list[Solved]:
    """For each variant and metric, or none at all if one cannot be solved."""
    parts = []
    for variant, metric in terms:
        solution = solver(variant, metric)
        if not (solution and (part := _solved(variant, solution, metric, stat))):
            return []
        parts.append(part)
    return parts


def _solved(variant: Variant, solution: Solution, metric: str, stat: str) -> Solved | None:
    if not (found := solution.metrics.get(metric)) or (stat == "pooled" and not found.pooled):
        return None
    chances, finished = found.distribution, solution.metrics["finished"]
    mean = found.pooled.mean if stat == "pooled" and found.pooled else found.mean
    value, left = exact_statistic(chances, stat, mean), solution.unresolved
    cut = finished.distribution.get(0, 0) if finished and metric != "finished" else 0
    missing = 1 - sum(chances.values()) - (0 if solution.exact else left)
    missing = 0 if stat == "pooled" else missing
    # The last of an endless game's chance is cut short or unresolved, whichever comes first.
    if cut < REMAINDER and not solution.exact:
        cut, left = 0, left + float(cut)
    if missing < REMAINDER and not solution.exact:
        missing, left = 0, left + max(0.0, float(missing))
    reasons = [_cut_short(f"{_share(cut)} of games")] if cut else []
    reasons += [_no_value(variant, metric, f"{_share(missing)} of games")] if missing else []
    low = high = value
    if cut and stat == "pooled":
        low, high = -inf, inf
    elif cut or missing:
        least, most = _limits(variant, metric, [] if cut else list(chances))
        low, high = (
            (0, (most - least) / 2)
            if stat == "sd"
            else (
                _at_worst(chances, cut, missing, least, stat, reverse=True),
                _at_worst(chances, cut, missing, most, stat, reverse=False),
            )
        )
    if not solution.exact and stat in ("mean", "pooled", "sd"):
        jackpots = variant.jackpots.of(metric, float(found.mean)) if left else []
        reach = _reach(chances)
        if jackpots and abs((largest := max(jackpots, key=lambda one: abs(one.size))).size) > reach:
            reach = abs(largest.size)
            reasons.append(f"The solution may have left out {largest.description}.")
        error = reach * left if stat != "sd" else hypot(value, reach * sqrt(left)) - value
        error += _ROUNDING * max(1.0, abs(value))
        low, high = low - error, high + error
        if metric in variant.yes_or_no:
            low, high = max(low, 0.0), min(high, 1.0)
    return Solved(Estimate(value, low, high), tuple(reasons), bool(cut or missing))


def error_of(solution: Solution, metric: str) -> float:
    """How far its mean may be out, as far as the values that were found can tell."""
    found = solution.metrics.get(metric)
    if solution.exact or not found:
        return 0.0
    rounding = _ROUNDING * max(1.0, abs(float(found.mean)))
    return _reach(found.distribution) * solution.unresolved + rounding


def _reach(values: Collection[float]) -> float:
    """How far from the mean the unresolved games are taken to lie."""
    return max(1.0, 2 * (max(values) - min(values)))


def _at_worst(
    chances: dict[Any, Any], cut: Any, missing: Any, limit: float, stat: str, reverse: bool
) -> Any:
    """If the games that were cut short are those furthest from a limit, and all unknowns lie at it."""
    if stat == "mean" and not isfinite(limit):
        return limit
    moved, left = {}, cut
    for value in sorted(chances, reverse=reverse):
        taken = min(left, chances[value])
        moved[value], left = chances[value] - taken, left - taken
    moved[limit] = moved.get(limit, 0) + cut - left + missing
    mean = stat == "mean" and sum(Fraction(v) * p for v, p in moved.items()) / sum(moved.values())
    return exact_statistic(dict(sorted(moved.items())), stat, mean)


def exact_statistic(chances: dict[Any, Any], stat: str, mean: Any) -> Any:
    if stat in MEANS:
        return mean
    total = sum(chances.values())
    if stat == "sd":
        return sqrt(sum((value - mean) ** 2 * chance for value, chance in chances.items()) / total)
    part = total * int(stat[1:]) / 100
    part -= 0 if isinstance(total, Fraction) else _ROUNDING
    reached = zip(chances, accumulate(chances.values()), strict=True)
    return next(value for value, below in reached if below >= part)


def _limits(variant: Variant, metric: str, values: Sequence[float]) -> tuple[float, float]:
    """A metric whose `values` vary within 0 to 1 is taken for a rate."""
    is_rate = len(values) > 1 and min(values) >= 0 and max(values) <= 1
    return (0, 1) if is_rate else variant.start.limits[metric]


def _share(chance: Any) -> str:
    return f"{100 * float(chance):.3g}%"


def _cut_short(how_many: str) -> str:
    return (
        f"A cap cut {how_many} short, and their true endings could change the verdict. "
        "Raise the cap, or end them by a rule such as `days`."
    )


def _no_value(variant: Variant, metric: str, how_many: str) -> str:
    pooling = ', or write stat = "pooled"' * (metric in variant.quotients)
    return (
        f"{metric} has no value in {how_many}, which could change the verdict. "
        f"Say what those count as, with if(...){pooling}."
    )
