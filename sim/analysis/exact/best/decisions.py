"""A game as points and the legs that lead on from them, with every option of a choice kept open.

A point is a state, which has one leg, or a choice within its step, which has one for each option.
A leg leads by chance to further points. One that leads nowhere ends the game, as far as it is known.
"""

from array import array
from collections import defaultdict, deque
from collections.abc import Iterable
from fractions import Fraction
from operator import gt
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.refusals import MeanRefusals
from forklore.sim.analysis.exact.best.knowledge import Knowledge, Observer
from forklore.sim.analysis.exact.best.objective import INDIFFERENT, NoBestPlay, Objective
from forklore.sim.analysis.exact.budget import Budget
from forklore.sim.analysis.exact.markov.chain import NoChain
from forklore.sim.analysis.exact.markov.equations import Numbers, Reals
from forklore.sim.analysis.exact.markov.graph import (
    Misjudged,
    Shift,
    Target,
    Ways,
    WaysFrom,
    each_way,
    lessons_of,
    standing_in,
)
from forklore.sim.analysis.exact.markov.trial_runs import FAR_OFF
from forklore.sim.analysis.teams import for_whom
from forklore.sim.dice.syntax import DivisionByZero
from forklore.sim.engine.chance.requests import ChoiceRequest, Request
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.world import World
from forklore.sim.engine.language.typed.form import MAX_PASSES
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play import paths
from forklore.sim.engine.play.counts import Count, StandIn, with_stand_ins
from forklore.sim.engine.play.every_way import CERTAIN, Paths, Turn
from forklore.sim.systems.blocks.characters.state import side

# Each is kept to the end, so the budget must also bound their memory.
_COST_OF_A_STATE = 10


class _Way(NamedTuple):
    """There are no `shifts` on the way to a choice: the counts move when the step ends."""

    chance: Fraction
    shifts: tuple[Shift, ...] = ()


