"""What both engines count in, and its sums over many runs.

A cell has three amounts. They are how often, the successes and the failures, or for a flow, what
was gained and what was lost. Calls and flows lie within calls, and all else at the root, cell 0.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

K = TypeVar("K", bound=Hashable)

AMOUNTS = 3


class What(IntEnum):
    """As `kernel/profile.py` numbers them."""

    CALL, FLOW, CHECK, OPTION, ROW = range(5)


_WHATS = tuple(What)


class Link(NamedTuple):
    """`whose` is a kind of character, or "" for nobody. A row's is its number."""

    what: What
    name: str
    whose: str


Chain: TypeAlias = tuple[Link, ...]
"""A cell, after the calls that led to it."""

Key: TypeAlias = tuple[int, int, str, str]
"""The number of a cell's parent, and then its link."""

Floats: TypeAlias = NDArray[np.float64]


class Counted(NamedTuple):
    """`amounts` are by run, chain and amount. A chain may come twice."""

    chains: list[Chain]
    amounts: Floats

    @classmethod
    def of(cls, keys: Sequence[Key], amounts: NDArray[np.int64] | Floats) -> "Counted":
        chains: list[Chain] = [()]
        for parent, what, name, whose in keys[1:]:
            chains.append((*chains[parent], Link(_WHATS[what], name, whose)))
        return cls(chains[1:], np.asarray(amounts[:, 1:], float))

    def among(self, runs: NDArray[np.intp] | slice) -> "Counted":
        return Counted(self.chains, self.amounts[runs])

    def then(self, later: "Counted") -> "Counted":
        """The same runs, played further."""
        if not self.chains:
            return later
        return Counted(self.chains + later.chains, np.hstack([self.amounts, later.amounts]))

    def by(self, keys: Sequence[K]) -> tuple[list[K], Floats]:
        """Given a key for each chain, each run's amounts for each distinct key."""
        numbers = {key: at for at, key in enumerate(dict.fromkeys(keys))}
        if len(numbers) == len(keys):
            return list(keys), self.amounts
        places = np.array([numbers[key] for key in keys])
        order = np.argsort(places, kind="stable")
        firsts = np.searchsorted(places[order], range(len(numbers)))
        return list(numbers), np.add.reduceat(self.amounts[:, order], firsts, axis=1)


class Sums(defaultdict[K, Floats]):
    """For each key, a row of its amounts' sums and a row of their squares' sums.

    Amounts are whole, so the order of the runs cannot matter.
    """

    def __init__(self, *_: object) -> None:
        super().__init__(_nothing)

    def add(self, keys: Iterable[K], amounts: Floats) -> None:
        sums = np.stack([amounts.sum(0), np.einsum("rka,rka->ka", amounts, amounts)], 1)
        for key, one, squares in zip(keys, sums, sums[:, 1].sum(1).tolist(), strict=True):
            if squares:
                self[key] += one

    def merge(self, other: "Sums[K]") -> None:
        for key, one in other.items():
            self[key] += one


def _nothing() -> Floats:
    return np.zeros((2, AMOUNTS))


def variance(sums: Floats, runs: int) -> Floats:
    """Of each amount, between runs."""
    found: Floats = np.maximum(sums[1] - sums[0] ** 2 / runs, 0) / max(1, runs - 1)
    return found
