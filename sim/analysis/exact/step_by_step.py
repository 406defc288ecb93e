"""Following every world a step at a time, in fractions. Equal worlds merge."""

from collections.abc import Iterator
from fractions import Fraction
from math import inf, log

from forklore.sim.analysis.exact.budget import Budget
from forklore.sim.analysis.exact.markov.graph import Misjudged, Ways, WaysFrom, ways_from
from forklore.sim.analysis.exact.outcomes import Chance, Outcomes
from forklore.sim.engine.core.world import World
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.counts import Count, wound_back, wound_on

# Fractions longer than this are of use to nobody, and slow.
_FRACTION_BITS = 1024
_TARGETS_KEPT = 200_000


class Unrolling:
    """Worlds that differ only in their counts share one playing of their step."""

    def __init__(
        self,
        start: World,
        counts: list[Count],
        remainder: float,
        budget: Budget,
        play: WaysFrom = ways_from,
    ) -> None:
        self._play = play
        self._live: dict[World, Chance] = {start: Fraction(1)}
        self._counts = [count for count in counts if count.is_of_use]
        self._remainder = remainder
        self._budget = budget
        self._known: dict[World, Ways] = {}
        self._targets_known = 0
        self._last_look = (budget.spent, start.day, 1.0)
        self._has_looked = False
        self._outcomes = Outcomes(remainder)

    def solve(self) -> Outcomes:
        budget, stop_at, began = self._budget, inf, self._budget.spent
        while self._live and budget.spent < stop_at:
            self._wave()
            left = sum(map(float, self._live.values()))
            if left >= 0.99 * self._remainder:
                self._look_ahead(left)
            elif stop_at == inf:
                # A finite game may be all but over: a little more work makes its answer exact.
                in_fractions = all(isinstance(chance, Fraction) for chance in self._live.values())
                more = (budget.spent - began) * 0.2 + 2000 if in_fractions else 0
                stop_at = min(budget.most, budget.spent + more)
        return self._outcomes

    def _wave(self) -> None:
        """One step of every world. Those that are a day ahead wait, so that equal worlds meet."""
        today, live = min(world.day for world in self._live), dict[World, Chance]()
        self._budget.begin_piece()
        for world, weight in self._live.items():
            if world.clock.ended:
                self._outcomes.end_in(world, weight)
            elif world.day > today:
                live[world] = live.get(world, 0) + weight
            else:
                if (
                    isinstance(weight, Fraction)
                    and weight.denominator.bit_length() > _FRACTION_BITS
                ):
                    weight = float(weight)
                for after, chance in self._step(world, weight):
                    live[after] = live.get(after, 0) + chance
        self._live = live

    def _step(self, world: World, weight: Chance) -> Iterator[tuple[World, Chance]]:
        ways, excesses = self._ways(world)
        self._outcomes.refusals.add(ways.refusals, weight)
        if ways.failure:
            self._outcomes.fail(ways.failure, weight * ways.failing)
        for (state, shifts), chance in ways.targets.items():
            after = [shift.of(excess) for shift, excess in zip(shifts, excesses, strict=True)]
            yield wound_on(state, self._counts, after), weight * chance

    def _ways(self, world: World) -> tuple[Ways, list[int]]:
        while True:
            state, excesses = wound_back(world, self._counts)
            if ways := self._known.get(state):
                self._budget.spend(2 * len(ways.targets))  # as for the shortest of steps
                return ways, excesses
            try:
                ways = self._play(state, self._counts, self._budget)
            except Misjudged:
                self._counts = [count for count in self._counts if count.is_of_use]
                self._known, self._targets_known = {}, 0
                continue
            if self._counts and self._targets_known < _TARGETS_KEPT:
                self._known[state] = ways
                self._targets_known += len(ways.targets)
            return ways, excesses

    def _look_ahead(self, left: float) -> None:
        """Give up now if, at the recent pace, the budget would run out before the end."""
        (spent, day, before), budget = self._last_look, self._budget
        if budget.spent - spent < budget.stride:
            return
        world = next(iter(self._live))
        top_level = Rulebook.of(world).top_level
        # A game may need a while to reach its first endings.
        strides = [1.0] if not self._has_looked and world.day == day else []
        if left < before:
            strides.append(log(self._remainder / left) / log(left / before))
        if world.day > day:
            strides.append(((top_level.days or top_level.max_days) - world.day) / (world.day - day))
        budget.foresee(min(strides, default=inf) * (budget.spent - spent))
        self._last_look, self._has_looked = (budget.spent, world.day, left), True
