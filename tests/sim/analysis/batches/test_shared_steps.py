"""Runs that share a step play it as each would alone."""

from hypothesis import given, settings
from hypothesis import strategies as st

from forklore.sim.analysis.batches.shared_steps import counts_of, ways_of
from forklore.sim.analysis.batches.starting_point import StartingPoint
from support.campaigns import scenario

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


@settings(max_examples=15)
@given(st.lists(entries, min_size=1, max_size=3))
def test_each_run_goes_the_way_that_it_would_alone(schedule):
    origin = StartingPoint.of(scenario(CAST, {"schedule": schedule}))
    world, progress = origin.restore()
    ways = ways_of(world, counts_of(progress), {run: 100 + run for run in range(30)})
    alone = {run: origin.game(100 + run) for run in range(30)}
    for game in alone.values():
        game.advance()
    assert {run: (way.step.world, way.counts) for way in ways for run in way.runs} == {
        run: (game.world, counts_of(game.progress)) for run, game in alone.items()
    }


def test_a_step_is_played_once_for_each_way_that_it_goes():
    world, progress = StartingPoint.of(scenario(CAST, {"schedule": "counters.n = 1d3"})).restore()
    assert len(ways_of(world, counts_of(progress), dict(enumerate(range(200))))) == 3
