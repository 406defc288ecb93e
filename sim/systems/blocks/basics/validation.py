"""Entries that could never be played through, caught before the campaign begins."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from forklore.sim.dice.syntax import MAX_NESTING
from forklore.sim.engine.core.clock import MAX_EVENTS_A_DAY
from forklore.sim.engine.kit import Outcome, Problem, Rulebook, Rules, Script
from forklore.sim.engine.language.entries.entry import Entry
from forklore.sim.systems.blocks.basics.flow import ENDLESS, choose, play, repeat
from forklore.sim.systems.blocks.basics.rules import basics


def uses_of(
    rules: Rules, action: Callable[..., Outcome]
) -> Iterator[tuple[str, Mapping[str, Any], Script]]:
    """Each entry of a scenario that does an action: its place, what it says, and its script."""
    for script in rules.scripts.values():
        for entry in script.entries:
            if entry.action.run is action:
                yield entry.place, script.data[entry.index], script


@basics.checks
def _check(rules: Rules) -> Iterator[Problem]:
    """A schedule passes over what is refused, so what would always be refused is caught here."""
    for place, entry, _ in uses_of(rules, repeat):
        if entry.get("until") is None and entry.get("times") is None:
            yield Problem(place, ENDLESS)
    for place, entry, _ in uses_of(rules, choose):
        if entry.get("options") == {}:
            yield Problem(place, "a choice needs at least one option")
    # With an `until`, the campaign may end in the middle of a long day. Only playing will tell.
    top_level, fewest = Rulebook.of(rules).top_level, _Fewest()
    for one in () if top_level.until else (*top_level.setup.entries, *top_level.schedule.entries):
        if one.is_sure and fewest.of_entry(one, MAX_NESTING) > MAX_EVENTS_A_DAY:
            cause = f"it plays more entries than the limit of {MAX_EVENTS_A_DAY:,} in one day"
            yield Problem(one.place, cause)


class _Fewest:
    """The fewest entries that something plays. `room` is how much deeper it is worth looking."""

    def __init__(self) -> None:
        self._known: dict[str, int] = {}

    def of_entry(self, entry: Entry, room: int) -> int:
        given, times, groups = entry.arguments.fixed, 1, entry.action.plays
        if entry.action.run in (play, repeat) and isinstance(given.get("do"), Script):
            groups = [[given["do"]]]
        if entry.action.run is repeat:
            is_counted = isinstance(given.get("times"), int) and not given.get("until")
            times = given["times"] if is_counted else 0
        return 1 + times * sum(min(self._of(one, room - 1) for one in group) for group in groups)

    def _of(self, script: Script, room: int) -> int:
        if script.place not in self._known:
            self._known[script.place] = 0  # until it is known, since an action may call itself
            sure = (entry for entry in script.entries if entry.is_sure and room)
            self._known[script.place] = sum(self.of_entry(entry, room) for entry in sure)
        return self._known[script.place]
