"""What scripts and `show` can read of conditions, and what they add to stats."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from attrs import frozen

from forklore.sim.dice.dice import Dice, dice
from forklore.sim.dice.syntax import Chain, Pool
from forklore.sim.engine.core.clock import Scope
from forklore.sim.engine.core.facts import NUMBER, PERSON, Fact
from forklore.sim.engine.core.world import Addition
from forklore.sim.engine.kit import Plots, Rules, View
from forklore.sim.engine.language.formulas import Stat
from forklore.sim.systems.blocks.rules.conditions.state import (
    Holding,
    conditions,
    every_holding,
    holdings_of,
    in_order,
    longest,
)

HOLDS = "1 while they hold this condition"


conditions.gauges(lambda rules: ())


@conditions.facts
def _facts(rules: Rules) -> Iterator[Fact]:
    for key in conditions.settings(rules):
        yield Fact(key, NUMBER, partial(_holds, key), HOLDS, PERSON)
        for part, kind, meaning in (
            ("left", NUMBER, "the counts to go; 0 if it has no end"),
            ("value", NUMBER, "its number"),
            ("source", PERSON, "who gave it"),
        ):
            read = partial(_part, key, part, 0 if kind == NUMBER else None)
            yield Fact(f"{key}.{part}", kind, read, meaning, PERSON)


def _holds(key: str, view: View, holder: str) -> int:
    return int(holder in conditions.state(view) and bool(holdings_of(view, holder, key)))


def _part(key: str, part: str, blank: int | None, view: View, holder: str) -> Any:
    return getattr(longest(view, holder, key), part, None) or blank


@conditions.shows
def _shown(view: View) -> object:
    shown: dict[str, dict[str, Any]] = {}
    for one in in_order(view, [*every_holding(view)]):
        own = shown.setdefault(one.holder, {}).setdefault(one.condition, {})
        if one is longest(view, one.holder, one.condition):
            own |= _parts(one)
        else:
            own.setdefault("also", []).append(_parts(one))
    return shown


def _parts(one: Holding) -> dict[str, object]:
    parts = {"left": one.left or "until lost", "value": one.value, "source": one.source}
    return {name: part for name, part in parts.items() if part}


@conditions.plots
def _plotted(view: View) -> Plots:
    holders = {key: set[str]() for key in conditions.settings(view)}
    for one in every_holding(view):
        holders[one.condition].add(one.holder)
    return {"Characters with a condition": {key: len(who) for key, who in holders.items()}}


@conditions.blank_stats
def _blank_stats(table: Any) -> Mapping[str, object]:
    each = table.values() if isinstance(table, Mapping) else ()
    stats = (one.get("stats") for one in each if isinstance(one, Mapping))
    return {
        name: [] if isinstance(added, list | tuple) else 0
        for one in stats
        if isinstance(one, Mapping)
        for name, added in one.items()
    }


def additions_in(rules: Rules) -> dict[str, dict[str, Any]]:
    """By stat, and then by condition."""
    found: dict[str, dict[str, Any]] = {}
    for key, one in conditions.settings(rules).items():
        for name, added in one.stats.items():
            found.setdefault(name, {})[key] = added
    return found


@conditions.adds_to_stats
def _additions(rules: Rules) -> Mapping[str, Addition]:
    return {name: partial(_added, by_key) for name, by_key in additions_in(rules).items()}


def _added(by_key: Mapping[str, Any], view: View, holder: str, stat: Any) -> Any:
    held = {one.condition for one in conditions.state(view).get(holder, ())}
    added = [one for key, one in by_key.items() if key in held] if held else []
    if not added:
        return stat
    if isinstance(added[0], tuple):
        return tuple(dict.fromkeys(text for texts in (stat or (), *added) for text in texts))
    return stat + sum(added) if isinstance(stat, int) else _Raised(stat, sum(added))


@frozen
class _Raised:
    """A stat that is dice, with a number added."""

    stat: Stat
    by: int

    @property
    def text(self) -> str:
        return self._plus(self.stat.text)

    def dice(self, view: View, scope: Scope) -> Dice:
        return dice(self._plus(self.stat.dice(view, scope).text))

    def _plus(self, text: str) -> str:
        tree = self.stat.tree
        is_sum = isinstance(tree, Pool) or (isinstance(tree, Chain) and tree.rest[0][0] in "+-")
        return f"{text if is_sum else f'({text})'} {'-' if self.by < 0 else '+'} {abs(self.by)}"
