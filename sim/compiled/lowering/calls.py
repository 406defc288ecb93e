"""Lowering a call of an action: its arguments, and then the code that its system registered."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from fractions import Fraction
from typing import Any, NamedTuple

from forklore.sim.compiled.lowering.events import settling
from forklore.sim.compiled.lowering.profile import within
from forklore.sim.compiled.lowering.program import NotCompiled, Program
from forklore.sim.compiled.lowering.values.expressions import Scope, exact, lowered, whole
from forklore.sim.engine.config.kinds import choices_of, unwrap
from forklore.sim.engine.config.settings import OneOf
from forklore.sim.engine.core.actions import GROUP, ROLES, Action, taken
from forklore.sim.engine.core.facts import CARD, NUMBER, PERSON, TEXT, member_of
from forklore.sim.engine.language.arguments import Arguments
from forklore.sim.engine.language.typed import form
from forklore.sim.systems.followed import links_of

_DOWN = ("{} is out of action".format, "{} is retired".format, "{} is dead".format)

LOOKED_UP: set[tuple[object, str]] = set()
"""Texts, by action and argument, that the action's code looks up, and so needs no copy for each."""


class ActionCall(NamedTuple):
    """An action that is being lowered. It leaves its outcome in the variable `outcome`.

    Its refusals come before all that it changes, and `refusals` notes where the code of each ends:
    how many lines had been written, and the indent of the next.
    One that `is_systems` is done by a system itself, with `done`. Of one that `is_trial`, only the
    refusals are kept. A profile has counted one that `is_counted`, and takes that back at a refusal.
    """

    scope: Scope
    action: Action
    fixed: Mapping[str, Any]
    computed: Mapping[str, str]
    outcome: str
    rest: ExitStack
    refusals: list[tuple[int, str]]
    is_systems: bool = False
    is_trial: bool = False
    is_counted: bool = False

    def given(self, name: str) -> Any:
        """An argument that is the same each time."""
        if name in self.computed:
            raise NotCompiled(f"it works out the '{name}' of '{self.action.name}' as it plays")
        return self.fixed.get(name, self.action.parameters[name].default)

    def number(self, name: str, otherwise: str = "") -> str:
        if name in self.computed:
            return self.computed[name]
        return (
            otherwise if self.given(name) is None else self.scope.program.number(self.given(name))
        )

    def has(self, name: str) -> bool:
        return name in self.computed or self.given(name) is not None

    def refused_if(self, condition: str, reason: Any, who: str = "0") -> None:
        """All that is written after this is for when it is not refused."""
        self.stops_if(condition, self.scope.program.refusal(self.action.name, reason, who))

    def stops_if(self, condition: str, then: str = "hand_over()") -> None:
        """By default, for a refusal in words that only the interpreter has."""
        program = self.scope.program
        uncount = "; add_to_cell(call_now[0], 0, -1)" if self.is_counted else ""
        program.line(f"if {condition}: {then}{uncount}")
        self.rest.enter_context(program.block("else"))
        self.refusals.append((len(program.lines), program.indent))

    def refused_if_down(self, who: str, but_for_out: bool = False) -> None:
        """If they are out of action, retired or dead. The reasons are numbered as those are."""
        program, least = self.scope.program, "RETIRED" if but_for_out else "OUT"
        refusal = f"refuse({len(program.reasons)} + status[{who}] - {least}, {who})"
        for reason in _DOWN[but_for_out:]:
            program.refusal(self.action.name, reason)
        self.stops_if(f"status[{who}] >= {least}", refusal)

    def refused_if_unable(self, who: str) -> None:
        """The owner of the rule that is playing is never refused, so is tested as nobody."""
        if self.scope.program.has_rules:
            who = self.scope.program.let(f"0 if {who} == owner_now() else {who}")
        self.refused_if_down(who, but_for_out=bool(self.action.while_down))
        if self.action.while_down:
            self.refused_if(is_unable(self.scope.program, self.action, who), _DOWN[0], who)

    def ends_with(self, outcome: str) -> None:
        self.scope.program.line(f"{self.outcome} = {outcome}")


def is_unable(program: Program, action: Action, who: str) -> str:
    """As `Action.unable`."""
    if not action.while_down:
        return f"status[{who}] != STANDING"
    return f"status[{who}] > STANDING + {program.by_kind(action.while_down.__contains__, who)}"


@contextmanager
def _call(scope: Scope, action: Action, fixed: Mapping[str, Any]) -> Iterator[ActionCall]:
    with ExitStack() as rest:
        yield ActionCall(scope, action, fixed, {}, scope.program.let("NEITHER"), rest, [])


def performed(scope: Scope, action: Action, arguments: Arguments) -> str:
    """An entry's action. Gives the variable that has its outcome."""
    with _call(scope, action, arguments.fixed) as call:
        _do(call, arguments, {})
    return call.outcome


