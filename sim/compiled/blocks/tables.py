"""Tables of results, and of names."""

from collections.abc import Callable
from functools import partial

from forklore.sim.compiled.blocks import decks
from forklore.sim.compiled.blocks.characters import enlist
from forklore.sim.compiled.lowering.calls import ActionCall
from forklore.sim.compiled.lowering.dice import rolls
from forklore.sim.compiled.lowering.entries import played, unit_of
from forklore.sim.compiled.lowering.events import Words, declare, emit
from forklore.sim.compiled.lowering.program import NotCompiled, Program
from forklore.sim.compiled.lowering.values.expressions import each_of
from forklore.sim.dice.parse.parser import parse
from forklore.sim.dice.syntax import Node
from forklore.sim.dice.templates import Template
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.actions import Refused
from forklore.sim.engine.core.facts import ROLL
from forklore.sim.engine.language.typed import form
from forklore.sim.systems.blocks.decks.hands import MAX_HAND
from forklore.sim.systems.blocks.decks.rules import DeckReshuffled, Stack
from forklore.sim.systems.blocks.tables.events import HandShown, NameMade, TableRead
from forklore.sim.systems.blocks.tables.layouts import ByCard, ByRoll, LaidOut, laid_out
from forklore.sim.systems.blocks.tables.rules import source_of, stack_of
from forklore.sim.systems.blocks.tables.settings import tables


def register(program: Program) -> None:
    actions = {"draw": _draw, "reshuffle": _reshuffle, "name": _name, "meet": _meet}
    for name, lower in actions.items():
        program.actions[tables.name, name] = partial(_unless_always_refused, lower)
    declare(program, HandShown, "actor")
    declare(program, TableRead, "table", "actor", "entry")
    declare(program, NameMade, "table")
    for key in tables.settings(program.rules):
        program.facts[None, f"tables.{fold(key)}.left"] = partial(_left, program, key)


def _left(program: Program, key: str, owner: str) -> str:
    laid = laid_out(program.rules, key)
    if isinstance(laid.layout, ByCard):
        return f"cards_left[{decks.number_of(program, laid.layout.stack)}]"
    return program.number(len(laid.rows))


def _unless_always_refused(lower: Callable[[ActionCall], None], call: ActionCall) -> None:
    try:
        lower(call)
    except Refused as refusal:
        call.refused_if("1", str(refusal))


def _draw(call: ActionCall) -> None:
    program, count = call.scope.program, call.computed.get("cards")
    hand = None if count else call.given("cards")
    source = source_of(program.rules, call.given("table"), call.given("deck"), hand and hand.out_of)
    count = program.let(count or program.number(hand.count if hand else 1))
    call.stops_if(f"{count} < 1 or {count} > {MAX_HAND}")
    if isinstance(source, Stack):
        decks.refuse_if_too_few(call, source, count)
        cards = decks.take(call, source, count)
        emit(program, HandShown, actor=call.scope.actor)
        program.line(f"returned = {cards if call.has('cards') else f'heap[{cards} + 1]'}")
    elif source.rows[0].is_name:
        _make_name(call, source, "either")
    else:
        row = program.unit((tables.name, source.key), partial(_write_row, program, source))
        with each_of(program, _landings(call, source, count)) as at:
            call.ends_with(f"{row}({call.scope.but(at_hand=at).passed_on})")
            program.leave_if_ended()


def _landings(call: ActionCall, laid: LaidOut, count: str) -> str:
    """The list of the rows that come up, from 0."""
    scope, program, layout = call.scope, call.scope.program, laid.layout
    landings, asker = program.let(f"new_list({count})"), (f"draw.{laid.key}", scope.actor)
    if isinstance(layout, ByCard):
        decks.refuse_if_too_few(call, layout.stack, count)
        cards = decks.take(call, layout.stack, count)
        rows = program.data(layout.at[card.face] for card in layout.stack.pack.cards.values())
        first = f"first_card[{decks.number_of(program, layout.stack)}]"
        with each_of(program, cards) as card:
            program.line(f"push({landings}, numbers[{rows} + {card} - {first}])")
        return landings
    with program.block(f"for {program.fresh()} in range({count})"):
        if isinstance(layout, ByRoll):
            total = program.let("0")
            rolls.roll(scope.but(purpose=asker[0]), _roll_of(layout), {"total": total}, asker)
            spans = program.data(part for span in layout.spans for part in span)
            rest = -1 if layout.rest is None else layout.rest
            program.line(
                f"push({landings}, row_for({total}, {spans}, {len(layout.spans)}, {rest}))"
            )
        else:
            if (lots := sum(layout.weights.values())) >> 31:
                raise NotCompiled(f"the weights of the table '{laid.key}' are too large")
            weights = program.data(layout.weights.values())
            left = f"lot({rolls.ask(program, asker)}, {program.number(lots)})"
            program.line(f"push({landings}, by_weight({left}, {weights}))")
    return landings


def _roll_of(layout: ByRoll) -> Node:
    if not isinstance(layout.roll, str):
        return layout.roll.as_roll
    return form.DiceRoll(
        ROLL, Template(layout.roll, parse(layout.roll)), (), form.Occasion(None, None, None)
    )


def _write_row(program: Program, laid: LaidOut) -> None:
    """What it has at hand is the row."""
    for row in laid.rows:
        if row.do:
            unit_of(program, row.do)
    units = program.data(program.units[row.do.place] if row.do else 0 for row in laid.rows)
    successes = program.data(2 if row.success is None else row.success for row in laid.rows)
    emit(program, TableRead, table=Words(laid.key), actor="actor", entry="at_hand + 1")
    program.line(f"unit = numbers[{units} + at_hand]")
    program.line("outcome = play(unit, actor, target, depth, 0) if unit else NEITHER")
    program.line(f"success = numbers[{successes} + at_hand]")
    program.line("return outcome if success == NEITHER else success")


def _reshuffle(call: ActionCall) -> None:
    program = call.scope.program
    stack = stack_of(source_of(program.rules, call.given("table"), call.given("deck"), None))
    deck = decks.number_of(program, stack)
    is_drawn = f"cards_left[{deck}] < first_card[{deck} + 1] - first_card[{deck}]"
    with program.block(f"if {is_drawn}"):
        program.line(f"reshuffle({deck})")
        emit(program, DeckReshuffled, deck=Words(stack.key), ran_out=0)


def _make_name(call: ActionCall, laid: LaidOut, gender: str) -> None:
    """No rule reads a name, so only its luck and its cards matter."""
    if not (isinstance(laid.layout, ByCard) and laid.rows[0].is_name):
        raise Refused(f"the table '{laid.key}' holds no names")
    if gender in ("either", "mixed"):
        rolls.ask(call.scope.program, ("name.gender", call.scope.actor))
    decks.take(call, laid.layout.stack, "2")
    emit(call.scope.program, NameMade, table=Words(laid.key))


def _name(call: ActionCall) -> None:
    _make_name(call, laid_out(call.scope.program.rules, call.given("table")), call.given("gender"))


def _meet(call: ActionCall) -> None:
    _name(call)
    newcomer = enlist(call)
    if script := call.given("do"):
        call.ends_with(played(call.scope.but(target=newcomer), script))
