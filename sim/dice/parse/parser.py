"""Text to syntax tree. Notation on which the popular tools disagree is refused."""

from fractions import Fraction
from functools import cache, lru_cache
from importlib.util import cache_from_source
from itertools import accumulate
from typing import Any, cast

from lark import Lark, UnexpectedCharacters, UnexpectedToken

from forklore.sim.dice.arithmetic import rounded_later
from forklore.sim.dice.parse.advice import advice
from forklore.sim.dice.parse.builder import GRAMMAR, TYPOGRAPHY, Builder, Unreadable
from forklore.sim.dice.parse.chat_syntax import blanked
from forklore.sim.dice.syntax import (
    MAX_DICE,
    MAX_NESTING,
    DiceError,
    Name,
    Node,
    Number,
    Pool,
    has_dice,
    walk,
)

MAX_LENGTH = 50_000

# An expression by itself has no lists, so any value may have a label.
_BY_ITSELF = r"""
%extend atom: value LABEL -> labelled
%ignore /\s+/
"""


def parser_for(module: str, grammar: str, **options: Any) -> Lark:
    """Its tables take longer to make than most scenarios to load, so they are kept with the
    `module`'s bytecode. Lark's usual place is a shared folder, where anyone could put a pickle.
    """
    return Lark(grammar, parser="lalr", cache=f"{cache_from_source(module)}.tables", **options)


@cache
def _parser() -> Lark:
    return parser_for(__file__, GRAMMAR + _BY_ITSELF, transformer=Builder(), start="either")


def quoted(text: str) -> str:
    return f"'{text}'" if len(text) <= 60 else f"'{text[:57]}...'"


@lru_cache(maxsize=4096)
def parse(text: str) -> Node:
    try:
        return _parse(text)
    except DiceError as error:
        raise DiceError(f"{quoted(text)}: {advised(text) or error}") from None


def advised(text: str) -> str | None:
    """What to write instead, if this expression is refused for being in another tool's spelling."""
    return advice(text.translate(TYPOGRAPHY), _parse)


def check_whole(tree: Node) -> None:
    if any(isinstance(node, Name) and node.path in ("d", "D") for node in walk(tree)):
        raise DiceError("a 'd' needs its number of sides straight after it, as in 2d6")
    check_dice(tree)


def check_dice(tree: Node) -> None:
    """Refuse too many dice, or dice with fractions."""
    sizes = [node.size for node in walk(tree) if isinstance(node, Pool)]
    if sum(max(size.value, 0) for size in sizes if isinstance(size, Number)) > MAX_DICE:
        raise DiceError(f"an expression is limited to {MAX_DICE:,} dice")
    if has_dice(tree) and has_fractions(tree):
        raise DiceError(
            "dice go with whole numbers only; for a half, write /2, or use floor, ceil or round"
        )


def has_fractions(tree: Node) -> bool:
    return any(
        isinstance(node, Number) and isinstance(node.value, Fraction) and not rounded
        for node, rounded in rounded_later(tree)
    )


def stopped_at(error: UnexpectedCharacters | UnexpectedToken) -> tuple[int, str]:
    """Where reading stopped, and at what. At the end of the text, that is nothing."""
    if isinstance(error, UnexpectedCharacters):
        return error.pos_in_stream or 0, error.char
    return error.token.start_pos or 0, "" if error.token.type == "$END" else str(error.token)


def unexpected(text: str, at: int, token: str) -> str:
    if token:
        return f"unexpected {quoted(token)} at character {at + 1}"
    if text.strip():
        return "it ends too soon; is a number or a bracket missing?"
    return "the expression is empty"


def _parse(text: str) -> Node:
    if len(text) > MAX_LENGTH:
        raise DiceError(f"an expression is limited to {MAX_LENGTH:,} characters")
    text = blanked(text.translate(TYPOGRAPHY))
    depths = accumulate((char in "({") - (char in ")}") for char in text)
    if max(depths, default=0) > MAX_NESTING:
        raise DiceError(f"brackets nest deeper than the limit of {MAX_NESTING}")
    try:
        tree = cast(Node, _parser().parse(text))
    except (UnexpectedCharacters, UnexpectedToken) as error:
        at, token = stopped_at(error)
        raise Unreadable(unexpected(text, at, token), at) from None
    check_whole(tree)
    return tree
