"""The file being imported, with cached views of it: as bytes, text, a zip or a workbook."""

import lzma
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

import filetype

from forklore.cli.importers.rows import MAX_IMPORT_BYTES
from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.containers import Grid, read_in_child, workbook
from forklore.scenarios.formats.text import Decoded, NotText, Undecodable, decode, opened, too_large

_START = 1 << 16
_ZIP, _PADDING = b"PK\x03\x04", bytes(8)
_DAMAGE = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, RuntimeError)


class InputFile:
    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        self.encoding = encoding
        self.stores: dict[str, list[str]] = {}
        """The values of a world's LevelDB folders, by name, once a child process has read them."""

    @cached_property
    def head(self) -> bytes:
        if self.path.is_dir():
            return b""
        with opened(self.path, MAX_IMPORT_BYTES) as stream:
            return stream.read(_START)

    @cached_property
    def extension(self) -> str:
        """The extension that its first bytes suggest, if any."""
        return str(filetype.guess_extension(self.head) or "") if self.head else ""

    @cached_property
    def members(self) -> list[str]:
        """The names in it, if it is a zip file."""
        if not self.head.startswith(_ZIP):
            return []
        with opened_zip(self.path) as archive:
            return archive.namelist()

    @cached_property
    def decoded(self) -> Decoded | None:
        # A world's zip or a video may be huge, and to try it as text is to read all of it.
        if self.path.is_dir() or self.head.startswith(_ZIP) or _PADDING in self.head:
            return None
        try:
            return decode(self.path, MAX_IMPORT_BYTES, self.encoding)
        except NotText:
            return None
        except Undecodable as error:
            raise Undecodable(f"{error}, or name its encoding with --encoding") from None

    @property
    def text(self) -> str:
        return self.decoded.text if self.decoded else ""

    @cached_property
    def start(self) -> str:
        return self.text.lstrip()[:_START]

    @cached_property
    def first_line(self) -> str:
        return self.start.partition("\n")[0]

    @property
    def is_json(self) -> bool:
        return bool(re.match(r'\{\s*["}]|\[\s*[{\]]', self.start))

    @property
    def is_page(self) -> bool:
        return self.start.startswith("<")

    def has_keys(self, *keys: str) -> bool:
        return self.is_json and all(f'"{key}"' in self.start for key in keys)

    @cached_property
    def grids(self) -> dict[str, Grid]:
        """A workbook's sheets, by name."""
        if self.members:
            with opened_zip(self.path) as archive:
                require_small(self.path, archive.infolist())
                if damaged := archive.testzip():  # as is one that unpacks to more than it declares
                    raise ForkloreError(f"{self.path} is damaged, in {damaged}")
        return read_in_child(workbook, self.path, MAX_IMPORT_BYTES)


@contextmanager
def opened_zip(file: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(file) as archive:
            yield archive
    except ForkloreError:
        raise
    except _DAMAGE as error:
        raise ForkloreError(f"{file} is a zip file that cannot be unpacked: {error}") from None


def require_small(file: Path, members: Iterable[ZipInfo]) -> None:
    """`zipfile` reads no more of a member than it declares."""
    if sum(member.file_size for member in members) > MAX_IMPORT_BYTES:
        raise too_large(file, MAX_IMPORT_BYTES, "unpacks to more")
