"""What the operators and functions mean, with or without dice."""

import math
import operator
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any

from forklore.sim.dice.syntax import (
    Call,
    Chain,
    DivisionByZero,
    If,
    Node,
    Number,
    Pool,
    Value,
    bounded,
)

EXACTLY = "over"
"""The operator of a division that does not round."""

COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
ROUNDINGS = ("floor", "ceil", "round")

SETTLED_BY = {"and": False, "or": True}
"""The left-hand values after which the right-hand side is not looked at."""


def divide(left: Any, right: Any) -> Any:
    if not right:
        raise DivisionByZero
    return left // right


def divide_exactly(left: Any, right: Any) -> Any:
    if not right:
        raise DivisionByZero
    return Fraction(left) / right


def multiply(left: Any, right: Any) -> Any:
    return bounded(left * right)


def round_half_up(number: Value) -> int:
    if type(number) is int:
        return number
    return (2 * number.numerator + number.denominator) // (2 * number.denominator)


OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": multiply,
    "/": divide,
    EXACTLY: divide_exactly,
    "min": min,
    "max": max,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "and": lambda left, right: bool(left and right),
    "or": lambda left, right: bool(left or right),
}

FUNCTIONS: dict[str, Callable[[Any], Value]] = {
    "floor": math.floor,
    "ceil": math.ceil,
    "round": round_half_up,
    "abs": abs,
}


def exactly(node: Node) -> Node:
    """The tree with its divisions exact, but for those in a pool, which needs whole numbers."""
    if isinstance(node, Pool):
        return node
    node = node.with_children(list(map(exactly, node.children())))
    if isinstance(node, Chain):
        return Chain(node.first, tuple((EXACTLY if op == "/" else op, n) for op, n in node.rest))
    return node


def rounded_later(tree: Node) -> Iterator[tuple[Node, bool]]:
    """Each node in reading order, and whether a floor, ceil or round lets it be a fraction."""
    waiting = [(tree, False)]
    while waiting:
        node, inside = waiting.pop()
        yield node, inside
        inside |= isinstance(node, Call) and node.function in ROUNDINGS
        waiting += [(child, inside and type(node) is not Pool) for child in node.children()[::-1]]


class Evaluator:
    """Works out numbers, operators and functions. A subclass gives the value of other nodes."""

    def value(self, node: Node) -> Value:
        match node:
            case Number(number):
                return number
            case Chain(first, ((("and" | "or") as word, _), *_)):
                return (any if SETTLED_BY[word] else all)(map(self.holds, node.children()))
            case Chain(first, rest):
                value = self.value(first)
                for sign, operand in rest:
                    value = OPERATORS[sign](value, self.value(operand))
                return value
            case If(condition, then, otherwise):
                return self.value(then if self.holds(condition) else otherwise)
            case Call(function, argument):
                return FUNCTIONS[function](self.value(argument))
        return self.other(node)

    def holds(self, condition: Node) -> bool:
        return bool(self.value(condition))

    def other(self, node: Node) -> Value:
        raise NotImplementedError
