import pytest

from forklore import sim
from forklore.events import ForkloreError
from support.campaigns import scenario
from support.rules import rules_of

# A duel with one potion. The rule of thumb never drinks it.
DUEL = """
schedule = '''
while counters.hp > 0 and counters.foe > 0:
    choose move:
        option strike by 1:
            counters.foe -= 1d4
        option drink if counters.potions > 0 and counters.hp < 6:
            counters.potions -= counters.price
            counters.hp = 12
    if counters.foe > 0:
        counters.hp -= 1d4
'''
counters.hp.start = 6
counters.foe.start = 16
counters.potions.start = 1
counters.price.start = 1
metrics.won = "counters.foe <= 0"
balance.usual = { metric = "won", max = 0.8 }
balance.no_exploit = { metric = "won", play = "best", max = 0.8, search_runs = 500 }
"""


def checked(changes):
    report = sim.check(
        sim.Scenario("duel", rules_of(DUEL, changes)), exact=False, engine="python", workers=1
    )
    return report, {one.name: one.verdict for one in report.checks}


def test_healing_that_costs_nothing_fails_only_the_band_on_best_play():
    assert checked({})[1] == {"usual": "pass", "no_exploit": "pass"}
    report, verdicts = checked({"counters.price.start": 0})
    assert verdicts == {"usual": "pass", "no_exploit": "fail"}
    assert any("best play found for won: at schedule.move, " in note for note in report.notes)
    example = report.checks[1].example
    exploit = rules_of(DUEL, {"counters.price.start": 0, **example.settings})
    assert sim.run(sim.Scenario("duel", exploit), seed=example.seed).metrics["won"]


def test_the_keys_of_a_search_are_refused_without_one():
    with pytest.raises(sim.InvalidScenario, match="only for best play"):
        rules_of(DUEL, {"balance.usual.lower_is_better": True})


HOLDING_FIRE = """
schedule = '''
choose shot:
    option hold by 1: pass
    option fire:
        counters.shots += 1
        counters.hits += 1d4 > 1
'''
counters = { shots = {}, hits = {} }
metrics.accuracy = "counters.hits / max(1, counters.shots)"
balance.no_exploit = { metric = "accuracy", play = "best", search_runs = 500, max = 0.5 }
"""


def test_a_rate_is_searched_though_the_rules_of_thumb_never_try():
    [result] = sim.check(scenario(HOLDING_FIRE), workers=1).checks
    assert (result.verdict, result.value) == ("fail", 0.75)
    found = sim.playtest(scenario(HOLDING_FIRE), "accuracy", runs=500, workers=1)
    assert (found.average, found.is_better, found.habit.mean) == ("mean run", True, 0)


def test_a_band_with_no_stat_has_each_average_searched():
    """The gamble's pooled rate is 3/10, and its mean run's 11/18."""
    game = """
schedule = '''
choose way:
    option safe by 1:
        counters.tries = 2
        counters.wins = 1
    option gamble:
        counters.wins = 1d2
        counters.tries = if(counters.wins == 1, 1, 9)
'''
counters = { tries = {}, wins = {} }
metrics.rate = "counters.wins / counters.tries"
balance.no_exploit = { metric = "rate", play = "best", search_runs = 2000, max = 0.55 }
"""
    with pytest.raises(ForkloreError, match=r"0.5, a pass, but the mean run gives 0.6111"):
        sim.check(scenario(game), workers=1)
