"""Sorting a batch's runs into those that meet `--given`, and those into groups by `--by`."""

from collections.abc import Iterator
from math import inf, isnan
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from forklore.sim.analysis.batches.starting_point import StartingPoint, rates_of
from forklore.sim.analysis.statistics.tally import Column
from forklore.sim.engine.loading.measures.asked import (
    BY,
    GIVEN,
    MOST_GROUPS,
    GroupValue,
    too_many_groups,
)
from forklore.sim.engine.loading.rulebook import Rulebook

_RunNumbers: TypeAlias = NDArray[np.intp]


class Totals:
    """The tallies of some of the runs. `first` is the number of the earliest."""

    def __init__(self, start: StartingPoint) -> None:
        self._start = start
        self.tallies = {name: start.tally(name) for name in start.metrics}
        self.rates = {name: rates_of(name, [start]) for name in start.quotients}
        self.runs = 0
        self.first: int | None = None

    def add(self, values: Column, runs: int | _RunNumbers) -> None:
        """`runs` are as a `Tally` takes them."""
        if not len(values):
            return
        self.first = self.first if self.runs else int(np.min(runs))
        self.runs += len(values)
        for tally, column in zip(self.tallies.values(), values.T, strict=False):
            tally.add(column, runs)
        for name, rates in self.rates.items():
            rates.add(self._start.parts_in(values, name))


class Groups:
    """`met` has the runs that meet the condition, which with none is all of them."""

    def __init__(self, start: StartingPoint) -> None:
        self._start = start
        self._at = {column: start.columns.index(column) for column in start.asked.texts}
        self._by = Rulebook.of(start.world).metrics.asked.get(BY)
        self._groups: dict[float, Totals] = {}
        self.met = Totals(start)

    def add(self, values: Column, first: int) -> tuple[Column, _RunNumbers]:
        """Count the runs from `first` on. It gives back those that meet the condition."""
        runs = np.arange(first, first + len(values))
        if GIVEN in self._at:
            holds = np.nan_to_num(values[:, self._at[GIVEN]]) != 0
            values, runs = values[holds], runs[holds]
        self.met.add(values, runs)
        if self._by:
            self._sort(values, runs)
        return values, runs

    def _sort(self, values: Column, runs: _RunNumbers) -> None:
        keys = np.nan_to_num(values[:, self._at[BY]], nan=inf)  # unlike NaN, it equals itself
        distinct = np.unique(keys).tolist()
        if len(self._groups.keys() | distinct) > MOST_GROUPS:
            raise too_many_groups()
        for key in distinct:
            if key not in self._groups:
                self._groups[key] = Totals(self._start)
            self._groups[key].add(values[keys == key], runs[keys == key])

    def __iter__(self) -> Iterator[tuple[GroupValue, Totals]]:
        """Lowest first."""
        return ((self._value(key), self._groups[key]) for key in sorted(self._groups))

    def value_in(self, row: Column) -> GroupValue:
        """Of one run's group."""
        return self._value(float(row[self._at[BY]]))

    def _value(self, key: float) -> GroupValue:
        assert self._by
        return self._by.value_of(None if key == inf or isnan(key) else key)
