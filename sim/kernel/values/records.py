"""The records and lists of the systems' kernels. Each is a place on the heap, or past its end.

Those that last are never freed within a run. The place before a list has its room.
"""

from forklore.sim.kernel.machine import hand_over, inline
from forklore.sim.kernel.values.arithmetic import divided
from forklore.sim.kernel.values.lists import heap, new_list, push

SETTINGS, RECORDS, FIRST_RECORDS, END_OF_RECORDS = 0x180000, 0x200000, 0x380000, 0x400000
"""The first of the `RECORDS` says where they end. A run starts with a copy of the `FIRST_RECORDS`."""


@inline
def restore_records() -> None:
    for at in range(heap[FIRST_RECORDS] - RECORDS):
        heap[at + RECORDS] = heap[at + FIRST_RECORDS]


@inline
def allocated(size: int, lasts: int) -> int:
    if not lasts:
        return new_list(size - 1)
    at = heap[RECORDS]
    heap[RECORDS] = at + size
    if at + size > FIRST_RECORDS:
        hand_over()
    return at


@inline
def empty_list(room: int, lasts: int) -> int:
    members = allocated(room + 2, lasts) + 1
    heap[members - 1] = room
    heap[members] = 0
    return members


def copied(members: int, spare: int, lasts: int) -> int:
    copy = empty_list(heap[members] + spare, lasts)
    for at in range(heap[members] + 1):
        heap[copy + at] = heap[members + at]
    return copy


@inline
def appended(members: int, member: int, lasts: int) -> int:
    """The list, which has moved if it had no room."""
    if not members or heap[members] == heap[members - 1]:
        members = copied(members, heap[members] + 8, lasts)
    push(members, member)
    return members


def inserted(members: int, index: int, member: int, lasts: int) -> int:
    members = appended(members, member, lasts)
    at = members + heap[members]
    while at > members + index + 1:
        heap[at] = heap[at - 1]
        at -= 1
    heap[at] = member
    return members


def popped(members: int, index: int) -> int:
    """The shorter side moves, so the first of a long list goes as quickly as the last."""
    size = heap[members] = heap[members] - 1
    if 2 * index >= size:
        for at in range(members + index + 1, members + size + 1):
            heap[at] = heap[at + 1]
        return members
    heap[members - 1] -= 1
    for back in range(index + 2):
        heap[members + index + 1 - back] = heap[members + index - back]
    return members + 1


@inline
def cleared(members: int) -> int:
    heap[members] = 0
    return members


@inline
def looked_up(table: int, key: int) -> int:
    return heap[table + key + 1] if key < heap[table] else 0


@inline
def modulo(left: int, right: int) -> int:
    return left - divided(left, right) * right


@inline
def after(first: int, second: int) -> int:
    return second
