"""The table `[rules]`, and the key `rules` of a character."""

from attrs import frozen

from forklore.sim.engine.core.world import kept_with_rules
from forklore.sim.engine.kit import Rules, System, omit_if_default
from forklore.sim.systems.blocks.rules.conditions.state import conditions_in
from forklore.sim.systems.blocks.rules.rule import Rule


@frozen
class OwnRules:
    rules: dict[str, Rule] = omit_if_default({}, "rules that they own, as under [rules]")


triggers: System[dict[str, Rule], None] = System(
    "rules", "Scripts that play when something happens", settings=dict[str, Rule]
)
owned = triggers.sheet(OwnRules)


@kept_with_rules
def by_place(rules: Rules) -> dict[str, Rule]:
    """Every rule, once, however many inherit it."""
    tables = [triggers.settings(rules), *(sheet.rules for sheet in owned.all(rules).values())]
    tables += (one.rules for one in conditions_in(rules).values())
    return {rule.place: rule for table in tables for rule in table.values()}


def rule_at(rules: Rules, place: str) -> Rule | None:
    """The one that a formula or a script is part of."""
    table, found, rest = f".{place}".rpartition(f".{triggers.name}.")
    while found:
        if rule := by_place(rules).get(f"{table}{found}{rest.partition('.')[0]}"[1:]):
            return rule
        table, found, rest = f"{table}.{triggers.name}".rpartition(f".{triggers.name}.")
    return None
