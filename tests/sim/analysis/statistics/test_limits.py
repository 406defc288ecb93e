"""An interval stays within what the rules allow, and is cut nowhere else."""

from math import inf

import numpy as np
import pytest

from forklore import sim
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.rates import Rates
from forklore.sim.analysis.statistics.tally import Tally
from support.campaigns import scenario

GAME = """
days = 3
until = "counters.luck == 1"
schedule = '''
counters.luck = 1d60
counters.gold += 100 * (counters.luck > 1)
counters.free = counters.gold
'''
[counters.luck]
[counters.free]
[counters.gold]
min = 0
max = 100
[metrics]
won = "counters.gold > 0"
percent = "100 * won"
left = "120 - counters.gold"
part = "counters.gold / 400"
either = "if(won, 7, -2)"
capped = "min(counters.free, 150)"
"""


def test_limits_follow_from_the_rules():
    limits = StartingPoint.of(scenario(GAME)).limits
    assert limits == {
        "won": (0, 1),
        "percent": (0, 100),
        "left": (20, 120),
        "part": (0, 0.25),
        "either": (-2, 7),
        "capped": (-inf, 150),
        "days": (0, 3),
        "finished": (0, 1),
        "counters.luck": (-inf, inf),
        "counters.free": (-inf, inf),
        "counters.gold": (0, 100),
    }


def test_only_the_impossible_end_of_an_interval_is_cut():
    sure = scenario(GAME.replace("1d60", "1d60 + 1"), {"days": 1})
    found = sim.simulate(sure, runs=100, workers=1, engine="python").metrics
    bounded, free = found["counters.gold"], found["counters.free"]
    assert bounded.mean == free.mean == 100
    assert bounded.ci == (free.ci[0], 100)
    assert free.ci[1] > 100


def test_a_change_in_a_chance_is_at_most_a_hundred_points():
    never = {"metrics.won": "counters.gold > 100"}
    always = {"metrics.won": "counters.gold >= 0"}
    found = sim.compare(scenario(GAME, never), change=always, runs=200, workers=1, engine="python")
    assert found.metrics["won"].ci == (pytest.approx(0.025 ** (1 / 200)), 1)


BAND = """
schedule = "pass"
characters.ana.side = "party"
characters.hireling = { side = "party", count = 3 }
characters.orc.side = "foes"
[metrics]
percent = "100 * sides.party.standing / 4"
hirelings = "characters.hireling.alive"
counted = "count(x in sides.party.all if x.level > 1)"
anyone = "count(x in everyone)"
pair = "characters.ana.alive + characters.orc.standing"
"""


def test_a_headcount_is_at_most_all_that_there_are_unless_more_can_join():
    tops = {"percent": 100, "hirelings": 3, "counted": 4, "anyone": 5, "pair": 2}
    tops["sides.party.alive"] = 4
    limits = StartingPoint.of(scenario(BAND)).limits
    assert {name: limits[name] for name in tops} == {name: (0, top) for name, top in tops.items()}
    joining = {"schedule": [{"action": "recruit", "kind": "hireling"}]}
    assert StartingPoint.of(scenario(BAND, joining)).limits["sides.party.alive"] == (0, inf)


SURE_SHOT = """
schedule = '''
counters.tries = 1d6
counters.hits = counters.tries - (1d50 == 1)
'''
counters = { hits = {}, tries = {} }
[metrics]
percent = "100 * counters.hits / counters.tries"
scored = "if(counters.hits >= 0, percent, 0)"
beyond = "100 * counters.tries / max(1, counters.hits)"
"""


def test_a_rate_that_is_a_share_in_every_run_stays_within_its_whole():
    found = sim.simulate(scenario(SURE_SHOT), runs=100, workers=1, engine="python").metrics
    for one in (found["percent"], found["percent"].pooled, found["scored"]):
        assert one.ci[0] < one.mean < one.ci[1] <= 100
    assert found["beyond"].ci[1] > found["beyond"].mean > 100


def tossed(runs, chance, most, trials):
    """The tops and bottoms of a percentage, of which each try hits up to `most` times."""
    random = np.random.default_rng(2)
    for _ in range(trials):
        tries = random.integers(1, 7, runs)
        yield 100.0 * random.binomial(most * tries, chance), tries


def mean_run(tops, tries, is_rate=True):
    (tally := Tally(step=100, is_rate=is_rate)).add(tops / tries)
    return intervals.mean(tally, 0.05)


@pytest.mark.parametrize(("runs", "chance"), [(30, 0.99), (200, 0.999)])
def test_a_shares_intervals_keep_their_level_within_its_whole(runs, chance, size):
    trials, held = size(100, 3000), np.zeros(2)
    for tops, tries in tossed(runs, chance, 1, trials):
        both = Rates(np.c_[tops, tries], step=100).estimate(0.05), mean_run(tops, tries)
        assert max(one.high for one in both) <= 100
        held += [one.low <= 100 * chance <= one.high for one in both]
    assert min(held) / trials > 0.95 - 3 * (0.05 * 0.95 / trials) ** 0.5


def test_a_rate_just_over_its_whole_is_seldom_missed_for_being_taken_for_a_share(size):
    trials = size(300, 3000)
    missed = sum(
        mean_run(*one).high < 101 <= mean_run(*one, is_rate=False).high
        for one in tossed(10, 0.505, 2, trials)
    )
    assert missed / trials <= 0.01
