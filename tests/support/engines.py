"""Holding the compiled engine and the solver to the interpreter, on one small game."""

from unittest.mock import patch

import numpy as np

from forklore import sim
from forklore.sim.analysis.batches import engines
from forklore.sim.analysis.batches.engines import why_not_compiled
from forklore.sim.analysis.batches.interpreted import measure_runs
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.exact import solve
from forklore.sim.compiled.runtime import Machine


def assert_compiles_alike(origin, runs=12):
    """Seed for seed, with the same refusals, and with no run handed over."""
    assert why_not_compiled(origin.restore()[0]) is None
    handed_over, play = [], Machine.play

    def noting(*arguments):
        result = play(*arguments)
        handed_over.extend(result.handed_over)
        return result

    with patch.object(Machine, "play", noting):
        compiled, refusals = engines.measure_compiled(origin, 7, 0, runs)
    interpreted, expected = measure_runs(origin, 7, 0, runs)
    np.testing.assert_array_equal(compiled, interpreted)
    assert (refusals, handed_over) == (expected, [])


def assert_futures_alike(game, db, every=1):
    for at in range(1, sim.run(game, seed=1, db=db).events, every):
        assert_compiles_alike(StartingPoint.of(db, at=at), 4)
    assert sim.verify(db).verdict == "pass"


def exact_odds(game, metric="counters.out"):
    """Its exact distribution, once both engines are seen to agree."""
    assert_compiles_alike(StartingPoint.of(game))
    solved = solve.solved(game)
    assert solved.exact
    return solved.metrics[metric].distribution
