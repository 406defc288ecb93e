"""What a pool's modifiers do, once its sides and targets are known."""

from functools import lru_cache
from typing import Any, NamedTuple

from forklore.sim.dice.arithmetic import OPERATORS
from forklore.sim.dice.syntax import (
    COUNTS,
    KEEPS,
    MAX_DICE,
    MAX_SIDES,
    TOP,
    DiceError,
    Faces,
    Group,
    Modifier,
    Value,
)

FUDGE = range(-1, 2)


class Rule(NamedTuple):
    """A modifier whose number is known."""

    kind: str
    number: int
    test: str

    def matches(self, value: Value) -> bool:
        return bool(OPERATORS[self.test](value, self.number))

    def kept(self, dice: int) -> slice:
        """Which of so many dice, sorted from lowest to highest, a keep or a drop leaves."""
        number = min(max(self.number, 0), dice)
        return {
            "kh": slice(dice - number, dice),
            "kl": slice(0, number),
            "dh": slice(0, dice - number),
            "dl": slice(number, dice),
        }[self.kind]

    def limited(self, value: int) -> int:
        return max(value, self.number) if self.kind == "min" else min(value, self.number)


class Handling(NamedTuple):
    """`rules` change the dice in play, and `counts` make successes of those that are left.

    `die` spells one die as it would be rolled again by itself, such as "d6!!".
    """

    faces: Faces
    rules: tuple[Rule, ...]
    counts: tuple[Rule, ...]
    die: str

    def score(self, value: Any) -> Any:
        """What a die in play adds to the total."""
        if not self.counts:
            return value
        return sum(rule.matches(value) * (1 if rule.kind == "cs" else -1) for rule in self.counts)

    def ranks(self, dice: int) -> range:
        """Which of so many dice, sorted from lowest to highest, all the keeps and drops leave."""
        kept = range(dice)
        for rule in self.rules:
            if rule.kind in KEEPS:
                kept = kept[rule.kept(len(kept))]
        return kept


@lru_cache(maxsize=4096)
def handling(faces: Faces, modifiers: tuple[Modifier, ...], targets: tuple[int, ...]) -> Handling:
    """A group's totals are handled as dice that have no faces."""
    left = iter(targets)
    rules = [
        Rule(kind, faces[-1], "==")
        if test == TOP
        else Rule(kind, next(left) if number is None else number, test)
        for kind, number, test in modifiers
    ]
    for rule in rules:
        _check_stops(rule, faces)
    alone = [_spelt(rule, faces) for rule in rules if rule.kind not in (*KEEPS, *COUNTS, "!")]
    return Handling(
        faces,
        tuple(rule for rule in rules if rule.kind not in COUNTS),
        tuple(rule for rule in rules if rule.kind in COUNTS),
        die_name(faces) + "".join(alone),
    )


def group_total(group: Group, values: list[Value]) -> Value:
    """Of a group with no dice, from the values of its children."""
    size = len(group.members)
    handled = handling((), group.modifiers, tuple(map(int, values[size:])))
    ranked = sorted(values[:size])
    total: Value = sum(handled.score(ranked[rank]) for rank in handled.ranks(size))
    return total


def numbered(sides: int) -> range:
    if not 1 <= sides <= MAX_SIDES:
        raise DiceError(f"a die has from 1 to {MAX_SIDES:,} sides, not {sides:,}")
    return range(1, sides + 1)


def die_name(faces: Faces) -> str:
    if isinstance(faces, range):
        return "dF" if faces == FUDGE else f"d{len(faces)}"
    return f"d{{{','.join(map(str, faces))}}}"


def _spelt(rule: Rule, faces: Faces) -> str:
    if rule == ("!!", faces[-1], "=="):
        return "!!"
    number = rule.number if 0 <= rule.number < 10**9 else f"({rule.number})"
    return f"{rule.kind}{rule.test.replace('==', '')}{number}"


def _check_stops(rule: Rule, faces: Faces) -> None:
    if rule.kind in ("!", "!!", "rr"):
        if rule.matches(faces[0]) and rule.matches(faces[-1]):
            raise DiceError("every face is rolled again, so it could never stop")
        margin = len(faces) // MAX_DICE
        if rule.matches(faces[margin]) and rule.matches(faces[-1 - margin]):
            raise DiceError(f"it would roll more than the limit of {MAX_DICE:,} dice to stop")
