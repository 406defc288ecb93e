"""Rolling a syntax tree. The faces come from the caller: this module has no randomness."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from forklore.sim.dice.syntax import (
    KEEPS,
    MAX_DICE,
    OPERATORS,
    SETTLED_BY,
    Chain,
    DiceError,
    If,
    Modifier,
    Node,
    Number,
    Pool,
    bounded,
)

Throw: TypeAlias = Callable[[int, int, range], int]
"""Gives a face, for a die's index in the expression, its attempt, and the faces that it has."""

# Rerolls and explosions add to the dice that an expression asks for.
_MAX_THROWS = 20 * MAX_DICE


class Roll(NamedTuple):
    """What some dice showed. `dropped` and `rerolled` are positions in `faces`.

    `natural` is the sum of the faces kept in the expression's first pool.
    """

    total: int
    natural: int
    faces: tuple[int, ...]
    dropped: tuple[int, ...] = ()
    rerolled: tuple[int, ...] = ()

    def showing(self, face: int) -> int:
        """How many dice lie on the table with this face up, dropped ones included."""
        return self.faces.count(face) - sum(self.faces[at] == face for at in self.rerolled)


def roll_tree(tree: Node, throw: Throw) -> Roll:
    tray = _Tray(throw)
    total = int(bounded(tray.value(tree)))
    dropped, rerolled = tuple(sorted(tray.dropped)), tuple(sorted(tray.rerolled))
    return Roll(total, tray.natural or 0, tuple(tray.faces), dropped, rerolled)


class _Tray:
    """The dice of one expression. A die in play is known by its position in `faces`."""

    def __init__(self, throw: Throw) -> None:
        self.throw = throw
        self.faces: list[int] = []
        self.dropped: list[int] = []
        self.rerolled: list[int] = []
        self.natural: int | None = None
        self._die_at: list[int] = []
        self._attempts: list[int] = []

    def value(self, node: Node) -> int:
        match node:
            case Number(number):
                return int(number)
            case Pool():
                return self._pool(node)
            case If(condition, then, otherwise):
                return self.value(then if self.value(condition) else otherwise)
            case Chain(first, rest):
                value = self.value(first)
                for operator, operand in rest:
                    if SETTLED_BY.get(operator) is bool(value):
                        return bool(value)
                    value = OPERATORS[operator](value, self.value(operand))
                return value
        raise AssertionError("names are filled in before dice are rolled")

    def _pool(self, pool: Pool) -> int:
        size = max(0, self.value(pool.size))
        first = len(self._attempts)
        if first + size > MAX_DICE:
            raise DiceError(f"an expression is limited to {MAX_DICE:,} dice")
        self._attempts += [0] * size
        in_play = [self._throw(die, pool.faces) for die in range(first, first + size)]
        for modifier in pool.modifiers:
            if modifier.kind in KEEPS:
                in_play = self._keep(in_play, modifier)
            elif modifier.kind != "cs":
                in_play = [new for at in in_play for new in self._again(at, modifier, pool.faces)]
        if self.natural is None:
            self.natural = sum(self.faces[at] for at in in_play)
        return sum(pool.score(self.faces[at]) for at in in_play)

    def _throw(self, die: int, faces: range) -> int:
        if len(self.faces) == _MAX_THROWS:
            raise DiceError(f"the dice were thrown {_MAX_THROWS:,} times and had not stopped")
        self.faces.append(self.throw(die, self._attempts[die], faces))
        self._attempts[die] += 1
        self._die_at.append(die)
        return len(self.faces) - 1

    def _keep(self, in_play: list[int], modifier: Modifier) -> list[int]:
        kept = set(sorted(in_play, key=self.faces.__getitem__)[modifier.kept(len(in_play))])
        self.dropped += [at for at in in_play if at not in kept]
        return sorted(kept)

    def _again(self, at: int, modifier: Modifier, faces: range) -> list[int]:
        """The dice that one die leaves in play, once it has been rerolled or has exploded."""
        thrown = [at]
        while modifier.matches(self.faces[thrown[-1]]):
            thrown.append(self._throw(self._die_at[at], faces))
            if modifier.kind == "ro":
                break
        if modifier.kind == "!":
            return thrown
        self.rerolled += thrown[:-1]
        return thrown[-1:]
