"""Each sentence of the manual's "Rules", by example, on both engines and against exact odds."""

from fractions import Fraction

import pytest

from support.campaigns import scenario
from support.engines import assert_futures_alike, exact_odds

BASE = """
days = 1
schedule = '''{script}'''
[characters.ana]
[characters.bo]
side = "foes"
[characters.rat]
side = "foes"
count = 2
[counters.out]
[counters.hp]
per = "character"
start = 10
min = 0
on_min = "actor.put_out()"
[actions.hurt]
takes = {{ amount = 1 }}
requires = "args.amount >= 0"
do = "target.hp -= args.amount"
[actions.swing]
do = "if 1d4 < 4: fail"
[actions.count]
do = "return 1d2"
{rules}
"""
HURT = "characters.ana.hurt(target = characters.bo, amount = 4)"
CHOICE = "choose how:\n    option hard: counters.out = 2\n    option soft: counters.out = 1"
LOST = "\ncounters.out = 10 - characters.bo.hp"


def toml(script, rules):
    return BASE.format(script=script, rules=rules)


def rule(name, do, owner="", **keys):
    lines = [
        f"{key} = {str(one).lower() if type(one) is not str else repr(one)}"
        for key, one in keys.items()
    ]
    return "\n".join(
        [f"[{owner and f'characters.{owner}.'}rules.{name}]", f"do = '''{do}'''", *lines, ""]
    )


def digit(number):
    return f"counters.out = counters.out * 10 + {number}"


CASES = {
    "before changes the arguments": (
        HURT + LOST,
        rule("a", "args.amount /= 2".replace("/=", "= args.amount /"), before="hurt")
        + rule("b", "args.amount += 1", before="hurt", when="args.amount == 2"),
        {3: 1},
    ),
    "before changes a built-in action's": (
        "change(counter = 'out', by = 2)".replace("'", '"'),
        rule("a", "repeat 2: args.by += 1", before="change", when='args.counter == "out"'),
        {4: 1},
    ),
    "only the first instead that holds is played, and gives the outcome": (
        "counters.out += 10 * swing()",
        rule("a", "counters.out = 5", instead="swing", when="0")
        + rule("b", "succeed", instead="swing")
        + rule("c", "counters.out = 7", instead="swing"),
        {10: 1},
    ),
    "instead calls the action's own body, with no rules around it": (
        "let won = swing()\ncounters.out += won",
        rule("twice", "return swing() or swing()", instead="swing")
        + rule("once", "counters.out += 10", before="swing"),
        {10: Fraction(9, 16), 11: Fraction(7, 16)},
    ),
    "a call for another target has its rules": (
        HURT,
        rule("a", "hurt(target = characters.rat_1)\nhurt()", instead="hurt")
        + rule("b", "counters.out += 1", after="hurt"),
        {2: 1},
    ),
    "after changes success": (
        "counters.out = swing()",
        rule("a", "result = not result", after="swing"),
        {0: Fraction(1, 4), 1: Fraction(3, 4)},
    ),
    "after changes what is returned": (
        "counters.out = count()",
        rule("a", "repeat 2: result += 1", after="count")
        + rule("b", "result = result * 10", after="count"),
        {30: Fraction(1, 2), 40: Fraction(1, 2)},
    ),
    "a refused action sets off none": (
        "characters.ana.hurt(target = characters.bo, amount = 0 - 1)\ncharacters.ana.recover()",
        "".join(
            rule(f"{key}_{action}", digit(1), **{key: action})
            for key in ("before", "instead", "after")
            for action in ("hurt", "recover")
        ),
        {0: 1},
    ),
    "one that a rule makes impossible has none after it": (
        HURT,
        rule("a", "args.amount = 0 - 1\n" + digit(1), before="hurt")
        + rule("b", digit(2), after="hurt"),
        {1: 1},
    ),
    "an actor whom a rule fells does not go on": (
        HURT + LOST,
        rule("a", "actor.hp = 0", before="hurt") + rule("b", "target.hp = 0", after="hurt"),
        {0: 1},
    ),
    "roles, priority, the roster and the file give the order": (
        HURT,
        rule("a", digit(4), "bo", after="hurt", role="target")
        + rule("b", digit(5), "bo", after="hurt", role="anyone")
        + rule("never", digit(9), "bo", after="hurt")
        + rule("c", digit(6), "rat", after="hurt", role="anyone")
        + rule("d", digit(1), "rat", after="hurt", role="anyone", priority=1)
        + rule("e", digit(3), "ana", after="hurt")
        + rule("off", digit(9), after="hurt", enabled=False)
        + rule("f", digit(2), after="hurt"),
        {11234566: 1},
    ),
    "the fallen answer as targets, and do not as onlookers": (
        "characters.rat_1.hp = 0\ncharacters.ana.hurt(target = characters.bo, amount = 10)\n"
        "counters.out = characters.ana.hp",
        rule("a", "owner.hurt(target = actor, amount = 3)", "bo", after="hurt", role="target")
        + rule(
            "b", "actor.hp -= 1", "rat", after="hurt", role="anyone", when="actor == characters.ana"
        ),
        {6: 1},
    ),
    "a rule is set off again only for another owner": (
        "characters.rat_1.hurt(target = characters.rat_2)",
        rule(
            "a", "counters.out += 1\nowner.hurt(target = actor)", "rat", after="hurt", role="target"
        ),
        {2: 1},
    ),
    "an event's rule waits for its statement, and does not hear itself": (
        "characters.bo.hp -= 12\n" + digit(3),
        rule(
            "a",
            "actor.hp += 1\n" + digit("actor.standing"),
            on="counter.changed",
            when='event.counter == "hp"',
        )
        + rule("b", digit(2), on="character.felled")
        + rule(
            "c",
            "counters.out += 0 - event.by",
            on="counter.changed",
            priority=1,
            when="event.by < 0",
        ),
        {10023: 1},
    ),
    "an action's events come before the rules after it": (
        "characters.bo.level_up(by = 2)",
        rule("a", digit("event.level"), on="level.gained") + rule("b", digit(1), after="level_up"),
        {31: 1},
    ),
    "the day's end": ("pass", rule("a", digit("event.day + day"), on="day.reset"), {2: 1}),
    "when may roll, and a rule may choose": (
        HURT,
        rule(
            "a",
            CHOICE,
            "bo",
            before="hurt",
            role="target",
            when="1d2 == 1",
        ),
        {0: Fraction(1, 2), 1: Fraction(1, 4), 2: Fraction(1, 4)},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_exact_odds_on_both_engines(case):
    script, rules, odds = CASES[case]
    assert exact_odds(scenario(toml(script, rules))) == odds


def test_futures_from_every_pause_within_rules(tmp_path):
    rules = (
        rule("a", "repeat 2: args.amount += count()", before="hurt")
        + rule("b", "repeat 2: args.amount -= 1d2", "bo", before="hurt", role="target")
        + rule(
            "c",
            "repeat 2: counters.out += count()\nreturn 1d6 + 10 * hurt(amount = args.amount)",
            instead="hurt",
        )
        + rule("d", "repeat 2: result += 1d4", "rat", after="count", role="anyone", when="1d3 == 1")
        + rule("e", "repeat 2: counters.out += 1d8", after="hurt")
    )
    assert_futures_alike(scenario(toml(HURT, rules)), tmp_path / "c.db", every=2)
