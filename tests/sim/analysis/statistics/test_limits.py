"""An interval stays within what the rules allow, and is cut nowhere else."""

from math import inf

import pytest

from forklore import sim
from forklore.sim.analysis.batches.starting_point import StartingPoint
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
