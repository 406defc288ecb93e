"""A few runs, to guess which numbers are counts. A bad guess costs time, and never truth."""

from collections import Counter
from contextlib import suppress
from itertools import pairwise
from random import Random
from typing import Any

from forklore.events.errors import ForkloreError
from forklore.events.values import replace
from forklore.sim.engine.chance.requests import ChoiceRequest, Request
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.world import CLOCK, World
from forklore.sim.engine.play import paths
from forklore.sim.engine.play.counts import Count, with_stand_ins, wound_back
from forklore.sim.engine.play.endless import require_an_end
from forklore.sim.engine.play.next_step import play_step

DAY = (CLOCK, "day")
FAR_OFF = 1000
"""A limit on passes or days that is at least this is a safety cap, and nothing to play for."""

_RUNS = 20
_STEPS_AHEAD = 5000


class TrialRuns:
    """`counts` rose in these runs, and were little read. None is kept if no step would be saved.

    Runs that `wander` take any option of a choice, and may miss the loops that best play makes.
    """

    def __init__(self, start: World, events: int, wander: bool = False) -> None:
        self._wander = wander
        self._events_left = events
        self._runs = [self._run(start, seed) for seed in range(_RUNS)]
        steps = [pair for run in self._runs for pair in pairwise(run)]
        worlds = list(dict.fromkeys(world for run in self._runs for world in run))
        rising = dict.fromkeys(path for pair in steps for path in paths.risen(*pair))
        if wander:
            rising[DAY] = None
        # Best play has use only for a count whose high values are alike.
        high = Counter({FAR_OFF // 2: len(worlds) + 1} if wander else {})
        self.counts = [Count(path, _values(worlds, path) + high) for path in rising]
        for seed, world in enumerate(worlds):
            self._try_out(world, seed)
        if not wander and not _any_alike(worlds, self.counts):
            self.counts = []

    def came_round(self, counts: list[Count]) -> bool:
        """Whether some run was twice in the same world, but for these counts."""
        return any(_any_alike(run, counts) for run in self._runs)

    def longest(self, counts: list[Count]) -> int:
        """The most values that one of these counts took in one run."""
        taken = (_values(run, count.path) for run in self._runs for count in counts)
        return max(map(len, taken), default=0)

    @property
    def ran_out_of_days(self) -> bool:
        return any(run[-1].clock.ended == "days" and run[-1].day > 2 for run in self._runs)

    def _run(self, start: World, seed: int) -> list[World]:
        worlds, dealer = [start], _Blind(seed, self._wander)
        with suppress(ForkloreError):  # the solver will meet it too, and knows its chance
            while self._events_left > 0 and not worlds[-1].clock.ended:
                step = Step(worlds[-1], dealer)
                play_step(step)
                self._events_left -= len(step.events)
                worlds.append(step.world)
        if worlds[1:] and not self._wander:
            require_an_end(worlds[-1], _STEPS_AHEAD)
        return worlds

    def _try_out(self, world: World, seed: int) -> None:
        if self.counts and not world.clock.ended:
            with suppress(Exception):  # as above
                play_step(Step(with_stand_ins(world, self.counts), _Blind(seed, self._wander)))
        self.counts = [count for count in self.counts if count.is_of_use]


class _Blind:
    """Luck that does not look at the day."""

    def __init__(self, seed: int, wanders: bool) -> None:
        self._luck = Random(seed)
        self._wanders = wanders

    def answer(self, step: Step, request: Request) -> Any:
        if self._wanders and type(request) is ChoiceRequest:
            request = replace(request, policy=self._luck.choice(request.options))
        event, seen = request.by_luck(self._luck.getrandbits(64))
        step.events.append(event)
        return seen


def _values(worlds: list[World], path: paths.Path) -> Counter[int]:
    return Counter(value for world in worlds if type(value := paths.at(world, path)) is int)


def _any_alike(worlds: list[World], counts: list[Count]) -> bool:
    return len({wound_back(world, counts)[0] for world in worlds}) < len(worlds)
