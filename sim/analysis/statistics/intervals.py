"""Confidence intervals that stay sound for rare outcomes and skewed ones.

Each misses the truth with a chance of about `alpha`. docs/background/statistics.md names the methods.
"""

from math import cbrt, exp, fsum, hypot, inf, sqrt
from typing import NamedTuple, Self

from forklore.sim.analysis.statistics import quantiles
from forklore.sim.analysis.statistics.tally import HANDFUL, Limits, Tally

ALPHA = 0.05

_FEW = 30
"""With fewer runs than this off the commonest value, no normal approximation is trusted."""


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @classmethod
    def certain(cls, value: float) -> Self:
        return cls(value, value, value)

    @property
    def ci(self) -> tuple[float, float]:
        return self.low, self.high

    @property
    def excludes_zero(self) -> bool:
        return not self.low <= 0 <= self.high

    def minus(self, other: "Estimate") -> "Estimate":
        """It holds whenever both intervals do, however the two are related."""
        return Estimate(self.value - other.value, self.low - other.high, self.high - other.low)

    def within(self, limits: Limits) -> "Estimate":
        """The truth cannot lie in what is cut off, so it holds just as often."""
        low, high = min(limits[0], self.value), max(limits[1], self.value)
        return Estimate(self.value, max(self.low, float(low)), min(self.high, float(high)))


def gap(a: Limits, b: Limits) -> Limits:
    """Those of `b` less `a`."""
    return b[0] - a[1], b[1] - a[0]


def share(hits: int, runs: int, alpha: float) -> Estimate:
    """Clopper and Pearson's exact interval. Wilson's is narrower, and is used where it keeps its
    level: at 95%, for an outcome that is not rare.
    """
    if alpha >= ALPHA and min(hits, runs - hits) >= _FEW:
        z = quantiles.normal(1 - alpha / 2)
        centre = (hits + z * z / 2) / (runs + z * z)
        reach = z * sqrt(hits * (runs - hits) / runs + z * z / 4) / (runs + z * z)
        return Estimate(hits / runs, centre - reach, centre + reach)
    low = quantiles.beta(hits, runs - hits + 1, alpha / 2) if hits else 0.0
    high = quantiles.beta(hits + 1, runs - hits, 1 - alpha / 2) if hits < runs else 1.0
    return Estimate(hits / runs, low, high)


def mean(tally: Tally, alpha: float, signed: bool = False) -> Estimate:
    """`signed` says that the values are differences, which could lie on either side of 0."""
    is_scaled = len(tally.counts) == 1 and tally.step > 1
    if not (signed or is_scaled) and tally.counts.keys() <= {0, 1}:
        return share(tally.counts[1], tally.runs, alpha).within(tally.limits)
    if tally.runs < HANDFUL and len(tally.counts) > 1:
        estimate = _skew_corrected(tally, alpha, signed=True)
    elif seldom_varies(tally):
        estimate = _mostly_one_value(tally, alpha)
    else:
        estimate = _skew_corrected(tally, alpha, signed)
    estimate = estimate.within(tally.mean_limits)
    never_negative = not signed and min(tally.counts) >= 0
    return estimate._replace(low=max(0.0, estimate.low)) if never_negative else estimate


def seldom_varies(tally: Tally) -> bool:
    commonest = max(tally.counts.values(), default=0)
    return tally.runs - commonest < _FEW and commonest * 2 >= tally.runs


def _skew_corrected(tally: Tally, alpha: float, signed: bool) -> Estimate:
    """Student's interval, bent by the sample's skew (Hall's transformation, in Willink's form)."""
    runs, centre = tally.runs, tally.mean
    error, t = tally.sd / sqrt(runs), quantiles.student(runs - 1, 1 - alpha / 2)
    a = tally.moment(3) / tally.moment(2) ** 1.5 / (6 * sqrt(runs))

    def bent(r: float) -> float:
        return (cbrt(1 + 6 * a * (r - a)) - 1) / (2 * a) if abs(a) > 1e-9 else r

    below, above = bent(t), -bent(-t)
    if signed:
        # Differences have a long tail on both sides, and a sample may show only one of them.
        below, above = max(below, t), max(above, t)
    return Estimate(centre, centre - below * error, centre + above * error)


