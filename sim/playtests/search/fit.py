"""Fitting a short list of rules to scored samples of one choice.

A rule is grown a test at a time, as a tree's branch is, but each test is placed where it adds most
to the score. A library's trees would place it where the halves are purest, which is elsewhere.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations
from math import sqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forklore.sim.analysis.statistics.tally import Column
from forklore.sim.playtests.search.features import FAILED
from forklore.sim.playtests.search.samples import Sample
from forklore.sim.playtests.search.strategy import AT_RANDOM, Feature, Line, Lines, Test, tidied

_MOST_TESTS = 3
_MOST_BOUNDS = 63
_MOST_NAMED = 8
_MOST_PAIRED = 8
_HARMFUL = 2.5
"""A test must cut away what is this many standard errors below nothing."""
_PER_COST = 0.25
"""The standard errors by which a feature must beat one that is a step easier to read."""


def certainty(gains: Column) -> float:
    """By how many standard errors their sum is above nothing."""
    return float(gains.sum() / sqrt(squares)) if (squares := np.square(gains).sum()) else 0.0


class ScoredSamples:
    """Arrays with a row for each sample and a column for each of its options."""

    most_rankings = 4

    def __init__(
        self, samples: Sequence[Sample], features: Sequence[Feature], by_name: bool
    ) -> None:
        sizes = np.array([len(one.options) for one in samples])
        self.is_open = np.arange(sizes.max()) < sizes[:, np.newaxis]
        self.names = self._spread([name for one in samples for name in one.options], "")
        self.odds = self._spread([odds for one in samples for odds in one.odds], 0.0)
        self.scores = self._spread([score for one in samples for score in one.scores], 0.0)
        self._by_name = by_name
        self._columns = _useful(features, np.concatenate([one.features for one in samples]))
        self._features = list(self._columns)
        self._bounds = [_bounds(column) for column in self._columns.values()]
        self._bins = self._binned()
        self._spread_out: dict[Feature, NDArray[np.float32]] = {}

    @property
    def as_played(self) -> Column:
        """Each sample's score under the strategy that it was played by."""
        scores: Column = np.sum(self.odds * self.scores, axis=1)
        return scores

    def played(self, lines: Lines, otherwise: Column) -> Column:
        """Each sample's score under these rules."""
        for line in reversed(lines):
            picks = self._picks(line)
            otherwise = np.where(picks.any(axis=1), (picks * self.scores).sum(axis=1), otherwise)
        return otherwise

    def additions(self, base: Column, most: int) -> Iterator[Lines]:
        """Rules to put before those that score `base`: the best two alone, then longer lists."""
        lines: Lines = ()
        while len(lines) < most and (better := self._improvements(base)):
            if not lines:
                yield from ((line,) for line in better[1:2])
            lines, base = (better[0], *lines), self.played((better[0],), base)
            yield lines

    def fresh_starts(self, most: int) -> Iterator[Lines]:
        """Lists that owe nothing to the strategy so far: a plain rule, and then its exceptions."""
        base = self.played(AT_RANDOM, self.as_played)
        plain = sorted(self._plain(base), key=lambda line: -self.played((line,), base).sum())
        yield from ((line,) for line in plain[:2])
        for added in self.additions(self.played((plain[0],), base), most):
            yield tidied((*added, plain[0]))

    def _improvements(self, base: Column) -> list[Line]:
        """The best first."""
        worth, plain = {}, self._plain(base)
        grown = [self._grown(line, base) for line in plain]
        # The last only says which options will do, so a ranking may then pick among them.
        grown += [line._replace(tests=grown[-1].tests) for line in plain if line.by]
        for line in grown:
            gains = self.played((line,), base) - base
            if certainty(gains) > 1:
                cost = len(line.tests) + (line.by.cost if line.by else 0)
                worth[line] = gains.sum() * (1 - (1 + _PER_COST * cost) / certainty(gains))
        return sorted(worth, key=lambda line: -worth[line])

    def _plain(self, base: Column) -> list[Line]:
        """Rules with no tests: a named option, the highest or lowest of something, or any."""
        common = Counter(self.names[self.is_open].tolist()).most_common(_MOST_NAMED)
        named = [Line(take=name) for name, _ in common if self._by_name]
        ranked = [
            Line(by=feature, is_highest=is_highest)
            for feature in self._features
            if self._tells_apart(feature)
            for is_highest in (True, False)
        ]

        def worth(line: Line) -> float:
            gains = self.played((line,), base) - base
            assert line.by
            return float(gains.sum() - _PER_COST * line.by.cost * np.linalg.norm(gains))

        # Many features rank alike, and the first of them is the easiest to read.
        distinct: dict[bytes, Line] = {}
        for line in ranked:
            distinct.setdefault(self._picks(line).tobytes(), line)
        best = sorted(distinct.values(), key=worth, reverse=True)[: self.most_rankings]
        return [*named, *best, Line()]

    def _grown(self, line: Line, base: Column) -> Line:
        gains = self.played((line,), base) - base
        while len(line.tests) < _MOST_TESTS and (test := self._best_test(line, base)):
            narrower = line._replace(tests=_with(line.tests, test))
            after = self.played((narrower,), base) - base
            if certainty(after - gains) < _HARMFUL:
                break
            line, gains = narrower, after
        return line

    def _best_test(self, line: Line, base: Column) -> Test | None:
        gains = (self._picks(line) * (self.scores - base[:, np.newaxis]))[self.is_open]
        rows, count = np.flatnonzero(gains), len(self._features)
        if not (len(rows) and count):
            return None
        bins, shape = self._bins[rows].ravel(), (count, _MOST_BOUNDS + 2)

        def sides(weights: Column) -> NDArray[np.float64]:
            """Their sums up to each bound and above it. The last bin has what lacks a value."""
            summed = np.bincount(bins, np.repeat(weights, count), shape[0] * shape[1])
            up_to = summed.reshape(shape)[:, :-1].cumsum(axis=1)
            return np.stack([up_to, up_to[:, -1:] - up_to], axis=2)

        caution = _PER_COST * (1 + np.array([one.cost for one in self._features]))
        errors = np.sqrt(np.maximum(sides(np.square(gains[rows])), 0))
        worth = sides(gains[rows]) - caution[:, np.newaxis, np.newaxis] * errors
        for at, bounds in enumerate(self._bounds):
            worth[at, len(bounds) :] = -np.inf
        at, bound, is_floor = map(int, np.unravel_index(worth.argmax(), worth.shape))
        if worth.max() <= 0:
            return None
        return Test(self._features[at], bool(is_floor), int(self._bounds[at][bound]) + is_floor)

    def _picks(self, line: Line) -> NDArray[np.float64]:
        """The chance that the rule takes each option. It is all 0 where the rule fits none."""
        fits = self.is_open if line.take is None else self.names == line.take
        for feature, is_floor, bound in line.tests:
            values = self._values(feature)
            fits = fits & (values >= bound if is_floor else values <= bound)
        if line.by:
            values = self._values(line.by) * (1 if line.is_highest else -1)
            fits = fits & ~np.isnan(values)
            values = np.where(fits, values, -np.inf)
            fits = fits & (values == values.max(axis=1, keepdims=True))
        shares: NDArray[np.float64] = fits / np.maximum(fits.sum(axis=1, keepdims=True), 1)
        return shares

    def _tells_apart(self, feature: Feature) -> bool:
        values = self._values(feature)
        return bool((np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)).any())

    def _values(self, feature: Feature) -> NDArray[np.float32]:
        if feature not in self._spread_out:
            self._spread_out[feature] = self._spread(self._columns[feature], np.nan)
        return self._spread_out[feature]

    def _spread(self, values: object, padding: object) -> NDArray[Any]:
        flat = np.asarray(values)
        spread = np.full(self.is_open.shape, padding, flat.dtype)
        spread[self.is_open] = flat
        return spread

    def _binned(self) -> NDArray[np.intp]:
        bins = np.empty((self.is_open.sum(), len(self._features)), np.intp)
        for at, (column, bounds) in enumerate(
            zip(self._columns.values(), self._bounds, strict=True)
        ):
            own = np.where(np.isnan(column), _MOST_BOUNDS + 1, np.searchsorted(bounds, column))
            bins[:, at] = own + at * (_MOST_BOUNDS + 2)
        return bins


