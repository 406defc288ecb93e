"""Whole fights, days and campaigns of `5e`."""

import tomllib

import pytest

from forklore import scenarios, sim
from forklore.events.errors import ForkloreError
from forklore.scenarios.sources import TO_INCLUDE_FOLDER
from forklore.sim.analysis.batches.starting_point import StartingPoint
from support.both_engines import assert_same
from support.fifth import game

HEROES = ("fighter", "rogue", "cleric", "wizard", "barbarian", "paladin")

# Each imp acts first and takes 3 hit points, and is then slain.
DAY = """
metrics.hp = "characters.ana.hp"

[templates.imp]
like = "creature"
stats = { ac = 10, max_hp = 1, initiative = 50 }
actions.act.do = "hurt(target = pick_foe(), amount = 3)"

[characters]
first = { like = "imp" }
second = { like = "imp", stats = { encounter = 2 } }
third = { like = "imp", stats = { encounter = 5 } }

[characters.ana]
like = "creature"
side = "party"
stats = { ac = 10, max_hp = 10 }
actions.act.do = "hurt(target = pick_foe(), amount = 1)"
"""


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, {"won": 1, "rounds": 3, "hp": 1, "sides.monsters.alive": 0}),
        ({"characters.third.stats.rest_before": 8}, {"won": 1, "hp": 7}),
        ({"days": 3}, {"won": 1, "fights_won": 9, "hp": 1}),
        (
            {"days": 3, "characters.ana.stats.max_hp": 6},
            {"won": 0, "fights_won": 1, "deaths": 1, "days": 1},
        ),
        (
            {"characters.first.stats.max_hp": 9, "numbers.max_rounds": 2},
            {"won": 0, "rounds": 2, "deaths": 0},
        ),
    ],
)
def test_wounds_carry_over_until_a_rest(changes, expected):
    metrics = sim.run(game(DAY, changes)).metrics
    assert {name: metrics[name] for name in expected} == expected


def test_a_spell_that_is_not_played_is_named_in_the_results():
    mage = 'characters.mage = { like = "mage", stats = { spells = ["teleport"] } }'
    played = sim.simulate(game(f'characters.ana.like = "rogue"\n{mage}'), runs=1, engine="python")
    assert any("ready_spells" in note for note in played.notes)


@pytest.mark.calibration
@pytest.mark.parametrize("level", [1, 3, 6, 9, 13, 17, 20])
def test_every_hero_meets_every_monster_alike_on_both_engines(level):
    monsters = tomllib.loads((TO_INCLUDE_FOLDER / "5e/monsters.toml").read_text("utf-8"))
    by_strength = sorted(monsters["templates"].items(), key=lambda one: one[1]["stats"]["xp"])
    cast = [f'{like} = {{ like = "{like}", level = {level} }}' for like in HEROES] + [
        f'{like} = {{ like = "{like}", stats = {{ encounter = {at // 4}, rest_before = 1 }} }}'
        for at, (like, _) in enumerate(by_strength)
    ]
    numbers = "days = 2\nnumbers = { finish_off = 0.2, party_surprised = 0.3, days_a_level = 1 }"
    day = game("\n".join([numbers, "[characters]", *cast]))
    assert not any(handed_over for _, handed_over in assert_same(StartingPoint.of(day), 4))
    assert not [note for note in sim.simulate(day, runs=500, workers=1).notes if "refused" in note]


def test_an_include_is_no_game_alone():
    with pytest.raises(ForkloreError, match="for including only"):
        scenarios.load("5e")
