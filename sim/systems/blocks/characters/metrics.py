"""What scripts, metrics and `show` can read of characters and sides."""

from collections.abc import Iterator
from functools import partial

from forklore.sim.engine.config.versions import FIRST
from forklore.sim.engine.core.facts import PERSON, ROLL, TEXT, Fact, as_number, former, list_of
from forklore.sim.engine.kit import Gauge, Plots, Rulebook, Rules, Trait, View
from forklore.sim.systems.blocks.characters.state import (
    ALIVE,
    ANY,
    PRESENT,
    STANDING,
    Member,
    Roster,
    all_sides,
    belongs,
    characters,
    dice_stats,
    is_alive,
    is_standing,
    kinds,
    level,
    line_up,
    list_stats,
    side,
    stat,
    stat_of,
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
    former(".all", FIRST): (PRESENT, "those standing or out of action"),
}


@characters.traits
def _traits(rules: Rules) -> Iterator[Trait]:
    yield Trait("level", level, "their level")
    yield Trait("alive", is_alive, "they have not died")
    yield Trait("standing", is_standing, "they can act")
    table, others = characters.settings(rules), {*dice_stats(rules), *list_stats(rules)}
    for name in dict.fromkeys(name for one in table.values() for name in one.stats):
        if name not in others:
            yield Trait(name, partial(stat, name=name), "a stat")


@characters.gauges
def _gauges(rules: Rules) -> Iterator[Gauge]:
    for prefix, group in _groups(rules).items():
        for name, (statuses, meaning) in _HEADCOUNTS.items():
            metric = name == "alive" and prefix.startswith("sides.")
            charted = name == "standing" and prefix.startswith("sides.")
            read = partial(_headcount, group, statuses)
            yield Gauge(f"{prefix}.{name}", read, meaning, metric, charted)


def _groups(rules: Rules) -> dict[str, str]:
    """Each side and kind, by its name in a script."""
    sides = {f"sides.{one}": one for one in all_sides(rules)}
    return sides | {f"characters.{kind}": kind for kind in kinds(rules)}


def _headcount(group: str, statuses: tuple[str, ...], view: View) -> int:
    return characters.state(view).total(belongs, group, statuses)


@characters.shows
def _shown(view: View) -> object:
    traits = [
        t for t in Rulebook.of(view).names.traits.values() if t.name not in ("alive", "standing")
    ]
    rolled, lists = dice_stats(view.rules), list_stats(view.rules)
    return {
        actor: {"name": one.name, "side": one.side, "status": one.status}
        | {trait.name: as_number(trait.read(view, actor)) for trait in traits}
        | {name: _as_text(stat_of(view, actor, name)) for name in rolled}
        | {name: list(_texts(name, view, actor)) for name in lists}
        for actor, one in characters.state(view).items()
    }


def _as_text(stat: object) -> object:
    return getattr(stat, "text", stat)


@characters.plots
def _plotted(view: View) -> Plots:
    sides = all_sides(view.rules)
    return {"Characters standing": {side: _headcount(side, STANDING, view) for side in sides}}


@characters.facts
def _facts(rules: Rules) -> Iterator[Fact]:
    table, sides = characters.settings(rules), all_sides(rules)
    for ending, (statuses, who) in _LISTS.items():
        for name, group in {"everyone": None, **_groups(rules)}.items():
            read = partial(line_up, group=group, statuses=statuses)
            yield Fact(name + ending, _PEOPLE, read, who)
        for name, where in (("allies", "their side"), ("enemies", "other sides")):
            read = partial(_sides, name == "allies", statuses)
            yield Fact(name + ending, _PEOPLE, read, f"{who} on {where}", PERSON)
    yield Fact("side", TEXT, side, "their side", PERSON, choices=sides)
    yield Fact("kind", TEXT, rules.cast.kind, "the key of their table", PERSON, choices=table)
    for name in dice_stats(rules):
        dice = partial(stat_of, name=name)
        yield Fact(name, ROLL, dice, "a stat, rolled when it is read", PERSON)
    for name, texts in list_stats(rules).items():
        yield Fact(name, list_of(TEXT), partial(_texts, name), "a stat", PERSON, choices=texts)


def _sides(is_own: bool, statuses: tuple[str, ...], view: View, actor: str) -> tuple[str, ...]:
    """Those on the actor's own side, or else on the others."""
    return characters.state(view).recall(_taking_sides, side(view, actor), is_own, statuses)


def _taking_sides(
    roster: Roster, own: str, is_own: bool, statuses: tuple[str, ...]
) -> tuple[str, ...]:
    found = roster.where(_is_on, own, is_own, statuses)
    return tuple(sorted(found, key=lambda actor: found[actor].places))


def _is_on(_: str, one: Member, own: str, is_own: bool, statuses: tuple[str, ...]) -> bool:
    return one.status in statuses and (one.side == own) == is_own


def _texts(name: str, view: View, actor: str) -> tuple[str, ...]:
    return tuple(found) if isinstance(found := stat_of(view, actor, name), tuple) else ()
