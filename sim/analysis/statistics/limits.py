"""What a metric could never go beyond, by the rules alone. No interval needs to reach further."""

import re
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
from forklore.sim.engine.core.facts import PERSON, Rate, member_of
from forklore.sim.engine.core.world import CAST, View
from forklore.sim.engine.language.typed.form import Read, Select
from forklore.sim.engine.loading.measures.quotients import is_a_test
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems import BUILT_IN

_HEADCOUNT = re.compile(r"((?:sides|characters)\.[^.]+)\.(alive|standing|size)")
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
    found = {name for name, one in rules.top_level.metrics.items() if is_a_test(one.form)}
    for name, gauge in rules.metrics.gauges.items():
        with suppress(ForkloreError):  # it need have a value only at the end
            found |= {name} if type(gauge.read(view)) is bool else set()
    return found


def limits_of(view: View) -> dict[str, Limits]:
    """For each metric, in every future of this world under its present settings."""
    limits = _Limits(view)
    return {name: limits.of_name(fold(name)) for name in Rulebook.of(view).metrics.gauges}


class _Limits:
    def __init__(self, view: View) -> None:
        self._view, self._rules = view, Rulebook.of(view)
        self._chances = set(map(fold, yes_or_no(view)))
        self._own = {fold(name): one.form for name, one in self._rules.top_level.metrics.items()}
        self.of_name = cache(self._of_name)

    def _of_name(self, name: str) -> Limits:
        view, rules = self._view, self._rules
        gauge, fact = rules.names.gauges.get(name), rules.names.fact(None, name)
        if name in self._chances or (
            gauge and isinstance(gauge.read, Rate) and gauge.read.is_share
        ):
            return 0, 1
        if name in self._own:
            return self._of(self._own[name])
        if headcount := _HEADCOUNT.fullmatch(name):
            return 0, _most_in(headcount[1], view)
        if name == "days":
            return 0, max(rules.top_level.last_day(view.clock.open_ended) or inf, view.day)
        return _of_counter(name, view) if fact and fact.change and gauge else UNLIMITED

    def _of(self, node: Node) -> Limits:
        match node:
            case _ if is_a_test(node):
                return 0, 1
            case Select(_, "count", Read(kind, fact)) if member_of(kind) == PERSON:
                return 0, _most_in(fact.name.removesuffix(".all"), self._view)
            case Select(how="count"):
                return 0, inf
            case Number(value):
                return float(value), float(value)
            case Read(_, fact, None):
                return self.of_name(fold(fact.name))
            case Read(_, fact) if fact.name in ("alive", "standing"):
                return 0, 1
            case If(_, then, otherwise):
                return _span([*self._of(then), *self._of(otherwise)])
            case Chain(first, rest):
                limits = self._of(first)
                for sign, part in rest:
                    limits = _joined(limits, sign, self._of(part))
                return limits
        return UNLIMITED


def _most_in(group: str, view: View) -> float:
    """Of a side or a kind, or else of everyone. A user's system might add some unannounced."""
    rules = Rulebook.of(view)
    actions = (action for script in rules.scripts.values() for action in script.actions())
    if any(one.recruits for one in actions) or not all(name in BUILT_IN for name in rules.settings):
        return inf
    size = rules.names.gauges.get(fold(f"{group}.size"))
    return float(size.read(view) if size else len(view.slices[CAST]))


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
