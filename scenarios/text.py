"""Users' files as text, however they were saved."""

import codecs
import io
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from forklore.events.errors import ForkloreError
from forklore.events.file import SQLITE_MAGIC

MAX_FILE_BYTES = 10 * 1000 * 1000

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    return "".join(read_lines(path, limit))


def read_lines(path: Path, limit: int = MAX_FILE_BYTES) -> Iterator[str]:
    """UTF-8, UTF-16 or Windows-1252, with or without a BOM. Line ends become `\\n`."""
    not_text = ForkloreError(f"{path} is not a text file; save it as plain text (UTF-8)")
    try:
        with path.open("rb") as raw:
            encoding = _encoding(path, raw, limit)
            ended_in_return = False
            for line in io.TextIOWrapper(raw, encoding, newline=""):
                if "\0" in line:
                    raise not_text
                # A careless conversion leaves \r\r\n, which is one line end.
                if not (ended_in_return and line == "\r\n"):
                    text = line.lstrip("\ufeff").rstrip("\x1a")
                    yield text.rstrip("\r\n") + "\n" * text.endswith(("\r", "\n"))
                ended_in_return = line.endswith("\r")
    except FileNotFoundError:
        raise ForkloreError(f"{path}: no such file") from None
    except OSError as error:
        raise ForkloreError(f"{path}: {error.strerror or 'it is no ordinary file'}") from None
    except UnicodeError:
        raise not_text from None


def _encoding(path: Path, raw: BinaryIO, limit: int) -> str:
    """Leaves the file where its text begins."""
    start = raw.read(len(SQLITE_MAGIC))
    if start == SQLITE_MAGIC:
        raise ForkloreError(f"{path} is a database, where a text file is needed")
    if raw.seek(0, io.SEEK_END) > limit:
        size = f"{limit // 1000**3} GB" if limit >= 1000**3 else f"{limit // 1000**2} MB"
        raise ForkloreError(f"{path} is larger than the limit of {size}")
    begin = raw.seek(len(codecs.BOM_UTF8) if start.startswith(codecs.BOM_UTF8) else 0)
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    if b"\0" in start[:2]:
        return "utf-16-be" if start[0] == 0 else "utf-16-le"
    try:
        deque(codecs.iterdecode(iter(lambda: raw.read(1 << 20), b""), "utf-8"), maxlen=0)
    except UnicodeDecodeError:
        return "cp1252"
    finally:
        raw.seek(begin)
    return "utf-8"
