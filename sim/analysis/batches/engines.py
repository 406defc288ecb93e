"""Which engine plays a batch's runs, and playing them on the compiled one."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import chain
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.interpreted import Values, played_out, row_of, trial_run
from forklore.sim.analysis.batches.refusals import Refusals
from forklore.sim.analysis.batches.shared_steps import Counts, Way, counts_of, progress_of, ways_of
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.compiled.compile import Compiled, compiled
from forklore.sim.compiled.lowering.program import NotCompiled
from forklore.sim.compiled.runtime import Machine, module_of
from forklore.sim.engine.chance import luck
from forklore.sim.engine.core.world import World
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.game import Game

CHECKED_RUNS = 3

# Room for recruits is copied for each run, so it is made larger only for the runs that ran out.
_SPARE_RECRUITS = (24, 500, 10_000)
_STEPS_TO_HAND_OVER = 20

Lower: TypeAlias = Callable[[World, int], Compiled]
"""`compiled`, perhaps with something more to watch."""

Runs: TypeAlias = NDArray[np.intp]
_Crowds: TypeAlias = dict[tuple[World, Counts], list[Runs]]
"""The runs that stand at each point."""


def why_not_compiled(world: World, lower: Lower = compiled) -> str | None:
    try:
        module_of(lower(world, _SPARE_RECRUITS[0]).text)
    except NotCompiled as reason:
        return str(reason)
    return None


def compiles(engine: str, world: World, lower: Lower = compiled) -> bool:
    """Whether the `engine` that was asked for comes to the compiled one."""
    if engine == "python":
        return False
    reason = why_not_compiled(world, lower)
    if reason and engine == "compiled":
        raise ForkloreError(f"it cannot be compiled, since {reason}", hint="leave out --engine")
    return not reason


class Machines:
    """Each is made once, for all the worlds that it can play from."""

    def __init__(self, lower: Lower = compiled) -> None:
        self._lower, self._machine = lower, cache(Machine)

    def roomier(self, world: World) -> Iterator[Machine]:
        """Each has more room for recruits than the last. Stop when no run is handed over."""
        tried = None
        for spare in _SPARE_RECRUITS:
            if (game := self._lower(world, spare)) is tried:
                return
            yield self._machine(tried := game)


def disagreement(start: StartingPoint, batch_seed: int, first: int, last: int) -> str | None:
    """A note, if the two engines differ on any of these runs of a batch."""
    quick, _ = measure_compiled(start, batch_seed, first, last)
    ends = (trial_run(start, batch_seed, run).world for run in range(first, last))
    true = np.array([row_of(end, start.columns) for end in ends], float)
    for run, column in np.argwhere((quick != true) & ~(np.isnan(quick) & np.isnan(true))).tolist():
        return (
            f"The compiled rules gave {start.columns[column]} = {quick[run, column]:g} for seed "
            f"{luck.run_seed(batch_seed, first + run)}, where the interpreter gives {true[run, column]:g}, "
            "so the interpreter played that batch. That is a fault in Forklore: please report it."
        )
    return None


def measure_compiled(
    start: StartingPoint, batch_seed: int, first: int, last: int
) -> tuple[Values, Refusals]:
    """As `measure_runs`. Runs that the compiled rules hand over are played by the interpreter."""
    runs = _played(start, batch_seed, first, last)
    return runs.values, runs.refusals


def share_interpreted(start: StartingPoint, runs: int) -> float:
    """Of a compiled batch's first runs, those that the interpreter played alone, whole or in part."""
    return min(1, _played(start, start.seed, 0, runs).alone / runs)


def share_scattered(start: StartingPoint, runs: int) -> float:
    """Of a batch's first runs, those that end the step which it starts within as no other does."""
    some = _Runs(start, start.seed, 0, runs)
    some.reach_first_boundary()
    return some.alone / runs


def _played(start: StartingPoint, batch_seed: int, first: int, last: int) -> "_Runs":
    runs = _Runs(start, batch_seed, first, last)
    runs.reach_first_boundary()
    for _ in range(_STEPS_TO_HAND_OVER):
        waiting, runs.crowds = runs.crowds, defaultdict(list)
        for (world, counts), parts in waiting.items():
            runs.play(world, counts, _joined(parts))
    for (world, counts), parts in runs.crowds.items():
        runs.interpret(world, counts, _joined(parts))
    return runs


