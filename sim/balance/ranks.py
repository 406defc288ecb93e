"""Which of several scenarios does best on the same luck, and which are too close to call."""

from collections.abc import Mapping
from math import comb
from typing import Any, NamedTuple

import numpy as np

from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.intervals import ALPHA
from forklore.sim.analysis.statistics.rates import Rates
from forklore.sim.analysis.statistics.tally import Tally
from forklore.sim.balance.check.variants import Column

_LOTS = 10_000


class Lots:
    """One metric's runs, dealt in turn into lots, so that any number of runs can be paired with
    another scenario's in little memory. Up to 10,000 runs, each is a lot of its own.
    """

    def __init__(self, runs: int, tally: Tally) -> None:
        self._runs, self._tally = runs, tally
        self._sums = np.zeros(min(runs, _LOTS))

    def add(self, values: Column, first: int) -> None:
        lots = np.arange(first, first + len(values)) % len(self._sums)
        self._sums += np.bincount(lots, values, len(self._sums))

    def is_apart_from(self, other: "Lots", alpha: float) -> bool:
        paired = Tally.of((other._sums - self._sums) * len(self._sums) / self._runs)
        gap = intervals.difference(self._tally, other._tally, paired, "mean", alpha)
        return not gap.low <= 0 <= gap.high


class PooledLots:
    """The same of a quotient's tops and bottoms."""

    def __init__(self, runs: int) -> None:
        self._sums = np.zeros((min(runs, _LOTS), 2))

    def add(self, parts: Column, first: int) -> None:
        lots = np.arange(first, first + len(parts)) % len(self._sums)
        for sums, values in zip(self._sums.T, np.nan_to_num(parts).T, strict=True):
            sums += np.bincount(lots, values, len(sums))

    def is_apart_from(self, other: "PooledLots", alpha: float) -> bool:
        gap = Rates(self._sums, other._sums).difference(alpha)
        return bool(gap and not gap.low <= 0 <= gap.high)


class SolvedMean(NamedTuple):
    mean: float
    error: float

    def is_apart_from(self, other: "SolvedMean", alpha: float) -> bool:
        return abs(self.mean - other.mean) > self.error + other.error


class Standing(NamedTuple):
    """`close_to` has the ranks, of the best and the one just above, that it is not clearly behind."""

    rank: int
    close_to: tuple[int, ...]


def standings(
    means: Mapping[int, float], lots: Mapping[int, Any], lower_is_better: bool
) -> dict[int, Standing]:
    """Which pairs are compared depends on the luck, so the error rate is shared among all that
    might have been.
    """
    order = sorted(means, key=means.__getitem__, reverse=not lower_is_better)
    alpha = ALPHA / max(1, comb(len(order), 2))

    def are_close(a: int, b: int) -> bool:
        return type(lots[a]) is not type(lots[b]) or not lots[a].is_apart_from(lots[b], alpha)

    return {
        point: Standing(
            rank,
            tuple(r for r in sorted({1, rank - 1} - {0, rank}) if are_close(order[r - 1], point)),
        )
        for rank, point in enumerate(order, 1)
    }
