"""Rolling some of a roll's kept dice again, as pure functions of its "kept" reading.

A new die takes its pool's rerolls, limits and `!!`. Nothing else happens twice: what was dropped
stays dropped, no die is added, and sizes, targets and conditions stay as they fell.
"""

from collections import defaultdict
from collections.abc import Collection

from forklore.sim.dice.dice import Dice, dice
from forklore.sim.dice.roll import Kept, Part


def dice_again(kept: Kept, picks: Collection[int]) -> Dice:
    """What to roll for some of the kept dice, which are counted from 0, highest first."""
    picked = _picked(kept, picks)
    return dice(" + ".join(f"{len(places)}{kept[part].die}" for part, places in picked.items()))


def replaced(kept: Kept, picks: Collection[int], again: Kept) -> Kept:
    """The roll with those dice replaced, by the "kept" reading of `dice_again`."""
    parts = list(kept)
    pools = (part for part in again if part.die)
    for (at, places), new in zip(_picked(kept, picks).items(), pools, strict=True):
        stay = [value for place, value in enumerate(kept[at].values) if place not in places]
        parts[at] = Part(kept[at].die, tuple(sorted((*stay, *new.values), reverse=True)))
    return tuple(parts)


def _picked(kept: Kept, picks: Collection[int]) -> dict[int, set[int]]:
    """The places of the picked dice within each part."""
    ranked = sorted(
        (-value, at, place)
        for at, part in enumerate(kept)
        if part.die
        for place, value in enumerate(part.values)
    )
    picked = defaultdict(set)
    for _, at, place in map(ranked.__getitem__, picks):
        picked[at].add(place)
    return dict(sorted(picked.items()))
