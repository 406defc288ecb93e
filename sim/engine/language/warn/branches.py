"""Finding an `elif` that can never be reached."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import and_, or_

from forklore.sim.dice.arithmetic import COMPARISONS
from forklore.sim.dice.syntax import Chain, Name, Node, Value, walk
from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.language.parse.tree import Not, bare, conjuncts
from forklore.sim.engine.language.warn.expressions import written_number

_MIRRORED = str.maketrans("<>", "><")


def never_reached(conditions: Sequence[Node]) -> Iterator[Node]:
    """None of them may roll or act, so that a name has one value throughout."""
    line, taken = _NumberLine(conditions), defaultdict[str, int](int)
    for condition in conditions:
        whole = line.holds(condition)
        tests = filter(None, [whole, *map(line.holds, conjuncts(condition))])
        if any(values and not values & ~taken[name] for name, values in tests):
            yield condition
        if whole:
            taken[whole[0]] |= whole[1]


class _NumberLine:
    """A set of values is a bit for each written number, and one for each stretch beside those."""

    def __init__(self, conditions: Sequence[Node]) -> None:
        found = (written_number(node) for one in conditions for node in walk(one))
        numbers: list[Value] = sorted({number for number in found if number is not None})
        self._bits = {number: 2 << 2 * at for at, number in enumerate(numbers)}

    def holds(self, condition: Node) -> tuple[str, int] | None:
        """For which values of which name, if it only compares that name with written numbers."""
        match bare(condition):
            case Not(operand) if inner := self.holds(operand):
                return inner[0], ~inner[1]
            case Chain(left, ((sign, right),)) if sign in COMPARISONS:
                mirrored = sign.translate(_MIRRORED)
                return self._compared(left, sign, right) or self._compared(right, mirrored, left)
            case Chain(_, ((("and" | "or") as sign, _), *_)) as chain:
                parts = [*filter(None, map(self.holds, chain.children()))]
                if len(parts) == len(chain.children()) and len(dict(parts)) == 1:
                    joined = and_ if sign == "and" else or_
                    return parts[0][0], reduce(joined, (values for _, values in parts))
        return None

    def _compared(self, name: Node, sign: str, other: Node) -> tuple[str, int] | None:
        number = written_number(other)
        if not isinstance(name, Name) or number is None:
            return None
        at = self._bits[number]
        below, up_to = at - 1, 2 * at - 1
        values = {"==": at, "!=": ~at, "<": below, "<=": up_to, ">": ~up_to, ">=": ~below}
        return fold(name.path), values[sign]
