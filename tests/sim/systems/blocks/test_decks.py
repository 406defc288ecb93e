from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forklore import sim
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.kit import ForkloreError, Refused
from forklore.sim.systems.blocks.decks.packs import HECKADECK, STANDARD
from forklore.sim.systems.blocks.decks.rules import CardsTaken, DeckReshuffled
from support.rules import Table, after, only, rules_of

FIVE = "[decks.omens]\ncards = 5"


def drawn(events):
    return [card for taken in only(events, CardsTaken) for card in taken.cards]


def test_a_card_can_be_drawn_with_no_set_up_and_is_told_in_words():
    table = Table("[characters.ana]")
    table.do("draw", answers=["qh"])
    table.do("draw", cards="2c52", actor="ana", answers=["10S", "AC"])
    assert table.story()[1:] == [
        "Drawn: the queen of hearts.",
        "Ana draws the 10 of spades and the ace of clubs.",
    ]


@pytest.mark.parametrize(
    ("cards", "size"), [("standard", 52), ("Heckadeck", 160), (7, 7), (["Sun", "Sun", "Moon"], 3)]
)
def test_no_card_repeats_until_the_deck_is_empty(cards, size):
    table = Table(FIVE, {"decks.omens.cards": cards})
    for _ in range(size):
        table.do("draw")
    assert len(set(drawn(table.events))) == size
    assert (table["decks.omens.left"], only(table.events, DeckReshuffled)) == (0, [])
    table.do("draw")
    assert table["decks.omens.left"] == size - 1
    assert table.story()[-2] == "The omens deck runs out, and is reshuffled."


def test_a_drawn_card_is_refused_until_a_reshuffle():
    table = Table(FIVE)
    table.do("draw", answers=[3])
    with pytest.raises(ForkloreError, match="the card 3 is not in the pile"):
        table.do("draw", answers=[3])
    table.do("reshuffle", deck="omens")
    assert drawn(table.do("draw", answers=[3])) == ["3"]


@given(st.lists(st.integers(0, 5), max_size=8), st.integers(0, 99))
def test_no_card_is_made_or_lost_and_no_hand_has_one_twice(hands, seed):
    table = Table(FIVE, seed=seed)
    for count in hands:
        hand = drawn(table.do("draw", cards=count) if count else table.do("reshuffle"))
        out = table.world.slices["decks"].out.get("omens", ())
        assert len(set(hand)) == count
        assert set(hand) <= set(out) <= set("12345")
        assert len(set(out)) + table["decks.omens.left"] == 5


def test_hands_are_equally_likely_and_their_order_leaves_no_trace():
    worlds = after(Table(FIVE).world, "draw", cards=2)
    assert list(worlds.values()) == [Fraction(1, 10)] * 10


@pytest.mark.parametrize(
    ("cards", "deck"),
    [("2c5", "omens"), ("c52", "standard"), ("3C160", "heckadeck"), ("1c9", "9-card")],
)
def test_the_notation_finds_a_deck_of_that_size(cards, deck):
    assert only(Table(FIVE).do("draw", cards=cards), CardsTaken)[0].deck == deck


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"deck": "omens", "cards": "2c52"}, Refused, "'omens' has 5 cards, not 52"),
        ({"cards": 6}, Refused, "has only 5 cards"),
        ({"cards": "2d6"}, InvalidScenario, "expected a number of cards"),
        ({"cards": 0}, InvalidScenario, "a draw is of 1 to 100 cards"),
        ({"cards": "3c2"}, InvalidScenario, "the deck must have 3 to"),
        ({"deck": "omen"}, InvalidScenario, "did you mean 'omens'"),
    ],
)
def test_an_impossible_draw_is_refused(arguments, error, cause):
    with pytest.raises(error, match=cause):
        Table(FIVE).do("draw", **arguments)


@pytest.mark.parametrize(
    ("cards", "cause"),
    [
        ("standrad", "did you mean 'standard'"),
        (0, "from 1 to 100,000 cards"),
        ([], "from 1 to 100,000 cards"),
        (True, "a number of cards or a list"),
        (["Sun", "Sun", "Sun-1"], "copies of a card are numbered"),
    ],
)
def test_an_impossible_deck_is_refused(cards, cause):
    with pytest.raises(InvalidScenario, match=cause):
        rules_of(FIVE, {"decks.omens.cards": cards})


@pytest.mark.parametrize(
    ("words", "faces"),
    [
        ("qh", "QH"),
        ("Q♥", "QH"),
        ("The Queen of Hearts", "QH"),
        ("ten of s", "10S"),
        ("6S", "6S"),
        ("sixes", "6H 6D 6C 6S"),
        ("aces", "AH AD AC AS"),
        ("9C – JC", "9C 10C JC"),
        ("Q to K", "QH QD QC QS KH KD KC KS"),
    ],
)
def test_cards_are_named_as_people_name_them(words, faces):
    assert STANDARD.named(words) == faces.split()


@pytest.mark.parametrize(
    ("pack", "words", "count"),
    [
        (STANDARD, "clubs", 13),
        (STANDARD, "red", 26),
        (HECKADECK, "clouds", 16),
        (HECKADECK, "arrows", 4),
        (HECKADECK, "Red Arrow", 1),
        (HECKADECK, "0-11", 96),
        (HECKADECK, "2-acorns - 5-acorns", 4),
    ],
)
def test_groups_of_cards_have_names(pack, words, count):
    assert len(pack.named(words)) == count


def test_a_decks_cards_are_listed_wherever_they_are():
    toml = '''
    days = 2
    schedule = """
    draw(deck = "b")
    if day == last_day: counters.found = sum(c in decks.b.cards by c.rank) + 100 * decks.b.cards[2].rank
    """
    counters.found = {}
    decks = { a = { cards = 5 }, b = { cards = 3 } }
    '''
    game = sim.Scenario("decks", rules_of(toml))
    for engine in ("python", "compiled"):
        assert sim.simulate(game, runs=5, engine=engine).metrics["counters.found"].mean == 206
