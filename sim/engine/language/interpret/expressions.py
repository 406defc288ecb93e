"""Interpreting expressions. Each node is turned into a function once, and called many times."""

from collections.abc import Callable
from functools import singledispatch
from math import floor
from typing import Any, NoReturn, TypeAlias

from forklore.events.errors import ForkloreError
from forklore.sim.dice.arithmetic import FUNCTIONS, OPERATORS, SETTLED_BY
from forklore.sim.dice.pool_rules import group_total
from forklore.sim.dice.syntax import Call, Chain, Group, If, Node, Number
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.clock import MAX_EVENTS_A_DAY
from forklore.sim.engine.core.facts import TEXT, member_of
from forklore.sim.engine.core.step import Looks, Step
from forklore.sim.engine.core.story import counted
from forklore.sim.engine.language.typed import form

Env: TypeAlias = Any
"""The environment: a dict of locals, roles and arguments. Only selections and statements write it."""

Evaluate: TypeAlias = Callable[[Any, Env], Any]
"""Is given the world, which must be a step if anything is rolled, chosen or done."""


def looks_of(view: Any, env: Env) -> Looks:
    """The count of the step, or else of the formula. Only lists can make either take long."""
    if not isinstance(view, Step):
        looks: Looks = env.setdefault("#looks", Looks())
    elif len(view.events) > MAX_EVENTS_A_DAY:
        raise ForkloreError(view.runaway())
    else:
        looks = view.looks
    if looks.count > form.MAX_LOOKS:
        raise ForkloreError(f"one step can look at only {form.MAX_LOOKS:,} members of lists")
    return looks


def _require_short(size: int) -> None:
    if size > form.MAX_LIST:
        raise ForkloreError(f"a list is limited to {form.MAX_LIST:,} members")


@singledispatch
def evaluator(node: Node) -> Evaluate:
    """Rolls, selections and actions add their own."""
    raise NotImplementedError(node)


@evaluator.register
def _constant(node: Number | form.Constant) -> Evaluate:
    value = node.value
    return lambda view, env: value


@evaluator.register
def _local(node: form.Local) -> Evaluate:
    name = node.name
    return lambda view, env: env[name]


@evaluator.register
def _at_hand(node: form.AtHand) -> Evaluate:
    name = node.name
    return lambda view, env: env.get(name)


@evaluator.register
def _read(node: form.Read) -> Evaluate:
    read = node.fact.read
    if node.owner is None:
        return lambda view, env: read(view)
    if isinstance(node.owner, form.AtHand | form.Local):  # as most are
        name = node.owner.name
        return lambda view, env: read(view, env.get(name) or _missing(node))
    owner = owner_evaluator(node)
    return lambda view, env: read(view, owner(view, env))


def owner_evaluator(node: form.Read) -> Evaluate:
    if node.owner is None:
        return lambda view, env: None
    owner = evaluator(node.owner)
    return lambda view, env: owner(view, env) or _missing(node)


def _missing(node: form.Read) -> NoReturn:
    if isinstance(node.owner, form.AtHand):
        raise ForkloreError(f"there is no {node.owner.name} here")
    who = f"'{node.written}'" if node.written else "it"
    raise ForkloreError(f"{who} is no {node.fact.of} at all, so it has no {node.fact.name}")


@evaluator.register
def _truth(node: form.Truth) -> Evaluate:
    value = evaluator(node.value)
    return lambda view, env: bool(value(view, env))


@evaluator.register
def _required(node: form.Required) -> Evaluate:
    value = evaluator(node.value)

    def number(view: Any, env: Env) -> Any:
        if (found := value(view, env)) is None:
            raise ForkloreError("a selection found no number, and one is needed here")
        return found

    return number


@evaluator.register
def _if(node: If) -> Evaluate:
    test, then, otherwise = map(evaluator, node.children())
    return lambda view, env: (then if test(view, env) else otherwise)(view, env)


@evaluator.register
def _call(node: Call) -> Evaluate:
    apply, inner = FUNCTIONS[node.function], evaluator(node.argument)
    return lambda view, env: apply(inner(view, env))


@evaluator.register
def _group(node: Group) -> Evaluate:
    parts = [*map(evaluator, node.children())]
    return lambda view, env: group_total(node, [part(view, env) for part in parts])


@evaluator.register
def _chain(node: Chain) -> Evaluate:
    first = evaluator(node.first)
    rest = [(SETTLED_BY.get(op), OPERATORS[op], evaluator(one)) for op, one in node.rest]
    match node.rest:
        case ((op, Number(number)),) if op not in SETTLED_BY:
            only = OPERATORS[op]
            return lambda view, env: only(first(view, env), number)

    def value(view: Any, env: Env) -> Any:
        left = first(view, env)
        for settled_by, operate, right in rest:
            if settled_by is bool(left):
                return settled_by
            left = operate(left, right(view, env))
        return left

    return value


@evaluator.register
def _list(node: form.ListOf) -> Evaluate:
    members = [*map(evaluator, node.members)]
    holds_lists = member_of(member_of(node.kind) or "")

    def listed(view: Any, env: Env) -> tuple[Any, ...]:
        values = tuple([member(view, env) for member in members])
        size = sum(map(len, values)) if holds_lists else len(values)
        _require_short(size)
        looks_of(view, env).count += size
        return values

    return listed


@evaluator.register
def _span(node: form.Span) -> Evaluate:
    first, last = map(evaluator, node.children())

    def numbers(view: Any, env: Env) -> tuple[int, ...]:
        low, high = floor(first(view, env)), floor(last(view, env))
        _require_short(size := max(0, high - low + 1))
        looks_of(view, env).count += size
        return tuple(range(low, high + 1))

    return numbers


@evaluator.register
def _item(node: form.Item) -> Evaluate:
    source, index = map(evaluator, node.children())

    def member(view: Any, env: Env) -> Any:
        members, at = source(view, env), floor(index(view, env))
        if not 1 <= at <= len(members):
            size = counted(len(members), "member")
            raise ForkloreError(f"there is no [{at}] in a list of {size}, whose first is [1]")
        return members[at - 1]

    return member


@evaluator.register
def _has(node: form.Has) -> Evaluate:
    source, member = map(evaluator, node.children())
    return lambda view, env: source(view, env).__contains__(member(view, env))


@evaluator.register
def _switch(node: form.Switch) -> Evaluate:
    key = evaluator(node.key)
    cases = dict(zip(node.keys, map(evaluator, node.cases), strict=True))
    is_row = form.kind_of(node.key) != TEXT

    def value(view: Any, env: Env) -> Any:
        found = floor(key(view, env)) if is_row else fold(key(view, env) or "")
        if case := cases.get(found):
            return case(view, env)
        raise ForkloreError(form.no_case(found, node.keys, node.what))

    return value
