import sys
from textwrap import dedent

import numpy as np
import pytest
from attrs import evolve

from forklore import scenarios, sim
from forklore.cli.summaries import turning_points
from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.engines import measure_compiled
from forklore.sim.analysis.batches.interpreted import measure_runs
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.explanations.candidates import Candidate
from forklore.sim.analysis.explanations.futures import GROUP, Futures, Position
from forklore.sim.campaign.stored.timeline import opened
from support.campaigns import scenario

# The players' exact chance from each position of the d6 tracker.
EXACT = {1: 0, 2: 12 / 32, 3: 15 / 32, 4: 17 / 32, 5: 20 / 32, 6: 1}

DOORS = """
[counters.gold]
[metrics]
won = "counters.gold > 0"
[[schedule]]
action = "roll"
expression = "d20"
[[schedule]]
action = "choose"
options.rusty = { prefer = 1, do = [{ action = "chance", odds = 0.2, on_success = [{ action = "win" }] }] }
options.oak = { do = [{ action = "chance", odds = 0.5, on_success = [{ action = "win" }] }] }
options.iron = { do = [{ action = "chance", odds = 0.9, on_success = [{ action = "win" }] }] }
[actions.win]
do = [{ action = "change", counter = "gold", by = 1 }]
"""


def test_on_the_tracker_the_odds_and_their_swings_are_the_exact_ones(here):
    sim.run(scenarios.load("tracker"), seed=3, db="t.db")
    found = sim.turning_points("t.db", metric="trackers.plan.won", runs=500, workers=1)

    def exact(seq):
        return EXACT[sim.show("t.db", at=seq).state["trackers"]["plan"]["position"]]

    *_, last_roll = sim.log("t.db", type="dice.rolled")
    assert found.points[0].seq == last_roll.seq
    assert len(found.points) > 1
    assert {point.seq for point in found.points} <= {odds.seq for odds in found.curve}
    for point in found.points:
        before, after = exact(point.seq), exact(point.seq + 1)
        assert point.ci[0] <= after - before <= point.ci[1]
        assert (point.before, point.after) == pytest.approx(
            (before, after), abs=3.3 * 0.5 / 1000**0.5
        )
    assert (found.regret, found.curve[-1].mean) == (0, 1)
    assert 0 < found.detectable < 0.1


def test_a_choice_is_scored_against_its_best_alternative_apart_from_luck(here):
    won = sim.run(scenario(DOORS), seed=1, db="d.db").metrics["won"]
    found = sim.turning_points("d.db", runs=300, workers=1)
    assert sorted(point.kind for point in found.points) == ["choice", "luck"]
    [choice] = (point for point in found.points if point.kind == "choice")
    assert (choice.alternative, found.regret, found.luck) == (
        "iron",
        pytest.approx(0.7, abs=0.07),
        pytest.approx(won - 0.2, abs=0.06),
    )


def test_an_end_in_the_past_is_refused_and_a_fixed_metric_is_called_so(here):
    sim.run(scenario("days = 3\n[counters.gold]"), seed=1, db="p.db")
    with pytest.raises(ForkloreError, match="reached day 3"):
        sim.turning_points("p.db", settings={"days": 2}, runs=5, workers=1)
    found = sim.turning_points("p.db", metric="counters.gold", runs=5, workers=1)
    assert "came out the same" in turning_points.summary(found)[1]


@pytest.mark.parametrize("ending", ["", "record l.db set days=40"])
def test_a_table_may_add_its_tracker_and_its_end_later(forklore, here, ending):
    (here / "l.toml").write_text("[counters.gold]")
    forklore("start l.toml --seed 1 --db l.db")
    for line in ("end-day", "add-tracker id=coup", "end-day days=12"):
        forklore(f"record l.db {line}")
    if ending:
        forklore(ending)
    settings = None if ending else {"days": 40}
    found = sim.turning_points(
        "l.db", metric="trackers.coup.won", settings=settings, runs=10, workers=1
    )
    assert found.curve[0].day == 2


def test_noise_is_not_a_turning_point(here):
    # Thirty rolls that decide nothing, and then a coin that decides it all.
    toml = 'days = 30\n[counters.won]\n[[schedule]]\naction = "roll"\nexpression = "d6"\n'
    sim.run(
        scenario(
            toml
            + '[[schedule]]\naction = "change"\ncounter = "won"\nby = "d2 - 1"\nwhen = "day == 30"'
        ),
        seed=1,
        db="n.db",
    )
    *_, coin = sim.log("n.db", type="dice.rolled")
    assert [
        point.seq
        for point in sim.turning_points("n.db", metric="counters.won", runs=40, workers=1).points
    ] == [coin.seq]


def test_a_compiled_campaign_has_every_choice_scored_and_a_small_swing_seen(here):
    game = """
schedule = '''
for turn in 1..12:
    choose pace:
        option slow by 1:
            counters.n += 0
        option fast by 0:
            counters.n += 0
if 1d2 == 1:
    counters.edge = 3
counters.won = 1d100 <= 50 + counters.edge
'''
[counters.n]
[counters.edge]
[counters.won]
"""
    sim.run(scenario(game), db="c.db", seed=1)
    found = sim.turning_points("c.db", metric="counters.won", workers=1)
    assert found.choices_examined == found.choices == 12
    swings = sorted(abs(point.after - point.before) for point in found.points)
    assert swings[0] == pytest.approx(0.015, abs=0.003)


