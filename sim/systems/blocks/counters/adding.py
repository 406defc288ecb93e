"""A counter that the table finds it needs, once the campaign has begun."""

from typing import Any

from forklore.sim.engine.kit import Event, FrozenMap, Register, Step, Story, View, event
from forklore.sim.engine.loading.changes import with_table
from forklore.sim.systems.blocks.basics.upkeep import new_table
from forklore.sim.systems.blocks.counters.ordering import order_of
from forklore.sim.systems.blocks.counters.starting import start_in
from forklore.sim.systems.blocks.counters.state import CAMPAIGN, Values, counters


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
    values = start_in(View(changed, step.slices), key, order_of(changed, "start").bound_up)
    name = counters.settings(changed)[key].name or key.replace("_", " ")
    # The values come first, so that the rules never have a counter that the world lacks.
    step.emit(CounterAdded(key, name, FrozenMap(values)))
    step.emit(new_rules)


@counters.on(CounterAdded)
def _added(values: Values, event: CounterAdded) -> Values:
    return values.set(event.counter, Register.of(event.values))


@counters.tells(CounterAdded)
def _tell(event: CounterAdded, story: Story) -> str:
    if CAMPAIGN in event.values:
        return f"A new counter, {event.name}, starts at {event.values[CAMPAIGN]}."
    return f"Each character has a new counter, {event.name}."
