"""Exact distributions as whole-number weights, and the sums that dice need of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from math import lcm
from typing import Any, NamedTuple, TypeAlias

from forklore.sim.dice.roll import Kept
from forklore.sim.dice.syntax import DiceError

Result: TypeAlias = tuple[Any, int | None, int, Kept]
"""A total; and as far as they are read, the natural roll, the packed face counts and the kept dice."""

STATES = 2_000_000

_COUNT_BITS = 24


class Wanted:
    """What is read of a roll besides its total. `counted` lists the faces whose number is read."""

    def __init__(self, natural: bool, counted: tuple[int, ...], kept: bool) -> None:
        self.natural = natural
        self.kept = kept
        self.marks = {face: 1 << (_COUNT_BITS * at) for at, face in enumerate(counted)}

    def mark(self, values: Iterable[int]) -> int:
        return sum(self.marks.get(value, 0) for value in values)

    def showing(self, counts: int, face: int) -> int:
        return counts // self.marks[face] % (1 << _COUNT_BITS)


class TooManyOutcomes(DiceError):
    """The exact answer is past its budget."""


class Budget:
    """Counts work before it is done, so that a hopeless expression is refused at once."""

    def __init__(self) -> None:
        self.left = STATES

    def spend(self, states: int) -> None:
        self.expect(states)
        self.left -= states

    def expect(self, states: int) -> None:
        if states > self.left:
            raise TooManyOutcomes(
                f"its exact odds are past the budget of {STATES:,} states",
                hint="put it in a scenario and use `forklore simulate`",
            )


class Weights(NamedTuple):
    """Each result's chance is its weight over `out_of`. Exploding dice leave a little over."""

    of: dict[Result, int]
    out_of: int


def certain(total: Any) -> Weights:
    return Weights({(total, None, 0, ()): 1}, 1)


def changed(weights: Weights, change: Callable[..., Result]) -> Weights:
    merged: dict[Result, int] = defaultdict(int)
    for result, weight in weights.of.items():
        merged[change(*result)] += weight
    return Weights(merged, weights.out_of)


def combine(a: Weights, b: Weights, operate: Callable[[Any, Any], Any], budget: Budget) -> Weights:
    """Two independent results, joined by an operator."""
    budget.spend(_cost(a, b))
    joined: dict[Result, int] = defaultdict(int)
    for (left, natural, counts, kept), weight in a.of.items():
        for (right, other, more, too), times in b.of.items():
            first = other if natural is None else natural
            joined[operate(left, right), first, counts + more, kept + too] += weight * times
    return Weights(joined, a.out_of * b.out_of)


def added(a: Weights, b: Weights, budget: Budget) -> Weights:
    """Dice of one pool, put together."""
    budget.spend(_cost(a, b))
    sums: dict[Result, int] = defaultdict(int)
    for (total, natural, counts, _), weight in a.of.items():
        for (score, face, more, _), ways in b.of.items():
            both = None if natural is None or face is None else natural + face
            sums[total + score, both, counts + more, ()] += weight * ways
    return Weights(sums, a.out_of * b.out_of)


def _cost(a: Weights, b: Weights) -> int:
    return len(a.of) * len(b.of) * (1 + (a.out_of * b.out_of).bit_length() // 512)


def union(parts: Iterable[Weights]) -> Weights:
    """Cases that exclude each other, put together."""
    parts = list(parts)
    out_of = lcm(*(part.out_of for part in parts))
    merged: dict[Result, int] = defaultdict(int)
    for part in parts:
        scale = out_of // part.out_of
        for result, weight in part.of.items():
            merged[result] += weight * scale
    return Weights(merged, out_of)


def repeat(die: Weights, times: int, budget: Budget) -> Weights:
    """The sum of so many dice of one pool."""
    if times == 1:
        return die
    if all(natural is None and not counts for _, natural, counts, _ in die.of):
        return _repeat_totals(die, times, budget)
    sums = die
    for _ in range(times - 1):
        sums = added(sums, die, budget)
    return sums


def _repeat_totals(die: Weights, times: int, budget: Budget) -> Weights:
    # With the weights as the digits of one huge number, a power of it adds up all the dice.
    low, high = min(die.of)[0], max(die.of)[0]
    width = (die.out_of.bit_length() * times + 7) // 8
    size = (high - low) * times + 1
    budget.spend(size * (width + 2))
    digits = (
        die.of.get((total, None, 0, ()), 0).to_bytes(width, "little")
        for total in range(low, high + 1)
    )
    packed = (int.from_bytes(b"".join(digits), "little") ** times).to_bytes(size * width, "little")
    weights = (
        int.from_bytes(packed[at * width : (at + 1) * width], "little") for at in range(size)
    )
    return Weights(
        {(low * times + at, None, 0, ()): weight for at, weight in enumerate(weights) if weight},
        die.out_of**times,
    )
