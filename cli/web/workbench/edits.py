"""Changing a scenario's text, and leaving the rest of it as it was written.

Each edit is read back, and is refused unless it means just what was asked. tomlkit would move the
tables of a list together, so it only spells keys.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from functools import partial
from itertools import chain, count, takewhile
from typing import Any

import tomlkit

from forklore.cli.terminal.output import toml_value
from forklore.events.errors import ForkloreError
from forklore.scenarios.positions import Statement, openings, spans, statements
from forklore.sim.engine.config.paths import NUMBERS, fold, leaves, value_at, with_changes
from forklore.sim.engine.config.problems import join
from forklore.sim.engine.config.toml import parse_toml

written = partial(toml_value, in_lines=True)

_WIDEST = 100
_LAST_COMMENTS = re.compile(r"(?:[ \t]*#.*\n)+(?=\n|\Z)")
_UNCLEAR = "there is no clear place for that in the text; write it there yourself"


def with_numbers(text: str, numbers: Mapping[str, str]) -> str:
    """Valid TOML, with each number at its dotted place."""
    for place, typed in numbers.items():
        text = with_setting(text, place, Decimal(plain_number(place, typed)))
    return text


def with_setting(text: str, place: str, value: object) -> str:
    """As `with_value`, and a named number keeps its limits."""
    if place.startswith(f"{NUMBERS}.") and isinstance(value_at(parse_toml(text), place), dict):
        place += ".value"
    return with_value(text, place, value)


def is_rewritten(place: str, old: dict[str, Any], new: dict[str, Any]) -> bool:
    """Whether two files say different things there, or the new one has lost what it is part of."""
    was, now = (value_at(data, _as_written(data, place)) for data in (old, new))
    owner = ".".join(place.split(".")[:2])
    return was != now or (value_at(old, owner) is not None and value_at(new, owner) is None)


def with_value(text: str, place: str, value: object) -> str:
    """Valid TOML, with the value at a dotted place. What is new goes after its like."""
    data = parse_toml(text)
    place = _as_written(data, place)
    if span := spans(text).get(place):
        edited = text[: span.start] + written(value) + text[span.stop :]
    else:
        edited = _added(without(text, place).removesuffix("\n") + "\n", place, value)
    return _checked(edited, with_changes(data, {place: value}))


def with_item(text: str, place: str, item: str) -> str:
    """Valid TOML, with one more text at the end of a list. A lone text becomes a list."""
    data, known = parse_toml(text), spans(text)
    had = value_at(data, place) or []
    items = [*(had if isinstance(had, list) else [had]), item]
    if not (last := known.get(join(place, len(items) - 1))):
        return with_value(text, place, items)
    edited = f"{text[: last.stop]}, {written(item)}{text[last.stop :]}"
    return _checked(edited, with_changes(data, {place: items}))


def without(text: str, place: str) -> str:
    """Valid TOML, less all at a dotted place. Only a comment on a line that goes, goes with it."""
    data = parse_toml(text)
    if value_at(data, place := _as_written(data, place)) is None:
        return text
    while doomed := [one for one in statements(text) if _is_within(one.place, place)]:
        text = _cut(text, doomed[-1])
    holder, _, key = place.rpartition(".")
    del (value_at(data, holder) if holder else data)[key]
    return _checked(text, data)


def without_override(text: str, place: str, within: str = "") -> str:
    """As `without`, and also without the tables inside `within` that held nothing else."""
    data = parse_toml(text)
    if value_at(data, place) is None:
        return text
    while (holder := place.rpartition(".")[0]) != within and len(value_at(data, holder)) == 1:
        place = holder
    return without(text, place)


def with_band(
    text: str, metric: str, low: str, high: str, stat: str = "", is_chance: bool = False
) -> str:
    """Valid TOML, with a band on the metric at its end. Either edge may be empty."""
    taken = parse_toml(text).get("balance", {})
    stem = re.sub(r"\W", "_", metric, flags=re.ASCII)
    names = chain([stem], (f"{stem}_{n}" for n in count(2)))
    name = next(name for name in names if name not in taken)
    ends = (("min", "“At least”", low), ("max", "“At most”", high))
    edges = [f"{key} = {_edge(label, at, is_chance)}" for key, label, at in ends if at]
    texts = (("metric", metric), ("stat", stat))
    named = [f"{key} = {written(one)}" for key, one in texts if one]
    lines = [f"[balance.{name}]", *named, *edges]
    return "\n".join([text.rstrip(), "", *lines, ""])


def _edge(label: str, typed: str, is_chance: bool) -> str:
    """A chance is a percentage, with or without its sign, unless it is a fraction of 1."""
    number = plain_number(label, typed.removesuffix("%").rstrip())
    size, has_sign = Decimal(number), typed.endswith("%")
    if is_chance and not 0 <= size <= 100:
        raise ForkloreError(f"{label} needs a chance from 0% to 100%")
    if is_chance and size == 1 and not has_sign:
        raise ForkloreError(f"{label} could mean two things; write 1% or 100%")
    return f'"{number}%"' if has_sign or (is_chance and size > 1) else number


def plain_number(place: str, typed: str) -> str:
    if not re.fullmatch(r"-?(\d{1,18}(\.\d{1,18})?|\.\d{1,18})", typed, re.ASCII):
        raise ForkloreError(f"{place} needs a plain number, such as 3 or 0.5, not '{typed[:30]}'")
    return f"{Decimal(typed):f}"


def _as_written(data: Any, place: str) -> str:
    """With the file's own spelling of each key that it has."""
    keys = []
    for part in place.split("."):
        table = data if isinstance(data, dict) else {}
        same = (key for key in table if fold(key) == fold(part))
        keys.append(part if part in table else next(same, part))
        data = table.get(keys[-1])
    return ".".join(keys)


