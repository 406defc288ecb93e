"""Runs that are played together end as each would alone."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forklore.sim.analysis.batches import numpy_answers, numpy_runs
from forklore.sim.analysis.batches.refusals import Refusals
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.dice.dice import dice
from forklore.sim.engine.chance import luck, requests
from support.campaigns import scenario

seeds = st.integers(0, 2**53 - 1)
pools = st.builds(
    "{}d{}{}".format,
    st.sampled_from(["", "0", "2", "3", "30", "(d3)"]),
    st.sampled_from(["2", "6", "300", "F", "%"]),
    st.sampled_from(["", "", "kh", "dl", "!", "ro<=1", "cs>=1"]),
)
expressions = pools | st.builds(
    str.format,
    st.sampled_from(["{} + {}", "{} - 2 * {}", "max({}, {})", "if(d2 > 1, {}, {})", "{} and {}"]),
    pools,
    pools,
)
lotteries = st.dictionaries(st.sampled_from("abcde"), st.integers(1, 10**12), min_size=1).map(
    lambda weights: requests.lottery(tuple(weights.items()))
)
DECK = requests.Deck("deck", tuple("abcdefghij"))
piles = st.lists(st.sampled_from(DECK.cards), min_size=2, unique=True)
any_request = st.one_of(
    st.builds(
        lambda text, readings: requests.RollRequest(None, "it", dice(text), readings),
        expressions,
        st.sampled_from([("total",), ("total", 1), ("natural",)]),
    ),
    lotteries.map(lambda odds: requests.ChanceRequest(None, "it", odds)),
    lotteries.map(lambda odds: requests.ChoiceRequest(None, "it", odds.results, odds)),
    piles.map(lambda pile: requests.DrawRequest(None, "it", DECK, pile)),
    piles.map(lambda pile: requests.DealRequest(None, "it", DECK, {c: c for c in pile}, 2)),
)

CAST = """
days = 3
until = "counters.n >= 6"
[characters.ana]
[characters.bo]
[counters.n]
"""
entries = st.recursive(
    st.sampled_from(
        [
            {"action": "change", "counter": "n", "by": "d3 - 1"},
            {"action": "change", "counter": "n", "by": "d2", "group": "players", "every": 2},
            {"action": "roll", "expression": "d2", "actor": "players"},
            {"action": "draw", "when": "counters.n == 1"},
        ]
    ),
    lambda inner: st.one_of(
        st.lists(inner, max_size=2).map(
            lambda do: {"action": "chance", "odds": "0.6", "on_success": do}
        ),
        st.lists(inner, min_size=1, max_size=2).map(
            lambda do: {"action": "repeat", "times": "d2", "do": do}
        ),
    ),
    max_leaves=3,
)


def batch(seed, runs):
    return luck.run_seed(seed, np.arange(runs, dtype=np.uint64))


@settings(max_examples=100)
@given(any_request, seeds)
def test_an_array_of_runs_gets_the_answers_that_each_would(asked, seed):
    keys = luck.seed_key(batch(seed, 100))
    groups = numpy_answers.split(asked, np.arange(len(keys)), lambda: keys)
    together = {run: seen for seen, runs in groups for run in runs.tolist()}
    assert together == {run: asked.by_luck(key)[1] for run, key in enumerate(keys.tolist())}


@settings(max_examples=30)
@given(st.lists(entries, min_size=1, max_size=3), seeds, st.sampled_from([1, 3, 10]))
def test_a_crowd_ends_as_each_of_its_runs_would(schedule, seed, smallest):
    origin, runs = StartingPoint.of(scenario(CAST, {"schedule": schedule})), batch(seed, 50)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(numpy_runs, "SMALLEST_CROWD", smallest)
        ended = {
            run: world
            for world, some in numpy_runs.endings(origin, runs, Refusals())
            for run in some.tolist()
        }
    assert ended == {run: origin.game(one).play_out() for run, one in enumerate(runs.tolist())}


def test_runs_that_part_within_a_long_step_stop_using_arrays(monkeypatch):
    sizes = []

    def split(request, runs, keys):
        sizes.append(len(runs))
        return numpy_answers.split(request, runs, keys)

    monkeypatch.setattr(numpy_runs, "split", split)
    rolls = [{"action": "change", "counter": "n", "by": "d20"}] * 30
    long_step = scenario(CAST, {"schedule": [{"action": "repeat", "times": 1, "do": rolls}]})
    list(numpy_runs.endings(StartingPoint.of(long_step), batch(0, 300), Refusals()))
    assert min(sizes) >= numpy_runs.SMALLEST_CROWD
    assert len(sizes) <= 1 + 20
