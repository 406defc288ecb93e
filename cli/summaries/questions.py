"""A request as it is put to a person, and their reply as the rules take it."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from forklore.cli.importers.sheets.typed_text import faces_in
from forklore.cli.terminal import output
from forklore.events.errors import ForkloreError
from forklore.events.values import FrozenMap
from forklore.sim.campaign.play.session import key_of
from forklore.sim.campaign.play.typed_dice import raw_of
from forklore.sim.campaign.words import card_in_words, option_in_words, purpose_in_words
from forklore.sim.dice.dice import Dice
from forklore.sim.dice.pool_rules import die_name
from forklore.sim.dice.syntax import Faces
from forklore.sim.engine.chance import luck
from forklore.sim.engine.chance.requests import (
    Answered,
    ChanceRequest,
    ChoiceRequest,
    DealRequest,
    Deck,
    DrawRequest,
    ImpossibleAnswer,
    Request,
    RollRequest,
)
from forklore.sim.engine.core.world import View

_TRIAL_ROLLS = 32


class Question(NamedTuple):
    """`options` are in words, by the key that answers. `usual` is the one that the policy takes.

    Of `cards`, so many are wanted. `faces` are those of the die, if only one is thrown.
    """

    actor: str | None
    about: str
    asks: str
    options: Mapping[str, str] = FrozenMap()
    usual: str | None = None
    cards: int = 0
    faces: Sequence[int] = ()

    def __str__(self) -> str:
        return f"{self.about}: {self.asks}"


def question(request: Request, view: View) -> Question:
    reason = request.reason if isinstance(request, RollRequest) else None
    who = f"{view.name(request.actor)}, " if request.actor else ""
    about = reason or purpose_in_words(request.purpose, view)
    asked = partial(Question, request.actor, who + about)
    match request:
        case RollRequest(dice=dice):
            faces = dice.one_die[0] if dice.one_die else ()
            return asked(f"roll {_dice_to_throw(dice)}", faces=faces)
        case ChanceRequest(lottery=lottery):
            names = named(lottery.results, view)
            odds = {one: f"{names[one]} ({output.percent(p)})" for one, p in lottery.odds.items()}
            return asked(" or ".join(odds.values()), odds)
        case ChoiceRequest(options=options, policy=policy):
            names, usual = named(options, view), policy if isinstance(policy, str) else None
            listed = (f"[{name}]" if one == usual else name for one, name in names.items())
            return asked(" or ".join(listed), names, usual)
        case DealRequest(deck=deck, kinds=pile, size=size):
            cards = _cards(deck, pile, view)
            return asked(f"draw {size} cards" if size > 1 else "draw a card", cards, cards=size)
        case _:
            assert isinstance(request, DrawRequest)
            return asked("draw a card", _cards(request.deck, request.pile, view), cards=1)


def unused(answers: Sequence[str]) -> str:
    return f"The campaign has changed, so these answers no longer have a question: {'; '.join(answers)}."


def named(options: Sequence[str], view: View) -> dict[str, str]:
    """A name stands for a key only if it could stand for no other."""
    names = {option: option_in_words(option, view) for option in options}
    uses = Counter(word for pair in names.items() for word in set(map(str.casefold, pair)))
    return {key: name if uses[name.casefold()] == 1 else key for key, name in names.items()}


def _cards(deck: Deck, pile: Collection[str], view: View) -> dict[str, str]:
    return {card: card_in_words(card, deck.name, view) for card in deck.cards if card in pile}


def answer(text: str, request: Request, view: View) -> Answered:
    return request.given(raw_of(meant(text, request, view), request), "person")


def meant(text: str, request: Request, view: View) -> str:
    """At a table, a number is what a die shows. An option may be cut short, as y for yes."""
    match request:
        case RollRequest():
            text = _faces_meant(text)
        case ChanceRequest(lottery=lottery):
            text = _option_meant(text, lottery.results, view)
        case ChoiceRequest(options=options):
            text = _option_meant(text, options, view)
    return text


def _faces_meant(text: str) -> str:
    if text.casefold().startswith("total:"):
        return text
    faces = faces_in(text)
    if not faces or not all(re.fullmatch(r"[-+]?\d{1,16}", face) for face in faces):
        raise ImpossibleAnswer(
            f"'{text}' is no roll; type each die's face, as in 3,4", hint="or help"
        )
    return "".join(f"{face}," for face in faces)


def _option_meant(text: str, options: Sequence[str], view: View) -> str:
    if (key := key_of(text, view)) in options:
        return key
    names, typed = named(options, view), text.casefold()
    whole = [key for key, name in names.items() if name.casefold() == typed]
    begun = [
        key
        for key, name in names.items()
        if not text.isdecimal() and any(one.casefold().startswith(typed) for one in (key, name))
    ]
    return found[0] if len(found := whole or begun) == 1 else text


def _dice_to_throw(dice: Dice) -> str:
    """Nobody should have to work out that `if(0 > 0, (0)d6kh, 2d6kl)` takes 2d6."""
    if "(" not in dice.text:
        return dice.text
    try:
        hand, *others = {_thrown(dice, key) for key in range(_TRIAL_ROLLS)}
    except ForkloreError:
        return dice.text
    return f"{hand} for {dice.text}" if hand and not others else dice.text


def _thrown(dice: Dice, key: int) -> str:
    kinds: Counter[str] = Counter()
    by_luck = luck.thrower(key)

    def throw(die: int, attempt: int, sides: Faces) -> int:
        kinds[die_name(sides)] += not attempt
        return by_luck(die, attempt, sides)

    dice.roll(throw)
    return " and ".join(f"{count}{kind}" for kind, count in kinds.items())
