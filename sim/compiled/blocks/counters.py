"""Counters. Each has a row of `counts`, by slot. The campaign's own is in slot 0."""

from collections.abc import Sequence
from functools import partial

from forklore.sim.compiled.lowering.calls import ActionCall
from forklore.sim.compiled.lowering.entries import played
from forklore.sim.compiled.lowering.events import Words, declare, emit
from forklore.sim.compiled.lowering.program import Program
from forklore.sim.compiled.lowering.values.expressions import Among, Scope, each_of, make_list
from forklore.sim.compiled.lowering.values.lookups import Column
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import PERSON
from forklore.sim.engine.core.world import World
from forklore.sim.engine.language.formulas import Formula
from forklore.sim.systems.blocks.characters.state import all_sides
from forklore.sim.systems.blocks.counters.start import order_of
from forklore.sim.systems.blocks.counters.state import (
    CAMPAIGN,
    CounterChanged,
    CounterStarted,
    counter_at,
    counters,
    each_counter,
    index_of,
)


def register(program: Program) -> None:
    rules, facts = program.rules, program.facts
    sides = all_sides(rules)
    for key, counter in counters.settings(rules).items():
        if counter.size:
            program.layouts[f"{counters.name}.{key}"] = {"index": 1}
    for key, counter in each_counter(rules).items():
        name, cell = fold(key), _column(program, key)
        if counter.per == "character":
            facts[PERSON, name], program.changes[PERSON, name] = cell, partial(_change, key)
            facts[None, f"counters.{name}"] = partial(_total, program, key, Among())
            for side in sides:
                among = Among(group=str(program.texts[side]))
                facts[None, f"sides.{fold(side)}.{name}"] = partial(_total, program, key, among)
        else:
            facts[None, f"counters.{name}"] = cell
            program.changes[None, f"counters.{name}"] = partial(_change, key)
        for word, bound in (("min", counter.min), ("max", counter.max)):
            if bound and not (bound.names or counter.size):
                facts[None, f"counters.{name}.{word}"] = partial(_bound, program, key, bound)
    program.state["counts"] = partial(_counts, program)
    program.actions[counters.name, "change"] = _change_action
    declare(program, CounterChanged, "counter", "actor", "by", "value")
    declare(program, CounterStarted, "counter", "actor", "value")
    program.resets.append(partial(_reset, program))
    program.on_joining.append(partial(_equip, program))


def _counts(program: Program, world: World) -> Sequence[int]:
    values = [0] * (program.size * len(each_counter(world)))
    for row, key in enumerate(each_counter(world)):
        for owner, value in counters.state(world)[key].items():
            values[row * program.size + (owner != CAMPAIGN and program.slots[owner])] = value
    return values


def _column(program: Program, key: str) -> Column:
    return Column("counts", list(each_counter(program.rules)).index(key) * program.size)


def _cell(program: Program, key: str, owner: str) -> str:
    return _column(program, key)(owner)


def _total(program: Program, key: str, among: Among, _: str) -> str:
    total = program.let("0")
    with each_of(program, among) as who:
        program.line(f"{total} = bounded({total} + {_cell(program, key, who)})")
    return total


def _bound(program: Program, key: str, formula: Formula | None, owner: str) -> str:
    assert formula
    scope = Scope.empty(program, owner)
    scope.locals["index"] = str(index_of(key))
    return program.let(scope.whole(formula))


def _within(program: Program, key: str, owner: str, wanted: str) -> str:
    counter = counter_at(program.rules, key)
    for function, bound in (("min", counter.max), ("max", counter.min)):
        if bound:
            wanted = program.let(f"{function}({wanted}, {_bound(program, key, bound, owner)})")
    return program.let(f"bounded({wanted})")


def _change(key: str, scope: Scope, owner: str, wanted: str) -> None:
    program = scope.program
    counter = counter_at(program.rules, key)
    reached, cell = _within(program, key, owner, program.let(wanted)), _cell(program, key, owner)
    ends = (">", counter.max, counter.on_max), ("<", counter.min, counter.on_min)
    with program.block(f"if {reached} != {cell}"):
        limits = []
        for sign, bound, script in ends:
            if script:
                is_there = f"{reached} == {_bound(program, key, bound, owner)}"
                limits.append((program.let(f"{reached} {sign} {cell} and {is_there}"), script))
        by = program.let(f"{reached} - {cell}")
        program.line(f"{cell} = {reached}")
        emit(program, CounterChanged, counter=Words(key), actor=owner, by=by, value=reached)
        scope = scope if counter.per == "campaign" else scope.but(actor=owner)
        for is_at_limit, script in limits:
            with program.block(f"if {is_at_limit}"):
                row = counter.size and make_list(program, [str(index_of(key))])
                played(scope.but(at_hand=row or scope.at_hand), script)


def _change_action(call: ActionCall) -> None:
    program, key = call.scope.program, call.given("counter")
    owner = "0"
    if counter_at(program.rules, key).per == "character":
        named = "of" not in call.computed and call.given("of")
        of = program.number(program.slots.get(named, 0)) if named else call.computed.get("of")
        owner = program.let(of or call.computed["actor"])
        program.line(f"if not status[{owner}]: hand_over()")
    if call.has("by") == call.has("to"):
        program.line("hand_over()")
    wanted = call.number("to", f"{_cell(program, key, owner)} + {call.number('by', '0')}")
    _change(key, call.scope, owner, wanted)


def _reset(program: Program) -> str:
    table = each_counter(program.rules)
    keys = [key for key, counter in table.items() if counter.reset]
    for key in keys:

        def reset(owner: str, key: str = key) -> None:
            wanted = _bound(program, key, table[key].reset, owner)
            _change(key, Scope.empty(program).but(depth="2"), owner, wanted)

        if table[key].per == "campaign":
            reset("0")
            continue
        with each_of(program, Among()) as who:
            reset(who)
    return "1" if keys else "0"


def _equip(program: Program, who: str) -> None:
    table, order = each_counter(program.rules), order_of(program.rules, "recruit")
    for key in order.keys:
        first = _bound(program, key, table[key].start, who)
        first = first if key in order.self_limiting else _within(program, key, who, first)
        program.line(f"{(cell := _cell(program, key, who))} = bounded({first})")
        emit(program, CounterStarted, counter=Words(key), actor=who, value=cell)
    for key in sorted(order.self_limiting):
        cell = _cell(program, key, who)
        program.line(f"if {_within(program, key, who, cell)} != {cell}: hand_over()")
