import pytest

from forklore.sim.engine.core.clock import ActionSkipped
from forklore.sim.systems.games.d6.events import Checked, ConflictEnded
from forklore.sim.systems.games.opposed.events import Attacked, FightEnded
from forklore.sim.systems.mechanics.missions.rules import MissionEnded
from support.rules import Table, only, request

CAMPAIGN = """
[d6]
[opposed]
[missions]

[trackers.plan]
sides = 200
every = 1

[characters.hero]
count = 2
fighter = { hit_points = 8 }

[characters.raider]
side = "raiders"
count = 2
fighter = { hit_points = 8 }
"""
SIDES = {"side": "players", "against": "raiders"}


@pytest.mark.parametrize(
    ("entry", "kind", "succeeded"),
    [
        ({"action": "d6.check", "actor": "hero", "difficulty": 7}, Checked, lambda e: e.grade > 0),
        ({"action": "d6.fight", **SIDES}, ConflictEnded, lambda e: e.result == "won"),
        ({"action": "d6.argue", **SIDES}, ConflictEnded, lambda e: e.result == "won"),
        ({"action": "opposed.fight", **SIDES}, FightEnded, lambda e: e.result == "won"),
        (
            {"action": "opposed.attack", "actor": "hero", "target": "raider"},
            Attacked,
            lambda e: e.result == "hit",
        ),
    ],
)
def test_a_mission_a_day_can_be_settled_by_a_check_or_a_fight(entry, kind, succeeded):
    events = Table(CAMPAIGN, {"missions.play": [entry]}).play_days(30)
    missions = [mission.success for mission in only(events, MissionEnded)]
    assert missions == [succeeded(event) for event in only(events, kind)]
    assert (len(missions), set(missions)) == (30, {True, False})


@pytest.mark.parametrize(("system", "kind"), [("d6", ConflictEnded), ("opposed", FightEnded)])
def test_recruits_can_fight_twice_a_day_to_the_death(system, kind):
    reinforced = [{"action": "recruit", "kind": one} for one in ("hero", "raider")]
    bout = [*reinforced, {"action": f"{system}.fight", **SIDES}]
    at = Table(CAMPAIGN, {"missions.play": bout * 2, f"{system}.defeat": "dead"})
    events = at.play_days(15)
    assert (len(only(events, kind)), only(events, ActionSkipped)) == (30, [])
    assert 0 in (at["sides.players.alive"], at["sides.raiders.alive"])


@pytest.mark.parametrize(("system", "won"), [("d6", "fight.won"), ("opposed", "opposed.won")])
def test_a_side_that_is_taken_out_by_something_else_loses(system, won):
    at = Table(CAMPAIGN)
    at.game.take(request(f"{system}.fight", **SIDES))
    at.game.take(request("kill", actor="raider_1"))
    at.do("retire", actor="raider_2")
    assert at[won]
