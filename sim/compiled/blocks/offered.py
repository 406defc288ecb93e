"""A rule system that offers its rules in the typed form. Its state is a row of `cells`."""

from functools import partial

from forklore.sim.compiled.lowering.calls import ActionCall
from forklore.sim.compiled.lowering.entries import played
from forklore.sim.compiled.lowering.events import declare, emit
from forklore.sim.compiled.lowering.expressions import Scope, exact, lowered, make_list
from forklore.sim.compiled.lowering.program import UNIT, Program
from forklore.sim.compiled.lowering.statements import ScriptWriter
from forklore.sim.dice.syntax import Node
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.language import offers
from forklore.sim.engine.language.typed.instructions import flattened


def offer(program: Program, system: str, offered: offers.Offer) -> None:
    cells = f"cells{len(program.state)}"
    program.state[cells] = lambda world: [read(world) for read in offered.cells.values()]
    for at, name in enumerate(offered.cells):
        cell = f"{cells}[{at}]"
        program.facts[None, fold(name)] = cell.format
        program.changes[None, fold(name)] = partial(_set, cell)
    for name, node in offered.gauges.items():
        program.facts[None, fold(name)] = partial(_gauge, program, node)
    for kind in offered.events:
        declare(program, kind, *kind.__struct_fields__)
    for name, rule in offered.actions.items():
        program.actions[system, name] = partial(_do, rule)


def _set(cell: str, scope: Scope, owner: str, wanted: str) -> None:
    scope.program.line(f"{cell} = bounded({wanted})", "events += 1")


def _gauge(program: Program, node: Node, owner: str) -> str:
    return Scope.empty(program).value(node)


def _do(rule: offers.Rule, call: ActionCall) -> None:
    program, key = call.scope.program, call.given(rule.about)
    condition, reason = rule.refusal(key)
    call.refused_if(call.scope.holds(condition), reason)
    layout = {f"args.{name}": at for at, name in enumerate(rule.takes, 1)}
    code = ScriptWriter(
        Scope.of(program).but(layout=layout), flattened(rule.body(key)), offered=True
    )
    function = program.function((call.action.name, key), UNIT, code.write)
    at_hand = make_list(program, [*map(call.number, rule.takes)]) if rule.takes else "0"
    program.line(f"{function}({call.scope.but(at_hand=at_hand).passed_on})")
    program.leave_if_ended()


@lowered.register
def _chance(node: offers.Chance, scope: Scope) -> str:
    program = scope.program
    odds = program.let(exact(program.number(node.odds)))
    return program.let(
        f"chance(numerator({odds}), denominator({odds}), {program.purposes[node.purpose]}, 0)"
    )


@lowered.register
def _play(node: offers.Play, scope: Scope) -> str:
    return played(scope, node.script)


@lowered.register
def _emit(node: offers.Emit, scope: Scope) -> str:
    if node.event in scope.program.hearers:  # a change of a cell has counted it already
        fields = {name: scope.program.let(scope.value(value)) for name, value in node.fields}
        emit(scope.program, node.event, **fields)
    return "0"
