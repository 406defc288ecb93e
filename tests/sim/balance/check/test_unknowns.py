"""Runs that were cut short or have no value, and figures that lie right by an edge."""

import re

import pytest

from forklore import scenarios, sim
from forklore.cli.summaries import verdicts
from support.campaigns import scenario

RACE = """
until = "counters.won"
schedule = '''
counters.steps += 1
counters.won = 1d10 == 1
'''
[counters.won]
[counters.steps]
[metrics]
won = "counters.won == 1"
"""
PRICE = """
schedule = "counters.wins = 1d20 <= counters.skill"
[counters.wins]
[counters.skill]
start = 2
[metrics]
price = "10 / counters.wins"
cheap = "10 / counters.wins <= 20"
"""
either_way = pytest.mark.parametrize("exact", [True, False])


def checked(text, band, settings=None, **options):
    game = scenario(text, {"balance": {"it": band}, **(settings or {})})
    return sim.check(game, runs=2000, workers=1, **options)


def said(report):
    return "\n".join(verdicts.details(verdicts.Checked(report)))


@either_way
@pytest.mark.parametrize(
    ("band", "verdict"),
    [
        ({"metric": "counters.steps", "max": 8}, "inconclusive"),
        ({"metric": "counters.steps", "min": 8}, "inconclusive"),
        ({"metric": "counters.steps", "stat": "sd", "max": 5}, "inconclusive"),
        ({"metric": "counters.steps", "stat": "p95", "max": 15}, "inconclusive"),
        ({"metric": "won", "max": 0.9}, "inconclusive"),
        ({"metric": "won", "min": 0.9}, "inconclusive"),
        ({"metric": "won", "change": {"max_days": 11}, "max": 0.1}, "inconclusive"),
        ({"metric": "won", "min": 0.2}, "pass"),
        ({"metric": "finished", "min": 0.9}, "fail"),
    ],
)
def test_runs_cut_short_earn_no_verdict_that_their_endings_could_overturn(band, verdict, exact):
    """Played out, all are won, in 10 steps on average. The cap stops 35% of them, for 6.5."""
    report = checked(RACE, band, {"max_days": 10}, exact=exact)
    assert report.verdict == verdict
    assert ("Raise the cap" in said(report)) == (verdict == "inconclusive")


@either_way
def test_so_does_the_cap_of_an_entry(exact):
    loop = {"action": "repeat", "until": "counters.won", "cap": 5, "do": "counters.won = 1d10 == 1"}
    band = {"metric": "won", "max": 0.6}
    report = checked(RACE, band, {"schedule": [loop], "days": 1}, exact=exact)
    assert report.verdict == "inconclusive"


@either_way
def test_a_change_beyond_the_cap_is_no_drift_that_passes(exact, here):
    capped = scenario(RACE, {"max_days": 10})
    sim.check(capped, baseline="b.json", update=True, runs=500)
    assert sim.check(capped, baseline="b.json").verdict == "pass"
    later = capped.changed({"until": "counters.won and day < 12"})
    assert sim.check(later, baseline="b.json", exact=exact).verdict == "inconclusive"


@either_way
@pytest.mark.parametrize(
    ("band", "skill", "verdict"),
    [
        ({"metric": "cheap", "min": 0.95}, 2, "inconclusive"),
        ({"metric": "price", "stat": "mean", "max": 20}, 19, "inconclusive"),
        ({"metric": "price", "stat": "p50", "max": 20}, 2, "inconclusive"),
        ({"metric": "price", "stat": "p50", "max": 20}, 19, "pass"),
        ({"metric": "cheap", "min": 0.9}, 19, "pass"),
        ({"metric": "cheap", "max": 0.9}, 19, "fail"),
    ],
)
def test_runs_with_no_value_earn_none_either_and_their_share_is_told(band, skill, verdict, exact):
    report = checked(PRICE, band, {"counters.skill.start": skill}, exact=exact)
    assert report.verdict == verdict
    [share] = re.findall(rf"{band['metric']} has one in ([\d.]+)%", said(report))
    game, runs = scenario(PRICE, {"counters.skill.start": skill}), report.checks[0].runs
    played = runs and sim.simulate(game, runs=runs).metrics["counters.wins"].mean
    assert float(share) == round(100 * played if runs else 5 * skill, 1)


