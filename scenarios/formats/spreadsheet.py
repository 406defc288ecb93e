"""CSV and TSV files as people and their spreadsheets really save them."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice, tee
from pathlib import Path
from typing import NamedTuple

from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.text import lines_in

HEADER_WITHIN = 30
"""The header is among the first so many rows that are not empty."""

_SEPARATORS = "\t;,|"
_ONE_COLUMN = "\0"  # no text file has one, so this separator splits nothing
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w\s"]|\t)"?[,;\t ]*\n', re.IGNORECASE)
_INVISIBLE = str.maketrans("\xa0\u202f", "  ", "\u200b\u200e\u200f\u2060\ufeff")
_FENCE = "```"  # left round a table that was copied from a chat or a wiki


class NoHeader(ForkloreError):
    """No row has any of the headings that were expected."""


class Row(NamedTuple):
    """`line` is where it starts in the file. `cells` has every column, without stray spaces."""

    line: int
    cells: dict[str, str]


class Sheet(NamedTuple):
    """`headings` gives each column's heading as it was written. `rows` can be walked once."""

    path: Path
    headings: dict[str, str]
    rows: Iterator[Row]

    def error(self, row: Row, cause: str) -> ForkloreError:
        return _error(self.path, row.line, cause)


class Line(NamedTuple):
    number: int
    cells: list[str]


def read_sheet(path: Path, content: str, expected: Mapping[str, str]) -> Sheet:
    """The rows below the header, which is the row with the most expected headings.

    `expected` gives a regular expression for each column's heading, as `plain` spells it:
    `{"card": "cards?"}`. Any other column is keyed by its plain heading. Which columns must be
    there is for the caller to say. Errors name a column by the first word of its key.
    """
    lines, separators = lines_in(content), _SEPARATORS
    first = next(lines, "")
    if declared := _SEPARATOR_LINE.match(first):
        first, separators = "\n", declared[1]
    # Only the start is read again for each separator, so a large file is never cut up whole.
    text, *copies = tee(chain([first], lines), len(separators) + 2)
    starts = dict(zip(_ONE_COLUMN + separators, copies, strict=True))
    candidates = [
        (separator, line)
        for separator, start in starts.items()
        for line in islice(_lines(path, start, separator, strict=False), HEADER_WITHIN)
    ]
    if not candidates:
        raise ForkloreError(f"{path} is empty, or its first row cannot be read")
    # The first of equals wins, so a lone heading makes each whole line a cell, commas and all.
    separator, header = max(candidates, key=lambda candidate: _fit(candidate[1], expected))
    _require_header(path, header, expected)
    return sheet_below(path, header, _lines(path, text, separator), expected)


def sheet_in(path: Path, grid: Iterable[Iterable[str]], expected: Mapping[str, str]) -> Sheet:
    """As `read_sheet`, from rows that are cut into cells already. Unheaded columns are passed over."""
    lines = lines_of_grid(grid)
    start = list(islice(lines, HEADER_WITHIN))
    header = max(start, key=lambda line: _fit(line, expected), default=Line(1, []))
    _require_header(path, header, expected)
    width = max(at for at, cell in enumerate(header.cells, 1) if cell)
    cut = (Line(number, cells[:width]) for number, cells in chain(start, lines))
    return sheet_below(path, Line(header.number, header.cells[:width]), cut, expected)


def lines_of_grid(grid: Iterable[Iterable[str]]) -> Iterator[Line]:
    numbered = (Line(number, _tidy(cells)) for number, cells in enumerate(grid, 1))
    return (line for line in numbered if any(line.cells))


def read_lines_of_cells(path: Path, content: str) -> Iterator[Line]:
    """For a file with no header to go by: it is cut at the separator that it has most of."""
    return _lines(path, lines_in(content), max(_SEPARATORS, key=content.count))


def sheet_below(
    path: Path, header: Line, lines: Iterable[Line], expected: Mapping[str, str]
) -> Sheet:
    columns = _columns(path, header, expected)
    headings = {column: cell for column, cell in zip(columns, header.cells, strict=True) if column}
    return Sheet(path, headings, _rows(path, lines, header, columns))


def plain(heading: str) -> str:
    """A heading in lower case, with single spaces between its words."""
    return " ".join(re.split(r"[\s_-]+", heading.casefold().strip(" :*#"))).strip()


def _fit(line: Line, expected: Mapping[str, str]) -> tuple[int, int]:
    known = {_column(cell, expected) for cell in line.cells} & expected.keys()
    return len(known), len(line.cells) if known else 0


def _require_header(path: Path, line: Line, expected: Mapping[str, str]) -> None:
    if not _fit(line, expected)[0]:
        wanted = ", ".join(list(dict.fromkeys(key.split()[0] for key in expected))[:10])
        raise NoHeader(f"{path}: no row names the columns; add a header, such as: {wanted}")


def _tidy(cells: Iterable[str]) -> list[str]:
    return [cell.translate(_INVISIBLE).strip() for cell in cells]


def _column(heading: str, expected: Mapping[str, str]) -> str:
    name = plain(heading)
    return next((key for key, pattern in expected.items() if re.fullmatch(pattern, name)), name)


def _columns(path: Path, header: Line, expected: Mapping[str, str]) -> list[str]:
    columns = [_column(cell, expected) for cell in header.cells]
    for key in expected:
        same = [cell for cell, column in zip(header.cells, columns, strict=True) if column == key]
        if same[1:]:
            cause = f"the columns '{same[0]}' and '{same[1]}' mean the same; rename one"
            raise _error(path, header.number, cause)
    return columns


def _rows(path: Path, lines: Iterable[Line], header: Line, columns: list[str]) -> Iterator[Row]:
    width = max(at for at, column in enumerate(columns, 1) if column)
    for number, cells in lines:
        if number <= header.number or cells == header.cells:  # a header may be repeated
            continue
        if any(cells[width:]):
            cause = "it has more cells than the header; put quotes round text that has a separator"
            raise _error(path, number, cause)
        padded = zip(columns, cells + [""] * width, strict=False)
        yield Row(number, {column: cell for column, cell in padded if column})


def _lines(path: Path, text: Iterator[str], separator: str, strict: bool = True) -> Iterator[Line]:
    """Each row that is not empty. Unless `strict`, they end quietly at one that cannot be read."""
    text, written = tee(text)
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True)
    well_quoted = _well_quoted(separator)
    number = 1
    try:
        for cells in reader:
            raw = "".join(islice(written, reader.line_num + 1 - number)).removesuffix("\n")
            if '"' in raw and not well_quoted.fullmatch(raw):
                if "\n" in raw:
                    raise csv.Error
                cells = raw.split(separator)  # the quotes are the text's own: "Run," she says
            tidy = _tidy(cells)
            if any(tidy) and not raw.startswith(_FENCE):
                yield Line(number, tidy)
            number = reader.line_num + 1
    except csv.Error:
        if strict:
            cause = "a quote opens here and is never closed, or a cell is far too long"
            raise _error(path, number, cause) from None


def _well_quoted(separator: str) -> re.Pattern[str]:
    """A row in which every cell that starts with a quote also ends with one."""
    between = re.escape(separator)
    cell = rf' *+(?:"(?>(?:[^"]|"")*)"[^\S{between}]*+|(?!")[^{between}]*+)'
    return re.compile(f"{cell}(?>(?:{between}{cell})*)")


def _error(path: Path, line: int, cause: str) -> ForkloreError:
    return ForkloreError(f"{path}, row {line}: {cause}")
