"""Which rules an action or an event sets off, for whom, and in what order."""

from collections import defaultdict
from typing import NamedTuple, TypeAlias

from forklore.sim.engine.core.world import kept_with_rules
from forklore.sim.engine.kit import Rules, View
from forklore.sim.systems.blocks.characters.state import STANDING, characters, line_up
from forklore.sim.systems.blocks.rules.conditions.rules import DAYS, counted_by
from forklore.sim.systems.blocks.rules.conditions.state import (
    conditions,
    conditions_in,
    every_holding,
    place_of,
)
from forklore.sim.systems.blocks.rules.rule import Rule
from forklore.sim.systems.blocks.rules.settings import owned, triggers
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
