"""Telling a change that adds something from one that misspells what is there.

`things` are the folded paths of the tables in which a scenario names its own, such as "counters".
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from forklore.events.errors import suggest
from forklore.sim.engine.config.paths import fold, leaves, value_at
from forklore.sim.engine.config.problems import Problem, shown
from forklore.sim.engine.config.spelling import is_near


def misspelt(
    changes: Mapping[str, Any], before: Mapping[str, Any], things: Collection[str]
) -> Iterator[Problem]:
    """Each path that leads through a thing which is not there, and which no change gives whole."""
    tables = (path for path, value in changes.items() if isinstance(value, Mapping))
    given_whole = tuple(f"{fold(path.strip())}." for path in tables)
    for path, value in changes.items():
        parts = path.strip().split(".")
        for at in range(1, len(parts) - 1):
            thing = ".".join(parts[: at + 1])
            if is_new(thing, before, things) and not f"{fold(thing)}.".startswith(given_whole):
                whole = f'"{thing}" = {{ {".".join(parts[at + 1 :])} = {shown(value)} }}'
                table, _, key = thing.rpartition(".")
                lacks = f"[{table}] has no '{key}'{suggest(key, value_at(before, table) or ())}"
                yield Problem(path, f"{lacks} (to add one, give its whole table: {whole})")
                break


def idle(
    changes: Mapping[str, Any],
    before: Mapping[str, Any],
    things: Collection[str],
    warnings: Iterable[Problem],
) -> Iterator[Problem]:
    """The warnings about a key that a change has just made up, such as a stat that nobody had."""
    known = {fold(path.rpartition(".")[2]) for path, _ in leaves(before)}
    paths = (fold(path.strip()) for path in changes if is_new(path.strip(), before, things))
    made_up = {path for path in paths if path.rpartition(".")[2] not in known}
    return (warning for warning in warnings if fold(warning.place) in made_up)


def is_new(path: str, before: Mapping[str, Any], things: Collection[str]) -> bool:
    return fold(path.rpartition(".")[0]) in things and value_at(before, path) is None


def look_alikes(
    changes: Mapping[str, Any], before: Mapping[str, Any], things: Collection[str]
) -> Iterator[Problem]:
    """Each new thing whose key is nearly another's, where a table may either alter one or add one."""
    for path in changes:
        table, _, key = path.rpartition(".")
        if isinstance(changes[path], Mapping) and is_new(path, before, things):
            for other in (one for one in value_at(before, table) or () if is_near(key, one)):
                advice = "if it is a new one, give it a less like key"
                yield Problem(path, f"[{table}] has no '{key}'; did you mean '{other}'? ({advice})")
