from collections import Counter
from fractions import Fraction

import icepool
import pytest

from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.kit import Refused
from forklore.sim.systems.blocks.tables.events import TableRead
from forklore.sim.systems.blocks.tables.rules import draw
from support.rules import Table, exactly, only, rules_of

TROUBLE = """
[characters.ana]
[counters.heat]
[decks.fate]

[tables.trouble]
deck = "fate"
entries = [
  { on = "QH, aces", text = "{actor} is seen.", success = false, do = [
    { action = "repeat", times = 2, do = [{ action = "change", counter = "heat", by = 1 }] },
  ] },
  { on = "hearts", text = "A friend calls.", success = true },
  { on = "rest" },
]

[tables.weather]
name = "The sky"
deck = "fate"
entries = [{ weight = 51, text = "Rain." }, "Sun."]
"""


def table_of(**settings):
    return Table("", {"tables.t": settings})


def odds(table, key="t"):
    """The chance of each entry, by its number."""

    def rule(step):
        draw(step, table=key)
        return only(step.events, TableRead)[0].entry

    return exactly(table.world, rule)


def test_a_card_goes_to_the_first_entry_that_names_it():
    shares = {1: Fraction(5, 52), 2: Fraction(11, 52), 3: Fraction(36, 52)}
    assert odds(Table(TROUBLE), "trouble") == shares


def test_entries_that_name_no_cards_take_them_in_order():
    table = Table(TROUBLE)
    table.do("draw", table="weather", cards=2, answers=["QS", "KS"])
    assert table.story()[1:] == [
        "The sky (the queen of spades): Rain.",
        "The sky (the king of spades): Sun.",
    ]


def test_one_deck_feeds_several_tables():
    table = Table(TROUBLE)
    table.do("draw", table="trouble", answers=["KS"])
    assert odds(table, "weather") == {1: 1}
    assert table["tables.weather.left"] == table["decks.fate.left"] == 51
    table.do("reshuffle", table="weather")
    assert table["tables.trouble.left"] == 52


def test_each_entry_is_played_to_its_end_before_the_next():
    table = Table(TROUBLE)
    table.do("draw", table="trouble", cards="3c52", actor="ana", answers=["QH", "2C", "2H"])
    assert table.story()[1:] == [
        "Trouble (the queen of hearts): Ana is seen.",
        "Heat rises from 0 to 1.",
        "Heat rises from 1 to 2.",
        "Trouble (the 2 of hearts): A friend calls.",
    ]


@pytest.mark.parametrize(("card", "last"), [("2H", "yes"), ("AS", "no")])
def test_an_entry_can_succeed_or_fail(card, last):
    table = Table(TROUBLE)
    yes, no = ([{"action": "note", "text": text}] for text in ("yes", "no"))
    table.do("draw", table="trouble", on_success=yes, on_failure=no, answers=[card])
    assert table.story()[-1] == last


@pytest.mark.parametrize(("size", "card"), [(3, "1"), (52, "AH"), (152, "0-hearts")])
def test_a_table_with_no_deck_gets_one_that_fits(size, card):
    table = table_of(entries=[f"Entry {number}" for number in range(1, size + 1)])
    assert only(table.do("draw", answers=[card]), TableRead)[0].text == "Entry 1"
    assert 1 not in odds(table)


@pytest.mark.parametrize(("cards", "entries_read"), [(2, 2), ("2c52", 2), ("2c6", 0)])
def test_a_draw_is_for_the_only_table_if_it_fits(cards, entries_read):
    events = table_of(entries=[{"on": "rest"}]).do("draw", cards=cards)
    assert len(only(events, TableRead)) == entries_read


def test_the_heckadecks_identical_pairs_share_an_entry():
    chances = Counter(odds(table_of(deck="heckadeck", entries=["x"] * 152)).values())
    assert chances == {Fraction(1, 160): 144, Fraction(2, 160): 8}


def test_a_weighted_table_can_repeat():
    table = table_of(entries=[{"weight": 3, "text": "Rain."}, "Sun."])
    table.do("draw", answers=[2])
    assert odds(table) == {1: Fraction(3, 4), 2: Fraction(1, 4)}
    assert table.story()[-1] == "T: Sun."
    with pytest.raises(Refused, match="is not read with cards"):
        table.do("reshuffle")


