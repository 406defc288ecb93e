"""Playing one rule for one owner, with luck of its own."""

from typing import Any

from forklore.events.values import replace
from forklore.sim.engine.chance.luck import WITHIN
from forklore.sim.engine.chance.requests import Request
from forklore.sim.engine.core.clock import Scope
from forklore.sim.engine.core.watch import OWNER, PLAYING, SOURCE, VALUE, Link, playing, written
from forklore.sim.engine.kit import Outcome, Step
from forklore.sim.systems.blocks.characters.state import is_standing
from forklore.sim.systems.blocks.rules.conditions.state import holding_of
from forklore.sim.systems.blocks.rules.order import Turn
from forklore.sim.systems.blocks.rules.settings import by_place


def play(step: Step, turn: Turn, at_hand: Scope, can_pause: bool) -> tuple[bool, Outcome]:
    """Whether it was played, now that its turn has come, and how it went.

    Once it is over, `step.ended_in` has what it left at hand.
    """
    link = Link(turn.rule, turn.owner)
    rule, led_here = by_place(step.rules).get(link.rule), playing(at_hand)
    if rule is None or not rule.enabled or link in led_here:
        return False, None
    if rule.role == "anyone" and link.owner and not is_standing(step, link.owner):
        return False, None
    if rule.condition:
        if not (held := holding_of(step, str(turn.owner), rule.condition, turn.source)):
            return False, None
        at_hand = {**at_hand, VALUE: held.value, SOURCE: held.source}
    outer = step.scope
    step.scope = {**at_hand, OWNER: link.owner, PLAYING: written((*led_here, link))}
    back = step.trail and step.trail.enter(("rule", link.rule, turn.source), link.owner)
    try:
        if rule.when and not step.and_settle(rule.when.value, rule.when.place):
            return False, None
        step.returned, step.ended_in = None, step.scope
        outcome = step.within(link.rule, link.owner or step.actor, rule.do.play)
        return True, outcome if can_pause else step.finish(outcome)
    finally:
        step.scope = outer
        if back:
            step.back_to(back)


def within_rules(request: Any, scope: Scope) -> Request:
    """Its purpose starts with the rules that led to it. A rule's own requests are its owner's."""
    links, actor = playing(scope), request.actor
    if request.purpose.startswith(f"{links[-1].rule}."):
        links, actor = links[:-1], links[-1].owner or actor
    purpose = WITHIN.join([*(link.rule for link in links), request.purpose])
    made: Request = replace(request, actor=actor, purpose=purpose)
    return made
