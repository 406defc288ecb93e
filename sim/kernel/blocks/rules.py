"""Lining up the rules that an action or an event sets off, and playing them.

They share one list at hand: the owner, the result, and then the arguments or the fields.
"""

from forklore.sim.kernel.blocks.characters import STANDING, arrivals, kind_of, place_of, status
from forklore.sim.kernel.blocks.links import (
    LINK_KEY,
    LINK_RULE,
    LINK_SIZE,
    LINK_TURN,
    OUTER_KEY,
    OUTER_LINK,
    REPLACED_CALL,
    STACK,
    STACK_ROOM,
    stacked,
    unstack,
)
from forklore.sim.kernel.days import SUCCESS, spend
from forklore.sim.kernel.luck import mix
from forklore.sim.kernel.machine import MISSING, SLOTS, inline, play, quotient
from forklore.sim.kernel.values.lists import heap, insert

UNPLAYED, STOPPED = 3, 4
"""Beside the outcomes: no rule was played; the action was refused, or its actor felled."""
OWNER_AT, RESULT_AT = 1, 2
BY_SUCCESS, BY_NUMBER, BY_FOUND, BY_OTHER = 0, 1, 2, 3
"""What an action's result is: its success, or what it returns."""
SOURCE_BITS = 40
"""The turn of a condition's rule has its holding's source, so far to the left."""
NEXT_HEARD, HEARD_LINK, HEARD_ACTOR, HEARD_TARGET, HEARD_TURNS, HEARD_AT_HAND = 0, 1, 2, 3, 4, 5

watchers: list[int]
"""A row for each trigger: the scenario's rules, the kinds that watch anyone, and then by slot the
rules of the actor and of the target. Each is the place here of a list of pairs, or 0. A pair is a
rule and its score, the highest first, or a kind and its rules.
"""
rule_unit: list[int]
rule_key: list[int]

link_now: int
stack_top: int
first_heard: int
last_heard: int
call_replaced: int
source_now: int
cannot_pause: int
returned: int
ended: int


@inline
def lined_up(row: int, actor: int, target: int) -> int:
    """Their turns, or 0 if there are none. Most often all are one owner's, and so are in order
    already: that is told by minus their place in `watchers` times `SLOTS`, less the owner.
    """
    scenarios = watchers[row]
    actors = watchers[row + 2 + actor]
    targets = watchers[row + 2 + SLOTS + target]
    if watchers[row + 1] or (actors and targets) or (scenarios and actors | targets):
        return line_up(row, actor, target)
    owner = actor if actors else 0
    owner = target if targets else owner
    return -((scenarios | actors | targets) * SLOTS + owner)


@inline
def count_turns(turns: int) -> int:
    return heap[turns] if turns > 0 else watchers[quotient(-turns, SLOTS)]


@inline
def turn_at(turns: int, at: int) -> int:
    if turns > 0:
        return heap[turns + at + 1]
    return watchers[quotient(-turns, SLOTS) + 2 * at + 1] * SLOTS + (-turns & (SLOTS - 1))


def line_up(row: int, actor: int, target: int) -> int:
    """As a list on the stack."""
    turns = stacked(1)
    heap[turns] = 0
    add_turns(turns, watchers[row], 0, 0)
    add_turns(turns, watchers[row + 2 + actor], actor, 0)
    add_turns(turns, watchers[row + 2 + SLOTS + target], target, 0)
    kinds = watchers[row + 1]
    for at in range(watchers[kinds]):
        kind = watchers[kinds + 2 * at + 1]
        for place in range(arrivals[kind * SLOTS]):
            who = arrivals[kind * SLOTS + place + 1]
            if status[who] == STANDING and kind_of[who] == kind:
                add_turns(turns, watchers[kinds + 2 * at + 2], who, 0)
    if heap[turns]:
        return turns
    stacked(-1)
    return 0


@inline
def add_turns(turns: int, ranked: int, owner: int, source: int) -> None:
    whose = (source << SOURCE_BITS) + owner
    for at in range(watchers[ranked]):
        stacked(1)
        score = watchers[ranked + 2 * at + 2] - (place_of[owner] << 20)
        insert(turns, STACK + STACK_ROOM, watchers[ranked + 2 * at + 1] * SLOTS + whose, score)


