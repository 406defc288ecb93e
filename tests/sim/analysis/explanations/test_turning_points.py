from textwrap import dedent

import pytest

from forklore import scenarios, sim
from forklore.cli.summaries import turning_points
from forklore.events.errors import ForkloreError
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


def test_fewer_futures_from_inside_a_scattered_step_are_owned_up_to(here, monkeypatch):
    monkeypatch.setattr(
        "forklore.sim.analysis.explanations.turning_points._MOST_COMPILED_RUNS", 320
    )
    game = 'schedule = "counters.n = 1d6\\ncounters.m = 1d9999"\n[counters.n]\n[counters.m]'
    sim.run(scenario(game), db="s.db", seed=1)
    [note] = sim.turning_points("s.db", metric="counters.n", workers=1).notes
    assert "there were only 20:" in note
    assert not sim.turning_points("s.db", metric="counters.n", runs=30, workers=1).notes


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
