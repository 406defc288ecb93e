"""Joining a system's kernel to a game that is being compiled."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from forklore.sim.compiled.kernels.draft import STEP
from forklore.sim.compiled.kernels.expressions import Value
from forklore.sim.compiled.kernels.functions import arguments_of, name_of
from forklore.sim.compiled.kernels.records import Records, Region
from forklore.sim.compiled.kernels.source import BOOL, INT, Field, Function, modules_of
from forklore.sim.compiled.lowering.calls import ActionCall
from forklore.sim.compiled.lowering.events import declare
from forklore.sim.compiled.lowering.program import Exact, Program
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import PERSON
from forklore.sim.engine.core.system import System
from forklore.sim.engine.core.world import World
from forklore.sim.engine.loading.measures.quotients import parts_of
from forklore.sim.systems.blocks.characters.events import CharacterJoined


class Code(str):
    """An argument that is kernel code already."""


class Kernel:
    """A system's actions, stages, daily reset and reactions are the kernel's functions of the same
    names, which take the arguments that they name. `settings` and `state` give the values of the
    names at the top of its modules.

    A reset that gives a `bool` says whether it may act tomorrow.
    """

    def __init__(
        self,
        program: Program,
        system: System[Any, Any],
        module: str,
        settings: Mapping[str, object],
        state: Callable[[World], Mapping[str, object]],
    ) -> None:
        modules = modules_of(module)
        self._program, self._name = program, system.name
        self._own = own = {name: one for each in modules for name, one in each.own.items()}
        self._prepared: dict[str, Callable[[ActionCall], Mapping[str, object]]] = {}
        for one in modules:
            for word in one.words:  # so that a stored world may have it
                program.texts[word]
            for kind, fields in one.events.items():
                declare(program, kind, *fields)
        program.records = program.records or Records(program)
        for name, value in settings.items():
            program.records.add_setting(own[name], value)
        program.records.add_state(lambda world: {own[k]: v for k, v in state(world).items()})
        self._join(system)

    def gauge(self, name: str, function: str, *given: object) -> None:
        self._program.facts[None, fold(name)] = lambda _: self._reading(function, *given)
        if self._own[function].reads_the_day:
            self._program.go_by_the_day.add(name)

    def trait(self, name: str, function: str, *given: object) -> None:
        """Its function takes the character first."""
        reading = self._reading
        self._program.facts[PERSON, fold(name)] = lambda who: reading(function, Code(who), *given)

    def field(self, name: str, root: str, field: str) -> None:
        """A gauge that is a field of a record, or a trait that is one of a table of them."""
        kind, code = self._own[root].kind, self._program.records.roots[self._own[root]]
        at = list((kind.record or kind.parts[1].record).fields).index(field)
        record = code if kind.record else f"heap[{{}} + {code} + 1]"
        owner = None if kind.record else PERSON
        self._program.facts[owner, fold(name)] = f"heap[{record} + {at}]".format

    def rate(self, name: str, count: str, out_of: str, *given: object) -> None:
        """A gauge that is what one function gives over what another does."""
        facts, parts = self._program.facts, parts_of(fold(name))
        for part, function in zip(parts, (count, out_of), strict=True):
            self.gauge(part, function, *given)
        facts[None, fold(name)] = lambda _: Exact(
            f"fraction({', '.join(facts[None, fold(part)]('0') for part in parts)})"
        )

    def prepare(self, action: str, arguments: Callable[[ActionCall], Mapping[str, object]]) -> None:
        """For arguments of an action's function that are worked out from those of its call."""
        self._prepared[action] = arguments
        plain, whole_name = self._program.plain_arguments, f"{self._name}.{action}"
        plain -= {one for one in plain if one[0] == whole_name}

    def _join(self, system: System[Any, Any]) -> None:
        program, own = self._program, self._own
        for action in system.actions:
            if function := own.get(action.run.__name__):
                program.actions[system.name, action.name] = partial(self._action, function)
                whole_name = f"{system.name}.{action.name}"
                program.plain_arguments |= {(whole_name, one) for one in function.parameters}
        for name, stage in system.stages.items():
            program.unit((name,), partial(self._write_stage, own[stage.__name__]))
            program.stages[name] = partial(self._frame, own[stage.__name__])
        if system.at_reset.is_set:
            program.resets.append(partial(self._reset, own[system.at_reset.run.__name__]))
        for kind, react in system.reactions:
            reaction = partial(self._react, own[react.__name__])
            if kind is CharacterJoined:  # once they have their counters
                program.on_joining.append(
                    partial(lambda react, who: react({"actor": who}), reaction)
                )
            else:
                program.reactions[kind].append(reaction)

    def _argument(self, field: Field, value: object) -> str:
        if isinstance(value, Code):
            return f"({value} != 0)" if field.kind == BOOL else value
        cell = self._program.records.settings.field(field, value)
        is_shape = field.kind.name in ("str", "Purpose") or field.kind.record
        return str(cell) if is_shape else self._program.number(cell)

    def _called(
        self, function: Function, given: Mapping[str, str], step: str, is_trial: bool = False
    ) -> str:
        name = name_of(function, is_trial, self._program)
        return self._program.let(f"{name}({arguments_of(function, given, step)})")

    def _outside_an_action(self, function: Function, given: Mapping[str, str], step: str) -> str:
        """Nothing would catch its refusal. Its lists are freed, unless it gives one."""
        program = self._program
        mark = program.let("top")
        value = self._called(function, given, step)
        program.line(*["if refusal: hand_over()"] * function.may_refuse)
        program.line(*[f"top = {mark}"] * (not function.returns.parts))
        return Value(value, function.returns).typed

    def _reading(self, name: str, *given: object) -> str:
        function = self._own[name]
        fields = zip(function.parameters.items(), given, strict=True)
        codes = {key: self._argument(field, value) for (key, field), value in fields}
        return self._outside_an_action(function, codes, "0, 0, 1")

    def _reset(self, function: Function) -> str:
        is_busy = self._outside_an_action(function, {}, "0, 0, 2")
        return is_busy if function.returns == BOOL else "1"

    def _react(self, function: Function, fields: Mapping[str, str]) -> None:
        given = {name: fields[name] for name in function.parameters}
        self._outside_an_action(function, given, "0, 0, depth")

    def _action(self, function: Function, call: ActionCall) -> None:
        program, scope, name = self._program, call.scope, call.action.name
        prepared = self._prepared[name](call) if name in self._prepared else {}
        given = {}
        for key, field in function.parameters.items():
            if key in prepared:
                value = prepared[key]
            elif key not in call.computed:
                value = call.given(key)
            elif field.kind == INT and call.action.parameters[key].default is None:
                code = program.let(call.computed[key])
                value = Code(f"({field.default or 0} if {code} == MISSING else {code})")
            else:
                value = Code(call.computed[key])
            given[key] = self._argument(field, value)
        # What a system does itself is done in the step as its caller has it.
        step = STEP if call.is_systems else f"{scope.actor}, {scope.target}, {scope.depth}"
        if call.is_trial and not function.may_refuse:
            return
        mark = program.let("top")
        outcome = self._called(function, given, step, call.is_trial)
        program.line(f"top = {mark}", *["refusal = max(refusal, 0)"] * call.is_trial)
        program.leave_if_ended()
        if function.may_refuse:
            call.stops_if("refusal", f"note_refusal({program.texts[name]})")
        call.ends_with("NEITHER" if function.returns.name == "None" else outcome)

    def _write_stage(self, function: Function) -> None:
        """Its frame has its arguments, of which the first is the outcome that it waits for."""
        program = self._program
        cells = enumerate(function.parameters, 1)
        given = {name: program.let(f"heap[frame + {at}]") for at, name in cells}
        program.line("frame = 0")
        program.line(f"return {self._outside_an_action(function, given, STEP)}")

    def _frame(self, function: Function, given: Mapping[str, object]) -> list[int]:
        _, *fields = function.parameters.items()
        plain = Region(self._program, "RECORDS", 0, is_open=False)
        return [0, *(plain.field(field, given.get(name)) for name, field in fields)]
