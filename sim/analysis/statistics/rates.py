"""Pooled rates: a quotient's tops over its bottoms, for all the runs together."""

from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import chain
from math import fsum, hypot, inf, isfinite, sqrt
from operator import truediv
from typing import Any, Literal, TypeAlias

import numpy as np
from attrs import field, frozen

from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.intervals import Estimate
from forklore.sim.analysis.statistics.tally import (
    HANDFUL,
    UNLIMITED,
    Column,
    Limits,
    Tally,
    as_a_share,
)

_ROUNDING = 1e-9

Average: TypeAlias = Literal["pooled", "mean run"]


@frozen(kw_only=True)
class Pooled:
    """The sum of the tops over the sum of the bottoms, and its 95% interval."""

    mean: float
    ci: tuple[float, float]


def if_quotient() -> Any:
    """A result's `pooled` or `average`, which JSON has only for a rate."""
    return field(default=None, metadata={"json": "if set"})


def if_unpooled() -> Any:
    """A result's `unpooled`: it has a rate in it, but its only figure is the mean run's."""
    return field(default=False, metadata={"json": "if set"})


def rate_of(totals: Sequence[Any]) -> float | None:
    """Given the top and the bottom of each term, added up over the runs."""
    tops, bottoms = totals[::2], totals[1::2]
    return float(sum(map(truediv, tops, bottoms))) if all(bottoms) else None


