"""A story folded for a page: into days, and a fight into rounds."""

from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter
from textwrap import shorten
from typing import NamedTuple

from forklore.sim import StoryLine

_SHORT = 40
"""A story of so many lines is shown with every fold open."""
_GIST = 160  # letters


class Fold(NamedTuple):
    """A day or a round. Lines that are in no round have no `number`, and are never folded away."""

    number: int | None
    lines: list[StoryLine]
    is_open: bool
    parts: Sequence["Fold"] = ()

    @property
    def gist(self) -> str:
        """What stands for it while it is shut."""
        headlines = " ".join(line.headline for line in self.lines if line.headline)
        return (
            shorten(headlines or self.lines[0].text, _GIST, placeholder="…") if self.lines else ""
        )


def days_of(lines: Sequence[StoryLine], present: StoryLine | None, is_whole: bool) -> list[Fold]:
    """A long story is open at its `present` line. One without is open throughout, unless it
    `is_whole`, and so is to be skimmed and not searched.
    """
    is_flat = len(lines) <= _SHORT or not (present or is_whole)

    def fold(number: int | None, some: list[StoryLine], is_only: bool = False) -> Fold:
        told = [line for line in some if not line.is_heading]
        return Fold(number, told, is_flat or is_only or any(line is present for line in some))

    days = [(day, [*some]) for day, some in groupby(lines, attrgetter("day"))]
    return [
        fold(day, some, is_only=len(days) == 1)._replace(
            parts=[fold(number, [*its]) for number, its in groupby(some, attrgetter("round"))]
        )
        for day, some in days
    ]
