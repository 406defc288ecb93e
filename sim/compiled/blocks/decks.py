"""Decks and hands. A deck's cards are numbered when it is first used."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any

from forklore.sim.compiled.lowering.calls import ActionCall
from forklore.sim.compiled.lowering.entries import unit_of
from forklore.sim.compiled.lowering.events import Words, declare, emit
from forklore.sim.compiled.lowering.program import NotCompiled, Program
from forklore.sim.compiled.lowering.values.expressions import make_list
from forklore.sim.compiled.lowering.values.lookups import TextLists
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import CARD, PERSON, TEXT, Fact, member_of
from forklore.sim.engine.core.world import World
from forklore.sim.systems.blocks.decks import decks
from forklore.sim.systems.blocks.decks.hands import IN_PLAY, CardsMoved
from forklore.sim.systems.blocks.decks.packs import Card
from forklore.sim.systems.blocks.decks.rules import CardsTaken, DeckReshuffled, Stack, stack_named


def register(program: Program) -> None:
    rules = program.rules
    for key, deck in decks.settings(rules).items():
        left = f"cards_left[{number_of(program, Stack(key, deck.cards))}]"
        program.facts[None, f"decks.{fold(key)}.left"] = left.format
        program.facts[None, f"decks.{fold(key)}.cards"] = partial(_whole, program, key)
        program.layouts[f"{decks.name}.{key}"] = {"card": 1}
    program.facts[PERSON, "hand"] = lambda owner: program.let(f"hand({owner})")
    for (of, name), fact in rules.names.facts.items():
        if of == CARD and member_of(fact.kind):
            program.facts[of, name] = TextLists(
                program, fact.choices, partial(_of_each, program, fact, ())
            )
        elif of == CARD:
            program.facts[of, name] = partial(_of_card, program, fact)
    stacks: dict[str, Stack] = program.stacks
    program.tables["first_card"] = lambda: [
        *accumulate((len(one.pack.ids) for one in stacks.values()), initial=1)
    ]
    program.tables["in_hand_order"] = partial(_in_hand_order, program)
    program.state |= {
        "is_out": partial(_is_out, program),
        "holder": partial(_holders, program),
        "cards_left": lambda world: [
            len(one.pack.ids) - len(decks.state(world).out.get(key, ()))
            for key, one in stacks.items()
        ],
    }
    program.actions |= {(decks.name, name): lower for name, lower in _ACTIONS.items()}
    declare(program, CardsMoved, "why", "actor", "cards", "to")
    declare(program, CardsTaken, "deck")
    declare(program, DeckReshuffled, "deck", "ran_out")


def number_of(program: Program, stack: Stack) -> int:
    if stack.key not in program.stacks:
        program.stacks[stack.key] = stack
        for card in stack.pack.ids:
            program.cards[f"{stack.key}/{card}"] = len(program.cards) + 1
    return list(program.stacks).index(stack.key)


def take(call: ActionCall, stack: Stack, count: str) -> str:
    """Gives the list of the cards."""
    program = call.scope.program
    asking = f"{program.purposes[f'draw.{stack.key}']}, {call.scope.actor}"
    deck, name = number_of(program, stack), Words(stack.key)
    with program.block(f"if {count} > cards_left[{deck}]"):
        emit(program, DeckReshuffled, deck=name, ran_out=1)
    cards = program.let(f"take({deck}, {count}, {asking})")
    with program.block(f"if {count}"):
        emit(program, CardsTaken, deck=name)
    return cards


def refuse_if_too_few(call: ActionCall, stack: Stack, count: str) -> None:
    deck = number_of(call.scope.program, stack)
    call.stops_if(f"{count} > cards_left[{deck}] and {count} > not_held({deck})")


def _whole(program: Program, key: str, _: str) -> str:
    ids, card = program.stacks[key].pack.ids, program.fresh()
    first, cards = program.cards[f"{key}/{ids[0]}"], program.let(f"new_list({len(ids)})")
    program.line(f"for {card} in range({len(ids)}): push({cards}, {first} + {card})")
    return cards


def _cards(program: Program) -> list[Card]:
    return [card for stack in program.stacks.values() for card in stack.pack.cards.values()]


def _units(program: Program) -> list[int]:
    return [0, *(program.units[one.does.place] if one.does else 0 for one in _cards(program))]


def _of_each(program: Program, fact: Fact, otherwise: object) -> list[Any]:
    """A card of a table's own deck never reaches a script."""
    world = program.rules.start
    named = {key for key in program.stacks if stack_named(world, key)}
    return [
        fact.read(world, card) if card.partition("/")[0] in named else otherwise
        for card in program.cards
    ]


