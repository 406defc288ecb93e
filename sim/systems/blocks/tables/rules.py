"""Drawing cards, reading tables with them, and playing the entries that come up."""

import re
from collections.abc import Collection
from typing import Annotated, Any, NamedTuple

from forklore.sim.engine.config.kinds import Custom
from forklore.sim.engine.config.problems import shown
from forklore.sim.engine.core.facts import CARD, Kind, list_of
from forklore.sim.engine.kit import (
    About,
    Actor,
    Outcome,
    Refused,
    Rules,
    Step,
    View,
    counted,
    keep_outcome,
)
from forklore.sim.systems.blocks.decks.hands import MAX_HAND
from forklore.sim.systems.blocks.decks.packs import MAX_CARDS, STANDARD, pack_of_size
from forklore.sim.systems.blocks.decks.rules import (
    DeckKey,
    Stack,
    decks,
    reshuffle_deck,
    stack_named,
    take,
)
from forklore.sim.systems.blocks.tables.events import HandShown, TableRead
from forklore.sim.systems.blocks.tables.layouts import ByCard, ByRoll, ByWeight, LaidOut, laid_out
from forklore.sim.systems.blocks.tables.names import make_name
from forklore.sim.systems.blocks.tables.settings import TableKey, tables

_NOTATION = re.compile(r"\s*(\d{0,9})\s*(?:c\s*(\d{1,9}))?\s*", re.IGNORECASE)


class Hand(Custom):
    """How many cards: 2, or "2c52" for two from a deck of 52."""

    def __init__(self, data: Any) -> None:
        found = _NOTATION.fullmatch(str(data)) if type(data) in (int, str) else None
        if not found or not any(found.groups()):
            cause = f'expected a number of cards, or "2c52" for two of 52, found {shown(data)}'
            raise ValueError(cause)
        count, out_of = int(found[1] or 1), int(found[2]) if found[2] else None
        if not 1 <= count <= MAX_HAND:
            raise ValueError(f"a draw is of 1 to {MAX_HAND} cards, not {count:,}")
        if out_of is not None and not count <= out_of <= MAX_CARDS:
            raise ValueError(f"the deck must have {count} to {MAX_CARDS:,} cards")
        self.data, self.count, self.out_of = data, count, out_of


class Landing(NamedTuple):
    """The position of an entry, and in words what led to it."""

    at: int
    by: str | None


@tables.action("draw")
def draw(
    step: Step,
    table: Annotated[TableKey | None, About("the table to read")] = None,
    deck: Annotated[DeckKey | None, About("with no table, the deck to draw from")] = None,
    cards: Annotated[Hand | None, About('how many: 2, or "2c52" for two of 52')] = None,
    actor: Actor | None = None,
) -> Outcome:
    """Draw cards, or draw or roll on a table and play the entry that comes up."""
    count, out_of = (cards.count, cards.out_of) if cards else (1, None)
    source = source_of(step, table, deck, out_of)
    if isinstance(source, Stack):
        hand = take(step, source, count)
        step.emit(HandShown(actor, tuple(source.pack.cards[card].spoken for card in hand)))
        drawn = tuple(f"{source.key}/{card}" for card in hand)
        step.returned = drawn if cards else drawn[0]
        return None
    if source.rows[0].is_name:
        make_name(step, source.key)
        return None
    outcome: Outcome = None
    for at, by in _land(step, source, count):
        outcome = step.then(outcome, _play_entry, table=source.key, at=at, by=by)
    return outcome


@tables.returns("draw")
def _drawn(rules: Rules, given: Collection[str]) -> Kind | None:
    """From a deck, a script gets the card, or the list of `cards`. A table succeeds or fails."""
    if "table" in given or ("deck" not in given and len(tables.settings(rules)) == 1):
        return None
    return list_of(CARD) if "cards" in given else CARD


@tables.action("reshuffle")
def reshuffle(
    step: Step,
    table: Annotated[TableKey | None, About("the table whose deck it is")] = None,
    deck: DeckKey | None = None,
) -> None:
    """Put every drawn card back into its deck."""
    reshuffle_deck(step, stack_of(source_of(step, table, deck, None)))


def _land(step: Step, laid: LaidOut, count: int) -> list[Landing]:
    purpose = f"draw.{laid.key}"
    match laid.layout:
        case ByCard(stack, at):
            cards = [stack.pack.cards[card] for card in take(step, stack, count)]
            return [Landing(at[card.face], card.spoken) for card in cards]
        case ByWeight(weights):
            numbers = [step.pick(weights, purpose, step.actor) for _ in range(count)]
            return [Landing(int(number) - 1, None) for number in numbers]
        case ByRoll() as layout:
            totals = [step.roll(layout.roll, purpose, step.actor) for _ in range(count)]
            return [Landing(layout.at(total), f"rolled {total}") for total in totals]


@tables.stage("entry")
def _play_entry(step: Step, _: bool | None, table: str, at: int, by: str | None) -> Outcome:
    rows = laid_out(step.rules, table).rows
    if at >= len(rows):
        return None  # a fork shortened the table while an earlier entry was being played
    entry = rows[at]
    step.emit(TableRead(table, step.actor, at + 1, by, entry.text.filled(step)))
    played = entry.do.play(step)
    if entry.success is None:
        return played
    return step.then(played, keep_outcome, outcome=entry.success)


def source_of(
    step: View | Rules, table: str | None, deck: str | None, size: int | None
) -> LaidOut | Stack:
    if table and deck:
        raise Refused("give 'table' or 'deck', not both: a table knows its own deck")
    named = laid_out(step.rules, table) if table else stack_named(step, deck) if deck else None
    source = named or _obvious_source(step, size)
    if size and size != (held := len(stack_of(source).pack.ids)):
        raise Refused(f"'{source.key}' has {counted(held, 'card')}, not {size:,}")
    return source


def _obvious_source(step: View | Rules, size: int | None) -> LaidOut | Stack:
    """The first that fits of the scenario's only table, its decks, and a plain deck."""
    if len(tables.settings(step)) == 1:
        only = laid_out(step.rules, *tables.settings(step))
        held = len(only.layout.stack.pack.ids) if isinstance(only.layout, ByCard) else None
        if size in (None, held):
            return only
    for key, deck in decks.settings(step).items():
        if size in (None, len(deck.cards.ids)):
            return Stack(key, deck.cards)
    pack = pack_of_size(size) if size else STANDARD
    return Stack(pack.data if isinstance(pack.data, str) else f"{size}-card", pack)


def stack_of(source: LaidOut | Stack) -> Stack:
    if isinstance(source, Stack):
        return source
    if not isinstance(source.layout, ByCard):
        raise Refused(f"the table '{source.key}' is not read with cards")
    return source.layout.stack