def test_a_rolled_table_has_the_odds_of_its_dice():
    entries = [{"on": "2-4"}, {"weight": 2}, {"on": "rest"}, {"on": [7, "11+"]}]
    expected = (2 @ icepool.d6).map(
        lambda total: 1 if total < 5 else 2 if total < 7 else 4 if total in (7, 11, 12) else 3
    )
    chances = {entry: expected.probability(entry) for entry in expected.outcomes()}
    assert odds(table_of(roll="2d6", entries=entries)) == chances


def test_percentile_tables_may_end_in_00():
    assert odds(table_of(roll="d%", entries=[{"on": "01-95"}, {"on": "96–00"}]))[2] == Fraction(
        1, 20
    )


D66 = [f"{tens}{ones}" for tens in "123456" for ones in "123456"]


@pytest.mark.parametrize(
    "settings",
    [
        {"roll": "d66", "entries": [{"on": on} for on in D66]},
        {"roll": "1D66", "entries": ["x"] * 36},
        {"entries": [{"on": on} for on in D66]},
    ],
)
def test_rows_from_11_to_66_are_read_with_two_d6(settings):
    assert odds(table_of(**settings)) == dict.fromkeys(range(1, 37), Fraction(1, 36))


def test_a_d66_table_may_have_spans_and_one_from_1_to_66_keeps_its_die():
    digits = table_of(roll="d66", entries=[{"on": "11-23"}, {"on": "24-56"}, {"on": "61+"}])
    assert odds(digits) == {1: Fraction(9, 36), 2: Fraction(21, 36), 3: Fraction(6, 36)}
    for first, chance in (("1-11", Fraction(11, 66)), ("rest", Fraction(1, 36))):
        assert odds(table_of(roll="d66", entries=[{"on": first}, {"on": "12-66"}]))[1] == chance


def test_a_modified_roll_beyond_the_table_counts_as_its_end():
    table = table_of(roll="1d4 + day", entries=["a", "b", "c"])
    assert odds(table) == {2: Fraction(1, 4), 3: Fraction(3, 4)}
    table.do("draw", answers=[5])
    assert table.story()[-1] == "T (rolled 5): c"


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({}, "a table needs 'entries'"),
        ({"file": "t.csv"}, "read only as a scenario is loaded"),
        ({"column": "Sky", "entries": ["x"]}, "so it needs 'file'"),
        ({"deck": "standard", "entries": ["x"] * 51}, "cover 51 cards.*needs 52; add KS, or"),
        ({"deck": "heckadeck", "entries": ["x"] * 160}, "cover 160 cards, and its deck needs 152$"),
        ({"deck": "tarot", "entries": ["x"]}, "there is no deck 'tarot'"),
        ({"entries": [{"on": "harts"}]}, r"entries\.1\.on: .*did you mean 'hearts'"),
        ({"entries": [{"on": "red"}, {"on": "QH"}]}, "'QH' has an earlier entry already"),
        ({"entries": [{"on": "rest"}] * 2}, "only one entry can be on the 'rest'"),
        ({"entries": [{"on": "QH", "weight": 2}]}, "give 'on' or 'weight'"),
        ({"entries": [{"txt": "x"}]}, "did you mean 'text'"),
        ({"roll": "d6", "deck": "standard", "entries": ["x"]}, "give 'deck' or 'roll'"),
        ({"roll": "d6", "entries": ["x"] * 5}, "d6 can roll 6, which has no entry"),
        ({"roll": "d6", "entries": [{"on": "6-1"}]}, "'6-1' is no roll"),
        ({"roll": "d6", "entries": [{"on": "1-6"}, {"on": 6}]}, "'6' has an earlier entry already"),
        ({"roll": "d66", "entries": [{"on": "11-33"}, {"on": "35-66"}]}, "can roll 34, which has"),
        ({"roll": "2d6", "entries": ["x"] * 11}, "2d6 can roll 12, which has no entry"),
    ],
)
def test_mistakes_are_named(settings, cause):
    with pytest.raises(InvalidScenario, match=cause):
        rules_of("", {"tables.t": settings})
