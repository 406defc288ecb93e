"""The search for events that may have decided a campaign. It finds noise as readily as swings."""

import heapq
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise
from math import ceil, inf, isfinite
from typing import NamedTuple

import numpy as np

from forklore.events.errors import ForkloreError
from forklore.events.storage.history import History
from forklore.sim.analysis.explanations.futures import DECISIVE, GROUP, Futures, Position
from forklore.sim.analysis.statistics.tally import Tally
from forklore.sim.engine.chance.answers import ChoiceMade

_STRETCHES = 10
_SPLITS = 20
_SWINGS = 4
_REGRETS = 2

ALTERNATIVES = 16
"""The options of choices that the interpreter has time to try."""

_FIRST_ROUND = 24
"""The most batches that go on trying every option. Later rounds take about as many together."""

_NARROWING = 3
_FEWEST_TRIED = 2 * GROUP

MOST_CANDIDATES = _SWINGS + _REGRETS


def batches_for(alternatives: int) -> int:
    """About what a search plays, if it tries so many options."""
    return _STRETCHES + _SPLITS + min(alternatives // 2, 2 * _FIRST_ROUND)


class Candidate(NamedTuple):
    """An event, and the futures to hold against those that follow it."""

    seq: int
    against: Position


class _Stretch(NamedTuple):
    """The events after `first`, up to `last`. In a heap, the largest swing comes out first."""

    minus_swing: float
    first: int
    last: int


class Search:
    """Looks at the events after `first`. `sign` is 1 if higher is better, and else -1."""

    def __init__(
        self, history: History, futures: Futures, first: int, *, runs: int, seed: int, sign: int
    ) -> None:
        self._history = history
        self._futures = futures
        self._first = first
        self._runs = runs
        self._seed = seed
        self._sign = sign
        self._decisive: list[int] = []
        self._by_policy: dict[int, bool] = {}
        for record in history.read(first + 1):
            if record.type in DECISIVE:
                self._decisive.append(record.seq)
            if record.type == ChoiceMade.event_type:
                self._by_policy[record.seq] = record.plain["source"] == "policy"
        self.choices = len(self._by_policy)
        self.choices_examined = 0
        self.first_tried = runs // 2
        """The futures that every option had, before any was dropped."""
        self.estimates: dict[int, Tally] = {}
        """The futures from just after each event that the search has looked at."""

    def candidates(self, alternatives: int) -> list[Candidate]:
        """A choice that swung is held against its best alternative, not the moment before it."""
        swings = list(self._swings())
        against = {seq: Position(seq - 1) for seq in swings}
        against.update(self._regrets(swings, alternatives))
        return [Candidate(seq, position) for seq, position in against.items()]

    def _swings(self) -> Iterator[int]:
        """Halve the stretch with the largest swing, again and again, until single events stand out."""
        edges = self._edges()
        self._estimate(*edges)
        if not self.estimates[self._first].runs:
            raise ForkloreError(
                f"the metric has no value in any future of event {self._first}; choose another"
            )
        waiting = list(self._stretches(*edges))
        heapq.heapify(waiting)
        found = splits = 0
        while waiting and found < _SWINGS:
            _, first, last = heapq.heappop(waiting)
            within = self._within(first, last)
            if len(within) == 1:
                found += 1
                # Nothing else in the stretch moves the odds, so the curve jumps just here.
                self.estimates.setdefault(within[0] - 1, self.estimates[first])
                self.estimates.setdefault(within[0], self.estimates[last])
                yield within[0]
            elif splits < _SPLITS:
                splits += 1
                for half in self._stretches(first, within[len(within) // 2 - 1], last):
                    heapq.heappush(waiting, half)

    def _regrets(self, swings: list[int], alternatives: int) -> list[Candidate]:
        """Try other options: of choices that swung, then people's, then the nearest to a swing."""

        def priority(seq: int) -> tuple[bool, bool, int]:
            distance = min((abs(seq - swing) for swing in swings), default=seq)
            return seq not in swings, self._by_policy[seq], distance

        rivals: dict[int, list[Position]] = {}
        for seq in sorted(self._by_policy, key=priority):
            if alternatives <= 0 and seq not in swings:
                break
            choice = self._history[seq].plain
            alternatives -= len(choice["options"])
            rivals[seq] = [
                Position(seq, one) for one in choice["options"] if one != choice["choice"]
            ]
        self.choices_examined = len(rivals)
        costs = self._costs(rivals, swings)
        costliest = sorted(costs, key=lambda one: (costs[one], one.seq), reverse=True)[:_REGRETS]
        swung = [one for one in costs if one.seq in swings]
        return swung + [one for one in costliest if costs[one] > 0]

    def _costs(
        self, rivals: dict[int, list[Position]], swings: list[int]
    ) -> dict[Candidate, float]:
        """What the likeliest regrets cost beside their best alternatives. If there are too many
        options to try each well, each round drops most of them, and tries the rest more often.
        """
        runs = enough = max(1, self._runs // 2)
        options = sum(1 + len(others) for others in rivals.values())
        if options * enough > _FIRST_ROUND * self._runs:
            groups = ceil(_FIRST_ROUND * self._runs / options / GROUP)
            runs = self.first_tried = min(enough, max(_FEWEST_TRIED, GROUP * groups))
        while True:
            costs = {}
            for seq, others in rivals.items():
                worths = {one: self._worth(one, runs) for one in others}
                others.sort(key=lambda one: -worths[one])
                cost = worths[others[0]] - self._worth(Position(seq), runs)
                costs[Candidate(seq, others[0])] = cost if isfinite(cost) else 0
            if runs >= enough:
                return costs
            ranked = [one.seq for one in sorted(costs, key=lambda one: -costs[one])]
            kept = {*ranked[: max(_REGRETS, len(ranked) // _NARROWING)], *swings}
            rivals = {
                seq: others[: ceil(len(others) / 2)]
                for seq, others in rivals.items()
                if seq in kept
            }
            runs *= _NARROWING

    def _edges(self) -> list[int]:
        """The events that cut the campaign into equal stretches of days."""
        history, first, last = self._history, self._first, len(self._history)
        days = np.linspace(history[first].day, history[last].day + 1, _STRETCHES + 1)
        cuts = {max(first, history.last_before_day(round(day))) for day in days.tolist()}
        return sorted(cuts | {first, last})

    def _stretches(self, *edges: int) -> Iterator[_Stretch]:
        """Those between the edges in which something happened, and the odds moved."""
        for first, last in pairwise(edges):
            if self._within(first, last) and (swing := self._swing(first, last)):
                yield _Stretch(-swing, first, last)

    def _swing(self, first: int, last: int) -> float:
        self._estimate(first, last)
        before, after, _ = self._futures.paired(
            Position(first), Position(last), self._runs, self._seed
        )
        return abs(after.mean - before.mean) if before.runs and after.runs else 0.0

    def _within(self, first: int, last: int) -> list[int]:
        decisive = self._decisive
        return decisive[bisect_right(decisive, first) : bisect_right(decisive, last)]

    def _estimate(self, *seqs: int) -> None:
        for seq in seqs:
            if seq not in self.estimates:
                self.estimates[seq] = self._futures.tally(Position(seq), self._runs, self._seed)

    def _worth(self, position: Position, runs: int) -> float:
        tally = Tally.of(self._futures.rough(position, runs, self._seed))
        return self._sign * tally.mean if tally.runs else -inf
