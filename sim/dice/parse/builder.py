"""The tree that each rule of `expression.lark` makes. A larger language extends both."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

from lark import Token, Transformer, v_args

from forklore.sim.dice.arithmetic import FUNCTIONS, ROUNDINGS, exactly
from forklore.sim.dice.parse.modifiers import WORKED_OUT, read_group, read_pool
from forklore.sim.dice.syntax import (
    MAX_NUMBER,
    Call,
    Chain,
    DiceError,
    If,
    Name,
    Node,
    Number,
    chained,
)

GRAMMAR = Path(__file__).with_name("expression.lark").read_text("utf-8")
"""An expression is the rule `either`."""

TYPOGRAPHY = str.maketrans("−–×÷", "--*/")
"""Word processors and rulebooks print these for the plain signs."""


class Unreadable(DiceError):
    """`at` is where the trouble starts in the text, from 0."""

    def __init__(self, cause: str, at: int | None = None) -> None:
        super().__init__(cause)
        self.at = at or 0


@v_args(inline=True)
class Builder(Transformer[Token, Node]):
    def number(self, token: Token) -> Node:
        if len(token) > 30:
            raise Unreadable(f"the number {token[:12]}... is too long", token.start_pos)
        value = Fraction(token) if "." in token else int(token)
        if value > MAX_NUMBER:
            raise Unreadable(f"a number grew past the limit of {MAX_NUMBER:,}", token.start_pos)
        return Number(value)

    def name(self, token: Token) -> Node:
        if token.lower() in ("true", "false"):
            return Number(token.lower() == "true")
        return Name(str(token), token.start_pos or 0, token.end_pos or 0)

    def bracket(self, inner: Node, _: Token) -> Node:
        return inner

    def labelled(self, inner: Node, _: Token) -> Node:
        return inner

    def pool(self, size: Node | None, die: Token, *stuck: Any) -> Node:
        return _read(read_pool, size or Number(1), (die, *stuck), die)

    def group(self, brace: Token, *parts: Any) -> Node:
        *members, _ = parts[: (end := parts.index("}") + 1)]
        return _read(read_group, members, parts[end:], brace)

    def chain(self, first: Node, *rest: Any) -> Node:
        operators = ("==" if token == "=" else token.lower() for token in rest[::2])
        return Chain(first, tuple(zip(operators, rest[1::2], strict=True)))

    def negate(self, *parts: Any) -> Node:
        return Chain(parts[-1], (("!=" if len(parts) % 2 else "==", Number(0)),))

    def sign(self, *parts: Any) -> Node:
        return Chain(Number(0), (("-" if parts[:-1].count("-") % 2 else "+", parts[-1]),))

    def call(self, token: Token, *parts: Any) -> Node:
        *arguments, close = parts
        function: Any = token.lower()
        match function, arguments:
            case "min" | "max", [first, *rest]:
                return chained(function, first, *rest)
            case "if", [condition, then, otherwise]:
                return If(condition, then, otherwise)
            case "roll.count", [Number(int() as face)]:
                return Name(f"roll.count({face})", token.start_pos or 0, close.end_pos)
            case _, [argument] if function in FUNCTIONS:
                return Call(function, exactly(argument) if function in ROUNDINGS else argument)
        known = f"there is no function '{token}'; choose from min, max, {', '.join(_USAGE)}"
        raise Unreadable(_USAGE.get(function, known), token.start_pos)


_USAGE = {
    "if": "if() takes a condition and two values: if(c, a, b)",
    **{name: f"{name}() takes one value" for name in FUNCTIONS},
    "roll.count": "roll.count() takes one face, as in roll.count(6)",
}


def _read(read: Callable[..., Node], head: Any, stuck: Sequence[Any], first: Token) -> Node:
    text = "".join(WORKED_OUT if isinstance(part, Node) else part.strip(")") for part in stuck)
    try:
        return read(head, text.lower(), [part for part in stuck if isinstance(part, Node)])
    except DiceError as error:
        raise Unreadable(str(error), first.start_pos) from None
