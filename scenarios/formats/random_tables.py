"""Random tables as people publish them: CSV, Markdown, a numbered list, or Foundry VTT's JSON."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.spreadsheet import (
    Line,
    NoHeader,
    Sheet,
    plain,
    read_sheet,
    sheet_below,
)
from forklore.scenarios.formats.text import read_text

if TYPE_CHECKING:
    from markdown_it.token import Token

UNKNOWN_DICE = "?"
"""The dice of a list that does not start at 1, and has none in its title."""

_JSON = re.compile(r'\s*\{\s*"')
_MARKDOWN_RULE = re.compile(r"^(?=.*\|)(?=.*-)[-|: \t]+$", re.MULTILINE)
_ON = r"[-*]? ?\**(\d{1,9}(?: ?[-–—] ?\d{1,9}|\+)?)\**"
_ITEM = re.compile(rf"{_ON}[.):]\**\s+(.*)")
_BARE_ITEM = re.compile(rf"{_ON}[.):]?\**\s+(?:[-–—] )?(.*)")
_DICE = re.compile(r"(?<!\w)\d*d(?:\d+|%)(?!\w)", re.IGNORECASE)


class _Result(Struct):
    """Version 13 has `name` and `description` where earlier ones have `text`."""

    range: tuple[int, int]
    text: str | None = None
    name: str | None = None
    description: str | None = None


class _RollTable(Struct):
    results: list[_Result]
    formula: str | None = None
    replacement: bool = True


def read_table(path: Path, columns: Mapping[str, str]) -> tuple[Sheet, str | None]:
    """As a sheet with those `columns`, and the dice that it is rolled with, if it has no heading for them."""
    text = read_text(path)
    if _JSON.match(text):
        return _roll_table(path, text, columns)
    if _MARKDOWN_RULE.search(text) and (tables := list(_markdown_tables(text))):
        return _one_of(path, tables, columns), None
    lines = [line.strip() for line in text.split("\n")]
    if _is_a_list(lines, _ITEM) and not _has_header(lines, columns):
        return _numbered(path, lines, _ITEM, columns)
    try:
        return read_sheet(path, text, columns), None
    except NoHeader:
        if not _is_a_list(lines, _BARE_ITEM):
            raise
    return _numbered(path, lines, _BARE_ITEM, columns)


def _sheet(path: Path, rows: Sequence[Line], columns: Mapping[str, str]) -> Sheet:
    return sheet_below(path, Line(0, ["on", "text"]), rows, columns)


def _roll_table(path: Path, text: str, columns: Mapping[str, str]) -> tuple[Sheet, str | None]:
    from forklore.scenarios.formats.html_text import foundry_text

    try:
        table = msgspec.json.decode(text, type=_RollTable, strict=False)
    except (ValueError, RecursionError) as error:
        raise ForkloreError(f"{path} is JSON, but no RollTable from Foundry: {error}") from None
    # Foundry gives every result that has the roll.
    results: dict[tuple[int, int], Line] = {}
    for number, result in enumerate(table.results, 1):
        parts = (
            foundry_text(part or "") for part in (result.name, result.description or result.text)
        )
        words = ": ".join(dict.fromkeys(filter(None, parts)))
        results.setdefault(result.range, Line(number, [])).cells.append(words)
    rows = [
        Line(number, [str(low) if low == high else f"{low}-{high}", "; ".join(texts)])
        for (low, high), (number, texts) in results.items()
    ]
    if not table.replacement:  # as a deck of its own is drawn
        if len({high - low for low, high in results}) > 1:
            raise ForkloreError(
                f"{path} is drawn without replacement, at unequal odds, which no table here is; "
                'set its "replacement" to true'
            )
        return _sheet(path, [Line(number, ["", text]) for number, (_, text) in rows], columns), None
    highest = max((high for _, high in results), default=1)
    return _sheet(path, rows, columns), table.formula or f"d{highest}"


def _markdown_tables(text: str) -> Iterator[list[Line]]:
    from markdown_it import MarkdownIt

    rows: list[Line] = []
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    written = text.split("\n")
    for token in parser.parse(text):
        if token.type == "tr_open" and token.map:
            rows.append(Line(token.map[0] + 1, []))
        elif token.type == "inline" and rows:
            rows[-1].cells.append(_words(token))
        elif token.type == "tr_close":
            # Markdown drops the cells that have no heading, which the sheet should refuse.
            cells = re.split(r"(?<!\\)\|", written[rows[-1].number - 1].strip().removeprefix("|"))
            rows[-1].cells.extend(filter(str.strip, cells[len(rows[-1].cells) :]))
        elif token.type == "table_close":
            yield rows
            rows = []


def _words(inline: "Token") -> str:
    """Without emphasis or the addresses of links."""
    words = "".join(part.content for part in inline.children or ())
    return " ".join(re.sub(r"<br ?/?>", " ", words).split())


def _one_of(path: Path, tables: Sequence[list[Line]], columns: Mapping[str, str]) -> Sheet:
    if len(tables) > 1 and "chosen" in columns:
        chosen = re.compile(columns["chosen"])
        tables = [
            t for t in tables if any(chosen.fullmatch(plain(h)) for h in t[0].cells)
        ] or tables
    if len(tables) > 1:
        raise ForkloreError(
            f"{path} has {len(tables)} tables; name a heading that only one of them has, "
            f'as in column = "{tables[0][0].cells[-1]}"'
        )
    header, *rows = tables[0]
    headings = [cell or f"column {at}" for at, cell in enumerate(header.cells, 1)]
    headings = ["on" if cell == "#" else cell for cell in headings]
    return sheet_below(path, Line(header.number, headings), rows, columns)


def _is_a_list(lines: Sequence[str], item: re.Pattern[str]) -> bool:
    items = sum(bool(item.fullmatch(line)) for line in lines)
    return items >= 2 and 4 * items > sum(map(bool, lines))


def _has_header(lines: Sequence[str], columns: Mapping[str, str]) -> bool:
    """Above what looks like a list, so that the numbers are part of its texts. `d6` alone is a title."""
    first = next(at for at, line in enumerate(lines) if _ITEM.fullmatch(line))
    rows = (re.split(r"[,;\t|]", line) for line in lines[:first])
    return any(
        re.fullmatch(pattern, plain(cell))
        for cells in rows
        for cell in cells
        for column, pattern in columns.items()
        if column != "card" or cells[1:]
    )


def _numbered(
    path: Path, lines: Sequence[str], item: re.Pattern[str], columns: Mapping[str, str]
) -> tuple[Sheet, str | None]:
    """A line with no number goes on from the one just above it."""
    rows: list[Line] = []
    dice = None
    for number, line in enumerate(lines, 1):
        if found := item.fullmatch(line):
            rows.append(Line(number, [re.sub(" ?[–—-] ?", "-", found[1]), found[2]]))
        elif not rows:
            dice = next(iter(_DICE.findall(line)), dice)
        elif line and lines[number - 2] and not line.startswith("#"):
            rows[-1].cells[1] += f" {line}"
        elif line:
            raise ForkloreError(f"{path}, row {number}: it has no number; keep one list to a file")
    if {row.cells[0] for row in rows} == {"1"}:  # which Markdown numbers as it shows them
        rows = [Line(row.number, [str(at), row.cells[1]]) for at, row in enumerate(rows, 1)]
    faces = [100 if n == "00" else int(n) for row in rows for n in re.findall(r"\d+", row.cells[0])]
    lowest, highest = min(faces), max(faces)
    return _sheet(path, rows, columns), dice or (f"d{highest}" if lowest == 1 else UNKNOWN_DICE)
