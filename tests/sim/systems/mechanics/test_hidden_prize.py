"""Shells and Monty Hall, which share their dice."""

from fractions import Fraction

import icepool
import pytest

from forklore import sim
from forklore.sim.engine.chance.answers import DiceRolled
from forklore.sim.systems.games import monty_hall, shells
from support.rules import Table, exactly, only, rules_of

BOTH = "[shells]\n[monty_hall]\n[characters.ana]\n"


def chance(game, changes, actor=None):
    return exactly(rules_of(BOTH, changes).start, lambda step: game.play(step, actor))[True]


@pytest.mark.parametrize("places", [2, 3, 4, 5, 7, 10, 100])
@pytest.mark.parametrize("informed", [False, True])
def test_the_dice_give_the_true_odds(places, informed):
    odds = Fraction(places - 1 if informed else 1, places)
    assert chance(monty_hall, {"monty_hall.doors": places, "monty_hall.switch": informed}) == odds
    assert chance(shells, {"shells.shells": places, "shells.knows_trick": informed}) == odds


@pytest.mark.parametrize(
    ("doors", "switch", "written", "die", "needs"),
    [
        (2, False, "d2", icepool.d2, 2),
        (2, True, "d2", icepool.d2, 2),
        (3, False, "d6", icepool.d6, 5),
        (3, True, "d12", icepool.d12, 5),
        (4, False, "d4", icepool.d4, 4),
        (4, True, "d12", icepool.d12, 4),
        (10, False, "d10", icepool.d10, 10),
        (10, True, "d100", icepool.d100 % 100, 10),
        (7, False, "d7", icepool.d7, 7),
        (7, True, "d7", icepool.d7, 2),
    ],
)
def test_each_count_of_doors_has_its_dice(doors, switch, written, die, needs):
    changes = {"monty_hall.doors": doors, "monty_hall.switch": switch}
    table = Table(BOTH, changes)
    [roll] = only(table.do("monty-hall", [needs]), DiceRolled)
    table.do("monty-hall", [needs - 1])
    assert (roll.expression, table["monty_hall.won"], table["monty_hall.games"]) == (written, 1, 2)
    assert chance(monty_hall, changes) == die.probability(">=", needs)


@pytest.mark.parametrize(("game", "action"), [("monty_hall", "monty-hall"), ("shells", "shells")])
@pytest.mark.parametrize(("shown", "won"), [("00", 0), ("09", 0), ("10", 1)])
def test_real_percentile_dice_are_read_from_0_to_99(game, action, shown, won, forklore, here):
    (here / "s.toml").write_text("[monty_hall]\ndoors=10\n[shells]\nshells=10\nknows_trick=true")
    forklore("start s.toml --db t.db")
    forklore(f"record t.db {action} --dice {shown}")
    assert sim.show("t.db").metrics[f"{game}.won"] == won


def test_a_sheet_overrides_the_habit():
    assert chance(shells, {"characters.ana.knows_shell_trick": True}, "ana") == Fraction(2, 3)
    assert chance(monty_hall, {"characters.ana.switches_doors": False}, "ana") == Fraction(1, 3)


@pytest.mark.parametrize(
    ("game", "changes", "odds"),
    [
        (shells, {"shells.plain_die": "d8"}, Fraction(1, 2)),
        (shells, {"shells.trick_die": "d20", "shells.knows_trick": True}, Fraction(4, 5)),
        (shells, {"shells.needs": 6}, Fraction(1, 6)),
        (monty_hall, {"monty_hall.stay_die": "d8", "monty_hall.switch": False}, Fraction(1, 2)),
        (monty_hall, {"monty_hall.switch_die": "d20"}, Fraction(4, 5)),
        (monty_hall, {"monty_hall.switch_die": "d100", "monty_hall.doors": 10}, Fraction(91, 100)),
        (monty_hall, {"monty_hall.needs": 12}, Fraction(1, 12)),
    ],
)
def test_the_dice_can_be_replaced(game, changes, odds):
    assert chance(game, changes) == odds


def test_the_story_gives_the_choice_and_the_roll():
    table = Table(BOTH, {"characters.ana.knows_shell_trick": True})
    table.do("shells", [4])
    table.do("shells", [9], actor="ana")
    table.do("monty-hall", [9])
    table.do("monty-hall", [2], {"monty_hall.switch": "no"})
    table.do("monty-hall", [5], actor="ana", switch=False)
    assert table.story()[1:] == [
        "The player plays shells, and lifts an empty shell (4, needing 5).",
        "Ana, who knows the trick, plays shells, and finds the pea (9, needing 5).",
        "The player picks one of 3 doors, switches, and finds the prize (9, needing 5).",
        "The player picks one of 3 doors, stays, and finds a goat (2, needing 5).",
        "Ana picks one of 3 doors, stays, and finds the prize (5, needing 5).",
    ]
    assert (table["shells.games"], table["shells.won"]) == (2, 1)
