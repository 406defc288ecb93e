"""P-values for the tests of dice, accurate in the far tails, which a table of many dice needs."""

from collections.abc import Sequence
from itertools import pairwise
from math import erfc, exp, log, sinh, sqrt
from typing import NamedTuple

_FEWEST_EXPECTED = 5
_HALVINGS = 16


class Throws(NamedTuple):
    """So many independent throws, each of which scores one of `values`, with these chances."""

    times: int
    values: Sequence[float]
    chances: Sequence[float]

    def negated(self) -> "Throws":
        return self._replace(values=[-value for value in self.values])


def at_least(total: float, throws: Sequence[Throws]) -> float:
    """The chance of this total or more, by the saddlepoint, which unlike the normal curve holds for
    rare faces and lopsided dice.
    """
    step = min(b - a for one in throws for a, b in pairwise(sorted(set(one.values))))
    edge = total - step / 2
    _, mean, variance = _tilted(0, throws)
    if (z := (edge - mean) / sqrt(variance)) < 1:  # so near the middle, the normal curve will do
        return _above(z)
    low, high = 0.0, z / sqrt(variance)
    while _tilted(high, throws)[1] < edge:
        low, high = high, 2 * high
    for _ in range(_HALVINGS):
        tilt = (low + high) / 2
        cumulant, mean, variance = _tilted(tilt, throws)
        low, high = (tilt, high) if mean < edge else (low, tilt)
    w = sqrt(2 * (tilt * edge - cumulant))
    u = 2 * sinh(tilt * step / 2) / step * sqrt(variance)
    return _above(w + log(u / w) / w)


def _tilted(tilt: float, throws: Sequence[Throws]) -> tuple[float, float, float]:
    """The total's cumulant generating function, and its first two derivatives."""
    cumulant = mean = variance = 0.0
    for times, values, chances in throws:
        top = max(values)
        weighed = [(v, p * exp(tilt * (v - top))) for v, p in zip(values, chances, strict=True)]
        whole = sum(weight for _, weight in weighed)
        middle = sum(value * weight for value, weight in weighed) / whole
        cumulant += times * (tilt * top + log(whole))
        mean += times * middle
        variance += times * sum((value - middle) ** 2 * weight for value, weight in weighed) / whole
    return cumulant, mean, variance


def _above(z: float) -> float:
    return erfc(z / sqrt(2)) / 2


def g_test(counts: Sequence[int], chances: Sequence[float], missing: int = 0) -> float:
    """The chance of counts this far from their odds: a G-test, with Williams's correction.

    The `missing` throws are put wherever they make the counts look most even.
    """
    from scipy.special import chdtrc

    size = sum(counts) + missing
    seen, expected = [0], [0.0]
    for count, chance in zip(counts, chances, strict=True):
        if expected[-1] > _FEWEST_EXPECTED - 1e-9:
            seen.append(0)
            expected.append(0)
        seen[-1] += count
        expected[-1] += chance * size
    if len(seen) > 1 and expected[-1] < _FEWEST_EXPECTED - 1e-9:
        seen[-2:], expected[-2:] = [sum(seen[-2:])], [sum(expected[-2:])]
    if (freedom := len(seen) - 1) == 0:
        return 1
    for _ in range(missing):
        seen[min(range(len(seen)), key=lambda at: (seen[at] + 0.5) / expected[at])] += 1
    g = 2 * sum(n * log(n / due) for n, due in zip(seen, expected, strict=True) if n)
    williams = 1 + (sum(size / due for due in expected) - 1) / (6 * size * freedom)
    return float(chdtrc(freedom, max(g, 0) / williams))


def runs_test(runs: int, highs: int, lows: int) -> tuple[float, float]:
    """The chances that highs and lows, shuffled, fall in at most and in at least so many runs."""
    import numpy as np
    from scipy.special import gammaln

    if not highs or not lows:
        return 1, 1
    counts = np.arange(2, highs + lows + 1)
    fewer, more = counts // 2, (counts + 1) // 2

    def cuts(things: int, pieces: "np.ndarray") -> "np.ndarray":
        """The log of how many ways there are to cut a row into pieces."""
        ways = gammaln(things) - gammaln(pieces) - gammaln(np.maximum(things - pieces + 1, 0))
        return np.asarray(ways)

    orders = gammaln(highs + lows + 1) - gammaln(highs + 1) - gammaln(lows + 1)
    chances = np.exp(cuts(highs, fewer) + cuts(lows, more) - orders)
    chances += np.exp(cuts(highs, more) + cuts(lows, fewer) - orders)
    return float(chances[counts <= runs].sum()), float(chances[counts >= runs].sum())
