"""The dice of one roll. A die in play is known by the place of its first face on the tray."""

from forklore.sim.kernel.luck import below
from forklore.sim.kernel.machine import MISSING, hand_over, inline, numbers
from forklore.sim.kernel.values.arithmetic import divided
from forklore.sim.kernel.values.lists import heap, insert, new_list, push

TRAY = 4096
POOLS = 64
"""A die that can be rerolled is its value times this, plus how many of these follow its pool."""

LESS, SAME, MORE = 1, 2, 4
ONCE, UNTIL_CLEAR, EXPLODE, COMPOUND = 0, 1, 2, 3

showing: list[int]
die_of: list[int]
attempts: list[int]
kept: list[int]
thrown: int
dice_kept: int


@inline
def plain_total(key: int, first: int, size: int, sides: int) -> int:
    """Of dice whose faces run from 0, when nothing else is read of them."""
    total = 0
    for die in range(first, first + size):
        total += below(key, sides, die, 0)
    return total


def throw(key: int, die: int, lowest: int, sides: int, faces: int) -> int:
    """A die has its `faces` among the numbers, or else they run from its `lowest`."""
    global thrown
    if thrown == TRAY:
        hand_over()
    face = below(key, sides, die, attempts[die])
    attempts[die] += 1
    showing[thrown] = numbers[faces + face] if faces else lowest + face
    die_of[thrown] = die
    thrown += 1
    return thrown - 1


def throw_pool(key: int, first: int, size: int, lowest: int, sides: int, faces: int) -> int:
    in_play = new_list(size)
    for die in range(first, first + size):
        attempts[die] = 0
        push(in_play, throw(key, die, lowest, sides, faces))
    return in_play


@inline
def matches(value: int, test: int, number: int) -> int:
    return test & (LESS if value < number else SAME if value == number else MORE) != 0


def keep_ranks(in_play: int, first: int, last: int) -> int:
    """Those from rank `first` up to `last`, the lowest being 0, in the order thrown."""
    size = heap[in_play]
    left = new_list(size)
    order = new_list(size)
    for at in range(1, size + 1):
        value = showing[heap[in_play + at]]
        rank = 0
        for other in range(1, size + 1):
            rank += showing[heap[in_play + other]] < value + (other < at)
        if rank >= first and rank < last:
            insert(left, order, heap[in_play + at], -heap[in_play + at])
    return left


def again(
    key: int, in_play: int, how: int, test: int, number: int, lowest: int, sides: int, faces: int
) -> int:
    """The dice in play once those that match have been rerolled, or have exploded."""
    left = new_list(TRAY if how == EXPLODE else heap[in_play])
    for at in range(heap[in_play]):
        first = last = heap[in_play + at + 1]
        total = showing[first]
        goes_on = matches(total, test, number)
        while goes_on:
            if how == EXPLODE:
                push(left, last)
            else:
                showing[last] = MISSING
            last = throw(key, die_of[first], lowest, sides, faces)
            total += showing[last]
            goes_on = how != ONCE and matches(showing[last], test, number)
        if how == COMPOUND:
            showing[last] = MISSING
            showing[first] = total
        push(left, first if how == COMPOUND else last)
    return left


def limit(in_play: int, least: int, most: int) -> None:
    for at in range(heap[in_play]):
        die = heap[in_play + at + 1]
        showing[die] = min(max(showing[die], least), most)


def add_to_kept(in_play: int, pool: int) -> int:
    """Note a pool's kept dice, and give their sum."""
    global dice_kept
    total = 0
    for at in range(heap[in_play]):
        value = showing[heap[in_play + at + 1]]
        kept[dice_kept] = value * POOLS + POOLS - 1 - pool
        dice_kept += 1
        total += value
    return total


def successes(in_play: int, test: int, number: int) -> int:
    count = 0
    for at in range(heap[in_play]):
        count += matches(showing[heap[in_play + at + 1]], test, number)
    return count


def on_table(face: int) -> int:
    count = 0
    for at in range(thrown):
        count += showing[at] == face
    return count


def kept_dice() -> int:
    """With their pools, highest first."""
    dice = new_list(dice_kept)
    for at in range(dice_kept):
        if kept[at] != MISSING:
            insert(dice, dice, kept[at], kept[at])
    return dice


@inline
def value_of(die: int) -> int:
    return divided(die, POOLS)


@inline
def pool_of(die: int) -> int:
    return POOLS - 1 - (die & (POOLS - 1))


def values_of(dice: int) -> int:
    values = new_list(heap[dice])
    for at in range(heap[dice]):
        push(values, value_of(heap[dice + at + 1]))
    return values


def lay_out(dice: int, pool: int) -> int:
    """Put one pool's kept dice back in play, to be scored again."""
    global thrown
    in_play = new_list(heap[dice])
    for at in range(heap[dice]):
        if pool_of(heap[dice + at + 1]) == pool:
            if thrown == TRAY:
                hand_over()
            showing[thrown] = value_of(heap[dice + at + 1])
            push(in_play, thrown)
            thrown += 1
    return in_play


def signed_sum(subtracted: int) -> int:
    """Of the kept dice. `subtracted` has a bit for each pool whose dice count against it."""
    total = 0
    for at in range(dice_kept):
        if kept[at] != MISSING:
            value = value_of(kept[at])
            total += -value if subtracted >> pool_of(kept[at]) & 1 else value
    return total
