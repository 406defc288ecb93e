"""What a profile of a game follows, on either engine: which calls, quantities and checks."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from forklore.sim.engine.core.world import kept_with_rules
from forklore.sim.engine.kit import DayReset, Event, Rulebook
from forklore.sim.systems.blocks.basics import flow
from forklore.sim.systems.blocks.basics.rules import note
from forklore.sim.systems.blocks.characters.state import characters
from forklore.sim.systems.blocks.counters.rules import change
from forklore.sim.systems.blocks.counters.state import counters, each_counter, spoken
from forklore.sim.systems.mechanics.mutation.events import Checked

RESET = DayReset.event_type
"""Leads the path of what the daily reset does."""

CHECKS: dict[type[Event], str] = {Checked: "stat"}
"""Events with an `actor` and a `success`, and the field that says what was tried."""

# These are what a script's statements are to a list of entries.
_STATEMENTS = (flow.play, flow.choose, flow.repeat, note, change)


class Quantity(NamedTuple):
    """A gauge, or a trait if it `is_personal`. It is read again after each event that it is
    `moved_by`, for that event's actor and target, or for everyone if it has neither.
    """

    name: str
    label: str
    read: Callable[..., Any]
    is_personal: bool
    moved_by: frozenset[type[Event]]


@kept_with_rules
def links_of(rules: Rulebook) -> dict[Callable[..., Any], str]:
    """The name of each action that is a link in a path, by its function."""
    built_in = (action for system in rules.systems for action in system.actions)
    named = (action for found in rules.names.actions.values() for _, action in found)
    return {one.run: one.name for one in (*built_in, *named) if one.run not in _STATEMENTS}


def quantities_of(rules: Rulebook) -> Iterator[Quantity]:
    """The systems' own, beside the counters."""
    for system in rules.systems:
        own = frozenset(system.projections)
        for gauge in (one for one in system.gauges.run(rules) if one.flow):
            yield Quantity(gauge.name, gauge.flow, gauge.read, False, own)
        for trait in (one for one in system.traits.run(rules) if one.flow):
            yield Quantity(
                trait.name, trait.flow, trait.read, True, own | {*characters.projections}
            )


def flow_labels(rules: Rulebook) -> dict[str, str]:
    """What the table calls each counter and quantity."""
    kept = {key: spoken(rules, key) for key in each_counter(rules)} if counters.is_on(rules) else {}
    return kept | {one.name: one.label for one in quantities_of(rules)}
