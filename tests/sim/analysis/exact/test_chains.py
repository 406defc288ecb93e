"""Games whose worlds repeat are solved without playing the same step twice."""

from collections import defaultdict
from fractions import Fraction
from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forklore import scenarios, sim
from forklore.sim.analysis.exact import solve
from forklore.sim.engine.loading.scenario import rules_of
from support.campaigns import scenario

PIG = """
until = "counters.score >= 100"
[counters.score]
[counters.pot]
[counters.done]
[counters.turns]
[actions.throw]
roll = "1d6"
outcomes = [
  { when = "roll.total == 1", do = [
    { action = "change", counter = "pot", to = 0 },
    { action = "change", counter = "done", to = 1 },
  ] },
  { do = [{ action = "change", counter = "pot", by = "roll.total" }] },
]
[[schedule]]
action = "change"
counter = "turns"
by = 1
[[schedule]]
action = "repeat"
until = "counters.done or counters.pot >= 20 or counters.score + counters.pot >= 100"
do = [{ action = "throw" }]
[[schedule]]
action = "change"
counter = "score"
by = "counters.pot"
[[schedule]]
action = "change"
counter = "pot"
to = 0
[[schedule]]
action = "change"
counter = "done"
to = 0
"""

# It ends on the third hit. Nothing reads the misses.
HITS = """
until = "counters.hits >= 3"
[counters.hits]
[counters.misses]
[counters.extra]
[[schedule]]
action = "chance"
odds = 0.5
on_success = [{ action = "change", counter = "hits", by = 1 }]
on_failure = [{ action = "change", counter = "misses", by = 1 }]
"""


def chances(found, metric):
    return defaultdict(float, found.metrics[metric].distribution)


def unaided(game, **options):
    """With no trial runs, no count is known, and every step of every world is played."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(solve, "_TRIAL_EVENTS", 0)
        return sim.solve(game, **options)


def pig_turns(goal):
    """The mean turns to come, from each score down."""
    turns = defaultdict(float)
    for score in reversed(range(goal)):
        pots, bust, onward = defaultdict(float, {0: 1}), 0, 0
        for pot in range(26):
            if pot >= 20 or score + pot >= goal:
                onward += pots[pot] * turns[score + pot]
                continue
            bust += pots[pot] / 6
            for face in range(2, 7):
                pots[pot + face] += pots[pot] / 6
        turns[score] = (1 + onward) / (1 - bust)
    return turns[0]


@pytest.mark.parametrize("goal", [30, pytest.param(100, marks=pytest.mark.calibration)])
def test_solitaire_pig_holding_at_20(goal):
    found = sim.solve(scenario(PIG.replace("100", str(goal))))
    assert pig_turns(100) == pytest.approx(12.636769, abs=5e-7)
    assert found.metrics["counters.turns"].mean == pytest.approx(pig_turns(goal), abs=5e-7)
    assert found.unresolved < 1e-9
    assert found.states < 1000 * goal


def test_a_count_keeps_its_whole_distribution():
    misses = chances(sim.solve(scenario(HITS)), "counters.misses")
    assert [misses[n] for n in range(30)] == pytest.approx(
        [comb(n + 2, 2) / 2 ** (n + 3) for n in range(30)], rel=1e-9
    )


def test_a_metric_may_read_several_counts():
    metrics = {"rate": "counters.misses / days", "slow": "days > 9 and counters.misses > 7"}
    found = sim.solve(scenario(HITS, {"metrics": metrics}))
    odds = {n: comb(n + 2, 2) / 2 ** (n + 3) for n in range(80)}
    assert found.metrics["rate"].mean == pytest.approx(sum(n / (n + 3) * odds[n] for n in odds))
    assert found.metrics["slow"].mean == pytest.approx(sum(odds[n] for n in odds if n > 7))


def test_a_tracker_that_is_rolled_every_fifth_day():
    """The oracle is the textbook's: the rolls to come from each position, as linear equations."""
    sides = 8
    moves = np.zeros((sides + 1, sides + 1))
    for at in range(2, sides):
        moves[at, at - 1 : at + 2] = (at - 1) / sides, 1 / sides, (sides - at) / sides
    rolls = np.linalg.solve(np.eye(sides - 2) - moves[2:-1, 2:-1], np.ones(sides - 2))
    plan = {"sides": sides, "start": 4, "every": 5}
    found = sim.solve(scenarios.load("tracker", {"trackers.plan": plan}))
    assert found.metrics["days"].mean == pytest.approx(5 * rolls[4 - 2])
    assert found.states < 50_000


