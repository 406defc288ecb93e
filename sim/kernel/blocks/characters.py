"""The roster. A group is a side's or a kind's number, 0 for all, or minus one character's slot."""

from forklore.sim.kernel.days import look_at
from forklore.sim.kernel.machine import HAS_RULES, SLOTS, hand_over, inline
from forklore.sim.kernel.values.lists import heap, new_list

ABSENT, STANDING, OUT, RETIRED, DEAD = 0, 1, 2, 3, 4
STATUSES = 8

side_of: list[int]
kind_of: list[int]

status: list[int]
level: list[int]
out_until: list[int]
arrivals: list[int]
"""A row for each group: how many have come, and then each of them."""
place_of: list[int]
"""In the roster, from 1. Only a game with rules keeps it."""
headcount: list[int]
"""By group and status. Those who are absent count down from 0."""
has_timers: list[int]
"""Whether anyone may be out of action until some day."""


@inline
def someone(who: int) -> int:
    if not who:
        hand_over()
    return who


@inline
def row_of(group: int) -> int:
    """One character has no row, and is looked for among all."""
    return max(group, 0) * SLOTS


@inline
def is_meant(who: int, group: int) -> int:
    """Of someone in the group's row."""
    return (group >= 0) | (who == -group)


def become(who: int, now: int) -> None:
    headcount[side_of[who] * STATUSES + status[who]] -= 1
    headcount[side_of[who] * STATUSES + now] += 1
    if kind_of[who] != side_of[who]:
        headcount[kind_of[who] * STATUSES + status[who]] -= 1
        headcount[kind_of[who] * STATUSES + now] += 1
    status[who] = now
    out_until[who] = 0


def enlist(first: int, room: int) -> int:
    """The next of a kind, which has so many slots from its `first`."""
    who = first
    while who < first + room and status[who]:
        who += 1
    if who == first + room:
        hand_over()
    become(who, STANDING)
    arrive(who, 0)
    if HAS_RULES:
        place_of[who] = arrivals[0]
    arrive(who, side_of[who] * SLOTS)
    if kind_of[who] != side_of[who]:
        arrive(who, kind_of[who] * SLOTS)
    return who


@inline
def arrive(who: int, row: int) -> None:
    arrivals[row] += 1
    arrivals[row + arrivals[row]] = who


@inline
def able(group: int, last_status: int, but: int) -> int:
    """It has no branch on who is there, since the processor could never guess it."""
    row = row_of(group)
    look_at(arrivals[0])
    members = new_list(arrivals[row] + 1)
    last = members
    for at in range(row + 1, row + 1 + arrivals[row]):
        who = heap[last + 1] = arrivals[at]
        last += (status[who] <= last_status) & (who != but) & is_meant(who, group)
    heap[members] = last - members
    return members
