from itertools import accumulate
from math import ceil
from statistics import mean

import numpy as np
import pytest
from attrs import evolve

from forklore import scenarios, sim
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.explanations.over_time import across
from forklore.sim.analysis.statistics.spread import Spread
from support.campaigns import scenario

COUNTERS = """
[counters.n]
[metrics]
half = "counters.n / 2"
"""
ROLL = '{ action = "change", counter = "n", by = "1d6" }'
RACES = {
    "days": 'until = "counters.n >= 12"\nschedule = "counters.n += 1d6"',
    "while": """schedule = '''
for x in 1..3:
    say "Ready."
while counters.n < 12:
    for x in 1..2:
        say "Steady."
    counters.n += 1d6
'''""",
    "called": """schedule = "race()"
until = "counters.n >= 12"
[actions.race]
do = '''
repeat 20:
    counters.n += 1d6
'''""",
    "entry": f'schedule = [{{ action = "repeat", until = "counters.n >= 12", do = [{ROLL}] }}]',
}


def course(source, at="end", **options):
    chosen = BatchOptions.of(**options)
    with chosen.workers:
        return across(StartingPoint.of(source, at=at), chosen)


def on_both_engines(source, **options):
    quick, slow = (course(source, engine=one, **options) for one in ("compiled", "python"))
    assert quick.engine == "compiled"
    assert evolve(quick, engine="python") == slow
    return quick


@pytest.mark.parametrize("race", RACES)
def test_bands_are_those_of_the_stored_logs(race, tmp_path):
    game, seeds, paths = scenario(RACES[race] + COUNTERS), [], []
    sim.simulate(game, runs=10, engine="python", on_run=lambda seed, _: seeds.append(seed))
    for seed in seeds:
        sim.run(game, seed=seed, db=(db := tmp_path / f"{seed}.db"))
        rolls = (one.data["total"] for one in sim.log(db) if one.type == "dice.rolled")
        paths.append([0, *accumulate(rolls)])
    found = on_both_engines(game, runs=10)
    assert found.unit == ("day" if race == "days" else "pass")
    assert [band.at for band in found.lines["half"]] == list(range(max(map(len, paths))))
    for band in found.lines["half"]:
        halves = sorted(path[min(band.at, len(path) - 1)] / 2 for path in paths)
        ranked = [halves[ceil(10 * share / 100) - 1] for share in (5, 25, 50, 75, 95)]
        assert band[1:] == pytest.approx((mean(halves), *ranked, 10))
    if race == "days":
        assert found.going == {at: mean(len(one) > at + 1 for one in paths) for at in found.going}


def test_a_fight_goes_by_its_rounds():
    fight = scenarios.load("d20-fight")
    found = on_both_engines(fight, runs=20)
    rounds = sim.simulate(fight, runs=20, engine="python").metrics["rounds"].counts
    assert [*found.lines][:3] == ["won", "rounds", "fallen"]
    for band in found.lines["rounds"]:
        assert band.mean == sum(min(band.at, one) * runs for one, runs in rounds.items()) / 20


def test_a_long_campaign_is_sampled_before_each_reset_and_on_idle_days():
    weekly = scenario(f"""
        days = 365
        schedule = [{ROLL.replace(" }", ", every = 7 }")}]
        {COUNTERS}
        today = "day"
        rare = "1 / (day > 300)"
    """)
    found = on_both_engines(weekly, runs=4)
    assert [(one.at, one.mean) for one in found.lines["today"][1:]] == [
        (day, day) for day in (*range(10, 365, 10), 365)
    ]
    assert found.lines["rare"][0].at == 310


@pytest.mark.parametrize("within_a_step", [False, True])
def test_futures_go_on_from_their_day(tmp_path, within_a_step):
    game = scenario('days = 4\nschedule = "counters.n += 1d6"' + COUNTERS)
    sim.run(game, seed=1, db=(db := tmp_path / "game.db"))
    first, second, *_ = (one for one in sim.log(db) if one.type == "dice.rolled")
    at = second.seq if within_a_step else "day:3"
    day_two, _, last = on_both_engines(db, at=at, runs=30).lines["counters.n"]
    assert (day_two.at, day_two.mean) == (2, first.data["total"] + second.data["total"])
    assert last.mean == pytest.approx(sim.simulate(db, at=at, runs=30).metrics["counters.n"].mean)


@pytest.mark.calibration
def test_workers_change_nothing():
    game = scenario(RACES["days"] + COUNTERS)
    alone, shared = (course(game, runs=130, engine="python", workers=count) for count in (1, 2))
    assert alone == shared


def test_a_day_with_no_loop_has_no_lines():
    assert not course(scenario('schedule = "counters.n += 1d6"' + COUNTERS), runs=5).lines


def test_a_spread_stays_small_and_keeps_its_mean():
    values, spread = np.random.default_rng(0).uniform(10, 11, 5000), Spread()
    spread.add(values)
    assert len(spread._counts) <= 101
    assert spread.mean == pytest.approx(values.mean(), rel=1e-12)
    assert spread.percentiles(50) == pytest.approx([np.median(values)], abs=0.006)
