"""Playing runs on either engine, and keeping only how their numbers stood at a few moments."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np
from attrs import evolve

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.engines import Lower, Machines
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.explanations.main_loop import Loop, just_passed
from forklore.sim.analysis.statistics.spread import Spread
from forklore.sim.analysis.statistics.tally import Column, Tally
from forklore.sim.compiled.compile import compiled, is_compilable
from forklore.sim.compiled.lowering.program import NotCompiled
from forklore.sim.compiled.lowering.samples import SAMPLED_RUNS, Sampling
from forklore.sim.engine.chance import luck
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.world import View, World
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.game import Game, Progress


class Plan(NamedTuple):
    """The `moments` are days, or passes of the `loop`. The first of the `gauges` is `days`."""

    start: StartingPoint
    seed: int
    gauges: tuple[str, ...]
    loop: Loop | None
    moments: tuple[int, ...] = ()

    @property
    def lower(self) -> Lower:
        return partial(compiled, sampling=Sampling(self.gauges, *(self.loop or ())))


class Samples:
    """Each line has a spread for each moment. `going` counts the runs that played on past each,
    and `lengths` has how many days or whole passes they lasted.
    """

    def __init__(self, moments: int) -> None:
        self.lines: dict[str, list[Spread]] = {}
        self.going = np.zeros(moments, int)
        self.lengths = Tally()

    def line(self, name: str) -> list[Spread]:
        if name not in self.lines:
            self.lines[name] = [Spread() for _ in self.going]
        return self.lines[name]

    def merge(self, other: "Samples") -> None:
        for name, spreads in other.lines.items():
            for own, theirs in zip(self.line(name), spreads, strict=True):
                own.merge(theirs)
        self.going += other.going
        self.lengths.counts.update(other.lengths.counts)

    def add(self, lines: Iterable[tuple[str, Column]], taken: Column, lengths: Column) -> None:
        """Each line has a row for each moment, and a column for each run."""
        for name, values in lines:
            for spread, row in zip(self.line(name), values, strict=True):
                spread.add(row)
        self.going += (taken > np.arange(len(self.going))[:, np.newaxis]).sum(axis=1)
        self.lengths.add(lengths)


def sampled(plan: Plan, is_compiled: bool, first: int, last: int) -> Samples:
    """Of runs `first` up to `last` of a batch. One that has ended keeps its last values."""
    samples, start = Samples(len(plan.moments)), plan.start
    seeds = luck.run_seed(plan.seed, np.arange(first, last, dtype=np.uint64)).tolist()
    crowds: dict[tuple[World, Progress], list[int]] = defaultdict(list)
    if start.logged:
        for game in map(start.game, seeds):
            crowds[game.world, evolve(game.progress, seed=0)].append(game.dealer.seed)
    else:
        crowds[start.restore()] = seeds
    machines = Machines(plan.lower)
    for (world, progress), left in crowds.items():
        if is_compiled and not world.clock.ended:
            left = _compiled(plan, world, progress, left, machines, samples)
        if left:
            _interpret(plan, [Game(world, evolve(progress, seed=seed)) for seed in left], samples)
    return samples


def _compiled(
    plan: Plan,
    world: World,
    progress: Progress,
    seeds: list[int],
    machines: Machines,
    samples: Samples,
) -> list[int]:
    """Gives the seeds that are left to the interpreter."""
    left = np.array(seeds, np.uint64)
    with suppress(NotCompiled):
        for machine in machines.roomier(world):
            parts = [
                machine.sample(world, progress, left[at : at + SAMPLED_RUNS], plan.moments)
                for at in range(0, len(left), SAMPLED_RUNS)
            ]
            values, taken, passes, is_played = (
                np.concatenate(one, -1) for one in zip(*parts, strict=True)
            )
            lines = zip(plan.gauges, values[:, 1:, is_played], strict=False)
            lengths = values[0, 0] if plan.loop is None else passes.astype(float)
            samples.add(lines, taken[is_played], lengths[is_played])
            if not len(left := left[~is_played]):
                break
    return [*map(int, left)]


def _interpret(plan: Plan, games: Sequence[Game], samples: Samples) -> None:
    lines: dict[str, Column] = defaultdict(lambda: np.full((len(plan.moments), len(games)), np.nan))
    taken, lengths = np.zeros(len(games)), np.zeros(len(games))
    for run, game in enumerate(games):
        reached = tick = 0
        for tick, view in _ticks(game, plan.loop):
            while reached < len(plan.moments) and plan.moments[reached] <= tick:
                for name, value in measured(view, plan.gauges):
                    lines[name][reached, run] = value
                reached += 1
        for name, value in measured(game.world, plan.gauges):
            lines[name][reached:, run] = value
        taken[run] = reached
        lengths[run] = game.step.clock.days_played if plan.loop is None else tick
    samples.add(lines.items(), taken, lengths)


def _ticks(game: Game, loop: Loop | None) -> Iterator[tuple[int, View]]:
    """Each day just before its reset, or each pass just after it."""
    passes = 0
    while not game.ended:
        before = game.world if loop is None else None
        game.advance()
        if before and game.step.day > before.day:
            yield before.day, before
        elif loop is not None and just_passed(game.step) == loop:
            yield (passes := passes + 1), game.world


def measured(view: View, gauges: Iterable[str]) -> Iterator[tuple[str, float]]:
    """Those that have a value, and then what is plotted by systems that only the interpreter plays."""
    rules = Rulebook.of(view)
    for name in gauges:
        try:
            yield name, float(rules.names.gauges[fold(name)].read(view))
        except ForkloreError:  # a metric need make sense only at the end
            continue
    for system in reversed(rules.systems):
        if system.plots.is_set and system.name in view.slices and not is_compilable(system):
            for title, lines in system.plots.run(view).items():
                yield from ((f"{title}: {name}", float(value)) for name, value in lines.items())
