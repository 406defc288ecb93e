import pytest

from forklore import scenarios, sim
from support.campaigns import scenario

PACED = scenarios.load(
    "tracker", {"balance.pace": {"metric": "trackers.plan.rolls", "min": 8, "max": 12}}
)
SUM = """
[counters.a]
[counters.b]
[metrics]
sum = "10 * counters.a + counters.b"
[balance.sum]
metric = "sum"
min = 4200
max = 4300
"""


@pytest.mark.parametrize("exact", [True, False])
def test_a_sweep_ranks_what_matters(exact):
    found = sim.sweep(
        scenario(SUM),
        {"counters.b.start": [0, 5], "counters.a.start": [0, 1, 2]},
        exact=exact,
        runs=5,
    )
    assert [point.metrics["sum"].mean for point in found.points] == [0, 10, 20, 5, 15, 25]
    assert list(found.effects.items()) == [("counters.a.start", 20), ("counters.b.start", 5)]


def test_a_sweep_plays_every_point_on_the_same_luck():
    first, second = sim.sweep(PACED, {"title": ["a", "b"]}, runs=50).points
    assert first.metrics == second.metrics


def test_an_impossible_corner_is_noted_and_an_impossible_value_refused():
    found = sim.sweep(PACED, {"trackers.plan.sides": [4, 6], "trackers.plan.start": [2, 5]}, runs=5)
    assert (len(found.points), len(found.notes)) == (3, 1)
    with pytest.raises(sim.InvalidScenario, match="did you mean 'sides'"):
        sim.sweep(PACED, {"trackers.plan.side": [4, 6]})


def test_tune_finds_the_die_that_resolves_in_8_to_12_rolls():
    found = sim.tune(PACED, {"trackers.plan.sides": range(3, 8)}, workers=1)
    assert (found.verdict, found.best) == ("pass", {"trackers.plan.sides": 5})


def test_tune_searches_a_space_too_large_to_try_whole():
    found = sim.tune(
        scenario(SUM), {"counters.a.start": range(1000), "counters.b.start": range(1000)}, runs=2
    )
    assert 4200 <= 10 * found.best["counters.a.start"] + found.best["counters.b.start"] <= 4300
    assert found.tried <= 60


def test_tune_owns_up_when_nothing_passes():
    found = sim.tune(
        PACED, {"trackers.plan.repel": [False], "trackers.plan.start": [2, 3]}, runs=300
    )
    assert (found.verdict, found.best, found.closest["trackers.plan.start"]) == ("fail", None, 2)
