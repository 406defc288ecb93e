"""A script's loop comes back to the same world, though it counts its passes."""

import icepool
import pytest
from icepool import d6

from forklore import sim
from support.campaigns import scenario

PIG = '''
schedule = """
while counters.score < 100:
    counters.turns += 1
    let pot = 0
    while pot < 20 and counters.score + pot < 100:
        let die = 1d6
        if die == 1:
            pot = 0
            break
        pot += die
    counters.score += pot
"""
counters.score.max = 100
counters.turns = {}
'''

SCORE = '''
schedule = """
while counters.job < 8 and counters.alarm < 6 and counters.stress < 9:
    let pool = 2d6kh
    if pool >= 4:
        counters.job += 1 + pool.count(6)
    elif counters.stress < 7:
        counters.stress += 6 - 2d6kh
    else:
        counters.alarm += 2
"""
counters = { job.max = 8, alarm.max = 6, stress.max = 9 }
'''


def test_solitaire_pig_holding_at_twenty():
    found = sim.solve(scenario(PIG), budget=1_000_000)
    assert found.metrics["counters.turns"].mean == pytest.approx(12.636769, abs=1e-6)
    assert found.states < 20_000


def test_a_score_with_clocks_and_stress():
    def act(job, alarm, stress):
        if job >= 8 or alarm >= 6 or stress >= 9:
            return job, alarm, stress
        resisted = d6.highest(2).map(lambda best: (job, alarm, stress + 6 - best))
        missed = resisted if stress < 7 else (job, alarm + 2, stress)
        return icepool.map(
            lambda *dice: (job + 1 + dice.count(6), alarm, stress) if max(dice) >= 4 else missed,
            d6,
            d6,
        )

    job = icepool.Die([(0, 0, 0)]).map(act, repeat="inf").marginals[0].clip(0, 8)
    found = sim.solve(scenario(SCORE))
    assert found.metrics["counters.job"].mean == pytest.approx(job.mean(), abs=1e-7)