def invoked(scope: Scope, node: form.Invoke) -> str:
    """A script's."""
    program = scope.program
    roles = {role: program.let(scope.value(who)) for role, who in node.roles}
    values = {name: program.let(scope.value(value)) for name, value in node.computed}
    program.line("returned = MISSING")
    with _call(scope.but(**roles), node.action, node.arguments.fixed) as call:
        if "actor" in roles:
            program.line(f"someone({roles['actor']})")
            if not node.action.passive:
                call.refused_if_unable(roles["actor"])
        _do(call, node.arguments, values, dict(node.computed))
    return call.outcome


def _do(
    call: ActionCall, arguments: Arguments, values: dict[str, str], nodes: Mapping[str, Any] = {}
) -> None:
    scope, action, program = call.scope, call.action, call.scope.program
    computed = {}
    for name, role, required in arguments.roles:
        who = getattr(scope, role)
        computed[name] = program.let(f"someone({who})") if required else who
    for name, formula in arguments.formulas.items():
        value = scope.but(purpose=f"{action.name}.{name}").value(formula)
        computed[name] = fitted(call, name, value)
    texts = []
    for name, value in values.items():
        kind, field = form.kind_of(nodes[name]), action.parameters[name]
        is_own = taken(field) is not None
        if kind in (PERSON, CARD) and not (is_own and field.default is None):
            call.refused_if(f"not {value}", f"there is no {name}")
            if GROUP in unwrap(field.kind)[1]:  # which is a text
                keys = program.data(program.texts[one] for one in ("", *program.slots))
                value = f"numbers[{keys} + {value}]"
        elif kind == TEXT and not is_own and (action.run, name) not in LOOKED_UP:
            texts.append(name)
        elif member_of(kind):
            raise NotCompiled(f"it works out the '{name}' of '{action.name}' as it plays")
        computed[name] = fitted(call, name, value)
    _for_each_meaning(call._replace(computed=computed), texts, _with_its_rules)


def done(scope: Scope, name: str, /, **computed: str) -> str:
    """As `Step.do`, for the action `SYSTEM.NAME`. Gives the variable that has its outcome."""
    roles = {role: computed.get(role, "0") for role in ROLES}
    with _call(scope.but(**roles), scope.program.rules.action(name), {}) as call:
        _with_its_rules(call._replace(computed=computed, is_systems=True))
    return call.outcome


def _with_its_rules(call: ActionCall) -> None:
    program, action = call.scope.program, call.action
    system = program.rules.names.system_of(action)
    lower = program.actions.get((system, action.name))
    if lower is None:
        raise NotCompiled(f"the action '{action.name}' is played only by the interpreter")
    is_link = program.is_profiled and action.run in links_of(program.rules)
    link = within(program, action.name, call.scope.actor, call.outcome)
    with link if is_link else nullcontext(), ExitStack() as rest:
        call = call._replace(rest=rest, is_counted=is_link)
        if around := program.arounds.get(f"{system}.{action.name}"):
            around(call, lower)
        else:
            with settling(program, call.scope.depth):
                lower(call)


def _for_each_meaning(
    call: ActionCall, texts: Sequence[str], lower: Callable[[ActionCall], object]
) -> None:
    """Where a text that is worked out names a counter or the like, each has code of its own."""
    if not texts:
        lower(call)
        return
    program, (name, *others) = call.scope.program, texts
    options, text = meanings_of(call, name), call.computed[name]
    if options is None:
        if unwrap(call.action.parameters[name].kind)[0] is not str:
            raise NotCompiled(f"it works out the '{name}' of '{call.action.name}' as it plays")
        program.line(f"if not {text}: hand_over()")
        _for_each_meaning(call, others, lower)
        return
    which = program.let(program.by_text({one: at for at, one in enumerate(options, 1)}, text))
    computed = {key: code for key, code in call.computed.items() if key != name}
    for at in program.cases(which, len(options)):
        if not at:
            program.line("hand_over()")
            continue
        with ExitStack() as rest:
            fixed = {**call.fixed, name: options[at - 1]}
            _for_each_meaning(
                call._replace(fixed=fixed, computed=computed, rest=rest), others, lower
            )


def meanings_of(call: ActionCall, name: str) -> list[str] | None:
    """All that a text may be, if it must name something."""
    kind, marks = unwrap(call.action.parameters[name].kind)
    named = [mark.names(call.scope.program.rules) for mark in marks if isinstance(mark, OneOf)]
    options = [*choices_of(kind), *(one for names in named for one in names)]
    return options if options or named else None


def fitted(call: ActionCall, name: str, value: str) -> str:
    """One that is out of its range is refused, in words that only the interpreter has."""
    program, field = call.scope.program, call.action.parameters[name]
    if unwrap(field.kind)[0] is Fraction:
        return program.let(exact(value))
    value = program.let(whole(value))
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
    value = program.let(value_of(node, outcome))
    program.line("returned = MISSING")
    return value
