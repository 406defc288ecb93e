"""Best play against plain dynamic programming, and against published values."""

from fractions import Fraction
from functools import cache
from itertools import product
from pathlib import Path

import pytest

from forklore import scenarios, sim
from support.campaigns import scenario

GAMES = Path(__file__).parents[1] / "support/games"


def game(name, goal=None):
    return scenarios.load(GAMES / f"{name}.toml", {"counters.goal.start": goal} if goal else {})


def best(loaded, metric, **aim):
    found = sim.solve(loaded, best=metric, **aim)
    return found.metrics[metric].mean, found


def pig(goal, value_of_roll, value_of_hold, pick, at_goal, states):
    """Plain value iteration, over (score, rival's score, pot)."""
    values = dict.fromkeys(states, 0.0)

    def worth(score, rival, pot):
        return at_goal if score + pot >= goal else values[score, rival, pot]

    for _ in range(60):
        for score, rival, pot in reversed(states):
            rolled = sum(worth(score, rival, pot + face) for face in range(2, 7))
            options = [(value_of_roll(worth, score, rival) + rolled) / 6]
            options += [value_of_hold(worth, score + pot, rival)] * (pot > 0)
            values[score, rival, pot] = pick(options)
    return values[0, 0, 0]


def test_solitaire_pig_agrees_with_value_iteration():
    def next_turn(worth, score, _):
        return 1 + worth(score, 0, 0)

    states = [(score, 0, pot) for score in range(34) for pot in range(34 - score)]
    turns, found = best(game("pig-solitaire", 34), "days", lower_is_better=True)
    assert turns == pytest.approx(pig(34, next_turn, next_turn, min, 1, states), abs=1e-6)
    assert "hold" in [line.take for line in found.policy[0].lines]


def test_solitaire_pig_to_a_hundred(size):
    if size(True, False):
        pytest.skip("it takes ten seconds; run it with --torture")
    turns, found = best(game("pig-solitaire"), "days", lower_is_better=True)
    assert turns == pytest.approx(12.545232, abs=1e-6)
    [advice] = found.policy
    assert len(advice.lines) <= 10
    assert not advice.complete
    assert 0.99 < advice.agrees < 1


def test_pig_for_two_agrees_with_value_iteration(size):
    def passing(worth, score, rival):
        return 1 - worth(rival, score, 0)

    goal = size(6, 25)
    states = [one for one in product(range(goal), repeat=3) if one[0] + one[2] < goal]
    won, _ = best(game("pig-duel", goal), "won", who="first", against="second")
    assert won == pytest.approx(pig(goal, passing, passing, max, 1, states), abs=1e-7)


def test_shut_the_box_agrees_with_a_plain_recursion(size):
    @cache
    def shutting(tiles):
        rolls = product(range(1, 7), repeat=2)
        return sum(paying(tiles, sum(dice)) for dice in rolls) / Fraction(36) if tiles else 1

    @cache
    def paying(tiles, pips):
        ways = (paying(tiles - {tile}, pips - tile) for tile in tiles if tile <= pips)
        return max(ways, default=0) if pips else shutting(tiles)

    assert shutting(frozenset(range(1, 10))) == Fraction(466473281, 6530347008)
    left_out = size(5, 0)
    rows = (GAMES / "shut-the-box.toml").read_text().splitlines()
    box = scenario("\n".join(rows[: len(rows) - left_out]))
    assert best(box, "counters.shut")[0] == shutting(frozenset(range(1, 10 - left_out)))
