"""Other ways in which a roll could have fallen, for finding the least change that matters."""

from collections.abc import Iterator
from math import ceil
from typing import TypeAlias

from forklore.sim.dice.dice import Dice
from forklore.sim.dice.roll import Roll
from forklore.sim.dice.syntax import DiceError, Faces

_MOST_THROWS = 2000
_MOST_ADDED = 3  # dice that an explosion or a reroll brings in on the way
_FEW = 12  # dice

_Key: TypeAlias = tuple[int, int]
"""A die and its attempt."""
Hand: TypeAlias = dict[_Key, tuple[int, Faces]]
"""What each shows, and could show."""


def neighbours(dice: Dice, faces: tuple[int, ...]) -> list[Roll]:
    """The nearest first: every step to the highest roll and to the lowest, and each die's other faces.

    Where that would be thousands, the steps are longer than one pip.
    """
    left, hand = iter(faces), Hand()

    def as_it_fell(die: int, attempt: int, sides: Faces) -> int:
        hand[die, attempt] = (face := next(left)), sides
        return face

    was = dice.roll(as_it_fell)
    stride = max(1, ceil(len(hand) * sum(len(sides) for _, sides in hand.values()) / _MOST_THROWS))
    found = [*_walk(dice, hand, stride, rising=True), *_walk(dice, hand, stride, rising=False)]
    for key, (_, sides) in hand.items() if 1 < len(hand) <= _FEW else ():
        found += (thrown(dice, hand | {key: (face, sides)})[0] for face in sides[::stride])

    def distance(roll: Roll) -> tuple[int, int]:
        pips = sum(abs(new - old) for new, old in zip(roll.faces, faces, strict=False))
        return abs(roll.total - was.total), pips

    return sorted({roll.faces: roll for roll in found if roll}.values(), key=distance)


def _walk(dice: Dice, hand: Hand, stride: int, rising: bool) -> Iterator[Roll | None]:
    """Turn one die after another, as far as it goes."""
    turned, most = set[_Key](), len(hand) + _MOST_ADDED
    while len(turned) < most and (key := next((one for one in hand if one not in turned), None)):
        turned.add(key)
        face, sides = hand[key]
        ordered = sides if isinstance(sides, range) else sorted(set(sides))
        ordered = ordered if rising != _counts_against(dice, hand, key) else ordered[::-1]
        ahead = ordered[ordered.index(face) + 1 :]
        for face in (*ahead[:-1:stride], *ahead[-1:]):
            roll, now = thrown(dice, hand | {key: (face, sides)})
            hand = now if roll else hand
            yield roll


def _counts_against(dice: Dice, hand: Hand, key: _Key) -> bool:
    """As the second die of `1d6 - 1d6` does."""
    if dice.plain:
        return False
    sides = hand[key][1]
    low, high = (thrown(dice, {key: (face, sides)})[0] for face in (sides[0], sides[-1]))
    return bool(low and high and (high.total - low.total) * (sides[-1] - sides[0]) < 0)


def thrown(dice: Dice, hand: Hand) -> tuple[Roll | None, Hand]:
    """The roll in which these dice show these faces, and all the dice that it turned out to have."""
    shown: Hand = {}

    def throw(die: int, attempt: int, sides: Faces) -> int:
        face, own = hand.get((die, attempt), (0, None))
        if own != sides:  # new dice step through their faces, so that explosions come to an end
            face = sides[(len(sides) // 2 - 1 - attempt) % len(sides)]
        shown[die, attempt] = face, sides
        return face

    try:
        return dice.roll(throw), shown
    except DiceError:  # these faces divide by zero, or make a die with no sides
        return None, shown
