"""What a die showed, beside what a fair one would have. None of it is a verdict."""

from itertools import groupby
from math import log

from forklore.sim.campaign.luck.distributions import law
from forklore.sim.campaign.luck.fairness import FEWEST
from forklore.sim.campaign.luck.results import Count, Streak
from forklore.sim.campaign.luck.tally import Tally

_MOST_BARS = 20
_EULER = 0.5772


def count_of(face: int, tally: Tally) -> Count:
    seen = sum(times for _, shown, times in tally.each() if shown == face)
    expected = sum(times * fair.chance(face) for fair, _, times in tally.each())
    return Count(first=face, last=face, seen=seen, expected=round(expected, 9))


def histogram(tally: Tally) -> tuple[Count, ...]:
    bars = law(tally.faces).bars
    seen, expected = [0] * len(bars), [0.0] * len(bars)
    for fair, face, times in tally.each():
        seen[fair.bar(face)] += times
        expected = [due + times * p for due, p in zip(expected, fair.chances, strict=True)]
    width = -(-len(bars) // _MOST_BARS)
    parts = (slice(start, start + width) for start in range(0, len(bars), width))
    return tuple(
        Count(
            first=bars[part][0][0],
            last=bars[part][-1][1],
            seen=sum(seen[part]),
            expected=round(sum(expected[part]), 9),
        )
        for part in parts
    )


def streak(sign: int, tally: Tally) -> Streak | None:
    """Of high rolls, or with -1 of low ones. One that is just in the middle ends either."""
    longest = start = at = 0
    for side, run in groupby(tally.order):
        length = sum(1 for _ in run)
        if side == sign and length > longest:
            longest, start = length, at
        at += length
    # A die with faces of its own may be lopsided, and then `usual` would be wrong.
    if not longest or at < FEWEST or not isinstance(tally.faces, range):
        return None
    chance = (1 - tally.order.count(0) / at) / 2
    usual = (log(at * (1 - chance)) + _EULER) / -log(chance) - 0.5
    return Streak(rolls=longest, seq=tally.seqs[start], usual=usual)
