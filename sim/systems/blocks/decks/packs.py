"""What a deck is made of: the standard 52, the Heckadeck, numbered cards, or a list of names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self, cast

from attrs import frozen

from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.converter import structure
from forklore.sim.engine.config.kinds import Custom
from forklore.sim.engine.config.problems import shown
from forklore.sim.engine.kit import REQUIRED, ForkloreError, FrozenMap, Script, setting, suggest
from forklore.sim.engine.language.formulas import TextList
from forklore.sim.systems.blocks import heckadeck

MAX_CARDS = 100_000

_SUITS = {"hearts": "red", "diamonds": "red", "clubs": "black", "spades": "black"}
_RANKS = ("ace", *map(str, range(2, 11)), "jack", "queen", "king")
_HECKA_COURT = {"beast": 12, "jack": 13, "queen": 14, "king": 15}
_SYMBOLS = str.maketrans("♥♡♦♢♣♧♠♤–—", "hhddccss--", "\ufe0f")
_NUMBER_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_INITIALS = {word[0]: word for word in (*_RANKS, *_SUITS) if word.isalpha()}
_SYNONYMS = _INITIALS | {
    word + ending: str(number)
    for number, word in enumerate(_NUMBER_WORDS, 2)
    for ending in ("", "s", "es")
}


class Card(NamedTuple):
    """`id` is what a person types. Identical cards have an id each, and share a `face`."""

    id: str
    face: str
    spoken: str
    rank: str | None = None
    groups: tuple[str, ...] = ()
    suit: str = ""
    number: int = 0
    stats: Mapping[str, int | TextList] = FrozenMap()
    does: Script | None = None
    at: int = 0


@frozen
class OwnCard:
    name: str = setting(REQUIRED, "what it is called")
    copies: int = setting(1, "how many the deck has", min=1, max=MAX_CARDS)
    suit: str = setting("", "its suit, if it has one")
    stats: dict[str, int | TextList] = setting(
        {}, "a number or a list of texts; one that is not listed is 0, or empty"
    )
    do: Script = setting([], "what playing it does")


class Pack(Custom):
    """The cards of a whole deck, in order. Stored seeds depend on that order."""

    def __init__(self, data: Any, cards: Iterable[Card], own: tuple[OwnCard, ...] = ()) -> None:
        self.data = data
        self.cards = {card.id: card._replace(at=at) for at, card in enumerate(cards)}
        self._own = own
        self.ids = tuple(self.cards)
        self.faces = tuple(dict.fromkeys(card.face for card in self.cards.values()))

    @classmethod
    def of_data(cls, data: Any) -> Self:
        return cast(Self, _pack(data))

    def settle(self, place: str, binder: Binder) -> None:
        binder.settle(tuple[OwnCard, ...], self._own, place)

    def named(self, text: str) -> list[str]:
        """The faces that words stand for: "QH", "2H-5H", "2-5", "hearts", "red", "queens"."""
        if faces := self._spellings.get(_plain(text)):
            return faces
        # Cards' own names may have hyphens, so any of the first few may be the one between them.
        ends = list(map(_plain, text.translate(_SYMBOLS).replace(" to ", "-").split("-", 8)))
        for cut in range(1, len(ends)):
            if faces := self._between(" ".join(ends[:cut]), " ".join(ends[cut:])):
                return faces
        names = dict.fromkeys([*self.faces, *(g for c in self.cards.values() for g in c.groups)])
        raise ForkloreError(f"'{text}' is no card of this deck{suggest(text, names)}")

    def _between(self, first: str, last: str) -> list[str]:
        ranks, at = self._ranks, self._positions
        if first in ranks and last in ranks:
            wanted = ranks[ranks.index(first) : ranks.index(last) + 1]
            return [face for rank in wanted for face in self._spellings[rank]]
        match self._spellings.get(first), self._spellings.get(last):
            case [low], [high]:
                return list(self.faces[at[low] : at[high] + 1])
        return []

    @cached_property
    def _ranks(self) -> list[str]:
        return list(dict.fromkeys(card.rank for card in self.cards.values() if card.rank))

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {face: at for at, face in enumerate(self.faces)}

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        spellings: dict[str, list[str]] = {}
        for card in self.cards.values():
            # A number has no plural, since "6s" is the 6 of spades.
            rank = card.rank or card.face
            plural = (f"{rank}s",) if card.rank and rank.isalpha() else ()
            for word in map(_plain, (card.face, card.spoken, rank, *plural, *card.groups)):
                faces = spellings.setdefault(word, [])
                if card.face not in faces:
                    faces.append(card.face)
        return spellings


def _plain(text: str) -> str:
    words = re.split(r"[\s-]+", text.casefold().translate(_SYMBOLS).strip())
    return " ".join(_SYNONYMS.get(word, word) for word in words if word not in ("the", "of"))


def _standard() -> Iterator[Card]:
    for suit, colour in _SUITS.items():
        for number, rank in enumerate(_RANKS, 1):
            short = f"{rank if rank.isdecimal() else rank[0]}{suit[0]}".upper()
            spoken = f"the {rank} of {suit}"
            yield Card(short, short, spoken, rank, (suit, colour), suit, number)


def _heckadeck() -> Iterator[Card]:
    for card in heckadeck.CARDS.values():
        # In a table, "hearts" means that suit's own sixteen cards.
        suit = card.suits if len(card.suits) == 1 else ()
        groups = (*suit, card.colour) if card.colour else ()
        number = card.number or _HECKA_COURT.get(card.rank, 0)
        yield Card(card.id, card.face, f"the {card.name}", card.rank, groups, "".join(suit), number)


STANDARD = Pack("standard", _standard())
HECKADECK = Pack("heckadeck", _heckadeck())
PACKS = {"standard": STANDARD, "heckadeck": HECKADECK}


def pack_of_size(size: int) -> Pack:
    """52 cards are the standard deck, and 160 the Heckadeck. Any others are numbered."""
    return next((pack for pack in PACKS.values() if len(pack.ids) == size), None) or numbered(size)


@lru_cache(maxsize=64)
def numbered(size: int) -> Pack:
    return Pack(size, (Card(str(n), str(n), f"card {n}", number=n) for n in range(1, size + 1)))


def _listed(own: tuple[OwnCard, ...]) -> Iterator[Card]:
    every = [(one.name.strip(), one) for one in own for _ in range(one.copies)]
    copies, seen = Counter(name for name, _ in every), Counter[str]()
    for name, one in every:
        seen[name] += 1
        key = f"{name}-{seen[name]}" if copies[name] > 1 else name
        groups = (one.suit,) * bool(one.suit)
        yield Card(key, name, name, None, groups, one.suit, 0, one.stats, one.do)


def _pack(data: Any) -> Pack:
    if isinstance(data, str):
        if data.casefold() not in PACKS:
            raise ForkloreError(f"there is no deck called {shown(data)}{suggest(data, PACKS)}")
        return PACKS[data.casefold()]
    is_list = isinstance(data, list | tuple) and all(map(_is_a_card, data))
    if not is_list and type(data) is not int:
        wanted = '"standard", "heckadeck", a number of cards or a list of their names'
        raise ForkloreError(f"expected {wanted}, found {shown(data)}")
    tables = [{"name": one} if isinstance(one, str) else one for one in data] if is_list else []
    own = structure(tuple[OwnCard, ...], tables)
    size = sum(one.copies for one in own) if is_list else data
    if not 1 <= size <= MAX_CARDS:
        raise ForkloreError(f"a deck has from 1 to {MAX_CARDS:,} cards, not {size:,}")
    pack = Pack(data, _listed(own), own) if is_list else pack_of_size(size)
    if len(pack.ids) < size:
        raise ForkloreError("copies of a card are numbered (Fool-1), so no other can be named so")
    return pack


def _is_a_card(data: object) -> bool:
    return isinstance(data, Mapping) or (isinstance(data, str) and bool(data.strip()))
