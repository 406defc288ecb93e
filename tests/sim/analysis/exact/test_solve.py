from fractions import Fraction

import pytest

from forklore import scenarios, sim
from forklore.events import ForkloreError
from forklore.sim.analysis.exact.budget import TooLarge
from support.campaigns import scenario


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


POT = """
until = "counters.missed"
[counters.pot]
start = 1
[counters.missed]
[[schedule]]
action = "chance"
odds = 0.1
on_success = [{ action = "change", counter = "pot", by = "counters.pot" }]
on_failure = [{ action = "change", counter = "missed", by = 1 }]
"""


def test_a_rule_that_fails_too_seldom_to_matter_counts_as_unresolved():
    found = sim.solve(scenario(POT))
    assert found.metrics["counters.pot"].mean == pytest.approx(0.9 / (1 - 0.2))
    assert found.unresolved == pytest.approx(1e-53, abs=0)
    assert "counts as unresolved: a number grew past the limit" in found.notes[0]


def test_a_rule_that_fails_often_enough_is_an_error():
    with pytest.raises(ForkloreError, match="grew past the limit"):
        sim.solve(scenario(POT, {"schedule.1.odds": "0.9"}))


def test_a_mean_that_has_no_end_is_not_given_in_silence():
    """Each doubling is half as likely as the last, and so adds as much to the mean."""
    *_, note = sim.solve(scenario(POT, {"schedule.1.odds": "0.5"})).notes
    assert note.startswith("The mean of counters.pot rests on outcomes so rare")


def test_it_tells_its_progress_and_can_be_cancelled():
    def cancel(spent, budget):
        raise KeyboardInterrupt(f"{spent // 1000} of {budget}")

    with pytest.raises(KeyboardInterrupt, match="5 of 8000000"):
        sim.solve(scenarios.load("tracker-d12"), on_progress=cancel)


def test_a_long_solution_says_so_in_a_pipe_too(forklore, monkeypatch):
    assert forklore("solve tracker").err == ""
    monkeypatch.setattr("forklore.cli.commands.analysis.solve._QUIET_SECONDS", 0)
    assert "Still solving: 5,0" in forklore("solve tracker --json").err


def test_a_wide_game_of_many_days_is_given_up_early():
    wide = '[counters.n]\n[[schedule]]\naction = "change"\ncounter = "n"\nby = "d100"'
    spent = []
    with pytest.raises(TooLarge):
        sim.solve(
            scenario(wide, {"days": 1000}),
            budget=500_000,
            on_progress=lambda *at: spent.append(at[0]),
        )
    assert max(spent) < 50_000


@pytest.mark.parametrize("name", ["conspiracy", "tracker-d12"])
def test_past_its_budget_it_points_to_simulate(name):
    with pytest.raises(TooLarge, match="simulate"):
        sim.solve(scenarios.load(name), budget=5000)
