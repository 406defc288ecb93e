"""A loop is stopped early only if nothing could have ended it."""

import pytest

from forklore import scenarios, sim
from forklore.events import ForkloreError
from forklore.sim.engine.loading.scenario import rules_of as loaded_rules
from forklore.sim.engine.play.endless import require_an_end
from forklore.sim.engine.play.game import Game
from support.campaigns import scenario
from support.rules import rules_of

COUNTERS = "counters = { x = {}, y = {} }"
RISING = {"action": "change", "counter": "y", "by": 1}
ENDLESS = "this loop does not end within 200,000 passes"


def look_ahead(loop, changes=None):
    game = Game.new(rules_of(COUNTERS, {"schedule": loop, **(changes or {})}), 1)
    game.begin("loop")
    for _ in range(10):
        game.advance()
    require_an_end(game.world, 300)


@pytest.mark.parametrize(
    ("loop", "place"),
    [
        ("pass\nwhile counters.x < 5:\n    if counters.y: counters.x += 1", "schedule, line 2"),
        ("while 1d6 < 7: pass", "schedule, line 1"),
        ("while counters.x != 5: counters.x += 2", "schedule, line 1"),
        ("while counters.y >= 0:\n    counters.y += 1d6\n    say '{counters.y}'", "line 1"),
        ("repeat 2:\n    while 1d2:\n        for n in 1..3: counters.y += n", "schedule, line 2"),
        ([{"action": "repeat", "until": "counters.x", "do": [RISING]}], "schedule.1"),
    ],
)
def test_a_loop_that_nothing_can_end_is_named(loop, place):
    with pytest.raises(ForkloreError, match=f"{place}: {ENDLESS}"):
        look_ahead(loop)


@pytest.mark.parametrize(
    ("loop", "changes"),
    [
        ("while 1d1000 != 1: counters.y += 1", {}),
        ("while 1d30 > 1 or 1d30 > 1 or 1d30 > 1: pass", {}),
        ("while 1d2!! < 60: pass", {}),
        ("while counters.y < 150000: counters.y += 1", {}),
        ("while counters.y < 200000: counters.y += 2", {}),
        ("while counters.y < 300000: counters.y += 2", {}),
        ("while counters.y > -150000: counters.y -= 1", {}),
        ("while counters.y >= 0: counters.y += if(1d100 == 1 and 1d2 == 1, -9, 1)", {}),
        ("while counters.y / 150000 == 0: counters.y += 1", {}),
        ("while true: counters.y += 1", {"until": "counters.y == 150000"}),
        ("repeat 200000: counters.y += 1", {}),
        ([{"action": "repeat", "times": 200_000, "do": [RISING]}], {}),
        (
            "while not counters.x:\n    counters.y += 1\n    say '{counters.y}'",
            {"rules.a": {"on": "note.made", "do": "counters.x = event.text == '9000'"}},
        ),
    ],
)
def test_one_that_may_end_is_played_on(loop, changes):
    assert look_ahead(loop, changes) is None


@pytest.mark.filterwarnings("ignore:.*nothing reads this stat")
def test_a_fight_in_which_nobody_can_be_hit_is_stopped_in_its_first_thousand_rounds():
    stalemate = scenarios.load("d20-fight", {"actions.attack.do": "if 1d4 < 5: fail"})
    game = Game.new(loaded_rules(stalemate), 1)
    game.begin("stalemate")
    with pytest.raises(ForkloreError, match=f"schedule, line 2: {ENDLESS}.* of seed 1"):
        game.play_out()
    assert game.steps < 1000 * 8


def test_the_solver_stops_at_once_too():
    with pytest.raises(ForkloreError, match=ENDLESS):
        sim.solve(scenario(COUNTERS, {"schedule": "while 1d6 < 7: pass"}), budget=20_000)


def test_a_bound_near_the_largest_number_still_ends_a_loop():
    loop = "while counters.y < 5000000000000000: counters.y += 1000000000000"
    assert sim.run(scenario(COUNTERS, {"schedule": loop})).metrics["counters.y"] == 5 * 10**15
