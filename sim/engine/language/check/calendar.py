"""`every(days = 6, first = 2)`: whether today is one of a series of days."""

from forklore.sim.dice.syntax import Chain, Node, Number
from forklore.sim.engine.language.check.calls import by_name
from forklore.sim.engine.language.check.expressions import Checker
from forklore.sim.engine.language.parse import tree
from forklore.sim.engine.language.parse.tree import Mistake, start_of
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.language.warn.expressions import written_number


def every(checker: Checker, call: tree.Applied) -> Node:
    """It becomes arithmetic on `day`, so the solver and the compiler need know nothing of it."""
    given = by_name("every()", ("days", "first"), call.arguments)
    if "days" not in given:
        raise Mistake("say how often, as in every(days = 7)")
    numbers = {name: _days(checker, name, node) for name, node in given.items()}
    period, first = numbers["days"], numbers.get("first", numbers["days"])
    day = checker.rules.names.fact(None, "day")
    assert day
    since = Chain(form.Read(day.kind, day), (("-", first),))
    has_begun = Chain(since, ((">=", Number(0)),))
    is_due = Chain(since, (("==", Chain(since, (("/", period), ("*", period)))),))
    return Chain(has_begun, (("and", is_due),))


def _days(checker: Checker, name: str, node: Node) -> Node:
    value, written = checker.number(node), written_number(node)
    if form.has_effects(value):
        cause = f"'{name}' cannot be rolled or chosen here; keep it in a counter"
        raise Mistake(cause, start_of(node))
    if written is not None and (written < 1 or written != int(written)):
        raise Mistake(f"'{name}' must be a whole number, 1 or more", start_of(node))
    return value