SCATTERED = """
days = 2
schedule = '''
if day == 1:
    counters.first = 1d6
    counters.noise = 1d9999
    counters.rest = 1d2
else:
    counters.later = 1d10
'''
counters = { first = {}, noise = {}, rest = {}, later = {} }
metrics.total = "counters.first + 10 * counters.rest + counters.later"
"""


@pytest.mark.parametrize("settings", [None, {"days": 3}])
def test_futures_that_share_a_steps_ending_are_the_same_on_both_engines_in_any_chunks(
    here, settings
):
    sim.run(scenario(SCATTERED), db="s.db", seed=1)
    roll = next(iter(sim.log("s.db", type="dice.rolled")))
    start = evolve(StartingPoint.of("s.db", settings, at=roll.seq), sharing=4)
    true, _ = measure_runs(start, 5, 0, 16)
    chunks = [measure_compiled(start, 5, *ends)[0] for ends in ((0, 3), (3, 9), (9, 16))]
    assert np.concatenate(chunks).tolist() == true.tolist()
    noise, later = (start.column_in(true, f"counters.{one}") for one in ("noise", "later"))
    assert [len(set(group)) for group in noise.reshape(4, 4)] == [1] * 4
    assert len(set(noise)) == 4 < len(set(later))


def test_futures_that_share_a_steps_ending_count_as_one_in_intervals(here):
    sim.run(scenario(SCATTERED), db="s.db", seed=1)
    roll = next(iter(sim.log("s.db", type="dice.rolled")))
    with opened("s.db", "main") as timeline:
        futures = Futures(timeline, "total", None, BatchOptions.of(workers=1), 0, may_group=True)
        tally = futures.tally(Position(roll.seq), 200 * GROUP, seed=0)
    # A group shares the d2, which is worth 10, and each of its futures has its own d10.
    assert (tally.runs, tally.sd) == (200, pytest.approx((25 + 99 / 12 / GROUP) ** 0.5, rel=0.03))
    first = sim.show("s.db").state["counters"]["first"]
    assert tally.mean == pytest.approx(first + 15 + 5.5, abs=3.3 * tally.sd / 200**0.5)


def test_on_a_tight_budget_the_options_are_screened_and_the_regret_is_still_found(
    here, monkeypatch
):
    monkeypatch.setattr(f"{sim.turning_points.__module__}._MOST_COMPILED_RUNS", 512)
    game = """
days = 30
schedule = '''
choose pace:
    option slow by 1:
        counters.edge += 0
    option fast by 0:
        counters.edge += if(day == 7, 20, 0)
if day == 30:
    counters.won = 1d100 <= 40 + counters.edge
'''
counters = { edge = {}, won = {} }
"""
    sim.run(scenario(game), db="c.db", seed=1)
    found = sim.turning_points("c.db", metric="counters.won", workers=1)
    [regret] = (point for point in found.points if point.kind == "choice")
    assert (regret.day, regret.alternative, found.choices_examined) == (7, "fast", 30)
    assert regret.ci[0] <= -0.2 <= regret.ci[1]
    assert "first tried on 208 futures" in found.notes[0]


def test_a_swing_too_small_for_the_first_look_is_confirmed_by_a_later_one(here):
    # The choice gains 4 points, and wins on the other faces, so that pairing is no help.
    game = """
schedule = '''
choose way:
    option low by 1:
        counters.won = 1d100 <= 48
    option high by 0:
        counters.won = 1d100 > 48
'''
counters.won = {}
"""
    sim.run(scenario(game), db="c.db", seed=1)
    [choice] = sim.log("c.db", type="choice.made")
    module = sys.modules[sim.turning_points.__module__]
    with opened("c.db", "main") as timeline:
        futures = Futures(timeline, "counters.won", None, BatchOptions.of(workers=1), 0, False)
        once, again = (
            module._Trial(timeline, futures, looks, seed=1, alpha=0.01, fine=0.02)
            for looks in ([100], [100, 40_000])
        )
        candidate = Candidate(choice.seq, Position(choice.seq, "high"))
        assert once.confirm(candidate) is None
        low, high = again.confirm(candidate).ci
    assert low <= -0.04 <= high < 0
    assert again.detectable == pytest.approx(0.02, rel=0.02)
    assert once.detectable > 0.3


def test_what_someone_decides_is_not_told_as_the_luck_that_followed(here):
    game = """
    days = 2
    characters.ana = {}
    counters.gold = {}
    actions.turn.do = '''
    choose plan:
        option dig: counters.gold += 10 + 1d6
        option beg by 1: counters.gold += 5
    '''
    """
    sim.start(scenario(dedent(game)), "t.db", seed=1)
    sim.record("t.db", "turn", {"actor": "ana"}, dice=["dig", 6])
    found = sim.turning_points("t.db", metric="counters.gold", runs=50, workers=1)
    told = {point.kind: point.text for point in found.points}
    assert told["action"] == "The table records turn for Ana."
    assert told["choice"] == "Ana, turn plan: dig."
    assert "gold rises from 0 to 16" in told["luck"]
