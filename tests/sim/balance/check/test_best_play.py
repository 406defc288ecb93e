import pytest

from forklore import sim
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
