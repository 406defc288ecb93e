"""A roll as a list of its kept dice, some of which may be rolled again."""

from fractions import Fraction

import pytest
from hypothesis import given

from forklore.sim.dice.dice import dice
from forklore.sim.dice.kept import highest_first, replaced, scored, text_to_reroll
from support.dice import every_roll, expressions


def test_kept_dice_have_their_value_kind_and_position():
    roll = dice("3d6!!kh2 + 1d8").showing([6, 1, 4, 2, 5])
    assert [(part.die, part.values) for part in roll.parts] == [("d6!!", (0, 2)), ("d8", (4,))]
    assert [(part.die, part.values) for part in roll.kept] == [("d6!!", (8, 4)), ("d8", (5,))]
    assert highest_first(roll.kept) == (8, 5, 4)


def test_the_list_of_dice_is_solved_by_multisets():
    odds = dice("10d6").odds(("dice",))
    assert (len(odds), odds[((6,) * 9 + (1,),)]) == (3003, Fraction(10, 6**10))


@given(expressions)
def test_kept_dice_make_the_total_and_the_natural_roll(expression):
    for roll, _ in every_roll(expression):
        assert scored(dice(expression).tree, roll.kept)[:2] == (roll.total, roll.natural)


@pytest.mark.parametrize(
    ("expression", "faces", "picks", "again", "new", "total", "natural"),
    [
        ("min(10, 2d6 + 3)", [1, 5], [1], "1d6", [6], 10, 11),
        ("5d6cs>=5", [1, 5, 2, 6, 3], [2, 3], "2d6", [5, 4], 3, 21),
        ("1d6 + 2d8", [4, 2, 7], [1, 2], "1d6 + 1d8", [1, 8], 16, 1),
        ("2d20kh", [9, 7], [0], "1d20", [2], 2, 2),
        ("2d10cs<(1d6 + 1)", [9, 1, 3], [0], "1d10", [3], 2, 4),
        ("(1d4)d6min2", [2, 3, 5], [0], "1d6min2", [1], 5, 2),
        ("{1d8!!, 1d6!!}kh + 1", [2, 3], [0], "1d6!!", [6, 1], 8, 7),
        ("if(1d6 > 3, 1d(1d4 + 4), 1d10)", [4, 4, 2], [0], "1d8", [7], 7, 4),
    ],
)
def test_the_total_follows_rerolled_dice(expression, faces, picks, again, new, total, natural):
    kept = dice(expression).showing(faces).kept
    rolled = dice(text_to_reroll(kept, picks))
    assert rolled.text == again
    after = replaced(kept, picks, rolled.showing(new).kept)
    assert scored(dice(expression).tree, after)[:2] == (total, natural)
