"""The order of a day: which entries fall on it, and which of them are still to come."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property, lru_cache
from math import lcm

from forklore.sim.engine.core.clock import Clock
from forklore.sim.engine.language.entries.entry import Entry
from forklore.sim.engine.language.scripts import Script

# Every run of a batch asks for the same days.
_DAYS_KEPT = 400


class Schedule:
    """`setup` is played once. Then each day plays `daily`, which ends with the scripts in `due`."""

    def __init__(self, setup: list[Script], daily: list[Script], due: list[Script]) -> None:
        self.setup = setup
        self.due = due
        self.scripts = [*setup, *daily, *due]
        self._ranks = {script.place: rank for rank, script in enumerate(self.scripts)}
        self._on = lru_cache(_DAYS_KEPT)(self._falling_on)
        for script in self.scripts:
            script.given = frozenset()

    def left(self, clock: Clock) -> Sequence[Entry]:
        """Today's entries, from the one that the clock points at."""
        day, (settled, period) = clock.day, self._cycle
        # Asking no more of the day than this lets the solver see that days repeat.
        entries, places = self._on(day if day < settled else settled + (day - settled) % period)
        if clock.script is None:
            return entries
        return entries[bisect_left(places, (self.rank(clock), clock.entry)) :]

    def is_setting_up(self, clock: Clock) -> bool:
        return clock.day == 1 and any(self.setup) and self.rank(clock) < len(self.setup)

    def setup_left(self, clock: Clock) -> list[Entry]:
        return [one for one in self.left(clock) if self._ranks[one.script] < len(self.setup)]

    def is_set_up(self, clock: Clock) -> bool:
        """Until then the world is half made, and `until` is not tested."""
        return not (self.is_setting_up(clock) and (clock.under_way or self.setup_left(clock)))

    def has_passed(self, script: Script, clock: Clock) -> bool:
        return self.rank(clock) > self._ranks[script.place]

    @cached_property
    def _cycle(self) -> tuple[int, int]:
        """From which day on the same entries come round, and after how many days they do."""
        entries = [entry for script in self.scripts for entry in script.entries]
        return max([2, *(one.first for one in entries)]), lcm(*(one.every for one in entries))

    def rank(self, clock: Clock) -> int:
        """If a change of settings has taken the clock's script away, the day is over."""
        return 0 if clock.script is None else self._ranks.get(clock.script, len(self.scripts))

    def _falling_on(self, day: int) -> tuple[list[Entry], list[tuple[int, int]]]:
        scripts = self.scripts if day == 1 else self.scripts[len(self.setup) :]
        entries = [entry for script in scripts for entry in script.entries if entry.falls_on(day)]
        return entries, [(self._ranks[entry.script], entry.index) for entry in entries]
