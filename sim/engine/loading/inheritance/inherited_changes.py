"""Changes of settings that reach what is inherited, or that bring templates in."""

from collections.abc import Container, Iterator, Mapping
from typing import Any

from forklore.events.errors import suggest
from forklore.events.values import thaw
from forklore.sim.engine.config.merging import Merged
from forklore.sim.engine.config.paths import fold, leaves, value_at, with_changes
from forklore.sim.engine.config.problems import InvalidScenario, Problem, join, refuse
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.loading.inheritance.templates import (
    LIKE,
    TEMPLATES,
    UNREAD,
    Templates,
    key_for,
    lineage,
    named_by,
)

INCLUDE = "include"
"""Among changes, the templates on offer, by key. The engine itself reads no file."""


def known_and_offered(changes: Mapping[str, Any], known: Mapping[str, Any]) -> dict[str, Any]:
    """An offered template replaces none that is there already."""
    offered = changes.get(INCLUDE, {})
    if not isinstance(offered, Mapping):
        cause = (
            "no file is read here; use `forklore record` or `fork`, or give scenarios.templates()"
        )
        raise InvalidScenario([Problem(INCLUDE, cause)])
    taken = {*map(key_for, known)} if offered else set()
    return {**known, **{key: one for key, one in offered.items() if key_for(key) not in taken}}


def with_offered(changes: Mapping[str, Any], known: Mapping[str, Any]) -> dict[str, Any]:
    """With each offered template that the changes need as a change, in place of `include`."""
    rest = {path: value for path, value in changes.items() if path != INCLUDE}
    needed = lineage(named_by(rest), known_and_offered(changes, known)) if rest != changes else {}
    return {join(TEMPLATES, key): one for key, one in needed.items() if key not in known} | rest


def brought_in(changes: Mapping[str, Any], stored: Mapping[str, Any]) -> dict[str, Any]:
    """As `with_offered`, for a campaign, which has no templates but those in play."""
    every = known_and_offered(changes, stored)
    rest = {path: value for path, value in changes.items() if path != INCLUDE}
    given = {fold(path.strip()) for path, value in rest.items() if isinstance(value, Mapping)}
    advice = "" if INCLUDE in changes else " (to bring one in, add include=FILE to the change)"
    refuse(
        Problem("", f"there is no template '{name}'{suggest(name, every)}{advice}")
        for name in named_by(rest)
        if given.isdisjoint({TEMPLATES, join(TEMPLATES, key_for(name))})
        and not lineage([name], every)
    )
    if INCLUDE in changes and not any(named_by(rest)):
        cause = (
            "it brings in the templates that the same change makes someone like, and there are none"
        )
        raise InvalidScenario([Problem(INCLUDE, cause)])
    return with_offered(changes, stored)


def with_inherited(
    data: Mapping[str, Any], changes: Mapping[str, Any], whole: Mapping[str, Any]
) -> dict[str, Any]:
    """As `with_changes`. To change one item of an inherited list, the heir takes its own copy."""
    copies = {}
    for parts in (path.strip().split(".") for path in changes):
        for at in range(3, len(parts)) if parts[0] in (CAST, TEMPLATES) else ():
            above = ".".join(parts[:at])
            is_list = isinstance(inherited := value_at(whole, above), list | tuple)
            if is_list and value_at(data, above) is None:
                copies[above] = thaw(inherited)
    return with_changes(data, copies | dict(changes))


def new_heirs(changes: Mapping[str, Any], templates: Templates) -> dict[str, Any]:
    """Those who are given a `like`, as they were written: their defaults would hide a template's."""
    paths = {fold(path.strip()) for path in changes}
    return {
        kind: table
        for kind, table in templates.characters.items()
        if fold(join(CAST, kind, LIKE)) in paths
    }


def with_new_parents(before: Mapping[str, Any], templates: Templates) -> dict[str, Any]:
    """A scenario as it was, and what those who were in it have since come to inherit."""
    whole, data = templates.whole(TEMPLATES), dict(before)
    for table, written in ((CAST, templates.heirs), (TEMPLATES, templates.used)):
        data[table] = dict(before.get(table, {}))
        for key in written.keys() & data[table].keys():
            parents = [whole[one] for one in templates.parents(join(table, key))]
            data[table][key] = Merged(*parents, data[table][key]).table
    return data


def is_spare(warning: Problem, stats: Container[str]) -> bool:
    """A template that is brought in may have any of the game's `stats`, though nothing reads it."""
    is_known = warning.place.rpartition(".")[2] in stats
    return is_known and warning.cause == UNREAD and warning.place.startswith(f"{TEMPLATES}.")


def without_effect(changes: Mapping[str, Any], templates: Templates) -> Iterator[Problem]:
    """Each change to a template that nobody is like."""
    idle = {*map(key_for, templates.all)} - {*map(key_for, templates.used)}
    for path, _ in leaves(changes):
        match path.strip().split("."):
            case ["templates", name, *_] if key_for(name) in idle:
                cause = "nobody is like this template, so the change does nothing"
                yield Problem(join(TEMPLATES, name), cause)
