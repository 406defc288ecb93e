"""What the workbench shows, against sums done another way."""

import re
from html import unescape

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forklore import scenarios, sim
from forklore.cli.summaries.words import figure
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.folder import Folder
from forklore.cli.web.workbench.tasks.outcomes import outcome
from forklore.events import ForkloreError

GAME = """
schedule = "counters.roll = 1d6 + counters.bonus"
[counters.roll]
[counters.bonus]
start = 0
[counters.need]
start = 5
[metrics]
won = "counters.roll >= counters.need"
[balance.odds]
metric = "won"
max = 0.4
"""
DOORS = """schedule = '''
choose door:
    option left by 1:
        counters.gold = 1
    option right:
        counters.gold = 1d6 + 1
'''
[counters.gold]
"""


def test_a_tried_number_is_compared_with_the_pinned_version_and_judged(do):
    screen = do("forecast", pinned=GAME, tried={"counters.bonus.start": "1"})
    found = re.search(
        r"Won Make a band \S+ (\S+)% to (\S+)% \S+ points (\S+) to (\S+)", screen.words("odds")
    )
    low, high, least, most = map(float, found.groups())
    assert low < 100 * 3 / 6 < high < low + 2.5
    assert least < 100 / 6 < most < least + 2  # on independent luck it would be 2.7 wide
    assert "10,000 runs." in screen.words("odds")
    assert "odds fails" in screen.words("verdicts")
    assert "It is exactly 50%" in screen.words("verdicts")


def test_the_verdicts_are_those_of_check_with_its_baseline(do, here):
    roomy = GAME.replace("max = 0.4", "max = 0.9")
    (here / "a.toml").write_text(roomy)
    sim.check(scenarios.load("a.toml"), baseline="a.baseline.json", update=True, workers=1)
    assert "✓ the baseline check passes" in do("forecast", text=roomy).words("verdicts")
    shown = do("forecast", text=roomy.replace("start = 0", "start = 1")).words("verdicts")
    assert "✓ odds passes ✕ the baseline check fails" in shown
    assert "Bonus : 0 in the baseline, and 1 now" in shown
    assert re.search(r"Won : 3\d\S*% in the baseline, and (49|50)\S*% now", shown)
    assert re.search(r"does to Won : Bonus: start, 0 → 1: \+1[5-8]\.\d points", shown)


def test_a_bar_leads_to_a_campaign_that_ended_so(do, here):
    screen = do("forecast", pinned=f"# only a comment differs\n{GAME}")
    assert "pinned" not in screen["odds"]
    bars = re.findall(
        r'data-seed="(\d+)" data-metric="counters.roll" data-label="(\d)"', screen["odds"]
    )
    assert [label for _, label in bars] == list("123456")
    for seed, label in bars:
        story = do("story", seed=int(seed), form={"metric": "counters.roll"}).words("story")
        assert f"Roll {label}" in story
    assert list(here.iterdir()) == []


def test_a_heat_map_has_each_pair_of_values_in_its_square(do):
    axes = {"x": "counters.bonus.start", "x_from": "6", "x_to": "5", "y": "counters.need.start"}
    screen = do("sweep", form={**axes, "y_from": "6", "y_to": "12", "metric": "won"})
    rows = re.findall(r'<th scope="row">(\d+)</th>(.*?)</tr>', screen["sweep"], re.DOTALL)
    assert [int(need) for need, _ in rows] == list(range(6, 13))
    for need, row in rows:
        for bonus, shown in zip((5, 6), re.findall(r">([\d.]+)%</button>", row), strict=True):
            exact = sum(face + bonus >= int(need) for face in range(1, 7)) / 6
            assert float(shown) / 100 == pytest.approx(exact, abs=0.05)


