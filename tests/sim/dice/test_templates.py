from fractions import Fraction

import pytest

from forklore.sim.dice.dice import dice
from forklore.sim.dice.parse.parser import parse
from forklore.sim.dice.syntax import DiceError
from forklore.sim.dice.templates import Template


def filled(text, *values):
    return Template(text, parse(text)).filled(values)


@pytest.mark.parametrize(
    ("text", "values", "logged"),
    [
        ("(a.n)d6kh + a.bonus", (2, -1), "2d6kh + (-1)"),
        ("(a.n)d6 + 1", (-2,), "((-2))d6 + 1"),
        ("1d6 * a.x", (Fraction(3, 2),), "1d6 * 2"),
        ("floor(1d6 * a.x)", (Fraction(3, 2),), "floor(1d6 * (3/2))"),
        ("1d(a.die)!!", (8,), "1d8!!"),
        ("if(a.die > 1, 1d(a.die)!, 0)", (1, 1), "if(1 > 1, 1d(1)!, 0)"),
        ("5d10cs>=(a.need)df=1", (7,), "5d10cs>=7df=1"),
        ("/r [[1d20 + a.str[strength]]]", (3,), "1d20 + 3[strength]"),
    ],
)
def test_the_logged_text_means_what_was_rolled(text, values, logged):
    ready = filled(text, *values)
    assert ready.text == logged
    assert ready.odds(("total", "natural")) == dice(logged).odds(("total", "natural"))


def test_filled_dice_keep_to_the_limits():
    with pytest.raises(DiceError, match=r"'10001d6'.* 10,000 dice"):
        filled("(a.n)d6", 10_001)
    with pytest.raises(DiceError, match="sides, not 0"):
        filled("1d(a.die)", 0).showing([1])
