"""Each sentence of the manual's "Rules", by example, on both engines and against exact odds."""

from fractions import Fraction

import pytest

from forklore import sim
from forklore.sim.analysis.batches.engines import why_not_compiled
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.engine.chance.answers import ChoiceMade, DiceRolled
from forklore.sim.engine.core.actions import Refused
from forklore.sim.engine.core.clock import ActionSkipped
from support.campaigns import scenario
from support.engines import assert_compiles_alike, assert_futures_alike, exact_odds
from support.rules import Table, only, rules_of
from support.triggers import CHOICE, HURT, LOST, digit, rule, toml

CASES = {
    "before changes the arguments": (
        HURT + LOST,
        rule("a", "args.amount = args.amount / 2", before="hurt")
        + rule("b", "args.amount += 1", before="hurt", when="args.amount == 2"),
        {3: 1},
    ),
    "before changes a built-in action's": (
        'change(counter = "out", by = 2)',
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
        "let is_possible = 1d2 == 1\nif is_possible: characters.ana.put_out()\n"
        "characters.bo.hurt(target = characters.bo, amount = is_possible - 1)\n"
        "characters.ana.recover()",
        "".join(
            rule(f"{key}_{action}", digit(1), **{key: action})
            for key in ("before", "instead", "after")
            for action in ("hurt", "recover")
        ),
        {0: Fraction(1, 2), 111_111: Fraction(1, 2)},
    ),
    "one that a rule makes impossible has none after it": (
        HURT,
        rule("a", "args.amount = 0 - 1\n" + digit(1), before="hurt", when="1d2 == 1")
        + rule("b", digit(2), after="hurt"),
        {1: Fraction(1, 2), 2: Fraction(1, 2)},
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
    "when stops as soon as it knows": (
        "swing()",
        rule("a", "counters.out += 1", after="swing", when="result and 1d2 == 2")
        + rule("b", "counters.out += 10", after="swing", when="not target or 1d6 > target.hp"),
        {10: Fraction(7, 8), 11: Fraction(1, 8)},
    ),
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


def test_a_rules_luck_is_its_own_and_its_owner_rolls_and_chooses():
    script = "repeat 3: characters.ana.swing(target = characters.bo)"
    riposte = rule(
        "a", f"let x = 1d6\nactor.count()\n{CHOICE}", "bo", before="swing", role="target"
    )
    again = rule("b", "swing()", before="count")
    plain, ruled = (Table(toml(script, rules)).play_days() for rules in ("", riposte + again))
    assert [one for one in only(ruled, DiceRolled) if one.purpose == "swing.if"] == only(
        plain, DiceRolled
    )
    assert [(one.actor, one.purpose) for one in only(ruled, DiceRolled | ChoiceMade)][:4] == [
        ("bo", "characters.bo.rules.a.x"),
        ("ana", "characters.bo.rules.a > rules.b > swing.if"),
        ("ana", "characters.bo.rules.a > count.return"),
        ("bo", "characters.bo.rules.a.how"),
    ]


@pytest.mark.parametrize(("amount", "rolls"), [(1, []), (2, ["1d6"])])
def test_nobody_rolls_for_a_when_that_has_failed_already(amount, rolls):
    table = Table(
        toml("pass", rule("a", "pass", before="hurt", when="args.amount > 1 and 1d6 > 3"))
    )
    events = table.do("hurt", actor="ana", target="bo", amount=amount)
    assert [one.expression for one in only(events, DiceRolled)] == rolls


def test_a_fork_tells_of_a_rule_turned_off_as_a_file_would_say_it(tmp_path):
    db = tmp_path / "c.db"
    sim.start(scenario(toml("pass", rule("a", "pass", before="hurt"))), db)
    sim.fork(db, "off", settings={"rules.a.enabled": False})
    assert "From here on, rules.a.enabled = false." in [
        line.text for line in sim.replay(db, branch="off")
    ]


def test_a_person_sets_rules_off_unless_they_are_refused():
    table = Table(toml("pass", rule("a", "counters.out += 1\nargs.amount -= 3", before="hurt")))
    with pytest.raises(Refused, match="requires"):
        Table(table.rules).do("hurt", actor="ana", target="bo", amount=-1)
    table.do("hurt", actor="ana", target="bo", amount=5)
    assert only(table.do("hurt", actor="ana", target="bo", amount=1), ActionSkipped)
    assert (table["counters.out"], table["characters.bo.hp"]) == (2, 8)


def test_a_rule_on_a_roll_is_solved_though_its_script_reads_only_the_dice():
    rules = rule("a", "counters.out += event.total", on="dice.rolled")
    game = scenario(toml("let r = 1d2 + 10\ncounters.out += 100 * r.natural", rules))
    odds = sim.solve(game).metrics["counters.out"].distribution
    assert odds == {111: Fraction(1, 2), 212: Fraction(1, 2)}
    assert "dice.rolled" in why_not_compiled(rules_of(toml("pass", rules)).start)


def test_the_events_of_a_split_tracker_compile():
    rules = "[trackers.plan]\nsides = 8\nevery = 1\nsplit_chance = 1\nstart = 4\n"
    for name, read in {
        "tracker.moved": "event.by + 2 * event.position + event.lower",
        "tracker.split": "event.upper * event.lower",
        "faction.dropped": 'event.position + (event.faction == "third")',
        "tracker.resolved": '(event.winner == "players") + 2 * (event.cause == "push")',
    }.items():
        rules += rule(
            name[-5:].strip("."), f"counters.out = counters.out / 2 + 9 * ({read})", on=name
        )
    script = 'push_tracker(tracker = "plan", by = 1d3 - 2)'
    rules += rule("further", "args.by += args.by", before="push-tracker")
    assert_compiles_alike(StartingPoint.of(scenario(toml(script, rules), {"days": 12})), 20)
