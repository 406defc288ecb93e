"""A day costs the same work after hundreds of recruits and IOUs, and is played by the same rules."""

import sys
from itertools import count

import pytest

from forklore import sim
from forklore.sim.campaign.play.run import new_game
from support.campaigns import scenario

TURNOVER = """
days = 400
[characters.ana]
[characters.goblin]
side = "horde"
count = 2
powers = ["pyrokinesis"]
stats = { grit = 2 }
[counters.stamina]
per = "character"
start = "actor.grit"
reset = "actor.grit"
[counters.strength]
[favours]
policy = "mixed"
[mutation]
[dgrpg]
[runehack]

[actions.fall]
do = [
  { action = "raise-intensity" },
  { action = "change", counter = "stamina", by = -1 },
  { action = "spread-rumour", target = "ana", direction = "up" },
  { action = "issue-iou", target = "ana", face = 5 },
  { action = "put-out", days = 3 },
  { action = "kill" },
]

[[schedule]]
action = "recruit"
kind = "goblin"
[[schedule]]
action = "petty-favour"
group = "horde"
target = "ana"
[[schedule]]
action = "search-purse"
actor = "ana"
target = "horde"
[[schedule]]
action = "fall"
actor = "goblin"
[[schedule]]
action = "change"
counter = "strength"
to = "sides.horde.stamina + sides.horde.alive + counters.stamina + mutation.minimum"
"""

DEBTS = """
days = 3000
[characters.ana]
[characters.bo]
[characters.cy]
[favours]
ways = ["new-iou"]

[[schedule]]
action = "ask-favour"
actor = "ana"
target = "bo"
[[schedule]]
action = "pass-iou"
actor = "bo"
target = "cy"
iou = "day / 2"
every = 2
"""


def lines_in_ten_days(game, first):
    while game.step.day < first:
        game.advance()
    lines, outer = count(), sys.gettrace()

    def trace(frame, event, argument):
        next(lines)
        return trace

    sys.settrace(trace)
    try:
        while game.step.day < first + 10:
            game.advance()
    finally:
        sys.settrace(outer)
    return next(lines)


@pytest.mark.parametrize(
    ("toml", "day"), [(TURNOVER, 380), (DEBTS, 2000)], ids=["recruits", "ious"]
)
def test_a_late_day_takes_no_more_work_than_an_early_one(toml, day):
    game = new_game(scenario(toml), seed=1)
    game.begin("long")
    early, late = lines_in_ten_days(game, 150), lines_in_ten_days(game, day)
    assert late < 1.2 * early


def test_sums_that_were_kept_up_match_the_characters_own_numbers(tmp_path):
    db = tmp_path / "long.db"
    played = sim.run(scenario(TURNOVER, {"days": 150}), seed=1, db=db)
    everyone = sim.show(db).state["characters"]
    horde = [one for one in everyone.values() if one["side"] == "horde"]
    assert [one["stamina"] for one in horde] == [2] * 152
    assert played.metrics["counters.stamina"] == 2 * 152
    assert played.metrics["sides.horde.alive"] == sum(one["status"] != "dead" for one in horde) == 2
    minimums = [one["pyrokinesis.minimum"] for one in horde]
    assert played.metrics["mutation.minimum"] == pytest.approx(sum(minimums) / 152)
    assert sum(minimums) > 0
    assert sim.verify(db).verdict == "pass"
