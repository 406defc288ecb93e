"""What scripts can read of characters beyond numbers: sides, lists of them, and stats as dice."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from forklore.sim.engine.config.versions import FIRST
from forklore.sim.engine.core.facts import PERSON, ROLL, TEXT, Fact, former, list_of
from forklore.sim.engine.kit import Rules, View
from forklore.sim.systems.blocks.characters.roster import (
    ABOUT,
    ANY,
    STANDING,
    Roster,
    characters,
    dice_stats,
    line_up,
    member,
    side,
)

_PEOPLE = list_of(PERSON)
_LISTS = {
    "": (STANDING, "those standing"),
    ".all": (ANY, "all that there have been"),
    former(".all", FIRST): (ABOUT, "those standing or out of action"),
}


@characters.facts
def _facts(rules: Rules) -> Iterator[Fact]:
    table = characters.settings(rules)
    sides = dict.fromkeys(one.side for one in table.values())
    groups: dict[str, str | None] = {"everyone": None} | {f"sides.{one}": one for one in sides}
    groups |= {f"characters.{key}": key for key, one in table.items() if one.count is not None}
    for ending, (statuses, who) in _LISTS.items():
        for name, group in groups.items():
            yield Fact(name + ending, _PEOPLE, partial(_group, group, statuses), who)
        yield Fact(
            f"allies{ending}", _PEOPLE, partial(_allies, statuses), f"{who} on their side", PERSON
        )
        yield Fact(
            f"enemies{ending}",
            _PEOPLE,
            partial(_enemies, statuses),
            f"{who} on other sides",
            PERSON,
        )
    yield Fact("side", TEXT, side, "their side", PERSON, choices=sides)
    yield Fact("kind", TEXT, rules.cast.kind, "the key of their table", PERSON, choices=table)
    for name in dice_stats(rules):
        yield Fact(name, ROLL, partial(_written, name), "a stat, rolled when it is read", PERSON)


def _group(group: str | None, statuses: tuple[str, ...], view: View) -> tuple[str, ...]:
    return line_up(view, group, statuses)


def _allies(statuses: tuple[str, ...], view: View, actor: str) -> tuple[str, ...]:
    return characters.state(view).recall(_taking_sides, side(view, actor), True, statuses)


def _enemies(statuses: tuple[str, ...], view: View, actor: str) -> tuple[str, ...]:
    return characters.state(view).recall(_taking_sides, side(view, actor), False, statuses)


def _taking_sides(
    roster: Roster, own: str, is_with: bool, statuses: tuple[str, ...]
) -> tuple[str, ...]:
    found = roster.where(_is_on, own, is_with, statuses)
    return tuple(sorted(found, key=lambda actor: found[actor].places))


def _is_on(_: str, one: Any, own: str, is_with: bool, statuses: tuple[str, ...]) -> bool:
    return one.status in statuses and (one.side == own) == is_with


def _written(name: str, view: View, actor: str) -> Any:
    return characters.settings(view)[member(view, actor).kind].stats.get(name, 0)
