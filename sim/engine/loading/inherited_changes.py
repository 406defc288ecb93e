"""Changes of settings that reach what is inherited, or that bring templates in."""

from collections.abc import Iterator, Mapping
from typing import Any

from forklore.events.errors import suggest
from forklore.events.values import thaw
from forklore.sim.engine.config.paths import fold, leaves, value_at, with_changes
from forklore.sim.engine.config.problems import InvalidScenario, Problem, join, refuse
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.loading.templates import (
    LIKE,
    TEMPLATES,
    Templates,
    key_for,
    lineage,
    named_by,
)

INCLUDE = "include"
"""Among changes, the templates on offer, by key. The engine itself reads no file."""


def with_offered(changes: Mapping[str, Any], known: Mapping[str, Any]) -> dict[str, Any]:
    """With each offered template that the changes need as a change, unless it is `known` already."""
    rest = {path: value for path, value in changes.items() if path.strip() != INCLUDE}
    offered: Any = next((value for path, value in changes.items() if path.strip() == INCLUDE), {})
    if not isinstance(offered, Mapping):
        cause = (
            "no file is read here; use `forklore record` or `fork`, or give scenarios.templates()"
        )
        raise InvalidScenario([Problem(INCLUDE, cause)])
    if not offered:
        return rest
    taken = {*map(key_for, known)}
    every = {**known, **{key: one for key, one in offered.items() if key_for(key) not in taken}}
    given = {fold(path.strip()) for path in rest}
    refuse(
        Problem(INCLUDE, f"there is no template '{name}'{suggest(name, every)}")
        for name in named_by(rest)
        if join(TEMPLATES, key_for(name)) not in given and not lineage([name], every)
    )
    needed = lineage(named_by(rest), every)
    return {join(TEMPLATES, key): one for key, one in needed.items() if key not in known} | rest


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


def without_effect(changes: Mapping[str, Any], templates: Templates) -> Iterator[Problem]:
    """Each change to a template that nobody is like."""
    idle = {*map(key_for, templates.all)} - {*map(key_for, templates.used)}
    for path, _ in leaves(changes):
        match path.strip().split("."):
            case ["templates", name, *_] if key_for(name) in idle:
                cause = "nobody is like this template, so the change does nothing"
                yield Problem(join(TEMPLATES, name), cause)
