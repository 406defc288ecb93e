"""Hands: cards that characters hold, play, discard and give. A reshuffle leaves them be."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal

from forklore.sim.engine.core.actions import A_CARD
from forklore.sim.engine.core.facts import CARD, NUMBER, PERSON, TEXT, Fact, Kind, list_of
from forklore.sim.engine.kit import (
    HIDDEN,
    About,
    Actor,
    Event,
    FrozenMap,
    Outcome,
    Problem,
    Refused,
    Rules,
    Step,
    Story,
    View,
    counted,
    event,
    replace,
    suggest,
)
from forklore.sim.systems.blocks.characters.state import member, texts_by_stat
from forklore.sim.systems.blocks.decks.packs import PACKS, Card
from forklore.sim.systems.blocks.decks.rules import (
    DeckKey,
    Piles,
    decks,
    every_card,
    stack_named,
    take,
    unheld,
)

MAX_HAND = 100
IN_PLAY = ""
"""Who holds a card while it is being played, so that its own draws cannot bring it back."""

CardName = Annotated[str, A_CARD]
_CARDS = list_of(CARD)


@event("cards.moved")
class CardsMoved(Event):
    """They go `to` a character's hand, into play, or if to nobody, to their deck's discards."""

    why: Literal["taken", "played", "discarded", "given", "spent"]
    actor: Actor | None
    cards: tuple[CardName, ...]
    to: Actor | None


@decks.action("take-cards", passive=True)
def take_cards(
    step: Step,
    actor: Actor,
    deck: DeckKey,
    cards: Annotated[int, About("how many", 0, MAX_HAND)] = 1,
) -> bool:
    """Draw cards into the actor's hand. It fails if too few are left that nobody holds."""
    member(step, actor)
    stack = stack_named(step, deck)
    assert stack
    count = min(cards, unheld(step, stack))
    taken = take(step, stack, count) if count else ()
    if cards:
        step.emit(CardsMoved("taken", actor, tuple(f"{deck}/{card}" for card in taken), actor))
    return count == cards


@decks.action("play-card")
def play_card(step: Step, card: CardName, actor: Actor | None = None) -> Outcome:
    """Play a card's `do`, and discard it."""
    card = _at_hand(step, card, actor)
    step.emit(CardsMoved("played", actor, (card,), IN_PLAY))
    does = _card(step, card).does
    return step.then(does.play(step, card=card) if does else None, _spend, card=card)


@decks.stage("spend")
def _spend(step: Step, success: bool | None, card: str) -> bool:
    if decks.state(step).held.get(card) == IN_PLAY:
        step.emit(CardsMoved("spent", step.actor, (card,), None))
    return success is not False


@decks.action("discard-card", passive=True)
def discard_card(step: Step, card: CardName, actor: Actor | None = None) -> bool:
    """Put a card with its deck's discards."""
    step.emit(CardsMoved("discarded", actor, (_at_hand(step, card, actor),), None))
    return True


@decks.action("give-card", passive=True)
def give_card(step: Step, card: CardName, target: Actor, actor: Actor | None = None) -> bool:
    """Put a card into the target's hand."""
    member(step, target)
    step.emit(CardsMoved("given", actor, (_at_hand(step, card, actor),), target))
    return True


def _at_hand(view: View, name: str, actor: str | None) -> str:
    """A card that the actor holds, or that has been drawn and is nobody's. A person names it."""
    piles = decks.state(view)
    deck, _, short = name.partition("/")
    if short in piles.out.get(deck, ()):
        if (holder := piles.held.get(name, actor)) not in (actor, IN_PLAY):
            raise Refused(f"{_name(view, name)} is in {view.name(holder or '')}'s hand")
        return name
    spellings = {
        word.casefold(): one
        for one in reversed(hand(view, actor) if actor else ())
        for word in (_card(view, one).id, _card(view, one).face, _name(view, one))
    }
    if name.casefold() not in spellings:
        who = view.name(actor) if actor else "the table"
        raise Refused(f"{who} holds no card '{short or name}'{suggest(name, spellings)}")
    return spellings[name.casefold()]


def hand(view: View, actor: str) -> tuple[str, ...]:
    """In the order of their decks."""
    held = (card for card, holder in decks.state(view).held.items() if holder == actor)
    return tuple(sorted(held, key=lambda card: (card.partition("/")[0], _card(view, card).at)))


