"""What a scenario file changes in the one that it builds on, so that a fork can take it up."""

from collections.abc import Iterator, Mapping
from os import PathLike
from typing import Any

from forklore.events.errors import ForkloreError
from forklore.events.values import thaw
from forklore.scenarios.files import from_text, load
from forklore.scenarios.formats.text import read_text
from forklore.scenarios.includes import find
from forklore.scenarios.sources import locate, parsed
from forklore.sim.engine.config.paths import value_at
from forklore.sim.engine.config.problems import join
from forklore.sim.engine.loading.inheritance.inherited_changes import INCLUDE
from forklore.sim.engine.loading.scenario import rules_of


def changes_in(scenario: str | PathLike[str]) -> dict[str, object]:
    """The settings, by dotted path, that turn the first scenario that a file includes into it."""
    first, rules = _base_of(scenario), rules_of(load(scenario))
    base = find(first, locate(scenario).parent)
    before = rules_of(from_text(read_text(base), base.name, base, {}).scenario).data
    if gone := [key for key in before if key not in rules.data]:
        raise ForkloreError(f"{scenario} removes [{gone[0]}], which a campaign cannot do without")
    # A new system gives every character its keys, which the file has not thereby changed.
    defaults = {path: field.about.default for path, _, field in rules.each_setting()}
    found = {
        path: value
        for path, value in _differences(before, rules.data, "")
        if value_at(before, path) is not None or path not in defaults or value != defaults[path]
    }
    if not found:
        raise ForkloreError(f"{scenario} changes nothing in {first}")
    return found


def _base_of(scenario: str | PathLike[str]) -> str:
    path = locate(scenario)
    match parsed(read_text(path), path).get(INCLUDE):
        case str(first) | [str(first), *_]:
            return first
    raise ForkloreError(
        f"{scenario} includes no scenario, so there is none that it changes",
        hint='start it with the campaign\'s own, as in include = ["conspiracy"]',
    )


def _differences(
    before: Mapping[str, Any], after: Mapping[str, Any], place: str
) -> Iterator[tuple[str, object]]:
    for key, new in after.items():
        if new == (old := before.get(key)):
            continue
        if _can_differ_by_key(old, new):
            yield from _differences(old, new, join(place, key))  # type: ignore[arg-type]
        else:
            yield join(place, key), thaw(new)


def _can_differ_by_key(old: object, new: object) -> bool:
    """No path removes a key, or names one with a dot in it."""
    if not (isinstance(old, Mapping) and isinstance(new, Mapping)):
        return False
    return old.keys() <= new.keys() and not any("." in key for key in new)
