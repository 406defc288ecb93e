"""Rolls, notes, tests, choices and loops."""

from collections.abc import Callable
from datetime import date
from functools import partial

from forklore.sim.compiled.lowering.calls import ActionCall
from forklore.sim.compiled.lowering.dice import rolls
from forklore.sim.compiled.lowering.entries import played
from forklore.sim.compiled.lowering.events import declare, emit
from forklore.sim.compiled.lowering.profile import count_option
from forklore.sim.compiled.lowering.program import NotCompiled, Program
from forklore.sim.compiled.lowering.values.expressions import Scope, make_list, truth
from forklore.sim.compiled.lowering.values.selections import Option, chosen
from forklore.sim.engine.core.story import NoteMade
from forklore.sim.engine.language.formulas import Formula
from forklore.sim.engine.language.scripts import Script
from forklore.sim.systems.blocks.basics import basics
from forklore.sim.systems.blocks.basics.flow import usual_cap
from forklore.sim.systems.blocks.basics.rules import MarkMade


def register(program: Program) -> None:
    program.facts[None, "last_day"] = lambda _: program.number(program.rules.top_level.days or 0)
    program.actions |= {(basics.name, name): lower for name, lower in _ACTIONS.items()}
    declare(program, NoteMade, "actor")
    declare(program, MarkMade)


def _do(call: ActionCall) -> None:
    script: Script = call.given("do")
    outcome = played(call.scope, script)
    if script.entries and call.has("need"):
        passed = f"({outcome} == SUCCESS)" if script.program else "passed"
        outcome = f"{passed} >= {call.number('need')}"
    call.ends_with(outcome)


def _test(call: ActionCall) -> None:
    scope = call.scope.but(purpose=call.given("purpose"))
    computed = call.computed.get("that")
    call.ends_with(truth(computed) if computed else scope.holds(call.given("that")))


def _chance(call: ActionCall) -> None:
    program = call.scope.program
    odds, purpose = program.let(call.number("odds")), program.purposes[call.given("purpose")]
    call.ends_with(f"chance(numerator({odds}), denominator({odds}), {purpose}, {call.scope.actor})")


def _choose(call: ActionCall) -> None:
    scope, program, options = call.scope, call.scope.program, call.given("options").values()
    ways = [
        Option(one.when and one.when.form, one.prefer and one.prefer.form, one.weight)
        for one in options
    ]
    taken = chosen(scope, ways, call.given("purpose"))
    call.refused_if(f"not {taken}", "none of the options is open")
    for number, option in enumerate(options, 1):
        with program.block(f"if {taken} == {number}"):
            count_option(program, option.place)
            if option.text:
                _note(call)
            call.ends_with(played(scope, option.do))


def _repeat(call: ActionCall) -> None:
    scope, program = call.scope, call.scope.program
    script, until = call.given("do"), call.given("until")
    if until is None and not call.has("times"):
        program.line("hand_over()")
    loop = program.unit(("repeat", script.place), partial(_write_repeat, program, script, until))
    times = call.number("times", "-1")
    cap = call.number("cap", str(usual_cap(program.rules, script) or -1))
    program.line(f"frame = {make_list(program, ['NEITHER', '0', times, cap, '0'])}")
    call.ends_with(f"{loop}({scope.passed_on})")
    program.leave_if_ended()


def _write_repeat(program: Program, script: Script, until: Formula | None) -> None:
    """It always has a frame: its passes, its times and its cap or -1, and whether a pass has just ended."""
    scope = Scope.of(program, script.place)
    kept = ("passes", "most", "cap", "has_passed")
    program.line(*(f"{name} = heap[frame + {at}]" for at, name in enumerate(kept, 2)))
    program.line("frame = 0", "mark = top")
    with program.block("while 1"):
        with program.block("if has_passed"):
            program.line("passes += 1", "top = mark", "end_step()")
            program.leave_if_ended()
            program.tick(script)
        if until:
            program.line(f"if {scope.holds(until)}: return SUCCESS")
        with program.block("if passes == (cap if most < 0 else most)"):
            program.line("if most < 0: capped = 1; events += 1")
            program.line(f"return {'FAILURE' if until else 'NEITHER'}")
        played(scope, script)
        program.line("has_passed = 1")


def _roll(call: ActionCall) -> None:
    asker = call.given("purpose"), call.scope.actor
    if "expression" in call.computed:
        rolls.ask(call.scope.program, asker)
    else:
        rolls.roll(call.scope.but(purpose=asker[0]), call.given("expression").as_roll, {}, asker)


def _mark(call: ActionCall) -> None:
    try:
        date.fromisoformat(call.given("date") or "2000-01-01")
    except ValueError:
        raise NotCompiled("one of its marks has no real date") from None
    emit(call.scope.program, MarkMade)


def _note(call: ActionCall) -> None:
    emit(call.scope.program, NoteMade, actor=call.scope.actor)


_ACTIONS: dict[str, Callable[[ActionCall], None]] = {
    "do": _do,
    "test": _test,
    "chance": _chance,
    "choose": _choose,
    "repeat": _repeat,
    "roll": _roll,
    "note": _note,
    "mark": _mark,
}
