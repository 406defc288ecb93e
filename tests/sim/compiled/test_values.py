"""Generated games with every kind of value: the interpreter, the compiled engine and the solver."""

from math import sqrt
from random import Random

import pytest

from forklore import sim
from forklore.sim.analysis.batches.engines import measure_compiled
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.engine.loading.scenario import rules_of
from support import random_values
from support.engines import assert_compiles_alike, exact_odds
from support.random_scenarios import rules_from

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def generated(seed, solvable=False):
    return sim.Scenario("generated", rules_from(random_values.game(Random(seed), solvable)))


def test_seed_for_seed(size):
    for seed in range(size(2, 150)):
        assert_compiles_alike(StartingPoint.of(generated(seed)), 6)


def test_the_mean_is_the_solvers(size):
    runs = 4000
    for seed in range(size(2, 60)):
        odds = exact_odds(game := generated(seed, solvable=True))
        mean = sum(value * chance for value, chance in odds.items())
        variance = sum((value - mean) ** 2 * chance for value, chance in odds.items())
        column = list(rules_of(game).metrics.columns).index("counters.out")
        played = measure_compiled(StartingPoint.of(game), 7, 0, runs)[0][:, column]
        assert abs(played.mean() - mean) <= 4.5 * sqrt(variance / runs)
