"""Metrics that are one number over another, taken apart so that runs can be pooled."""

from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple, TypeAlias

from forklore.sim.dice.arithmetic import COMPARISONS, EXACTLY, SETTLED_BY
from forklore.sim.dice.syntax import Call, Chain, If, Node, Number, walk
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.language.typed import form

_ZERO = Number(0)
_TESTS_FOR_ZERO = [(sign, _ZERO) for sign in (">", "!=", "==", "<=")]
_TESTS_FOR_ZERO += [(sign, Number(1)) for sign in (">=", "<")]
_PERCENT = 100
_MOST_TERMS, _MOST_NODES = 20, 5000
"""Metrics that each read the one before twice would double it every time."""


class Quotient(NamedTuple):
    top: Node
    bottom: Node


Terms: TypeAlias = tuple[Quotient, ...]
"""Each is pooled by itself, and then they are added up. Most rates have only one."""


def parts_of(metric: str, terms: int = 1) -> list[str]:
    """The names under which the top and the bottom of each of its terms are measured."""
    names = [metric, *(f"term {number} of {metric}" for number in range(2, terms + 1))]
    return [f"the {part} of {name}" for name in names for part in Quotient._fields]


def is_a_test(node: Node) -> bool:
    last = node.rest[-1][0] if isinstance(node, Chain) else None
    return isinstance(node, form.Truth) or last in (*COMPARISONS, *SETTLED_BY)


