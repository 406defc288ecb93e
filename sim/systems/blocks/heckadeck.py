"""The Heckadeck's 160 cards, as data. It is no system: decks and games are built on it.

It has eight suits in four colours, seven more cards for each colour, and four that stand alone.
"""

from collections.abc import Iterator
from typing import NamedTuple

from forklore.sim.engine.kit import FrozenMap

COLOURS = FrozenMap(
    red=("hearts", "diamonds"),
    black=("clubs", "spades"),
    blue=("clouds", "daggers"),
    green=("acorns", "planets"),
)
SUITS = tuple(suit for suits in COLOURS.values() for suit in suits)
# House ruling: Hunters and Travelers have two suits each, taken to be those of their colour.
PAIRED_SUITS = FrozenMap(hunter=COLOURS, traveler=COLOURS)
_NUMBERS = range(12)
_COURT = ("beast", "jack", "queen", "king")


class Card(NamedTuple):
    """`id` is unique: "7-hearts", "king-clouds", "joker-red", "arrow-red-2", "crone".

    `face` is the same, except that the two of an identical pair share one: "arrow-red".
    `rank` is its first word, and `number` is None for a card that is no number.
    Jokers, Arrows and Talismans have both suits of their colour.
    """

    id: str
    face: str
    name: str
    rank: str
    suits: tuple[str, ...]
    colour: str | None = None
    number: int | None = None


def _of_suit(suit: str, colour: str) -> Iterator[Card]:
    for rank in (*_NUMBERS, *_COURT):
        face, name = f"{rank}-{suit}", f"{str(rank).title()} of {suit.title()}"
        number = rank if isinstance(rank, int) else None
        yield Card(face, face, name, str(rank), (suit,), colour, number)


def _of_colour(colour: str) -> Iterator[Card]:
    for rank in ("hunter", "traveler", "joker", "arrow", "talisman"):
        face, name = f"{rank}-{colour}", f"{colour} {rank}".title()
        ids = (f"{face}-1", f"{face}-2") if rank in ("arrow", "talisman") else (face,)
        suits = PAIRED_SUITS.get(rank, COLOURS)[colour]
        yield from (Card(card, face, name, rank, suits, colour) for card in ids)


def _every_card() -> Iterator[Card]:
    for colour, suits in COLOURS.items():
        for suit in suits:
            yield from _of_suit(suit, colour)
    for colour in COLOURS:
        yield from _of_colour(colour)
    alone = {"watcher": SUITS, "omnihedron": SUITS, "crone": (), "darkness": ()}
    yield from (Card(rank, rank, rank.title(), rank, suits) for rank, suits in alone.items())


CARDS = FrozenMap({card.id: card for card in _every_card()})
"""All 160, by id. Stored seeds depend on their order."""
