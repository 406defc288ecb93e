"""What expressions, metrics and `show` can read of counters."""

from collections.abc import Iterator
from functools import partial

from forklore.sim.engine.kit import FrozenMap, Gauge, Plots, Rules, Trait, View
from forklore.sim.systems.blocks.characters.state import all_sides, characters, for_kind
from forklore.sim.systems.blocks.counters.state import (
    CAMPAIGN,
    counters,
    each_counter,
    evaluate,
    spoken,
    value_of,
)


@counters.gauges
def _gauges(rules: Rules) -> Iterator[Gauge]:
    table = characters.settings(rules)
    sides = {
        side: FrozenMap({kind: side in (kind, one.side) for kind, one in table.items()})
        for side in all_sides(rules)
    }
    for key, counter in each_counter(rules).items():
        meaning = "all the characters' together" if counter.per == "character" else "its value"
        told = not counter.quiet
        is_whole = not (counter.per == "character" and sides)
        yield Gauge(f"counters.{key}", partial(_total, key), meaning, told, told and is_whole)
        for name, bound in (("min", counter.min), ("max", counter.max)):
            if bound and not (bound.names or counter.size):
                limit = partial(evaluate, formula=bound, owner=CAMPAIGN, key=key)
                yield Gauge(f"counters.{key}.{name}", limit, "its limit")
        if counter.per == "character":
            for side, kinds in sides.items():
                read = partial(_of_side, key, kinds)
                yield Gauge(f"sides.{side}.{key}", read, "theirs together", charted=told)


def _total(key: str, view: View) -> int:
    values = counters.state(view)[key]
    return values[CAMPAIGN] if CAMPAIGN in values else values.total(_amount)


def _amount(_: str, amount: int) -> int:
    return amount


def _of_side(key: str, kinds: FrozenMap[str, bool], view: View) -> int:
    return counters.state(view)[key].total(_amount_among, kinds)


def _amount_among(owner: str, amount: int, kinds: FrozenMap[str, bool]) -> int:
    return amount if for_kind(kinds, owner) else 0


@counters.traits
def _traits(rules: Rules) -> Iterator[Trait]:
    for key, counter in each_counter(rules).items():
        if counter.per == "character":
            yield Trait(key, partial(value_of, key), "a counter")


@counters.shows
def _shown(view: View) -> object:
    return {key: _total(key, view) for key in each_counter(view)}


@counters.plots
def _plotted(view: View) -> Plots:
    told = {key: one for key, one in each_counter(view).items() if not one.quiet}
    return {
        "Counters": {
            spoken(view, key) if one.name else key: _total(key, view) for key, one in told.items()
        }
    }
