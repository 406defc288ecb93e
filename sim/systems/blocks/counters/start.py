"""Counters' first values: at the start, for recruits, and for a counter that is added later.

Counters whose starts read each other are set in that order, however they were written.
"""

from collections.abc import Container, Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter
from heapq import heappop, heappush
from typing import Any, Literal, NamedTuple, TypeAlias

from forklore.sim.dice.syntax import bounded
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.core.world import kept_with_rules
from forklore.sim.engine.kit import (
    Event,
    ForkloreError,
    Formula,
    FrozenMap,
    Problem,
    Register,
    Rulebook,
    Rules,
    Step,
    Story,
    View,
    event,
)
from forklore.sim.engine.loading.changes import with_table
from forklore.sim.systems.blocks.basics.game_master import new_table
from forklore.sim.systems.blocks.characters.events import CharacterJoined
from forklore.sim.systems.blocks.characters.state import all_sides
from forklore.sim.systems.blocks.counters.state import (
    CAMPAIGN,
    CounterStarted,
    Values,
    counter_at,
    counters,
    each_counter,
    evaluate,
    keys_of,
    owners,
    spoken,
    value,
    within,
)

_OUTSIDE = "its limits rest on its own value, so it needs a 'start' that is within them"
Occasion: TypeAlias = Literal["start", "recruit"]
Links: TypeAlias = Mapping[str, Iterable[str]]
"""What each thing reads."""


@counters.start
def _start(rules: Rules) -> Values:
    order = order_of(rules, "start")
    if order.circle:
        cause = f"these starts depend on each other: {' -> '.join(order.circle)}"
        raise InvalidScenario([Problem(_place(order.circle[0]), cause)])
    view = _started(rules, order.keys, order.self_limiting)
    for key in sorted(order.self_limiting):
        if not all(_fits(view, key, owner) for owner in counters.state(view)[key]):
            raise InvalidScenario([Problem(_place(key), _OUTSIDE)])
    return counters.state(view)


def _place(key: str) -> str:
    return f"counters.{key.partition('[')[0]}"


def _start_as_written(rules: Rules) -> Values:
    """A counter that had not been reached yet was read as 0."""
    return counters.state(_started(rules, each_counter(rules), ()))


counters.former_starts[1] = _start_as_written


@counters.reacts_to(CharacterJoined)
def _equip(step: Step, joined: CharacterJoined) -> None:
    order, actor = order_of(step.rules, "recruit"), joined.actor
    for key in order.keys:
        step.emit(CounterStarted(key, actor, _first(step, key, actor, order.self_limiting)))
    for key in sorted(order.self_limiting):
        if not _fits(step, key, actor):
            raise ForkloreError(f"counters.{key}: for {joined.name}, {_OUTSIDE}")


def start_in(view: View, key: str, self_limiting: Container[str]) -> dict[str, int]:
    """Give a counter its first values, from how things stand in a view, and return them."""
    counter = counter_at(view, key)
    view.slices[counters.name] = counters.state(view).set(key, Register.of())
    firsts = {owner: _first(view, key, owner, self_limiting) for owner in owners(view, counter)}
    view.slices[counters.name] = counters.state(view).set(key, Register.of(firsts))
    return firsts


def _started(rules: Rules, keys: Iterable[str], self_limiting: Container[str]) -> View:
    view, table = View(rules, {}), each_counter(rules)
    view.slices = _Starts(rules)
    view.slices[counters.name] = FrozenMap(dict.fromkeys(table, Register.of()))
    for key in keys:
        start_in(view, key, self_limiting)
    return view


