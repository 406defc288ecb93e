from fractions import Fraction

import pytest

from forklore import scenarios, sim
from forklore.sim.analysis.solving import TooLarge
from stored import scenario


def test_the_tracker_takes_21_rolls():
    found = sim.solve(scenarios.load("tracker"))
    assert not found.exact
    assert 0 < found.unresolved < 1e-9
    assert found.metrics["trackers.plan.rolls"].mean == pytest.approx(21, abs=1e-6)
    assert found.metrics["trackers.plan.won"].mean == pytest.approx(15 / 32, abs=1e-9)


def test_a_finite_game_gives_fractions():
    found = sim.solve(scenarios.load("monty-hall", {"monty_hall.switch": True}))
    assert (found.exact, found.unresolved) == (True, 0)
    assert found.metrics["monty_hall.won"].distribution == {0: Fraction(1, 3), 1: Fraction(2, 3)}


@pytest.mark.parametrize("name", ["roulette", "knuckles", "d6-duel"])
def test_the_small_games_are_solved(name):
    assert sim.solve(scenarios.load(name)).unresolved < 1e-9


def test_it_branches_on_what_is_read_and_not_on_faces():
    found = sim.solve(
        scenario('[counters.n]\n[[schedule]]\naction = "change"\ncounter = "n"\nby = "10d6"')
    )
    assert found.metrics["counters.n"].mean == 35
    assert found.states < 500


def test_exploding_dice_count_as_unresolved():
    found = sim.solve(
        scenario('[counters.n]\n[[schedule]]\naction = "change"\ncounter = "n"\nby = "d6!"')
    )
    assert not found.exact
    assert 0 < found.unresolved < 1e-9


@pytest.mark.parametrize("name", ["conspiracy", "tracker-d12"])
def test_past_its_budget_it_points_to_simulate(name):
    with pytest.raises(TooLarge, match="simulate"):
        sim.solve(scenarios.load(name), budget=5000)
