"""What a metric could never go beyond, by the rules alone. No interval needs to reach further."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import product
from math import inf, isnan
from operator import add, mul, sub

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.statistics.tally import UNLIMITED, Limits
from forklore.sim.dice.arithmetic import EXACTLY
from forklore.sim.dice.syntax import Chain, If, Node, Number
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.numbers import Rate
from forklore.sim.engine.core.world import View
from forklore.sim.engine.language.typed.form import Read, Select, Truth
from forklore.sim.engine.loading.rulebook import Rulebook

_TESTS = ("==", "!=", "<", "<=", ">", ">=", "and", "or")
_OPERATIONS: dict[str, Callable[[float, float], float]] = {
    "+": add,
    "-": sub,
    "*": mul,
    "min": min,
    "max": max,
}


def yes_or_no(view: View) -> set[str]:
    """The metrics that are one."""
    rules = Rulebook.of(view)
    found = {name for name, one in rules.top_level.metrics.items() if _is_a_test(one.form)}
    for name, gauge in rules.metrics.gauges.items():
        with suppress(ForkloreError):  # it need have a value only at the end
            found |= {name} if type(gauge.read(view)) is bool else set()
    return found


def limits_of(view: View) -> dict[str, Limits]:
    """For each metric, in every future of this world under its present settings."""
    rules, chances = Rulebook.of(view), set(map(fold, yes_or_no(view)))
    own = {fold(name): formula.form for name, formula in rules.top_level.metrics.items()}
    gauges = rules.names.gauges

    @cache
    def of_name(name: str) -> Limits:
        gauge, fact = gauges.get(name), rules.names.fact(None, name)
        if name in chances or (gauge and isinstance(gauge.read, Rate) and gauge.read.is_share):
            return 0, 1
        if name in own:
            return of(own[name])
        if name == "days":
            return 0, max(rules.top_level.last_day(view.clock.open_ended) or inf, view.day)
        return _of_counter(name, view) if fact and fact.change and gauge else UNLIMITED

    def of(node: Node) -> Limits:
        match node:
            case _ if _is_a_test(node) or _is_a_count(node):
                return 0, 1 if _is_a_test(node) else inf
            case Number(value):
                return float(value), float(value)
            case Read(_, fact, None):
                return of_name(fold(fact.name))
            case If(_, then, otherwise):
                return min(ends := (*of(then), *of(otherwise))), max(ends)
            case Chain(first, rest):
                limits = of(first)
                for sign, part in rest:
                    limits = _joined(limits, sign, of(part))
                return limits
        return UNLIMITED

    return {name: of_name(fold(name)) for name in rules.metrics.gauges}


def _of_counter(name: str, view: View) -> Limits:
    """It may already lie outside limits that were set later."""
    gauges = Rulebook.of(view).names.gauges
    now = float(gauges[name].read(view))
    low, high = gauges.get(f"{name}.min"), gauges.get(f"{name}.max")
    return (
        min(now, float(low.read(view))) if low else -inf,
        max(now, float(high.read(view))) if high else inf,
    )


def _joined(left: Limits, sign: str, right: Limits) -> Limits:
    if sign == EXACTLY and right[0] > 0:
        sign, right = "*", (1 / right[1], 1 / right[0])
    if sign not in _OPERATIONS:
        return UNLIMITED
    ends = [_OPERATIONS[sign](*pair) for pair in product(left, right)]
    return UNLIMITED if any(map(isnan, ends)) and sign == "*" else _span(ends)


def _span(ends: list[float]) -> Limits:
    """Where infinities cancel, the other corners are infinite too."""
    known = [end for end in ends if not isnan(end)]
    return min(known), max(known)


def _is_a_count(node: Node) -> bool:
    return isinstance(node, Select) and node.how == "count"


def _is_a_test(node: Node) -> bool:
    return isinstance(node, Truth) or (isinstance(node, Chain) and node.rest[-1][0] in _TESTS)
