"""d66 and d666: a d6 for each digit.

They are spelt out before they are rolled, so in a log `1d66` is always one die with 66 sides.
"""

from copy import deepcopy

from forklore.sim.dice.parse.advice import matches
from forklore.sim.dice.parse.parser import parse
from forklore.sim.dice.syntax import DiceError, Node, Number, Pool, rewritten

_WRITTEN = r"(?<![\w.)])(?:\(\s*(?P<inner>\d+)\s*\)|(?P<size>\d*))d(?P<sides>666?)(?![\d_.])"


def digit_dice(digits: int, size: int = 1) -> str:
    powers = reversed(range(digits))
    return " + ".join(f"{size}d6*{10**power}" if power else f"{size}d6" for power in powers)


def text_spelt_out(text: str) -> str:
    for found in reversed(matches(_WRITTEN, text)):
        dice = digit_dice(len(found["sides"]), int(found["inner"] or found["size"] or 1))
        dice = dice if found[0] == text.strip() else f"({dice})"
        text = text[: found.start()] + dice + text[found.end() :]
    return text


def tree_spelt_out(tree: Node) -> Node:
    return rewritten(tree, _spelt_out)


def _spelt_out(node: Node) -> Node:
    if not (isinstance(node, Pool) and node.faces in (range(1, 67), range(1, 667))):
        return node
    assert isinstance(node.faces, range)
    sides = str(len(node.faces))
    if node.modifiers or not isinstance(node.size, Number):
        raise DiceError(
            f"d{sides} is a d6 for each digit, so it takes no modifier and only a written count; "
            f"write {{d{sides}, d{sides}}}kh for the higher of two, "
            f"or d({sides}) for one die with {sides} sides"
        )
    return deepcopy(parse(digit_dice(len(sides), int(node.size.value))))  # pools go by identity
