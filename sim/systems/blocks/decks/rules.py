"""A card that is drawn stays out until its deck is reshuffled: by choice, or when it is empty."""

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Annotated, Any, NamedTuple

from attrs import frozen

from forklore.sim.engine.config.spelling import one_spelling
from forklore.sim.engine.kit import (
    Deck,
    Event,
    Frozen,
    FrozenMap,
    Gauge,
    OneOf,
    Refused,
    Rules,
    Step,
    Story,
    System,
    View,
    counted,
    event,
    setting,
)
from forklore.sim.systems.blocks.decks.packs import PACKS, Card, Pack


@frozen
class DeckSettings:
    name: str = setting("", "what the story calls it; by default, its key")
    cards: Pack = setting(
        "standard", '"standard", "heckadeck", a number of cards, or a list of cards', starting=True
    )


@event("deck.drawn")
class CardsTaken(Event):
    deck: str
    cards: tuple[str, ...]


@event("deck.reshuffled")
class DeckReshuffled(Event):
    deck: str
    ran_out: bool


class Piles(Frozen):
    """The cards that are `out` of each deck, and who has those of them that are `held`.

    Those left have no order until they are drawn. Both are sorted, so that worlds which differ
    only in the order of the draws are equal.
    """

    out: FrozenMap[str, tuple[str, ...]] = FrozenMap()
    held: FrozenMap[str, str] = FrozenMap()


decks = System("decks", "Decks of cards", settings=dict[str, DeckSettings], state=Piles)

DeckKey = Annotated[str, OneOf("deck", lambda rules: [*decks.settings(rules), *PACKS])]


class Stack(NamedTuple):
    """One deck on the table. It need not be declared: whatever has the same key shares its pile."""

    key: str
    pack: Pack


def stack_named(view: View | Rules, key: str) -> Stack | None:
    """One of the scenario's decks, or else "standard" or "heckadeck"."""
    declared = decks.settings(view).get(key)
    pack = declared.cards if declared else PACKS.get(key)
    return Stack(key, pack) if pack else None


def every_card(rules: Rules) -> list[tuple[str, Card]]:
    """Of the scenario's decks, each after its deck's key."""
    declared = decks.settings(rules).items()
    return [(key, card) for key, deck in declared for card in deck.cards.cards.values()]


def pile(view: View, stack: Stack) -> dict[str, Card]:
    left = stack.pack.cards.copy()
    for card in decks.state(view).out.get(stack.key, ()):
        left.pop(card, None)
    return left


def take(step: Step, stack: Stack, count: int = 1) -> tuple[str, ...]:
    """Draw so many different cards. If the deck runs out, those in hand miss the reshuffle."""
    deck = Deck(stack.key, stack.pack.ids)
    if count > len(deck.cards):
        raise Refused(f"the deck '{stack.key}' has only {counted(len(deck.cards), 'card')}")
    if count > unheld(step, stack):
        raise Refused(f"too many cards of the deck '{stack.key}' are in people's hands")
    purpose = f"draw.{stack.key}"
    hand = draw_cards(step, count, deck, pile(step, stack), purpose, step.actor)
    if len(hand) < count:
        step.emit(DeckReshuffled(stack.key, ran_out=True))
        rest = (card for card in pile(step, stack) if card not in hand)
        hand += draw_cards(step, count - len(hand), deck, rest, purpose, step.actor)
    step.emit(CardsTaken(stack.key, hand))
    return hand


def draw_cards(
    step: Step, count: int, deck: Deck, cards: Iterable[str], purpose: str, actor: str | None
) -> tuple[str, ...]:
    """So many of these cards, or all that there are. They stay put until an event moves them."""
    left, drawn = dict.fromkeys(cards), []
    for _ in range(min(count, len(left))):
        drawn.append(step.draw(deck, left, purpose, actor))
        del left[drawn[-1]]
    return tuple(drawn)


def reshuffle_deck(step: Step, stack: Stack) -> None:
    if stack.key in decks.state(step).out:
        step.emit(DeckReshuffled(stack.key, ran_out=False))


@decks.on(CardsTaken)
def _taken(piles: Piles, event: CardsTaken) -> Piles:
    return _with_out(piles, event.deck, [*piles.out.get(event.deck, ()), *event.cards])


@decks.on(DeckReshuffled)
def _reshuffled(piles: Piles, event: DeckReshuffled) -> Piles:
    return _with_out(piles, event.deck, _held(piles, event.deck))


def _with_out(piles: Piles, deck: str, cards: list[str]) -> Piles:
    out = piles.out.set(deck, tuple(sorted(cards))) if cards else piles.out.without(deck)
    return Piles(out if deck in piles.out else FrozenMap(sorted(out.items())), piles.held)


def unheld(view: View, stack: Stack) -> int:
    """How many of its cards are in nobody's hand."""
    return len(stack.pack.ids) - len(_held(decks.state(view), stack.key))


def _held(piles: Piles, deck: str) -> list[str]:
    return [card.partition("/")[2] for card in piles.held if card.startswith(f"{deck}/")]


@decks.tells(DeckReshuffled)
def _tell_reshuffle(event: DeckReshuffled, story: Story) -> str:
    declared = decks.settings(story).get(event.deck)
    name = (declared and declared.name) or event.deck.replace("_", " ")
    return f"The {name} deck {'runs out, and ' * event.ran_out}is reshuffled."


@decks.gauges
def _gauges(rules: Rules) -> Iterator[Gauge]:
    for key, deck in decks.settings(rules).items():
        yield Gauge(f"decks.{key}.left", partial(_left, Stack(key, deck.cards)), "cards to draw")


def _left(stack: Stack, view: View) -> int:
    return len(stack.pack.ids) - len(decks.state(view).out.get(stack.key, ()))


@decks.shows
def _shown(view: View) -> object:
    shown: dict[str, dict[str, object]] = {
        key: {"left": _left(Stack(key, deck.cards), view)}
        for key, deck in decks.settings(view).items()
    }
    for key, cards in decks.state(view).out.items():
        shown.setdefault(key, {})["drawn"] = ", ".join(cards)
    for card, holder in decks.state(view).held.items():
        deck, _, name = card.partition("/")
        hands: Any = shown[deck].setdefault("hands", {})
        hands[holder or "in play"] = ", ".join(filter(None, (hands.get(holder or "in play"), name)))
    return shown


@decks.respells
def _respell(table: Any, before: Mapping[str, Any]) -> None:
    cards = list(_suited(table))
    known = [card["suit"] for card in _suited(before)]
    known += (card.suit for pack in PACKS.values() for card in pack.cards.values())
    spellings = one_spelling((card["suit"] for card in cards), known)
    for card in cards:
        card["suit"] = spellings[card["suit"]]


def _suited(table: Mapping[str, Any]) -> Iterator[Any]:
    """The cards that have a suit, in settings that are yet to be checked."""
    for deck in table.values():
        cards = deck.get("cards") if isinstance(deck, dict) else None
        for card in cards if isinstance(cards, list | tuple) else ():
            if isinstance(card, dict) and isinstance(card.get("suit"), str):
                yield card
