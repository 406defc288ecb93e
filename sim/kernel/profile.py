"""Counting what a run does, in a tree of cells. `analysis/explanations/profile` says what they hold."""

from forklore.sim.kernel.days import NEITHER, SUCCESS, progress
from forklore.sim.kernel.machine import hand_over, inline, shift

AMOUNTS, MOST_CELLS, INDEX_BITS = 3, 2**15, 17
PART_BITS, LINK_BITS, WHAT_BITS = 20, 43, 3
SCATTER = 0x61C8864680B583EB
CALL, FLOW, CHECK, OPTION, ROW = 0, 1, 2, 3, 4
CELLS_USED, CELLS_ALLOWED, KEYS_USED = 0, 1, 2

call_now: list[int]
"""The cell of the call that is being played."""
cell_room: list[int]
cell_keys: list[int]
"""Each one's parent, what it is, its name and whose it is, in so many bits."""
cell_index: list[int]
"""Pairs of a key and its cell, by the key's hash."""
amounts: list[int]
"""By run, and then by cell."""
last_read: list[int]
"""By quantity and slot."""

ended: int


@inline
def cell_of(parent: int, what: int, name: int, whose: int) -> int:
    key = parent << LINK_BITS | (what << PART_BITS | name) << PART_BITS | whose
    at = shift(key * SCATTER, 64 - INDEX_BITS)
    return cell_index[2 * at + 1] if cell_index[2 * at] == key else find_cell(key, at)


def find_cell(key: int, at: int) -> int:
    while cell_index[2 * at]:
        if cell_index[2 * at] == key:
            return cell_index[2 * at + 1]
        at = (at + 1) & ((1 << INDEX_BITS) - 1)
    cell = repeated_call(key)
    if cell_room[KEYS_USED] >> (INDEX_BITS - 1):
        hand_over()
    if not cell:
        cell = cell_room[CELLS_USED]
        if cell == cell_room[CELLS_ALLOWED]:
            hand_over()
        cell_room[CELLS_USED] += 1
        cell_keys[cell] = key
    cell_room[KEYS_USED] += 1
    cell_index[2 * at] = key
    cell_index[2 * at + 1] = cell
    return cell


def repeated_call(key: int) -> int:
    """One that is twice in its path already counts as the inner of those."""
    inner = 0
    above = key >> LINK_BITS
    while above:
        if not (cell_keys[above] ^ key) & ((1 << LINK_BITS) - 1):
            if inner:
                return inner
            inner = above
        above = cell_keys[above] >> LINK_BITS
    return 0


@inline
def add_to_cell(cell: int, which: int, amount: int) -> None:
    amounts[(progress[0] * cell_room[CELLS_ALLOWED] + cell) * AMOUNTS + which] += amount


def begin_call(name: int, whose: int) -> None:
    cell = cell_of(call_now[0], CALL, name, whose)
    call_now[0] = cell
    add_to_cell(cell, 0, 1)


@inline
def count_outcome(cell: int, outcome: int) -> None:
    if outcome != NEITHER and not ended:
        add_to_cell(cell, 1 + (outcome != SUCCESS), 1)


def count_flow(name: int, whose: int, by: int) -> None:
    if by:
        add_to_cell(cell_of(call_now[0], FLOW, name, whose), by < 0, max(by, -by))


@inline
def count_change(name: int, whose: int, at: int, now: int) -> None:
    count_flow(name, whose, now - last_read[at])
    last_read[at] = now


def count_once(what: int, name: int, whose: int, outcome: int) -> None:
    cell = cell_of(0, what, name, whose)
    add_to_cell(cell, 0, 1)
    count_outcome(cell, outcome)
