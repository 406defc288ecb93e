"""Requests for rolls, cards and choices. Each is answered by luck, as given, or in every way."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from math import comb, lcm
from typing import Any, Protocol, TypeAlias

from forklore.events.errors import ForkloreError, suggest
from forklore.events.values import Frozen, FrozenMap
from forklore.sim.dice.dice import Dice, Reading
from forklore.sim.dice.roll import Roll
from forklore.sim.dice.syntax import DiceError
from forklore.sim.dice.totals import roll_totalling
from forklore.sim.engine.chance import luck
from forklore.sim.engine.chance.answers import (
    Answer,
    CardDrawn,
    CardsDealt,
    ChanceTaken,
    ChoiceMade,
    DiceRolled,
    MadeUp,
    Raw,
    Source,
)

Answered: TypeAlias = tuple[Answer, Any]
"""The event for the log, and the part of it that the rule sees."""

Weights: TypeAlias = tuple[tuple[str, int | Fraction], ...]

TOTAL = ("total",)
MANY_OPTIONS = 100
_FEW = 32


class ImpossibleAnswer(ForkloreError):
    """An answer that the dice, the pile or the options cannot give."""


class Request(Protocol):
    @property
    def actor(self) -> str | None: ...

    @property
    def purpose(self) -> str: ...

    def by_luck(self, key: int) -> Answered:
        """The answer that this keyed luck, or the policy, gives."""

    def typed(self, text: str) -> Raw:
        """An answer as a person writes it."""

    def given(self, raw: Raw, source: Source) -> Answered:
        """This answer, if it is possible."""

    def outcomes(self) -> Iterable[tuple[Any, Fraction]]:
        """Everything that the rule could see, with its chance."""


def split(text: str) -> list[str]:
    return [part.strip() for part in text.split(",") if part.strip()]


class RollRequest(Frozen):
    actor: str | None
    purpose: str
    dice: Dice
    readings: tuple[Reading, ...]
    reason: str | None = None

    def by_luck(self, key: int) -> Answered:
        if self.dice.one_die and self.readings == TOTAL:  # as most rolls are
            faces, bonus = self.dice.one_die
            face = faces[luck.below(key, len(faces))]
            total, text = face + bonus, self.dice.text
            rolled = DiceRolled(
                self.actor, self.purpose, "seed", text, total, (face,), (), (), self.reason
            )
            return rolled, (total,)
        return self._answer(self.dice.roll(luck.thrower(key)), "seed")

    def typed(self, text: str) -> Raw:
        """One number is a total. Several, or one with a comma after it, are faces."""
        numbers = text.replace(",", " ").split()
        if not numbers or not all(re.fullmatch(r"[-+]?\d{1,16}", number) for number in numbers):
            raise ImpossibleAnswer(f"'{text}' is no roll; give a total, or faces such as 3,4")
        if len(numbers) > 1 or "," in text:
            return tuple(map(int, numbers))
        try:
            faces = roll_totalling(self.dice, int(numbers[0])).faces
        except DiceError as error:
            raise ImpossibleAnswer(str(error)) from None
        return faces if self.dice.one_die else MadeUp(faces)

    def given(self, raw: Raw, source: Source) -> Answered:
        faces = [face for face in raw if isinstance(face, int)]
        if len(faces) < len(raw):
            raise ImpossibleAnswer(f"{self.dice.text} needs faces, not {raw!r}")
        try:
            return self._answer(self.dice.showing(faces), source, isinstance(raw, MadeUp))
        except DiceError as error:
            raise ImpossibleAnswer(str(error)) from None

    def outcomes(self) -> Iterable[tuple[Any, Fraction]]:
        return self.dice.odds(self.readings).items()

    def _answer(self, roll: Roll, source: Source, total_only: bool = False) -> Answered:
        total, _, faces, dropped, rerolled, _, _ = roll
        rolled = DiceRolled(
            self.actor,
            self.purpose,
            source,
            self.dice.text,
            total,
            faces,
            dropped,
            rerolled,
            self.reason,
            total_only=total_only,
        )
        return rolled, (total,) if self.readings == TOTAL else self.dice.read(roll, self.readings)


class Lottery(Frozen):
    """Named results, with their odds and their shares of the range of luck."""

    odds: FrozenMap[str, Fraction]
    results: tuple[str, ...]
    thresholds: list[int]

    def by_luck(self, key: int) -> str:
        return self.results[bisect_right(self.thresholds, luck.mix(key))]


@lru_cache(maxsize=4096)
def lottery(weights: Weights) -> Lottery:
    if any(weight < 0 for _, weight in weights) or not any(weight for _, weight in weights):
        raise ForkloreError("weights cannot be negative, and one must be above 0")
    total = sum(weight for _, weight in weights)
    odds = FrozenMap({result: Fraction(weight) / total for result, weight in weights if weight})
    scale = lcm(*(chance.denominator for chance in odds.values()))
    return Lottery(odds, tuple(odds), luck.thresholds(tuple(int(p * scale) for p in odds.values())))


def even_lottery(results: tuple[str, ...]) -> Lottery:
    """A long one is not kept: it is among a crowd, which is another crowd tomorrow."""
    return (_even_lottery if len(results) <= _FEW else _even_lottery.__wrapped__)(results)


@lru_cache(maxsize=4096)
def _even_lottery(results: tuple[str, ...]) -> Lottery:
    odds = FrozenMap(dict.fromkeys(results, Fraction(1, len(set(results)))))
    return Lottery(odds, tuple(odds), luck.thresholds((1,) * len(odds)))


class EvenOdds:
    """What `even_lottery` gives, for so many results that no table of them should be made."""

    def __init__(self, results: Sequence[str]) -> None:
        self.results = results

    @property
    def odds(self) -> FrozenMap[str, Fraction]:
        return even_lottery(tuple(self.results)).odds

    def by_luck(self, key: int) -> str:
        return self.results[int(((luck.mix(key) + 1) * len(self.results) - 1) >> 64)]


class ChanceRequest(Frozen):
    actor: str | None
    purpose: str
    lottery: Lottery

    def by_luck(self, key: int) -> Answered:
        return self._answer(self.lottery.by_luck(key), "seed")

    def typed(self, text: str) -> Raw:
        return text.strip()

    def given(self, raw: Raw, source: Source) -> Answered:
        return self._answer(_one_of(raw, self.lottery.results, "a possible result"), source)

    def outcomes(self) -> Iterable[tuple[Any, Fraction]]:
        return self.lottery.odds.items()

    def _answer(self, result: str, source: Source) -> Answered:
        return ChanceTaken(self.actor, self.purpose, source, self.lottery.odds, result), result


class ChoiceRequest(Frozen):
    """`policy` is the option that the actor's policy takes, or its odds of taking each."""

    actor: str | None
    purpose: str
    options: Sequence[str]
    policy: str | Lottery | EvenOdds

    def by_luck(self, key: int) -> Answered:
        if not isinstance(policy := self.policy, str):
            return self._answer(policy.by_luck(key), "policy")
        assert policy in self.options, f"the {self.purpose} policy chose {policy!r}, not an option"
        return self._answer(policy, "policy")

    def typed(self, text: str) -> Raw:
        return text.strip()

    def given(self, raw: Raw, source: Source) -> Answered:
        return self._answer(_one_of(raw, self.options, "one of the options"), source)

    def outcomes(self) -> Iterable[tuple[Any, Fraction]]:
        if isinstance(self.policy, str):
            return [(self.policy, Fraction(1))]
        return self.policy.odds.items()

    def _answer(self, choice: str, source: Source) -> Answered:
        if (size := len(self.options)) > MANY_OPTIONS:
            return ChoiceMade(self.actor, self.purpose, source, (choice,), choice, size), choice
        return ChoiceMade(self.actor, self.purpose, source, tuple(self.options), choice), choice