class Decisions:
    """Points are numbered from 0 for the start, and each one's legs follow those of the last.

    `worth` has the metric at each ending, less the excesses of the counts that it adds up.
    Even the shortest way to a state that is `past_a_cap` is longer than a cap allows.
    `habits` are the purposes of choices that are left to a rule of thumb.
    """

    def __init__(
        self, start: World, objective: Objective, counts: list[Count], budget: Budget
    ) -> None:
        self.objective = objective
        self.counts = counts
        self.points: list[World | ForkloreError | int] = []
        self.numbers: dict[World, int] = {}
        self.known: dict[Knowledge, int] = {}
        self.wishes = array("b")
        self.first_legs = array("q", [0])
        self.worth: dict[int, float] = {}
        self.is_yes_or_no = True
        self.failures: list[int] = []
        self.past_a_cap: set[int] = set()
        self.habits: set[str] = set()
        self.waiting: deque[tuple[int, tuple[int, ...]]] = deque()
        self._sides: set[str] = set()
        self._adds_up: dict[Count, bool] = {}
        self._refusals: dict[int, MeanRefusals] = defaultdict(MeanRefusals)
        self._budget = budget
        self._observer = Observer(Rulebook.of(start), counts)
        self._ways: dict[_Way, int] = {}
        self._edges = array("i")
        self._reach(start, (0,) * len(counts))

    def expand(self, most: int) -> None:
        """Play the steps of so many more states, breadth first."""
        budget, began = self._budget, self._budget.spent
        for done in range(1, most + 1):
            if not self.waiting:
                return
            budget.begin_piece()
            budget.spend(_COST_OF_A_STATE)
            self._expand(*self.waiting.popleft())
            if budget.spent - began > budget.stride / 4:
                budget.foresee(len(self.waiting) * (budget.spent - began) / done)

    def moves(self) -> tuple[sparse.csr_array, Reals]:
        """The chance of going by each leg to each point, and what each leg adds to the metric."""
        legs, targets, ways = np.array(self._edges).reshape(-1, 3).T
        chances = np.array([float(way.chance) for way in self._ways])[ways]
        adds = np.array([self._added(way) for way in self._ways], dtype=float)[ways]
        shape = self.first_legs[-1], len(self.points)
        gains = np.bincount(legs, chances * adds, shape[0]).astype(float)
        gains[[self.first_legs[point] for point in self.worth]] = list(self.worth.values())
        return sparse.csr_array((chances, (legs, targets)), shape=shape), gains

    def played(self, taken: Numbers) -> WaysFrom:
        """The game as the solver follows any other, given the leg that is taken at each point."""
        legs, targets, kinds = np.array(self._edges).reshape(-1, 3).T
        order, ways = np.argsort(legs, kind="stable"), list(self._ways)
        starts = np.searchsorted(legs[order], np.arange(self.first_legs[-1] + 1))

        def ways_from(state: World, counts: list[Count], budget: Budget) -> Ways:
            if state not in self.numbers:
                raise NoChain(
                    next(c for c in counts if (paths.at(state, c.path) or 0) >= c.horizon)
                )
            found: dict[Target, Fraction] = defaultdict(Fraction)
            failing, failure, refusals = Fraction(0), None, MeanRefusals()
            going = [(self.numbers[state], CERTAIN)]
            while going:
                point, so_far = going.pop()
                refusals.add(self._refusals.get(taken[point], {}), so_far)
                edges = order[starts[taken[point]] : starts[taken[point] + 1]]
                for target, kind in zip(
                    targets[edges].tolist(), kinds[edges].tolist(), strict=True
                ):
                    chance, shifts = ways[kind]
                    match self.points[target]:
                        case World() as after:
                            found[after, shifts] += so_far * chance
                        case ForkloreError() as error:
                            failing, failure = failing + so_far * chance, error
                        case _:
                            going.append((target, so_far * chance))
            budget.spend(len(found))
            return Ways(found, failing, failure, refusals)

        return ways_from

    def open_choice(self, step: Step, request: ChoiceRequest, trail: Paths) -> int | None:
        """Its first leg, unless it is left to a rule of thumb."""
        if (wish := self.objective.wish_of(step, request.actor)) == INDIFFERENT:
            self.habits.add(request.purpose)
            return None
        if self.objective.is_unsaid and request.actor:
            self._sides.add(side(step, request.actor))
            if len(self._sides) > 1:
                raise NoBestPlay(for_whom(self._sides, self.objective.metric))
        knowledge = self._observer.knowledge(
            step, request, zip(trail.asked, trail.path, strict=True)
        )
        point = self._add(
            self.known.setdefault(knowledge, len(self.known)), len(request.options), wish
        )
        self._link(trail.leg, point, _Way(trail.chance))
        return self.first_legs[point]

    def _expand(self, point: int, excesses: tuple[int, ...]) -> None:
        state, trail = self.points[point], _Choosing(self, self.first_legs[point])
        assert isinstance(state, World)
        # A `while` may have far more passes than could be explored, so it is given up sooner.
        rooms = (FAR_OFF if one.horizon == MAX_PASSES else one.room for one in self.counts)
        is_past_a_cap = point in self.past_a_cap or any(map(gt, excesses, rooms))

        def fail(error: ForkloreError, chance: Fraction) -> None:
            self.failures.append(self._add(error))
            self._link(trail.leg, self.failures[-1], _Way(chance))

        ways = each_way(state, self.counts, self._budget, fail, trail)
        for (after, shifts), chance, refused in ways:
            if refused:
                self._refusals[trail.leg].add(refused, chance)
            if (target := self.numbers.get(after)) is None:
                target = self._reach(after, tuple(map(Shift.of, shifts, excesses)))
                if is_past_a_cap:
                    self.past_a_cap.add(target)
            self._link(trail.leg, target, _Way(chance, shifts))

    def _reach(self, state: World, excesses: tuple[int, ...]) -> int:
        point = self.numbers[state] = self._add(state)
        if state.clock.ended:
            self._measure(point, state)
        else:
            self.waiting.append((point, excesses))
        return point

    def _add(
        self, what: World | ForkloreError | int, legs: int = 1, wish: int = INDIFFERENT
    ) -> int:
        self.points.append(what)
        self.wishes.append(wish)
        self.first_legs.append(self.first_legs[-1] + legs)
        return len(self.points) - 1

    def _link(self, leg: int, target: int, way: _Way) -> None:
        self._edges.extend((leg, target, self._ways.setdefault(way, len(self._ways))))

    def _measure(self, point: int, ending: World) -> None:
        """A count may stay out of the states only if the metric always adds it up, or never does."""
        metric, standing = self.objective.metric, standing_in(ending, self.counts)
        lessons = lessons_of(standing)
        try:
            value: Any = (
                Rulebook.of(ending).metrics.gauges[metric].read(with_stand_ins(ending, standing))
            )
        except ForkloreError as error:
            if lessons_of(standing) > lessons:  # it may be only the stand-in's value that fails
                raise Misjudged from None
            if isinstance(error, DivisionByZero):
                raise NoBestPlay(
                    f"the game can end with no value for {metric}, which then divides by zero; "
                    "say what such an ending is worth, with if(…)"
                ) from None
            self.points[point] = error
            self.failures.append(point)
            return
        for count in standing:
            is_added = type(value) is StandIn and value.count is count
            if self._adds_up.setdefault(count, is_added) != is_added:
                count.read()
        if lessons_of(standing) > lessons:
            raise Misjudged
        self.worth[point] = float(value.value if type(value) is StandIn else value)
        self.is_yes_or_no &= type(value) is bool

    def _added(self, way: _Way) -> int:
        added = 0
        for count, shift in zip(self.counts, way.shifts, strict=False):
            if self._adds_up.get(count):
                if not shift.keeps:
                    count.read()
                    raise Misjudged
                added += shift.adds
        return added


class _Choosing(Paths):
    """Each option of an open choice starts a leg."""

    def __init__(self, decisions: Decisions, leg: int) -> None:
        super().__init__(leg)
        self._decisions = decisions

    def turns(self, step: Step, request: Request) -> Iterable[Turn]:
        if type(request) is ChoiceRequest and (
            first := self._decisions.open_choice(step, request, self)
        ):
            return [(option, CERTAIN, leg) for leg, option in enumerate(request.options, first)]
        return super().turns(step, request)
