"""Counters that read each other, in whatever order they are written."""

from itertools import permutations
from pathlib import Path

import pytest

from forklore import sim
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.kit import ForkloreError
from support.rules import Table, rules_of

CAST = """
[characters.ana]
[characters.rat]
side = "vermin"
count = 2
[metrics]
twice = "2 * once"
once = "counters.b"
"""
FIVE_EACH = '[counters.b]\nper = "character"\nstart = 5\n'


@pytest.mark.parametrize(
    ("a", "expected"),
    [
        ('start = "counters.b + 1"', 16),
        ('start = "COUNTERS.B"', 15),
        ('start = "characters.rat_2.b"', 5),
        ('start = "sides.vermin.b"', 10),
        ('start = "twice"', 30),
        ('min = "counters.b"', 15),
        ('start = 99\nmax = "counters.b"', 15),
        ('per = "character"\nstart = "actor.b + 1"', 18),
    ],
)
def test_a_start_reads_a_later_counter(a, expected):
    assert Table(f"{CAST}[counters.a]\n{a}\n{FIVE_EACH}")["counters.a"] == expected


def test_a_start_reads_any_other_system():
    table = Table('[counters.a]\nstart = "trackers.plan.position"\n[trackers.plan]\nstart = 4')
    assert table["counters.a"] == 4


CHAIN = (
    '[counters.hp]\nper = "character"\nstart = 99\nmax = "actor.top"\n',
    '[counters.top]\nper = "character"\nstart = "2 * actor.base"\n',
    '[counters.base]\nper = "character"\nstart = 3\n',
)


@pytest.mark.parametrize("written", list(permutations(CHAIN)))
def test_recruits_follow_the_same_order(written):
    table = Table("days = 9\n[characters.rat]\ncount = 0\n" + "".join(written))
    table.do("recruit", kind="rat")
    assert [table[f"counters.{key}"] for key in ("base", "top", "hp")] == [3, 6, 6]


@pytest.mark.parametrize(("written", "kept"), [(1, 7), (-1, 0)])
def test_resets_happen_from_the_top_down(written, kept):
    counters = [
        '[counters.yesterday]\nreset = "counters.today"\n',
        "[counters.today]\nstart = 7\nreset = 0\n",
    ]
    table = Table("days = 9\n" + "".join(counters[::written]))
    table.play_days()
    assert table["counters.yesterday"] == kept


@pytest.mark.parametrize(
    ("a", "b", "cause"),
    [
        (
            'start = "counters.b"',
            'start = "counters.a"',
            "starts depend on each other: a -> b -> a",
        ),
        ('max = "twice"', 'start = "counters.a"', "a -> b -> a"),
        ('start = "counters.a + 1"', "", "a -> a"),
        ('min = "counters.b + 1"', 'min = "counters.a + 1"', "a 'start' that is within them"),
    ],
)
def test_a_circle_is_refused(a, b, cause):
    with pytest.raises(InvalidScenario, match=cause):
        rules_of(f"{CAST}[counters.a]\n{a}\n[counters.b]\n{b}")


POOL = """
[characters.rat]
count = 0
stats = { pool = 10 }
[counters.a]
per = "character"
start = 3
max = "actor.pool - actor.b"
[counters.b]
per = "character"
start = 4
max = "actor.pool - actor.a"
"""


def test_limits_may_share_a_pool():
    table = Table(POOL, {"characters.rat.count": 1})
    table.do("change", counter="a", by=9, actor="rat_1")
    assert (table["counters.a"], table["counters.b"]) == (6, 4)
    with pytest.raises(ForkloreError, match="for Rat 1, its limits rest on its own value"):
        Table(POOL, {"characters.rat.stats.pool": 6}).do("recruit", kind="rat")


def test_a_campaign_keeps_the_start_that_it_was_played_with(tmp_path):
    """Version 1 wrote this log. It began `a` at 1, and let `c` and `d` read each other."""
    db, export = tmp_path / "old.db", Path(__file__).with_name("counters_version_1.jsonl")
    sim.restore(export.read_text().splitlines(), db)
    assert sim.show(db, at=1).state["counters"] == {"a": 1, "b": 5, "c": 2, "d": 2}
    assert sim.show(db).metrics["counters.a"] == 3
    assert sim.verify(db).verdict == "pass"
    assert sim.fork(db, "longer", settings={"days": 4}).metrics["counters.a"] == 5
