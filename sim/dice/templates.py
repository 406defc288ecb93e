"""An expression with names in it, made ready to roll for each set of their values."""

import re
from functools import lru_cache

from forklore.sim.dice.arithmetic import round_half_up, rounded_later
from forklore.sim.dice.dice import Dice
from forklore.sim.dice.parse.d66 import text_spelt_out, tree_spelt_out
from forklore.sim.dice.syntax import MAX_SIDES, Name, Node, Number, Pool, Value, rewritten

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

    def _written(self, values: list[Value]) -> str:
        text = self.text
        places = sorted(zip(self.names, values, strict=True), key=lambda one: -one[0].start)
        for name, value in places:
            number = f"({value})" if value < 0 or value.denominator > 1 else value
            text = f"{text[: name.start - self.start]}{number}{text[name.end - self.start :]}"
        text = text_spelt_out(text) if self._has_digits else text
        return _SIDES.sub(r"\1\2", _SIZE.sub(r"\1", text)) if values else text


@lru_cache(maxsize=16384)
def _filled(template: Template, values: tuple[Value, ...]) -> Dice:
    numbers = [
        value if exact and value.denominator > 1 else round_half_up(value)
        for value, exact in zip(values, template._exact, strict=True)
    ]
    left = iter(numbers)

    def fill(node: Node) -> Node:
        match node:
            case Name():
                return Number(next(left))
            case Pool(size, Number(int() as sides), modifiers, targets) if 0 < sides <= MAX_SIDES:
                return Pool(size, range(1, sides + 1), modifiers, targets)
        return node

    return Dice(template._written(numbers), rewritten(template.tree, fill))