@either_way
def test_sweep_and_tune_tell_the_share(exact):
    game = scenario(PRICE, {"balance": {"it": {"metric": "cheap", "min": 0.95}}})
    vary = {"counters.skill.start": [2, 3]}
    assert (
        "cheap has one in 1"
        in sim.sweep(game, vary, metric="cheap", exact=exact, runs=1000).notes[-1]
    )
    tuned = sim.tune(game, vary, runs=200)
    assert (tuned.verdict, "cheap has one in 1" in tuned.notes[0]) == ("inconclusive", True)


def test_a_metric_that_loses_its_value_has_not_stayed_the_same(here):
    sim.check(scenario(PRICE, {"counters.skill.start": 19}), baseline="b.json", update=True)
    found = {one.name: one.verdict for one in sim.check(scenario(PRICE), baseline="b.json").checks}
    assert found["drift of price"] == "fail"  # pooled, it has gone from 10.5 to 100
    assert found["drift of cheap"] == "inconclusive"
    of_the_mean = {"balance.it": {"metric": "price", "stat": "mean", "tolerance": 0.5}}
    checks = sim.check(scenario(PRICE, of_the_mean), baseline="b.json").checks
    assert (checks[0].name, checks[0].verdict) == ("drift of price (mean run)", "inconclusive")


@pytest.mark.parametrize(
    ("amount", "band", "verdict", "told"),
    [
        (
            "5000004",
            {"max": 5000000},
            "fail",
            "is 5,000,004 (exactly); allowed is at most 5,000,000",
        ),
        ("5000000", {"max": 5000000}, "pass", ""),
        ("8d6 == 48", {"max": 0}, "fail", "is 5.954e-07 (exactly); allowed is at most 0."),
        ("8d6 != 48", {"min": 1}, "fail", "is 0.999999 (exactly); allowed is at least 1."),
        ("30d6 != 180", {"min": 1}, "fail", ""),
        ("1d10 == 1", {"min": "0.1", "max": "0.1"}, "pass", ""),
        ("1d3 == 1", {"max": "0.33333"}, "fail", "0.333333 (exactly); allowed is at most 0.33333."),
        ("20000 + (1d4 == 1)", {"max": 20000}, "fail", "is 20000.2 (exactly)"),
    ],
)
def test_an_exact_figure_is_held_against_the_edge_itself(amount, band, verdict, told):
    text = f"schedule = 'counters.x = {amount}'\n[counters.x]"
    report = checked(text, {"metric": "counters.x", **band})
    assert (report.verdict, report.checks[0].exact) == (verdict, True)
    assert told in said(report)


@pytest.mark.parametrize(("most", "verdict"), [(21, "inconclusive"), ("20.99999", "fail")])
def test_decimals_decide_only_what_lies_beyond_their_error(most, verdict):
    band = {"metric": "trackers.plan.rolls", "max": most}
    assert sim.check(scenarios.load("tracker", {"balance": {"it": band}})).verdict == verdict


def test_a_sweep_calls_level_only_what_is_level():
    game = scenario("[counters.x]")
    vary = {"counters.x.start": [5_000_000, 5_000_004, "2500002 * 2"]}
    points = sim.sweep(game, vary, metric="counters.x", exact=True).points
    assert [(one.rank, one.close_to) for one in points] == [(3, ()), (1, ()), (2, (1,))]


def test_dice_too_many_to_solve_are_played():
    text = "schedule = 'counters.x = 1d1000000'\n[counters.x]"
    report = checked(text, {"metric": "counters.x", "min": 450_000, "max": 550_000})
    assert (report.verdict, report.checks[0].exact) == ("pass", False)
