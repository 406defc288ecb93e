"""Playing a batch's runs on the interpreter, one after another."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from forklore.events.envelope import Event
from forklore.sim.analysis.batches.refusals import Refusals
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.engine.core.world import World
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.play.game import Game

Values: TypeAlias = NDArray[np.float64]
"""A row for each run, with its starting point's `columns`. NaN is a metric that has no value."""

_EVENTS_KEPT = 10_000


class TrialRun(NamedTuple):
    """How it ended, and its first `events`."""

    world: World
    events: list[Event]


@lru_cache(maxsize=12)
def trial_run(start: StartingPoint, batch_seed: int, run: int) -> TrialRun:
    """The same few check the compiled engine and show what is usual, so each is played once."""
    game, events = start.run(batch_seed, run), list[Event]()
    while not game.ended:
        events += game.advance().events[: _EVENTS_KEPT - len(events)]
    return TrialRun(game.world, events)


def measure_runs(
    start: StartingPoint, batch_seed: int, first: int, last: int
) -> tuple[Values, Refusals]:
    """The metrics of runs `first` up to `last` of a batch, and what was refused in them."""
    values, refusals = np.empty((last - first, len(start.columns))), Refusals()
    for run in range(first, last):
        game = start.run(batch_seed, run)
        values[run - first] = row_of(played_out(game, refusals), start.columns)
    return values, refusals


def played_out(game: Game, refusals: Refusals) -> World:
    world = game.play_out()
    refusals.add(game.step.refusals)
    return world


def row_of(world: World, columns: Iterable[str]) -> list[Any]:
    measured = map(Rulebook.of(world).metrics.of(world, with_parts=True).get, columns)
    return [np.nan if value is None else value for value in measured]
