"""Conditions, in words."""

from forklore.sim.engine.core.story import spaced
from forklore.sim.engine.kit import Story, View
from forklore.sim.systems.blocks.narration import filled
from forklore.sim.systems.blocks.rules.conditions.state import (
    ConditionGained,
    ConditionLost,
    Holding,
    conditions,
    holding_of,
    holdings_of,
)


@conditions.tells(ConditionGained)
def _gained(event: ConditionGained, story: Story) -> str:
    if (says := conditions.settings(story)[event.condition].says) and says.gained:
        return filled(says.gained, {"actor": story.name(event.actor)})
    held = holding_of(story, event.actor, event.condition, event.source)
    again = "still " * bool(holdings_of(story.before, event.actor, event.condition))
    until = f", until {_end(story, held)}" if held and held.left else ""
    return f"{story.name(event.actor)} is {again}{word(story, event.condition)}{until}."


@conditions.tells(ConditionLost)
def _lost(event: ConditionLost, story: Story) -> str | None:
    if holdings_of(story, event.actor, event.condition):
        return None
    if (says := conditions.settings(story)[event.condition].says) and says.lost:
        return filled(says.lost, {"actor": story.name(event.actor)})
    return f"{story.name(event.actor)} is no longer {word(story, event.condition)}."


def word(story: View, key: str) -> str:
    return conditions.settings(story)[key].name or spaced(key)


def _end(story: Story, held: Holding) -> str:
    counts, more = conditions.settings(story)[held.condition].counts, int(held.reach)
    if counts is None:
        return f"the end of day {story.day + (held.left or 0) - 1}"
    who = held.source if counts.of == "source" else held.holder
    whose = "their" if who in (held.holder, None) else f"{story.name(str(who))}'s"
    action = spaced(counts.action.rpartition(".")[2])
    which = f"next {action}" if more == 1 else f"{_ordinal(more)} {action} from now"
    return f"the {'end' if counts.after else 'start'} of {whose} {which}"


def _ordinal(number: int) -> str:
    endings = {} if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{endings.get(number % 10, 'th')}"
