"""The sheets of a CSV file, or of a workbook."""

from collections import defaultdict
from functools import partial
from pathlib import Path

from forklore.cli.importers.files.input_file import InputFile
from forklore.cli.importers.merge.overlap import copy_among, values_of
from forklore.cli.importers.rows import Options, Parsed
from forklore.cli.importers.sheets import bare_faces, columns, ledger, rolls
from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.containers import Grid
from forklore.scenarios.formats.spreadsheet import (
    NoHeader,
    Row,
    Sheet,
    lines_of_grid,
    read_lines_of_cells,
    read_sheet,
    sheet_in,
)
from forklore.sim.systems.blocks.basics import imported

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_NAME_ONE = "name one, as in --map total=Result"
_ONCE = {"total", "roll", "natural", "die", "dice", "arguments"}
"""What a merged cell must not repeat, since it would make one roll several."""


def read_csv(file: InputFile, options: Options) -> Parsed:
    path = file.path
    try:
        sheet = columns.named(partial(read_sheet, path, file.text), options.columns)
        if not (columns.has_rolls(sheet) or "action" in sheet.headings):
            raise columns.NoColumn(
                f"{path} has neither a column of actions nor one of totals, among: "
                f"{', '.join(sheet.headings.values())[:200]}; {_NAME_ONE}"
            )
    except (NoHeader, columns.NoColumn):
        if bare := bare_faces.sheet_of(path, read_lines_of_cells(path, file.text), options):
            return rolls.read(path, {"": bare}, options)
        raise
    return (
        rolls.read(path, {"": sheet}, options) if columns.has_rolls(sheet) else ledger.read(sheet)
    )


def is_workbook(file: InputFile) -> bool:
    parts = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
    is_office = file.head.startswith(_OLD_OFFICE) or not parts.isdisjoint(file.members)
    return is_office and file.extension not in ("doc", "ppt", "odt", "odp")


def read_workbook(file: InputFile, options: Options) -> Parsed:
    """Every visible sheet of rolls, each with its own header. Failing any, its one ledger."""
    path, sheets = file.path, {}
    shown = {name: grid for name, grid in file.grids.items() if not grid.is_hidden}
    for name, grid in shown.items():
        try:
            sheets[name] = _sheet(path, grid, options)
        except (NoHeader, columns.NoColumn):
            continue
        except ForkloreError as error:
            raise ForkloreError(f"{error} (in the sheet '{name}')") from None
    used = {name: sheet for name, sheet in sheets.items() if columns.has_rolls(sheet)}
    # A summary has totals too, but says neither who rolled nor what came up.
    details = {"actor", "player", "natural", "roll", "die"}
    used = {name: sheet for name, sheet in used.items() if details & sheet.headings.keys()} or used
    ledgers = {name: sheet for name, sheet in sheets.items() if "action" in sheet.headings}
    if not (used or ledgers):
        bare = {
            n: bare_faces.sheet_of(path, lines_of_grid(g.rows), options) for n, g in shown.items()
        }
        used = {name: sheet for name, sheet in bare.items() if sheet}
    hidden = ", ".join(name for name in file.grids if name not in shown)
    if used:
        parsed = rolls.read(path, used, options)
        _require_no_copy(path, parsed)
    elif len(used := ledgers) == 1:
        parsed = ledger.read(*ledgers.values())
    elif ledgers:
        raise ForkloreError(
            f"{path} has several ledgers; save each as CSV, and import them in order"
        )
    else:
        unhide = f", or unhide one of: {hidden}" * bool(hidden)
        raise ForkloreError(
            f"{path} has no sheet with a column of actions or of totals; {_NAME_ONE}{unhide}"
        )
    if unread := [name for name in shown if name not in used]:
        parsed.notes.append(f"These sheets were not read: {', '.join(unread)}.")
    if hidden:
        parsed.notes.append(f"These sheets are hidden, and so were not read: {hidden}.")
    return parsed


def _require_no_copy(path: Path, parsed: Parsed) -> None:
    sheets = defaultdict(list)
    for row in parsed.rows:
        if row.action == imported.ACTION:
            sheets[row.place.sheet].append(
                values_of(row.arguments, ("who", "purpose", "total", "faces"))
            )
    if len(sheets) > 1 and (names := copy_among(sheets)):
        raise ForkloreError(
            f"{path}: the sheets '{names[0]}' and '{names[1]}' have the same rolls, which would count "
            "twice; hide one of them, or delete it"
        )


def _sheet(path: Path, grid: Grid, options: Options) -> Sheet:
    """A cell that is merged down several rows counts for each of them."""
    sheet = columns.named(partial(sheet_in, path, grid.rows), options.columns)
    if not grid.merged:
        return sheet
    filled = columns.named(partial(sheet_in, path, grid.filled()), options.columns)
    shared = {row.line: row.cells for row in filled.rows}

    def with_shared(row: Row) -> Row:
        cells = shared.get(row.line, {})
        return row._replace(
            cells={at: own if at in _ONCE else cells.get(at, own) for at, own in row.cells.items()}
        )

    return sheet._replace(rows=map(with_shared, sheet.rows))
