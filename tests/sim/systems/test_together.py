"""What every system owes the others: afterimages, missions, and a day that ends mid-game."""

from fractions import Fraction

import pytest

from forklore.sim.engine.kit import Refused
from forklore.sim.systems.mechanics.missions.rules import MissionEnded
from support.rules import Table, after, only, reader, request

BLINKER = """
[mutation]
start = 12

[characters.ana]

[characters.bo]
powers = ["teleportation"]
"""
DUEL = {"actor": "ana", "target": "bo"}
SCORES = ("brute", "deft", "gutsy", "clever", "wily", "stub")
MINIONS = {"dgrpg.combat.max_rounds": 1} | {
    f"characters.{who}.{score}": 10 for who in ("ana", "bo") for score in SCORES
}


def chance_of_harm(changes, trait, action, **arguments):
    table = Table(BLINKER, changes)
    table.play_days()
    read = reader(table.rules, f"characters.bo.{trait}")
    ends = after(table.world, action, **arguments).items()
    return sum(chance for world, chance in ends if read(world, {}) < read(table.world, {}))


@pytest.mark.parametrize(
    ("changes", "trait", "action", "arguments", "usually"),
    [
        ({"d6.max_rounds": 1}, "health", "fight", DUEL, Fraction(15, 36)),
        ({"opposed.max_rounds": 1}, "hit_points", "attack", DUEL | {"defence": "none"}, 1),
        (
            {"opposed.max_rounds": 1},
            "hit_points",
            "attack",
            {"actor": "bo", "target": "ana", "defence": "counter"},
            Fraction(28, 64),
        ),
        (MINIONS, "vigour", "attack", DUEL, Fraction(1, 4)),
    ],
)
def test_half_of_all_hits_miss_an_afterimage(changes, trait, action, arguments, usually):
    weaker = changes | {"mutation.start": 10}
    assert chance_of_harm(weaker, trait, action, **arguments) == usually
    assert chance_of_harm(changes, trait, action, **arguments) == Fraction(usually, 2)


@pytest.mark.parametrize(
    "changes",
    [
        {"d6.max_rounds": 30},
        {"opposed.max_rounds": 30},
        MINIONS,
        MINIONS
        | {"characters.ana.minion_class": "jinx", "characters.ana.specialities": ["blasts"]},
        MINIONS
        | {"characters.ana.minion_class": "sneak", "characters.ana.specialities": ["traps"]},
    ],
)
def test_nothing_in_a_fight_gets_past_a_perfect_afterimage(changes):
    changes = changes | {"mutation.afterimage": 1}
    if "dgrpg.combat.max_rounds" in changes:
        sure = {"combat.defence": 0, "jinx.spell_target": 0, "sneak.trap_target": 99}
        changes |= {f"dgrpg.{key}": value for key, value in sure.items()}
    trait = {"d6": "health", "opposed": "hit_points", "dgrpg": "vigour"}[
        next(iter(changes)).partition(".")[0]
    ]
    table = Table(BLINKER, changes)
    table.play_days()
    unhurt = table[f"characters.bo.{trait}"]
    for _ in range(10):
        table.do("fight", actor="ana", against="bo")
        assert table[f"characters.bo.{trait}"] == unhurt
        table.play_days(3)
    assert any("afterimage" in line for line in table.story())


def test_an_afterimage_is_no_help_in_an_argument():
    table = Table(BLINKER, {"d6.max_rounds": 1, "mutation.afterimage": 1})
    table.do("argue", [6, 1], **DUEL)
    assert "Bo gives in." in table.story()


def test_an_extra_has_no_afterimage():
    changes = {"dgrpg.combat.defence": 0, "mutation.afterimage": 1, "characters.bo.count": 0}
    table = Table(BLINKER, changes)
    table.do("fight", actor="ana", extras=[{"kind": "bo"}])
    assert any(line.startswith("Ana hits Bo 1") for line in table.story())


@pytest.mark.parametrize(
    ("system", "entry"),
    [
        ("mutation", {"action": "check", "stat": "boldly"}),
        ("shells", {"action": "shells"}),
        ("monty_hall", {"action": "monty-hall"}),
        ("knuckles", {"action": "knuckles"}),
        ("roulette", {"action": "roulette"}),
        ("d6", {"action": "jump", "metres": 3}),
        ("d6", {"action": "listen", "target": "bo"}),
        ("dgrpg", {"action": "attack", "target": "bo", "edges": 3}),
        ("favours", {"action": "spread-rumour", "target": "bo", "direction": "up"}),
    ],
)
def test_a_mission_can_go_either_way_by(system, entry):
    campaign = f"[{system}]\n[characters.ana]\n[characters.bo]\n[trackers.plan]\nsides = 200"
    changes = {"trackers.plan.every": 1, "missions.play": [{"actor": "ana", **entry}]}
    missions = only(Table(campaign, changes).play_days(30), MissionEnded)
    assert (len(missions), {mission.success for mission in missions}) == (30, {True, False})


@pytest.mark.parametrize("game", ["knuckles", "roulette", "wishstone"])
def test_the_day_cannot_end_in_the_middle_of_a_game(game):
    table = Table(f"[{game}]\n[characters.ana]\n[characters.bo]")
    table.game.take(request(game, actor="ana"))
    with pytest.raises(Refused, match="a long action is under way"):
        table.do("end-day")