def _is_within(place: str, table: str) -> bool:
    return not table or f"{place}.".startswith(f"{table}.")


def _checked(text: str, wanted: dict[str, Any]) -> str:
    with suppress(ValueError):
        if dict(leaves(parse_toml(text))) == dict(leaves(wanted)):
            return text
    raise ForkloreError(_UNCLEAR)


def _added(text: str, place: str, value: object) -> str:
    tables = openings(text)
    table = max((one for one in tables if _is_within(place, one)), key=len)
    entry = f"{_key(place.removeprefix(table).lstrip('.'))} = {written(value)}"
    others = [one for one in statements(text) if one.table == table and not one.is_header]
    if text.endswith("{", 0, at := tables[table]):
        if not others:
            return f"{text[:at]} {entry} {text[at:].lstrip()}"
        return f"{text[: others[-1].span.stop]}, {entry}{text[others[-1].span.stop :]}"
    parent = place.rpartition(".")[0]
    siblings = [one for one in statements(text) if parent and _is_within(one.place, parent)]
    is_beside_its_like = any(one.table == table for one in siblings)
    if isinstance(value, dict) and not (is_beside_its_like and _fits(entry)):
        at = _end_of_table(text, siblings[-1]) if siblings else len(text)
        return "\n".join([text[:at], f"[{_key(place)}]", *_lines(value), text[at:]])
    if beside := [one for one in siblings if one in others] or others:
        at = _after_line(text, beside[-1])
    return f"{text[:at]}{entry}\n{text[at:]}"


def _end_of_table(text: str, member: Statement) -> int:
    """After the last line that is under the same header, and any comments that close it."""
    later = [one for one in statements(text) if one.span.stop > member.span.stop]
    own = takewhile(lambda one: not one.is_header, later)
    at = _after_line(text, [member, *own][-1])
    return comments.end() if (comments := _LAST_COMMENTS.match(text, at)) else at


def _after_line(text: str, statement: Statement) -> int:
    return f"{text}\n".index("\n", statement.span.stop) + 1


def _cut(text: str, statement: Statement) -> str:
    before, after = text[: statement.span.start], text[statement.span.stop :]
    if statement.is_inline:
        if after.lstrip().startswith(","):
            return before + after.lstrip()[1:].lstrip()
        return before.rstrip().removesuffix(",") + after
    before, after = before.rstrip(" \t"), text[_after_line(text, statement) :]
    is_gap = before.endswith("\n\n") and after[:1] in ("\n", "")
    return before[: -1 if is_gap else None] + after


def _lines(table: Mapping[str, Any], path: tuple[str, ...] = ()) -> Iterator[str]:
    for key, value in table.items():
        line = f"{tomlkit.key([*path, key]).as_string()} = {written(value)}"
        if isinstance(value, dict) and value and not _fits(line):
            yield from _lines(value, (*path, key))
        else:
            yield line


def _fits(line: str) -> bool:
    return len(line) <= _WIDEST and "\n" not in line


def _key(place: str) -> str:
    return tomlkit.key(place.split(".")).as_string()
