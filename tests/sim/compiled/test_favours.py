"""Favours, on both engines, under any settings, formulas, rules and strategies."""

from itertools import count

import numpy as np
import pytest
from hypothesis import Phase, given, settings

from forklore import sim
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.compiled.compile import compiled
from forklore.sim.compiled.runtime import Machine
from support import favour_games as games
from support.both_engines import assert_same
from support.campaigns import scenario

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# Another policy would be another module to compile, and sheets give all five anyway.
MIXED = {"favours.policy": "mixed"}
HOUSE_RULES = games.SCRIPTS | games.FORMULAS | games.STRATEGY | games.RULES_ON_ACTIONS
VARIANTS = {
    "plain": {},
    "formulas and strategy": games.FORMULAS | games.STRATEGY,
    "scripts": games.SCRIPTS,
    "rules on events": games.RULES_ON_EVENTS | MIXED,
    "house rules": HOUSE_RULES | MIXED,
    "all at once": HOUSE_RULES | games.RULES_ON_EVENTS,
}


def at_length(examples):
    return [pytest.param(one, examples, marks=pytest.mark.calibration) for one in VARIANTS]


def with_any_settings(variant, examples, check):
    @settings(max_examples=examples, phases=[Phase.generate])
    @given(games.settings)
    def play(changes):
        check(scenario(games.VILLAGE, changes | VARIANTS[variant]))

    play()


@pytest.mark.parametrize(
    ("variant", "examples"), [("rules on events", 10), ("house rules", 3), *at_length(40)]
)
def test_any_settings(variant, examples):
    """Each example has luck of its own."""
    seeds, runs = count(), 3 if examples > 10 else 1

    def check(game):
        assert assert_same(StartingPoint.of(game), runs, next(seeds)) == [(runs, 0)]

    with_any_settings(variant, examples, check)


@pytest.mark.parametrize(("variant", "examples"), [("scripts", 1), *at_length(4)])
def test_futures_from_any_event(variant, examples, tmp_path):
    def check(game):
        events = sim.run(game, seed=1, db=tmp_path / "c.db", overwrite=True).events
        for at in range(1, events, events // 10):
            calls = assert_same(StartingPoint.of(tmp_path / "c.db", at=at), 2)
            assert not any(given_up for _, given_up in calls)

    with_any_settings(variant, examples, check)


def test_ends_that_random_games_seldom_reach():
    """A failed errand is a default, the dead have no heir, and a rumour is the giver's death."""
    game = scenario(
        """
        days = 1
        schedule = '''
        characters.ana.issue_iou(target = characters.bo, face = 9)
        characters.bo.call_in(errand = true)
        characters.bo.issue_iou(target = characters.cy, face = 9)
        characters.ana.ask_favour(target = characters.cy)
        '''
        characters = { ana = { favour_policy = "rumour-monger" }, bo = {}, cy = {} }
        favours = { estate = "void", errands = { success = 0, days_out = 0, failure_defaults = true } }
        rules.fatal = { after = "spread-rumour", do = "target.kill()" }
        """
    )
    assert assert_same(StartingPoint.of(game), 1) == [(1, 0)]
    metrics = sim.run(game, seed=1).metrics
    totals = [metrics[f"favours.{name}"] for name in ("defaulted", "voided", "granted", "refused")]
    assert totals == [1, 1, 0, 0]


ERRAND = """
days = 3
schedule = '''
characters.ana.issue_iou(target = characters.bo, face = 90)
characters.ana.ask_favour(target = characters.bo, pay = "favour-first")
characters.bo.trade_favours()
characters.ana.seek_protection()
'''
characters = { ana = {}, bo = {} }
counters.steps = {}
rules.thanks = { after = "run-errand", do = "repeat 2: counters.steps += 1d6 + result" }
[favours]
market.patience = 1
errands.play = "repeat 2: counters.steps += 1d6\\nreturn 1d2 == 1"
protection = { chance = 1, play = "repeat 2: counters.steps += 1d6" }
"""


def test_a_future_is_compiled_from_within_each_long_action(size, tmp_path):
    db, stages = tmp_path / "c.db", set()
    game = scenario(ERRAND, {"days": size(2, 3)})
    for at in range(1, sim.run(game, seed=1, db=db).events, 3):
        origin = StartingPoint.of(db, at=at)
        world, progress = origin.restore()
        if not world.clock.ended:
            stages |= {frame.stage for frame in world.clock.under_way}
            seeds = np.arange(2, dtype=np.uint64)
            assert not Machine(compiled(world, 0)).play(world, progress, seeds).handed_over
            assert_same(origin, 2)
    assert stages >= {f"favours.{one}" for one in ("help", "call", "work-off", "return")}


@pytest.mark.parametrize(
    "changes",
    [
        {"favours.standing": "1.001", "characters.bo.level": 1000},
        {"favours.standing": 10, "characters.ana.level": 1000},
        {"favours.standing": "1.001", "characters.bo.level": 900, "favours.price": "usual + 1"},
        {"favours.survival": "0.0123457", "favours.groups.growth": "0.3333333"},
    ],
)
def test_prices_and_values_that_outgrow_64_bits_are_exact(changes):
    toml = """
        days = 2
        schedule = '''
        characters.ana.ask_favour(target = characters.bo, pay = "new-iou", together = "friend")
        characters.ana.level_up()
        '''
        characters = { ana = {}, bo = {}, friend = { count = 20 } }
        favours = { base = 999_983, groups.size = 21, trust.survival = 0 }
    """
    assert assert_same(StartingPoint.of(scenario(toml, changes)), 1) == [(1, 0)]
