"""An expression with names in it, made ready to roll for each set of their values."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from forklore.sim.dice.arithmetic import COMPARISONS, SETTLED_BY, round_half_up, rounded_later
from forklore.sim.dice.dice import Dice, dice
from forklore.sim.dice.parse.d66 import text_spelt_out, tree_spelt_out
from forklore.sim.dice.syntax import MAX_SIDES, Chain, Name, Node, Number, Pool, Value, rewritten

_SIGNS = ("+", "-")
_SIZE = re.compile(r"(?<!\w)\((\d+)\)(?=[dD])")
# Sides keep their brackets wherever the bare die might be refused, as `d1!` is.
_SIDES = re.compile(r"(?<![^\W\d])(?<!\.)([dD])\(([2-9]|[1-9]\d{1,5})\)(?!\S*(?i:rr|![<>\d]))")


class Template:
    """`names` are in reading order. `start` is where `text` begins in the text that was parsed.

    With `digits`, a d66 is a d6 for each digit.
    """

    def __init__(self, text: str, tree: Node, start: int = 0, digits: bool = False) -> None:
        self.text = text
        self.tree = tree_spelt_out(tree) if digits and "66" in text else tree
        self._has_digits = self.tree != tree
        self.start = start
        named = [(node, exact) for node, exact in rounded_later(tree) if isinstance(node, Name)]
        self.names = [name for name, _ in named]
        self._exact = [exact for _, exact in named]

    def filled(self, values: tuple[Value, ...]) -> Dice:
        """With a value for each of `names`: `(actor.prowl)d6` gives `2d6`.

        A fraction is rounded, halves up, unless a floor, ceil or round will see to it.
        """
        return _filled(self, values)

    def spliced(self, values: tuple[Value | str, ...]) -> str:
        """Its text, where some of the values are the texts of other dice."""
        tree, terms = self.tree, [self.tree]
        if isinstance(tree, Chain) and tree.rest[0][0] in _SIGNS:
            terms = [tree.first, *(term for sign, term in tree.rest if sign == "+")]

        def fitted(name: Name, value: Value | str) -> Value | str:
            return (
                value
                if not isinstance(value, str) or (name in terms and _adds_up(value))
                else f"({value})"
            )

        return self._written([*map(fitted, self.names, self._rounded(values))])

    def _rounded(self, values: Iterable[Any]) -> list[Any]:
        return [
            value
            if isinstance(value, str) or (exact and value.denominator > 1)
            else round_half_up(value)
            for value, exact in zip(values, self._exact, strict=True)
        ]

    def _written(self, values: Sequence[Value | str]) -> str:
        text = self.text
        places = sorted(zip(self.names, values, strict=True), key=lambda one: -one[0].start)
        for name, value in places:
            is_bare = isinstance(value, str) or (value >= 0 and value.denominator == 1)
            number = value if is_bare else f"({value})"
            text = f"{text[: name.start - self.start]}{number}{text[name.end - self.start :]}"
        text = text_spelt_out(text) if self._has_digits else text
        return _SIDES.sub(r"\1\2", _SIZE.sub(r"\1", text)) if values else text


def _adds_up(text: str) -> bool:
    """Whether it needs no brackets as a term of a sum."""
    tree = dice(text).tree
    return not isinstance(tree, Chain) or tree.rest[0][0] not in (*COMPARISONS, *SETTLED_BY)


@lru_cache(maxsize=16384)
def _filled(template: Template, values: tuple[Value, ...]) -> Dice:
    numbers = template._rounded(values)
    left = iter(numbers)

    def fill(node: Node) -> Node:
        match node:
            case Name():
                return Number(next(left))
            case Pool(size, Number(int() as sides), modifiers, targets) if 0 < sides <= MAX_SIDES:
                return Pool(size, range(1, sides + 1), modifiers, targets)
        return node

    return Dice(template._written(numbers), rewritten(template.tree, fill))
