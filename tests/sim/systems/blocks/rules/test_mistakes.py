"""What is wrong with a rule is said once, at its place."""

import pytest

from forklore.events import ForkloreError
from forklore.sim.engine.config.problems import InvalidScenario
from support.rules import Table, rules_of
from support.triggers import rule, toml


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        (
            rule("a", "args.amount += 1", before="hrut", when="args.amount"),
            r"a.before: .*'hrut'.*'hurt'",
        ),
        (rule("a", "counters.out += event.by", on="counter.change"), r"a.on: .*'counter.changed'"),
        (
            rule("a", "counters.out += event.valeu", on="counter.changed"),
            r"no field 'valeu'.*event.value",
        ),
        (rule("a", "args.amont += 1", before="hurt"), r"no argument 'amont'.*args.amount"),
        (rule("a", "pass", after="swing", when="reslt"), r"'reslt'.*'result'"),
        (
            rule("a", "pass", before="hurt", after="hurt"),
            "'before' and 'after', but a rule has only one",
        ),
        (rule("a", "pass"), "rules.a: say when it plays"),
        (rule("a", "pass", on="schedule.advanced"), "tells of the log"),
        (rule("a", "pass", on="favour.defaulted"), r"needs the table \[favours\]"),
        (rule("a", "pass", on="hurt"), "is an action"),
        (rule("a", "pass", before="set"), "runs the campaign itself"),
        (rule("a", "owner.hp += 1", after="hurt"), "has no owner"),
        (rule("a", "pass", after="hurt", role="target"), "only a rule that someone owns"),
        (rule("a", "pass", "bo", on="day.reset"), 'has no actor.*role = "anyone"'),
        (rule("a", "result = 1", before="hurt"), "only a rule that plays 'after'"),
        (rule("a", "args.amount = 1", after="hurt"), "only a rule that plays 'before'"),
        (rule("a", "counters.out = args.by", on="counter.changed"), "reads event.FIELD"),
        (
            rule("a", "return actor", instead="count"),
            "returns a character, but 'count' gives a number",
        ),
    ],
)
def test_a_mistake(rules, message):
    with pytest.raises(InvalidScenario, match=message) as raised:
        rules_of(toml("pass", rules))
    assert len(raised.value.problems) == 1


def test_rules_that_set_each_other_off_without_end_are_named():
    rules = rule("breed", 'recruit(kind = "rat")', "rat", after="level-up") + rule(
        "grow", "owner.level_up()", "rat", on="character.joined"
    )
    with pytest.raises(ForkloreError, match=r"set each other off: .*rules.breed, .*rules.grow"):
        Table(toml("characters.rat_1.level_up()", rules)).play_days()
