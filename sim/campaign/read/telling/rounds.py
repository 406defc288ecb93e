"""Which round of a fight each event is in."""

from collections.abc import Hashable, Sequence

from forklore.sim.campaign.read.telling.evidence import Happening
from forklore.sim.campaign.read.telling.sentences import ROUND
from forklore.sim.campaign.read.telling.witness import Seen
from forklore.sim.engine.core.clock import DayReset

_ENDINGS = ("fight_ended", "conflict_ended", "campaign.ended", DayReset.event_type)


class Rounds:
    """A round begins where the story says so, or with a pass of a loop in which blows are struck.

    It is over when its loop comes round, or when the long action that it is part of is.
    """

    def __init__(self) -> None:
        self._number: int | None = None
        self._loop: Hashable = None

    def through(self, happenings: Sequence[Happening], seen: Seen) -> dict[int, int | None]:
        """Go through the next step. It gives each event's round, by its place."""
        numbers = {}
        for one in happenings:
            for loop, number in seen.passes.get(one.at, ()):
                if number or loop == self._loop:
                    self._begin(number, loop)
            if heading := ROUND.match(one.text or ""):
                self._begin(int(heading[1]), seen.loops.get(one.at))
            elif one.event.event_type.endswith(_ENDINGS):
                self._begin(None, None)
            numbers[one.at] = self._number
        if not happenings[-1].view.clock.under_way:
            self._begin(None, None)
        return numbers

    def _begin(self, number: int | None, loop: Hashable) -> None:
        self._number, self._loop = number, loop
