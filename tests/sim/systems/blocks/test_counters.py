import pytest
from hypothesis import given
from hypothesis import strategies as st

from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.kit import ForkloreError
from forklore.sim.systems.blocks.counters.state import CounterChanged
from support.rules import Table, only, rules_of

COUNTERS = """
[characters.ana]
stats = { grit = 5, might = 3 }
[characters.rat]
side = "vermin"
count = 2
stats = { grit = 4 }

[counters.loot]
[counters.alarm]
name = "the alarm clock"
start = 1
min = 0
max = 6
[counters.hp]
per = "character"
start = "actor.grit"
min = 0
max = "actor.grit"
"""


def test_a_counter_changes_by_an_amount_or_to_one():
    table = Table(COUNTERS)
    table.do("change", counter="loot", by=-3)
    assert table["counters.loot"] == -3
    table.do("change", counter="loot", to=0)
    assert table["counters.loot"] == 0


def test_a_change_may_roll_dice_and_read_the_world():
    table = Table(COUNTERS)
    table.do("change", counter="loot", by="1d6 + counters.alarm", answers=["4,"])
    assert table["counters.loot"] == 5


@given(st.lists(st.integers(-9, 9), max_size=6))
def test_a_counter_stays_within_its_limits_and_logs_what_really_changed(changes):
    table, expected = Table(COUNTERS), 1
    for by in changes:
        table.do("change", counter="alarm", by=by)
        expected = min(max(expected + by, 0), 6)
    logged = [event.by for event in only(table.events, CounterChanged)]
    assert table["counters.alarm"] == expected == 1 + sum(logged)
    assert 0 not in logged


def test_fixed_limits_can_be_read():
    table = Table(COUNTERS)
    assert (table["counters.alarm.min"], table["counters.alarm.max"]) == (0, 6)


def test_each_character_has_their_own_start_and_limit():
    table = Table(COUNTERS)
    table.do("change", counter="hp", actor="rat_1", by=-3)
    table.do("change", counter="hp", actor="rat_2", by=9)
    assert [table[f"characters.{who}.hp"] for who in ("ana", "rat_1", "rat_2")] == [5, 1, 4]
    assert (table["sides.vermin.hp"], table["counters.hp"]) == (5, 10)


def test_the_actors_stats_can_change_the_targets_counter():
    table = Table(COUNTERS)
    table.do("change", counter="hp", actor="ana", target="rat_1", of="target", by="-actor.might")
    assert (table["characters.ana.hp"], table["characters.rat_1.hp"]) == (5, 1)


def test_a_side_has_no_counter_of_its_own():
    with pytest.raises(ForkloreError, match="'vermin' is not one character"):
        Table(COUNTERS).do("change", counter="hp", of="vermin", by=1)


def test_a_recruit_starts_as_the_others_did():
    table = Table(COUNTERS)
    table.do("recruit", kind="rat")
    assert table["sides.vermin.hp"] == 12
    assert table.story()[1:] == ["Rat 3 joins the vermin."]


def test_the_daily_reset_restores_only_counters_that_ask_for_it():
    table = Table(COUNTERS, {"counters.hp.reset": "actor.hp + 2"})
    table.do("change", counter="hp", actor="ana", to=0)
    table.do("change", counter="loot", by=3)
    table.play_days(2)
    assert (table["characters.ana.hp"], table["counters.loot"]) == (4, 3)


def test_a_start_may_read_earlier_counters():
    assert Table(COUNTERS + '[counters.heat]\nstart = "counters.alarm * 7"')["counters.heat"] == 7


def test_changes_are_told():
    table = Table(COUNTERS)
    table.do("change", counter="loot", by=2)
    table.do("change", counter="alarm", by=9)
    table.do("change", counter="hp", actor="ana", by=-1)
    assert table.story()[1:] == [
        "Loot rises from 0 to 2.",
        "The alarm clock rises from 1 to 6 of 6.",
        "Ana loses 1 hp, leaving 4.",
    ]


def test_a_quiet_counter_is_neither_told_nor_measured():
    table = Table(COUNTERS, {"counters.loot.quiet": True})
    table.do("change", counter="loot", by=2)
    assert table["counters.loot"] == 2
    assert table.story()[1:] == []
    assert "counters.loot" not in table.rules.metrics.gauges


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"counter": "lot", "by": 1}, "no counter 'lot'; did you mean 'loot'"),
        ({"counter": "loot"}, "schedule.1: a change needs either 'by' or 'to'"),
        ({"counter": "loot", "by": 1, "to": 1}, "either 'by' or 'to'"),
        ({"counter": "hp", "by": 1}, "their own 'hp', so the change needs an actor"),
    ],
)
def test_a_change_that_cannot_work_is_refused_on_loading_and_at_the_table(entry, cause):
    with pytest.raises(InvalidScenario, match=cause):
        rules_of(COUNTERS, {"schedule": [{"action": "change", **entry}]})
    with pytest.raises(ForkloreError, match=cause.removeprefix("schedule.1: ")):
        Table(COUNTERS).do("change", **entry)


def test_a_start_outside_the_limits_is_refused():
    with pytest.raises(InvalidScenario, match="must be in that order"):
        rules_of(COUNTERS, {"counters.alarm.start": 7})
