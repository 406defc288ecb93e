"""Rolls, notes, tests, choices and loops, and the scenario's own actions."""

from collections.abc import Callable
from datetime import date
from functools import partial

from forklore.sim.compiled.lowering import rolls
from forklore.sim.compiled.lowering.calls import Doing
from forklore.sim.compiled.lowering.entries import played
from forklore.sim.compiled.lowering.expressions import Scope, listed, truth
from forklore.sim.compiled.lowering.program import UNIT, NotCompiled, Program
from forklore.sim.compiled.lowering.selections import Way, chosen
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.language.formulas import Formula
from forklore.sim.engine.language.scripts import Script
from forklore.sim.systems.blocks.actions import HouseAction, house, readings_of
from forklore.sim.systems.blocks.basics import basics
from forklore.sim.systems.blocks.basics.flow import usual_cap


def offer(program: Program) -> None:
    program.actions |= {(basics.name, name): lower for name, lower in _ACTIONS.items()}
    for key, action in house.settings(program.rules).items() if house.is_on(program.rules) else ():
        names = [*(f"args.{fold(name)}" for name in action.takes), *readings_of(program.rules, key)]
        program.layouts[f"{house.name}.{key}"] = {name: at for at, name in enumerate(names, 1)}
        program.actions[house.name, key] = partial(_call_own, key, action)


def _call_own(key: str, action: HouseAction, doing: Doing) -> None:
    scope, program = doing.scope, doing.scope.program
    at_hand = [*map(doing.number, action.takes), *["0"] * len(readings_of(program.rules, key))]
    scope = scope.but(at_hand=listed(program, at_hand) if at_hand else "0")
    function = program.function((house.name, key), UNIT, partial(_write_own, program, key, action))
    doing.ends_with(f"{function}({scope.passed_on})")
    program.leave_if_ended()


def _write_own(program: Program, key: str, action: HouseAction) -> None:
    scope = Scope.of(program, f"{house.name}.{key}", purpose=key)
    if action.requires:
        refusal = program.refusal(key, f"'{key}' requires that {action.requires.text}")
        program.line(f"if not {scope.holds(action.requires)}: return {refusal}")
    if action.roll:
        readings = readings_of(program.rules, key).items()
        wanted = {what: f"heap[at_hand + {scope.layout[name]}]" for name, what in readings}
        rolls.roll(scope, action.roll.as_roll, wanted, (key, scope.actor))
    program.line("outcome = NEITHER", "success = NEITHER")
    with program.block("while 1"):
        for band in action.outcomes:
            with program.block(f"if {scope.holds(band.when) if band.when else 1}"):
                program.line(*["events += 1"] * bool(band.name or band.text))
                program.line(f"outcome = {played(scope, band.do)}")
                program.line(*[f"success = {band.success:d}"] if band.success is not None else [])
                program.line("break")
        program.line("break")
    own = played(scope, action.do)
    program.line(
        f"return success if success != NEITHER else {own} if {own} != NEITHER else outcome"
    )


def _do(doing: Doing) -> None:
    script: Script = doing.given("do")
    outcome = played(doing.scope, script)
    if script.entries and doing.has("need"):
        outcome = (
            f"{f'({outcome} == SUCCESS)' if script.program else 'passed'} >= {doing.number('need')}"
        )
    doing.ends_with(outcome)


def _test(doing: Doing) -> None:
    scope = doing.scope.but(purpose=doing.given("purpose"))
    worked = doing.worked.get("that")
    doing.ends_with(truth(worked) if worked else scope.holds(doing.given("that")))


def _chance(doing: Doing) -> None:
    program = doing.scope.program
    odds, purpose = program.held(doing.number("odds")), program.purposes[doing.given("purpose")]
    doing.ends_with(
        f"chance(numerator({odds}), denominator({odds}), {purpose}, {doing.scope.actor})"
    )


def _choose(doing: Doing) -> None:
    scope, program, options = doing.scope, doing.scope.program, doing.given("options").values()
    ways = [
        Way(one.when and one.when.form, one.prefer and one.prefer.form, one.weight)
        for one in options
    ]
    taken = chosen(scope, ways, doing.given("purpose"))
    doing.refused_if(f"not {taken}", "none of the options is open")
    for number, option in enumerate(options, 1):
        with program.block(f"if {taken} == {number}"):
            program.line(*["events += 1"] * bool(option.text))
            doing.ends_with(played(scope, option.do))


def _repeat(doing: Doing) -> None:
    scope, program, script, until = (
        doing.scope,
        doing.scope.program,
        doing.given("do"),
        doing.given("until"),
    )
    if until is None and not doing.has("times"):
        program.line("hand_over()")
    loop = program.unit(("repeat", script.place), partial(_write_repeat, program, script, until))
    times, cap = (
        doing.number("times", "-1"),
        doing.number("cap", str(usual_cap(program.rules, script) or -1)),
    )
    program.line(f"frame = {listed(program, ['NEITHER', '0', times, cap, '0'])}")
    doing.ends_with(f"{loop}({scope.passed_on})")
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
        if until:
            program.line(f"if {scope.holds(until)}: return SUCCESS")
        with program.block("if passes == (cap if most < 0 else most)"):
            program.line("if most < 0: capped = 1; events += 1")
            program.line(f"return {'FAILURE' if until else 'NEITHER'}")
        played(scope, script)
        program.line("has_passed = 1")


def _roll(doing: Doing) -> None:
    asker = doing.given("purpose"), doing.scope.actor
    if "expression" in doing.worked:
        rolls.ask(doing.scope.program, asker)
    else:
        rolls.roll(doing.scope.but(purpose=asker[0]), doing.given("expression").as_roll, {}, asker)


def _mark(doing: Doing) -> None:
    try:
        date.fromisoformat(doing.given("date") or "2000-01-01")
    except ValueError:
        raise NotCompiled("one of its marks has no real date") from None
    doing.tell()


_ACTIONS: dict[str, Callable[[Doing], None]] = {
    "do": _do,
    "test": _test,
    "chance": _chance,
    "choose": _choose,
    "repeat": _repeat,
    "roll": _roll,
    "note": Doing.tell,
    "mark": _mark,
}