def _joined(parts: list[Runs]) -> Runs:
    return parts[0] if len(parts) == 1 else np.sort(np.concatenate(parts))


class _Runs:
    """`crowds` has those that are yet to be played."""

    def __init__(self, start: StartingPoint, batch_seed: int, first: int, last: int) -> None:
        seeds = luck.run_seed(batch_seed, np.arange(first, last, dtype=np.uint64))
        self.values: Values = np.empty((len(seeds), len(start.columns)), order="F")
        self.refusals = Refusals()
        self.crowds: _Crowds = defaultdict(list)
        self.alone = 0
        self._start = start
        self._batch_seed, self._first, self._seeds = batch_seed, first, seeds
        self._machines = Machines()

    def reach_first_boundary(self) -> None:
        """Play all that a stored campaign's futures take from its log. That may change a seed."""
        (world, progress), runs = self._start.restore(), np.arange(len(self._seeds))
        if self._start.logged is None:
            self.crowds[world, counts_of(progress)].append(runs)
            return
        logged, (seeds, groups) = self._start.logged.within_one_step, self._groups()
        if logged and (ways := ways_of(world, counts_of(progress), seeds, logged)):
            self._step([way._replace(runs=[*chain(*map(groups, way.runs))]) for way in ways])
            return
        self.alone += len(seeds)
        for leader, seed in seeds.items():
            game, group = self._start.game(seed), np.array(groups(leader))
            self.refusals.add(game.step.refusals, len(group))
            if self._start.sharing == 1:
                self._seeds[group] = game.dealer.seed
            self.crowds[game.world, counts_of(game.progress)].append(group)

    def _groups(self) -> tuple[dict[int, int], Callable[[int], range]]:
        """The seed of each group's first run, which may be in an earlier chunk, and its runs here."""
        size, first, count = self._start.sharing, self._first, len(self._seeds)
        leaders = np.arange(first - first % size, first + count, size, dtype=np.uint64)
        seeds = luck.run_seed(self._batch_seed, leaders).tolist()
        return (
            dict(zip(range(-(first % size), count, size), seeds, strict=True)),
            lambda leader: range(max(0, leader), min(count, leader + size)),
        )

    def play(self, world: World, counts: Counts, runs: Runs) -> None:
        """If the compiled engine cannot take the world yet, they go one step on."""
        if world.clock.ended:
            self.values[runs] = row_of(world, self._start.columns)
            return
        try:
            self.interpret(world, counts, self._compiled(world, counts, runs))
        except NotCompiled:
            if not self._step(ways_of(world, counts, self._seeds_of(runs))):
                self.interpret(world, counts, runs)

    def interpret(self, world: World, counts: Counts, runs: Runs) -> None:
        self.alone += len(runs)
        for run, seed in self._seeds_of(runs).items():
            end = played_out(Game(world, progress_of(world, counts, seed)), self.refusals)
            self.values[run] = row_of(end, self._start.columns)

    def _seeds_of(self, runs: Runs) -> dict[int, int]:
        return dict(zip(runs.tolist(), self._seeds[runs].tolist(), strict=True))

    def _step(self, ways: list[Way]) -> bool:
        for step, counts, runs in ways:
            self.refusals.add(step.refusals, len(runs))
            self.alone += len(runs) == 1
            self.crowds[step.world, counts].append(np.array(runs))
        return bool(ways)

    def _compiled(self, world: World, counts: Counts, runs: Runs) -> Runs:
        """Gives the runs that were handed over."""
        if tuple(Rulebook.of(world).metrics.columns) != self._start.columns:
            raise NotCompiled("its metrics change")
        for machine in self._machines.roomier(world):
            is_all = len(runs) == len(self._seeds)
            seeds = self._seeds if is_all else self._seeds[runs]
            played = machine.play(world, progress_of(world, counts), seeds)
            if is_all:
                self.values = played.values
            else:
                self.values[runs] = played.values
            self.refusals.add(played.refusals)
            if not len(runs := runs[played.handed_over]):
                break
        return runs
