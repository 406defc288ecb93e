"""The kinds of file that can be imported: how each is known by its content, and what reads it."""

import re
from collections.abc import Callable
from typing import NamedTuple

from forklore.cli.importers.chats import avrae, fantasy_grounds, foundry_text, foundry_world, roll20
from forklore.cli.importers.files.input_file import InputFile
from forklore.cli.importers.rows import Choices, Reading
from forklore.cli.importers.sheets.files import read_csv, read_workbook
from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.spreadsheet import NoHeader
from forklore.scenarios.formats.text import lines_in

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_EVENTS_AS_CSV = re.compile(r"\W*seq\W+step\W+day\W+type\W")
_ROLL20 = re.compile(r"""<div[^<>]{0,300}class=["']message[ "'](?!.{0,98}<%)""")
_NUMBER_IN_A_ROW = re.compile(r"[,;\t|]\d+\s*($|[,;\t|])", re.MULTILINE)


class Importer(NamedTuple):
    """A file `has_ids` if no row of another night can be equal to one of its own."""

    name: str
    fits: Callable[[InputFile], object]
    read: Callable[[InputFile, Choices], Reading]
    has_ids: Callable[[InputFile], bool] = lambda _: True


def _is_workbook(file: InputFile) -> bool:
    parts = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
    is_office = file.head.startswith(_OLD_OFFICE) or not parts.isdisjoint(file.members)
    return is_office and file.extension not in ("doc", "ppt", "odt", "odp")


def _is_foundry(file: InputFile) -> object:
    if file.path.is_dir():
        return foundry_world.chat_in(file.path)
    is_named_so = file.path.suffix.lower() in (".db", ".jsonl")
    is_lines = file.start.startswith("{") and file.first_line.rstrip() != "{"
    if file.is_json:
        is_table = file.has_keys("results", "range")
        return is_lines and not is_table and (is_named_so or file.has_keys("_id"))
    return file.start and not file.is_page and (is_lines or is_named_so)


def _is_csv(file: InputFile) -> object:
    return file.start and not (file.is_json or file.is_page or _EVENTS_AS_CSV.match(file.start))


IMPORTERS = (
    Importer("workbooks (xlsx, xls, ods)", _is_workbook, read_workbook, lambda _: False),
    Importer(
        "Avrae's rolls in a Discord export (JSON)",
        lambda file: (
            not file.has_keys("_id")
            and (file.has_keys("messages", "channel") or file.has_keys("author", "timestamp"))
        ),
        lambda file, choices: avrae.read(file.path, file.text, choices),
    ),
    Importer(
        "Roll20's saved chat archive",
        lambda file: file.is_page and _ROLL20.search(file.text),
        lambda file, choices: roll20.read(file.path, lines_in(file.text), choices),
        lambda file: "data-messageid" in file.text,
    ),
    Importer(
        "Fantasy Grounds' chatlog.html",
        lambda file: (
            file.is_page and (fantasy_grounds.STARTED.search(file.text) or "</font> [" in file.text)
        ),
        lambda file, choices: fantasy_grounds.read(lines_in(file.text), choices),
        lambda _: False,
    ),
    Importer(
        "Foundry VTT's exported chat",
        lambda file: any(
            foundry_text.HEADING.fullmatch(line.strip()) for line in file.start.split("\n", 9)[:9]
        ),
        lambda file, choices: foundry_text.read(file.path, lines_in(file.text), choices),
    ),
    Importer(
        "a Foundry world or its messages.db",
        _is_foundry,
        lambda file, choices: foundry_world.read(
            foundry_world.chat_in(file.path) or file.path, choices
        ),
    ),
    Importer(
        "a Foundry world's zip",
        lambda file: foundry_world.worlds_in(file.members),
        lambda file, choices: foundry_world.read_zip(file.path, choices),
    ),
    Importer("ledgers and sheets of rolls as CSV", _is_csv, read_csv, lambda _: False),
)
"""The first that fits reads the file."""

WHAT_IS_READ = f"Forklore reads its own exports; {'; '.join(one.name for one in IMPORTERS)}"


def read(file: InputFile, choices: Choices) -> Reading:
    importer = next((one for one in IMPORTERS if one.fits(file)), None)
    if importer is None:
        raise _unreadable(file)
    try:
        reading = importer.read(file, choices)
    except NoHeader as error:
        if _NUMBER_IN_A_ROW.search("\n".join(file.start.split("\n", 5)[:5])):
            raise ForkloreError(f"{error}.\n{WHAT_IS_READ}.") from None
        raise _unreadable(file) from None
    reading.has_ids = importer.has_ids(file)
    if file.decoded and file.decoded.note:
        reading.notes.append(
            f"{file.decoded.note} If that is wrong, import it again with --encoding."
        )
    return reading


def _unreadable(file: InputFile) -> ForkloreError:
    if file.decoded and not file.start:
        return ForkloreError(f"{file.path} is empty")
    if _EVENTS_AS_CSV.match(file.start):
        return ForkloreError(
            f"{file.path} lists a campaign's events for a spreadsheet, which cannot restore it; "
            "import what `forklore export` writes without --csv"
        )
    if (file.has_keys("_id") or file.has_keys("kind")) and not file.has_keys("results", "range"):
        unpack = ".[]" if file.start.startswith("[") else "."
        return ForkloreError(
            f"{file.path} is JSON, but an import needs one whole object to a line; "
            f"`jq -c '{unpack}'` writes it so"
        )
    return ForkloreError(f"{file.path} seems to be {_seems(file)}.\n{WHAT_IS_READ}.")


def _seems(file: InputFile) -> str:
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
