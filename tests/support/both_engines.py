"""Holding the compiled engine to the interpreter: each run's metrics, and what was refused."""

from unittest.mock import patch

import numpy as np
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from forklore import sim
from forklore.events import ForkloreError
from forklore.sim.analysis.batches.engines import measure_compiled, why_not_compiled
from forklore.sim.analysis.batches.interpreted import measure_runs
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.compiled.runtime import Machine
from support.random_scenarios import rules_from


def some_of(always=None, **optional):
    """Tables with some of these keys. A list stands for any one of its members."""

    def drawn(keys):
        return {k: st.sampled_from(v) if isinstance(v, list) else v for k, v in keys.items()}

    return st.fixed_dictionaries(drawn(always or {}), optional=drawn(optional))


def outcome(measure, origin, runs, seed=7):
    try:
        values, refusals = measure(origin, seed, 0, runs)
    except ForkloreError as error:
        return type(error)
    return np.nan_to_num(values, nan=-0.123).tolist(), refusals


def assert_same(origin, runs, seed=7):
    """Gives how many runs the compiled rules played, and how many they gave up, in each call."""
    calls, play = [], Machine.play

    def counting(*arguments):
        result = play(*arguments)
        calls.append((len(result.values) - len(result.handed_over), len(result.handed_over)))
        return result

    assert why_not_compiled(origin.restore()[0]) is None
    with patch.object(Machine, "play", counting):
        quick, true = (outcome(one, origin, runs, seed) for one in (measure_compiled, measure_runs))
    assert quick == true, f"{origin.columns}\ncompiled: {quick}\ninterpreted: {true}"
    return calls


def agree(games, examples, runs):
    """Of a strategy of scenarios' tables. The compiled rules must play every run themselves."""

    @settings(max_examples=examples, phases=[Phase.generate])
    @given(games)
    def check(data):
        origin = StartingPoint.of(sim.Scenario("generated", rules_from(data)))
        assert assert_same(origin, runs) == [(runs, 0)], "some were handed over"

    check()


def futures_agree(games, folder, examples, points):
    calls = []

    @settings(max_examples=examples, phases=[Phase.generate])
    @given(games)
    def check(data):
        game, db = sim.Scenario("generated", rules_from(data)), folder / "c.db"
        events = sim.run(game, seed=1, db=db, overwrite=True).events
        for at in range(1, events, max(1, events // points)):
            calls.extend(assert_same(StartingPoint.of(db, at=at), 3))

    check()
    assert sum(played for played, _ in calls) > examples * points
    assert not any(given_up for _, given_up in calls)
