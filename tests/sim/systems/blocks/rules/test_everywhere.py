"""Rules under forks, amendments, strategies, checks and random scenarios."""

from fractions import Fraction

import pytest
from hypothesis import Phase, assume, given, reject, settings

from forklore import scenarios, sim
from forklore.events import ForkloreError
from forklore.sim.analysis.batches.engines import measure_compiled, why_not_compiled
from forklore.sim.analysis.batches.interpreted import measure_runs
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.exact import solve
from forklore.sim.analysis.exact.slices import Slice
from forklore.sim.analysis.jackpots.ranges import Ranges
from forklore.sim.compiled.blocks import basics
from forklore.sim.compiled.lowering.calls import done
from support import random_conditions, random_rules
from support.campaigns import records, scenario
from support.engines import assert_futures_alike, exact_odds
from support.random_scenarios import rules_from
from support.triggers import HURT, LOST, rule, toml

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TWO = rule("a", "repeat 2: args.amount += 1", before="hurt") + rule(
    "b", "args.amount += 1", before="hurt"
)


def rolls(db, branch="main"):
    found = (one for one in records(db, branch) if one.type == "dice.rolled")
    return [(one.seq, one.plain["purpose"], one.plain["total"]) for one in found]


@pytest.mark.parametrize(
    ("change", "lost"),
    [
        ({"rules.b.enabled": False}, 6),
        ({"rules.a.do": "repeat 2: args.amount += 2"}, 8),
        ({"rules.c": {"after": "hurt", "do": "target.hp -= 2"}}, 9),
    ],
)
def test_a_fork_in_the_middle_of_a_rule(change, lost, tmp_path):
    db = tmp_path / "c.db"
    assert sim.run(scenario(toml(HURT + LOST, TWO)), seed=1, db=db).metrics["counters.out"] == 7
    assert sim.fork(db, "other", at=2, settings=change).metrics["counters.out"] == lost
    assert sim.verify(db).verdict == "pass"


def test_a_fork_gives_a_campaign_its_first_rule(tmp_path):
    db = tmp_path / "c.db"
    sim.run(scenario(toml(HURT + LOST, "")), seed=1, db=db)
    change = {
        "characters.bo.rules.hide": {"before": "hurt", "role": "target", "do": "args.amount -= 3"}
    }
    assert sim.fork(db, "other", at=1, settings=change).metrics["counters.out"] == 1
    assert sim.verify(db).verdict == "pass"


def test_an_amendment_leaves_each_die_with_its_owner(tmp_path):
    db = tmp_path / "c.db"
    gnaw = rule(
        "a", "repeat 2: owner.hp -= 1d4", "rat", after="swing", role="anyone", when="1d6 - 1"
    )
    sim.start(scenario(toml("pass", gnaw)), db, seed=1)
    sim.record(db, "swing", {"actor": "ana"}, dice=[4, 6, 1, 1, 5, 2, 3])
    sim.amend(db, {rolls(db)[1][0]: 0})
    assert [total for *_, total in rolls(db)] == [4, 0, 4, 2, 3]


def test_a_strategy_is_for_the_owner_who_chooses():
    choice = "choose how:\n    option hard by 1: counters.out = args.amount\n    option soft: pass"
    rules = rule("a", choice, "bo", before="hurt", role="target")
    plan = {"choice": "characters.bo.rules.a.how", "rules": [{"take": "soft", "when": "owner.hp"}]}
    for who, out in (("ana", 4), ("bo", 0)):
        game = scenario(toml(HURT, rules), {"strategy": [plan | {"who": who}]})
        assert sim.solve(game).metrics["counters.out"].distribution == {out: 1}


def test_a_playtest_reads_what_the_rule_has_at_hand():
    choice = "choose how:\n    option keep: counters.out += event.by\n    option drop: pass"
    rules = rule("a", choice, "bo", on="counter.changed")
    game = scenario(toml("characters.bo.hp += 1d2 * 4 - 6", rules))
    found = sim.playtest(game, "counters.out", who="bo", runs=400, seed=1, workers=1)
    played = game.changed({"strategy": found.strategy})
    assert sim.solve(played).metrics["counters.out"].distribution == {
        0: Fraction(1, 2),
        2: Fraction(1, 2),
    }


