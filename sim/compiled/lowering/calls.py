"""Doing an action in kernel code: its arguments, and then whatever its system offers."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from fractions import Fraction
from typing import Any, NamedTuple

from forklore.sim.compiled.lowering.expressions import Scope, exact, lowered, whole
from forklore.sim.compiled.lowering.program import NotCompiled
from forklore.sim.engine.config.kinds import unwrap
from forklore.sim.engine.core.actions import Action
from forklore.sim.engine.core.facts import CARD, NUMBER, PERSON, member_of
from forklore.sim.engine.language.arguments import Arguments
from forklore.sim.engine.language.typed import form


class Doing(NamedTuple):
    """An action that is being lowered. It leaves its outcome in the variable `outcome`."""

    scope: Scope
    action: Action
    fixed: Mapping[str, Any]
    worked: Mapping[str, str]
    outcome: str
    rest: ExitStack

    def given(self, name: str) -> Any:
        """An argument that is the same each time."""
        if name in self.worked:
            raise NotCompiled(f"it works out the '{name}' of '{self.action.name}' as it plays")
        return self.fixed.get(name, self.action.parameters[name].default)

    def number(self, name: str, otherwise: str = "") -> str:
        if name in self.worked:
            return self.worked[name]
        return (
            otherwise if self.given(name) is None else self.scope.program.number(self.given(name))
        )

    def has(self, name: str) -> bool:
        return name in self.worked or self.given(name) is not None

    def refused_if(self, condition: str, reason: Any, who: str = "0") -> None:
        """All that is written after this is for when it is not refused."""
        program = self.scope.program
        program.line(f"if {condition}: {program.refusal(self.action.name, reason, who)}")
        self.rest.enter_context(program.block("else"))

    def unless_unable(
        self, who: str, statuses: tuple[str, ...] = ("OUT", "RETIRED", "DEAD")
    ) -> None:
        for status in statuses:
            words = "out of action" if status == "OUT" else status.lower()
            self.refused_if(f"status[{who}] == {status}", _is(words), who)

    def ends_with(self, outcome: str) -> None:
        self.scope.program.line(f"{self.outcome} = {outcome}")

    def tell(self) -> None:
        """It emits an event."""
        self.scope.program.line("events += 1")


def _is(words: str) -> Any:
    return lambda name: f"{name} is {words}"


@contextmanager
def _doing(scope: Scope, action: Action, arguments: Arguments) -> Iterator[Doing]:
    with ExitStack() as rest:
        yield Doing(scope, action, arguments.fixed, {}, scope.program.held("NEITHER"), rest)


def performed(scope: Scope, action: Action, arguments: Arguments) -> str:
    """An entry's action. Gives the variable that has its outcome."""
    with _doing(scope, action, arguments) as doing:
        _do(doing, arguments, {})
    return doing.outcome


def invoked(scope: Scope, node: form.Invoke) -> str:
    """A script's."""
    program = scope.program
    roles = {role: program.held(scope.value(who)) for role, who in node.roles}
    values = {name: program.held(scope.value(value)) for name, value in node.worked}
    program.line("returned = MISSING")
    with _doing(scope.but(**roles), node.action, node.arguments) as doing:
        if "actor" in roles:
            program.line(f"someone({roles['actor']})")
            if not node.action.passive:
                doing.unless_unable(roles["actor"])
        _do(doing, node.arguments, values, dict(node.worked))
    return doing.outcome


def _do(
    doing: Doing, arguments: Arguments, values: dict[str, str], nodes: Mapping[str, Any] = {}
) -> None:
    scope, action, program = doing.scope, doing.action, doing.scope.program
    worked = {}
    for name, role, required in arguments.roles:
        who = getattr(scope, role)
        worked[name] = program.held(f"someone({who})") if required else who
    for name, formula in arguments.formulas.items():
        value = scope.but(purpose=f"{action.name}.{name}").value(formula)
        worked[name] = _fitted(doing, name, value)
    for name, value in values.items():
        kind = form.kind_of(nodes[name])
        if kind in (PERSON, CARD):
            doing.refused_if(f"not {value}", f"there is no {name}")
        elif member_of(kind) or kind == "text":
            raise NotCompiled(f"it works out the '{name}' of '{action.name}' as it plays")
        worked[name] = _fitted(doing, name, value)
    [system] = (name for name, one in program.rules.names.actions[action.name] if one is action)
    lower = program.actions.get((system, action.name))
    if lower is None:
        raise NotCompiled(f"the action '{action.name}' is played only by the interpreter")
    lower(doing._replace(worked=worked))


def _fitted(doing: Doing, name: str, value: str) -> str:
    """One that is out of its range is refused, in words that only the interpreter has."""
    program, field = doing.scope.program, doing.action.parameters[name]
    if unwrap(field.kind)[0] is Fraction:
        return program.held(exact(value))
    value = program.held(whole(value))
    for limit, sign in ((field.about.min, "<"), (field.about.max, ">")):
        if limit is not None:
            program.line(f"if {value} {sign} {limit}: hand_over()")
    return value


def value_of(node: form.Invoke, outcome: str) -> str:
    """Just after the action has ended."""
    nothing = "MISSING" if node.kind.startswith(f"{NUMBER} ") else "0"
    otherwise = f"({outcome} == SUCCESS)" if node.kind == NUMBER else nothing
    return f"(returned if returned != MISSING else {otherwise})" if node.returns else otherwise


@lowered.register
def _within_a_selection(node: form.Invoke, scope: Scope) -> str:
    program = scope.program
    program.line("cannot_pause += 1")
    outcome = invoked(scope.but(depth=f"({scope.depth} + 1)"), node)
    program.line("cannot_pause -= 1")
    value = program.held(value_of(node, outcome))
    program.line("returned = MISSING")
    return value
