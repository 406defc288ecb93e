"""Rows of counters."""

from fractions import Fraction

import pytest

from forklore.events import ForkloreError
from forklore.sim.engine.config.problems import InvalidScenario
from support.campaigns import scenario
from support.engines import assert_futures_alike, exact_odds
from support.rules import Table, rules_of

GAME = """
days = 1
[characters.ana]
level = 4
[characters.imp]
count = 0
[counters.out]
[counters.slots]
per = "character"
size = 3
start = "max(0, actor.level - index)"
min = 0
max = "[4, 3, 2][index]"
reset = "index"
on_min = "counters.track[index] += 10 * index"
[counters.track]
size = 3
"""
THIRD = Fraction(1, 3)


def day(script):
    return {"schedule": f"let ana = characters.ana\n{script}"}


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("counters.out = ana.slots[1d3]", {3: THIRD, 2: THIRD, 1: THIRD}),
        ("ana.slots[1d3] += 9\ncounters.out = sum(n in ana.slots)", {7: 1}),
        (
            "ana.slots[1d3] -= 2\ncounters.out = sum(n in counters.track)",
            {0: THIRD, 20: THIRD, 30: THIRD},
        ),
        ("counters.track[ana.slots[2]] = 5\ncounters.out = counters.track[2]", {5: 1}),
        ('change(counter = "track[3]", by = 2)\ncounters.out = counters.track[3]', {2: 1}),
        (
            'recruit(kind = "imp")\ncounters.out = counters.slots[1] + sides.players.slots[2]',
            {5: 1},
        ),
    ],
)
def test_both_engines_and_the_solver(script, expected):
    assert exact_odds(scenario(GAME, day(script))) == expected


def test_a_formula_reads_an_index_and_not_a_label():
    table = Table(GAME, {"metrics.second": "characters.ana.slots[which]", "metrics.which": "2"})
    assert (table["characters.ana.slots[1] > 2"], table["second"]) == (1, 2)


def test_the_reset_and_the_story():
    table = Table(GAME, {"days": 2})
    table.play_days()
    assert [table[f"characters.ana.slots[{at}]"] for at in (1, 2, 3)] == [1, 2, 2]
    assert "Ana's slots[1] fall from 3 to 1 of 4." in table.story()


def test_a_row_can_be_added_at_the_table():
    table = Table(GAME)
    table.do("add-counter", id="marks", size=2, start="5 * index")
    assert table["counters.marks[2]"] == 10


def test_a_pause_keeps_the_index(tmp_path):
    changes = day("ana.slots[2] = 0") | {"counters.slots.on_min": "repeat 2: counters.out += index"}
    assert_futures_alike(scenario(GAME, changes), tmp_path / "c.db", 2)


def test_an_index_beyond_the_row():
    with pytest.raises(ForkloreError, match=r"runs from \[1\] to \[3\], so it has no \[4\]"):
        Table(GAME, day("ana.slots[ana.level] = 1")).play_days()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (day("ana.slots[0] = 1"), r"has no \[0\]"),
        (day("ana.slot[1] = 1"), "did you mean 'ana.slots'"),
        (day("ana.slots[1 +] = 1"), "unexpected ']'"),
        ({"metrics.m": "characters.ana.slots[first one]"}, "these brackets hold no index"),
        (day("ana.slots = 1"), "cannot be changed"),
        (day("counters.out = ana.slots"), "is a list of numbers, where a number is needed"),
        (day("random(x in everyone).slots[1] = 1"), "first name them with 'let'"),
        ({"counters.out.start": "index"}, "unknown name 'index'"),
        ({"counters.track.size": 101}, "from 1 to 100"),
        ({"characters.ana.stats.slots": 1}, "already have a 'slots'"),
    ],
)
def test_mistakes(changes, cause):
    with pytest.raises(InvalidScenario, match=cause):
        rules_of(GAME, changes)
