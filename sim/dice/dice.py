"""An expression that is ready to roll: it has no names left in it."""

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from forklore.sim.dice.kept import highest_first, scored
from forklore.sim.dice.parse.chat_syntax import unwrapped
from forklore.sim.dice.parse.parser import advised, check_dice, has_fractions, parse, quoted
from forklore.sim.dice.pool_rules import die_name
from forklore.sim.dice.roll import Part, Roll, Throw, roll_tree
from forklore.sim.dice.syntax import (
    COUNTS,
    Chain,
    DiceError,
    Faces,
    Name,
    Node,
    Number,
    Pool,
    bounded,
    walk,
)

Reading: TypeAlias = str | int
"""What a rule reads of a roll: "total"; "natural"; a face, for how many dice show it; "dice", for
the kept dice from highest to lowest; "sum", for those added up, each with its sign; or "kept", for
those in a form that can be rerolled.
"""

Seen: TypeAlias = tuple[Any, ...]
"""A value for each reading."""


class Plain(NamedTuple):
    """`NdX + bonus`, which most rolls are, and which needs no walk of the tree."""

    size: int
    faces: range
    bonus: int


class Dice:
    """Get one from `dice(text)` or from a `Template`, which remember it and its odds."""

    def __init__(self, text: str, tree: Node) -> None:
        self.text = unwrapped(text)
        self.tree = tree
        try:
            _check_ready(tree)
        except DiceError as error:
            raise DiceError(f"{quoted(self.text)}: {advised(text) or error}") from None
        self.plain = plain = _plain(tree)
        self.one_die = plain[1:] if plain and plain.size == 1 else None
        self._parts = (Part(die_name(plain.faces), tuple(range(plain.size))),) if plain else ()
        self._odds: dict[tuple[Reading, ...], dict[Seen, Fraction]] = {}

    def roll(self, throw: Throw) -> Roll:
        if self.plain:
            size, sides, bonus = self.plain
            faces = tuple([throw(die, 0, sides) for die in range(size)])
            return Roll(sum(faces) + bonus, sum(faces), faces, (), (), faces, self._parts)
        try:
            return roll_tree(self.tree, throw)
        except DiceError as error:
            raise self._named(error) from None

    def showing(self, faces: Sequence[int]) -> Roll:
        """The roll in which the dice showed these faces, in the order thrown."""
        left = list(reversed(faces))

        def throw(die: int, attempt: int, sides: Faces) -> int:
            if not left:
                raise DiceError(f"it needs more faces than the {len(faces)} given")
            if left[-1] not in sides:
                shows = f"die that shows {sides[0]} to {sides[-1]}"
                kind = shows if isinstance(sides, range) else die_name(sides)
                raise DiceError(f"a {kind} cannot show {left[-1]}")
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

    def read(self, roll: Roll, readings: tuple[Reading, ...]) -> Seen:
        def one(reading: Reading) -> Any:
            if isinstance(reading, int):
                return roll.showing(reading)
            if reading == "sum":
                return scored(self.tree, roll.kept).sum
            return highest_first(roll.kept) if reading == "dice" else getattr(roll, reading)

        return tuple(map(one, readings))

    def odds(self, readings: tuple[Reading, ...] = ("total",)) -> dict[Seen, Fraction]:
        """The chance of each distinct reading. With exploding dice they add up to just under 1."""
        if readings not in self._odds:
            self._odds[readings] = self._solve(readings)
        return self._odds[readings]

    def _solve(self, readings: tuple[Reading, ...]) -> dict[Seen, Fraction]:
        from forklore.sim.dice.exact.expressions import Solver
        from forklore.sim.dice.exact.weights import TooManyOutcomes, Wanted

        counted = tuple(face for face in readings if isinstance(face, int))
        # Where it is a plain sum, the total tells what the dice came to, with far fewer states.
        added = _added(self.tree) if "sum" in readings else 0
        keeps = "kept" in readings or "dice" in readings or added is None
        wanted = Wanted(keeps or "natural" in readings, counted, keeps)
        try:
            weights, out_of = Solver(wanted).solve(self.tree)
        except DiceError as error:
            raise self._named(error) from None
        except RecursionError:
            raise self._named(TooManyOutcomes("it nests too deeply for exact odds")) from None
        merged: dict[Seen, int] = defaultdict(int)
        for (total, natural, counts, kept), weight in weights.items():
            seen: dict[Reading, Any] = {"total": int(total), "natural": natural or 0}
            seen |= {face: wanted.showing(counts, face) for face in counted}
            if "sum" in readings:
                seen["sum"] = scored(self.tree, kept).sum if added is None else int(total) - added
            if keeps:
                seen |= {"kept": kept, "dice": highest_first(kept)}
            merged[tuple(seen[reading] for reading in readings)] += weight
        return {seen: Fraction(weight, out_of) for seen, weight in sorted(merged.items())}

    def _named(self, error: DiceError) -> DiceError:
        return type(error)(f"{quoted(self.text)}: {error.cause}", hint=error.hint)


@lru_cache(maxsize=4096)
def dice(text: str) -> Dice:
    return Dice(text, parse(text))


def _check_ready(tree: Node) -> None:
    for node in walk(tree):
        if isinstance(node, Name):
            raise DiceError(f"'{node.path}' is not dice; names work only in a scenario")
        if isinstance(node, Number):
            bounded(node.value)
    check_dice(tree)
    if has_fractions(tree):
        raise DiceError("a roll has whole numbers only")


def _plain(tree: Node) -> Plain | None:
    match tree:
        case Pool(Number(int() as size), range() as faces, ()):
            return Plain(max(size, 0), faces, 0)
        case Chain(first, ((("+" | "-") as sign, Number(int() as bonus)),)) if abs(bonus) < 2**32:
            if plain := _plain(first):
                return plain._replace(bonus=plain.bonus + (bonus if sign == "+" else -bonus))
    return None


def _added(tree: Node) -> int | None:
    """The number that is added to the dice, if that is all that is done to them."""
    match tree:
        case Number(int() as constant):
            return constant
        case Pool(_, _, modifiers) if not any(one.kind in COUNTS for one in modifiers):
            return 0
        case Chain(first, rest) if all(sign in ("+", "-") for sign, _ in rest):
            total = 0
            for sign, term in (("+", first), *rest):
                if (number := _added(term)) is None:
                    return None
                total += number if sign == "+" else -number
            return total
    return None
