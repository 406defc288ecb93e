"""Tables that a scenario keeps in files of their own."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from forklore.events.errors import ForkloreError, suggest
from forklore.scenarios.formats.random_tables import UNKNOWN_DICE, read_table
from forklore.scenarios.formats.spreadsheet import Row, Sheet, plain
from forklore.sim.engine.config.problems import InvalidScenario, Problem, shown
from forklore.sim.engine.config.toml import TooDeep, parse_toml

_DICE = r"\d*d(\d+|%)"
_COLUMNS = {
    "card": rf"cards?|on|rolls?|{_DICE}",
    "text": "text|entry|result|prompt|description",
    "weight": "weight",
    "rank": "rank",
    "suit": "suit",
    "do": "do",
    "success": "success",
    "masculine": "(masculine|male)( names?)?",
    "feminine": "(feminine|female)( names?)?",
}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_IN_TABLE = re.compile(r"tables\.([^.]+)(?:\.entries\.(\d+)\.?(.*))?")


class _Origin(NamedTuple):
    """A table's file, and the line of each entry in it."""

    path: Path
    lines: list[int]


Origins: TypeAlias = dict[str, _Origin]


def inline_tables(data: dict[str, Any], folder: Path) -> tuple[dict[str, Any], Origins]:
    """The scenario with each table file read into it, so that a log needs no other file."""
    if not isinstance(data.get("tables"), dict):
        return data, {}
    tables, origins, problems = dict(data["tables"]), {}, []
    for key, table in data["tables"].items():
        if isinstance(table, dict) and table.get("file") is not None:
            try:
                tables[key], origins[key] = _inlined(table, folder)
            except ForkloreError as error:
                problems.append(Problem(f"tables.{key}.file", str(error)))
    if problems:
        raise InvalidScenario(problems)
    return data | {"tables": tables}, origins


def table_files(data: Mapping[str, Any], folder: Path) -> list[Path]:
    return [*files_by_table(data, folder).values()]


def files_by_table(data: Mapping[str, Any], folder: Path) -> dict[str, Path]:
    tables = data["tables"] if isinstance(data.get("tables"), dict) else {}
    files = {key: table.get("file") for key, table in tables.items() if isinstance(table, dict)}
    return {key: table_path(folder, file) for key, file in files.items() if isinstance(file, str)}


def table_path(folder: Path, file: str) -> Path:
    """A scenario that was written on Windows finds its files anywhere."""
    return folder / file.replace("\\", "/")


def _inlined(table: dict[str, Any], folder: Path) -> tuple[dict[str, Any], _Origin]:
    table = dict(table)
    file, column = table.pop("file"), table.pop("column", None)
    if not isinstance(file, str) or not file.isprintable():
        raise ForkloreError(f"expected a file's name in quotes, found {shown(file)}")
    if "entries" in table:
        raise ForkloreError("give 'file' or 'entries', not both")
    columns = _COLUMNS if column is None else _only_text(str(column))
    sheet, dice = read_table(table_path(folder, file), columns)
    text = _text_column(sheet, column)
    entries = {row.line: entry for row in sheet.rows if (entry := _entry(sheet, row, text))}
    if not entries:
        raise ForkloreError(f"{sheet.path} has no rows below its header")
    if not any(entry.keys() - {"on", "weight"} for entry in entries.values()):
        raise ForkloreError(f"{sheet.path}: none of its rows has any text")
    heading = plain(sheet.headings.get("card", ""))
    dice = heading if re.fullmatch(_DICE, heading) else dice
    if dice == UNKNOWN_DICE and not table.keys() & {"roll", "deck"}:
        raise ForkloreError(f'{sheet.path} does not start at 1; say which dice, as in roll = "2d6"')
    if dice and "deck" not in table:
        table.setdefault("roll", dice)
    return table | {"entries": list(entries.values())}, _Origin(sheet.path, list(entries))


def _only_text(column: str) -> dict[str, str]:
    """The chosen column is the text, whatever else its heading might have meant."""
    others = {key: pattern for key, pattern in _COLUMNS.items() if key != "text"}
    return {"chosen": re.escape(plain(column))} | others


def _text_column(sheet: Sheet, chosen: object) -> str | None:
    others = {key: heading for key, heading in sheet.headings.items() if key not in _COLUMNS}
    if chosen is not None:
        if "chosen" not in sheet.headings:
            hint = suggest(str(chosen), sheet.headings.values())
            raise ForkloreError(f"{sheet.path} has no column '{chosen}'{hint}")
        return "chosen"
    if sheet.headings.keys() & {"text", "masculine", "feminine"}:
        return "text"
    if len(others) > 1:
        choices = " or ".join(f'"{heading}"' for heading in others.values())
        raise ForkloreError(f"{sheet.path}: say which column has the text, with column = {choices}")
    if not others and "do" not in sheet.headings:
        raise ForkloreError(f"{sheet.path} needs a column headed 'text'")
    return next(iter(others), None)


def _entry(sheet: Sheet, row: Row, text: str | None) -> dict[str, Any]:
    cells = {column: cell for column, cell in row.cells.items() if cell}
    on = cells.get("card") or " ".join(cells[part] for part in ("rank", "suit") if part in cells)
    given = {"on": on, "text": cells.get(text or "")}
    entry: dict[str, Any] = {key: value for key, value in given.items() if value}
    entry |= {gender: cells[gender] for gender in ("masculine", "feminine") if gender in cells}
    if weight := cells.get("weight"):
        # Spreadsheets show 3 as 3.0 or 3,00. But 3.000 may be three thousand.
        if not (whole := re.fullmatch(r"\+?(\d{1,9})(?:[.,]00?)?", weight)):
            raise sheet.error(row, f"a weight is a plain whole number, not {shown(weight)}")
        entry["weight"] = int(whole[1])
    if success := cells.get("success"):
        if success.casefold() not in _TRUTHS:
            raise sheet.error(row, f"'success' is yes, no or empty, not {shown(success)}")
        entry["success"] = _TRUTHS[success.casefold()]
    if do := cells.get("do"):
        entry["do"] = _script(sheet, row, do)
    return entry


def _script(sheet: Sheet, row: Row, cell: str) -> Any:
    if not cell.startswith(("{", "[")):
        return cell
    # Spreadsheets curl quotes as they are typed.
    straight = cell.replace("“", '"').replace("”", '"')
    for text in (cell, straight):
        try:
            listed = text if text.startswith("[") else f"[{text}]"
            return parse_toml(f"do = {listed}")["do"]
        except TooDeep as error:
            raise sheet.error(row, f"do: {error}") from None
        except ValueError:
            continue
    example = '{ action = "change", counter = "loot", by = 1 }'
    raise sheet.error(row, f"'do' should be written like {example}, not {shown(cell)}")


def placed_in_file(problem: Problem, origins: Origins) -> Problem:
    """A fault in an entry that came from a file, placed at its row."""
    found = _IN_TABLE.fullmatch(problem.place)
    if not found or found[1] not in origins:
        return problem
    key, number, part = found.groups()
    path, lines = origins[key]
    place = f"{path}, row {lines[int(number) - 1]}" if number else str(path)
    cause = f"{part}: {problem.cause}" if part and part != "on" else problem.cause
    where = f" (line {problem.line}, column {problem.column} of the cell)" if problem.offset else ""
    return Problem(f"tables.{key}.file", f"{place}: {cause}{where}")
