"""Pooled rates: a quotient's tops over its bottoms, for all the runs together."""

from math import hypot, inf, sqrt
from typing import Any

import numpy as np
from attrs import field, frozen

from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.intervals import Estimate
from forklore.sim.analysis.statistics.tally import UNLIMITED, Column, Limits, Tally


@frozen(kw_only=True)
class Pooled:
    """The sum of the tops over the sum of the bottoms, and its 95% interval."""

    mean: float
    ci: tuple[float, float]


def if_quotient() -> Any:
    """A result's `pooled`, which JSON has only for a quotient."""
    return field(default=None, metadata={"json": "if set"})


class Rates:
    """How often each top and bottom came up. With two sides, a row has those of both on one seed.

    A run in which the top or the bottom itself has no value adds nothing to either. `step` is
    how far one more hit moves the top, and no side's rate can lie beyond the `limits`.
    """

    def __init__(self, *sides: Column, step: float = 1.0, limits: Limits = UNLIMITED) -> None:
        self._step, self._limits = step, limits
        self._rows, self._counts = np.empty((0, 0)), np.empty(0)
        if sides:
            self.add(*sides)

    def add(self, *sides: Column) -> None:
        """Each side has a row for each run: its top, and its bottom."""
        new = np.nan_to_num(np.hstack(sides))
        rows = np.concatenate([self._rows.reshape(-1, new.shape[1]), new])
        order = np.lexsort(rows.T)
        rows, counts = rows[order], np.append(self._counts, np.ones(len(new)))[order]
        firsts = np.flatnonzero(np.append(True, (rows[1:] != rows[:-1]).any(axis=1)))
        self._rows, self._counts = rows[firsts], np.add.reduceat(counts, firsts)

    def pooled(self, is_certain: bool = False) -> Pooled | None:
        if not (found := self.estimate(intervals.ALPHA)):
            return None
        return Pooled(mean=found.value, ci=(found.value,) * 2 if is_certain else found.ci)

    def estimate(self, alpha: float, side: int = 0) -> Estimate | None:
        """None if the bottoms add up to 0."""
        found = self._estimate(alpha, side)
        return found and found.within(self._limits)

    def difference(self, alpha: float) -> Estimate | None:
        """The second side's rate less the first's."""
        found = self._difference(alpha)
        return found and found.within(intervals.gap(self._limits, self._limits))

    def _estimate(self, alpha: float, side: int) -> Estimate | None:
        tops, bottoms = self._side(side)
        if not self._mean(bottoms):
            return None
        rate = self._mean(tops) / self._mean(bottoms)
        if (bottoms == bottoms[0]).all():
            return intervals.mean(self._tally(tops / bottoms), alpha)._replace(value=rate)
        usual, excess = self._about_usual(side) or (rate, self._tally(tops - rate * bottoms))
        found = self._over(excess, bottoms, rate - usual, alpha)
        is_never_negative = min(tops.min(), bottoms.min()) >= 0
        low = max(rate + found.low, 0.0 if is_never_negative else -inf)
        return Estimate(rate, low, rate + found.high)

    def _difference(self, alpha: float) -> Estimate | None:
        a, b = self.estimate(alpha / 2, 0), self.estimate(alpha / 2, 1)
        if not (a and b):
            return None
        (tops, bottoms), (new_tops, new_bottoms) = self._side(0), self._side(1)
        delta = b.value - a.value
        moved = self._tally(new_tops - tops - a.value * (new_bottoms - bottoms))
        if intervals.seldom_varies(moved):
            found = self._over(moved, new_bottoms, delta, alpha)
            return Estimate(delta, delta + found.low, delta + found.high)
        if self._about_usual(0) or self._about_usual(1):
            return b.minus(a)
        pulls = self._tally(self._pulls(1) - self._pulls(0))
        found = intervals.mean(pulls, alpha, signed=True)
        return Estimate(delta, delta + found.low, delta + found.high)

    def variance_ratio(self) -> float | None:
        """As a `Contrast` has it."""
        a, b = self._pulls(0), self._pulls(1)
        paired = self._mean((b - a) ** 2)
        return self._mean(a**2 + b**2) / paired if paired else None

    def _side(self, side: int) -> tuple[Column, Column]:
        return self._rows[:, 2 * side], self._rows[:, 2 * side + 1]

    def _mean(self, values: Column) -> float:
        return float((values * self._counts).sum() / self._counts.sum())

    def _tally(self, values: Column, step: float | None = None) -> Tally:
        distinct, which = np.unique(values, return_inverse=True)
        counts = np.bincount(which, self._counts).astype(int)
        return Tally(dict(zip(distinct.tolist(), counts.tolist(), strict=True)), step or self._step)

    def _pulls(self, side: int) -> Column:
        """How far each run pulls the rate. It errs by about their mean (the delta method)."""
        tops, bottoms = self._side(side)
        return (tops - self._mean(tops) / self._mean(bottoms) * bottoms) / self._mean(bottoms)

    def _about_usual(self, side: int) -> tuple[float, Tally] | None:
        """If nearly all runs have one ratio, that ratio, and what each top has beyond it."""
        tops, bottoms = self._side(side)
        ratios = np.divide(tops, bottoms, out=np.full(len(tops), np.nan), where=bottoms != 0)
        distinct, which = np.unique(ratios, return_inverse=True)
        usual = float(distinct[np.argmax(np.bincount(which, self._counts * (bottoms != 0)))])
        excess = self._tally(np.where(ratios == usual, 0, tops - usual * bottoms))
        return (usual, excess) if intervals.seldom_varies(excess) else None

    def _over(self, excess: Tally, bottoms: Column, value: float, alpha: float) -> Estimate:
        """How far `value`, the mean excess over the mean bottom, may be out on each side. As in
        Fieller's interval, a bottom that is itself unsure widens it.
        """
        top = intervals.mean(excess, alpha, signed=True)
        bottom = intervals.mean(self._tally(bottoms * np.sign(self._mean(bottoms)), step=1), alpha)
        uncertainty = 1 - bottom.low / bottom.value
        if uncertainty >= 1:
            return Estimate(0.0, -inf, inf)
        below, above = (
            hypot(reach / bottom.value, value * uncertainty) / sqrt(1 - uncertainty**2)
            for reach in (top.value - top.low, top.high - top.value)
        )
        is_turned = self._mean(bottoms) < 0
        return Estimate(0.0, -above, below) if is_turned else Estimate(0.0, -below, above)
