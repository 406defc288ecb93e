"""How far one more hit moves a quotient: 100 for `100 * hits / tries`. With no hit, runs cannot tell."""

from functools import cache

from forklore.sim.dice.arithmetic import EXACTLY
from forklore.sim.dice.syntax import MAX_NUMBER, Call, Chain, If, Node, Number
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.language.typed.form import Read
from forklore.sim.engine.loading.rulebook import Rulebook


def steps_of(rules: Rulebook) -> dict[str, float]:
    """For each rate. It covers a quotient's top's step as well as the ratio's, and is at least 1."""
    own = {fold(name): formula.form for name, formula in rules.top_level.metrics.items()}

    @cache
    def of_metric(name: str) -> float:
        return of(own[name]) if name in own else 1.0

    def of(node: Node) -> float:
        match node:
            case Number(value):
                return abs(float(value))
            case Read(_, fact, None):
                return of_metric(fold(fact.name))
            case If(_, then, otherwise):
                return max(of(then), of(otherwise))
            case Call(_, argument):
                return of(argument)
            case Chain(first, rest):
                step = of(first)
                for sign, part in rest:
                    step = min(_joined(step, sign, of(part)), MAX_NUMBER)
                return step
        return 1.0

    return {name: max(1.0, of_metric(fold(name))) for name in rules.metrics.unpooled} | {
        name: max(max(1.0, of(top), _joined(of(top), "/", of(bottom))) for top, bottom in terms)
        for name, terms in rules.metrics.quotients.items()
    }


def _joined(left: float, sign: str, right: float) -> float:
    if sign in ("/", EXACTLY):
        return left / (right or 1)
    if sign == "*":
        return left * right
    return max(left, right) if sign in ("+", "-", "min", "max") else 1.0
