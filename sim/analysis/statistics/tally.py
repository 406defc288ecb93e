"""How often each value of a metric came up. It does not depend on the order of the runs."""

from collections import Counter
from collections.abc import Mapping
from math import floor, fsum, inf, log10, sqrt
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

Column: TypeAlias = NDArray[np.float64]
"""A value for each run. NaN is a run in which the metric has none."""

Limits: TypeAlias = tuple[float, float]
UNLIMITED: Limits = (-inf, inf)

HANDFUL = 10
"""Fewer runs than this say little of how far the next could lie."""


class Tally:
    """`lowest` and `highest` hold each extreme and the first run that reached it.

    If the runs are all alike, `step` is how far an unseen one is taken to lie from them. None can
    lie beyond the `limits`, which are given up if one does. If it `is_rate`, the step is also the
    whole of which it may be a share: 100 for a percentage.
    """

    def __init__(
        self,
        counts: Mapping[float, int] | None = None,
        step: float = 1.0,
        limits: Limits = UNLIMITED,
        is_rate: bool = False,
    ) -> None:
        self.step, self.limits, self.is_rate = step, limits, is_rate
        self.counts: Counter[float] = Counter(counts or {})
        self.missing = 0
        self.lowest: tuple[float, int] | None = None
        self.highest: tuple[float, int] | None = None

    @classmethod
    def of(cls, values: Column, step: float = 1.0, limits: Limits = UNLIMITED) -> Self:
        tally = cls(step=step, limits=limits)
        tally.add(values)
        return tally

    def add(self, values: Column, runs: int | NDArray[np.intp] = 0) -> None:
        """`runs` has their numbers, or the first if none is skipped. Add runs in their order."""
        if not (counts := counted(values)):
            self.missing += len(values)
            return
        self.missing += len(values) - sum(counts.values())
        self.counts.update(counts)
        low, high = min(counts), max(counts)
        if low < self.limits[0] or high > self.limits[1]:
            self.limits = UNLIMITED
        if self.lowest is None or low < self.lowest[0]:
            self.lowest = low, _first(values == low, runs)
        if self.highest is None or high > self.highest[0]:
            self.highest = high, _first(values == high, runs)

    @property
    def runs(self) -> int:
        return self.counts.total()

    @property
    def share(self) -> float:
        """Of all the runs, those in which the metric had a value."""
        return self.runs / max(1, self.runs + self.missing)

    @property
    def mean_limits(self) -> Limits:
        """A rate that lies within its whole in every run is taken for a share."""
        is_share = self.is_rate and self.runs >= HANDFUL
        is_share = is_share and min(self.counts) >= 0 and max(self.counts) <= self.step
        return as_a_share(self.limits, self.step) if is_share else self.limits

    @property
    def is_constant(self) -> bool:
        return len(self.counts) == 1 and self.runs > 1

    @property
    def mean(self) -> float:
        return fsum(value * count for value, count in self.counts.items()) / self.runs

    @property
    def sd(self) -> float:
        return sqrt(self.moment(2) * self.runs / max(1, self.runs - 1))

    def moment(self, power: int) -> float:
        """A central moment."""
        if len(self.counts) == 1:
            return 0.0
        mean = self.mean
        return fsum((value - mean) ** power * n for value, n in self.counts.items()) / self.runs

    def ranked(self, rank: int) -> float:
        """The value of this rank, counting from 1 for the lowest."""
        for value in sorted(self.counts):
            rank -= self.counts[value]
            if rank <= 0:
                return value
        raise IndexError(rank)

    def percentile(self, percent: int) -> float:
        """The lowest value that at least this share of the runs did not pass."""
        return self.ranked(-(-self.runs * percent // 100))


def as_a_share(limits: Limits, whole: float) -> Limits:
    return max(limits[0], 0.0), min(limits[1], whole)


def _first(holds: NDArray[np.bool_], runs: int | NDArray[np.intp]) -> int:
    at = int(np.argmax(holds))
    return int(runs[at]) if isinstance(runs, np.ndarray) else runs + at


def counted(values: Column) -> dict[float, int]:
    """Most metrics are a yes or no, or small whole numbers, which need no sorting."""
    if not len(values):
        return {}
    low, high = float(values.min()), float(values.max())  # NaN, if any is missing
    if low == high:
        return {low: len(values)}
    if -len(values) < low < high < len(values):
        whole = values.astype(np.intp)
        if (whole == values).all():
            if high - low == 1:
                highs = int(np.count_nonzero(values == high))
                return {low: len(values) - highs, high: highs}
            counts = np.bincount(whole - int(low) if low < 0 else whole)
            seen = np.flatnonzero(counts)
            return dict(zip((seen + min(low, 0.0)).tolist(), counts[seen].tolist(), strict=True))
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    return dict(zip(distinct.tolist(), counts.tolist(), strict=True))


def left_out(shares: Mapping[str, float]) -> list[str]:
    """A note, if any of these metrics had a value in only a share of the runs."""
    told = [f"{name} has one in {_percent(share)}" for name, share in shares.items() if share < 1]
    note = f"Only the runs that give a metric a value count toward its mean: {', '.join(told)}."
    return [note] if told else []


def _percent(share: float) -> str:
    """Few is never rounded to none, nor most to all."""
    decimals = max(1, -floor(log10(100 * min(share, 1 - share)))) if share else 0
    return f"{round(100 * share, decimals):.12g}%"
