"""The slowest built-ins play as they did when `make baselines` last judged their bands."""

import numpy as np
import pytest

from forklore import scenarios, sim
from forklore.scenarios.sources import BUILT_IN_FOLDER
from forklore.sim.balance.check.baseline import Baseline, game_settings
from support.campaigns import SLOW_TO_JUDGE

RUNS = 10


@pytest.mark.parametrize("name", SLOW_TO_JUDGE)
def test_its_settings_and_its_first_runs_are_the_baselines(name, tmp_path):
    game, path = scenarios.load(name, {"balance": {}}), tmp_path / "now.json"
    then = Baseline.read(BUILT_IN_FOLDER / f"{name}.baseline.json")
    assert game_settings(then.scenario(game)) == game_settings(game)
    sim.check(game, baseline=path, update=True, runs=RUNS, seed=then.seed, workers=1)
    now = Baseline.read(path)
    for metric, values in then.values.items():
        np.testing.assert_array_equal(now.values[metric], values[:RUNS], metric)
