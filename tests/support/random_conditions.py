"""Random scenarios with conditions, over those of `random_rules`."""

from hypothesis import strategies as st

from support import random_rules
from support.random_scenarios import ACTIONS

KEYS = ("dazed", "marked", "wet")
_EVENTS = {
    "condition.gained": (("actor",), ("event.lasts", "event.value", "(event.source == actor)")),
    "condition.lost": (("actor",), ("(event.condition == 'wet')",)),
}


def scenarios(**options):
    return st.randoms(use_true_random=False).map(lambda random: scenario(random, **options))


def scenario(random, solvable=False):
    maker = _ConditionMaker(random, solvable)
    events = random_rules.EVENTS | _EVENTS
    data = random_rules.with_rules(maker, events)
    stats = list(
        dict.fromkeys(name for one in data["characters"].values() for name in one["stats"])
    )
    data["conditions"] = {key: maker.condition_table(stats, events) for key in KEYS}
    data["metrics"]["held"] = " + ".join(
        f"sum(x in everyone.all by x.{key} + 2 * x.{key}.left + 16 * x.{key}.value)" for key in KEYS
    )
    return data


class _ConditionMaker(random_rules.RuleMaker):
    def condition_table(self, stats, events):
        def counts():
            action = self.one(*ACTIONS, *ACTIONS, "put-out", "gain-condition")
            return {self.one("before", "after"): action, "of": self.one("holder", "source")}

        rules = {self.fresh("rule"): self.rule(events, True) for _ in range(self.one(1, 2))}
        for rule in rules.values():
            rule["do"] = f"counters.seen += value + (source == owner)\n{rule['do']}"
        added = {self.one(*stats): self.one(-1, 1, 2)}
        return {"stats": added, "rules": rules, **self.some(1, counts=counts)}

    def statement(self, here):
        if not self.now_and_then(2):
            return super().statement(here)
        who, key = self.person(here), self.one(*KEYS)
        named = self.one(f'"{key}"', f'"{key}"', f'if(counters.gold > 2, "{key}", "wet")')
        lasts = self.one(", lasts = 1", ", lasts = 2", ", lasts = 1d2", " ")
        source = self.one(*[f", source = {self.person(here)}"] * 3, " ")
        gain = f"{who}.gain_condition(condition = {named}{lasts}{source}, value = {self.one(1, 2)})"
        return self.one(
            gain,
            gain,
            gain,
            f"{who}.lose_condition(condition = {named}{source})",
            f"counters.gold += {who}.{key}.left + ({who}.{key}.source == {who})",
        )
