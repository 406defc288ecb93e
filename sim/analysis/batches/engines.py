"""Which engine plays a batch's runs, and playing them on the compiled one."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

import numpy as np

from forklore.sim.analysis.batches.numpy_answers import Keys, Runs, joined
from forklore.sim.analysis.batches.numpy_runs import (
    Counts,
    Values,
    alone,
    counts_of,
    first_steps,
    measure_runs,
    progress_of,
    row_of,
    together,
)
from forklore.sim.analysis.batches.refusals import Refusals
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.compiled.compile import Compiled, compiled
from forklore.sim.compiled.lowering.program import NotCompiled
from forklore.sim.compiled.runtime import Machine, module_of
from forklore.sim.engine.chance import luck
from forklore.sim.engine.core.world import World
from forklore.sim.engine.loading.rulebook import Rulebook

CHECKED_RUNS = 3

# Room for recruits is copied for each run, so it is made larger only for the runs that ran out.
SPARE_RECRUITS = (24, 500, 10_000)
_STEPS_TO_HAND_OVER = 20

_Crowds: TypeAlias = dict[tuple[World, Counts], list[Runs]]


def why_not_compiled(world: World) -> str | None:
    try:
        module_of(compiled(world, SPARE_RECRUITS[0]).text)
    except NotCompiled as reason:
        return str(reason)
    return None


def disagreement(start: StartingPoint, batch_seed: int, first: int, last: int) -> str | None:
    """A note, if the two engines differ on any of these runs of a batch."""
    quick, _, _ = measure_compiled(start, batch_seed, first, last)
    true, _, _ = measure_runs(start, batch_seed, first, last)
    for run, column in np.argwhere((quick != true) & ~(np.isnan(quick) & np.isnan(true))).tolist():
        return (
            f"The compiled rules gave {start.columns[column]} = {quick[run, column]:g} for seed "
            f"{luck.run_seed(batch_seed, first + run)}, where the interpreter gives {true[run, column]:g}, "
            "so the interpreter played that batch. That is a fault in Forklore: please report it."
        )
    return None


def measure_compiled(
    start: StartingPoint, batch_seed: int, first: int, last: int
) -> tuple[Values, int, Refusals]:
    """As `measure_runs`. Runs that the compiled rules hand over are played by the interpreter."""
    runs = _played(start, batch_seed, first, last)
    return runs.values, last - first, runs.refusals


def share_interpreted(start: StartingPoint, runs: int) -> float:
    """Of a compiled batch's first runs, those that the interpreter played alone, whole or in part."""
    return min(1, _played(start, start.seed, 0, runs).alone / runs)


def _played(start: StartingPoint, batch_seed: int, first: int, last: int) -> "_Runs":
    runs = _Runs(start, luck.run_seed(batch_seed, np.arange(first, last, dtype=np.uint64)))
    crowds = runs.at_first_boundary()
    for _ in range(_STEPS_TO_HAND_OVER):
        waiting, crowds = crowds, defaultdict(list)
        for (world, counts), parts in waiting.items():
            for after, counted, some in runs.play(world, counts, joined(parts)):
                crowds[after, counted].append(some)
    for (world, counts), parts in crowds.items():
        runs.interpret(world, counts, joined(parts))
    return runs


class _Runs:
    def __init__(self, start: StartingPoint, seeds: Keys) -> None:
        self.values: Values = np.empty((len(seeds), len(start.columns)), order="F")
        self.refusals = Refusals()
        self.alone = 0
        self._start = start
        self._seeds = seeds
        self._machines: dict[Compiled, Machine] = {}

    def at_first_boundary(self) -> _Crowds:
        """After all that a stored campaign's futures take from its log."""
        world, progress = self._start.restore()
        if self._start.logged is None:
            return {(world, counts_of(progress)): [np.arange(len(self._seeds))]}
        crowds: _Crowds = defaultdict(list)
        for after, counts, some in first_steps(self._start, self._seeds, self.refusals):
            crowds[after, counts].append(some)
            self.alone += len(some) == 1
        return crowds

    def play(
        self, world: World, counts: Counts, runs: Runs
    ) -> Iterator[tuple[World, Counts, Runs]]:
        """If the world cannot be handed over yet, it gives those that follow a step later."""
        if world.clock.ended:
            self.values[runs] = row_of(world, self._start.columns)
            return
        try:
            left = self._compiled(world, counts, runs)
        except NotCompiled:
            ways = together(world, counts, runs, self._seeds, luck.seed_key(self._seeds))
            for step, counted, some in ways:
                self.refusals.add(step.refusals, len(some))
                self.alone += len(some) == 1
                yield step.world, counted, some
            left = runs[:0] if ways else runs
        self.interpret(world, counts, left)

    def interpret(self, world: World, counts: Counts, runs: Runs) -> None:
        self.alone += len(runs)
        for end, run in alone(world, counts, runs, self._seeds, self.refusals):
            self.values[run] = row_of(end, self._start.columns)

    def _compiled(self, world: World, counts: Counts, runs: Runs) -> Runs:
        """Gives the runs that were handed over."""
        if tuple(Rulebook.of(world).metrics.columns) != self._start.columns:
            raise NotCompiled("its metrics change")
        tried, runs = None, np.sort(runs, kind="stable")
        for spare in SPARE_RECRUITS:
            if not len(runs) or (game := compiled(world, spare)) is tried:
                break
            if game not in self._machines:
                self._machines[game] = Machine(game)
            which = slice(None) if len(runs) == len(self._seeds) else runs
            played = self._machines[game].play(
                world, progress_of(world, counts), self._seeds[which]
            )
            self.values[which] = played.values
            self.refusals.add(played.refusals)
            runs, tried = runs[played.handed_over], game
        return runs
