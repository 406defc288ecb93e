"""Who holds which condition, from whom and for how long, and the events that change that."""

from collections.abc import Iterator, Mapping
from math import inf
from typing import TypeAlias

from forklore.sim.engine.core.world import kept_with_rules
from forklore.sim.engine.kit import (
    Actor,
    Event,
    Frozen,
    FrozenMap,
    Rules,
    System,
    View,
    event,
    replace,
)
from forklore.sim.systems.blocks.characters.state import member
from forklore.sim.systems.blocks.rules.conditions.settings import Condition


class Holding(Frozen):
    """A condition as it is held from one source. With no counts `left`, it stays until it is lost.

    `begun` is how many of the counted actions have begun since it was gained, and are yet to count.
    """

    holder: str
    condition: str
    source: str | None
    left: int | None
    value: int
    begun: int = 0

    @property
    def reach(self) -> float:
        """How many counts it lasts beyond those that have begun."""
        return inf if self.left is None else self.left - self.begun


@event("condition.gained")
class ConditionGained(Event):
    actor: Actor
    condition: str
    source: Actor | None
    lasts: int | None
    value: int


@event("condition.counted")
class ConditionCounted(Event):
    """An action that it counts has begun or ended, and it is still held."""

    actor: Actor
    condition: str
    source: Actor | None
    left: int
    begun: int


@event("condition.lost")
class ConditionLost(Event):
    actor: Actor
    condition: str
    source: Actor | None


Holdings: TypeAlias = FrozenMap[str, tuple[Holding, ...]]
"""By holder. All is kept sorted, so that equal worlds are equal however they came about."""

conditions: System[dict[str, Condition], Holdings] = System(
    "conditions",
    "What characters hold for a while",
    settings=dict[str, Condition],
    state=FrozenMap[str, tuple[Holding, ...]],
    brings=("rules",),
)


@conditions.start
def _start(rules: Rules) -> Holdings:
    return FrozenMap()


@conditions.on(ConditionGained)
def _gained(held: Holdings, event: ConditionGained) -> Holdings:
    new = Holding(event.actor, event.condition, event.source, event.lasts, event.value)
    if old := _find(held, event.actor, event.condition, event.source):
        new = replace(new if new.reach > old.reach else old, value=max(old.value, new.value))
    return _with(held, event, new)


@conditions.on(ConditionCounted)
def _counted(held: Holdings, event: ConditionCounted) -> Holdings:
    old = _find(held, event.actor, event.condition, event.source)
    return _with(held, event, old and replace(old, left=event.left, begun=event.begun))


@conditions.on(ConditionLost)
def _lost(held: Holdings, event: ConditionLost) -> Holdings:
    return _with(held, event, None)


def _with(
    held: Holdings, event: ConditionGained | ConditionCounted | ConditionLost, new: Holding | None
) -> Holdings:
    holder, key = event.actor, (event.condition, event.source)
    own = [one for one in held.get(holder, ()) if (one.condition, one.source) != key]
    own = sorted([*own, new] if new else own, key=lambda one: (one.condition, one.source or ""))
    if not own:
        return held.without(holder)
    changed = held.set(holder, tuple(own))
    return changed if holder in held else FrozenMap(sorted(changed.items()))


def _find(held: Holdings, holder: str, condition: str, source: str | None) -> Holding | None:
    own = held.get(holder, ())
    return next((one for one in own if one.condition == condition and one.source == source), None)


@kept_with_rules
def conditions_in(rules: Rules) -> Mapping[str, Condition]:
    return conditions.settings(rules) if conditions in rules.systems else {}


def holding_of(view: View, holder: str, condition: str, source: str | None) -> Holding | None:
    return _find(conditions.state(view), holder, condition, source)


def holdings_of(view: View, holder: str, condition: str) -> list[Holding]:
    return [one for one in conditions.state(view).get(holder, ()) if one.condition == condition]


def every_holding(view: View) -> Iterator[Holding]:
    """But for those of a condition that a fork has taken out of the game."""
    table = conditions_in(view.rules)
    return (one for own in conditions.state(view).values() for one in own if one.condition in table)


def in_order(view: View, holdings: list[Holding]) -> list[Holding]:
    """By holder as in the roster, by condition as in the file, and then by source."""
    if len(holdings) < 2:
        return holdings
    keys = list(conditions_in(view.rules))
    return sorted(
        holdings,
        key=lambda one: (
            place_of(view, one.holder),
            keys.index(one.condition),
            place_of(view, one.source),
        ),
    )


def place_of(view: View, who: str | None) -> int:
    return member(view, who).places[0] if who else -1


def longest(view: View, holder: str, condition: str) -> Holding | None:
    """Of those that last equally long, the one with the highest value."""
    own = in_order(view, holdings_of(view, holder, condition))
    return max(own, key=lambda one: (one.reach, one.value), default=None)
