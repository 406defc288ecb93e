"""Pairing one variant's runs with another's, without keeping every run."""

import numpy as np

from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.intervals import Estimate
from forklore.sim.analysis.statistics.rates import Rates
from forklore.sim.analysis.statistics.tally import Column, Tally

_LOTS = 10_000


class Lots:
    """One metric's runs, dealt in turn into lots. Up to 10,000 runs, each is a lot of its own."""

    def __init__(self, runs: int, tally: Tally) -> None:
        self._runs, self._tally = runs, tally
        self._sums = np.zeros(min(runs, _LOTS))

    def add(self, values: Column, first: int) -> None:
        _deal(self._sums, values, first)

    def minus(self, other: "Lots", alpha: float) -> Estimate:
        paired = Tally.of((self._sums - other._sums) * len(self._sums) / self._runs)
        return intervals.difference(other._tally, self._tally, paired, alpha)


class PooledLots:
    """The same of a quotient's tops and bottoms."""

    def __init__(self, runs: int, step: float, terms: int) -> None:
        self._step = step
        self._sums = np.zeros((min(runs, _LOTS), 2 * terms))

    def add(self, parts: Column, first: int) -> None:
        for sums, values in zip(self._sums.T, np.nan_to_num(parts).T, strict=True):
            _deal(sums, values, first)

    def minus(self, other: "PooledLots", alpha: float) -> Estimate | None:
        return Rates(other._sums, self._sums, step=max(self._step, other._step)).difference(alpha)


def _deal(sums: Column, values: Column, first: int) -> None:
    sums += np.bincount(np.arange(first, first + len(values)) % len(sums), values, len(sums))
