import pytest

from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.kit import DayReset, Refused
from forklore.sim.systems.blocks.basics.rules import NoteMade
from forklore.sim.systems.blocks.characters.state import members, standing
from support.rules import Table, only, rules_of

CAST = """
[characters.ana]
name = "Ana Reyes"
level = 3
stats = { prowl = 2 }

[characters.goblin]
side = "horde"
count = 2

[[schedule]]
action = "chance"
odds = 1
group = "horde"
on_success = [{ action = "note", text = "{actor} prowls." }]
"""


@pytest.fixture
def table():
    return Table(CAST)


def prowlers(events):
    return [note.actor for note in only(events, NoteMade)]


def test_each_day_ends_with_a_reset(table):
    events = table.play_days(3)
    assert only(events, DayReset) == [DayReset(1), DayReset(2), DayReset(3)]
    assert events[-1] == DayReset(3)


def test_a_character_has_a_level_and_stats(table):
    assert (table["characters.ana.level"], table["characters.ana.prowl"]) == (3, 2)
    assert (table["characters.goblin_1.level"], table["characters.goblin_1.prowl"]) == (1, 0)


@pytest.mark.parametrize(
    ("group", "who"),
    [
        ("ana", ["ana"]),
        ("players", ["ana"]),
        ("goblin", ["goblin_1", "goblin_2"]),
        ("horde", ["goblin_1", "goblin_2"]),
    ],
)
def test_a_group_is_a_character_a_kind_or_a_side(table, group, who):
    assert members(table.world, group) == who


def test_levels_are_gained(table):
    table.do("level-up", actor="ana")
    table.do("level-up", actor="ana", by=2)
    assert table["characters.ana.level"] == 6


def test_a_recruit_takes_a_new_number_and_joins_in(table):
    table.do("kill", actor="goblin_2")
    table.do("recruit", kind="goblin")
    assert prowlers(table.play_days()) == ["goblin_1", "goblin_3"]


def test_someone_put_out_for_days_is_back_after_them(table):
    table.do("put-out", actor="goblin_1", days=2)
    assert [len(prowlers(table.play_days())) for _ in range(3)] == [1, 1, 2]


def test_someone_put_out_with_no_term_waits_for_help(table):
    table.do("put-out", actor="ana")
    table.play_days(3)
    with pytest.raises(Refused, match="Ana Reyes is out of action"):
        table.do("roll", actor="ana", expression="d6")
    table.do("recover", actor="ana")
    assert standing(table.world, "players") == ["ana"]


def test_one_who_dies_while_out_does_not_recover(table):
    table.do("put-out", actor="ana", days=1)
    table.do("kill", actor="ana")
    table.play_days(2)
    assert not table["characters.ana.alive"]


@pytest.mark.parametrize(("fate", "alive"), [("put-out", 2), ("retire", 2), ("kill", 1)])
def test_sides_count_their_heads(table, fate, alive):
    table.do(fate, actor="goblin_1")
    assert [table[f"sides.horde.{name}"] for name in ("size", "alive", "standing")] == [2, alive, 1]


@pytest.mark.parametrize(("fate", "status"), [("kill", "dead"), ("retire", "retired")])
@pytest.mark.parametrize("action", ["level-up", "put-out", "recover", "retire"])
def test_the_dead_and_the_retired_are_gone_for_good(table, fate, status, action):
    table.do(fate, actor="ana")
    with pytest.raises(Refused, match=f"Ana Reyes is {status}"):
        table.do(action, actor="ana")


def test_nobody_dies_twice_or_recovers_from_nothing(table):
    with pytest.raises(Refused, match="not out of action"):
        table.do("recover", actor="ana")
    table.do("kill", actor="ana")
    with pytest.raises(Refused, match="dead already"):
        table.do("kill", actor="ana")


def test_the_story_names_them(table):
    table.do("recruit", kind="goblin", name="Snik")
    table.do("level-up", actor="goblin_3")
    table.do("put-out", actor="ana", days=2)
    table.do("recover", actor="ana")
    table.do("kill", actor="goblin_1")
    table.do("retire", actor="ana")
    assert table.story()[1:] == [
        "Snik joins the horde.",
        "Snik reaches level 2.",
        "Ana Reyes is out of action until day 3.",
        "Ana Reyes is back in action.",
        "Goblin 1 dies.",
        "Ana Reyes retires.",
    ]


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ("[characters.goblin_7]", "belongs to one of the kind 'goblin'"),
        ("[characters.target]", "cannot name a character"),
        ('[characters.bo]\nside = "ana"', "name the side apart"),
        ("[characters.bo]\nknuckles_stand_on = 15", r"needs the table \[knuckles\]"),
    ],
)
def test_a_muddled_cast_is_refused(more, cause):
    with pytest.raises(InvalidScenario, match=cause):
        rules_of(CAST + more)