def test_a_quotient_leads_with_its_pooled_rate_and_offers_a_band_on_that(do):
    rate = "schedule = 'counters.n = 2 * 1d3 - 2'\ncounters.n = {}\nmetrics.rate = '4 / counters.n'"
    screen = do("forecast", text=rate)
    found = re.search(r"pooled, (\S+) to (\S+) .* has a value in (\S+)%", screen.words("odds"))
    low, high, share = map(float, found.groups())
    assert low < 2 < high  # the mean run's is 1.5
    assert share == pytest.approx(100 * 2 / 3, abs=2)
    assert 'data-band="rate" data-stat="pooled"' in screen["odds"]
    screen = do("forecast", text=rate.replace("4 / counters.n", "floor(5 / counters.n)"))
    assert "in the mean run, " in screen.words("odds")
    assert 'data-band="rate" data-stat="mean"' in screen["odds"]


def test_the_odds_allow_for_a_jackpot_that_no_run_met(do):
    jackpot = f"1d6 + {10**9} * (1d1000 == 1 and 1d1000 == 1 and 1d10 == 1)"
    text = f"schedule = 'counters.gold += {jackpot}'\ncounters.gold = {{}}"
    shown = do("forecast", text=text).words("odds").replace(",", "")
    low, high = map(float, re.search(r"on average (\S+) to (\S+)", shown).groups())
    assert low < 103.5 < high
    assert "None of 10000 runs met" in shown


def test_a_playtests_strategy_can_be_added_to_the_rules(do, here):
    screen = do("playtest", text=DOORS, form={"metric": "counters.gold", "quick": "on"})
    assert "rules of thumb 1 " in screen.words("playtest")
    adopted = unescape(re.search(r'data-adopt="([^"]*)"', screen["playtest"])[1])
    assert adopted.startswith(DOORS)
    solved = sim.solve(Draft("a.toml", adopted).scenario(Folder(here)))
    assert solved.metrics["counters.gold"].mean == 4.5


def test_the_figures_do_not_wait_for_a_band_on_the_best_play(do):
    band = '[balance.exploit]\nmetric = "counters.gold"\nmax = 2\nplay = "best"\nsearch_runs = 1000'
    screen = do("forecast", text=DOORS + band)
    assert screen.shown.index("verdicts") > max(
        at for at, one in enumerate(screen.shown) if one == "odds"
    )
    assert "exploit fails" in screen.words("verdicts")


def test_dice_have_their_exact_odds(do):
    shown = do("dice", form={"dice": "2d6"}).words("dice")
    assert shown.startswith("7 on average")
    assert "2 2.8% 100% 3 5.6% 97.2%" in shown
    assert shown.endswith("12 2.8% 2.8%")


@pytest.mark.usefixtures("few_charts")
def test_a_report_is_of_the_saved_game(do, here):
    (here / "a.toml").write_text(GAME)
    with pytest.raises(ForkloreError, match="save first"):
        do("report", tried={"counters.bonus.start": "1"})
    download = do("report")["download"]
    assert download["name"] == "a.html"
    assert "1,000 runs" in download["text"]
    assert str(here) not in download["text"]


VALUES = st.integers(-3, 3) | st.integers(-50, 10**6) | st.fractions(-9, 9, max_denominator=50)


@given(st.lists(st.tuples(VALUES, VALUES), min_size=1, max_size=120))
def test_every_run_is_in_exactly_one_bar(pairs):
    now, pinned = np.array(pairs, float).T
    bars = outcome("m", False, now, pinned, int).bars
    assert len(bars) <= 20
    assert sum(bar.share for bar in bars) == pytest.approx(1)
    assert sum(bar.before for bar in bars) == pytest.approx(1)
    examples = [now[bar.seed] for bar in bars if bar.share]
    assert examples == sorted(set(examples))


def test_a_chance_never_rounds_to_a_certainty():
    shown = [figure(chance, True) for chance in (0, 1e-4, 0.5, 0.9999, 1)]
    assert shown == ["0%", "<0.1%", "50%", ">99.9%", "100%"]


def test_a_playtest_gives_its_gain_on_a_yes_or_no_in_points(do):
    text = DOORS + "[metrics]\nis_rich = 'counters.gold > 4'"
    shown = do("playtest", text=text, form={"metric": "is_rich", "quick": "on"}).words("playtest")
    gain = re.search(r"changes “Is rich” by \+(\S+) points", shown)[1]
    assert float(gain) == pytest.approx(50, abs=8)