class _Starts(dict[str, Any]):
    """The slices so far. A system that comes later is started as soon as a formula reads it."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules.start.slices)
        self._rules = Rulebook.of(rules)

    def __missing__(self, name: str) -> Any:
        return self.setdefault(name, self._rules.catalogue[name].start.run(self._rules))


def _first(view: View, key: str, owner: str, self_limiting: Container[str]) -> int:
    start = evaluate(view, counter_at(view, key).start, owner, key)
    return int(bounded(start)) if key in self_limiting else within(view, key, owner, start)


def _fits(view: View, key: str, owner: str) -> bool:
    first = value(view, key, owner)
    return first == within(view, key, owner, first)


@event("counter.added")
class CounterAdded(Event):
    """`values` are by owner: each character, or "" for the campaign."""

    counter: str
    name: str
    values: FrozenMap[str, int]


@counters.action("add-counter", for_people=True)
def add_counter(step: Step, /, **table: Any) -> None:
    """Keep a new counter, with any keys of a counter's table: id=stress per=character max=9."""
    key, change = new_table(step, counters.name, table, ("id", "counter"))
    changed, new_rules = with_table(step, change)
    view, self_limiting = View(changed, step.slices), order_of(changed, "start").self_limiting
    keys = keys_of(key, counter_at(changed, key))
    view.slices[counters.name] = FrozenMap(
        {**counters.state(view), **dict.fromkeys(keys, Register.of())}
    )
    firsts = {one: start_in(view, one, self_limiting) for one in keys}
    # The values come first, so that the rules never have a counter that the world lacks.
    for one, values in firsts.items():
        step.emit(CounterAdded(one, spoken(changed, one), FrozenMap(values)))
    step.emit(new_rules)


@counters.on(CounterAdded)
def _added(values: Values, event: CounterAdded) -> Values:
    return values.set(event.counter, Register.of(event.values))


@counters.tells(CounterAdded)
def _tell(event: CounterAdded, story: Story) -> str:
    if CAMPAIGN in event.values:
        return f"A new counter, {event.name}, starts at {event.values[CAMPAIGN]}."
    return f"Each character has a new counter, {event.name}."


class Order(NamedTuple):
    """`self_limiting` are those whose limits rest on themselves, as when two share a pool of ten.

    If no order will do, `circle` says why, and `keys` are as they were written.
    """

    keys: list[str]
    self_limiting: set[str]
    circle: list[str] | None = None


@kept_with_rules
def order_of(rules: Rules, occasion: Occasion) -> Order:
    """The counters that are set on an occasion, each after those that it reads."""
    table = {
        key: one
        for key, one in each_counter(rules).items()
        if occasion == "start" or one.per == "character"
    }
    names = _Names(rules)
    bounds = {key: names.read_by(one.min, one.max) & table.keys() for key, one in table.items()}
    self_limiting = {key for key in table if key in _reached(bounds[key], bounds)}
    reads = {}
    for key, one in table.items():
        limits = {
            other for other in bounds[key] if key not in self_limiting or other not in self_limiting
        }
        reads[key] = sorted(names.read_by(one.start) & table.keys() | limits)
    try:
        return Order(list(_sorted(reads)), self_limiting)
    except CycleError as error:
        return Order(list(table), self_limiting, error.args[1][::-1])


class _Names:
    """Which counters a formula reads, by any of their names or by way of metrics."""

    def __init__(self, rules: Rules) -> None:
        metrics = Rulebook.of(rules).top_level.metrics
        self._metrics = {fold(name): _names_in(formula) for name, formula in metrics.items()}
        sides = all_sides(rules)
        holders = ["actor", *(f"sides.{side}" for side in sides)]
        holders += (f"characters.{actor}" for actor in rules.cast.starting(rules))
        self._holders = set(map(fold, holders))
        self._table = {
            fold(key): (keys_of(key, one), one.per) for key, one in counters.settings(rules).items()
        }

    def read_by(self, *formulas: Formula | None) -> set[str]:
        found: set[str] = set()
        for name in _reached(_names_in(*formulas), self._metrics):
            holder, _, last = name.rpartition(".")
            keys, per = self._table.get(last, ([], None))
            if keys and (
                holder == counters.name or (per == "character" and self._is_someone(holder))
            ):
                found.update(keys)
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
