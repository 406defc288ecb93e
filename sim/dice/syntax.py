"""The syntax tree of a dice expression. It is rolled by `roll.py` and solved by `exact/`."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from msgspec.structs import astuple

from forklore.events.errors import ForkloreError
from forklore.events.values import Frozen

MAX_DICE = 10_000
MAX_SIDES = 1_000_000
MAX_NESTING = 50
MAX_NUMBER = 2**53 - 1
"""Larger whole numbers do not survive JSON."""

KEEPS = ("kh", "kl", "dh", "dl")
THROWS_AGAIN = ("ro", "rr", "!", "!!")
COUNTS = ("cs", "df")
TOP = "top"
"""The test of a bare `!`, until the die's faces are known."""

Value: TypeAlias = int | Fraction

Faces: TypeAlias = range | tuple[int, ...]
"""A die's faces, from lowest to highest."""


class DiceError(ForkloreError):
    """An expression that cannot be read or rolled, or faces that it cannot show."""


class DivisionByZero(DiceError):
    def __init__(self, cause: str = "it divides by zero", hint: str = "") -> None:
        super().__init__(cause, hint=hint)


class Node(Frozen, gc=True):
    """Its children are the nodes in its fields, or in tuples there, so a new kind needs no code.

    A checked tree leads back to its rules, and only the garbage collector can free that circle.
    """

    def children(self) -> list["Node"]:
        return _nodes_in(astuple(self), [])

    def with_children(self, children: Iterable["Node"]) -> Self:
        return type(self)(*_refilled(astuple(self), iter(children)))


class Number(Node):
    value: Value


class Name(Node):
    """A value of the world, such as `actor.prowl`, and where it stands in the text."""

    path: str
    start: int
    end: int


class Modifier(NamedTuple):
    """`number` is how many dice to keep or drop, or else a face. None is yet to be worked out."""

    kind: str
    number: int | None
    test: str = "=="


class Pool(Node):
    """`faces` may be a worked-out number of sides. `targets` are the modifiers' missing numbers."""

    size: Node
    faces: Faces | Node
    modifiers: tuple[Modifier, ...] = ()
    targets: tuple[Node, ...] = ()


class Group(Node):
    """`{1d10, 1d8}kh`: totals, which are kept, dropped or counted as a pool's dice are."""

    members: tuple[Node, ...]
    modifiers: tuple[Modifier, ...] = ()
    targets: tuple[Node, ...] = ()


class Chain(Node):
    """Operations applied from left to right. It is flat, so a long sum is not a deep one.

    A chain of `and` or of `or` has no other operator in it.
    """

    first: Node
    rest: tuple[tuple[str, Node], ...]


class If(Node):
    condition: Node
    then: Node
    otherwise: Node


class Call(Node):
    function: Literal["floor", "ceil", "round", "abs"]
    argument: Node


def walk(*nodes: Node) -> Iterator[Node]:
    """The nodes and everything under them, in reading order."""
    waiting: list[Any] = [nodes]
    while waiting:
        if type(part := waiting.pop()) is tuple:
            waiting += part[::-1]
        elif isinstance(part, Node):
            yield part
            waiting += astuple(part)[::-1]


def rewritten(node: Node, change: Callable[[Node], Node]) -> Node:
    """The tree with each node changed, after its children and in reading order."""
    children = []
    for child in node.children():
        children.append(rewritten(child, change))
    return change(node.with_children(children) if children else node)


def chained(operator: str, first: Node, *rest: Node) -> Node:
    """`chained("and", a, b, c)` is `a and b and c`. A single operand is itself."""
    return Chain(first, tuple((operator, one) for one in rest)) if rest else first


def has_dice(node: Node) -> bool:
    return Pool in map(type, walk(node))


def bounded(number: Any) -> Any:
    if abs(number) > MAX_NUMBER:
        raise DiceError(f"a number grew past the limit of {MAX_NUMBER:,}")
    return number


def _nodes_in(fields: tuple[Any, ...], found: list[Node]) -> list[Node]:
    for field in fields:
        if type(field) is tuple:
            _nodes_in(field, found)
        elif isinstance(field, Node):
            found.append(field)
    return found


def _refilled(field: Any, nodes: Iterator[Node]) -> Any:
    if type(field) is tuple:
        return tuple([_refilled(part, nodes) for part in field])
    return next(nodes) if isinstance(field, Node) else field
