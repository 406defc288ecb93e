"""Working out the typed form. Each node is turned into a function once, and called many times."""

from collections.abc import Callable
from functools import singledispatch
from math import floor
from typing import Any, NoReturn, TypeAlias

from forklore.events.errors import ForkloreError
from forklore.sim.dice.arithmetic import FUNCTIONS, OPERATORS, SETTLED_BY
from forklore.sim.dice.pool_rules import group_total
from forklore.sim.dice.syntax import Call, Chain, Group, If, Node, Number
from forklore.sim.engine.core.clock import MAX_EVENTS_A_DAY
from forklore.sim.engine.core.facts import member_of
from forklore.sim.engine.core.step import Looks, Step
from forklore.sim.engine.core.story import counted
from forklore.sim.engine.language.typed import form

Known: TypeAlias = Any
"""A dict of what is at hand, and of the locals. Only a selection or a statement writes to it."""

Evaluate: TypeAlias = Callable[[Any, Known], Any]
"""Is given the world, which must be a step if anything is rolled, chosen or done."""


def looks_of(view: Any, known: Known) -> Looks:
    """The count of the step, or else of the formula. Only lists can make either take long."""
    if not isinstance(view, Step):
        looks: Looks = known.setdefault("#looks", Looks())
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
    return lambda view, known: value


@evaluator.register
def _local(node: form.Local) -> Evaluate:
    name = node.name
    return lambda view, known: known[name]


@evaluator.register
def _at_hand(node: form.AtHand) -> Evaluate:
    name = node.name
    return lambda view, known: known.get(name)


@evaluator.register
def _read(node: form.Read) -> Evaluate:
    read = node.fact.read
    if node.owner is None:
        return lambda view, known: read(view)
    if isinstance(node.owner, form.AtHand | form.Local):  # as most are
        name = node.owner.name
        return lambda view, known: read(view, known.get(name) or _missing(node))
    owner = owner_evaluator(node)
    return lambda view, known: read(view, owner(view, known))


def owner_evaluator(node: form.Read) -> Evaluate:
    if node.owner is None:
        return lambda view, known: None
    owner = evaluator(node.owner)
    return lambda view, known: owner(view, known) or _missing(node)


def _missing(node: form.Read) -> NoReturn:
    if isinstance(node.owner, form.AtHand):
        raise ForkloreError(f"there is no {node.owner.name} here")
    who = f"'{node.written}'" if node.written else "it"
    raise ForkloreError(f"{who} is no {node.fact.of} at all, so it has no {node.fact.name}")


@evaluator.register
def _truth(node: form.Truth) -> Evaluate:
    value = evaluator(node.value)
    return lambda view, known: bool(value(view, known))


@evaluator.register
def _sure(node: form.Sure) -> Evaluate:
    value = evaluator(node.value)

    def number(view: Any, known: Known) -> Any:
        if (found := value(view, known)) is None:
            raise ForkloreError("a selection found no number, and one is needed here")
        return found

    return number


@evaluator.register
def _if(node: If) -> Evaluate:
    test, then, otherwise = map(evaluator, node.children())
    return lambda view, known: (then if test(view, known) else otherwise)(view, known)


@evaluator.register
def _call(node: Call) -> Evaluate:
    apply, inner = FUNCTIONS[node.function], evaluator(node.argument)
    return lambda view, known: apply(inner(view, known))


@evaluator.register
def _group(node: Group) -> Evaluate:
    parts = [*map(evaluator, node.children())]
    return lambda view, known: group_total(node, [part(view, known) for part in parts])


@evaluator.register
def _chain(node: Chain) -> Evaluate:
    first = evaluator(node.first)
    rest = [(SETTLED_BY.get(op), OPERATORS[op], evaluator(one)) for op, one in node.rest]
    match node.rest:
        case ((op, Number(number)),) if op not in SETTLED_BY:
            only = OPERATORS[op]
            return lambda view, known: only(first(view, known), number)

    def value(view: Any, known: Known) -> Any:
        left = first(view, known)
        for settled_by, operate, right in rest:
            if settled_by is bool(left):
                return settled_by
            left = operate(left, right(view, known))
        return left

    return value


@evaluator.register
def _list(node: form.ListOf) -> Evaluate:
    members = [*map(evaluator, node.members)]
    holds_lists = member_of(member_of(node.kind) or "")

    def listed(view: Any, known: Known) -> tuple[Any, ...]:
        values = tuple([member(view, known) for member in members])
        size = sum(map(len, values)) if holds_lists else len(values)
        _require_short(size)
        looks_of(view, known).count += size
        return values

    return listed


@evaluator.register
def _span(node: form.Span) -> Evaluate:
    first, last = map(evaluator, node.children())

    def numbers(view: Any, known: Known) -> tuple[int, ...]:
        low, high = floor(first(view, known)), floor(last(view, known))
        _require_short(size := max(0, high - low + 1))
        looks_of(view, known).count += size
        return tuple(range(low, high + 1))

    return numbers


@evaluator.register
def _item(node: form.Item) -> Evaluate:
    source, index = map(evaluator, node.children())

    def member(view: Any, known: Known) -> Any:
        members, at = source(view, known), floor(index(view, known))
        if not 1 <= at <= len(members):
            size = counted(len(members), "member")
            raise ForkloreError(f"there is no [{at}] in a list of {size}, whose first is [1]")
        return members[at - 1]

    return member
