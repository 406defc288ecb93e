"""A rare, large outcome moves a mean long before a few hundred runs show it."""

import json

import pytest

from forklore import scenarios, sim
from forklore.sim.systems import plugins
from forklore.sim.systems.blocks import counters
from support.campaigns import scenario

GOLD = """
[counters.gold]
[[schedule]]
action = "change"
counter = "gold"
by = "1d6"
[[schedule]]
action = "chance"
odds = 0.004
on_success = [{ action = "change", counter = "gold", by = 1000 }]
"""
OWN_RULES = """
from fractions import Fraction
from forklore.sim import System
from forklore.sim.systems.blocks.counters import change

mine = System("mine", "A jackpot at the day's end")

@mine.at_reset
def reset(step):
    if step.chance(Fraction(1, 250), "jackpot"):
        change(step, "gold", by={jackpot})
"""
ODDS, JACKPOT = "schedule.2.odds", "schedule.2.on_success.1.by"


@pytest.fixture(params=[2, pytest.param(8, marks=pytest.mark.calibration)])
def seeds(request):
    return range(request.param)


@pytest.fixture(params=[1, pytest.param(8, marks=pytest.mark.calibration)])
def interpreted_seeds(request):
    return range(request.param)


def gold(settings=None, **band):
    bands = {"balance": {"it": {"metric": "counters.gold", **band}}} if band else {}
    return scenario(GOLD, {**bands, **(settings or {})})


def verdicts(game, seeds, **options):
    return {
        sim.check(game, exact=False, seed=seed, runs=10_000, **options).verdict for seed in seeds
    }


def drift(then, now, seed=0, runs=10_000, exact=False):
    sim.check(then, baseline="b.json", update=True, seed=seed, runs=runs, workers=1)
    report = sim.check(now, baseline="b.json", exact=exact, runs=runs, workers=1)
    return next(result for result in report.checks if result.name == "drift of counters.gold")


def test_a_band_waits_for_the_jackpot_before_it_passes_or_fails(seeds):
    """The mean is 7.5, and 3.5 in most samples of 150."""
    assert verdicts(gold(max=5), seeds) <= {"fail", "inconclusive"}
    assert verdicts(gold(min=4), seeds) == {"pass"}


def test_a_band_says_how_rare_an_outcome_it_may_have_missed():
    report = sim.check(gold({JACKPOT: 0}, max=5), exact=False, runs=600)
    assert report.notes == (
        "it: 600 runs may not show an outcome rarer than 1 in 200, however large it is.",
    )


def test_only_the_tables_word_lets_a_mean_stop_early():
    [result] = sim.check(gold({JACKPOT: 0}, max=5, stop_early=True), exact=False).checks
    assert (result.verdict, result.runs) == ("pass", 150)


def test_a_number_that_has_hardly_varied_waits_even_so(seeds):
    nothing_else = gold({"schedule.1.by": 0}, max=1, stop_early=True)
    assert verdicts(nothing_else, seeds) == {"fail"}


@pytest.mark.parametrize("before", [{}, {ODDS: 0}])
def test_a_larger_or_new_jackpot_is_a_drift(before, here, seeds):
    found = {drift(gold(before), gold({JACKPOT: 10_000}), seed).verdict for seed in seeds}
    assert found == {"fail"}


def test_a_leap_that_a_small_baseline_cannot_be_sure_of_does_not_pass(here, seeds):
    for seed in seeds:
        result = drift(gold(), gold({JACKPOT: 10_000}), seed, runs=1200)
        assert result.verdict != "pass"


def test_a_change_that_no_run_shows_is_not_called_harmless(here):
    sim.check(gold({ODDS: 0}), baseline="b.json", update=True, runs=300)
    report = sim.check(gold({ODDS: "0.000001"}), baseline="b.json", exact=False)
    assert report.notes == (
        "The baseline: 300 runs may not show an outcome rarer than 1 in 100, however large it is.",
    )


def test_a_change_of_rule_code_is_sought_in_the_baselines_tail(
    here, monkeypatch, interpreted_seeds
):
    set_to, seeds = counters.rules._set, interpreted_seeds
    for seed in seeds:
        sim.check(gold(), baseline=f"{seed}.json", update=True, seed=seed, workers=1)
    monkeypatch.setattr(
        counters.rules, "_set", lambda *given: set_to(*given[:-1], min(given[-1], 100))
    )
    reports = (sim.check(gold(), baseline=f"{seed}.json", engine="python") for seed in seeds)
    assert {report.verdict for report in reports} == {"fail"}


def test_a_new_jackpot_in_ones_own_rule_code_is_a_drift(here, interpreted_seeds):
    def check(seed, jackpot, **options):
        plugins._files.clear()
        (here / f"own_{jackpot}.py").write_text(OWN_RULES.format(jackpot=jackpot))
        sim.load_rules(f"own_{jackpot}.py")
        (here / "own.toml").write_text("[mine]\n[counters.gold]\nstart = 3")
        return sim.check(
            scenarios.load("own.toml"), baseline="b.json", seed=seed, workers=1, **options
        )

    for seed in interpreted_seeds:
        check(seed, 0, update=True)
        assert check(seed, 0).checks[0].runs == 149
        assert check(seed, 1000).verdict == "fail"


def test_a_small_games_drift_is_exact_though_no_run_shows_it(here):
    rare = {ODDS: "0.000001", JACKPOT: 1_000_000}
    result = drift(gold(rare), gold(rare | {JACKPOT: 9_000_000}), runs=500, exact=True)
    assert (result.verdict, result.exact) == ("fail", True)
    assert (result.before, result.value, result.example) == (4.5, 12.5, None)


def test_a_default_that_the_baseline_lacks_is_no_change(here):
    sim.check(gold({ODDS: 0}), baseline="b.json", update=True, workers=1)
    stored = json.loads((here / "b.json").read_text())
    del stored["settings"]["counters"]["gold"]["quiet"]
    (here / "b.json").write_text(json.dumps(stored))
    report = sim.check(gold({ODDS: 0}), baseline="b.json", engine="python")
    assert (report.verdict, report.changes, report.checks[0].runs) == ("pass", (), 149)
