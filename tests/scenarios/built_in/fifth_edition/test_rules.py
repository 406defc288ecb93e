"""The rules of `5e` by example, with the totals of the rolls typed in."""

import pytest

from forklore.sim.engine.loading.scenario import rules_of
from support.fifth import game
from support.rules import Table, reader

CAST = """
[characters]
ana = { like = "fighter", level = 5 }
cleric = { like = "cleric", level = 5, stats = { spells = ["bless", "healing word"] } }
wizard = { like = "wizard", level = 5 }
paladin = { like = "paladin", level = 6, stats = { back_rank = 1 } }
troll = { like = "troll" }
zombie = { like = "zombie" }
dragon = { like = "adult_red_dragon" }
"""


@pytest.fixture(scope="module")
def rules():
    return rules_of(game(CAST))


@pytest.fixture
def table(rules):
    return Table(rules)


def of(table, who, *names):
    return tuple(table[f"characters.{who}.{name}"] for name in names)


def hurt(table, who, amount, answers=(), **more):
    table.do("hurt", answers, actor="dragon", target=who, amount=amount, **more)


def test_temporary_hit_points_go_first(table):
    table.do("change", counter="temp_hp", actor="ana", to=5)
    hurt(table, "ana", 7)
    assert of(table, "ana", "temp_hp", "hp") == (0, 42)


@pytest.mark.parametrize(("amount", "is_alive"), [(87, 1), (88, 0)])
def test_what_is_left_over_kills_if_it_equals_the_maximum(table, amount, is_alive):
    hurt(table, "ana", amount)
    assert of(table, "ana", "alive", "dying") == (is_alive, is_alive)


def test_wounds_fail_death_saves_and_healing_wipes_the_tally(table):
    hurt(table, "ana", 44, extra=3)
    assert of(table, "ana", "saves_failed") == (0,)
    hurt(table, "ana", 1, critical=1)
    assert of(table, "ana", "saves_failed") == (2,)
    table.do("cast", [10], actor="cleric")
    assert of(table, "ana", "hp", "standing", "prone", "saves_failed") == (10, 1, 1, 0)
    assert of(table, "cleric", "slots[1]") == (3,)


@pytest.mark.parametrize(("amount", "total", "holds"), [(4, 10, 1), (4, 9, 0), (30, 14, 0)])
def test_concentration_needs_ten_or_half_the_damage(table, amount, total, holds):
    table.do("cast_spell", actor="cleric", spell="bless")
    hurt(table, "cleric", amount, [1, total])  # the blessing, and then the save
    assert of(table, "ana", "blessed") == (holds,)


@pytest.mark.parametrize(("total", "hp", "slots"), [(20, 27, 3), (19, 32, 2)])
def test_shield_is_cast_only_if_it_turns_the_blow(table, total, hp, slots):
    table.do("attack", [total], actor="troll", target="wizard", bonus=1, damage="5")
    assert of(table, "wizard", "hp", "slots[1]") == (hp, slots)


@pytest.mark.parametrize(("kind", "hp"), [("cold", 10), ("fire", 0)])
def test_a_troll_rises_unless_it_was_burnt(table, kind, hp):
    hurt(table, "troll", 84, type=kind)
    table.do("turn", actor="troll")
    assert of(table, "troll", "hp", "dying") == (hp, 0)


@pytest.mark.parametrize(
    ("kind", "answers", "hp"), [("cold", [8], 1), ("cold", [7], 0), ("radiant", [], 0)]
)
def test_undead_fortitude(table, kind, answers, hp):
    hurt(table, "zombie", 19)
    hurt(table, "zombie", 3, answers, type=kind)
    assert of(table, "zombie", "hp") == (hp,)


def test_legendary_resistance_runs_out(table):
    for held in (0, 0, 0, 1):
        table.do("inflict", [8], actor="ana", target="dragon", save="wis", condition="stunned")
        assert of(table, "dragon", "stunned") == (held,)


def test_legendary_actions_follow_the_turns_of_others(table):
    table.do("enter", actor="dragon")
    for _ in range(4):
        table.do("turn", actor="zombie")
    assert sum(line.endswith(": tail.") for line in table.story()) == 3


@pytest.mark.parametrize(("face", "is_held"), [(9, 1), (10, 0)])
def test_a_save_is_repeated_at_the_end_of_a_turn(table, face, is_held):
    held = {"save": "con", "dc": 15, "condition": "paralyzed", "repeats": 1}
    table.do("inflict", [6], actor="troll", target="ana", **held)
    table.do("turn", [face], actor="ana")
    assert of(table, "ana", "paralyzed") == (is_held,)


def test_an_aura_covers_the_paladins_rank(table):
    for who, bonus in (("wizard", 2 + 2), ("cleric", 2)):
        events = table.do("save", actor=who, ability="con")
        assert f"1d20 + {bonus}'" in repr(events)


def test_a_grapple_ends_when_the_grappler_falls(table):
    table.do("grapple", actor="troll", target="ana", dc=13, restrains=1)
    assert of(table, "ana", "grappled", "restrained", "hindered") == (1, 1, 1)
    hurt(table, "troll", 84)
    assert of(table, "ana", "grappled", "restrained", "stuck") == (0, 0, 0)


def test_rests_spend_hit_dice_and_give_half_of_them_back(table):
    hurt(table, "ana", 30)
    table.do("short_rest", [7, 7, 7, 4])
    assert of(table, "ana", "hp", "hit_dice_spent") == (14 + 25, 4)
    table.do("drain", actor="zombie", target="ana", amount=10)
    assert of(table, "ana", "hp") == (34,)
    table.do("long_rest")
    assert of(table, "ana", "hp", "hit_dice_spent") == (44, 2)


def test_arcane_recovery_is_once_a_day(table):
    for expected in (2, 1):
        table.do("spend_slot", actor="wizard", level=3)
        table.do("short_rest")
        assert of(table, "wizard", "slots[3]") == (expected,)


def test_heroes_figures_by_level():
    levels = (1, 5, 11, 20)
    cast = "\n".join(
        f'characters.{like}{level} = {{ like = "{like}", level = {level} }}'
        for like in ("fighter", "cleric", "paladin")
        for level in levels
    )
    rules = rules_of(game(cast))

    def figures(like, *names):
        each = ([f"characters.{like}{level}.{name}" for name in names] for level in levels)
        return [[reader(rules, one)(rules.start, {}) for one in some] for some in each]

    slots = [f"slots[{n}]" for n in range(1, 10)]
    assert figures("fighter", "max_hp", "attack_bonus", "attacks") == [
        [12, 5, 1],
        [44, 7, 2],
        [103, 9, 3],
        [224, 11, 4],
    ]
    assert figures("cleric", "spell_dc", *slots) == [
        [13, 2, 0, 0, 0, 0, 0, 0, 0, 0],
        [15, 4, 3, 2, 0, 0, 0, 0, 0, 0],
        [17, 4, 3, 3, 3, 2, 1, 0, 0, 0],
        [19, 4, 3, 3, 3, 3, 2, 2, 1, 1],
    ]
    assert figures("paladin", *slots[:5]) == [
        [0, 0, 0, 0, 0],
        [4, 2, 0, 0, 0],
        [4, 3, 3, 0, 0],
        [4, 3, 3, 3, 2],
    ]