def test_a_long_track_with_no_loop_is_not_unrolled():
    days_left = defaultdict(float)
    for hits in reversed(range(250)):
        days_left[hits] = 1 + sum(days_left[hits + face] for face in range(1, 7)) / 6
    roll = {"action": "change", "counter": "hits", "by": "1d6"}
    found = sim.solve(scenario(HITS, {"until": "counters.hits >= 250", "schedule": [roll]}))
    assert found.metrics["days"].mean == pytest.approx(days_left[0])
    assert found.states < 20_000


def test_a_game_of_fixed_length_keeps_its_fractions_and_plays_each_step_once():
    idle = [{"action": "chance", "odds": "0.5"}] * 2
    game = scenario(HITS, {"days": 30, "until": "0", "schedule.1.on_success": idle})
    found = sim.solve(game)
    assert found.metrics["counters.misses"].distribution == {
        n: Fraction(comb(30, n), 2**30) for n in range(31)
    }
    assert found.states < unaided(game).states * 0.6


def test_a_game_that_only_a_cap_can_end_is_reported_so():
    found = sim.solve(scenario(HITS, {"schedule.1.odds": 0, "max_days": 2000}))
    assert (found.metrics["days"].distribution, found.notes) == (
        {2000: 1},
        ("A cap cuts runs short, with a chance of 1.",),
    )


def test_endless_states_are_followed_as_far_as_they_matter():
    """A walk that drifts down takes 1 / (0.7 - 0.3) days for each step that it has to fall."""
    up, down = ([{"action": "change", "counter": "hits", "by": by}] for by in (-1, 1))
    walk = {"action": "chance", "odds": "0.3", "on_success": up, "on_failure": down}
    found = sim.solve(scenario(HITS, {"schedule": [walk]}))
    assert found.metrics["days"].mean == pytest.approx(3 / 0.4)
    assert found.unresolved < 1e-9


readings = st.builds(
    str.format,
    st.sampled_from(["{} > {}", "{} == {}", "{} < {}", "{} * 2 >= {}", "{} - counters.hits == {}"]),
    st.sampled_from(["day", "counters.misses", "counters.extra"]),
    st.sampled_from([0, 2, 14]),
)
extras = st.fixed_dictionaries(
    {"action": st.just("change"), "counter": st.sampled_from(["extra", "hits"]), "by": st.just(1)},
    optional={"when": readings, "every": st.just(3), "first": st.sampled_from([2, 13])},
) | st.fixed_dictionaries(
    {
        "action": st.just("change"),
        "counter": st.just("extra"),
        "to": st.sampled_from([0, "day", "counters.misses"]),
        "when": readings,
    }
)


@settings(max_examples=20)
@given(extras, st.sampled_from([15, 100_000]))
def test_no_rule_can_read_a_count_unnoticed(entry, max_days):
    """Some are read only after so long that no scouting run has seen it."""
    game = scenario(HITS, {"max_days": max_days})
    game = game.changed({"schedule": [*rules_of(game).data["schedule"], entry]})
    found, plain = sim.solve(game, remainder=1e-6), unaided(game, remainder=1e-6)
    for metric in plain.metrics:
        ours, theirs = chances(found, metric), chances(plain, metric)
        assert all(abs(ours[value] - theirs[value]) < 1e-6 for value in {*ours, *theirs})