class Deck(Frozen):
    """A whole deck. Every card has a name of its own, even one of an identical pair."""

    name: str
    cards: tuple[str, ...]


@lru_cache(maxsize=16)
def copies_in(deck: Deck) -> dict[str, list[str]]:
    """Fool-1 and Fool-2 are copies of the Fool, whose name stands for either."""
    copies: dict[str, list[str]] = {}
    for card in deck.cards:
        name, _, number = card.rpartition("-")
        if name and number.isdecimal():
            copies.setdefault(name, []).append(card)
    return {name: cards for name, cards in copies.items() if cards[1:]}


class DrawRequest(Frozen):
    actor: str | None
    purpose: str
    deck: Deck
    pile: Collection[str]

    def by_luck(self, key: int) -> Answered:
        return self._answer(_hit(key, 0, self.deck, self.pile), "seed")

    def typed(self, text: str) -> Raw:
        return (text.strip(),)

    def given(self, raw: Raw, source: Source) -> Answered:
        [card] = _from_pile(raw, 1, self.deck, self.pile)
        return self._answer(card, source)

    def outcomes(self) -> Iterable[tuple[Any, Fraction]]:
        each = Fraction(1, len(self.pile))
        return [(card, each) for card in self.pile]

    def _answer(self, card: str, source: Source) -> Answered:
        return CardDrawn(self.actor, self.purpose, source, self.deck.name, card), card


