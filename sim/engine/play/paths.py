"""Reading and replacing the whole numbers in a world by their paths, whatever system keeps them."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import attrs

from forklore.events.values import Frozen, FrozenMap, replace
from forklore.sim.engine.core.world import View, World

Path: TypeAlias = tuple[Any, ...]
"""A system's name, and then a field, key or position at each level of its slice."""


def at(view: View, path: Path) -> Any:
    """None if this world has nothing there."""
    found: Any = view.slices
    for key in path:
        if isinstance(found, dict):
            found = found.get(key)
        elif type(found) is tuple:
            found = found[key] if type(key) is int and -key <= len(found) else None
        else:
            found = getattr(found, key, None) if type(key) is str else None
    return found


def having(view: View, numbers: Mapping[Path, Any]) -> World:
    """A copy with other numbers, at paths where it has one."""
    if not numbers and type(view) is World:
        return view
    world = World(view.rules, view.slices)
    for (system, *inner), number in numbers.items():
        world.slices[system] = _put(world.slices[system], inner, number)
    return world


def risen(before: View, after: View) -> Iterator[Path]:
    for system, whole in after.slices.items():
        yield from _risen(before.slices.get(system), whole, (system,))


def within(whole: Any, path: Path) -> Iterator[tuple[Path, int]]:
    """The numbers in the part of a world at this path."""
    if isinstance(whole, int):
        yield path, whole
    for key, part in _parts(whole).items():
        yield from within(part, (*path, key))


def _risen(before: Any, after: Any, path: Path) -> Iterator[Path]:
    if before is after or type(before) is not type(after):
        return
    if type(after) is int and after > before:
        yield path
    former = _parts(before)
    for key, part in _parts(after).items():
        yield from _risen(former.get(key), part, (*path, key))


def _parts(whole: Any) -> Mapping[Any, Any]:
    if isinstance(whole, FrozenMap):
        return whole
    if type(whole) is tuple:
        # From the end, where a frame keeps its position while others come and go on top of it.
        return dict(enumerate(whole, -len(whole)))
    if isinstance(whole, Frozen):
        return {name: getattr(whole, name) for name in whole.__struct_fields__}
    if attrs.has(type(whole)):
        plain = (
            one.name for one in attrs.fields(type(whole)) if one.init and one.alias == one.name
        )
        return {name: getattr(whole, name) for name in plain}
    return {}


def _put(whole: Any, path: list[Any], number: Any) -> Any:
    if not path:
        return number
    key, *inner = path
    if isinstance(whole, FrozenMap):
        return whole.set(key, _put(whole[key], inner, number))
    if type(whole) is tuple:
        parts = list(whole)
        parts[key] = _put(parts[key], inner, number)
        return tuple(parts)
    change = {key: _put(getattr(whole, key), inner, number)}
    return replace(whole, **change) if isinstance(whole, Frozen) else attrs.evolve(whole, **change)
