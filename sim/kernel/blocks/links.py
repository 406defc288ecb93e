"""The rules that are playing. Each is a link on a stack of its own, past the end of the heap.

A turn is a rule's number times `SLOTS`, plus its owner's slot.
"""

from forklore.sim.kernel.machine import SLOTS, hand_over, inline
from forklore.sim.kernel.values.lists import heap

STACK: int
"""A constant: where the stack begins. As much room again lies after it, for sorting."""
STACK_ROOM = 2**17

OUTER_LINK, LINK_TURN, LINK_RULE, LINK_KEY, OUTER_KEY = 0, 1, 2, 3, 4
REPLACED_CALL, LINK_SIZE = 5, 6
"""An `instead` rule's link has the call that plays the action's own body."""

link_now: int
stack_top: int
first_heard: int
"""The first of the events whose rules are waiting, which are on the stack too."""


@inline
def stacked(size: int) -> int:
    global stack_top
    at = stack_top
    stack_top += size
    if stack_top > STACK + STACK_ROOM:
        hand_over()
    return at


@inline
def unstack(at: int) -> None:
    """An event that waits may need any link below it."""
    global stack_top
    if not first_heard:
        stack_top = at


@inline
def owner_now() -> int:
    return heap[link_now + LINK_TURN] & (SLOTS - 1) if link_now else 0


@inline
def call_of(action: int, actor: int, target: int) -> int:
    return (action * SLOTS + actor) * SLOTS + target


@inline
def is_replaced(call: int) -> int:
    return link_now and heap[link_now + REPLACED_CALL] == call


def enter_own_body() -> None:
    """The same rules are playing, but a further call is no longer the one that was replaced."""
    global link_now
    link = stacked(LINK_SIZE)
    for at in range(REPLACED_CALL):
        heap[link + at] = heap[link_now + at]
    heap[link + REPLACED_CALL] = 0
    link_now = link


@inline
def leave_link(outer: int) -> None:
    global link_now
    unstack(link_now)
    link_now = outer
