"""Templates that a scenario keeps in a CSV file or a workbook, one to a row."""

import re
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.containers import read_in_child, workbook
from forklore.scenarios.formats.spreadsheet import NoHeader, Row, Sheet, read_sheet, sheet_in
from forklore.scenarios.formats.text import MAX_FILE_BYTES, opened, read_text
from forklore.sim.engine.config.problems import Problem, shown
from forklore.sim.engine.loading.inheritance.templates import LIKE, key_for

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_TEXTS = (".csv", ".tsv", ".txt")
_HOW_WORKBOOKS_BEGIN = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")

_KEYS = {key: key for key in ("name", LIKE, "side", "level")}
"""No stat could be called by the last two."""

NOTE = "#"
"""It begins the heading of a column that is not read."""

_TRUTHS = {"true": 1, "yes": 1, "false": 0, "no": 0}
_BLANKS = ("", "-", "–", "—")
_WHOLE = re.compile(r"([-+]?\d{1,18})(?:[.,]00?)?")
_SPACED = re.compile(r"[-+]?\d{1,3}(?: \d{3}){1,5}")
_MISLEADING = {
    # 1,800 may be a fraction, (2) may be -2, and 1.2E+05 has lost its last digits.
    r"[-+]?[1-9]\d{0,2}(?:[.,]\d{3})+|\(\d+\)|[-+]?[\d.,]+E[-+]\d+": (
        "can be read in two ways; write plain digits, such as 1800 or -2"
    ),
    r"\d{4}-\d\d-\d\d.*|\d\d?[-/.](\d\d?[-/.]\d{4}|[A-Z][a-z]{2})": (
        "is a date; make the column plain text, and type it again"
    ),
    r"\d+ ?- ?\d+": "may be a range or a subtraction; write dice, such as 1d6+1, or one number",
}
_FRACTION = re.compile(r"[-+]?\d{0,18}[.,]\d{1,18}|\d{1,18}/0*[1-9]\d{0,17}")
_FORMULA = re.compile(r"[-+(\d]|d[\d%f]+\b|.*(\w\.[^\W\d]|\b(min|max|if|abs|floor|ceil)\()", re.I)
"""How a cell that is no list of texts begins."""


class Roster(NamedTuple):
    """`rows` gives the row of each template, and its sheet if there are several."""

    templates: dict[str, Any]
    rows: dict[str, tuple[int, str]]

    def locate(self, problem: Problem) -> Problem:
        key = [*problem.place.split("."), ""][1]
        row, sheet = self.rows.get(key, (None, ""))
        return Problem(problem.place, problem.cause + _within(sheet), row)


def is_roster(path: Path) -> bool:
    return path.suffix.lower() in (*_TEXTS, *_WORKBOOKS)


def read_roster(path: Path) -> Roster:
    roster, sheets = Roster({}, {}), dict(_sheets(path))
    for name, sheet in sheets.items():
        try:
            _add(roster, sheet, name if len(sheets) > 1 else "")
        except ForkloreError as error:
            raise ForkloreError(f"{error}{_within(name)}") from None
    if not sheets:
        raise ForkloreError(f"{path} needs a column headed 'name'")
    if not roster.templates:
        raise ForkloreError(f"{path} has no rows below its header")
    return roster


def _within(sheet: str) -> str:
    return sheet and f", in the sheet '{sheet}'"


def _sheets(path: Path) -> Iterator[tuple[str, Sheet]]:
    """Those that have a column of names. Content decides the format, since people rename files."""
    with opened(path, MAX_FILE_BYTES) as stream:
        is_workbook = stream.read(4) in _HOW_WORKBOOKS_BEGIN
    readers: dict[str, Callable[[Mapping[str, str]], Sheet]]
    if is_workbook:
        grids = read_in_child(workbook, path, MAX_FILE_BYTES).items()
        readers = {
            name: partial(sheet_in, path, grid.filled())
            for name, grid in grids
            if not grid.is_hidden
        }
    else:
        readers = {"": partial(read_sheet, path, read_text(path))}
    for name, read in readers.items():
        try:
            columns = read(_KEYS).headings
        except NoHeader:
            continue
        if "name" in columns:
            # Once each column is expected, two with one heading are refused.
            yield name, read({column: re.escape(column) for column in columns})


def _add(roster: Roster, sheet: Sheet, name: str) -> None:
    rows = list(sheet.rows)
    stats = {
        column: key_for(column)
        for column, heading in sheet.headings.items()
        if column not in _KEYS and not heading.startswith(NOTE)
    }
    for column, stat in stats.items():
        if list(stats.values()).count(stat) > 1:
            heading = sheet.headings[column]
            raise ForkloreError(f"{sheet.path}: '{heading}' is too like another column; rename one")
    lists = {column for column in stats if _are_lists([row.cells[column] for row in rows])}
    for row in rows:
        cells = {column: cell for column, cell in row.cells.items() if cell not in _BLANKS}
        if not (key := key_for(cells.get("name", ""))):
            raise sheet.error(row, "it has no name")
        if key in roster.rows:
            raise sheet.error(
                row, f"row {roster.rows[key][0]} is '{cells['name']}' too; rename one"
            )
        template: dict[str, Any] = {one: cells[one] for one in ("name", "side") if one in cells}
        if "level" in cells:
            template["level"] = _value(sheet, row, "level")
        if LIKE in cells:
            template[LIKE] = _texts(cells[LIKE])
        template["stats"] = {
            stat: _texts(cells[column]) if column in lists else _value(sheet, row, column)
            for column, stat in stats.items()
            if column in cells
        }
        roster.templates[key], roster.rows[key] = template, (row.line, name)


def _are_lists(cells: list[str]) -> bool:
    """One word among numbers is a slip, and no list, so a whole column is one or the other."""
    given = [cell for cell in cells if cell not in _BLANKS]
    if all(cell.casefold() in _TRUTHS for cell in given):
        return False
    is_marked = any(cell.startswith("[") and not cell.startswith("[[") for cell in given)
    return is_marked or not any(_FORMULA.match(_with_minus(cell)) for cell in given)


def _texts(cell: str) -> list[str]:
    """`fire, cold`, `fire; cold`, `fire and cold` and `["fire", "cold"]` are the same."""
    inner = cell.removeprefix("[").removesuffix("]")
    parts = re.findall(r"""\s*(?:["“]([^"“”]*)["”]|([^,;|\n]+))""", inner)
    each = ([quoted] if quoted else re.split("(?:^| )and ", bare) for quoted, bare in parts)
    return [text for texts in each for one in texts if (text := one.strip().strip("'‘’"))]


def _with_minus(cell: str) -> str:
    return cell.replace("−", "-").replace("–", "-")


def _value(sheet: Sheet, row: Row, column: str) -> object:
    """A number, or the text of dice or of a formula."""
    cell = _with_minus(row.cells[column])
    if whole := _WHOLE.fullmatch(cell.replace(" ", "") if _SPACED.fullmatch(cell) else cell):
        return int(whole[1])
    for pattern, cause in _MISLEADING.items():
        if re.fullmatch(pattern, cell):
            raise sheet.error(row, f"{sheet.headings[column]}: {shown(cell)} {cause}")
    if _FRACTION.fullmatch(cell):
        # As a formula, 1/4 would be rounded down to 0. As a fraction it is refused, if it is used.
        top, _, bottom = cell.replace(",", ".").partition("/")
        return Decimal(top) / int(bottom) if bottom else Decimal(top)
    return _TRUTHS.get(cell.casefold(), cell)
