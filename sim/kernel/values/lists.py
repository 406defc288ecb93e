"""A list is a place on the heap: its length, and then its members. Place 0 is the empty one.

Nothing is freed but by putting `top` back to where it was.
"""

from forklore.sim.kernel.machine import hand_over, inline

HEAP = 2**20
LONGEST = 100_000

heap: list[int]
top: int


@inline
def new_list(room: int) -> int:
    global top
    at = top
    top += room + 1
    if top > HEAP:
        hand_over()
    heap[at] = 0
    return at


@inline
def push(members: int, member: int) -> None:
    heap[members] += 1
    heap[members + heap[members]] = member


@inline
def item(members: int, index: int) -> int:
    if index < 1 or index > heap[members]:
        hand_over()
    return heap[members + index]


@inline
def hold(members: int) -> None:
    """Keep a list, and whatever was made before it, from being freed."""
    global top
    top = max(top, members + heap[members] + 1)


@inline
def free_from(mark: int) -> None:
    global top
    top = mark


def span(first: int, last: int) -> int:
    if last - first >= LONGEST:
        hand_over()
    members = new_list(max(0, last - first + 1))
    for number in range(first, last + 1):
        push(members, number)
    return members


def insert(members: int, scores: int, member: int, score: int) -> None:
    """After all those that score at least as much. The two lists may be one."""
    at = heap[members] + 1
    heap[members] = at
    while at > 1 and heap[scores + at - 1] < score:
        heap[members + at] = heap[members + at - 1]
        heap[scores + at] = heap[scores + at - 1]
        at -= 1
    heap[scores + at] = score
    heap[members + at] = member


def count_of(members: int, member: int) -> int:
    count = 0
    for at in range(heap[members]):
        count += heap[members + at + 1] == member
    return count


def are_same(left: int, right: int) -> int:
    differences = heap[left] != heap[right]
    for at in range(min(heap[left], heap[right])):
        differences |= heap[left + at + 1] != heap[right + at + 1]
    return not differences