class Quotients:
    """Of the metrics seen so far, by their folded names: `rates` are those whose value comes of
    dividing by something that changes, and `found` has the ones among them that can be pooled.
    """

    def __init__(self, found: Mapping[str, Terms]) -> None:
        self.found, self.rates = dict(found), set(found)
        self._constants: set[str] = set()

    def see(self, metric: str, node: Node) -> None:
        """After the metrics that it reads."""
        if self._is_constant(node):
            self._constants.add(fold(metric))
        elif self._has_a_rate(node):
            self.rates.add(fold(metric))
            if (terms := self._of(node)) and not _is_huge(terms):
                self.found[fold(metric)] = terms

    def _is_constant(self, node: Node) -> bool:
        reads = (part for part in walk(node) if isinstance(part, form.Read | form.Local))
        return all(
            isinstance(one, form.Read) and not one.owner and fold(one.fact.name) in self._constants
            for one in reads
        )

    def _has_a_rate(self, node: Node) -> bool:
        """One that is only tested does not count."""
        match node:
            case _ if is_a_test(node):
                return False
            case form.Read(_, fact, owner):
                return not owner and fold(fact.name) in self.rates
            case If(_, then, otherwise):
                return self._has_a_rate(then) or self._has_a_rate(otherwise)
            case form.Select(score=score):
                return score is not None and self._has_a_rate(score)
            case Chain(_, rest) if any(s == EXACTLY and not self._is_constant(n) for s, n in rest):
                return True
        return any(map(self._has_a_rate, node.children()))

    def _of(self, node: Node) -> Terms:
        """None at all, if it cannot be pooled."""
        match node:
            case _ if is_a_test(node):
                return ()
            case form.Read(_, fact, None):
                return self.found.get(fold(fact.name), ())
            case Call("round", inner):
                return self._of(inner)
            case Call("floor" | "ceil", inner):
                # Rounding a percentage only tidies it, but floor(gold / price) is a count.
                found = self._of(inner)
                return found if all(_is_in_percent(top) for top, _ in found) else ()
            case If(test, then, otherwise):
                return self._either(test, then, otherwise)
            case Chain(left, rest):
                found = self._of(left)
                for sign, right in rest:
                    found, left = self._joined(left, found, sign, right), _then(left, sign, right)
                return found
        return ()

    def _either(self, test: Node, then: Node, otherwise: Node) -> Terms:
        """`if(won, a / b, 0)` has none: it may mean to leave lost runs out, or to score them 0."""
        match self._of(then), self._of(otherwise):
            case [a], [b]:
                return (Quotient(If(test, a.top, b.top), If(test, a.bottom, b.bottom)),)
            case [one], [] if self._is_constant(otherwise):
                picked = Quotient(*(If(test, part, _ZERO) for part in one))
            case [], [one] if self._is_constant(then):
                picked = Quotient(*(If(test, _ZERO, part) for part in one))
            case _:
                return ()
        if test in (one.bottom, *(Chain(one.bottom, (link,)) for link in _TESTS_FOR_ZERO)):
            return (one,)
        # `if(b >= 5, a / b, 0)` picks the runs that have enough to go by.
        return (picked,) if _reads_only(test, one.bottom) else ()

    def _joined(self, left: Node, of_left: Terms, sign: str, right: Node) -> Terms:
        of_right = self._of(right)
        if sign == "-":
            of_right = _with_tops(of_right, "*", Number(-1))
        if of_left and of_right:
            return of_left + of_right if sign in ("+", "-") else ()
        if sign == EXACTLY:
            return self._divided(left, of_left, right, of_right)
        terms, other = (of_left, right) if of_left else (of_right, left)
        if not terms or self._has_a_rate(other):
            return ()
        if sign == "*":
            return _with_tops(terms, sign, other)
        if not self._is_constant(other):
            return ()
        bottom = terms[0].bottom
        if sign in ("+", "-"):  # a / b + 1 is (a + b) / b
            first = _with_tops(terms[:1], sign if of_left else "+", _then(bottom, "*", other))
            return first + terms[1:]
        if sign in ("min", "max") and len(terms) == 1:  # a run counts as far as its limit lets it
            held = _then(_then(left, sign, right), "*", bottom)
            return (Quotient(If(bottom, held, _ZERO), bottom),)
        return ()

    def _divided(self, left: Node, of_left: Terms, right: Node, of_right: Terms) -> Terms:
        if self._is_constant(right):
            return _with_tops(of_left, EXACTLY, right)
        if self._has_a_rate(right):
            turned = (Quotient(_then(left, "*", bottom), top) for top, bottom in of_right)
            return tuple(turned) if len(of_right) == 1 else ()
        match right:
            case Chain(Number(1), (("max", bottom),)) | Chain(bottom, (("max", Number(1)),)):
                right = If(bottom, right, _ZERO)  # the 1 only keeps it from dividing by zero
        if not of_left:
            return (Quotient(left, right),)
        match left:
            case Chain(_, (*_, ("*", factor))) if not self._is_constant(factor):
                return ()  # a / b * c / d is one rate times another
        return tuple(Quotient(top, _then(bottom, "*", right)) for top, bottom in of_left)


def _with_tops(terms: Terms, sign: str, right: Node) -> Terms:
    return tuple(Quotient(_then(top, sign, right), bottom) for top, bottom in terms)


def _is_huge(terms: Terms) -> bool:
    nodes = (node for term in terms for part in term for node in walk(part))
    return len(terms) > _MOST_TERMS or next(islice(nodes, _MOST_NODES, None), None) is not None


def _is_in_percent(top: Node) -> bool:
    """Or in finer parts than that."""
    if isinstance(top, Chain):
        factors = [part for sign, part in top.rest if sign == "*"]
        return any(map(_is_in_percent, factors + [top.first] * (top.rest[0][0] == "*")))
    return isinstance(top, Number) and top.value >= _PERCENT


def _reads_only(test: Node, bottom: Node) -> bool:
    known = list(walk(bottom))
    return all(part in known for part in walk(test) if isinstance(part, form.Read))


def _then(left: Node, sign: str, right: Node) -> Node:
    """It stays flat, so that a long chain does not become a deep one."""
    if isinstance(left, Chain) and left.rest[0][0] not in SETTLED_BY:
        return Chain(left.first, (*left.rest, (sign, right)))
    return Chain(left, ((sign, right),))
