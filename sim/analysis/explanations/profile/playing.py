"""Playing some of a batch's runs on either engine, and keeping only the sums of what they did."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from forklore.sim.analysis.batches.engines import Machines
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.explanations.profile.cells import Chain, Counted, Floats, Sums
from forklore.sim.analysis.explanations.profile.counting import Cells, CountingStep
from forklore.sim.analysis.explanations.profile.signs import Ends, Split
from forklore.sim.compiled.compile import compiled
from forklore.sim.compiled.lowering.program import NotCompiled
from forklore.sim.engine.chance import luck
from forklore.sim.engine.core.world import World
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.game import Game, Progress

_AT_ONCE = 50
"""Interpreted runs whose counts are in memory together."""

counting = partial(compiled, is_profiled=True)


class Plan(NamedTuple):
    start: StartingPoint
    seed: int
    split: Split | None


class Totals:
    def __init__(self) -> None:
        self.runs = 0
        self.sums = Sums[Chain]()
        self.ends = Ends()

    def merge(self, other: "Totals") -> None:
        self.runs += other.runs
        self.sums.merge(other.sums)
        self.ends.merge(other.ends)


class _Part(NamedTuple):
    """Some `runs`, by their places among the seeds, with what they did and their metrics."""

    runs: NDArray[np.intp]
    counted: Counted
    values: Floats


def totalled(plan: Plan, is_compiled: bool, first: int, last: int) -> Totals:
    """Of runs `first` up to `last` of a batch."""
    totals = Totals()
    seeds = luck.run_seed(plan.seed, np.arange(first, last, dtype=np.uint64))
    for runs, counted, values in _Player(plan.start, seeds, is_compiled).parts():
        totals.runs += len(runs)
        totals.sums.add(*counted.by(counted.chains))
        if plan.split:
            totals.ends.add(plan.split, plan.start, first + runs, counted, values)
    return totals


class _Player:
    def __init__(self, start: StartingPoint, seeds: NDArray[np.uint64], is_compiled: bool) -> None:
        self._start = start
        self._seeds = seeds
        self._is_compiled = is_compiled
        self._cells = Cells()
        self._machines = Machines(counting)

    def parts(self) -> Iterator[_Part]:
        if not self._start.logged:
            yield from self._from(*self._start.restore(), np.arange(len(self._seeds)))
            return
        for first in range(0, len(self._seeds), _AT_ONCE * _AT_ONCE):
            yield from self._futures(range(len(self._seeds))[first : first + _AT_ONCE * _AT_ONCE])

    def _futures(self, runs: range) -> Iterator[_Part]:
        """The interpreter plays the rest of the step that their point cuts through."""
        assert self._start.logged
        logged, steps = self._start.logged, []
        crowds: dict[tuple[World, Progress], list[int]] = defaultdict(list)
        for run in runs:
            game = self._start.unplayed(int(self._seeds[run]))
            steps.append(CountingStep(game.world, game.dealer, self._cells, logged.past))
            game.step = steps[-1]
            game = logged.follow(game).game
            crowds[game.world, evolve(game.progress, seed=0)].append(run)
        so_far = self._cells.counted(steps)
        for (world, progress), crowd in crowds.items():
            for part in self._from(world, progress, np.array(crowd)):
                yield part._replace(counted=so_far.among(part.runs - runs[0]).then(part.counted))

    def _from(self, world: World, progress: Progress, runs: NDArray[np.intp]) -> Iterator[_Part]:
        is_compiled = self._is_compiled and not world.clock.ended
        with suppress(NotCompiled):
            for machine in self._machines.roomier(world) if is_compiled else ():
                left = runs[:0]
                while len(runs):
                    played, keys, amounts = machine.profile(world, progress, self._seeds[runs])
                    some, runs = np.split(runs, [len(amounts)])
                    left = np.append(left, some[played.handed_over])
                    kept = np.delete(np.arange(len(some)), played.handed_over)
                    which = kept if played.handed_over else slice(None)
                    yield _Part(some[which], Counted.of(keys, amounts[which]), played.values[which])
                if not len(runs := left):
                    break
        for first in range(0, len(runs), _AT_ONCE):
            yield self._interpreted(world, progress, runs[first : first + _AT_ONCE])

    def _interpreted(self, world: World, progress: Progress, runs: NDArray[np.intp]) -> _Part:
        steps, values = [], []
        for seed in self._seeds[runs].tolist():
            game = Game(world, evolve(progress, seed=seed))
            steps.append(CountingStep(world, game.dealer, self._cells))
            game.step = steps[-1]
            measured = Rulebook.of(world).measure(game.play_out())
            values.append([measured.get(name) for name in self._start.metrics])
        return _Part(runs, self._cells.counted(steps), np.array(values, float))
