"""Playing many seeds at once. Runs that are in the same world share one execution of the rules.

It is the solver's walk, with arrays of runs for weights, and gives each run exactly what it
would get alone.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.numpy_answers import Keys, Runs, joined, split
from forklore.sim.analysis.batches.refusals import Refusals
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.campaign.fork.inputs import Given
from forklore.sim.engine.chance import luck
from forklore.sim.engine.chance.dealer import Asker, Dealer, Key
from forklore.sim.engine.chance.requests import Request
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.world import World
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.every_way import ENUMERATED
from forklore.sim.engine.play.game import Game, Progress
from forklore.sim.engine.play.next_step import play_step

SMALLEST_CROWD = 10
"""When worlds hold fewer runs than this on average, the runs are quicker alone."""

# A day this long goes on by plain runs, which count its events against the limit.
_STEPS_IN_A_DAY = 10_000

Counts: TypeAlias = frozenset[tuple[Asker, int]]
Values: TypeAlias = NDArray[np.float64]
"""A row for each run, with its starting point's `columns`. NaN is a metric that has no value."""


def measure_runs(
    start: StartingPoint, batch_seed: int, first: int, last: int
) -> tuple[Values, int, Refusals]:
    """The metrics of runs `first` up to `last` of a batch, how many worlds they end in, and
    what was refused in them.
    """
    seeds = luck.run_seed(batch_seed, np.arange(first, last, dtype=np.uint64))
    values, worlds = np.empty((len(seeds), len(start.columns))), set()
    refusals = Refusals()
    for world, runs in endings(start, seeds, refusals):
        values[runs] = row_of(world, start.columns)
        worlds.add(hash(world))
    return values, len(worlds), refusals


def row_of(world: World, columns: Iterable[str]) -> list[Any]:
    measured = map(Rulebook.of(world).metrics.of(world, with_parts=True).get, columns)
    return [np.nan if value is None else value for value in measured]


def counts_of(progress: Progress) -> Counts:
    return frozenset(((actor, purpose), count) for actor, purpose, count in progress.counts)


def progress_of(world: World, counts: Counts, seed: int = 0) -> Progress:
    return Progress(seed, day=world.day, counts=tuple((*asker, count) for asker, count in counts))


def first_steps(
    start: StartingPoint, seeds: Keys, refusals: Refusals
) -> Iterator[tuple[World, Counts, Runs]]:
    """Where the runs stand once they have followed their course. It may give them other `seeds`."""
    (world, progress), runs = start.restore(), np.arange(len(seeds))
    logged = start.logged and start.logged.within_one_step
    ways = logged and together(
        world, counts_of(progress), runs, seeds, luck.seed_key(seeds), logged
    )
    for step, counts, some in ways or ():
        refusals.add(step.refusals, len(some))
        yield step.world, counts, some
    for run in () if ways else runs.tolist():
        game = start.game(int(seeds[run]))
        refusals.add(game.step.refusals)
        seeds[run] = game.dealer.seed
        yield game.world, counts_of(game.progress), runs[run : run + 1]


def endings(start: StartingPoint, seeds: Keys, refusals: Refusals) -> Iterator[tuple[World, Runs]]:
    """Each last world, with the positions in `seeds` of runs that end in it."""
    if start.logged:
        for run, seed in enumerate(seeds.tolist()):
            yield _played_out(start.game(seed), refusals), np.array([run])
        return
    world, progress = start.restore()
    crowds = {(world, counts_of(progress)): [np.arange(len(seeds))]}
    seed_keys, steps = luck.seed_key(seeds), 0
    while crowds:
        # Those who are ahead wait for the rest, so that equal worlds meet.
        today = min(world.day for world, _ in crowds)
        waiting = {place: joined(parts) for place, parts in crowds.items()}
        # While most runs keep company, a stray few stay too: they will soon meet the others again.
        is_thin = sum(map(len, waiting.values())) < SMALLEST_CROWD * len(waiting)
        fewest = len(seeds) + 1 if steps > _STEPS_IN_A_DAY else SMALLEST_CROWD * is_thin
        crowds = defaultdict(list)
        for (world, counts), runs in waiting.items():
            if world.clock.ended:
                yield world, runs
            elif world.day > today:
                crowds[world, counts].append(runs)
            elif len(runs) >= fewest and (ways := together(world, counts, runs, seeds, seed_keys)):
                for step, counted, some in ways:
                    crowds[step.world, counted].append(some)
                    refusals.add(step.refusals, len(some))
            else:
                yield from alone(world, counts, runs, seeds, refusals)
        steps = steps + 1 if any(world.day == today for world, _ in crowds) else 0


