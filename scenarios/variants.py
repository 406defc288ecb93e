"""Marking which tables in a variant or a band are given whole, which parsed TOML loses."""

from collections.abc import Collection, Iterator
from typing import Any

from forklore.scenarios.positions import openings


def mark_whole_tables(data: dict[str, Any], text: str) -> None:
    """Give a dotted key to each that has a header or braces, as `[variants.big.characters.cy]`."""
    if found := list(_changes_in(data)):
        opened = openings(text)
        for place, changes in found:
            marked = dict(_marked(changes, place, opened))
            changes.clear()
            changes |= marked


def _changes_in(data: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    yield from _tables(data.get("variants"), "variants")
    for place, band in _tables(data.get("balance"), "balance"):
        yield from _tables({"change": band.get("change")}, place)
        yield from _tables(band.get("variants"), f"{place}.variants")


def _tables(table: object, place: str) -> Iterator[tuple[str, dict[str, Any]]]:
    for key, value in table.items() if isinstance(table, dict) else ():
        if isinstance(value, dict):
            yield f"{place}.{key}", value


def _marked(
    table: dict[str, Any], place: str, opened: Collection[str], above: str = ""
) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        path = above + key
        is_whole = "." in path and f"{place}.{path}" in opened
        if isinstance(value, dict) and value and not is_whole:
            yield from _marked(value, place, opened, f"{path}.")
        else:
            yield path, value
