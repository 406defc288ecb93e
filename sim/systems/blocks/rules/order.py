"""Which rules are set off, for whom and in what order; and playing each, with luck of its own."""

from collections import defaultdict
from typing import Any, NamedTuple, TypeAlias

from forklore.events.values import replace
from forklore.sim.engine.chance.luck import WITHIN
from forklore.sim.engine.chance.requests import Request
from forklore.sim.engine.core.clock import Scope
from forklore.sim.engine.core.watch import OWNER, PLAYING, SOURCE, VALUE, Link, playing, written
from forklore.sim.engine.core.world import kept_with_rules
from forklore.sim.engine.kit import Outcome, Rules, Step, View
from forklore.sim.systems.blocks.characters.state import STANDING, characters, is_standing, line_up
from forklore.sim.systems.blocks.rules.conditions.rules import DAYS, counted_by
from forklore.sim.systems.blocks.rules.conditions.state import (
    conditions,
    conditions_in,
    every_holding,
    holding_of,
    place_of,
)
from forklore.sim.systems.blocks.rules.rule import Rule
from forklore.sim.systems.blocks.rules.settings import by_place, owned, triggers
from forklore.sim.systems.blocks.rules.subjects import Trigger, action_named

Ranked: TypeAlias = list[tuple[int, Rule]]
"""Each after its place among its owner's rules."""


_AFTER_THEIR_OWN = 2**19


class Turn(NamedTuple):
    """A rule that has been set off. One in a condition plays for the holding from this `source`."""

    rule: str
    owner: str | None
    source: str | None = None


class Watchers:
    """The rules that are turned on for one trigger. Those that are `owned` go by role and by kind,
    and those that are `held` by condition and by role.
    """

    def __init__(self) -> None:
        self.scenarios: Ranked = []
        self.owned: dict[str, dict[str, Ranked]] = {"actor": {}, "target": {}, "anyone": {}}
        self.held: dict[str, dict[str, Ranked]] = {}

    def set_off(self, view: View, actor: object, target: object) -> list[Turn]:
        """By priority; then the scenario's and each owner's in turn; then as they were written."""
        roster = characters.state(view)
        found = [
            (-rule.priority, -1, at, -1, Turn(rule.place, None)) for at, rule in self.scenarios
        ]
        owners = [("actor", actor), ("target", target)]
        for kind in self.owned["anyone"]:
            standing = line_up(view, kind, STANDING)  # of a side of that name too
            owners += [("anyone", one) for one in standing if roster[one].kind == kind]
        for role, owner in owners:
            if isinstance(owner, str) and (one := roster.get(owner)):
                for at, rule in self.owned[role].get(one.kind, ()):
                    found.append((-rule.priority, one.places[0], at, -1, Turn(rule.place, owner)))
        for held in every_holding(view) if self.held and conditions.state(view) else ():
            one, source = roster[held.holder], place_of(view, held.source)
            plays = {"actor": actor, "target": target, "anyone": held.holder}
            for role, ranked in self.held.get(held.condition, {}).items():
                if plays[role] == held.holder and (role != "anyone" or one.status == "standing"):
                    for at, rule in ranked:
                        turn = Turn(rule.place, held.holder, held.source)
                        found.append((-rule.priority, one.places[0], at, source, turn))
        return [turn for *_, turn in sorted(found)]


def trigger_of(rules: Rules, rule: Rule) -> Trigger:
    return rule.trigger, rule.on or action_named(rules, rule.subject).name


@kept_with_rules
def watchers_of(rules: Rules) -> dict[Trigger, Watchers]:
    found: dict[Trigger, Watchers] = defaultdict(Watchers)
    for at, rule in enumerate(triggers.settings(rules).values()):
        if rule.enabled:
            found[trigger_of(rules, rule)].scenarios.append((at, rule))
    for kind, sheet in owned.all(rules).items():
        for at, rule in enumerate(sheet.rules.values()):
            if rule.enabled:
                by_kind = found[trigger_of(rules, rule)].owned[rule.role or "actor"]
                by_kind.setdefault(kind, []).append((at, rule))
    held = (rule for one in conditions_in(rules).values() for rule in one.rules.values())
    for at, rule in enumerate(held, _AFTER_THEIR_OWN):
        if rule.enabled:
            by_role = found[trigger_of(rules, rule)].held.setdefault(str(rule.condition), {})
            by_role.setdefault(rule.role or "actor", []).append((at, rule))
    # An action that a condition counts is watched too, though it may have no rule.
    return {one: found[one] for one in (*found, *counted_by(rules)) if one != DAYS}


def set_off(view: View, trigger: Trigger, actor: object, target: object) -> list[Turn]:
    watchers = watchers_of(view.rules).get(trigger)
    return watchers.set_off(view, actor, target) if watchers else []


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
