"""The syntax tree of a dice expression. It is rolled by `rolling` and solved by `exact`."""

import operator
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeAlias

from forklore.events.errors import ForkloreError

MAX_DICE = 10_000
MAX_SIDES = 1_000_000
MAX_NESTING = 50
MAX_NUMBER = 2**53 - 1
"""Larger whole numbers do not survive JSON."""


class DiceError(ForkloreError):
    """An expression that cannot be read or rolled, or faces that it cannot show."""


class Number(NamedTuple):
    value: int | Fraction


class Name(NamedTuple):
    """A value of the world, such as `actor.prowl`, and where it stands in the text."""

    path: str
    start: int
    end: int


class Modifier(NamedTuple):
    """`number` is how many dice to keep or drop, or else the face that `test` compares with."""

    kind: Literal["kh", "kl", "dh", "dl", "!", "ro", "rr", "cs"]
    number: int
    test: str = "=="

    def matches(self, face: int) -> bool:
        return bool(OPERATORS[self.test](face, self.number))

    def kept(self, dice: int) -> slice:
        """Which of so many dice, sorted from lowest to highest, a keep or a drop leaves."""
        number = min(self.number, dice)
        return {
            "kh": slice(dice - number, dice),
            "kl": slice(0, number),
            "dh": slice(0, dice - number),
            "dl": slice(number, dice),
        }[self.kind]


class Pool(NamedTuple):
    size: "Node"
    faces: range
    modifiers: tuple[Modifier, ...]

    def score(self, face: int) -> int:
        """What a die in play adds to the pool's total."""
        if self.modifiers and self.modifiers[-1].kind == "cs":
            return int(self.modifiers[-1].matches(face))
        return face


class Chain(NamedTuple):
    """Operations applied from left to right. It is flat, so a long sum is not a deep one."""

    first: "Node"
    rest: tuple[tuple[str, "Node"], ...]


class If(NamedTuple):
    condition: "Node"
    then: "Node"
    otherwise: "Node"


Node: TypeAlias = Number | Name | Pool | Chain | If

KEEPS = ("kh", "kl", "dh", "dl")

SETTLED_BY = {"and": False, "or": True}
"""The left-hand values after which the right-hand side is not looked at."""


class DivisionByZero(DiceError):
    def __init__(self, message: str = "it divides by zero") -> None:
        super().__init__(message)


def divide(left: Any, right: Any) -> Any:
    if not right:
        raise DivisionByZero
    return left // right


def multiply(left: Any, right: Any) -> Any:
    return bounded(left * right)


def bounded(number: Any) -> Any:
    if abs(number) > MAX_NUMBER:
        raise DiceError(f"a number grew past the limit of {MAX_NUMBER:,}")
    return number


OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": multiply,
    "/": divide,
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


def walk(node: Node) -> Iterator[Node]:
    """The node and everything under it, in reading order."""
    yield node
    match node:
        case Pool(size):
            yield from walk(size)
        case Chain(first, rest):
            for child in (first, *(operand for _, operand in rest)):
                yield from walk(child)
        case If():
            for child in node:
                yield from walk(child)
