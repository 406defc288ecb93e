"""Changing a scenario's data by dotted paths. Lists count from 1."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from forklore.events.values import thaw
from forklore.sim.dice.syntax import MAX_NESTING
from forklore.sim.engine.config.problems import InvalidScenario, Problem

TOO_DEEP = f"it nests deeper than the limit of {MAX_NESTING}"

NUMBERS = "numbers"
"""Each of this table's settings is written alone, or as the `value` of a table with its limits."""


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """How an expression spells a name: letter case is free, and a hyphen would be a minus."""
    return name.casefold().replace("-", "_")


def with_changes(data: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    changed: dict[str, Any] = thaw(data)
    for path, value in changes.items():
        *parents, last = parts = path.strip().split(".")
        if len(parts) > MAX_NESTING:
            raise InvalidScenario([Problem(path[:80], TOO_DEEP)])
        if not all(parts):
            raise InvalidScenario([Problem(path[:80], "this is no dotted path to a setting")])
        if parts[0] == NUMBERS:
            *parents, last = _in_number(changed, parts, value)
        holder: Any = changed
        for part in parents:
            key = _key(holder, part, path)
            if isinstance(holder, dict) and holder.get(key) is None:
                holder[key] = {}
            holder = holder[key]
        holder[_key(holder, last, path)] = thaw(value)
    return changed


def _in_number(data: dict[str, Any], parts: list[str], value: object) -> list[str]:
    """A change reaches a number in either form, and keeps its limits."""
    now = value_at(data, ".".join(parts[:2]))
    if len(parts) == 2 and isinstance(now, dict) and "value" in now:
        return parts if isinstance(value, Mapping) else [*parts, "value"]
    if len(parts) == 3 and not isinstance(now, dict | None):
        data[NUMBERS][_key(data[NUMBERS], parts[1], "")] = {"value": now}
    return parts


def _key(holder: Any, part: str, path: str) -> Any:
    if isinstance(holder, dict):
        return part if part in holder else next((k for k in holder if fold(k) == fold(part)), part)
    if not isinstance(holder, list):
        raise InvalidScenario([Problem(path, f"the setting before '{part}' is no table")])
    if not (part.isdecimal() and len(part) < 9 and 1 <= int(part) <= len(holder)):
        raise InvalidScenario(
            [Problem(path, f"this list has items 1 to {len(holder)}, not '{part}'")]
        )
    return int(part) - 1


def value_at(data: Any, path: str) -> Any:
    """None if there is no such table or key."""
    for part in path.split("."):
        data = data.get(_key(data, part, path)) if isinstance(data, dict) else None
    return data


def leaves(data: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each value that is no table, by its dotted path."""
    if isinstance(data, Mapping):
        for key, value in data.items():
            yield from leaves(value, f"{path}.{key}" if path else str(key))
    else:
        yield path, data


def texts_in(data: object) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list | tuple):
        for part in data.values() if isinstance(data, dict) else data:
            yield from texts_in(part)


def too_deep(data: Any, room: int = MAX_NESTING) -> bool:
    if isinstance(data, Mapping):
        data = list(data.values())
    if not isinstance(data, list | tuple):
        return False
    return room == 0 or any(too_deep(item, room - 1) for item in data)
