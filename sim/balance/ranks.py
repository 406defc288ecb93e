"""Which of several scenarios does best on the same luck, and which are too close to call."""

from collections.abc import Callable, Mapping
from math import comb
from typing import Any, NamedTuple

from forklore.sim.analysis.statistics.intervals import ALPHA, Estimate


class SolvedMean(NamedTuple):
    mean: float
    error: float

    def minus(self, other: "SolvedMean", alpha: float) -> Estimate:
        gap, error = self.mean - other.mean, self.error + other.error
        return Estimate(gap, gap - error, gap + error)


class Standing(NamedTuple):
    """`close_to` has the ranks, of the best and the one just above, that it is not clearly behind."""

    rank: int
    close_to: tuple[int, ...]


def standings(
    means: Mapping[int, float],
    lots: Mapping[int, Any],
    lower_is_better: bool,
    widen: Callable[[Estimate, int, int, float], Estimate] = lambda gap, *_: gap,
) -> dict[int, Standing]:
    """Which pairs are compared depends on the luck, so the error rate is shared among all that
    might have been. `widen` is given a gap, one of its two points, that one's sign and the rate.
    """
    order = sorted(means, key=means.__getitem__, reverse=not lower_is_better)
    alpha = ALPHA / max(1, comb(len(order), 2))

    def are_close(a: int, b: int) -> bool:
        gap = lots[b].minus(lots[a], alpha) if type(lots[a]) is type(lots[b]) else None
        return not (gap and widen(widen(gap, b, 1, alpha), a, -1, alpha).excludes_zero)

    return {
        point: Standing(
            rank,
            tuple(r for r in sorted({1, rank - 1} - {0, rank}) if are_close(order[r - 1], point)),
        )
        for rank, point in enumerate(order, 1)
    }
