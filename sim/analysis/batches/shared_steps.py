"""The few steps that bring runs to a point from which the compiled engine can take them.

Runs that get the same answers play the same step, so the interpreter plays it once for them all.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from forklore.events.errors import ForkloreError
from forklore.sim.campaign.fork.inputs import Given
from forklore.sim.engine.chance import luck
from forklore.sim.engine.chance.dealer import Asker, Dealer, Key
from forklore.sim.engine.chance.requests import Answered, Request
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.world import World
from forklore.sim.engine.play.game import Progress
from forklore.sim.engine.play.next_step import play_step

Counts: TypeAlias = frozenset[tuple[Asker, int]]


class Way(NamedTuple):
    """One way that a step went, and the runs that went so."""

    step: Step
    counts: Counts
    runs: list[int]


class _Fork(NamedTuple):
    """A request, and what follows each answer that has been seen."""

    key: Key
    request: Request
    onward: "dict[Any, _Fork | Way]"


def counts_of(progress: Progress) -> Counts:
    return frozenset(((actor, purpose), count) for actor, purpose, count in progress.counts)


def progress_of(world: World, counts: Counts, seed: int = 0) -> Progress:
    return Progress(seed, day=world.day, counts=tuple((*asker, count) for asker, count in counts))


def ways_of(
    world: World, counts: Counts, seeds: Mapping[int, int], logged: Mapping[Key, Given] = {}
) -> list[Way]:
    """For these runs, by their `seeds`. Nothing if a rule fails: alone, the run names its seed."""
    first: dict[Any, _Fork | Way] = {}
    ways = []
    try:
        for run, seed in seeds.items():
            if way := _known_way(first, seed):
                way.runs.append(run)
                continue
            step, counted, asked = _played(world, counts, seed, logged)
            onward, seen = first, None
            for key, request, answer in asked:
                fork = onward.setdefault(seen, _Fork(key, request, {}))
                assert isinstance(fork, _Fork)
                onward, seen = fork.onward, answer
            onward[seen] = way = Way(step, counted, [run])
            ways.append(way)
    except ForkloreError:
        return []
    return ways


def _known_way(first: Mapping[Any, _Fork | Way], seed: int) -> Way | None:
    seed_key, node = luck.seed_key(seed), first.get(None)
    while isinstance(node, _Fork):
        day, actor, purpose, earlier = node.key
        key = luck.request_key(luck.stream(seed_key, actor, purpose), day, earlier)
        node = node.onward.get(node.request.by_luck(key)[1])
    return node


def _played(
    world: World, counts: Counts, seed: int, logged: Mapping[Key, Given]
) -> tuple[Step, Counts, list[tuple[Key, Request, Any]]]:
    """With each request that luck answered, and what the rule saw."""
    dealer, asked = Dealer(seed, world.day, dict(counts)), []

    def answer(key: Key, request: Request) -> Answered:
        if given := logged.get(key):
            return request.given(given.typed or given.raw, given.source)
        answered = request.by_luck(dealer.luck(key))
        asked.append((key, request, answered[1]))
        return answered

    dealer.outside = answer
    play_step(step := Step(world, dealer))
    return step, frozenset(dealer.counts.items() if step.day == dealer.day else ()), asked
