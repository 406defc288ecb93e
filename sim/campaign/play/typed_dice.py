"""The dice, cards and choices that a person typed, and the requests that they answer."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

from forklore.events.errors import ForkloreError
from forklore.sim.dice.syntax import DiceError, Faces
from forklore.sim.engine.chance.answers import Raw, Source
from forklore.sim.engine.chance.dealer import Key
from forklore.sim.engine.chance.requests import (
    TOTAL,
    Answered,
    ChanceRequest,
    ChoiceRequest,
    DealRequest,
    Deck,
    DrawRequest,
    ImpossibleAnswer,
    Request,
    RollRequest,
    copies_in,
)

CHOICE = "choice:"
"""It marks what can only be a choice, as in `choice:10`, where a bare 10 is first a die."""

_NUMBER = re.compile(r"-?\d{1,8}")
_TOTAL = re.compile(r"total: *(-?\d{1,16})", re.IGNORECASE)
_FACES = re.compile(r"faces?:(.*)", re.IGNORECASE)
_LONGEST_NAME = 30  # words
_FILLERS = ("the", "of")
_INITIALS = {
    word: word[0]
    for word in ("ace", "jack", "queen", "king", "hearts", "diamonds", "clubs", "spades")
}


class TypedDice:
    """What came up, in order. Each request takes the next words if they are of its kind.

    A name may take several words of one phrase. `spare` says how many bare numbers no die or
    card has a use for, and only so many go to choices.
    """

    def __init__(self, phrases: Iterable[str], source: Source, spare: Callable[[], int]) -> None:
        self._left = deque(words for phrase in phrases if (words := phrase.split()))
        self._source = source
        self._spare = spare
        self.numbers_chosen: list[tuple[str, str]] = []
        """Each bare number that went to a choice, with the choice's purpose."""

    @property
    def left(self) -> list[str]:
        return [" ".join(words) for words in self._left]

    def answer(self, key: Key, request: Request) -> Answered | None:
        raw: Raw | None = None
        match request:
            case RollRequest() if self._has_face():
                raw = self._faces(request)
            case RollRequest() if total := self._take(_total_meant):
                raw = faces_totalling(total, request)
            case ChoiceRequest():
                raw = self._choice(request)
            case ChanceRequest(lottery=odds):
                raw = self._take(lambda text: _option_meant(text, odds.results))
            case DrawRequest(deck=deck):
                raw = self.cards(deck, 1)
            case DealRequest(deck=deck, size=size):
                raw = self.cards(deck, size)
        return request.given(raw, self._source) if raw else None

    def cards(self, deck: Deck, most: int) -> tuple[str, ...]:
        cards: list[str] = []
        while len(cards) < most and (card := self._take(lambda text: _card_meant(text, deck))):
            cards.append(card)
        return tuple(cards)

    def _choice(self, request: ChoiceRequest) -> str | None:
        def meant(text: str) -> str | None:
            option = _option_meant(unmarked(text), request.options)
            if option and _NUMBER.fullmatch(text):
                if not self._has_face() or len(self.numbers_chosen) >= self._spare():
                    return None
                self.numbers_chosen.append((option, request.purpose))
            return option

        return self._take(meant)

    def _has_face(self) -> bool:
        """The 7 of hearts is no face."""
        words = [word.casefold() for word in self._left[0][:2]] if self._left else []
        return bool(words and _NUMBER.fullmatch(words[0])) and "of" not in words

    def _faces(self, request: RollRequest) -> tuple[int, ...]:
        def throw(die: int, attempt: int, sides: Faces) -> int:
            if not self._has_face():
                raise DiceError(
                    "it needs more faces than were given; give each die's, as in 3,4, "
                    "or only the total, as in total:7"
                )
            face = int(self._left[0][0])
            self._drop(1)
            return face

        try:
            return request.dice.roll(throw).faces
        except ForkloreError as error:
            raise ImpossibleAnswer(str(error)) from None

    def _take(self, meant: Callable[[str], str | None]) -> str | None:
        """Whatever the most words that come next stand for."""
        words = self._left[0][:_LONGEST_NAME] if self._left else []
        for count in range(len(words), 0, -1):
            if found := meant(" ".join(words[:count])):
                self._drop(count)
                return found
        return None

    def _drop(self, words: int) -> None:
        del self._left[0][:words]
        if not self._left[0]:
            self._left.popleft()


def _total_meant(text: str) -> str | None:
    return found[1] if (found := _TOTAL.fullmatch(text)) else None


def faces_totalling(total: str, request: RollRequest) -> Raw:
    """Made-up faces must decide nothing, so it is refused if the rule reads more than a total tells."""
    faces = request.typed(total)
    if request.readings != TOTAL:
        try:
            ways = sum(
                seen[0] == int(total) for seen in request.dice.odds(TOTAL + request.readings)
            )
        except DiceError:
            ways = 0
        if ways != 1:
            raise ImpossibleAnswer(
                f"this rule reads the faces of {request.dice.text}, and a total of {total} "
                "does not tell them; give each die's, as in 3,4"
            )
    return faces


def unmarked(text: str) -> str:
    return text[len(CHOICE) :].strip() if text.casefold().startswith(CHOICE) else text


def raw_of(text: str, request: Request) -> Raw:
    """Text that is all meant for one request. What names nothing is left for it to refuse."""
    if isinstance(request, DrawRequest | DealRequest):
        if text in request.deck.cards:
            return (text,)
        typed = TypedDice(text.split(","), "person", lambda: 0)
        cards = typed.cards(request.deck, len(text))
        if not typed.left:
            return cards
    elif not isinstance(request, ChoiceRequest | ChanceRequest):  # a roll, or an imported one
        if total := _total_meant(text):
            return (
                faces_totalling(total, request)
                if isinstance(request, RollRequest)
                else request.typed(total)
            )
        if faces := _FACES.fullmatch(text):
            return request.typed(f"{faces[1]},")
    return request.typed(unmarked(text) if isinstance(request, ChoiceRequest) else text)


def _option_meant(text: str, options: Sequence[str]) -> str | None:
    if text in options:
        return text
    alike = (one for one in options if one.casefold().split() == text.casefold().split())
    return next(alike, None)


def _card_meant(text: str, deck: Deck) -> str | None:
    """The story says "the queen of hearts" and "the Red Joker", for QH and joker-red."""
    if (card := _option_meant(text, deck.cards)) or _NUMBER.fullmatch(text):
        return card
    if text.casefold().split()[-1] in _FILLERS:  # it belongs to the next card
        return None
    words = _card_words(text)
    for order in (words, words[::-1]):
        if alike := _cards_by_words(deck).get(_spelt(order)):
            return alike[0] if len(alike) == 1 else None
    return None


@lru_cache(maxsize=16)
def _cards_by_words(deck: Deck) -> dict[str, list[str]]:
    cards: dict[str, list[str]] = {}
    for card in (*deck.cards, *copies_in(deck).keys() - deck.cards):
        if words := _card_words(card):
            cards.setdefault(_spelt(words), []).append(card)
    return cards


def _card_words(card: str) -> list[str]:
    words = re.findall(r"\d+|[^\W\d]+", card.casefold())
    return [_INITIALS.get(word, word) for word in words if word not in _FILLERS]


def _spelt(words: list[str]) -> str:
    """Letters run together, so that "q h" is "qh". Numbers stay apart."""
    return "".join(f" {word} " if word.isdecimal() else word for word in words)
