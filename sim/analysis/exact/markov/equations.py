"""Linear equations over a game's states, solved in blocks, since most of a game only goes forward."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import SuperLU, splu

Numbers: TypeAlias = NDArray[np.intp]
Reals: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

_BLOCK = 5000


class Equations:
    """x = given + moves @ x, for anything that is given."""

    def __init__(self, moves: sparse.csr_array) -> None:
        parts = ((at, moves[at]) for at in blocks(moves))
        self._blocks = [(at, rows, factorised(rows[:, at])) for at, rows in parts]

    def solve(self, given: Reals) -> Reals:
        found = np.zeros(len(given))
        for at, rows, factors in self._blocks:
            found[at] = factors.solve(given[at] + rows @ found)
        return found


def factorised(moves: sparse.csr_array) -> "SuperLU[np.float64]":
    # Pivots on the diagonal involve no cancellation, so even a tiny chance keeps its digits.
    whole = sparse.eye_array(moves.shape[0]) - moves
    return splu(whole.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0)


def blocks(needs: sparse.csr_array) -> Iterator[Numbers]:
    """The rows in groups, each of which needs only itself and those before it."""
    # Parts are numbered from those that need no other. Were they not, there would be fewer cuts.
    order = np.argsort(connected_components(needs, connection="strong")[1], kind="stable")
    position, latest = np.argsort(order), np.arange(len(order))
    rows, columns = needs.nonzero()
    np.maximum.at(latest, position[rows], position[columns])
    cuts = 1 + np.flatnonzero(np.maximum.accumulate(latest) == np.arange(len(order)))
    first = 0
    while first < len(order):
        last = cuts[min(int(np.searchsorted(cuts, first + _BLOCK)), len(cuts) - 1)]
        yield order[first:last]
        first = last
