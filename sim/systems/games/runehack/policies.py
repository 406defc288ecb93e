"""How characters choose, from their own sheets, the odds of their dice and the map."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from heapq import heappop, heappush
from typing import TypeAlias

from forklore.sim.engine.kit import dice
from forklore.sim.systems.games.runehack.settings import Attribute, Course, Pillar, Style

Ways: TypeAlias = dict[str, dict[str, int]]
"""From each area, the moves that it takes to each neighbour."""


@lru_cache(maxsize=4096)
def chance(expression: str, need: int) -> Fraction:
    """The chance that dice come to `need` or more."""
    odds = dice(expression).odds()
    return sum((odds[seen] for seen in odds if seen[0] >= need), Fraction(0))


def best_style(reliable: Fraction, reckless: Fraction) -> Style:
    return "reckless" if reckless > reliable else "reliable"


def pillar(lowest: Sequence[Pillar], focus: Pillar) -> Pillar:
    return focus if focus in lowest else lowest[0]


def attribute(scores: Mapping[Attribute, int], trains: Attribute | None) -> Attribute:
    return trains if trains and trains in scores else max(scores, key=scores.__getitem__)


def distances(ways: Ways, course: Course) -> dict[str, int]:
    """The fewest moves and acts to the goal, from each area that has a way there.

    Lurkers are hidden, and so count for nothing.
    """
    entrances: Ways = {area: {} for area in ways}
    for here, exits in ways.items():
        for there, moves in exits.items():
            entrances[there][here] = moves + course.areas[there].acts
    found: dict[str, int] = {}
    frontier = [(0, course.goal)]
    while frontier:
        distance, area = heappop(frontier)
        if area not in found:
            found[area] = distance
            for before, cost in entrances[area].items():
                heappush(frontier, (distance + cost, before))
    return found


def shortest_way(
    options: Sequence[str], moves: Mapping[str, int], onward: Mapping[str, int], course: Course
) -> str:
    return min(options, key=lambda area: moves[area] + course.areas[area].acts + onward[area])
