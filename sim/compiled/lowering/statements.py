"""Lowering a script's instructions. They are those that the interpreter plays, so a paused
script goes on at the same number, with the same locals.
"""

from collections.abc import Sequence

from forklore.sim.compiled.lowering.calls import invoked, value_of
from forklore.sim.compiled.lowering.dice import rolls
from forklore.sim.compiled.lowering.dice.rerolls import reroll
from forklore.sim.compiled.lowering.events import emit, settling
from forklore.sim.compiled.lowering.profile import count_option
from forklore.sim.compiled.lowering.program import Exact, NotCompiled
from forklore.sim.compiled.lowering.values.expressions import (
    Scope,
    is_yes_or_no,
    owner_of,
    truth,
    whole,
)
from forklore.sim.dice.syntax import Node
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import NUMBER, ROLL, member_of
from forklore.sim.engine.core.story import NoteMade
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.language.typed.instructions import (
    Instruction,
    Jump,
    is_temporary,
    readings_of,
)


def can_pause(statement: form.Statement) -> bool:
    is_call = isinstance(statement, form.Set) and isinstance(statement.value, form.Invoke)
    return is_call or isinstance(statement, form.Pause | form.Change)


def kept_locals(instructions: Sequence[Instruction]) -> list[form.Local]:
    """Those in a frame, in the order in which they follow its outcome and its instruction."""
    live = {one.name: one for at in instructions if can_pause(at.statement) for one in at.live}
    return [live[name] for name in sorted(live)]


class ScriptWriter:
    def __init__(self, scope: Scope, place: str, instructions: Sequence[Instruction]) -> None:
        self._place = place
        self._scope = scope
        self._program = scope.program
        self._instructions = instructions

    def write(self) -> None:
        program, numbered = self._program, list(enumerate(self._instructions))
        jumps = [(at, one.goes) for at, one in numbered if isinstance(one.statement, Jump)]
        pauses = [at for at, one in numbered if can_pause(one.statement)]
        entered = dict.fromkeys([*(to for at, to in jumps if to <= at), *(at + 1 for at in pauses)])
        labels = {*entered, *(to for _, to in jumps)}
        program.line("depth += 1", "spend(1, depth)", "mark = top", "at = -1")
        if pauses:
            self._go_on(pauses)
        with program.block("while 1"):
            if entered:
                with program.block("if at >= 0"):
                    program.line(*(f"if at == {to}: goto({to})" for to in entered))
            for at, instruction in numbered:
                if at in labels:
                    program.line(f"label({at})")
                self._instruction(at, instruction)

    def _go_on(self, pauses: list[int]) -> None:
        program, known = self._program, self._scope.locals
        with program.block("if frame"):
            program.line("outcome = heap[frame + 1]", "at = heap[frame + 2]")
            for place, local in enumerate(kept_locals(self._instructions), 3):
                program.line(f"{known[local.name]} = heap[frame + {place}]")
            program.line("frame = 0")
            for at in pauses:
                match self._instructions[at].statement:
                    case form.Set(_, local, form.Invoke() as invoke):
                        value = value_of(invoke, "outcome")
                        program.line(f"if at == {at + 1}: {known[local.name]} = {value}")

    def _instruction(self, at: int, instruction: Instruction) -> None:
        scope, program, known = self._scope, self._program, self._scope.locals
        match statement := instruction.statement:
            case Jump(_, unless):
                to = instruction.goes
                jump = f"goto({to})" if to > at else f"at = {to}; spend(1, 0); continue"
                program.line(f"if not {scope.holds(unless)}: {jump}" if unless else jump)
            case form.Set(_, local, form.Invoke() as invoke):
                outcome = invoked(scope, invoke)
                program.line(
                    f"{known[local.name]} = {value_of(invoke, outcome)}", "returned = MISSING"
                )
            case form.Set(_, local, form.Choose() as choose):
                program.line(f"{known[local.name]} = {scope.value(choose)}")
                for number, path in enumerate(choose.paths(self._place), 1):
                    count_option(program, path, f"{known[local.name]} == {number}")
            case form.Set(_, local, value) if is_temporary(local):
                part = program.let(scope.value(value))
                if isinstance(part, Exact):
                    program.line(f"if denominator({part}) != 1: hand_over()")
                program.line(f"{known[local.name]} = {whole(part)}")
            case form.Set(_, local, value):
                program.line(f"{known[local.name]} = {self._storable(value)}")
            case form.SetRoll(_, name, value):
                rolls.roll(scope, value, self._wanted(name, instruction))
            case form.Reroll(_, name):
                reroll(scope, statement, self._wanted(name, instruction), self._throws_of(name))
            case form.Change(_, counter, value, adds):
                with settling(program, scope.depth):
                    self._change(counter, value, adds)
            case form.Pause():
                lists = (one for one in instruction.live if _is_a_list(one))
                program.line("top = mark", *sorted(f"hold({known[one.name]})" for one in lists))
                program.line("end_step()")
                program.leave_if_ended()
                program.tick(instruction)
            case _:
                self._other(statement)

    def _other(self, statement: form.Statement) -> None:
        scope, program = self._scope, self._program
        match statement:
            case form.Say(_, parts):
                for part in parts:
                    if not isinstance(part, form.Constant):
                        program.let(scope.value(part))
                with settling(program, scope.depth):
                    emit(program, NoteMade, actor=scope.actor)
            case form.SetAtHand(_, name, value):
                stored = program.let(self._storable(value))
                program.line(f"heap[{scope.at_hand} + {scope.layout[name]}] = {stored}")
            case form.Endless():
                program.line("hand_over()")
            case form.Capped():
                program.line("capped = 1", "events += 1")
            case form.End(_, _, value) if value:
                program.line(f"returned = {self._storable(value)}")
                if member_of(form.kind_of(value)):
                    program.line("return heap[returned] != 0")
                program.line("top = mark", f"return {truth('returned')} and returned != MISSING")
            case form.End(_, success, _):
                program.line("returned = MISSING", "top = mark", f"return {success:d}")
            case _:
                raise NotCompiled(f"it has a {type(statement).__name__}, which is not compiled")

    def _storable(self, value: Node) -> str:
        code = self._scope.whole(value)
        may_be_large = form.kind_of(value) in (NUMBER, ROLL) and not is_yes_or_no(value)
        return f"bounded({code})" if may_be_large else code

    def _change(self, counter: form.Read, value: Node, adds: bool) -> None:
        scope, program, key = self._scope, self._program, (counter.fact.of, fold(counter.fact.name))
        owner = owner_of(counter, scope)
        wanted = program.let(scope.whole(value))
        if adds:
            program.line(f"{wanted} += {program.facts[key](owner)}")
        program.changes[key](scope, owner, wanted)

    def _wanted(self, name: str, instruction: Instruction) -> rolls.Wanted:
        readings = readings_of(name, instruction.live)
        return {what: self._scope.locals[local] for local, what in readings.items()}

    def _throws_of(self, name: str) -> list[rolls.Throw]:
        statements = (one.statement for one in self._instructions)
        kept = (
            one.value for one in statements if isinstance(one, form.SetRoll) and one.name == name
        )
        return [throw for value in kept for throw in rolls.throws_in(self._program, value)]


def _is_a_list(local: form.Local) -> bool:
    return bool(member_of(local.kind)) or local.name.endswith(".kept")
