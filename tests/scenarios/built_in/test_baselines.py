"""The two long campaigns play as they did when `make baselines` last judged their bands."""

import numpy as np
import pytest

from forklore import scenarios
from forklore.scenarios.files import BUILT_IN_FOLDER
from forklore.sim.analysis.batches.workers import Workers
from forklore.sim.balance.check.baseline import Baseline, game_settings
from forklore.sim.balance.check.variants import Variants

RUNS = 20


@pytest.mark.parametrize("name", ["conspiracy", "dungeon"])
def test_its_settings_and_its_first_runs_are_the_baselines(name):
    game = scenarios.load(name)
    baseline = Baseline.read(BUILT_IN_FOLDER / f"{name}.baseline.json")
    assert game_settings(baseline.scenario(game)) == game_settings(game)
    with Workers(1) as workers:
        now = Variants(game, workers).get(baseline.seed)
        for metric, values in baseline.values.items():
            np.testing.assert_array_equal(now.column(metric, RUNS), values[:RUNS], metric)