def _with(tests: tuple[Test, ...], new: Test) -> tuple[Test, ...]:
    """A tighter bound replaces a looser one."""
    return (*(old for old in tests if old[:2] != new[:2]), new)


def _useful(
    features: Sequence[Feature], values: NDArray[np.float32]
) -> dict[Feature, NDArray[np.float32]]:
    """Those that vary and differ, and the sums and differences of the plainest."""
    kept: dict[bytes, tuple[Feature, NDArray[np.float32]]] = {}

    def offer(feature: Feature, column: NDArray[np.float32]) -> None:
        known = column[~np.isnan(column)]
        if len(known) and known.min() < known.max() < FAILED:
            kept.setdefault((column - known.min()).tobytes(), (feature, column))

    for feature, column in zip(features, values.T, strict=True):
        offer(feature, np.ascontiguousarray(column))
    numbers = [one for one in kept.values() if one[0].kind != "yes or no" and one[0].cost < 2]
    # The larger comes first, so that most differences are above 0.
    numbers = sorted(numbers[:_MOST_PAIRED], key=lambda one: -np.nanmean(one[1]))
    for (a, left), (b, right) in combinations(numbers, 2):
        guards, cost = (*a.guards, *b.guards), 2 + a.cost + b.cost
        for sign, word, column in (("+", "plus", left + right), ("-", "less", left - right)):
            text, noun = f"{a.text} {sign} {b.text}", f"{a.words} {word} {b.words}"
            offer(Feature(text, noun, guards=guards, cost=cost), column)
    return dict(kept.values())


def _bounds(column: NDArray[np.float32]) -> NDArray[np.float32]:
    """Whole numbers, after each of which a test may cut."""
    known = np.floor(column[~np.isnan(column)])
    bounds = np.unique(known)[:-1]
    if len(bounds) > _MOST_BOUNDS:
        bounds = np.unique(np.quantile(known, np.linspace(0, 1, _MOST_BOUNDS), method="lower"))
    return bounds
