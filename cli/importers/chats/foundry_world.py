"""Where a Foundry VTT world keeps its chat: `data/messages` from version 11, and before, `messages.db`."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from shutil import copyfile
from tempfile import TemporaryDirectory

from forklore.cli.importers.chats import foundry
from forklore.cli.importers.files.archives import opened_zip, require_small
from forklore.cli.importers.files.containers import leveldb, read_apart
from forklore.cli.importers.files.leveldb import RECORDS, live_files, record_files
from forklore.cli.importers.rows import MAX_IMPORT_BYTES, Choices, Reading
from forklore.events.errors import ForkloreError
from forklore.events.json_text import from_json
from forklore.scenarios.formats.text import read_lines, too_large


def chat_in(folder: Path) -> Path | None:
    """Given a world, its `data`, or the store itself."""
    stores = (folder / "data/messages", folder / "messages", folder)
    journals = (folder / "data/messages.db", folder / "messages.db")
    return next(filter(record_files, stores), None) or next(filter(Path.is_file, journals), None)


def worlds_in(names: Iterable[str]) -> set[PurePosixPath]:
    """The folders of an archive that hold a chat."""
    paths = (_path(name) for name in names if "__MACOSX" not in name)
    return {
        path.parent if path.name == "messages.db" else path.parent.parent
        for path in paths
        if path.name == "messages.db" or (path.parent.name == "messages" and path.suffix in RECORDS)
    }


def read(chat: Path, choices: Choices) -> Reading:
    reading = Reading("foundry", "message" if chat.is_dir() else "row")
    if chat.is_dir():
        lines = _values(chat, b"!messages!")
        if chat.with_name("messages.db").is_file():
            reading.notes.append(
                "The messages.db beside 'messages' is stale, from before Foundry 11, and was not read."
            )
    else:
        lines = read_lines(chat, MAX_IMPORT_BYTES)
        if record_files(chat.with_name("messages")):
            reading.notes.append(
                f"{chat.name} is stale: Foundry 11 and later keep the chat in the folder 'messages' "
                "beside it. Import the world's folder for the rest."
            )
    return foundry.read(lines, reading, choices, _users(chat.parent))


def read_zip(file: Path, choices: Choices) -> Reading:
    """Only the chat and the users are unpacked, so a world's maps do not count towards the limit."""
    with opened_zip(file) as archive, TemporaryDirectory() as scratch:
        world, *others = sorted(worlds_in(archive.namelist()))
        if others:
            raise ForkloreError(f"{file} holds several worlds; unpack it, and name one's folder")
        folders = (world / "messages", world / "users")
        journals = (world / "messages.db", world / "users.db")
        members = [
            member
            for member in archive.infolist()
            if (path := _path(member.filename)) in journals
            or (path.parent in folders and path.name.endswith((*RECORDS, "CURRENT")))
            or (path.parent in folders and path.name.startswith("MANIFEST-"))
        ]
        require_small(file, members)
        for member in members:
            member.filename = str(_path(member.filename).relative_to(world))
            archive.extract(member, scratch)
        try:
            return read(chat_in(Path(scratch)) or Path(scratch, "messages.db"), choices)
        except ForkloreError as error:
            raise ForkloreError(str(error).replace(scratch, str(file))) from None


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/"))


def _values(store: Path, prefix: bytes) -> Iterator[str]:
    sizes = {file.name: file.stat().st_size for file in live_files(store, MAX_IMPORT_BYTES)}
    if sum(sizes.values()) > MAX_IMPORT_BYTES:
        raise too_large(store, MAX_IMPORT_BYTES)
    with TemporaryDirectory() as scratch:  # the library reads every file of a folder
        for name in sizes:
            copyfile(store / name, Path(scratch, name))
        try:
            values, files = read_apart(leveldb, Path(scratch), MAX_IMPORT_BYTES)
        except ForkloreError as error:
            raise ForkloreError(str(error).replace(scratch, str(store))) from None
    # The library passes over a file that it cannot read, which would also undo its deletions.
    for name in sorted(name for name, size in sizes.items() if size and name not in files):
        raise ForkloreError(f"{store / name} is damaged; close the world, and copy it again")
    return (
        value.decode(errors="replace") for key, value in values.items() if key.startswith(prefix)
    )


def _users(data: Path) -> dict[str, str]:
    """Their names, by their ids."""
    store, journal = data / "users", data / "users.db"
    lines: Iterable[str] = ()
    if record_files(store):
        lines = _values(store, b"!users!")
    elif journal.is_file():
        lines = read_lines(journal)
    names = {}
    for line in lines:
        with suppress(ValueError, KeyError, TypeError):
            user = from_json(line)
            names[str(user["_id"])] = str(user["name"])
    return names