def together(
    world: World,
    counts: Counts,
    runs: Runs,
    seeds: Keys,
    seed_keys: Keys,
    logged: Mapping[Key, Given] | None = None,
) -> list[tuple[Step, Counts, Runs]]:
    """Nothing if a rule fails: alone, the run at fault names its seed."""
    try:
        return list(_Crowd(counts, runs, seeds, seed_keys, logged).ways(world))
    except ForkloreError:
        return []


def alone(
    world: World, counts: Counts, runs: Runs, seeds: Keys, refusals: Refusals
) -> Iterator[tuple[World, Runs]]:
    for at, seed in enumerate(seeds[runs].tolist()):
        game = Game(world, progress_of(world, counts, seed))
        yield _played_out(game, refusals), runs[at : at + 1]


def _played_out(game: Game, refusals: Refusals) -> World:
    world = game.play_out()
    refusals.add(game.step.refusals)
    return world


class _Crowd:
    """Answers one path through a step, and notes the runs that turn off it."""

    def __init__(
        self,
        counts: Counts,
        runs: Runs,
        seeds: Keys,
        seed_keys: Keys,
        logged: Mapping[Key, Given] | None = None,
    ) -> None:
        self._before = counts
        self._seeds = seeds
        self._logged = logged
        self._seed_keys = seed_keys
        self._untried: list[tuple[tuple[Any, ...], Runs]] = [((), runs)]

    def ways(self, world: World) -> Iterator[tuple[Step, Counts, Runs]]:
        while self._untried:
            self._path, self._runs = self._untried.pop()
            self._asked = 0
            self._dealer = dealer = Dealer(0, world.day, dict(self._before))
            step = Step(world, self)
            play_step(step)
            counts = frozenset(dealer.counts.items() if step.day == dealer.day else ())
            yield step, counts, self._runs

    def answer(self, step: Step, request: Request) -> Any:
        dealer, asked = self._dealer, self._asked
        if self._logged:
            earlier = dealer.counts.get(asker := (request.actor, request.purpose), 0)
            if given := self._logged.get(Key(step.day, *asker, earlier)):
                dealer.counts[asker] = earlier + 1
                step.events.append(ENUMERATED)
                return request.given(given.typed or given.raw, given.source)[1]
        self._asked += 1
        if asked == len(self._path) > 0 and len(self._runs) < SMALLEST_CROWD:
            # A long step thins a crowd as it goes, and small arrays are slower than none.
            self._untried += [(self._path, run) for run in self._runs[:, np.newaxis]]
            _, self._runs = self._untried.pop()
        if asked >= len(self._path) and len(self._runs) == 1:
            if asked == len(self._path):
                dealer.reseed(int(self._seeds[self._runs[0]]))
            return dealer.answer(step, request)
        if step.day != dealer.day:
            dealer.day, dealer.counts = step.day, {}
        asker = (request.actor, request.purpose)
        earlier = dealer.counts.get(asker, 0)
        dealer.counts[asker] = earlier + 1
        if asked == len(self._path):

            def keys() -> Keys:
                stream = luck.stream(self._seed_keys[self._runs], *asker)
                found: Keys = luck.request_key(stream, step.day, earlier)
                return found

            groups = split(request, self._runs, keys)
            self._untried += [((*self._path, seen), runs) for seen, runs in groups]
            self._path, self._runs = self._untried.pop()
        step.events.append(ENUMERATED)
        return self._path[asked]
