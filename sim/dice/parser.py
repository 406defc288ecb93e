"""Text to syntax tree. Notation on which the popular tools disagree is refused."""

import re
from fractions import Fraction
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any, cast

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from forklore.sim.dice.pools import read_pool
from forklore.sim.dice.syntax import (
    MAX_DICE,
    MAX_NESTING,
    Chain,
    DiceError,
    If,
    Name,
    Node,
    Number,
    Pool,
    bounded,
    walk,
)

MAX_LENGTH = 50_000

_GRAMMAR = r"""
?start: either
?either: both (OR both)*             -> chain
?both: negation (AND negation)*      -> chain
?negation: comparison | NOT+ comparison -> negate
?comparison: sum (COMPARE sum)?      -> chain
?sum: product (SIGN product)*        -> chain
?product: signed (TIMES signed)*     -> chain
?signed: atom | SIGN+ atom           -> sign
?atom: size | size? DICE             -> pool
     | NAME                          -> name
     | NAME "(" either ("," either)* CLOSE -> call
?size: NUMBER                        -> number
     | "(" either CLOSE              -> bracket

OR.3: /or\b/i
AND.3: /and\b/i
NOT.3: /not\b/i
DICE.2: /d(\d+(?![\d_]|\.[a-z])|%|f(?![a-z_.])|f(?=[kd][hl]|r[or]|cs))([a-z0-9!<>=%]|(?<=[<>=])-)*/i
NAME: /[^\W\d]\w*(\.\w+)*/
NUMBER: /[0-9]+(\.[0-9]+)?/
COMPARE: /[<>=!]=|[<>=]/
SIGN: /[-+]/
TIMES: /[*\/]/
CLOSE: ")"
%ignore /\s+/
"""

# Word processors and rulebooks print these for the plain signs.
_TYPOGRAPHY = str.maketrans("−–×÷", "--*/")


@v_args(inline=True)
class _Builder(Transformer[Token, Node]):
    def number(self, token: Token) -> Node:
        if len(token) > 30:
            raise DiceError(f"the number {token[:12]}... is too long")
        return Number(bounded(Fraction(token) if "." in token else int(token)))

    def name(self, token: Token) -> Node:
        if token.lower() in ("true", "false"):
            return Number(token.lower() == "true")
        if re.fullmatch(r"[dD]", token):
            raise DiceError("a 'd' needs its number of sides straight after it, as in 2d6")
        return Name(str(token), token.start_pos or 0, token.end_pos or 0)

    def bracket(self, inner: Node, _: Token) -> Node:
        return inner

    def pool(self, *parts: Any) -> Node:
        return read_pool(parts[0] if len(parts) == 2 else Number(1), str(parts[-1]))

    def chain(self, first: Node, *rest: Any) -> Node:
        operators = ("==" if token == "=" else token.lower() for token in rest[::2])
        return Chain(first, tuple(zip(operators, rest[1::2], strict=True))) if rest else first

    def negate(self, *parts: Any) -> Node:
        return Chain(parts[-1], (("!=" if len(parts) % 2 else "==", Number(0)),))

    def sign(self, *parts: Any) -> Node:
        return Chain(Number(0), (("-" if parts[:-1].count("-") % 2 else "+", parts[-1]),))

    def call(self, token: Token, *parts: Any) -> Node:
        *arguments, close = parts
        match token.lower(), arguments:
            case (("min" | "max") as function, [first, *rest]):
                return Chain(first, tuple((function, argument) for argument in rest))
            case "if", [condition, then, otherwise]:
                return If(condition, then, otherwise)
            case "if", _:
                raise DiceError("if() takes a condition and two values: if(c, a, b)")
            case "roll.count", [Number(int() as face)]:
                return Name(f"roll.count({face})", token.start_pos or 0, close.end_pos)
            case "roll.count", _:
                raise DiceError("roll.count() takes one face, as in roll.count(6)")
            case "d", _:
                raise DiceError("a die's sides must be a plain number, as in (actor.dice)d6")
        raise DiceError(f"there is no function '{token}'; choose from min, max, if, roll.count")


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", transformer=_Builder())


def quoted(text: str) -> str:
    return f"'{text}'" if len(text) <= 60 else f"'{text[:57]}...'"


@lru_cache(maxsize=4096)
def parse(text: str) -> Node:
    try:
        return _parse(text.translate(_TYPOGRAPHY))
    except DiceError as error:
        raise DiceError(f"{quoted(text)}: {error}") from None


def _parse(text: str) -> Node:
    if not text.strip():
        raise DiceError("the expression is empty")
    if re.fullmatch(r"\s*\d*c\d+\s*", text, re.IGNORECASE):
        raise DiceError(
            "these are cards, not dice; a campaign's `draw` action takes them, as cards=2c52"
        )
    if len(text) > MAX_LENGTH:
        raise DiceError(f"an expression is limited to {MAX_LENGTH:,} characters")
    if max(accumulate((char == "(") - (char == ")") for char in text)) > MAX_NESTING:
        raise DiceError(f"brackets nest deeper than the limit of {MAX_NESTING}")
    try:
        tree = cast(Node, _parser().parse(text))
    except UnexpectedCharacters as error:
        raise DiceError(
            f"unexpected '{error.char}' at character {(error.pos_in_stream or 0) + 1}"
        ) from None
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise DiceError("it ends too soon; is a number or a bracket missing?") from None
        place = (error.token.start_pos or 0) + 1
        raise DiceError(f"unexpected {quoted(error.token)} at character {place}") from None
    _check_pools(tree)
    return tree


def _check_pools(tree: Node) -> None:
    nodes = list(walk(tree))
    sizes = [node.size for node in nodes if isinstance(node, Pool)]
    if sum(size.value for size in sizes if isinstance(size, Number)) > MAX_DICE:
        raise DiceError(f"an expression is limited to {MAX_DICE:,} dice")
    if sizes and any(isinstance(n, Number) and isinstance(n.value, Fraction) for n in nodes):
        raise DiceError("dice go with whole numbers only; for a half, write /2")