def _mostly_one_value(tally: Tally, alpha: float) -> Estimate:
    """What the runs above and below the usual value add, each with an exact interval for how
    often, joined by the method of variance estimates recovery (MOVER).
    """
    usual = min(tally.counts, key=lambda value: (-tally.counts[value], value))
    gaps = {value - usual: count for value, count in tally.counts.items() if value != usual}
    # A side that was seen seldom or never may hold sizes like the other's.
    unseen = _root_mean_square(gaps) if gaps else tally.step
    unseen = max(unseen, abs(usual)) if tally.runs < HANDFUL else unseen
    above = _excess({gap: n for gap, n in gaps.items() if gap > 0}, unseen, tally.runs, alpha)
    below = _excess({-gap: n for gap, n in gaps.items() if gap < 0}, unseen, tally.runs, alpha)
    centre = tally.mean
    return Estimate(
        centre,
        centre - hypot(above.value - above.low, below.high - below.value),
        centre + hypot(above.high - above.value, below.value - below.low),
    )


def _excess(sizes: dict[float, int], unseen: float, runs: int, alpha: float) -> Estimate:
    hits = sum(sizes.values())
    often = share(hits, runs, alpha)
    if not hits:
        return Estimate(0.0, 0.0, often.high * unseen)
    typical = fsum(size * n for size, n in sizes.items()) / hits
    # Sizes that vary widen the interval as they would a compound Poisson sum's.
    spread = _root_mean_square(sizes)
    centre = often.value * typical
    low = centre - (often.value - often.low) * spread
    return Estimate(
        centre, max(0.0, low), centre + (often.high - often.value) * max(spread, unseen)
    )


def _root_mean_square(counts: dict[float, int]) -> float:
    return sqrt(fsum(value**2 * n for value, n in counts.items()) / sum(counts.values()))


def percentile(tally: Tally, percent: int, alpha: float) -> Estimate:
    """Between two order statistics, whose ranks come from the binomial distribution."""
    runs, part = tally.runs, percent / 100
    low, fewer = (
        int(quantiles.binomial(runs, side, alpha / 2) + 1) if (1 - side) ** runs <= alpha / 2 else 0
        for side in (part, 1 - part)
    )
    return Estimate(
        tally.percentile(percent),
        tally.ranked(low) if low else -inf,
        tally.ranked(runs + 1 - fewer) if fewer else inf,
    ).within(tally.limits)


def spread(tally: Tally, alpha: float) -> Estimate:
    """The standard deviation, by way of the mean of the squared deviations."""
    if tally.counts.keys() <= {0, 1}:
        _, *ends = share(tally.counts[1], tally.runs, alpha)
        spreads = [sqrt(end * (1 - end)) for end in ends]
        return Estimate(tally.sd, min(spreads), 0.5 if ends[0] < 0.5 < ends[1] else max(spreads))
    if tally.runs < _FEW:
        return Estimate(tally.sd, 0.0, inf)
    centre, squares = tally.mean, Tally()
    for value, count in tally.counts.items():
        squares.counts[(value - centre) ** 2 * tally.runs / (tally.runs - 1)] += count
    variance = mean(squares, alpha)
    if not variance.value:
        return Estimate(0.0, 0.0, sqrt(variance.high))
    # Squares are so skewed that the upper end is safer on the scale of logarithms.
    high = variance.value * exp(min(variance.high / variance.value - 1, 20))
    return Estimate(tally.sd, sqrt(variance.low), sqrt(high))


def statistic(tally: Tally, stat: str, alpha: float) -> Estimate:
    """`stat` is "mean", "sd", or a percentile such as "p95"."""
    if stat == "mean":
        return mean(tally, alpha)
    return spread(tally, alpha) if stat == "sd" else percentile(tally, int(stat[1:]), alpha)


def difference(a: Tally, b: Tally, paired: Tally, alpha: float) -> Estimate:
    """The mean of `b` less that of `a`. `paired` has the runs' own differences."""
    if not paired.missing:
        return mean(paired, alpha, signed=True).within(gap(a.mean_limits, b.mean_limits))
    return mean(b, alpha / 2).minus(mean(a, alpha / 2))
