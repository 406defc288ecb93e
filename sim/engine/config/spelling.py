"""Telling a new name from another spelling, or a misspelling, of one that is there.

`things` are the folded paths of the tables in which a scenario names its own, such as "counters".
"""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from functools import lru_cache
from typing import Any

from forklore.events.errors import suggest
from forklore.sim.engine.config.paths import NUMBERS, fold, leaves, texts_in, value_at
from forklore.sim.engine.config.problems import Problem, shown

_LABEL = re.compile(r"(?:\d+|(?<=[ _])[a-z]{1,2})$")
"""What tells team1 from team2, or side_a from side_b."""
_OF_CHANGES = ("balance", "variants")
"""The tables that may hold the very change that is being made."""

_SHORT = 5


@lru_cache(maxsize=4096)
def normalised(word: str) -> str:
    """Sides, kinds and suits are not told apart by their letter case or their spaces."""
    return fold(" ".join(word.split()))


def one_spelling(written: Iterable[str], known: Iterable[str]) -> dict[str, str]:
    """What each word is to be: as it is `known` already, or else in lower case if it ever is."""
    settled, words = list(known), list(written)
    tidy = sorted((" ".join(word.split()) for word in words), key=lambda word: not word.islower())
    first = {normalised(word): word for word in reversed([*settled, *tidy])}
    return {word: word if word in settled else first[normalised(word)] for word in words}


def edit_distance(one: str, other: str) -> int:
    """How many characters would have to be changed, added or left out."""
    alike = SequenceMatcher(None, one, other).get_matching_blocks()
    return max(len(one), len(other)) - sum(block.size for block in alike)


def is_near(one: str, other: str) -> bool:
    """Whether one could be a slip for the other."""
    a, b = normalised(one), normalised(other)
    are_labelled = a != b and _LABEL.sub("", a) == _LABEL.sub("", b)
    return not are_labelled and edit_distance(a, b) <= min(2, len(b) // 2)


def is_slip(text: str, other: str) -> bool:
    """In a short word, two letters make another word (cold, bolt), unless they only changed places."""
    one, two = text.lower(), other.lower()
    if len(set(one) ^ set(two)) > 4 or not is_near(one, two):
        return False
    edits = SequenceMatcher(None, one, two).get_opcodes()
    changed = sum(max(b - a, d - c) for what, a, b, c, d in edits if what != "equal")
    return changed <= (2 if len(two) > _SHORT or sorted(one) == sorted(two) else 1)


def misspelt(
    changes: Mapping[str, Any], before: Mapping[str, Any], things: Collection[str]
) -> Iterator[Problem]:
    """Each path that leads through a thing which is not there, and which no change gives whole."""
    tables = (path for path, value in changes.items() if isinstance(value, Mapping))
    given_whole = tuple(f"{fold(path.strip())}." for path in tables)
    for path, value in changes.items():
        parts = path.strip().split(".")
        if len(parts) == 2 and parts[0] == NUMBERS and not isinstance(value, Mapping):
            parts.append("value")
        for at in range(1, len(parts) - 1):
            thing = ".".join(parts[: at + 1])
            if is_new(thing, before, things) and not f"{fold(thing)}.".startswith(given_whole):
                written = "{ ... }" if isinstance(value, Mapping) else shown(value)
                whole = f'"{thing}" = {{ {".".join(parts[at + 1 :])} = {written} }}'
                table, _, key = thing.rpartition(".")
                lacks = f"[{table}] has no '{key}'{suggest(key, value_at(before, table) or ())}"
                yield Problem(path, f"{lacks} (to add one, give its whole table: {whole})")
                break


def unread_additions(
    changes: Mapping[str, Any],
    before: Mapping[str, Any],
    things: Collection[str],
    warnings: Iterable[Problem],
) -> Iterator[Problem]:
    """The warnings about a key that a change has just made up, such as a stat that nobody had."""
    added = {fold(path.strip()) for path in changes if is_new(path.strip(), before, things)}
    game = {key: one for key, one in before.items() if key not in _OF_CHANGES}
    for warning in (one for one in warnings if fold(one.place) in added):
        ending = f".{fold(warning.place).rpartition('.')[2]}"
        if not any(f".{fold(path)}".endswith(ending) for path, _ in leaves(game)):
            yield warning


def unread_arguments(
    changes: Mapping[str, Any], before: Mapping[str, Any], after: Mapping[str, Any]
) -> Iterator[Problem]:
    """Each that a change has just made up. One in a file may be there for rules that are to come."""
    for path in map(str.strip, changes):
        table, _, name = path.rpartition(".")
        if table.endswith(".takes") and value_at(before, path) is None:
            read = re.compile(rf"(?i)\bargs\.{re.escape(fold(name))}\b")
            if not any(map(read.search, texts_in(after))):
                hint = suggest(name, value_at(before, table) or ())
                yield Problem(path, f"nothing reads this argument{hint}")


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
