"""Changing a scenario's text, and leaving the rest of it as it was written."""

import re
from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal
from itertools import chain, count

import tomlkit

from forklore.events.errors import ForkloreError
from forklore.scenarios.positions import openings, spans
from forklore.sim.engine.config.assignments import parse_value
from forklore.sim.engine.config.paths import NUMBERS, value_at, with_changes
from forklore.sim.engine.config.toml import parse_toml


def with_numbers(text: str, numbers: Mapping[str, str]) -> str:
    """Valid TOML, with each number at its dotted place."""
    for place, typed in numbers.items():
        number = plain_number(place, typed)
        if place.startswith(f"{NUMBERS}.") and isinstance(value_at(parse_toml(text), place), dict):
            place += ".value"
        if span := spans(text).get(place):
            text = text[: span.start] + number + text[span.stop :]
        else:
            text = with_entry(text, place, number)
    return text


def with_band(text: str, metric: str, low: str, high: str, stat: str = "") -> str:
    """Valid TOML, with a band on the metric at its end. Either edge may be empty."""
    taken = parse_toml(text).get("balance", {})
    stem = re.sub(r"\W", "_", metric, flags=re.ASCII)
    names = chain([stem], (f"{stem}_{n}" for n in count(2)))
    name = next(name for name in names if name not in taken)
    edges = [f"{key} = {plain_number(key, at)}" for key, at in (("min", low), ("max", high)) if at]
    texts = (("metric", metric), ("stat", stat))
    named = [f"{key} = {tomlkit.string(one).as_string()}" for key, one in texts if one]
    lines = [f"[balance.{name}]", *named, *edges]
    return "\n".join([text.rstrip(), "", *lines, ""])


def plain_number(place: str, typed: str) -> str:
    if not re.fullmatch(r"-?(\d{1,18}(\.\d{1,18})?|\.\d{1,18})", typed, re.ASCII):
        raise ForkloreError(f"{place} needs a plain number, such as 3 or 0.5, not '{typed[:30]}'")
    return f"{Decimal(typed):f}"


def with_entry(text: str, place: str, number: str) -> str:
    """For a setting that the file leaves out. tomlkit would move the tables of a list together."""
    text = text.removesuffix("\n") + "\n"
    tables = openings(text)
    table = max((one for one in tables if place.startswith(f"{one}.") or not one), key=len)
    at, keys = tables[table], place.removeprefix(table).lstrip(".").split(".")
    entry = f"{tomlkit.key(keys).as_string()} = {number}"
    if not text.endswith("{", 0, at):
        entry += "\n"
    else:
        entry = f" {entry} " if text[at:].lstrip().startswith("}") else f" {entry},"
    added = text[:at] + entry + text[at:]
    wanted = with_changes(parse_toml(text), {place: parse_value(number)})
    with suppress(ValueError):
        if parse_toml(added) == wanted:
            return added
    raise ForkloreError(f"there is no clear place for {place} in the text; write it there yourself")
