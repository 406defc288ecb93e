"""The scenario's actions, rules, options and rows that no run reached."""

from collections.abc import Collection, Iterator

from forklore.sim.analysis.explanations.profile.cells import Link, What
from forklore.sim.engine.language.typed import form
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.systems.blocks.actions.settings import house, own, tables_of
from forklore.sim.systems.blocks.basics.flow import choose
from forklore.sim.systems.blocks.rules.settings import by_place, triggers
from forklore.sim.systems.blocks.tables.layouts import laid_out
from forklore.sim.systems.blocks.tables.settings import tables


def never_reached(rules: Rulebook, reached: Collection[Link]) -> tuple[str, ...]:
    """By dotted path. What lies within another of them is left out, and a table of which no row
    came up is named whole.
    """
    met = {place for link in reached for place in _places(rules, link)}
    missed = dict.fromkeys(place for place in _all_places(rules) if place not in met)
    return tuple(one for one in missed if missed.keys().isdisjoint(_outer_places(one)))


def _outer_places(place: str) -> list[str]:
    parts = place.split(".")
    return [".".join(parts[:length]) for length in range(2, len(parts))]


def _places(rules: Rulebook, link: Link) -> Iterator[str]:
    if link.what == What.ROW:
        yield from (f"{tables.name}.{link.name}", _row(link.name, link.whose))
    elif link.what in (What.CALL, What.OPTION):
        yield link.name
    if link.what == What.CALL and house.is_on(rules):
        theirs = own.all(rules)[link.whose].actions if link.whose else {}
        if action := theirs.get(link.name) or house.settings(rules).get(link.name):
            yield action.place


def _all_places(rules: Rulebook) -> Iterator[str]:
    yield from (action.place for _, action in tables_of(rules))
    if triggers.is_on(rules):
        yield from (place for place, rule in by_place(rules).items() if rule.enabled)
    for key in tables.settings(rules) if tables.is_on(rules) else ():
        rows = laid_out(rules, key).rows
        if not rows[0].is_name:
            yield f"{tables.name}.{key}"
            yield from (_row(key, number) for number in range(1, len(rows) + 1))
    for script in rules.scripts.values():
        for entry in (one for one in script.entries if one.action.run is choose):
            yield from (option.place for option in entry.arguments.fixed["options"].values())
        for instruction in script.program.instructions if script.program else ():
            match instruction.statement:
                case form.Set(_, _, form.Choose() as choice):
                    yield from choice.paths(script.place)


def _row(table: str, number: int | str) -> str:
    return f"{tables.name}.{table}.entries.{number}"
