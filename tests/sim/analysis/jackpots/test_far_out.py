"""An interval of a mean allows for a jackpot that no run met. The true mean here is 103.5."""

from math import log

import pytest

from forklore import scenarios, sim
from support.campaigns import scenario

GAME = """
schedule = '''
counters.gold += 1d6
if 1d100 == 1 and 1d100 == 1 and 1d10 == 1:
    counters.gold += numbers.prize
counters.xp += 1d20
'''
numbers.prize = 10_000_000
counters = { gold = {}, xp = {} }
metrics.rate = "counters.gold / counters.xp"
"""
GOLD, FEW = "counters.gold", {"runs": 500, "workers": 1}


@pytest.mark.parametrize("engine", ["compiled", "python"])
def test_simulate_widens_the_interval_and_names_the_line(engine):
    found = sim.simulate(scenario(GAME), engine=engine, by="counters.xp > 10", **FEW)
    for metrics in (found.metrics, *(group.metrics for group in found.groups)):
        assert metrics[GOLD].max == 6
        assert 3 < metrics[GOLD].ci[0] < 103.5 < metrics[GOLD].ci[1]
        assert metrics["rate"].pooled.ci[1] > 103.5 / 10.5
    assert found.metrics["counters.xp"].ci[1] < 12
    assert any(f"{GOLD} by +10,000,000, at schedule, line 3" in note for note in found.notes)


def test_compare_and_sweep_do_so_for_the_side_that_has_it():
    found = sim.compare(scenario(GAME), change={"numbers.prize": 0}, **FEW)
    assert found.metrics[GOLD].ci[0] < -100 < 0 <= found.metrics[GOLD].ci[1] < 0.1
    assert {note[:26] for note in found.notes} == {"In a: None of 500 runs met"}
    swept = sim.sweep(scenario(GAME), {"numbers.prize": [0, 10_000_000]}, **FEW)
    assert [one.metrics[GOLD].ci[1] > 103.5 for one in swept.points] == [False, True]


def test_a_sweep_calls_no_lead_clear_that_a_jackpot_could_overturn():
    """The true means are 103.5 and 4.5, but the runs show 3.5 and 4.5."""
    variants = (
        "variants.lucky = {}\nvariants.steady = { numbers.prize = 0, counters.gold.start = 1 }"
    )
    swept = sim.sweep(scenario(GAME + variants), {}, metric=GOLD, **FEW)
    assert [(one.rank, one.close_to) for one in swept.points] == [(2, (1,)), (1, ())]


def test_a_levers_interval_holds_its_true_worth():
    found = sim.explain(scenario(GAME), metric=GOLD, **FEW)
    up = next(one for one in found.levers if one.setting == "numbers.prize" and one.to > one.from_)
    assert up.ci[0] < (up.to - up.from_) / 100_000 < up.ci[1]


def test_precision_is_not_claimed_while_the_interval_is_widened_past_it():
    found = sim.simulate(scenario(GAME), metric=GOLD, precision=1, runs=3000, workers=1)
    assert (found.runs, found.metrics[GOLD].max) == (3000, 6)
    assert "still wider than 1" in found.notes[-1]


@pytest.mark.parametrize(
    ("game", "given"),
    [
        (GAME.replace("10_000_000", "10"), None),
        (GAME.replace("1d10 == 1", "1d10 == counters.xp"), None),  # it can never come up
        (GAME, "counters.gold < 100"),
    ],
)
def test_an_interval_is_left_alone_where_none_could_carry_it_far(game, given):
    found = sim.simulate(scenario(game), given=given, **FEW)
    assert (found.metrics[GOLD].ci[1] < 4, found.notes) == (True, ())


HOARD = """
schedule = '''
if 1d1000 == 1 and 1d100 == 1:
    counters.hits += numbers.hits
    counters.tries += 10000000
counters.hits += 1d6
counters.tries += 10
'''
numbers.hits = 0
counters = { hits = {}, tries = {} }
metrics.rate = "counters.hits / counters.tries"
balance.rate = { metric = "rate", stat = "pooled", min = 0.2, max = 0.5 }
"""


@pytest.mark.parametrize(("hits", "truth"), [(10**7, 103.5 / 110), (0, 3.5 / 110)])
def test_a_pooled_rate_allows_for_a_jackpot_that_hardly_moves_the_mean_run(hits, truth):
    game = scenario(HOARD, {"numbers.hits": hits})
    found = sim.simulate(game, **FEW).metrics["rate"]
    assert found.ci[1] - found.ci[0] < 0.05
    assert 0 <= found.pooled.ci[0] < truth < found.pooled.ci[1] <= 1
    low, high = (
        sim.compare(game, change={"counters.hits.start": 1}, **FEW).metrics["rate"].pooled.ci
    )
    assert low < 1 / 110 < high
    [result] = sim.check(game, exact=False, **FEW).checks
    assert (result.verdict, "line " in result.reasons[0]) == ("inconclusive", True)


def test_the_table_shows_such_a_rate_though_both_averages_agree(forklore, here):
    (here / "hoard.toml").write_text(HOARD)
    assert "rate (pooled)" in forklore("simulate hoard.toml --runs 500").out


def test_a_pooled_rate_is_widened_by_the_jackpot_over_the_mean_bottom():
    """A run with 1 xp would gain ten times as much."""
    most = 10**7 * log(40) / 500 / 10.5
    pooled = sim.simulate(scenario(GAME), **FEW).metrics["rate"].pooled
    assert pooled.ci[1] == pytest.approx(most, rel=0.1)


def test_a_widened_interval_stays_within_the_metrics_limits():
    game = """
schedule = "counters.gold = 1000 - 1000 * (1d1000 == 1 and 1d1000 == 1)\\ncounters.omen = 1d200 == 1"
counters = { gold = { min = 0, max = 1000 }, omen = {} }
"""
    groups = sim.simulate(scenario(game), by="counters.omen", **FEW).groups
    assert min(group.metrics[GOLD].ci[0] for group in groups) == 0


def test_one_that_python_holds_counts_too(here):
    (here / "own.py").write_text(
        "from forklore.sim import System\n"
        "from forklore.sim.systems.blocks.counters import change\n"
        "own = System('own', 'Mine')\n"
        "@own.at_reset\n"
        "def reset(step):\n"
        "    change(step, 'gold', by=10**7 * (step.roll('d100000', 'luck') == 5))\n"
    )
    (here / "own.toml").write_text("[own]\n[counters.gold]")
    sim.load_rules("own.py")
    found = sim.simulate(scenarios.load("own.toml"), **FEW)
    assert found.metrics[GOLD].ci[1] > 100
    assert "when 'luck' (own.py, line 6) gives 5." in found.notes[0]


def test_the_rare_line_is_named_and_not_a_common_one_that_it_reads():
    game = GAME.replace("+= numbers.prize", "+= counters.hp * counters.hp * 1000")
    game = game.replace("counters.gold += 1d6", "repeat 30: counters.hp += 1d100")
    band = {"counters.hp": {}, "balance.gold": {"metric": GOLD, "max": 5}}
    [result] = sim.check(scenario(game, band), exact=False, **FEW).checks
    assert "at schedule, line 3" in result.reasons[0]