class DealRequest(Frozen):
    """Several cards at once. The rule sees how many there are of each kind, not which."""

    actor: str | None
    purpose: str
    deck: Deck
    kinds: Mapping[str, str]
    size: int

    def by_luck(self, key: int) -> Answered:
        pile, cards = set(self.kinds), []
        for index in range(self.size):
            cards.append(_hit(key, index, self.deck, pile))
            pile.remove(cards[-1])
        return self._answer(tuple(cards), "seed")

    def typed(self, text: str) -> Raw:
        return tuple(split(text))

    def given(self, raw: Raw, source: Source) -> Answered:
        return self._answer(_from_pile(raw, self.size, self.deck, self.kinds), source)

    def outcomes(self) -> Iterable[tuple[Any, Fraction]]:
        hands = comb(len(self.kinds), self.size)
        for hand, ways in _hands(sorted(Counter(self.kinds.values()).items()), self.size):
            yield hand, Fraction(ways, hands)

    def _answer(self, cards: tuple[str, ...], source: Source) -> Answered:
        dealt = CardsDealt(self.actor, self.purpose, source, self.deck.name, cards)
        return dealt, tuple(sorted(self.kinds[card] for card in cards))


def _hit(key: int, index: int, deck: Deck, pile: Collection[str]) -> str:
    # Picking from the whole deck means that one changed card disturbs few later draws.
    attempt, card = 0, ""
    while (card := deck.cards[luck.below(key, len(deck.cards), index, attempt)]) not in pile:
        attempt += 1
    return card


def _hands(stock: list[tuple[str, int]], size: int) -> Iterator[tuple[tuple[str, ...], int]]:
    if not size:
        yield (), 1
    elif stock:
        kind, held = stock[0]
        for taken in range(min(held, size) + 1):
            for rest, ways in _hands(stock[1:], size - taken):
                yield (kind,) * taken + rest, ways * comb(held, taken)


def _one_of(raw: object, options: Collection[str], what: str) -> str:
    if isinstance(raw, str) and raw in options:
        return raw
    for option in options:
        if option.casefold() == str(raw).casefold():
            return option
    raise ImpossibleAnswer(f"'{raw}' is not {what}{suggest(str(raw), options)}")


def _from_pile(raw: Raw, size: int, deck: Deck, pile: Collection[str]) -> tuple[str, ...]:
    cards: tuple[str, ...] = ()
    for name in raw:
        alike = copies_in(deck).get(str(name), ()) if name not in deck.cards else ()
        free = (one for one in alike if one in pile and one not in cards and one not in raw)
        card = next(free, alike[0] if alike else name)
        cards += (_one_of(card, deck.cards, f"a card of the deck '{deck.name}'"),)
    if len(set(cards)) != size or len(cards) != size:
        raise ImpossibleAnswer(f"it takes {size} different card{'s' * (size != 1)}")
    for card in cards:
        if card not in pile:
            raise ImpossibleAnswer(f"the card {card} is not in the pile")
    return cards
