"""The scenario's own actions. All of one name share a layout of what is at hand."""

from collections.abc import Callable
from functools import partial

from forklore.sim.compiled.lowering.calls import ActionCall
from forklore.sim.compiled.lowering.dice import rolls
from forklore.sim.compiled.lowering.entries import played
from forklore.sim.compiled.lowering.events import Words, declare, emit
from forklore.sim.compiled.lowering.program import UNIT, NotCompiled, Program
from forklore.sim.compiled.lowering.values.expressions import Scope, make_list
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.actions import taken
from forklore.sim.engine.core.facts import CARD, PERSON, TEXT
from forklore.sim.systems.blocks.actions import (
    HouseAction,
    OutcomeReached,
    house,
    readings_of,
    tables_of,
)
from forklore.sim.systems.blocks.actions.rules import lacking
from forklore.sim.systems.blocks.actions.settings import own


def register(program: Program) -> None:
    rules = program.rules
    declare(program, OutcomeReached, "action", "actor", "outcome")
    for key in dict(tables_of(rules)):
        action = rules.action(key)
        rolled = (place for place, one in action.tables.items() if one.roll)
        readings = dict.fromkeys(name for place in rolled for name in readings_of(rules, place))
        names = [*(f"args.{fold(name)}" for name in action.parameters), *readings]
        program.layouts[f"{house.name}.{key}"] = {name: at for at, name in enumerate(names, 1)}
        program.actions[house.name, key] = _call


def _call(call: ActionCall) -> None:
    scope, program, key = call.scope, call.scope.program, call.action.name
    at_hand = [argument(call, name) for name in call.action.parameters]
    at_hand += ["0"] * (len(program.layouts[f"{house.name}.{key}"]) - len(at_hand))
    scope = scope.but(at_hand=make_list(program, at_hand) if at_hand else "0")
    tables = call.action.tables.values()
    if key not in house.settings(program.rules) or any(one.requires for one in tables):
        write = partial(_write_whose, program, key, _write_refusal)
        refuses = program.function((house.name, key, "refuses"), UNIT, write)
        call.stops_if(f"{refuses}({scope.passed_on})", "pass")
    match [*tables]:
        case [only] if only.do.program and not (only.roll or only.outcomes):
            call.ends_with(played(scope, only.do))
        case _:
            write = partial(_write_whose, program, key, _write)
            function = program.function((house.name, key), UNIT, write)
            call.ends_with(f"{function}({scope.passed_on})")
            program.leave_if_ended()


def argument(call: ActionCall, name: str) -> str:
    """The code of its value, whatever its kind."""
    program, mark = call.scope.program, taken(call.action.parameters[name])
    if mark is None or name in call.computed:
        return call.number(name)
    if (value := call.given(name)) is None:
        return "0"
    if mark.kind == TEXT:
        return program.number(program.texts[value])
    numbering = {PERSON: program.slots, CARD: program.cards}[mark.kind]
    if value not in numbering:
        raise NotCompiled(f"'{call.action.name}' is given '{value}', who has not come yet")
    return program.number(numbering[value])


def _write_whose(
    program: Program, key: str, write: Callable[[Program, str, HouseAction | None], None]
) -> None:
    """For the actor's own, or else the scenario's, which is number 0."""
    sheets, shared = own.all(program.rules), house.settings(program.rules).get(key)
    tables = [
        shared,
        *(one for one in program.rules.action(key).tables.values() if one is not shared),
    ]
    numbers = {one.place: at for at, one in enumerate(tables) if one}

    def number_for(kind: str) -> int:
        theirs = sheets[kind].actions.get(key)
        return numbers[theirs.place] if theirs else 0

    which = program.let(program.by_kind(number_for, "actor")) if tables[1:] else "0"
    for at in program.cases(which, len(tables) - 1):
        write(program, key, tables[at])


def _write_refusal(program: Program, key: str, action: HouseAction | None) -> None:
    """It gives 0 unless the action is refused."""
    if action is None:
        program.line(f"if not actor: return {program.refusal(key, lacking(key, None))}")
        program.line(f"return {program.refusal(key, partial(lacking, key), 'actor')}")
    elif action.requires:
        refusal = program.refusal(key, f"'{key}' requires that {action.requires.text}")
        holds = Scope.of(program, action.place).holds(action.requires)
        program.line(f"if not {holds}: return {refusal}")


def _write(program: Program, key: str, action: HouseAction | None) -> None:
    if action is None:
        return
    scope = Scope.of(program, action.place, purpose=key)
    if action.roll:
        readings = readings_of(program.rules, action.place).items()
        wanted = {what: f"heap[at_hand + {scope.layout[name]}]" for name, what in readings}
        rolls.roll(scope, action.roll.as_roll, wanted, (key, scope.actor))
    program.line("outcome = NEITHER", "success = NEITHER")
    with program.block("while 1"):
        for band in action.outcomes:
            with program.block(f"if {scope.holds(band.when) if band.when else 1}"):
                if band.name or band.text:
                    told = {"action": Words(key), "outcome": Words(band.name)}
                    emit(program, OutcomeReached, actor=scope.actor, **told)
                program.line(f"outcome = {played(scope, band.do)}")
                program.line(*[f"success = {band.success:d}"] if band.success is not None else [])
                program.line("break")
        program.line("break")
    own = played(scope, action.do)
    program.line(
        f"return success if success != NEITHER else {own} if {own} != NEITHER else outcome"
    )
