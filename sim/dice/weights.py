"""Exact distributions as whole-number weights, and the sums that dice need of them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from math import lcm
from typing import NamedTuple, TypeAlias

from forklore.sim.dice.syntax import DiceError

Result: TypeAlias = tuple[int, int | None, int]
"""A total; the natural roll, once there is one and if it is read; and the packed face counts."""

STATES = 2_000_000


class TooManyOutcomes(DiceError):
    """The exact answer is past its budget."""


class Budget:
    """Counts work before it is done, so that a hopeless expression is refused at once."""

    def __init__(self) -> None:
        self._left = STATES

    def spend(self, states: int) -> None:
        self._left -= states
        if self._left < 0:
            raise TooManyOutcomes(
                f"its exact odds are past the budget of {STATES:,} states; "
                "put it in a scenario and use `forklore simulate`"
            )


class Weights(NamedTuple):
    """Each result's chance is its weight over `out_of`. Exploding dice leave a little over."""

    of: dict[Result, int]
    out_of: int


def certain(total: int) -> Weights:
    return Weights({(total, None, 0): 1}, 1)


def combine(a: Weights, b: Weights, operate: Callable[[int, int], int], budget: Budget) -> Weights:
    """Two independent results, joined by an operator."""
    budget.spend(len(a.of) * len(b.of) * (1 + (a.out_of * b.out_of).bit_length() // 512))
    joined: dict[Result, int] = defaultdict(int)
    for (left, natural, counts), weight in a.of.items():
        for (right, other, more), times in b.of.items():
            first = other if natural is None else natural
            joined[int(operate(left, right)), first, counts + more] += weight * times
    return Weights(joined, a.out_of * b.out_of)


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
    if all(natural is None and not counts for _, natural, counts in die.of):
        return _repeat_totals(die, times, budget)
    sums: dict[Result, int] = dict(die.of)
    for _ in range(times - 1):
        budget.spend(len(sums) * len(die.of))
        before, sums = sums, defaultdict(int)
        for (total, natural, counts), weight in before.items():
            for (score, face, more), ways in die.of.items():
                both = None if natural is None or face is None else natural + face
                sums[total + score, both, counts + more] += weight * ways
    return Weights(sums, die.out_of**times)


def _repeat_totals(die: Weights, times: int, budget: Budget) -> Weights:
    # With the weights as the digits of one huge number, a power of it adds up all the dice.
    low, high = min(die.of)[0], max(die.of)[0]
    width = (die.out_of.bit_length() * times + 7) // 8
    size = (high - low) * times + 1
    budget.spend(size * (width + 2))
    digits = (
        die.of.get((total, None, 0), 0).to_bytes(width, "little") for total in range(low, high + 1)
    )
    packed = (int.from_bytes(b"".join(digits), "little") ** times).to_bytes(size * width, "little")
    weights = (
        int.from_bytes(packed[at * width : (at + 1) * width], "little") for at in range(size)
    )
    return Weights(
        {(low * times + at, None, 0): weight for at, weight in enumerate(weights) if weight},
        die.out_of**times,
    )
