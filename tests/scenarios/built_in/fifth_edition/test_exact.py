"""Damage, saves and death saves, solved from the rules, against the same worked out with icepool."""

from fractions import Fraction
from functools import cache

import icepool
import pytest
from icepool import d4, d6, d8, d12, d20

from forklore import sim
from support.fifth import game

ADVANTAGE, DISADVANTAGE = icepool.highest(d20, d20), icepool.lowest(d20, d20)

DUMMY = """
metrics.lost = "100 - characters.dummy.hp"
characters.dummy = { like = "creature", side = "party", stats = { ac = 15, max_hp = 100, %s } }
"""


def solved(toml, metric="lost"):
    return sim.solve(game(toml)).metrics[metric].distribution


def odds(die):
    return {outcome: Fraction(ways, die.denominator()) for outcome, ways in die.items() if ways}


def attack(bonus, dice, plus, roll=d20, crit_on=20, ac=15):
    def damage(face):
        if face >= crit_on:
            return dice + dice + plus
        return dice + plus if face > 1 and face + bonus >= ac else 0

    return roll.map(damage)


def test_a_round_of_an_orc():
    fight = 'numbers.max_rounds = 1\ncharacters.orc.like = "orc"' + DUMMY % "dex = 0"
    assert solved(fight) == odds(attack(5, d12, 3))


@pytest.mark.parametrize(
    ("like", "stats", "before", "expected"),
    [
        ("goblin", 'resists = ["slashing"]', "", attack(4, d6, 2) // 2),
        ("goblin", 'vulnerable = ["slashing"]', "", attack(4, d6, 2) * 2),
        ("goblin", 'immune_mundane = ["slashing"]', "", icepool.Die([0])),
        ("kobold", "dex = 0", "", attack(4, d4, 2, ADVANTAGE)),
        ("kobold", "hard_to_see = 1", "", attack(4, d4, 2)),
        ("goblin", "hard_to_see = 1", "", attack(4, d6, 2, DISADVANTAGE)),
        ("hobgoblin", "dex = 0", "", attack(3, d8 + d6 + d6, 1)),
        ("bandit", "dex = 0", "paralyzed", ADVANTAGE.map(lambda n: d6 + d6 + 1 if n >= 12 else 0)),
    ],
)
def test_one_of_a_pair_attacks(like, stats, before, expected):
    gained = f'characters.dummy.gain_condition(condition = "{before}")' if before else ""
    toml = f"schedule = '''\n{gained}\ncharacters.foe_1.act()'''\n"
    toml += f'characters.foe = {{ like = "{like}", count = 2 }}' + DUMMY % stats
    assert solved(toml) == odds(expected)


def test_a_champion_of_level_five_attacks_twice():
    toml = """
    schedule = "characters.hero.weapon_attacks()"
    characters.hero = { like = "fighter", level = 5, side = "monsters" }
    """
    assert solved(toml + DUMMY % "dex = 0") == odds(2 @ attack(7, d8, 6, crit_on=19))


@pytest.mark.parametrize(
    ("stats", "roll", "failed", "saved"),
    [
        ("dex = 2", d20 + 2, 4 @ d6, (4 @ d6) // 2),
        ("dex = 2, dex_save = 5, evasion = 1", d20 + 5, (4 @ d6) // 2, 0),
        ('magic_resistance = 1, resists = ["fire"]', ADVANTAGE, (4 @ d6) // 2, (4 @ d6) // 4),
    ],
)
def test_a_save_for_half(stats, roll, failed, saved):
    toml = """
    characters.foe = { like = "creature", stats = { ac = 10, max_hp = 1 } }
    schedule = '''characters.foe.blast(
        save = "dex", dc = 13, damage = 4d6, type = "fire", half = true, magical = true)'''
    """
    assert solved(toml + DUMMY % stats) == odds((roll >= 13).if_else(saved, failed))


@cache
def fate(made=0, failed=0):
    """0 is death, 1 is stable, and 2 is awake."""
    if made == 3 or failed >= 3:
        return icepool.Die([int(made == 3)])
    return d20.map(
        lambda n: 2 if n == 20 else fate(made + (n >= 10), failed + (n < 10) + (n == 1))
    ).simplify()


def test_death_saves():
    toml = """
    schedule = '''
    characters.dummy.hurt(target = characters.dummy, amount = 100)
    while characters.dummy.dying: characters.dummy.turn()
    '''
    metrics.fate = "characters.dummy.alive + characters.dummy.standing"
    """
    found = solved(toml + DUMMY % "death_saves = 1", "fate")
    assert found == odds(fate())
    assert found[0] == Fraction(3239, 8000)
