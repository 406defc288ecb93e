"""What scripts, metrics and `show` can read of characters and sides."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from forklore.sim.engine.config.versions import FIRST
from forklore.sim.engine.core.facts import PERSON, ROLL, TEXT, Fact, former, list_of
from forklore.sim.engine.core.numbers import as_number
from forklore.sim.engine.kit import Gauge, Plots, Rulebook, Rules, Trait, View
from forklore.sim.systems.blocks.characters.state import (
    ABOUT,
    ALIVE,
    ANY,
    STANDING,
    Roster,
    belongs,
    characters,
    dice_stats,
    is_alive,
    is_standing,
    level,
    line_up,
    member,
    side,
    stat,
)

_HEADCOUNTS = {
    "alive": (ALIVE, "how many are alive"),
    "standing": (STANDING, "how many can act"),
    "size": (ANY, "how many there have been"),
}
_PEOPLE = list_of(PERSON)
_LISTS = {
    "": (STANDING, "those standing"),
    ".all": (ANY, "all that there have been"),
    former(".all", FIRST): (ABOUT, "those standing or out of action"),
}


@characters.traits
def _traits(rules: Rules) -> Iterator[Trait]:
    yield Trait("level", level, "their level")
    yield Trait("alive", is_alive, "they have not died")
    yield Trait("standing", is_standing, "they can act")
    table, rolled = characters.settings(rules), dice_stats(rules)
    for name in dict.fromkeys(name for one in table.values() for name in one.stats):
        if name not in rolled:
            yield Trait(name, partial(stat, name=name), "a stat")


@characters.gauges
def _gauges(rules: Rules) -> Iterator[Gauge]:
    table = characters.settings(rules)
    groups = {f"sides.{one.side}": one.side for one in table.values()}
    groups |= {f"characters.{key}": key for key, one in table.items() if one.count is not None}
    for prefix, group in groups.items():
        for name, (statuses, meaning) in _HEADCOUNTS.items():
            metric = name == "alive" and prefix.startswith("sides.")
            yield Gauge(f"{prefix}.{name}", partial(_headcount, group, statuses), meaning, metric)


def _headcount(group: str, statuses: tuple[str, ...], view: View) -> int:
    return characters.state(view).total(belongs, group, statuses)


@characters.shows
def _shown(view: View) -> object:
    traits = [
        t for t in Rulebook.of(view).names.traits.values() if t.name not in ("alive", "standing")
    ]
    return {
        actor: {"name": one.name, "side": one.side, "status": one.status}
        | {trait.name: as_number(trait.read(view, actor)) for trait in traits}
        | {name: _as_written(view, one.kind, name) for name in dice_stats(view.rules)}
        for actor, one in characters.state(view).items()
    }


def _as_written(view: View, kind: str, name: str) -> object:
    stat = characters.settings(view)[kind].stats.get(name, 0)
    return stat if isinstance(stat, int) else stat.text


@characters.plots
def _plotted(view: View) -> Plots:
    sides = dict.fromkeys(one.side for one in characters.settings(view).values())
    return {"Characters standing": {side: _headcount(side, STANDING, view) for side in sides}}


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
