"""What a fair die shows, whether it was thrown once, or twice with one face kept."""

from bisect import bisect_left, bisect_right
from functools import lru_cache
from math import sqrt

from forklore.sim.dice.syntax import Faces
from forklore.sim.systems.blocks.basics.imported import Kept

_MOST_BARS = 100


class Distribution:
    """Get one from `distribution`. Each face is a bar, until there are so many that they share.

    A bar's score is in the die's own standard deviations, so that one d100 does not drown fifty d6.
    """

    def __init__(self, faces: Faces, kept: Kept) -> None:
        self._faces, self._kept = faces, kept
        size = len(faces)
        if isinstance(faces, range):
            bars = min(size, _MOST_BARS)
            self._starts = [bar * size // bars for bar in range(bars)]
        else:
            self._starts = [bisect_left(faces, face) for face in sorted(set(faces))]
        spans = list(zip(self._starts, [*self._starts[1:], size], strict=True))
        self.bars = [(faces[start], faces[stop - 1]) for start, stop in spans]
        self.chances = [self._below(stop) - self._below(start) for start, stop in spans]
        self.heights = [(self._below(start) + self._below(stop) - 1) / 2 for start, stop in spans]
        """How far each bar's rank is above the middle, from -1/2 to 1/2."""
        weighed = [((a + b) / 2, p) for (a, b), p in zip(self.bars, self.chances, strict=True)]
        self.mean = sum(value * p for value, p in weighed)
        spread = sqrt(sum((value - self.mean) ** 2 * p for value, p in weighed))
        self.scores = [(value - self.mean) / spread for value, _ in weighed]

    def bar(self, face: int) -> int:
        return bisect_right(self._starts, self._faces.index(face)) - 1

    def chance(self, face: int) -> float:
        return self._below(bisect_right(self._faces, face)) - self._below(self._faces.index(face))

    def _below(self, place: int) -> float:
        """The chance of one of the lowest so many faces."""
        share = place / len(self._faces)
        return {"highest": share**2, "lowest": 1 - (1 - share) ** 2}.get(self._kept, share)


@lru_cache(maxsize=1024)
def distribution(faces: Faces, kept: Kept = "all") -> Distribution:
    """Where nobody knows which face was kept, it is that of a plain throw."""
    return Distribution(faces, kept)
