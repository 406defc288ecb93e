"""The trail names each request by its place in the story, so a fork can match people's answers.

Nothing of it is stored. Two branches that are followed from one step boundary agree on the spot of
every turn, action and roll that both have, whatever only one of them has in between.
"""

from collections import Counter
from collections.abc import Hashable, Sequence
from copy import copy
from typing import NamedTuple, Self, TypeAlias

from forklore.sim.engine.core.clock import Frame

_SCRIPT_LINE = "line"


class Level(NamedTuple):
    """The `nth` time that `what` happened for `who`, within the levels above.

    One with a `depth` is a pass, a turn or a statement, which the next of that depth ends.
    """

    what: Hashable
    who: tuple[str | None, ...] = ()
    nth: int = 0
    depth: int = 0


class Asked(NamedTuple):
    """What happens at the last level: a roll, a draw or a choice."""

    purpose: str
    site: Hashable


Spot: TypeAlias = tuple[Level, ...]
"""Such as: day 2, the schedule's script, round 3, Ana's turn, its attack, the damage."""

Members: TypeAlias = tuple[Hashable, ...]


class Trail:
    """`paused` has the spot of each frame that is under way, the top one last.

    `sites` tells apart the rolls of one expression, by the `id` of each one's occasion.
    """

    def __init__(self) -> None:
        self.here: Spot = (Level("start"),)
        self.paused: list[Spot] = []
        self.sites: dict[int, Hashable] = {}
        self.site: Hashable = None
        self._entry: Spot = ()
        self._visits: Counter[Hashable] = Counter()
        self._made: dict[int, tuple[Frame, Spot]] = {}
        self._lists: dict[tuple[str, Members], Sequence[Hashable]] = {}

    def fork(self) -> Self:
        """A copy, between two steps."""
        other = copy(self)
        other.paused, other._visits, other._made = [*self.paused], self._visits.copy(), {}
        other._lists = self._lists.copy()
        return other

    def start_step(self, root: Level, frames: int) -> None:
        """Of the `frames` under way, any that it did not see begin are known by their order."""
        if len(self.paused) != frames:
            self.paused = [(Level("under way"), Level(at)) for at in range(frames)]
        self.here = self._entry = (root,)
        self.sites, self.site, self._made = {}, None, {}

    def end_step(self) -> Hashable:
        """What the step was part of and where it stopped, by which another branch knows it."""
        self.paused += [spot for _, spot in reversed(self._made.values())]
        return self._entry, tuple(self.paused[-1:])

    def forget(self) -> None:
        """Nothing that has been entered so far can come again."""
        self._visits.clear()
        self._lists.clear()

    def name_members(self, local: str, members: Members, names: Sequence[Hashable]) -> None:
        """A number that is picked out of a list keeps the name that it had there."""
        if members and not isinstance(members[0], str):
            self._lists[local, members] = names

    def names_in(self, local: str, members: Members) -> Sequence[Hashable]:
        """A character or a card is itself. A number, which a die may alter, goes by its position."""
        if not members or isinstance(members[0], str):
            return members
        return self._lists.get((local, members)) or range(1, len(members) + 1)

    def enter(self, what: Hashable, *who: str | None, depth: int = 0) -> Spot:
        """Go a level down. It returns the spot to come back to."""
        outer = self.here
        visit = outer, what, who
        self.here = (*outer, Level(what, who, self._visits[visit], depth))
        self._visits[visit] += 1
        self._entry = self.here[:2]
        return outer

    def begin(self, depth: int, what: Hashable, *who: str | None) -> None:
        self.leave(depth)
        self.enter(what, *who, depth=depth)

    def leave(self, depth: int) -> None:
        while self.here[-1].depth >= depth:
            self.here = self.here[:-1]

    def spot_of(self, actor: str | None, purpose: str) -> Spot:
        """Of the request that is being made."""
        outer = self.enter(Asked(purpose, self.site), actor)
        spot, self.here, self.site = self.here, outer, None
        return spot

    def pause(self, frame: Frame) -> None:
        if _is_next_turn(frame):
            self.leave(2)
        self._made[id(frame)] = frame, self.here

    def resume(self, frame: Frame) -> Spot:
        """Go to where a frame was made. It returns the spot to come back to."""
        outer, made = self.here, self._made.pop(id(frame), None)
        self.here = made[1] if made else self.paused.pop()
        self._entry = self.here[:2]
        if _is_next_turn(frame):
            self.begin(1, frame.stage)
        return outer


def _is_next_turn(frame: Frame) -> bool:
    """A script tells its own passes apart."""
    return not frame.waits and frame.stage != _SCRIPT_LINE
