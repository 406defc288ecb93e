"""An expression that is ready to roll: it has no names left in it."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from forklore.sim.dice.parser import parse, quoted
from forklore.sim.dice.rolling import Roll, Throw, roll_tree
from forklore.sim.dice.syntax import Chain, DiceError, Name, Node, Number, Pool, walk

Reading: TypeAlias = str | int
"""What a rule reads of a roll: "total", "natural", or a face, for how many dice show it."""


class Plain(NamedTuple):
    """`NdX + bonus`, which most rolls are, and which needs no walk of the tree."""

    size: int
    faces: range
    bonus: int


class Dice:
    """Get one from `dice(text)`, which remembers it and its odds."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tree = parse(text)
        for node in walk(self.tree):
            if isinstance(node, Name):
                raise DiceError(
                    f"{quoted(text)}: '{node.path}' is not dice; names work only in a scenario"
                )
            if isinstance(node, Number) and isinstance(node.value, Fraction):
                raise DiceError(f"{quoted(text)}: a roll has whole numbers only")
        self.plain = _plain(self.tree)
        self.one_die = self.plain[1:] if self.plain and self.plain.size == 1 else None
        self._odds: dict[tuple[Reading, ...], dict[tuple[int, ...], Fraction]] = {}

    def roll(self, throw: Throw) -> Roll:
        if self.plain:
            size, sides, bonus = self.plain
            faces = tuple([throw(die, 0, sides) for die in range(size)])
            return Roll(sum(faces) + bonus, sum(faces), faces)
        try:
            return roll_tree(self.tree, throw)
        except DiceError as error:
            raise self._named(error) from None

    def showing(self, faces: Sequence[int]) -> Roll:
        """The roll in which the dice showed these faces, in the order thrown."""
        left = list(reversed(faces))

        def throw(die: int, attempt: int, sides: range) -> int:
            if not left:
                raise DiceError(f"it needs more faces than the {len(faces)} given")
            if left[-1] not in sides:
                raise DiceError(
                    f"a die that shows {sides[0]} to {sides[-1]} cannot show {left[-1]}"
                )
            return left.pop()

        try:
            roll = roll_tree(self.tree, throw)
        except DiceError as error:
            raise self._named(error) from None
        if left:
            raise DiceError(
                f"{quoted(self.text)} takes {len(roll.faces)} of the {len(faces)} faces given"
            )
        return roll

    def odds(self, readings: tuple[Reading, ...] = ("total",)) -> dict[tuple[int, ...], Fraction]:
        """The chance of each distinct reading. With exploding dice they add up to just under 1."""
        if readings not in self._odds:
            self._odds[readings] = self._solve(readings)
        return self._odds[readings]

    def _solve(self, readings: tuple[Reading, ...]) -> dict[tuple[int, ...], Fraction]:
        from forklore.sim.dice.exact import Solver

        counted = tuple(face for face in readings if isinstance(face, int))
        solver = Solver("natural" in readings, counted)
        try:
            weights, out_of = solver.solve(self.tree)
        except DiceError as error:
            raise self._named(error) from None
        merged: dict[tuple[int, ...], int] = defaultdict(int)
        for (total, natural, counts), weight in weights.items():
            seen: dict[Reading, int] = {"total": int(total), "natural": natural or 0}
            seen |= {face: solver.showing(counts, face) for face in counted}
            merged[tuple(seen[reading] for reading in readings)] += weight
        return {seen: Fraction(weight, out_of) for seen, weight in sorted(merged.items())}

    def _named(self, error: DiceError) -> DiceError:
        return type(error)(f"{quoted(self.text)}: {error}")


@lru_cache(maxsize=4096)
def dice(text: str) -> Dice:
    return Dice(text)


def read(roll: Roll, readings: tuple[Reading, ...]) -> tuple[int, ...]:
    return tuple(
        roll.showing(reading) if isinstance(reading, int) else getattr(roll, reading)
        for reading in readings
    )


def _plain(tree: Node) -> Plain | None:
    match tree:
        case Pool(Number(int() as size), faces, ()):
            return Plain(size, faces, 0)
        case Chain(first, ((("+" | "-") as sign, Number(int() as bonus)),)) if abs(bonus) < 2**32:
            if plain := _plain(first):
                return plain._replace(bonus=plain.bonus + (bonus if sign == "+" else -bonus))
    return None
