from collections import Counter

from forklore.sim.systems.blocks.heckadeck import CARDS, COLOURS, SUITS


def test_there_are_160_cards_with_152_faces():
    assert len(CARDS) == 160
    faces = {card.face: card.name for card in CARDS.values()}
    assert len(set(faces.values())) == len(faces) == 152


def test_only_arrows_and_talismans_come_in_pairs():
    copies = Counter(card.face for card in CARDS.values())
    pairs = {f"{rank}-{colour}" for rank in ("arrow", "talisman") for colour in COLOURS}
    assert {face for face, count in copies.items() if count == 2} == pairs


def test_each_suit_has_twelve_numbers_and_four_characters():
    assert len(SUITS) == 8
    for suit in SUITS:
        cards = [card for card in CARDS.values() if card.suits == (suit,)]
        assert [card.number for card in cards[:12]] == list(range(12))
        assert [card.rank for card in cards[12:]] == ["beast", "jack", "queen", "king"]


def test_the_other_cards_have_two_suits_or_all_or_none():
    assert CARDS["hunter-blue"].suits == CARDS["arrow-blue-2"].suits == ("clouds", "daggers")
    assert CARDS["watcher"].suits == CARDS["omnihedron"].suits == SUITS
    assert CARDS["crone"].suits == CARDS["darkness"].suits == ()
