"""Reading a user's file as text, whatever its encoding and line ends."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from typing import BinaryIO, NamedTuple

from forklore.events.databases import is_sqlite
from forklore.events.errors import ForkloreError
from forklore.sim.engine.config.problems import ScenarioWarning

MAX_FILE_BYTES = 10 * 1000 * 1000

_OF_SCENARIOS = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1251")
"""With more to choose from, a Windows-1252 file with one accent may be taken for another."""

_ACCENTED = re.compile(r"\w{0,20}[^\0-\x7f]\w{0,20}")


class NotText(ForkloreError):
    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is not a text file; save it as plain text (UTF-8)")


class Undecodable(ForkloreError):
    """A line has bytes that stand for no letter."""


class Decoded(NamedTuple):
    """`note` says which encoding was taken, unless it is UTF-8 or was given."""

    text: str
    note: str = ""


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    """It warns of an encoding other than UTF-8."""
    text, note = decode(path, limit, among=_OF_SCENARIOS)
    if note:
        warnings.warn(f"{note} If that is wrong, save it as UTF-8.", ScenarioWarning, stacklevel=2)
    return text


def read_lines(path: Path, limit: int = MAX_FILE_BYTES) -> Iterator[str]:
    return lines_in(read_text(path, limit))


def lines_in(text: str) -> Iterator[str]:
    """One at a time, since a list of millions would take far more room than the text."""
    return (line[0] for line in re.finditer(r".*\n|.+", text))


def decode(
    path: Path,
    limit: int = MAX_FILE_BYTES,
    encoding: str | None = None,
    among: tuple[str, ...] | None = None,
) -> Decoded:
    """Line ends become `\\n`."""
    with opened(path, limit) as stream:
        raw = stream.read()
    taken = encoding or _encoding(raw, among)
    try:
        text = raw.decode(taken)
    except UnicodeDecodeError as error:
        if b"\0" in raw and not encoding:
            raise NotText(path) from None
        line = error.object[: error.start].decode(taken, "replace").count("\n") + 1
        raise Undecodable(
            f"{path}, line {line}: the byte {error.object[error.start]:#x} is no letter in {taken}; "
            "retype it, or save the file as UTF-8"
        ) from None
    except (LookupError, ValueError):
        raise ForkloreError(f"'{taken}' is no encoding; name one such as windows-1251") from None
    if "\0" in text:
        raise NotText(path)
    text = plain_lines(text)
    if encoding or taken.lower() in ("utf-8", "utf-8-sig"):
        return Decoded(text)
    sample = _ACCENTED.search(text)
    gives = f", which gives {sample[0]!r}" if sample else ""
    return Decoded(text, f"{path} is not UTF-8, and was read as {taken}{gives}.")


def plain_lines(text: str) -> str:
    """Files that were joined have a BOM each, and a careless conversion leaves two returns."""
    return re.sub(r"\r\r?\n|\r", "\n", text.replace("\ufeff", "").rstrip("\x1a"))


def _encoding(raw: bytes, among: tuple[str, ...] | None) -> str:
    """No detector sees that a file is UTF-8 but for a stray byte. Each garbles all of it."""
    as_utf8 = raw.decode(errors="replace")
    stray = as_utf8.count("\ufffd")
    accents = len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) - stray
    if accents >= stray and b"\0" not in raw:
        return "UTF-8"
    import chardet  # few files need it, and it is slow to load

    era = chardet.EncodingEra.MODERN_WEB
    found = chardet.detect(
        raw,
        encoding_era=era,
        include_encodings=among,
        prefer_superset=True,
        max_bytes=len(raw) + 1,
    )
    return found["encoding"] or "UTF-8"


@contextmanager
def opened(path: Path, limit: int) -> Iterator[BinaryIO]:
    """What goes wrong in reading it is told in a user's words."""
    try:
        _require_file(path, limit)
        with path.open("rb") as stream:
            yield stream
    except FileNotFoundError:
        raise ForkloreError(f"{path}: no such file") from None
    except OSError as error:
        raise ForkloreError(f"{path}: {error.strerror}") from None


def _require_file(path: Path, limit: int) -> None:
    """Before it is opened, since a pipe may wait for ever, and a database would lose its locks."""
    about = path.stat()
    if S_ISDIR(about.st_mode):
        raise ForkloreError(f"{path} is a folder; name a file in it")
    if not S_ISREG(about.st_mode):
        raise ForkloreError(f"{path} is a pipe or a device; save its text to a file, and name that")
    if is_sqlite(path):
        raise ForkloreError(f"{path} is a database, where a text file is needed")
    if about.st_size > limit:
        raise too_large(path, limit)


def too_large(path: Path, limit: int, exceeds: str = "is larger") -> ForkloreError:
    most = f"{limit // 1000**3} GB" if limit >= 1000**3 else f"{limit // 1000**2} MB"
    return ForkloreError(f"{path} {exceeds} than the limit of {most}")
