"""What else differs between the runs that end high and those that end low."""

from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate
from math import inf, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.explanations.profile.cells import (
    AMOUNTS,
    Counted,
    Floats,
    Link,
    Sums,
    variance,
)
from forklore.sim.analysis.statistics.intervals import ALPHA
from forklore.sim.engine.loading.rulebook import Rulebook

FEWEST_RUNS = 20
_MOST_RUNS, _MOST_SIGNS = 10_000, 30
_ROUNDING = 1e-9
_LEAST_SIZE = 0.1
"""In standard deviations. Enough runs would show any difference at all."""


class Split(NamedTuple):
    """A run ends high if its metric is `above` one value, and `at_most` another."""

    metric: str
    above: float
    at_most: float = inf

    @classmethod
    def most_even(cls, metric: str, counts: Mapping[float, int]) -> "Split | None":
        """Given how many runs had each value, lowest first. None if all are alike."""
        half, at_most = sum(counts.values()) / 2, accumulate(counts.values())
        cuts = [(abs(runs - half), value) for value, runs in zip(counts, at_most, strict=True)]
        return cls(metric, min(cuts[:-1])[1]) if cuts[1:] else None

    def sides(self, ends: Floats) -> list[NDArray[np.bool_]]:
        """Which runs end low, and which high. One with no value does neither."""
        is_high = (self.above < ends) & (ends <= self.at_most)
        return [~is_high & ~np.isnan(ends), is_high]


@frozen(kw_only=True)
class Sign:
    """Its mean in the runs that end `high` and in those that end `low`. `label` is it in words."""

    name: str
    label: str
    high: float
    low: float


class Ends:
    """Sums for the low runs and the high ones, by link and by the scenario's own metrics.

    A metric's second amount is whether it has a value.
    """

    def __init__(self) -> None:
        self.runs = [0, 0]
        self.sums = (Sums[Link | str](), Sums[Link | str]())

    def add(
        self,
        split: Split,
        start: StartingPoint,
        runs: NDArray[np.intp],
        counted: Counted,
        values: Floats,
    ) -> None:
        if not len(early := np.flatnonzero(runs < _MOST_RUNS)):
            return
        links, amounts = counted.among(early).by([chain[-1] for chain in counted.chains])
        names = [
            name for name in Rulebook.of(start.world).top_level.metrics if name != split.metric
        ]
        own = values[early][:, [start.metrics.index(name) for name in names]]
        metrics = np.dstack([np.nan_to_num(own), ~np.isnan(own), np.zeros_like(own)])
        ends = start.column_in(values, split.metric)[early]
        for side, which in enumerate(split.sides(ends)):
            self.runs[side] += int(which.sum())
            self.sums[side].add([*links, *names], np.hstack([amounts[which], metrics[which]]))

    def merge(self, other: "Ends") -> None:
        for side in (0, 1):
            self.runs[side] += other.runs[side]
            self.sums[side].merge(other.sums[side])

    def signs(self, named: Callable[[Link | str, int], tuple[str, str]]) -> tuple[Sign, ...]:
        """The largest first, of those that chance would seldom give among so many. `named` gives
        the name and the label of an amount.

        One that never varies on a side comes last. It mostly says the outcome over again.
        """
        keys = sorted({*self.sums[0], *self.sums[1]}, key=str)
        beyond = NormalDist().inv_cdf(1 - ALPHA / 2 / max(1, len(keys) * AMOUNTS))
        largest = (max(self._clear(key, beyond), default=None) for key in keys)
        found = [(one, key) for one, key in zip(largest, keys, strict=True) if one]
        signs = []
        found.sort(key=lambda one: (not one[0][-1], -one[0][0]))
        for (_, which, low, high, _), key in found[:_MOST_SIGNS]:
            name, label = named(key, -which)
            signs.append(Sign(name=name, label=label, high=high, low=low))
        return tuple(signs)

    def _clear(
        self, key: Link | str, beyond: float
    ) -> Iterator[tuple[float, int, float, float, bool]]:
        """Each amount that differs: its size, minus its number, its two means, and whether it
        varies on both sides.
        """
        sides = [sums[key] for sums in self.sums]
        runs = [int(one[0, 1]) for one in sides] if isinstance(key, str) else self.runs
        if min(runs) < FEWEST_RUNS:
            return
        together = variance(sides[0] + sides[1], sum(runs))
        within = variance(sides[0], runs[0]), variance(sides[1], runs[1])
        apart = within[0] / runs[0] + within[1] / runs[1]
        for which in range(1 if isinstance(key, str) else AMOUNTS):
            # A metric may be a fraction, whose sums do depend on their order in the last digits.
            low, high = (float(f"{sides[side][0, which] / runs[side]:.9g}") for side in (0, 1))
            gap, sd = abs(high - low), sqrt(together[which])
            error = max(sqrt(apart[which]), sd * sqrt(1 / runs[0] + 1 / runs[1]))
            if sd and gap > max(beyond * error, _LEAST_SIZE * sd):
                varies = all(one[which] > _ROUNDING * together[which] for one in within)
                yield round(gap / sd, 6), -which, low, high, varies
