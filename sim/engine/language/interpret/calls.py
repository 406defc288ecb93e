"""Interpreting a call of an action."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeAlias

from forklore.events.errors import ForkloreError
from forklore.sim.dice.arithmetic import round_half_up
from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.converter import out_of_range
from forklore.sim.engine.config.kinds import Field, unwrap
from forklore.sim.engine.config.versions import Languages
from forklore.sim.engine.core.actions import Outcome, Refused, taken
from forklore.sim.engine.core.facts import CARD, NUMBER, PERSON, TEXT
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.watch import is_owner
from forklore.sim.engine.language.interpret.expressions import Env, Evaluate, evaluator
from forklore.sim.engine.language.typed import form

Caller: TypeAlias = Callable[[Step, Env], Outcome]


def caller(node: form.Invoke) -> Caller:
    action = node.action
    roles = [(role, evaluator(who)) for role, who in node.roles]
    computed = [(name, evaluator(value), _converter(name, node)) for name, value in node.computed]
    must_be_able = "actor" in dict(roles) and not action.passive

    def perform(step: Step, env: Env) -> Outcome:
        outer = step.scope
        cast = {role: who(step, env) for role, who in roles}
        values = [(name, fit, value(step, env)) for name, value, fit in computed]
        if cast.get("actor", "") is None:
            raise ForkloreError(f"there is nobody to do '{action.name}'")
        step.scope, step.returned = {**outer, **cast}, None
        back = step.trail and step.trail.enter(action.name, step.actor)
        try:
            reason = must_be_able and action.unable(step, cast["actor"])
            if reason and not is_owner(outer, cast["actor"]):
                raise Refused(reason)
            given = node.arguments.values(step)
            given |= {name: fit(step, value) for name, fit, value in values}
            return step.perform(action.run, given)
        except Refused as refusal:
            step.skip(action.name, refusal)
            return None
        finally:
            step.scope = outer
            if back:
                step.back_to(back)

    return perform


def _converter(name: str, node: form.Invoke) -> Callable[[Step, Any], Any]:
    """Converts a value to the type of the action's parameter."""
    field = node.action.parameters[name]
    kind, _ = unwrap(field.kind)
    if kind in (int, Fraction):
        return lambda step, number: as_argument(name, field, number)
    own = taken(field)
    if own and own.kind == TEXT:
        return lambda step, text: text or ""
    if own and field.default is None:  # it may be nobody, or no card
        return lambda step, value: value

    def fit(step: Step, value: Any) -> Any:
        if value is None:
            raise Refused(f"there is no {name}")
        is_named = form.kind_of(dict(node.computed)[name]) in (PERSON, CARD)
        if own or is_named or kind is bool:
            return bool(value) if kind is bool else value
        data = value if isinstance(value, str | tuple) else int(round_half_up(value))
        return as_written(step, name, field, data, step.rules.languages.at(node.place))

    return fit


def as_written(step: Step, name: str, field: Field, data: object, language: int) -> Any:
    """An argument that has just been worked out, read and checked as if an entry gave it."""
    binder = Binder(Languages.all(language))
    value = binder.read(field.kind, data, name)
    binder.finish(step.rules)
    if binder.problems:
        raise Refused(str(binder.problems[0]))
    return value


def value_of(node: form.Invoke, step: Step, outcome: Outcome) -> Any:
    """Just after the action has ended."""
    returned, step.returned = step.returned, None
    if node.returns and returned is not None:
        return returned
    if node.kind == NUMBER:
        return int(outcome is True)
    return () if node.kind.startswith("list") else None


@evaluator.register
def _within_a_selection(node: form.Invoke) -> Evaluate:
    """No step can end there, so a long action is played to its end."""
    perform = caller(node)
    return lambda step, env: value_of(node, step, step.finish(perform(step, env)))


def as_argument(name: str, field: Field, number: int | Fraction | str) -> int | Fraction | str:
    """A number that has just been worked out, as an action takes it."""
    if isinstance(number, str):  # dice
        return number
    about, is_whole = field.about, unwrap(field.kind)[0] is int
    number = round_half_up(number) if is_whole else Fraction(number)
    if about.min is None and about.max is None:
        return number
    if not is_whole and (about.min, about.max) == (0, 1):
        return min(max(number, 0), 1)  # odds above 1 are certain, and those below 0 never
    if cause := out_of_range(number, about):
        raise Refused(f"{name} {cause}")
    return number
