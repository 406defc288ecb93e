"""Zip files, which worlds and workbooks both are."""

import lzma
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from forklore.cli.importers.rows import MAX_IMPORT_BYTES
from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.text import too_large

_DAMAGE = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError, RuntimeError)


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
