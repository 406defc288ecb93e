"""Each metric's distribution over a chain, following only the counts that the metric reads."""

from collections import defaultdict
from copy import copy
from typing import TypeAlias

import numpy as np

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.exact.budget import Budget
from forklore.sim.analysis.exact.markov.chain import Chain, Excesses, NoChain
from forklore.sim.analysis.exact.outcomes import Outcomes
from forklore.sim.dice.syntax import DivisionByZero
from forklore.sim.engine.core.facts import Value
from forklore.sim.engine.core.world import World
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play import paths
from forklore.sim.engine.play.counts import read, with_stand_ins, wound_on

_Followed: TypeAlias = tuple[int, ...]
"""Positions among a chain's counts."""

_Endings: TypeAlias = dict[tuple[int, Excesses], float]
"""The chance of each last state, with the excesses of the followed counts."""


class Measuring:
    def __init__(self, chain: Chain, budget: Budget) -> None:
        self._chain = chain
        self._budget = budget
        self._ends = np.flatnonzero([bool(state.clock.ended) for state in chain.states])
        self._endings: dict[_Followed, _Endings] = {}

    def into(self, outcomes: Outcomes) -> None:
        chain = self._chain
        visits = chain.visits()
        # Every count is followed by itself, if only to see that it stays below its horizon.
        for at in range(len(chain.counts)):
            self._follow((at,))
        for state, (error, chance) in chain.failures.items():
            outcomes.fail(error, visits[state] * chance)
        for state, refusals in chain.refusals.items():
            outcomes.refusals.add(refusals, visits[state])
        for metric in Rulebook.of(chain.states[0]).metrics.columns:
            self._measure(metric, outcomes)
        outcomes.resolved = min(sum(endings.values()) for endings in self._endings.values())

    def _follow(self, followed: _Followed) -> _Endings:
        if followed not in self._endings:
            counts = [self._chain.counts[at] for at in followed]
            endings: _Endings = defaultdict(float)
            for excesses, visits in self._chain.flow(followed):
                for count, excess in zip(counts, excesses, strict=True):
                    # Whatever the flow follows has more than a negligible chance.
                    if excess > count.room:
                        raise NoChain(count)
                for state in self._ends[visits[self._ends] > 0].tolist():
                    endings[state, excesses] += float(visits[state])
            self._endings[followed] = endings
        return self._endings[followed]

    def _measure(self, metric: str, outcomes: Outcomes, followed: _Followed = ()) -> None:
        """It starts again whenever the metric turns out to read one more count."""
        counts = self._chain.counts
        # A metric that tells apart no more values than the rules do needs no more than the state.
        spies = {at: copy(count) for at, count in enumerate(counts) if at not in followed}
        asked = Rulebook.of(self._chain.states[0]).metrics.asked
        found: list[tuple[dict[str, Value | None] | ForkloreError, float]] = []
        for (state, excesses), chance in self._follow(followed).items():
            self._budget.begin_piece()
            self._budget.spend(1)
            world = self._chain.states[state]
            standing = [
                spy for spy in spies.values() if spy.stands_for_others(paths.at(world, spy.path))
            ]
            world = wound_on(world, [counts[at] for at in followed], excesses)
            found.append((_values([metric, *asked], with_stand_ins(world, standing)), chance))
            if touched := [at for at, spy in spies.items() if spy.lessons > counts[at].lessons]:
                return self._measure(metric, outcomes, tuple(sorted([*followed, *touched])))
        for values, chance in found:
            if isinstance(values, ForkloreError):
                outcomes.fail(values, chance)
            else:
                outcomes.add(metric, values[metric], chance, {one: values[one] for one in asked})
        return None


def _values(columns: list[str], world: World) -> dict[str, Value | None] | ForkloreError:
    try:
        return {name: _value(name, world) for name in columns}
    except ForkloreError as error:
        return error


def _value(metric: str, world: World) -> Value | None:
    try:
        value = Rulebook.of(world).metrics.columns[metric].read(world)
    except DivisionByZero:
        return None
    plain: Value = read(value)
    return plain
