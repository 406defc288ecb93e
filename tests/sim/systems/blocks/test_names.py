from collections import Counter
from fractions import Fraction
from string import ascii_uppercase

import pytest

from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.kit import Refused
from forklore.sim.systems.blocks.tables.events import NameMade
from forklore.sim.systems.blocks.tables.name_cards import NAME_CARDS
from forklore.sim.systems.blocks.tables.names import make_name
from support.rules import Table, exactly, only, rules_of

ELVES = """
[tables.elves]
entries = [
  { masculine = "Vin-c-ent", feminine = "Ar/w/en" },
  { masculine = "Cal·v·in", feminine = "Le--a" },
]
"""


def named(toml, cards, changes=None, **arguments):
    events = Table(toml, changes).do("name", answers=cards, **arguments)
    return only(events, NameMade)[0].name


def test_the_first_26_names_run_from_a_to_z_and_the_rest_follow_english():
    assert all(his[0] == hers[0] for his, hers in NAME_CARDS)
    initials = "".join(his[0] for his, _ in NAME_CARDS)
    assert initials[:26] == ascii_uppercase
    assert Counter(initials[26:]) == Counter("EEE" + "TAOINSHR" * 2 + "DLCUMWF")
    assert len({name for card in NAME_CARDS for name in card}) == 104


@pytest.mark.parametrize(
    ("consonants", "name"), [("second", "Alnard"), ("first", "Albard"), ("none", "Alard")]
)
def test_two_cards_make_a_name(consonants, name):
    changes = {"tables.names.consonants": consonants}
    assert named("", ["AH", "2H"], changes, gender="masculine") == name


@pytest.mark.parametrize(
    ("gender", "name"),
    [("feminine", "Lewen"), ("masculine-feminine", "Calwen"), ("feminine-masculine", "Lecent")],
)
def test_masculine_and_feminine_parts_can_be_mixed(gender, name):
    assert named(ELVES, [2, 1], table="elves", gender=gender) == name


@pytest.mark.parametrize(
    ("gender", "names"),
    [
        ("either", {"Calcent": 2, "Ara": 1, "Lewen": 1}),
        ("mixed", {"Vina": 1, "Calwen": 1, "Arvin": 1, "Lecent": 1}),
    ],
)
def test_the_gender_can_be_left_to_chance(gender, names):
    odds = exactly(Table(ELVES).world, lambda step: make_name(step, "elves", gender))
    assert odds == {name: Fraction(ways, 4) for name, ways in names.items()}


def test_one_syllable_twice_swaps_the_cards():
    table = Table("")
    table.do("name", gender="masculine", answers=["9D", "3H"])
    assert table.story()[-1] == "The 9 of diamonds and the 3 of hearts, swapped, spell Calcent."
    unswapped = {"tables.names.swap_silly": False}
    assert named("", ["9D", "3H"], unswapped, gender="masculine") == "Vinvin"


def test_a_scenario_can_call_other_names_silly():
    changes = {"tables.names.silly": ["alnard"]}
    assert named("", ["AH", "2H"], changes, gender="masculine") == "Berbert"


def test_a_name_of_one_gender_serves_both():
    changes = {"tables.names.entries": [{"feminine": "A-d-a"}, {"masculine": "Hu-g-o"}]}
    assert named("", [1, 2], changes, gender="feminine") == "Ago"


def test_names_can_share_a_deck_and_be_drawn_like_any_table():
    table = Table('[decks.fate]\n[tables.names]\ndeck = "fate"')
    assert len(only(table.do("draw", table="names"), NameMade)) == 1
    assert table["decks.fate.left"] == 50


def test_meeting_names_and_recruits_someone_who_is_then_the_target():
    table = Table('[characters.ana]\n[characters.fixer]\ncount = 0\nside = "contacts"')
    greet = [{"action": "note", "text": "{actor} greets {target}."}]
    table.do("meet", kind="fixer", actor="ana", gender="feminine", do=greet, answers=["QH", "AH"])
    assert table.story()[2:] == ["Lydela joins the contacts.", "Ana greets Lydela."]
    assert table.world.name("fixer_1") == "Lydela"


def test_only_a_table_of_names_makes_names():
    with pytest.raises(Refused, match="the table 'loot' holds no names"):
        Table('[tables.loot]\nentries = ["Gold", "Rags"]').do("name", table="loot")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"tables.elves.entries.1.masculine": "Vincent"}, 'cut "Vincent" into prefix, consonants'),
        ({"tables.elves.entries.2": "Gold"}, "each entry needs 'masculine' or 'feminine'"),
        ({"tables.elves.roll": "d2"}, "names are made from two cards"),
    ],
)
def test_mistakes_are_named(changes, cause):
    with pytest.raises(InvalidScenario, match=cause):
        rules_of(ELVES, changes)
