"""Which rules an action or an event sets off, for whom, and in what order."""

from collections import defaultdict
from functools import lru_cache
from typing import TypeAlias

from forklore.sim.engine.core.watch import Link
from forklore.sim.engine.kit import Rules, View
from forklore.sim.systems.blocks.characters.state import STANDING, characters, line_up
from forklore.sim.systems.blocks.rules.settings import Rule, owned, triggers
from forklore.sim.systems.blocks.rules.subjects import action_named

Trigger: TypeAlias = tuple[str, str]
"""Such as ("before", "actions.hurt"), or ("on", "counter.changed")."""

Ranked: TypeAlias = list[tuple[int, Rule]]
"""Each after its place among its owner's rules."""


class Watchers:
    """The rules that are turned on for one trigger. Those that are `owned` go by role and by kind."""

    def __init__(self) -> None:
        self.scenarios: Ranked = []
        self.owned: dict[str, dict[str, Ranked]] = {"actor": {}, "target": {}, "anyone": {}}

    def set_off(self, view: View, actor: object, target: object) -> list[Link]:
        """By priority; then the scenario's and each owner's in turn; then as they were written."""
        roster = characters.state(view)
        found = [(-rule.priority, -1, at, rule.place, None) for at, rule in self.scenarios]
        owners = [("actor", actor), ("target", target)]
        for kind in self.owned["anyone"]:
            standing = line_up(view, kind, STANDING)  # of a side of that name too
            owners += [("anyone", one) for one in standing if roster[one].kind == kind]
        for role, owner in owners:
            if isinstance(owner, str) and (one := roster.get(owner)):
                for at, rule in self.owned[role].get(one.kind, ()):
                    found.append((-rule.priority, one.places[0], at, rule.place, owner))  # type: ignore[arg-type]
        return [Link(place, owner) for *_, place, owner in sorted(found)]


def trigger_of(rules: Rules, rule: Rule) -> Trigger:
    return rule.trigger, rule.on or action_named(rules, rule.subject).name


@lru_cache(maxsize=64)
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
    return dict(found)


def set_off(view: View, trigger: Trigger, actor: object, target: object) -> list[Link]:
    watchers = watchers_of(view.rules).get(trigger)
    return watchers.set_off(view, actor, target) if watchers else []