class Rates:
    """How often each top and bottom came up. With two sides, a row has those of both on one seed.

    A run in which the top or the bottom itself has no value adds nothing to either. `step` is
    how far one more hit moves the top, and no side's rate can lie beyond the `limits`.
    """

    def __init__(self, *sides: Column, step: float = 1.0, limits: Limits = UNLIMITED) -> None:
        self._step, self._limits = step, limits
        self._rows, self._counts = np.empty((0, 0)), np.empty(0)
        self._terms: list[_Term] = []
        if sides:
            self.add(*sides)

    def add(self, *sides: Column) -> None:
        """Each side has a row for each run: the top and the bottom of each of its terms."""
        width = max(side.shape[1] for side in sides)
        # A side with fewer terms than the other gets more of 0 / 1.
        extras = (np.tile([0, 1], (len(side), (width - side.shape[1]) // 2)) for side in sides)
        new = np.nan_to_num(np.hstack([*chain(*zip(sides, extras, strict=True))]))
        rows = np.concatenate([self._rows.reshape(-1, new.shape[1]), new])
        order = np.lexsort(rows.T)
        rows, counts = rows[order], np.append(self._counts, np.ones(len(new)))[order]
        firsts = np.flatnonzero(np.append(True, (rows[1:] != rows[:-1]).any(axis=1)))
        self._rows, self._counts = rows[firsts], np.add.reduceat(counts, firsts)
        by_term = self._rows.reshape(len(firsts), len(sides), -1, 2).transpose(2, 1, 3, 0)
        self._terms = [_Term(parts, self._counts, self._step) for parts in by_term]

    def pooled(self, is_certain: bool = False) -> Pooled | None:
        if not (found := self.estimate(intervals.ALPHA)):
            return None
        return Pooled(mean=found.value, ci=(found.value,) * 2 if is_certain else found.ci)

    def estimate(self, alpha: float, side: int = 0) -> Estimate | None:
        """None if the bottoms add up to 0."""
        if not self._has_a_value(side):
            return None
        is_a_sum = len(self._terms) > 1
        each = [term.estimate(alpha / len(self._terms), side, is_a_sum) for term in self._terms]
        is_sparse = is_a_sum and any(term.usuals[side] for term in self._terms)
        return self._sum(each, self._pulls(side), is_sparse, alpha).within(self._limits_of(side))

    def difference(self, alpha: float) -> Estimate | None:
        """The second side's rate less the first's."""
        if not (self._has_a_value(0) and self._has_a_value(1)):
            return None
        is_a_sum = len(self._terms) > 1
        each = [term.difference(alpha / len(self._terms), is_a_sum) for term in self._terms]
        is_sparse = is_a_sum and any(term.seldom_differs for term in self._terms)
        found = self._sum(each, self._pulls(1) - self._pulls(0), is_sparse, alpha)
        return found.within(intervals.gap(self._limits_of(0), self._limits_of(1)))

    def tallies(self, side: int = 0) -> list[Tally]:
        """Of the top and the bottom of each term. There are none if the rate has no value."""
        terms = self._terms if self._has_a_value(side) else ()
        return [term.tally(part) for term in terms for part in term.parts[side]]

    def variance_ratio(self) -> float | None:
        """As a `Contrast` has it."""
        a, b = self._pulls(0), self._pulls(1)
        paired = (b - a) ** 2 @ self._counts
        return float((a**2 + b**2) @ self._counts / paired) if paired else None

    def _has_a_value(self, side: int) -> bool:
        return bool(self._terms) and all(term.mean(term.parts[side, 1]) for term in self._terms)

    def _pulls(self, side: int) -> Column:
        return reduce(np.add, (term.pulls(side) for term in self._terms))

    def _sum(self, each: list[Estimate], pulls: Column, is_sparse: bool, alpha: float) -> Estimate:
        """The terms' own intervals, added up, hold however few runs there are to go by."""
        total = Estimate(*map(fsum, zip(*each, strict=True)))
        if len(each) == 1 or is_sparse or not isfinite(total.high - total.low):
            return total
        return _around(total.value, intervals.mean(self._terms[0].tally(pulls), alpha, signed=True))

    def _limits_of(self, side: int) -> Limits:
        """As a `Tally` has them for its mean. A top over no bottom lies beyond any limit."""
        for tops, bottoms in (term.parts[side] for term in self._terms):
            if tops[bottoms == 0].any():
                return UNLIMITED
        is_within = (tops >= 0) & (tops <= self._step * bottoms * (1 + _ROUNDING))
        is_share = is_within.all() and self._counts[bottoms != 0].sum() >= HANDFUL
        is_share = is_share and len(self._terms) == 1
        return as_a_share(self._limits, self._step) if is_share else self._limits


@frozen(eq=False)
class _Term:
    """One quotient. For each side, `parts` has its tops and its bottoms, which do not add up to 0."""

    parts: Column
    counts: Column
    step: float

    def rate(self, side: int) -> float:
        top, bottom = (self.parts[side] * self.counts).sum(axis=1)
        return float(top / bottom)

    def estimate(self, alpha: float, side: int, signed: bool) -> Estimate:
        """`signed` says that it could lie below 0, though no run does."""
        (tops, bottoms), rate = self.parts[side], self.rate(side)
        if (bottoms == bottoms[0]).all():
            return intervals.mean(self.tally(tops / bottoms), alpha, signed)._replace(value=rate)
        usual, excess = self.usuals[side] or (rate, self.tally(tops - rate * bottoms))
        found = _around(rate, self._over(excess, bottoms, rate - usual, alpha))
        return found if signed or self.parts[side].min() < 0 else found.within((0, inf))

    def difference(self, alpha: float, signed: bool) -> Estimate:
        delta = self.rate(1) - self.rate(0)
        if intervals.seldom_varies(self._moved):
            return _around(delta, self._over(self._moved, self.parts[1, 1], delta, alpha))
        if any(self.usuals):
            return self.estimate(alpha / 2, 1, signed).minus(self.estimate(alpha / 2, 0, signed))
        pulls = self.tally(self.pulls(1) - self.pulls(0))
        return _around(delta, intervals.mean(pulls, alpha, signed=True))

    @property
    def seldom_differs(self) -> bool:
        """Between the sides, or between the runs of either."""
        return intervals.seldom_varies(self._moved) or any(self.usuals)

    def mean(self, values: Column) -> float:
        return float((values * self.counts).sum() / self.counts.sum())

    def tally(self, values: Column, step: float | None = None) -> Tally:
        distinct, which = np.unique(values, return_inverse=True)
        counts = np.bincount(which, self.counts).astype(int)
        return Tally(dict(zip(distinct.tolist(), counts.tolist(), strict=True)), step or self.step)

    def pulls(self, side: int) -> Column:
        """How far each run pulls the rate. It errs by about their mean (the delta method)."""
        tops, bottoms = self.parts[side]
        pulls: Column = (tops - self.rate(side) * bottoms) / self.mean(bottoms)
        return pulls

    @cached_property
    def usuals(self) -> list[tuple[float, Tally] | None]:
        return [*map(self._about_usual, range(len(self.parts)))]

    def _about_usual(self, side: int) -> tuple[float, Tally] | None:
        """If nearly all runs have one ratio, that ratio, and what each top has beyond it."""
        tops, bottoms = self.parts[side]
        ratios = np.divide(tops, bottoms, out=np.full(len(tops), np.nan), where=bottoms != 0)
        distinct, which = np.unique(ratios, return_inverse=True)
        usual = float(distinct[np.argmax(np.bincount(which, self.counts * (bottoms != 0)))])
        excess = self.tally(np.where(ratios == usual, 0, tops - usual * bottoms))
        return (usual, excess) if intervals.seldom_varies(excess) else None

    @cached_property
    def _moved(self) -> Tally:
        """What each top gains on the second side, beyond what its bottom's change would give."""
        tops, bottoms = self.parts[1] - self.parts[0]
        return self.tally(tops - self.rate(0) * bottoms)

    def _over(self, excess: Tally, bottoms: Column, value: float, alpha: float) -> Estimate:
        """How far `value`, the mean excess over the mean bottom, may be out on each side. As in
        Fieller's interval, a bottom that is itself unsure widens it.
        """
        top = intervals.mean(excess, alpha, signed=True)
        bottom = intervals.mean(self.tally(bottoms * np.sign(self.mean(bottoms)), step=1), alpha)
        uncertainty = 1 - bottom.low / bottom.value
        if uncertainty >= 1:
            return Estimate(0.0, -inf, inf)
        below, above = (
            hypot(reach / bottom.value, value * uncertainty) / sqrt(1 - uncertainty**2)
            for reach in (top.value - top.low, top.high - top.value)
        )
        is_turned = self.mean(bottoms) < 0
        return Estimate(0.0, -above, below) if is_turned else Estimate(0.0, -below, above)


def _around(value: float, error: Estimate) -> Estimate:
    return Estimate(value, value + error.low, value + error.high)
