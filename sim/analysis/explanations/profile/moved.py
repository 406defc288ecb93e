"""The flows that differ most between two versions of a game."""

from collections import defaultdict
from math import hypot
from statistics import NormalDist
from typing import Literal, TypeAlias

from attrs import evolve, frozen

from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.explanations.profile.profile import profile
from forklore.sim.analysis.statistics.intervals import ALPHA

_MOST = 10

Way: TypeAlias = Literal["gained", "lost"]
_Key: TypeAlias = tuple[str, str | None, str | None, str, Way]


@frozen(kw_only=True)
class MovedFlow:
    """One `way` of a flow, as a mean for a run `before` and `now`."""

    counter: str
    of: str | None
    who: str | None
    path: str
    way: Way
    before: float
    now: float


def moved_flows(
    before: StartingPoint, now: StartingPoint, runs: int, options: BatchOptions
) -> tuple[MovedFlow, ...]:
    """Those that chance does not explain, by their share of all that moves in their counter.

    Call it inside `with options.workers`.
    """
    options = evolve(options.quiet, seed=now.seed if options.seed is None else options.seed)
    old, new = _amounts(before, runs, options), _amounts(now, runs, options)
    traffic: dict[str, float] = defaultdict(float)
    for key, (amount, _) in (*old.items(), *new.items()):
        traffic[key[0]] += amount
    beyond = NormalDist().inv_cdf(1 - ALPHA / 2 / max(1, len(old | new)))
    moved = []
    for key in old | new:
        (a, a_error), (b, b_error) = old.get(key, (0, 0)), new.get(key, (0, 0))
        if abs(b - a) > beyond * hypot(a_error, b_error):
            counter, of, who, path, way = key
            moved.append(
                MovedFlow(counter=counter, of=of, who=who, path=path, way=way, before=a, now=b)
            )
    moved.sort(key=lambda one: -abs(one.now - one.before) / traffic[one.counter])
    return tuple(moved[:_MOST])


def _amounts(
    start: StartingPoint, runs: int, options: BatchOptions
) -> dict[_Key, tuple[float, float]]:
    """Each with its error."""
    found: dict[_Key, tuple[float, float]] = {}
    for one in profile(start, runs, options).flows:
        found[one.counter, one.of, one.who, one.path, "gained"] = one.gained, one.errors[0]
        found[one.counter, one.of, one.who, one.path, "lost"] = one.lost, one.errors[1]
    return found
