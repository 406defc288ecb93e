"""Telling the engine which actions and events have rules, so that the rest cost nothing."""

from functools import partial

from forklore.sim.engine.core.watch import Watch
from forklore.sim.engine.kit import DayReset, Rules
from forklore.sim.systems.blocks.rules.actions import around
from forklore.sim.systems.blocks.rules.events import ask, hear
from forklore.sim.systems.blocks.rules.order import watchers_of
from forklore.sim.systems.blocks.rules.settings import triggers
from forklore.sim.systems.blocks.rules.subjects import action_named, event_named


@triggers.watches
def _watch(rules: Rules) -> Watch:
    watched = watchers_of(rules)
    actions = (action_named(rules, name) for trigger, name in watched if trigger != "on")
    events = (event_named(rules, name) for trigger, name in watched if trigger == "on")
    return Watch(
        {one.action.run: partial(around, one) for one in actions},
        {kind: hear for kind in events if kind is not DayReset},
        ask,
    )
