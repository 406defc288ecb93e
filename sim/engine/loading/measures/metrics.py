"""What is measured of a run: the systems' own metrics, and the scenario's."""

from collections.abc import Callable, Mapping
from functools import cached_property, partial
from graphlib import CycleError, TopologicalSorter
from operator import is_not

from forklore.events.errors import suggest
from forklore.sim.dice.syntax import MAX_NESTING, DivisionByZero
from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.facts import NUMBER, Fact, Gauge, Rate, Value
from forklore.sim.engine.core.world import View
from forklore.sim.engine.language.formulas import Formula
from forklore.sim.engine.language.interpret.expressions import Evaluate, evaluator
from forklore.sim.engine.language.names import Names
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.loading.measures.asked import Question
from forklore.sim.engine.loading.measures.quotients import Quotient, Quotients, Terms, parts_of
from forklore.sim.engine.loading.top_level import TopLevel


class Metrics:
    """The scenario's own come first. They are gauges too, so any expression can read them."""

    def __init__(self, top_level: TopLevel, names: Names, binder: Binder) -> None:
        own, gauges = top_level.metrics, names.gauges
        self._own, self._readable = own, gauges
        self.asked: dict[str, Question] = {}
        built_in = {gauge.name: gauge for gauge in gauges.values() if gauge.metric}
        shared = {fold(used.path) for formula in own.values() for used in formula.names}
        self.gauges = {
            name: Gauge(name, _reader(formula, fold(name) in shared), formula.text, metric=True)
            for name, formula in own.items()
        }
        for name, gauge in self.gauges.items():
            if gauges.setdefault(fold(name), gauge) is not gauge:
                binder.problem(f"metrics.{name}", "this name is taken; choose another")
        self.gauges |= built_in
        if cause := _circle_or_depth(own):
            binder.problem("metrics", cause)
        for name, band in top_level.balance.items():
            for metric in band.metrics or [str(band.metric)]:
                if metric not in self.gauges:
                    cause = f"there is no metric '{metric}'{suggest(metric, self.gauges)}"
                    binder.problem(f"balance.{name}.metric", cause)

    @cached_property
    def quotients(self) -> dict[str, Terms]:
        """The metrics that are one number over another that changes, or a sum of such."""
        return {name: one for name in self.gauges if (one := self._rates.found.get(fold(name)))}

    @cached_property
    def unpooled(self) -> list[str]:
        """The other metrics that have a rate in them. Their mean is of each run's own value."""
        rates = self._rates.rates - self._rates.found.keys()
        return [name for name in self.gauges if fold(name) in rates]

    @cached_property
    def _rates(self) -> Quotients:
        built_in = {
            key: (Quotient(*(_count(key, gauge.read, at) for at in (0, 1))),)
            for key, gauge in self._readable.items()
            if isinstance(gauge.read, Rate)
        }
        rates, own = Quotients(built_in), {fold(name): one for name, one in self._own.items()}
        for key in TopologicalSorter(_uses(self._own)).static_order():
            if key in own:
                rates.see(key, own[key].form)
        return rates

    @cached_property
    def columns(self) -> dict[str, Gauge]:
        """All that is kept of a run: the metrics, each quotient's top and bottom, and what is asked."""
        parts = {
            part: Gauge(part, partial(_part, [*map(evaluator, terms[at // 2])], at % 2), "")
            for name, terms in self.quotients.items()
            for at, part in enumerate(parts_of(name, len(terms)))
        }
        asked = {name: Gauge(name, _reader(one, False), "") for name, one in self.asked.items()}
        return self.gauges | parts | asked

    def of(self, view: View, with_parts: bool = False) -> dict[str, Value | None]:
        """Every metric. One that would divide by zero has no value."""
        values: dict[str, Value | None] = {}
        for name, gauge in (self.columns if with_parts else self.gauges).items():
            try:
                values[name] = gauge.read(view)
            except DivisionByZero:
                values[name] = None
        return values


def _count(name: str, rate: Rate, at: int) -> form.Read:
    return form.Read(
        NUMBER, Fact(parts_of(name)[at], NUMBER, lambda view: rate.counts(view)[at], "")
    )


def _part(parts: list[Evaluate], at: int, view: View) -> Value:
    """Both are worked out, since neither counts unless both have a value."""
    values: list[Value] = [part(view, {}) for part in parts]
    return values[at]


def _uses(own: Mapping[str, Formula]) -> dict[str, list[str]]:
    return {fold(name): [fold(used.path) for used in f.names] for name, f in own.items()}


def _circle_or_depth(own: Mapping[str, Formula]) -> str | None:
    """Why metrics that read each other could never be worked out, if they could not."""
    uses = _uses(own)
    depths: dict[str, int] = {}
    try:
        for name in TopologicalSorter(uses).static_order():
            depths[name] = max((depths[used] + 1 for used in uses.get(name, ())), default=0)
            if depths[name] > MAX_NESTING:
                return f"they read each other deeper than the limit of {MAX_NESTING}"
    except CycleError as error:
        return f"these depend on each other: {' -> '.join(error.args[1])}"
    return None


def _reader(formula: Formula, is_shared: bool) -> Callable[[View], Value]:
    """One that others read keeps its last value, or a chain of them could take for ever."""
    last: tuple[tuple[object, ...], Value] = ((), 0)

    def remembering(view: View) -> Value:
        nonlocal last
        (then, value), now = last, tuple(view.slices.values())
        if len(then) != len(now) or any(map(is_not, then, now)):
            last = _, value = now, formula.of(view, {})
        return value

    return remembering if is_shared else lambda view: formula.of(view, {})
