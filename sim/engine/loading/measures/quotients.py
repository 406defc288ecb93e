"""Metrics that are one number over another, taken apart so that runs can be pooled."""

from collections.abc import Mapping
from typing import NamedTuple

from forklore.sim.dice.arithmetic import EXACTLY, SETTLED_BY
from forklore.sim.dice.syntax import Call, Chain, If, Node, Number, walk
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.language.typed import form


class Quotient(NamedTuple):
    top: Node
    bottom: Node


def parts_of(metric: str) -> tuple[str, str]:
    """The names under which a quotient's top and bottom are measured."""
    return f"the top of {metric}", f"the bottom of {metric}"


class Quotients:
    """`found` has those of the metrics seen so far, by their folded names."""

    def __init__(self, found: Mapping[str, Quotient]) -> None:
        self.found = dict(found)
        self._constants: set[str] = set()

    def see(self, metric: str, node: Node) -> None:
        """After the metrics that it reads."""
        if self._is_constant(node):
            self._constants.add(fold(metric))
        elif quotient := self._of(node):
            self.found[fold(metric)] = quotient

    def _is_constant(self, node: Node) -> bool:
        reads = (part for part in walk(node) if isinstance(part, form.Read))
        return all(not one.owner and fold(one.fact.name) in self._constants for one in reads)

    def _of(self, node: Node) -> Quotient | None:
        match node:
            case form.Read(_, fact, None):
                return self.found.get(fold(fact.name))
            case Call("round", inner):
                return self._of(inner)
            case If(test, inner, Number(0)) | If(test, Number(0), inner):
                return self._guarded(test, inner)
        if not isinstance(node, Chain) or node.rest[0][0] in SETTLED_BY:
            return None
        left, found = node.first, self._of(node.first)
        for sign, right in node.rest:
            found, left = self._joined(left, found, sign, right), _then(left, sign, right)
        return found

    def _guarded(self, test: Node, inner: Node) -> Quotient | None:
        """`if(b > 0, a / b, 0)` only keeps a quotient from dividing by zero."""
        match test:
            case Chain(tested, ((">" | "!=" | "==", Number(0)),)):
                test = tested
        found = self._of(inner)
        return found if found and found.bottom == test else None

    def _joined(
        self, left: Node, of_left: Quotient | None, sign: str, right: Node
    ) -> Quotient | None:
        if sign == EXACTLY and self._is_constant(right):
            return of_left and of_left._replace(top=_then(of_left.top, sign, right))
        if sign == EXACTLY and of_left:
            return of_left._replace(bottom=_then(of_left.bottom, "*", right))
        if sign == EXACTLY:
            return Quotient(left, right)
        of_right = self._of(right)
        if (of_left and of_right) or not (one := of_left or of_right):
            return None
        other = right if of_left else left
        if sign == "*":
            return one._replace(top=_then(one.top, sign, other))
        if sign not in ("+", "-") or not self._is_constant(other):
            return None
        whole = _then(one.bottom, "*", other)  # 1 - a / b is (b - a) / b
        top = _then(one.top, sign, whole) if of_left else _then(whole, sign, one.top)
        return one._replace(top=top)


def _then(left: Node, sign: str, right: Node) -> Node:
    """It stays flat, so that a long chain does not become a deep one."""
    if isinstance(left, Chain) and left.rest[0][0] not in SETTLED_BY:
        return Chain(left.first, (*left.rest, (sign, right)))
    return Chain(left, ((sign, right),))
