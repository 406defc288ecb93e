"""Reading LevelDB folders and workbooks in a child process, since damage can crash their libraries."""

import os
from collections.abc import Callable
from datetime import date, time
from pathlib import Path
from typing import NamedTuple, TypeVar
from zipfile import ZipFile, is_zipfile

from forklore.events.errors import ForkloreError

T = TypeVar("T")


class Store(NamedTuple):
    """`files` names those that gave any record."""

    values: dict[bytes, bytes]
    files: set[str]


class Grid(NamedTuple):
    """A workbook's sheet. `merged` has the column, first row and last row of cells merged downwards."""

    rows: list[list[str]]
    merged: list[tuple[int, int, int]]
    is_hidden: bool

    def filled(self) -> list[list[str]]:
        rows = [[*row] for row in self.rows]
        for column, first, last in self.merged:
            for row in rows[first + 1 : last + 1]:
                if column < min(len(row), len(rows[first])):
                    row[column] = rows[first][column]
        return rows


def read_in_child(read: Callable[[Path, int], T | None], path: Path, limit: int) -> T:
    """`read` gives None for what unpacks to more than `limit`."""
    from loky import ProcessPoolExecutor
    from loky.process_executor import BrokenProcessPool

    from forklore.scenarios.formats.text import too_large

    found: T | None
    with ProcessPoolExecutor(1) as child:
        try:
            found, fault = child.submit(_quietly, read, path.absolute(), limit).result()
        except BrokenProcessPool:
            found, fault = None, "it is damaged, or too large for this machine's memory"
    if fault:
        raise ForkloreError(f"{path} cannot be read: {fault}")
    if found is None:
        raise too_large(path, limit, "unpacks to more")
    return found


def _quietly(read: Callable[[Path, int], T], path: Path, limit: int) -> tuple[T | None, str]:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # where Rust prints its panics
    try:
        return read(path, limit), ""
    except Exception as error:
        return None, str(error) or type(error).__name__
    except BaseException:  # a Rust panic
        return None, "it is damaged"


def leveldb(folder: Path, limit: int) -> Store | None:
    """The newest value of each key, unless that deletes it. Nothing is written or locked."""
    from rleveldb import KeyState, RawLevelDb

    with RawLevelDb(str(folder)) as database:
        records = database.iterate_records_raw()
    if sum(len(record.value) for record in records) > limit:
        return None
    newest = {record.user_key: record for record in sorted(records, key=lambda one: one.seq)}
    values = {key: one.value for key, one in newest.items() if one.state == KeyState.Live}
    return Store(values, {Path(file).name for file in {one.origin_file for one in records}})


def workbook(file: Path, limit: int) -> dict[str, Grid] | None:
    """Each sheet's rows, as they would be saved in a CSV file."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    sheets = {}
    # From a stream, so that its content decides its format, and not its name.
    with file.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
        merged_in_ods = _merged_in_ods(file)
        for about in book.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet:
                continue
            sheet = book.get_sheet_by_name(about.name)
            rows = sheet.to_python(skip_empty_area=False)
            grid = [[*map(_text, row)] if row.count("") < len(row) else [] for row in rows]
            ranges = sheet.merged_cell_ranges or ()
            merged = [(left, top, bottom) for (top, left), (bottom, _) in ranges if bottom > top]
            merged += merged_in_ods.get(about.name, ())
            sheets[about.name] = Grid(grid, merged, about.visible != SheetVisibleEnum.Visible)
            # One text may stand in a million cells, and take its room only once in the file.
            limit -= sum(len(cell) + 1 for row in grid for cell in row)
            if limit < 0:
                return None
    return sheets


def _merged_in_ods(file: Path) -> dict[str, list[tuple[int, int, int]]]:
    """calamine lists them only for Excel's formats."""
    from lxml import etree

    table = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
    merged: dict[str, list[tuple[int, int, int]]] = {}
    if not is_zipfile(file):
        return merged
    with ZipFile(file) as archive:
        if "content.xml" not in archive.namelist():
            return merged
        tags, top = (f"{table}table", f"{table}table-row"), 0
        found: list[tuple[int, int, int]] = []
        for _, element in etree.iterparse(archive.open("content.xml"), tag=tags):
            if element.tag == tags[0]:
                merged[element.get(f"{table}name", "")], top, found = found, 0, []
                continue
            left = 0
            for cell in element:
                if (height := int(cell.get(f"{table}number-rows-spanned", 1))) > 1:
                    found.append((left, top, top + height - 1))
                left += int(cell.get(f"{table}number-columns-repeated", 1))
            top += int(element.get(f"{table}number-rows-repeated", 1))
            element.clear()
    return merged


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return cell.isoformat() if isinstance(cell, date | time) else str(cell)
