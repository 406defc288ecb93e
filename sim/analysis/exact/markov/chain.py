"""Solving a game whose worlds repeat, as an absorbing Markov chain.

Linear equations say how often each state is visited. The counts are rewards on the ways between
states, and each metric's distribution is worked out over just the counts that it reads.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from heapq import heappop, heappush
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.refusals import MeanRefusals
from forklore.sim.analysis.exact.budget import Budget
from forklore.sim.analysis.exact.markov.equations import Equations
from forklore.sim.analysis.exact.markov.graph import UNMOVED, Shift, WaysFrom, ways_from
from forklore.sim.engine.core.world import World
from forklore.sim.engine.play.counts import Count

Chances: TypeAlias = NDArray[np.float64]
"""One for each state."""

Excesses: TypeAlias = tuple[int, ...]

_Ways: TypeAlias = dict[tuple[Shift, ...], list[tuple[int, int, float]]]
"""By what they do to the counts: from which state, to which, and with what chance."""

_FIRST_ROUND = 200
# Factorising may take far more than linear time and memory. Best play has been through it already.
_MOST_STATES = 150_000


class NoChain(Exception):
    """The game is no chain, unless perhaps `count` is made part of its states."""

    def __init__(self, count: Count | None) -> None:
        self.count = count


class Chain:
    """The states that matter, numbered from 0 for the start, and the ways between them.

    `negligible` is the chance that any one approximation may leave unresolved.
    """

    def __init__(
        self,
        start: World,
        counts: list[Count],
        negligible: float,
        budget: Budget,
        play: WaysFrom = ways_from,
    ) -> None:
        self.counts = counts
        self.states = [start]
        self.failures: dict[int, tuple[ForkloreError, float]] = {}
        self.refusals: dict[int, MeanRefusals] = {}
        self._numbers = {start: 0}
        self._ways: _Ways = defaultdict(list)
        self._expanded: set[int] = set()
        self._negligible = negligible
        self._budget = budget
        self._play = play
        self._explore()

    @property
    def size(self) -> int:
        return sum(map(len, self._ways.values()))

    def visits(self) -> Chances:
        """How often each state is visited, on average. For a last state, that is its chance."""
        [(_, visits)] = self.flow(())
        return visits

    def flow(self, followed: tuple[int, ...]) -> Iterator[tuple[Excesses, Chances]]:
        """The visits, in parts, by the excesses of the counts at these positions."""
        moves = self._matrices(followed)
        size = len(self.states)
        staying = moves.pop((UNMOVED,) * len(followed), sparse.csc_array((size, size)))
        equations = Equations(staying.tocsr())
        arriving = {(0,) * len(followed): np.eye(1, size)[0]}
        # Counts mostly rise, so a sweep from the lowest up meets each of their values once.
        while sweep := sorted(key for key in arriving if self._matters(key, arriving)):
            while sweep:
                key = heappop(sweep)
                if not self._matters(key, arriving):
                    continue
                self._budget.begin_piece()
                self._budget.spend(1 + len(moves) + size // 500)
                visits = equations.solve(arriving.pop(key))
                yield key, visits
                for shifts, move in moves.items():
                    after = tuple(map(Shift.of, shifts, key))
                    if after > key and after not in sweep:
                        heappush(sweep, after)
                    arriving[after] = arriving.get(after, 0) + move @ visits

    def _matters(self, key: Excesses, arriving: dict[Excesses, Chances]) -> bool:
        return bool(arriving[key].sum() > self._negligible / len(arriving))

    def _explore(self) -> None:
        """States may be endless, so after each doubling only the likely ones are followed."""
        likely = [0]
        while likely:
            self._expand(likely, most=max(_FIRST_ROUND, len(self._expanded)))
            self._require_a_way_out()
            unexplored = [
                number
                for number, state in enumerate(self.states)
                if not (number in self._expanded or state.clock.ended)
            ]
            chances = self.visits()[unexplored]
            if chances.sum() <= self._negligible:
                return
            least = self._negligible / len(unexplored) / 2
            likely = [
                one for one, chance in zip(unexplored, chances, strict=True) if chance > least
            ]

    def _expand(self, first: Iterable[int], most: int) -> None:
        """Breadth first, from these states."""
        waiting, budget = deque(first), self._budget
        began, done = budget.spent, 0
        while waiting and done < most:
            number = waiting.popleft()
            budget.begin_piece()
            ways = self._play(self.states[number], self.counts, budget)
            self._expanded.add(number)
            if ways.refusals:
                self.refusals[number] = ways.refusals
            if ways.failure:
                self.failures[number] = ways.failure, float(ways.failing)
            for (state, shifts), chance in ways.targets.items():
                target = self._numbers.setdefault(state, len(self.states))
                if target == len(self.states):
                    self.states.append(state)
                    if not state.clock.ended:
                        waiting.append(target)
                self._ways[shifts].append((number, target, float(chance)))
            done += 1
            if len(self.states) > _MOST_STATES and self._play is ways_from:
                raise NoChain(None)
            if budget.spent - began > budget.stride / 4:
                budget.foresee(len(waiting) * (budget.spent - began) / done)

    def _require_a_way_out(self) -> None:
        """Where play can only go round for ever, it is some count's horizon that ends it."""
        size = len(self.states)
        backward = self._matrices(()).get((), sparse.csc_array((size, size)))
        exits = [*np.flatnonzero(np.diff(backward.indptr) == 0).tolist(), *self.failures]
        if (
            not exits
            or np.isinf(dijkstra(backward, indices=exits, unweighted=True, min_only=True)).any()
        ):
            raise NoChain(min(self.counts, key=lambda count: count.room, default=None))

    def _matrices(self, followed: tuple[int, ...]) -> dict[tuple[Shift, ...], sparse.csc_array]:
        """By what they do to the followed counts: the chances of going from a column to a row."""
        grouped: _Ways = defaultdict(list)
        for shifts, ways in self._ways.items():
            grouped[tuple(shifts[at] for at in followed)] += ways
        size, matrices = len(self.states), {}
        for shifts, ways in grouped.items():
            sources, targets, chances = map(np.array, zip(*ways, strict=True))
            matrices[shifts] = sparse.csc_array((chances, (targets, sources)), shape=(size, size))
        return matrices
