"""Conditions are gained, counted down and lost."""

from collections.abc import Mapping
from typing import Annotated, TypeAlias

from forklore.sim.engine.core.world import kept_with_rules
from forklore.sim.engine.kit import MAX_DAYS, About, Actor, OneOf, Refused, Rules, Step, View
from forklore.sim.systems.blocks.characters import events
from forklore.sim.systems.blocks.characters.state import member, require_standing
from forklore.sim.systems.blocks.rules.conditions.state import (
    ConditionCounted,
    ConditionGained,
    ConditionLost,
    Holding,
    conditions,
    conditions_in,
    every_holding,
    holdings_of,
    in_order,
)
from forklore.sim.systems.blocks.rules.subjects import Trigger, action_named

ConditionKey: TypeAlias = Annotated[str, OneOf("condition", conditions_in)]

DAYS: Trigger = ("after", "the day")


@conditions.action("gain-condition", passive=True)
def gain_condition(
    step: Step,
    actor: Actor,
    condition: ConditionKey,
    lasts: Annotated[int | None, About("counts; by default, until it is lost", 1, MAX_DAYS)] = None,
    source: Annotated[Actor | None, About("who gives it")] = None,
    value: Annotated[int, About("its number, such as a save's difficulty")] = 0,
) -> bool:
    """Gain a condition. From the same source again, the longer time and the higher value stay."""
    for who in filter(None, (actor, source)):
        member(step, who)  # a side, or a recruit yet to come, neither holds nor gives one
    if conditions.settings(step)[condition].counts_source:
        if source:
            require_standing(step, source)
        elif lasts:
            raise Refused(lacks_source(condition))
    step.emit(ConditionGained(actor, condition, source, lasts, value))
    return True


def lacks_source(condition: str) -> str:
    return f"'{condition}' counts its source's actions, so with 'lasts' it needs a 'source'"


@conditions.action("lose-condition", passive=True)
def lose_condition(
    step: Step,
    actor: Actor,
    condition: ConditionKey,
    source: Annotated[Actor | None, About("lose only what came from them")] = None,
) -> bool:
    """Lose a condition. It fails if there was none to lose."""
    lost = [one for one in holdings_of(step, actor, condition) if source in (None, one.source)]
    _lose(step, lost)
    return bool(lost)


def _lose(step: Step, holdings: list[Holding]) -> None:
    for one in in_order(step, holdings):
        step.emit(ConditionLost(one.holder, one.condition, one.source))


def _end_with_the_source(
    step: Step, event: events.CharacterFelled | events.CharacterRetired | events.CharacterDied
) -> None:
    table = conditions.settings(step)
    theirs = (one for one in every_holding(step) if one.source == event.actor)
    _lose(step, [one for one in theirs if table[one.condition].counts_source])


conditions.reacts_to(events.CharacterFelled)(_end_with_the_source)
conditions.reacts_to(events.CharacterRetired)(_end_with_the_source)
conditions.reacts_to(events.CharacterDied)(_end_with_the_source)


@kept_with_rules
def counted_by(rules: Rules) -> Mapping[Trigger, Mapping[str, bool]]:
    """The conditions that each trigger counts down, with whether it is by their source's action."""
    found: dict[Trigger, dict[str, bool]] = {}
    for key, one in conditions_in(rules).items():
        counts = one.counts
        trigger = (counts.trigger, action_named(rules, counts.action).name) if counts else DAYS
        found.setdefault(trigger, {})[key] = one.counts_source
    return found


def timed_by(view: View, trigger: Trigger, actor: str | None) -> list[Holding]:
    """Those that count this actor's doing of an action, or else days."""
    counted = counted_by(view.rules).get(trigger)
    if not counted or not conditions.state(view):
        return []
    timed = (one for one in every_holding(view) if one.left and one.condition in counted)
    if trigger != DAYS:
        timed = (
            one for one in timed if actor == (one.source if counted[one.condition] else one.holder)
        )
    return in_order(view, [*timed])


def begin_count(step: Step, holdings: list[Holding]) -> None:
    """Only these will count the action that is beginning. So one that is gained within it will not."""
    for one in holdings:
        _recount(step, one, 0, +1)


def end_count(step: Step, trigger: Trigger, by: int = 1) -> bool:
    """Whether any was waiting for it. An action that was cut short counts `by` 0."""
    waiting = [one for one in timed_by(step, trigger, step.actor) if one.begun]
    for one in waiting:
        _recount(step, one, -by, -1)
    return bool(waiting)


def _recount(step: Step, one: Holding, counts: int, begun: int) -> None:
    which = one.holder, one.condition, one.source
    left = (one.left or 0) + counts
    step.emit(ConditionCounted(*which, left, one.begun + begun) if left else ConditionLost(*which))


@conditions.at_reset
def _begin_the_reset(step: Step) -> None:
    """This system comes first. That of the rules comes last, and ends the count."""
    begin_count(step, timed_by(step, DAYS, None))
