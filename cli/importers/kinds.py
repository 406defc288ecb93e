"""The kinds of file that can be imported: how each is known by its content, and what reads it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from forklore.cli.importers.chats import avrae, fantasy_grounds, foundry_text, foundry_world, roll20
from forklore.cli.importers.files.input_file import InputFile
from forklore.cli.importers.rows import Options, Parsed
from forklore.cli.importers.sheets.files import is_workbook, read_csv, read_workbook
from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.spreadsheet import NoHeader

_EVENTS_AS_CSV = re.compile(r"\W*seq\W+step\W+day\W+type\W")
_NUMBER_IN_A_ROW = re.compile(r"[,;\t|]\d+\s*($|[,;\t|])", re.MULTILINE)


class Importer(NamedTuple):
    name: str
    fits: Callable[[InputFile], object]
    read: Callable[[InputFile, Options], Parsed]


def _is_csv(file: InputFile) -> object:
    return file.start and not (file.is_json or file.is_page or _EVENTS_AS_CSV.match(file.start))


IMPORTERS = (
    Importer("workbooks (xlsx, xls, ods)", is_workbook, read_workbook),
    Importer("Avrae's rolls in a Discord export (JSON)", avrae.fits, avrae.read),
    Importer("Roll20's saved chat archive", roll20.fits, roll20.read),
    Importer("Fantasy Grounds' chatlog.html", fantasy_grounds.fits, fantasy_grounds.read),
    Importer("Foundry VTT's exported chat", foundry_text.fits, foundry_text.read),
    Importer("a Foundry world or its messages.db", foundry_world.fits, foundry_world.read),
    Importer("a Foundry world's zip", foundry_world.fits_zip, foundry_world.read_zip),
    Importer("ledgers and sheets of rolls as CSV", _is_csv, read_csv),
)
"""The first that fits reads the file."""

WHAT_IS_READ = f"Forklore reads its own exports; {'; '.join(one.name for one in IMPORTERS)}"


def read(file: InputFile, options: Options) -> Parsed:
    importer = next((one for one in IMPORTERS if one.fits(file)), None)
    if importer is None:
        raise _unreadable(file)
    try:
        parsed = importer.read(file, options)
    except NoHeader as error:
        if _NUMBER_IN_A_ROW.search("\n".join(file.start.split("\n", 5)[:5])):
            raise ForkloreError(f"{error}.\n{WHAT_IS_READ}.") from None
        raise _unreadable(file) from None
    if file.decoded and file.decoded.note:
        parsed.notes.append(
            f"{file.decoded.note} If that is wrong, import it again with --encoding."
        )
    return parsed


def _unreadable(file: InputFile) -> ForkloreError:
    if file.decoded and not file.start:
        return ForkloreError(f"{file.path} is empty")
    if _EVENTS_AS_CSV.match(file.start):
        return ForkloreError(
            f"{file.path} lists a campaign's events for a spreadsheet, which cannot restore it",
            hint="import what `forklore export` writes without --csv",
        )
    if (file.has_keys("_id") or file.has_keys("kind")) and not file.has_keys("results", "range"):
        unpack = ".[]" if file.start.startswith("[") else "."
        return ForkloreError(
            f"{file.path} is JSON, but an import needs one whole object to a line",
            hint=f"`jq -c '{unpack}'` writes it so",
        )
    return ForkloreError(f"{file.path} seems to be {_description(file)}.\n{WHAT_IS_READ}.")


def _description(file: InputFile) -> str:
    if file.path.is_dir():
        return "a folder, but no Foundry world: it has no data/messages"
    if file.has_keys("results", "range"):
        return "a Foundry RollTable, which a scenario reads as a table's `file`"
    if file.is_json:
        return "JSON of some other kind"
    if file.is_page and "var msgdata" in file.text:
        return (
            "the source of Roll20's archive, without its messages; save it as 'Web page, complete'"
        )
    if file.is_page:
        return "a web page or XML, with no chat that Forklore knows"
    if file.decoded:
        return "plain text, and neither a sheet nor a chat log"
    if file.extension == "zip":
        return "a zip file with no Foundry chat in it; unpack it, and name a file"
    if foundry_world.chat_in(file.path.parent) == file.path.parent:
        return "one file of a LevelDB folder; name the folder"
    if file.extension:
        return f"a .{file.extension} file"
    return "not a text file: it has NULs, or other bytes that stand for no letter"
