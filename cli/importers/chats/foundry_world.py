"""Where a Foundry VTT world keeps its chat: `data/messages` from version 11, and before, `messages.db`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from shutil import copyfile
from tempfile import TemporaryDirectory

from forklore.cli.importers.chats import foundry
from forklore.cli.importers.files.input_file import InputFile, opened_zip, require_small
from forklore.cli.importers.files.leveldb import RECORDS, live_files, record_files
from forklore.cli.importers.rows import MAX_IMPORT_BYTES, Options, Parsed
from forklore.events.errors import ForkloreError
from forklore.events.json_text import from_json
from forklore.scenarios.formats.containers import leveldb, read_in_child
from forklore.scenarios.formats.text import lines_in, read_lines, too_large


def chat_in(folder: Path) -> Path | None:
    """The chat's LevelDB folder or file, given a world, its `data`, or that folder itself."""
    stores = (folder / "data/messages", folder / "messages", folder)
    journals = (folder / "data/messages.db", folder / "messages.db")
    return next(filter(record_files, stores), None) or next(filter(Path.is_file, journals), None)


def _worlds_in(names: Iterable[str]) -> set[PurePosixPath]:
    """The folders of an archive that hold a chat."""
    paths = (_path(name) for name in names if "__MACOSX" not in name)
    return {
        path.parent if path.name == "messages.db" else path.parent.parent
        for path in paths
        if path.name == "messages.db" or (path.parent.name == "messages" and path.suffix in RECORDS)
    }


def fits(file: InputFile) -> object:
    if file.path.is_dir():
        return chat_in(file.path)
    is_named_so = file.path.suffix.lower() in (".db", ".jsonl")
    is_lines = file.start.startswith("{") and file.first_line.rstrip() != "{"
    if file.is_json:
        is_table = file.has_keys("results", "range")
        return is_lines and not is_table and (is_named_so or file.has_keys("_id"))
    return file.start and not file.is_page and (is_lines or is_named_so)


def fits_zip(file: InputFile) -> object:
    return _worlds_in(file.members)


def read(file: InputFile, options: Options) -> Parsed:
    return _read_chat(file, chat_in(file.path) or file.path, options)


def _read_chat(file: InputFile, chat: Path, options: Options) -> Parsed:
    parsed = Parsed("foundry", "message" if chat.is_dir() else "row")
    lines: Iterable[str]
    if chat.is_dir():
        lines = _values(file, chat, "messages")
        if chat.with_name("messages.db").is_file():
            parsed.notes.append(
                "The messages.db beside 'messages' is stale, from before Foundry 11, and was not read."
            )
    else:
        lines = lines_in(file.text) if chat == file.path else read_lines(chat, MAX_IMPORT_BYTES)
        if record_files(chat.with_name("messages")):
            parsed.notes.append(
                f"{chat.name} is stale: Foundry 11 and later keep the chat in the folder 'messages' "
                "beside it. Import the world's folder for the rest."
            )
    return foundry.read(lines, parsed, options, _users(file, chat.parent))


def read_zip(file: InputFile, options: Options) -> Parsed:
    """Only the chat and the users are unpacked, so a world's maps do not count towards the limit."""
    with opened_zip(file.path) as archive, _scratch_for(file.path) as scratch:
        world, *others = sorted(_worlds_in(file.members))
        if others:
            raise ForkloreError(
                f"{file.path} holds several worlds; unpack it, and name one's folder"
            )
        folders = (world / "messages", world / "users")
        journals = (world / "messages.db", world / "users.db")
        members = [
            member
            for member in archive.infolist()
            if (path := _path(member.filename)) in journals
            or (path.parent in folders and path.name.endswith((*RECORDS, "CURRENT")))
            or (path.parent in folders and path.name.startswith("MANIFEST-"))
        ]
        require_small(file.path, members)
        for member in members:
            member.filename = str(_path(member.filename).relative_to(world))
            archive.extract(member, scratch)
        return _read_chat(file, chat_in(scratch) or scratch / "messages.db", options)


@contextmanager
def _scratch_for(original: Path) -> Iterator[Path]:
    """A temporary folder, which errors call by the name of the user's own file."""
    with TemporaryDirectory() as scratch:
        try:
            yield Path(scratch)
        except ForkloreError as error:
            raise ForkloreError(str(error).replace(scratch, str(original))) from None


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/"))


def _values(file: InputFile, store: Path, kind: str) -> list[str]:
    if kind not in file.stores:
        file.stores[kind] = [*_read_store(store, f"!{kind}!".encode())]
    return file.stores[kind]


def _read_store(store: Path, prefix: bytes) -> Iterator[str]:
    sizes = {file.name: file.stat().st_size for file in live_files(store, MAX_IMPORT_BYTES)}
    if sum(sizes.values()) > MAX_IMPORT_BYTES:
        raise too_large(store, MAX_IMPORT_BYTES)
    with _scratch_for(store) as scratch:  # the library reads every file of a folder
        for name in sizes:
            copyfile(store / name, scratch / name)
        values, files = read_in_child(leveldb, scratch, MAX_IMPORT_BYTES)
    # The library passes over a file that it cannot read, which would also undo its deletions.
    for name in sorted(name for name, size in sizes.items() if size and name not in files):
        raise ForkloreError(f"{store / name} is damaged; close the world, and copy it again")
    return (
        value.decode(errors="replace") for key, value in values.items() if key.startswith(prefix)
    )


def _users(file: InputFile, data: Path) -> dict[str, str]:
    """Users' names, by id."""
    store, journal = data / "users", data / "users.db"
    lines: Iterable[str] = ()
    if record_files(store):
        lines = _values(file, store, "users")
    elif journal.is_file():
        lines = read_lines(journal)
    names = {}
    for line in lines:
        with suppress(ValueError, KeyError, TypeError):
            user = from_json(line)
            names[str(user["_id"])] = str(user["name"])
    return names