def _of_card(program: Program, fact: Fact, owner: str) -> str:
    def values() -> Sequence[int]:
        read = _of_each(program, fact, 0)
        return [0, *(program.texts[one or ""] if fact.kind == TEXT else one for one in read)]

    return f"{program.table((CARD, fact.name), values)}[{owner}]"


def _in_hand_order(program: Program) -> Sequence[int]:
    cards = sorted(program.cards, key=lambda card: card.partition("/")[0])
    return [len(cards), *map(program.cards.__getitem__, cards)]


def _is_out(program: Program, world: World) -> Sequence[int]:
    out = {f"{key}/{card}" for key, cards in decks.state(world).out.items() for card in cards}
    return [0, *(card in out for card in program.cards)]


def _holders(program: Program, world: World) -> Sequence[int]:
    held = decks.state(world).held
    if not held.keys() <= program.cards.keys():
        raise NotCompiled("someone holds a card of a deck that the scenario never uses")
    holders = program.slots | {IN_PLAY: -1}
    return [0, *(holders[held[card]] if card in held else 0 for card in program.cards)]


def _take_cards(call: ActionCall) -> None:
    program = call.scope.program
    stack = stack_named(program.rules, call.given("deck"))
    assert stack
    wanted = program.let(call.number("cards"))
    count = program.let(f"min({wanted}, not_held({number_of(program, stack)}))")
    cards, who = take(call, stack, count), call.computed["actor"]
    program.line(f"give({cards}, {who})")
    with program.block(f"if {wanted}"):
        emit(program, CardsMoved, why=Words("taken"), actor=who, cards=cards, to=who)
    call.ends_with(f"{count} == {wanted}")


def _move(call: ActionCall, why: str, to: str) -> str:
    if "card" not in call.computed:
        raise NotCompiled(f"it gives '{call.action.name}' a card by its name")
    card = call.computed["card"]
    call.stops_if(f"not can_move({card}, {call.scope.actor})")
    _moved(call, why, card, to)
    call.ends_with("SUCCESS")
    return card


def _moved(call: ActionCall, why: str, card: str, to: str) -> None:
    program = call.scope.program
    program.line(f"holder[{card}] = {to}")
    cards, whose = partial(make_list, program, [card]), f"max({to}, 0)"
    emit(program, CardsMoved, why=Words(why), actor=call.scope.actor, cards=cards, to=whose)


def _play_card(call: ActionCall) -> None:
    program, card = call.scope.program, _move(call, "played", "IN_PLAY")
    for one in _cards(program):
        if one.does:
            unit_of(program, one.does)
    units = program.table("does", partial(_units, program))
    with program.block(f"if {units}[{card}]"):
        scope = call.scope.but(at_hand=make_list(program, [card]))
        call.ends_with(f"play({units}[{card}], {scope.passed_on}) != FAILURE")
        program.leave_if_ended()
    with program.block(f"if holder[{card}] == IN_PLAY"):
        _moved(call, "spent", card, "0")


_ACTIONS: dict[str, Callable[[ActionCall], object]] = {
    "take-cards": _take_cards,
    "play-card": _play_card,
    "discard-card": lambda call: _move(call, "discarded", "0"),
    "give-card": lambda call: _move(call, "given", call.computed["target"]),
}
