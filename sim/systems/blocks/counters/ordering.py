"""Counters whose starts read each other are set in that order, however they were written."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from typing import Literal, NamedTuple, TypeAlias

from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.kit import Formula, Rulebook, Rules
from forklore.sim.systems.blocks.characters import characters
from forklore.sim.systems.blocks.counters.state import counters

Occasion: TypeAlias = Literal["start", "recruit"]
Links: TypeAlias = Mapping[str, Iterable[str]]
"""What each thing reads."""


class Order(NamedTuple):
    """`bound_up` are those whose limits rest on themselves, as when two share a pool of ten.

    If no order will do, `circle` says why, and `keys` are as they were written.
    """

    keys: list[str]
    bound_up: set[str]
    circle: list[str] | None = None


@lru_cache(maxsize=48)
def order_of(rules: Rules, occasion: Occasion) -> Order:
    """The counters that are set on an occasion, each after those that it reads."""
    table = {
        key: one
        for key, one in counters.settings(rules).items()
        if occasion == "start" or one.per == "character"
    }
    names = _Names(rules)
    bounds = {key: names.read_by(one.min, one.max) & table.keys() for key, one in table.items()}
    bound_up = {key for key in table if key in _reached(bounds[key], bounds)}
    reads = {}
    for key, one in table.items():
        limits = {other for other in bounds[key] if key not in bound_up or other not in bound_up}
        reads[key] = sorted(names.read_by(one.start) & table.keys() | limits)
    try:
        return Order(list(_sorted(reads)), bound_up)
    except CycleError as error:
        return Order(list(table), bound_up, error.args[1][::-1])


class _Names:
    """Which counters a formula reads, by any of their names or by way of metrics."""

    def __init__(self, rules: Rules) -> None:
        metrics = Rulebook.of(rules).top_level.metrics
        self._metrics = {fold(name): _names_in(formula) for name, formula in metrics.items()}
        sides = dict.fromkeys(one.side for one in characters.settings(rules).values())
        holders = ["actor", *(f"sides.{side}" for side in sides)]
        holders += (f"characters.{actor}" for actor in rules.cast.starting(rules))
        self._holders = set(map(fold, holders))
        self._table = {fold(key): (key, one.per) for key, one in counters.settings(rules).items()}

    def read_by(self, *formulas: Formula | None) -> set[str]:
        found = set()
        for name in _reached(_names_in(*formulas), self._metrics):
            holder, _, last = name.rpartition(".")
            key, per = self._table.get(last, (None, None))
            if key and (
                holder == counters.name or (per == "character" and self._is_someone(holder))
            ):
                found.add(key)
        return found

    def _is_someone(self, holder: str) -> bool:
        """A selection's member may have any name."""
        return holder in self._holders or not ("." in holder or holder == "target")


def _names_in(*formulas: Formula | None) -> list[str]:
    return [fold(name.path) for formula in formulas if formula for name in formula.names]


def _reached(first: Iterable[str], links: Links) -> set[str]:
    reached, waiting = set(), list(first)
    while waiting:
        if (one := waiting.pop()) not in reached:
            reached.add(one)
            waiting += links.get(one, ())
    return reached


def _sorted(reads: Links) -> Iterator[str]:
    """Of those that are ready, the first that was written goes next."""
    sorter, written = TopologicalSorter(reads), {key: at for at, key in enumerate(reads)}
    sorter.prepare()
    ready: list[tuple[int, str]] = []
    while sorter.is_active():
        for key in sorter.get_ready():
            heappush(ready, (written[key], key))
        _, key = heappop(ready)
        yield key
        sorter.done(key)
