from collections import defaultdict
from fractions import Fraction

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from icepool import d4, d6, d8, d10, d20

from forklore import sim
from forklore.sim.dice.dice import dice
from forklore.sim.dice.syntax import DiceError
from forklore.sim.dice.totals import roll_totalling
from support.dice import every_roll, expressions


@pytest.mark.parametrize(
    ("expression", "oracle"),
    [
        ("3d6", 3 @ d6),
        ("40d6", 40 @ d6),
        ("D%", icepool.d(100)),
        ("4dF", 4 @ icepool.Die([-1, 0, 1])),
        ("4d6kh3", d6.highest(4, 3)),
        ("4d6dl", d6.highest(4, 3)),
        ("2d20KL", d20.lowest(2)),
        ("5d8dh1dl1", d8.pool(5)[1:-1].sum()),
        ("10d6kh3", d6.highest(10, 3)),
        ("2d6ro<=2", 2 @ d6.reroll([1, 2], depth=1)),
        ("4d6rr1kh3", d6.reroll([1], depth="inf").highest(4, 3)),
        ("5d10cs>=7", 5 @ (d10 >= 7)),
        ("(1d4)d6", d4 @ d6),
        ("(1d6 - 4) / 2", (d6 - 4) // 2),
        ("-d4 * 2 + max(d6, d8, 3)", -d4 * 2 + icepool.highest(d6, d8, 3)),
        ("1d20+5>=15", d20 + 5 >= 15),
        ("5d10 > 27", 5 @ d10 > 27),
        ("if(d4 == 1 or not d6 > 2, d8, 0)", ((d4 == 1) | (d6 <= 2)).if_else(d8, 0)),
        ("2d6 − 1", 2 @ d6 - 1),
        ("3d4min3", 3 @ d4.clip(3)),
        ("4d6max5kh3", d6.clip(None, 5).highest(4, 3)),
        ("{1d10, 1d8, 1d6, 1d6}kh2", icepool.highest(d10, d8, d6, d6, keep=2)),
        ("{1d10, 1d8, 2d6}dhdl", icepool.middle(d10, d8, 2 @ d6)),
        ("{1d10, 1d8, 2d6}cs>=7", 1 @ (d10 >= 7) + (d8 >= 7) + (2 @ d6 >= 7)),
        ("3d{5, 0,0,1}kl2", icepool.Die([0, 0, 1, 5]).lowest(3, 2)),
        ("2d(1d4 + 2)", (d4 + 2).map(lambda sides: 2 @ icepool.d(sides))),
        ("2d10cs<(1d6 + 1)", (d6 + 1).map(lambda target: 2 @ (d10 < target))),
        ("6d10cs>=7df=1", 6 @ d10.map(lambda face: (face >= 7) - (face == 1))),
        ("floor((1/2)*8d6)", 8 @ d6 // 2),
        ("ceil(d6/4) + round(d6/4)", (d6 + 3) // 4 + (d6 + 2) // 4),
        ("floor(d6 * 1.5) + abs((d6 - 4) / 2)", d6 * 3 // 2 + abs((d6 - 4) // 2)),
        ("/r [[2d6[fire] + 3 [str]]]", 2 @ d6 + 3),
        ("[[1d4]]d6", d4 @ d6),
    ],
)
def test_exact_odds_agree_with_icepool(expression, oracle):
    expected = {int(total): Fraction(ways, oracle.denominator()) for total, ways in oracle.items()}
    assert sim.odds(expression).distribution == expected


def test_exploding_dice_state_their_remainder():
    odds = sim.odds("2d6!")
    assert 0 < odds.unresolved < 1e-10
    assert float(odds.mean) == pytest.approx(8.4)
    assert odds.distribution[8] == (2 @ d6.explode(depth=3)).probability(8)


@pytest.mark.parametrize(
    ("expression", "oracle"),
    [
        ("2d6!!kh1", lambda: d6.explode(depth=16).highest(2)),
        ("3d10!>=8", lambda: 3 @ d10.explode([8, 9, 10], depth=23)),
        ("{1d8!!, 1d6!!}kh", lambda: icepool.highest(d8.explode(depth=16), d6.explode(depth=16))),
        ("5d10!kh3", lambda: d10.explode_to_pool(5, depth=3).highest(3).sum()),
    ],
)
def test_exploding_dice_agree_with_icepool(expression, oracle):
    odds, expected = sim.odds(expression), oracle()
    assert 0 < odds.unresolved < 1e-10
    for total in {*odds.distribution, *expected.outcomes()}:
        assert abs(odds.distribution.get(total, 0) - expected.probability(total)) < 1e-10


def brute_force(expression, readings, longest=99):
    odds = defaultdict(Fraction)
    for roll, chance in every_roll(expression, longest):
        odds[dice(expression).read(roll, readings)] += chance
    return odds


READINGS = [("total",), ("total", "natural", 1, 2), (2,), ("dice",), ("kept", "total", 1)]


@settings(max_examples=120)
@given(expressions, st.sampled_from(READINGS))
def test_the_roller_and_the_solver_agree(expression, readings):
    assert dice(expression).odds(readings) == brute_force(expression, readings)


@pytest.mark.parametrize(
    "expression",
    ["3d3!kh2", "3d3!1dl", "2d4!>=3kl", "2d3!!kh", "2d3ro1!cs>=2", "2d3min2!!ro5", "2d2!1kh!"],
)
@pytest.mark.parametrize("readings", READINGS[1::3])
def test_the_roller_and_the_solver_agree_on_short_explosions(expression, readings):
    """Each result has at least its short ways, which leaves only the long ones to share out."""
    odds, short = dice(expression).odds(readings), brute_force(expression, readings, longest=7)
    assert all(odds[seen] >= chance for seen, chance in short.items())
    assert 0 < 1 - sum(odds.values()) < 1e-10


@given(expressions)
def test_faces_are_found_for_every_possible_total_and_no_other(expression):
    possible = {total for (total,) in dice(expression).odds()}
    for total in range(min(possible) - 1, max(possible) + 2):
        if total in possible:
            assert roll_totalling(dice(expression), total).total == total
        else:
            with pytest.raises(DiceError, match="cannot total"):
                roll_totalling(dice(expression), total)


@pytest.mark.parametrize(
    ("expression", "total"),
    [
        ("20d6", 119),
        ("d6!", 20),
        ("10d6kh", 1),
        ("3d1000", 7),
        ("10d10!kh5", 50),
        ("2d6!!kh", 27),
        ("8d10cs>=7df=1", -8),
        ("{1d8!!, 1d6!!}kh", 17),
        ("1d(1d20)", 20),
        ("6d10cs<(1d6 + 1)", 6),
        ("10d6min3", 31),
        ("{1d10, 1d8, 2d6}kh2", 22),
        ("9d{0,0,1,5}", 41),
    ],
)
def test_faces_are_found_for_unlikely_totals(expression, total):
    assert roll_totalling(dice(expression), total).total == total


def test_modifiers_apply_left_to_right_to_the_dice_in_play():
    roll = dice("3d6ro1!kh2").showing([1, 6, 2, 4, 5])
    assert (roll.total, roll.rerolled, roll.dropped) == (11, (0,), (2, 3))
    assert (roll.showing(1), roll.showing(2)) == (0, 1)
    assert dice("3d6kh1ro6").showing([6, 5, 5, 1]).total == 1
    assert dice("d20 + d4 + 5").showing([20, 3]).natural == 20


def test_the_deepest_nesting_is_rolled_or_refused_by_name():
    opened = "(0 or 1 and not 1 < 1 + 1 * -" * 50 + "d2"
    assert sim.roll(opened + ")" * 50, seed=1).total in (0, 1)
    with pytest.raises(DiceError, match="nests too deeply"):
        sim.odds(opened + ")d2" * 50)


def test_a_die_that_explodes_into_itself_is_kept_or_dropped_whole():
    roll = dice("3d6!!kl2").showing([6, 2, 5, 1])
    assert (roll.total, roll.dropped, roll.showing(7), roll.showing(6)) == (7, (0, 3), 1, 0)


def test_a_target_is_thrown_after_its_pool_and_a_group_gives_its_kept_natural():
    roll = dice("2d10cs<(1d6 + 1)").showing([3, 9, 4])
    assert (roll.total, roll.natural) == (1, 12)
    roll = dice("{1d20 + 5, 1d20}kh").showing([3, 20])
    assert (roll.total, roll.natural, roll.dropped) == (20, 20, (0,))


@pytest.mark.parametrize(
    ("expression", "advice"),
    [
        ("2d6r1", "2d6ro1 .* 2d6rr1"),
        ("4d6k3", "4d6kh3 .* 4d6kl3"),
        ("4d6d1", "4d6dl1"),
        ("1d4x10", r"1d4\*10"),
        ("5d10>7", "5d10cs>7 .* 5d10 > 7"),
        ("d1!", "never stop"),
        ("d{2,2}!!", "never stop"),
        ("1d(2 - 1)!", "never stop"),
        ("1d(1 - 1)", "sides, not 0"),
        ("d{1..4}", "list each"),
        ("4d6df<2", "needs cs"),
        ("{4d6 + 1d8}kh", "two or more"),
        ("{d6, d8}!", "kept, dropped or counted"),
        ("1d6 + [3] + 2", "unexpected"),
        ("d6rr<=6", "never stop"),
        ("10001d6", "10,000 dice"),
        ("d1000001", "1,000,000 sides"),
        ("d0", "from 1 to"),
        ("(" * 51 + "1" + ")" * 51, "limit of 50"),
        ("2d", "unexpected 'd'"),
        ("d6 +", "ends too soon"),
        ("d6 / 0", "divides by zero"),
        ("d6 * 1.5", "whole numbers"),
        ("sqrt(d6)", "no function"),
        ("prowl + d6", "names work only in a scenario"),
        ("", "empty"),
    ],
)
def test_what_is_ambiguous_or_endless_is_refused_with_advice(expression, advice):
    with pytest.raises(DiceError, match=advice):
        sim.roll(expression)


@pytest.mark.parametrize(
    "expression", ["10000d1000000", "1000d1000kh500", "d1000000 * d1000000", "100d100kh50"]
)
def test_odds_past_the_budget_point_to_simulate(expression):
    with pytest.raises(DiceError, match="simulate"):
        sim.odds(expression)