@pytest.mark.parametrize(
    "rules",
    [
        rule("a", "if 1d1000 == 1: args.amount = args.amount * 500", before="pay"),
        rule("a", "if 1d1000 == 1: result = result * 500", after="count"),
        rule("a", "return 1000", instead="count", when="1d1000 == 1"),
        rule("a", "if 1d1000 == 1: args.by = args.by * 500", before="change"),
        rule("a", "if 1d1000 == 1: counters.out += event.by * 10", on="counter.changed"),
    ],
)
def test_a_check_sees_a_jackpot_in_a_rule(rules):
    pay = '[actions.pay]\ntakes = { amount = 1 }\ndo = "counters.out += args.amount"\n'
    script = 'pay(amount = count())\nchange(counter = "out", by = 2)\ncounters.other += 100'
    start = StartingPoint.of(scenario(toml(script, pay + rules)))
    found = Ranges(start, 0).jackpots("counters.out")
    assert max(one.size for one in found) >= 900


def test_a_slice_keeps_what_a_rule_reads_or_hears():
    script = "counters.other += 1d6\ncharacters.ana.hp -= 1d2\ncounters.out = count()"
    reads = rule("a", "result += characters.ana.hp", after="count")
    assert Slice(scenario(toml(script, reads)), "counters.out").counters == {"out", "hp"}
    hears = rule("b", "characters.ana.hp += event.by", on="counter.changed")
    assert Slice(scenario(toml(script, reads + hears)), "counters.out").counters is None


def test_a_rule_hears_a_built_in_systems_event(tmp_path):
    db = tmp_path / "c.db"
    heat = {"on": "favour.asked", "do": "counters.heat += event.price * (event.giver != actor)"}
    game = scenarios.load("favour-market").changed(
        {"days": 5, "counters.heat": {}, "rules.heat": heat}
    )
    heard = sim.run(game, seed=1, db=db).metrics["counters.heat"]
    assert heard == sum(one.plain["price"] for one in records(db) if one.type == "favour.asked") > 0


def test_a_compiled_block_does_an_action_within_reach_of_rules(monkeypatch):
    def promote(call):
        done(call.scope, "characters.level-up", actor=call.scope.actor, by="2")

    monkeypatch.setitem(basics._ACTIONS, "mark", promote)
    rules = rule("a", "repeat 2: args.by += 1", "bo", before="level-up")
    rules += rule("b", "counters.out = 10 * actor.level + args.by", after="level-up")
    origin = StartingPoint.of(scenario(toml('characters.bo.mark(label = "up")', rules)))
    values, _ = measure_compiled(origin, 7, 0, 1)
    assert values[0, origin.columns.index("counters.out")] == 54


def test_rules_of_a_template_add_dice_to_an_argument(tmp_path):
    rules = """
[templates.rogue.rules.sneak]
before = "strike"
do = "repeat 2: args.damage += 1d2"
[characters.cy]
like = "rogue"
[actions.strike]
takes = { damage = { kind = "dice" }, type = { kind = "text", default = "cut" } }
do = "counters.out += args.damage"
"""
    rules += rule("a", "counters.out += 100", after="strike", when='args.type == "cut"')
    game = scenario(toml("characters.cy.strike(damage = 1)", rules))
    assert exact_odds(game) == {103: Fraction(1, 4), 104: Fraction(1, 2), 105: Fraction(1, 4)}
    assert_futures_alike(game, tmp_path / "c.db")


def measured(measure, origin):
    try:
        values, refusals = measure(origin, 7, 0, 4)
    except ForkloreError as error:
        return type(error)
    return str(values.tolist()), refusals


@pytest.mark.parametrize("games", [random_rules, random_conditions])
def test_random_rules_play_alike_on_both_engines(games, size):
    @settings(max_examples=size(2, 300), phases=[Phase.generate])
    @given(games.scenarios())
    def check(data):
        origin = StartingPoint.of(sim.Scenario("generated", rules_from(data)))
        assert why_not_compiled(origin.restore()[0]) is None
        assert measured(measure_compiled, origin) == measured(measure_runs, origin)

    check()


@pytest.mark.parametrize("games", [random_rules, random_conditions])
def test_the_solver_has_every_end_that_random_rules_reach(games, size):
    @settings(max_examples=size(2, 100), phases=[Phase.generate])
    @given(games.scenarios(solvable=True))
    def check(data):
        game = sim.Scenario("generated", rules_from(data))
        try:
            solved = solve.solved(game, budget=2000)
        except ForkloreError:
            reject()
        assume(not solved.unresolved)
        odds = solved.metrics["counters.seen"].distribution
        assert {
            sim.run(game, seed=seed).metrics["counters.seen"] for seed in range(3)
        } <= odds.keys()

    check()