def _card(view: View, card: str) -> Card:
    deck, _, short = card.partition("/")
    stack = stack_named(view, deck)
    assert stack
    return stack.pack.cards[short]


def _name(view: View, card: str) -> str:
    return _card(view, card).spoken


@decks.on(CardsMoved)
def _moved(piles: Piles, event: CardsMoved) -> Piles:
    held = {card: holder for card, holder in piles.held.items() if card not in event.cards}
    held |= {} if event.to is None else dict.fromkeys(event.cards, event.to)
    return replace(piles, held=FrozenMap(sorted(held.items())))


@decks.hides
def _as_seen(view: View, viewer: str | None) -> Piles:
    """Others' cards are numbered by holder, so that not even their order tells of them."""
    piles = decks.state(view)
    unseen = sorted(
        (card.partition("/")[0], holder, card)
        for card, holder in piles.held.items()
        if holder not in (viewer, IN_PLAY)
    )
    masks = {card: f"{deck}/{HIDDEN}{at}" for at, (deck, _, card) in enumerate(unseen, 1)}
    out = {
        deck: tuple(
            sorted(masks.get(f"{deck}/{one}", f"/{one}").partition("/")[2] for one in cards)
        )
        for deck, cards in piles.out.items()
    }
    held = sorted((masks.get(card, card), holder) for card, holder in piles.held.items())
    return Piles(FrozenMap(out), FrozenMap(held)) if masks else piles


@decks.tells(CardsMoved)
def _tell(event: CardsMoved, story: Story) -> str | None:
    who = story.name(event.actor) if event.actor else "The table"
    if event.why == "taken":
        return f"{who} takes {counted(len(event.cards), 'card')}."
    card = _name(story, event.cards[0])
    return {
        "played": f"{who} plays {card}.",
        "discarded": f"{who} discards {card}.",
        "given": f"{who} gives a card to {story.name(event.to or '')}.",
    }.get(event.why)


@decks.facts
def _facts(rules: Rules) -> Iterator[Fact]:
    packs = [*(deck.cards for deck in decks.settings(rules).values()), *PACKS.values()]
    cards = [card for pack in packs for card in pack.cards.values()]
    suits, faces = (dict.fromkeys(getattr(one, key) for one in cards) for key in ("suit", "spoken"))
    yield Fact("hand", _CARDS, hand, "the cards that they hold", PERSON, private=True)
    for key, deck in decks.settings(rules).items():
        whole = partial(_whole, tuple(f"{key}/{card}" for card in deck.cards.ids))
        yield Fact(f"decks.{key}.cards", _CARDS, whole, "all of its cards, wherever they are")
    yield Fact("name", TEXT, _name, "what it is called", CARD, choices=faces)
    yield Fact("suit", TEXT, lambda *its: _card(*its).suit, "its suit", CARD, choices=suits)
    yield Fact("rank", NUMBER, lambda *its: _card(*its).number, "ace 1 to king 13", CARD)
    lists = texts_by_stat(card.stats for card in cards)
    for name in dict.fromkeys(name for card in cards for name in card.stats):
        kind, read = (list_of(TEXT), _texts) if name in lists else (NUMBER, _stat)
        yield Fact(
            name, kind, partial(read, name), "one of its stats", CARD, choices=lists.get(name, ())
        )


def _whole(cards: tuple[str, ...], view: View) -> tuple[str, ...]:
    return cards


def _texts(name: str, view: View, card: str) -> object:
    return tuple(found) if isinstance(found := _card(view, card).stats.get(name), tuple) else ()


def _stat(name: str, view: View, card: str) -> object:
    one = _card(view, card)
    return one.stats.get(name, one.number if name == "rank" else 0)


@decks.locals
def _knows(rules: Rules, name: str, place: str) -> Kind | None:
    return CARD if name == "card" and place.startswith(f"{decks.name}.") else None


@decks.checks
def _check(rules: Rules) -> Iterator[Problem]:
    cards = every_card(rules)
    lists = texts_by_stat(card.stats for _, card in cards)
    for key, card in cards if lists else ():
        for name in (name for name in lists if isinstance(card.stats.get(name), int)):
            cause = f"other cards have '{name}' as a list, so {card.spoken} must too"
            yield Problem(f"decks.{key}.cards", cause)
