"""Whom best play is for. Left unsaid among several sides, one of them would throw the game."""

from collections.abc import Iterable

from forklore.events.errors import ForkloreError, suggest
from forklore.sim.engine.core.actions import EVERYONE
from forklore.sim.engine.core.story import listed
from forklore.sim.engine.core.world import Rules


def team_named(rules: Rules, who: str | None) -> str | None:
    """A character, kind or side, or None for every chooser."""
    if who in (known := rules.cast.known(rules)):
        return who
    if who not in (None, EVERYONE):
        hint = suggest(str(who), [*known, EVERYONE])
        raise ForkloreError(f"there is no character, kind or side '{who}'{hint}")
    return None


def for_whom(sides: Iterable[str], metric: str) -> str:
    sides = sorted(sides)
    return (
        f"the choosers are on several sides, {listed(sides)}; say who plays for {metric}, with "
        f'--for (in a balance table, who = "…"): one of those, or {EVERYONE} if all work together'
    )
