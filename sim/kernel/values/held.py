"""Dice that are held as a value, to be rolled later.

They are a pair: the unit that rolls them, and a chain of pairs with its holes. Equal pairs are kept
once, past the end of the heap, so they are never freed and seldom made. As a value, dice are twice
their place, plus 1 unless they are only a number.
"""

from forklore.sim.kernel.days import DEEPEST, look_at
from forklore.sim.kernel.dice import POOLS
from forklore.sim.kernel.machine import MISSING, hand_over, inline, play, shift
from forklore.sim.kernel.values.lists import HEAP, heap

PAIRS = 2**14
NO_MORE = 1
"""Ends a chain. A free place has 0 there."""

TOTAL_ONLY, SHOW_ALL, THROW_AGAIN, SCORE_AGAIN = 0, 1, 2, 3
"""What a unit is to do. The last two are the halves of a reroll, of the dice in `held_dice`."""

pairs_made: int
held_dice: int
held_pools: int
held_subtracted: int
held_key: int
held_used: int
held_natural: int
thrown: int
dice_kept: int


@inline
def pair(first: int, rest: int) -> int:
    at = HEAP + 2 * (shift((first * 1000003 + rest) * 2654435761, 13) & (PAIRS - 1))
    return at if heap[at] == first and heap[at + 1] == rest else new_pair(first, rest, at)


def new_pair(first: int, rest: int, at: int) -> int:
    global pairs_made
    while heap[at + 1] and (heap[at] != first or heap[at + 1] != rest):
        at = HEAP + ((at + 2 - HEAP) & (2 * PAIRS - 1))
    if not heap[at + 1]:
        pairs_made += 1
        if 2 * pairs_made > PAIRS:  # later runs start afresh
            for place in range(HEAP, HEAP + 2 * PAIRS):
                heap[place] = pairs_made = 0
            hand_over()
        heap[at] = first
        heap[at + 1] = rest
    return at


@inline
def roll_held(dice: int, task: int) -> int:
    """All its parts share one tray."""
    global held_used, held_pools, held_subtracted, held_natural, thrown, dice_kept
    held_used = held_pools = held_subtracted = thrown = dice_kept = 0
    held_natural = MISSING
    return held_total(dice, 0, 0, task)


def next_pool(is_subtracted: int) -> int:
    """Its number."""
    global held_pools, held_subtracted
    held_subtracted |= is_subtracted << held_pools
    held_pools += 1
    if held_pools == POOLS - 1:
        hand_over()
    return held_pools - 1


@inline
def held_total(dice: int, is_subtracted: int, depth: int, task: int) -> int:
    look_at(1)
    if depth > DEEPEST:
        hand_over()
    return play(heap[dice >> 1], heap[(dice >> 1) + 1], is_subtracted, depth + 1, task)
