"""Who holds which condition. Few are held at a time, so they are one short list, kept in order.

A condition is its number in the file. A holding is its place in `holdings`, or 0 for none.
"""

from collections.abc import Callable

from forklore.sim.kernel.blocks.characters import STANDING, place_of, status
from forklore.sim.kernel.blocks.links import stacked
from forklore.sim.kernel.blocks.rules import add_turns, line_up, watchers
from forklore.sim.kernel.machine import SLOTS, hand_over, inline
from forklore.sim.kernel.values.lists import heap

HOLDER, CONDITION, SOURCE, COUNTS_LEFT, VALUE, COUNTS_BEGUN, HOLDING = 0, 1, 2, 3, 4, 5, 6
HOLDINGS_A_SLOT = 4
FLAG_BITS = 5
"""A word of `held` has 2 to this power of conditions."""
NO_END = 2**40
BY_DAYS, BY_HOLDER, BY_SOURCE = 0, 1, 2

holdings: list[int]
"""How many numbers are in use after this first one, and then each holding's."""
held: list[int]
"""A flag for each condition, so that one which is not held costs a single test. For each word
there is a row by slot, and then one whose first number is everyone's together.
"""
count_trigger: list[int]
count_role: list[int]
"""By condition: what counts it down, and by whose action."""

tell_of_loss: Callable[[int, int, int], int]
events: int


@inline
def flags_of(condition: int) -> int:
    return (condition >> FLAG_BITS) * 2 * SLOTS


@inline
def flag_of(condition: int) -> int:
    return 1 << (condition & ((1 << FLAG_BITS) - 1))


@inline
def rank_of(holder: int, condition: int, source: int) -> int:
    return (place_of[holder] << 40) + (condition << 20) + place_of[source]


@inline
def reach_of(at: int) -> int:
    left = holdings[at + COUNTS_LEFT]
    return left - holdings[at + COUNTS_BEGUN] if left else NO_END


@inline
def is_of(at: int, holder: int, condition: int) -> int:
    return holdings[at + HOLDER] == holder and holdings[at + CONDITION] == condition


def holding_of(holder: int, condition: int, source: int) -> int:
    at = 1
    while at < holdings[0]:
        if is_of(at, holder, condition) and holdings[at + SOURCE] == source:
            return at
        at += HOLDING
    return 0


def part_of_longest(holder: int, condition: int, part: int) -> int:
    best = 0
    at = 1
    while at < holdings[0]:
        if is_of(at, holder, condition):
            lead = reach_of(at) - reach_of(best) if best else 1
            if lead > 0 or (lead == 0 and holdings[at + VALUE] > holdings[best + VALUE]):
                best = at
        at += HOLDING
    return holdings[best + part] if best else 0


def gain_holding(holder: int, condition: int, source: int, lasts: int, value: int) -> None:
    at = holding_of(holder, condition, source)
    if at:
        holdings[at + VALUE] = max(value, holdings[at + VALUE])
        if (lasts if lasts else NO_END) <= reach_of(at):
            return
    else:
        at = room_for(rank_of(holder, condition, source))
        holdings[at + HOLDER] = holder
        holdings[at + CONDITION] = condition
        holdings[at + SOURCE] = source
        holdings[at + VALUE] = value
        raise_flags(holder, condition)
    holdings[at + COUNTS_LEFT] = lasts
    holdings[at + COUNTS_BEGUN] = 0


@inline
def raise_flags(holder: int, condition: int) -> None:
    held[flags_of(condition) + holder] |= flag_of(condition)
    held[flags_of(condition) + SLOTS] |= flag_of(condition)


@inline
def room_for(rank: int) -> int:
    at = holdings[0] + 1
    if at > HOLDINGS_A_SLOT * SLOTS * HOLDING:
        hand_over()
    holdings[0] += HOLDING
    while at > 1:
        last = at - HOLDING
        if rank > rank_of(holdings[last], holdings[last + CONDITION], holdings[last + SOURCE]):
            break
        for part in range(HOLDING):
            holdings[at + part] = holdings[last + part]
        at = last
    return at


def drop_holding(at: int) -> None:
    """The next one takes its place."""
    holder = holdings[at + HOLDER]
    condition = holdings[at + CONDITION]
    source = holdings[at + SOURCE]
    holdings[0] -= HOLDING
    for one in range(at, holdings[0] + 1):
        holdings[one] = holdings[one + HOLDING]
    held[flags_of(condition) + holder] &= -1 - flag_of(condition)
    held[flags_of(condition) + SLOTS] &= -1 - flag_of(condition)
    other = 1
    while other < holdings[0]:
        if holdings[other + CONDITION] == condition:
            raise_flags(holdings[other + HOLDER], condition)
        other += HOLDING
    tell_of_loss(holder, condition, source)


def lose_holdings(holder: int, condition: int, source: int) -> int:
    before = holdings[0]
    at = 1
    while at < holdings[0]:
        if is_of(at, holder, condition) and (not source or holdings[at + SOURCE] == source):
            drop_holding(at)
        else:
            at += HOLDING
    return holdings[0] < before


def end_with_source(source: int) -> None:
    at = 1
    while at < holdings[0]:
        if holdings[at + SOURCE] == source and count_role[holdings[at + CONDITION]] == BY_SOURCE:
            drop_holding(at)
        else:
            at += HOLDING


@inline
def is_timed_by(at: int, trigger: int, actor: int) -> int:
    condition = holdings[at + CONDITION]
    if count_trigger[condition] != trigger or not holdings[at + COUNTS_LEFT]:
        return 0
    role = count_role[condition]
    return role == BY_DAYS or actor == holdings[at + (SOURCE if role == BY_SOURCE else HOLDER)]


def begin_count(trigger: int, actor: int) -> None:
    global events
    at = 1
    while at < holdings[0]:
        if is_timed_by(at, trigger, actor):
            holdings[at + COUNTS_BEGUN] += 1
            events += 1
        at += HOLDING


def end_count(trigger: int, actor: int, by: int) -> None:
    global events
    at = 1
    while at < holdings[0]:
        if holdings[at + COUNTS_BEGUN] and is_timed_by(at, trigger, actor):
            holdings[at + COUNTS_BEGUN] -= 1
            holdings[at + COUNTS_LEFT] -= by
            if not holdings[at + COUNTS_LEFT]:
                drop_holding(at)
                continue
            events += 1
        at += HOLDING


def line_up_held(row: int, held_row: int, actor: int, target: int) -> int:
    """As `line_up`, with holdings' turns. `held_row` has each condition's rules, by role."""
    turns = line_up(row, actor, target)
    if not turns:
        turns = stacked(1)
    at = 1
    while at < holdings[0]:
        holder = holdings[at + HOLDER]
        source = holdings[at + SOURCE]
        roles = held_row + 3 * holdings[at + CONDITION]
        if holder == actor:
            add_turns(turns, watchers[roles], holder, source)
        if holder == target:
            add_turns(turns, watchers[roles + 1], holder, source)
        if status[holder] == STANDING:
            add_turns(turns, watchers[roles + 2], holder, source)
        at += HOLDING
    if heap[turns]:
        return turns
    stacked(-1)
    return 0