@inline
def play_turn(turn: int, actor: int, target: int, depth: int, at_hand: int, call: int) -> int:
    global call_replaced, source_now
    source_now = turn >> SOURCE_BITS
    turn -= source_now << SOURCE_BITS
    heap[at_hand + OWNER_AT] = turn & (SLOTS - 1)
    call_replaced = call
    return play(rule_unit[quotient(turn, SLOTS)], actor, target, depth + 1, at_hand)


def begin_turn(rule: int, owner: int, depth: int) -> int:
    """Gives its link, or 0 if it is playing already. A rule's unit calls this."""
    global link_now
    turn = rule * SLOTS + owner
    outer = link = link_now
    while link:
        if heap[link + LINK_TURN] == turn:
            return 0
        link = heap[link + OUTER_LINK]
    spend(1, depth)
    link = link_now = stacked(LINK_SIZE)
    heap[link + OUTER_LINK] = outer
    heap[link + LINK_TURN] = turn
    heap[link + LINK_RULE] = rule
    heap[link + OUTER_KEY] = heap[outer + LINK_KEY] if outer else 0
    heap[link + LINK_KEY] = mix(heap[link + OUTER_KEY] + rule_key[rule])
    heap[link + REPLACED_CALL] = call_replaced
    return link


@inline
def play_turns(turns: int, actor: int, target: int, depth: int, at_hand: int, call: int) -> int:
    """Given the `call` that they replace, only the first that applies is played."""
    outcome = UNPLAYED
    for at in range(count_turns(turns)):
        outcome = play_turn(turn_at(turns, at), actor, target, depth, at_hand, call)
        if ended or (call and outcome != UNPLAYED):
            break
    if turns >= STACK:  # and not in `watchers`, nor where the runs start
        unstack(turns)
    return outcome


@inline
def result_of(outcome: int, value: int, how: int) -> int:
    if how and value != MISSING:
        return value
    return outcome == SUCCESS if how <= BY_NUMBER else MISSING if how == BY_FOUND else 0


def play_after(
    turns: int,
    outcome: int,
    value: int,
    how: int,
    actor: int,
    target: int,
    depth: int,
    at_hand: int,
) -> int:
    """The action's outcome once the rules have had their say. It had returned this `value`."""
    global returned
    play_turns(turns, actor, target, depth, at_hand, 0)
    result = heap[at_hand + RESULT_AT]
    returned = value
    if result == result_of(outcome, value, how):
        return outcome
    if how:
        returned = result
    return result != 0 and result != MISSING


def hear(turns: int, actor: int, target: int, size: int) -> int:
    """An event has set these off. Gives its list at hand, for the fields to be put in."""
    global first_heard, last_heard
    heard = stacked(HEARD_AT_HAND + size + 1)
    heap[heard + NEXT_HEARD] = 0
    heap[heard + HEARD_LINK] = link_now
    heap[heard + HEARD_ACTOR] = actor
    heap[heard + HEARD_TARGET] = target
    heap[heard + HEARD_TURNS] = turns
    if first_heard:
        heap[last_heard + NEXT_HEARD] = heard
    else:
        first_heard = heard
    last_heard = heard
    return heard + HEARD_AT_HAND


def stacked_copy(members: int) -> int:
    copy = stacked(heap[members] + 1)
    for at in range(heap[members] + 1):
        heap[copy + at] = heap[members + at]
    return copy


def settle(depth: int) -> None:
    """Play the rules that are waiting."""
    global first_heard, link_now, cannot_pause, returned
    heard = first_heard
    lowest = heap[heard + HEARD_TURNS] if heap[heard + HEARD_TURNS] > 0 else heard
    outer = link_now
    value = returned
    first_heard = 0
    cannot_pause += 1
    while heard:
        turns = heap[heard + HEARD_TURNS]
        link_now = heap[heard + HEARD_LINK]
        actor = heap[heard + HEARD_ACTOR]
        target = heap[heard + HEARD_TARGET]
        for at in range(count_turns(turns)):
            play_turn(turn_at(turns, at), actor, target, depth, heard + HEARD_AT_HAND, 0)
        heard = heap[heard + NEXT_HEARD]
    cannot_pause -= 1
    link_now = outer
    returned = value
    if outer < lowest:  # at a pause, a rule that began since may still be playing
        unstack(lowest)
