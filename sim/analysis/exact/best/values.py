"""What each option is worth, by strategy iteration: play one way, and switch where it would pay.

It starts from a way of playing that ends. A switch that strictly pays keeps it so, unless going
round a loop raises the metric for ever.
"""

from functools import cached_property

import numpy as np
from attrs import frozen
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra

from forklore.sim.analysis.exact.best.objective import HIGH, LOW
from forklore.sim.analysis.exact.budget import Budget
from forklore.sim.analysis.exact.markov.equations import Flags, Numbers, Reals, blocks, factorised

# Options are as good as each other if they differ by less than this share of their worth.
_TIE = 1e-12


class Endless(Exception):
    """Play goes round by these legs for ever."""

    def __init__(self, legs: Numbers) -> None:
        self.legs = legs


@frozen(eq=False)
class Map:
    """`moves` has the chance of going by each leg to each point. A leg that `exits` may leave them.

    Each point has its `wishes`, and the legs from its `firsts` up to the next point's.
    """

    moves: sparse.csr_array
    exits: Flags
    firsts: Numbers
    wishes: Numbers

    @cached_property
    def owners(self) -> Numbers:
        sizes = np.diff(self.firsts, append=len(self.exits))
        return np.repeat(np.arange(len(self.firsts)), sizes)

    def only(self, legs: Numbers) -> Flags:
        return np.bincount(legs, minlength=len(self.exits)) > 0

    def links(self, is_open: Flags) -> sparse.csr_array:
        """From point to point."""
        legs, targets = self.moves.nonzero()
        kept, size = is_open[legs], len(self.firsts)
        pairs = self.owners[legs[kept]], targets[kept]
        return sparse.csr_array((np.ones(kept.sum()), pairs), shape=(size, size))

    def highest(self, scores: Reals) -> Numbers:
        """Each point's first leg with the highest score."""
        is_top = scores == np.maximum.reduceat(scores, self.firsts)[self.owners]
        legs = np.where(is_top, np.arange(len(scores)), len(scores))
        return np.minimum.reduceat(legs, self.firsts)

    def distances(self, is_open: Flags) -> Reals:
        """The fewest points that each open leg passes on its way out, with the best of luck."""
        ends = np.unique(self.owners[is_open & self.exits])
        far = dijkstra(self.links(is_open).T, indices=ends, unweighted=True, min_only=True)
        legs, targets = self.moves.nonzero()
        found = np.where(self.exits, 0, np.inf)
        np.minimum.at(found, legs, far[targets] + 1)
        return np.where(is_open, found, np.inf)

    def soonest(self, is_open: Flags) -> Numbers | None:
        """Each point's open leg that can lead out soonest, or most surely so, if all have one."""
        distances = self.distances(is_open)
        nearest = np.minimum.reduceat(distances, self.firsts)
        if np.isinf(nearest).any():
            return None
        is_nearest = distances == nearest[self.owners]
        return self.highest(np.where(is_nearest, -(self.moves @ nearest), -np.inf))

    def loops(self, is_open: Flags) -> Flags:
        """The open legs by which play can be kept going for ever, whatever the dice do."""
        legs, targets = self.moves.nonzero()
        staying = is_open & ~self.exits
        while True:
            _, parts = connected_components(self.links(staying), connection="strong")
            leaving = legs[staying[legs] & (parts[self.owners[legs]] != parts[targets])]
            if not len(leaving):
                return staying
            staying[leaving] = False


def best_legs(whole: Map, gains: Reals, budget: Budget) -> Flags:
    """Those that are as good as any other of their point. There must be a way out from each."""
    values, is_best = np.zeros(len(whole.firsts)), np.zeros(len(gains), dtype=bool)
    sizes = np.diff(whole.firsts, append=len(gains))
    for points in blocks(whole.links(~is_best)):
        firsts = np.cumsum(sizes[points]) - sizes[points]
        legs = np.repeat(whole.firsts[points] - firsts, sizes[points]) + np.arange(
            sizes[points].sum()
        )
        rows = whole.moves[legs]
        inner = rows[:, points]
        exits = whole.exits[legs] | (np.diff(inner.indptr) < np.diff(rows.indptr))
        block = Map(inner, exits, firsts, whole.wishes[points])
        try:
            values[points], is_best[legs] = _iterate(block, gains[legs] + rows @ values, budget)
        except Endless as endless:
            raise Endless(legs[endless.legs]) from None
    return is_best


def _iterate(block: Map, gains: Reals, budget: Budget) -> tuple[Reals, Flags]:
    """Those who want it low switch only once the others have found their best answer."""
    taken = block.highest(-block.distances(np.ones(len(gains), dtype=bool)))
    tried = set()
    while True:
        budget.begin_piece()
        budget.spend(1 + len(taken) // 100)
        tried.add(hash(taken.tobytes()))
        values = factorised(block.moves[taken]).solve(gains[taken])
        scores = (gains + block.moves @ values) * block.wishes[block.owners]
        best = block.highest(scores)
        size = np.abs(gains) + block.moves @ np.abs(values)
        tops = best[block.owners]
        is_best = scores[tops] - scores <= _TIE * np.maximum(size, size[tops])
        switches = ~is_best[taken] & (block.wishes == HIGH)
        if not switches.any():
            switches = ~is_best[taken] & (block.wishes == LOW)
        better = np.where(switches, best, taken)
        is_stuck = np.isinf(block.distances(block.only(better))[better])
        if is_stuck.any() and gains[looping := block.loops(block.only(better))].any():
            raise Endless(np.flatnonzero(looping))
        # Only rounding makes a loop that gains nothing look better, or an earlier way of playing.
        better = np.where(is_stuck, taken, better)
        if hash(better.tobytes()) in tried:
            return values, is_best | block.only(taken)
        taken = better
