"""What a script adds to the syntax tree of dice expressions."""

from typing import Any, NamedTuple

from forklore.events.errors import ForkloreError
from forklore.sim.dice.syntax import Chain, Name, Node


class Mistake(ForkloreError):
    """Something wrong in a script. `at` is where it starts in the text, once that is known."""

    def __init__(self, cause: str, at: int | None = None) -> None:
        super().__init__(cause)
        self.at = at


class At(Node):
    """Where a node stands in the text. Plain numbers and names have none."""

    node: Node
    start: int
    end: int


def bare(node: Node) -> Node:
    return node.node if type(node) is At else node


def start_of(node: Node) -> int | None:
    return node.start if isinstance(node, At | Name) else None


class Quoted(Node):
    text: str


class Not(Node):
    operand: Node


class Listed(Node):
    members: tuple[Node, ...]


class Between(Node):
    first: Node
    last: Node


class Indexed(Node):
    source: Node
    index: Node


class Labelled(Node):
    """`3[from the ring]` in a formula. `cause` is why the brackets do not hold an index."""

    source: Node
    cause: str


class Dotted(Node):
    owner: Node
    path: Name


class Selection(Node):
    name: Name
    source: Node
    condition: Node | None
    score: Node | None


class Argument(Node):
    name: Name
    value: Node


class Table(Node):
    """`{ kind = "orc", count = 3 }`, for an action that takes one."""

    arguments: tuple[Node, ...]


class Applied(Node):
    """An action, a selection's function or a roll's count: `[owner.]path(arguments)`."""

    owner: Node | None
    path: Name
    arguments: tuple[Node, ...]


class Line(NamedTuple):
    """A statement. `word` names its rule in script.lark, and `parts` are that rule's."""

    word: str
    parts: tuple[Any, ...]
    at: int


def conjuncts(condition: Node) -> list[Node]:
    """The parts that `and` joins."""
    chain = bare(condition)
    if isinstance(chain, Chain) and chain.rest[0][0] == "and":
        return [part for one in chain.children() for part in conjuncts(one)]
    return [condition]
