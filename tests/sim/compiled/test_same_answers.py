"""Each run's metrics, and what was refused in it, are the interpreter's for that seed."""

import numpy as np
import pytest
from hypothesis import Phase, given, settings

from forklore import scenarios, sim
from forklore.events import ForkloreError
from forklore.sim.analysis.batches.engines import measure_compiled, why_not_compiled
from forklore.sim.analysis.batches.numpy_runs import measure_runs
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.compiled.runtime import Machine
from support import random_scenarios
from support.campaigns import SMALL, scenario

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

COMPILED = [
    "adventuring-day",
    "d20-fight",
    "deck-builder",
    "heist",
    "pushed-pool",
    "starter",
    "tracker",
    "tracker-d12",
    "vow",
    "wild-die",
]


@pytest.fixture
def played(monkeypatch):
    """For each call of the compiled rules, how many runs they played and how many they gave up."""
    calls, play = [], Machine.play

    def counting(*arguments):
        result = play(*arguments)
        calls.append((len(result.values) - len(result.handed_over), len(result.handed_over)))
        return result

    monkeypatch.setattr(Machine, "play", counting)
    return calls


def outcome(measure, origin, runs):
    try:
        values, _, refusals = measure(origin, 7, 0, runs)
    except ForkloreError as error:
        return type(error)
    return np.nan_to_num(values, nan=-0.123).tolist(), refusals


def assert_same(origin, runs):
    assert why_not_compiled(origin.restore()[0]) is None
    assert outcome(measure_compiled, origin, runs) == outcome(measure_runs, origin, runs)


@pytest.mark.parametrize("name", COMPILED)
def test_a_built_in(name, size, played):
    assert_same(StartingPoint.of(scenarios.load(name)), runs := size(12, 1000))
    assert played == [(runs, 0)]


def test_generated_scenarios(size):
    @settings(max_examples=size(8, 300), phases=[Phase.generate])
    @given(random_scenarios.scenarios())
    def check(data):
        assert_same(
            StartingPoint.of(sim.Scenario("generated", random_scenarios.rules_from(data))), 8
        )

    check()


def test_the_futures_of_generated_scenarios(size, tmp_path):
    @settings(max_examples=size(3, 100), phases=[Phase.generate])
    @given(random_scenarios.scenarios())
    def check(data):
        game, db = sim.Scenario("generated", random_scenarios.rules_from(data)), tmp_path / "c.db"
        try:
            events = sim.run(game, seed=1, db=db, overwrite=True).events
        except ForkloreError:
            return
        for at in range(1, events, max(1, events // size(4, 12))):
            assert_same(StartingPoint.of(db, at=at), 4)

    check()


@pytest.mark.parametrize(
    "game",
    [lambda: scenario(SMALL), lambda: scenarios.load("d20-fight")],
    ids=["entries", "script"],
)
def test_the_futures_from_any_event(game, size, tmp_path, played):
    events = sim.run(game(), seed=2, db=tmp_path / "c.db").events
    for at in range(1, events, size(events // 12 | 1, 1)):
        assert_same(StartingPoint.of(tmp_path / "c.db", at=at), 12)
    assert sum(runs for runs, _ in played) > 100
    assert not any(given_up for _, given_up in played)


@pytest.mark.parametrize(
    "changes",
    [
        {"split_chance": "1/2", "sides": 12, "start": 7, "extreme_step": 2},
        {"split_chance": 1, "split_again": True, "sides": 8, "repel": True, "lose_at": 2},
        {"every": 1, "win_at": 5, "on_win": "repeat 2: counters.prize += 1d6"},
        {"split_chance": 1, "sides": 12, "step": "usual + abs(roll - position) / 4 - (sides < 9)"},
        {"sides": 20, "repel": True, "step": "1d3 - 1 + (trackers.plan.rolls > 2)"},
        {"sides": 20, "step": "if(day > 20, 0.5, 1.5) * usual"},
    ],
)
def test_a_trackers_own_rules_and_those_that_it_offers(changes, size):
    changes = {f"trackers.plan.{key}": value for key, value in changes.items()}
    push = "if 1d20 == 1: push_tracker(tracker = 'plan', by = 1d3 - 2)"
    game = scenarios.load("tracker", changes | {"counters.prize": {}, "schedule": push})
    assert_same(StartingPoint.of(game.changed({"days": 60, "until": None})), size(20, 1000))


@pytest.mark.parametrize(
    ("schedule", "given_up"),
    [
        ("let n = 1d2\nrepeat 60: n = n * 2", 6),
        ("counters.gold = 10 / (1d1 - 1)", 6),
        ("counters.gold = [1, 2][1d2 + 2]", 6),
        ("let r = 2d6\nreroll d in r if d > 6\ncounters.gold = r + r.natural", 0),
        ("repeat 30: recruit(kind = 'goblin')\ncounters.gold = count(x in everyone)", 6),
        ("while counters.gold < 1200: counters.gold += 1d1", 0),
        ("counters.gold = 4503599627370000 + 1d6", 0),
    ],
)
def test_errors_caps_and_limits(schedule, given_up, played):
    game = scenario("[counters.gold]\n[characters.goblin]\ncount = 0", {"schedule": schedule})
    assert_same(StartingPoint.of(game), 6)
    assert played[0][1] == given_up
