"""Users' files as text, however they were saved."""

import codecs
import re
from pathlib import Path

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
    """UTF-8, UTF-16 or Windows-1252, with or without a BOM. Line ends become `\\n`."""
    try:
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except FileNotFoundError:
        raise ForkloreError(f"{path}: no such file") from None
    except OSError as error:
        raise ForkloreError(f"{path}: {error.strerror}") from None
    if raw.startswith(SQLITE_MAGIC):
        raise ForkloreError(f"{path} is a database, where a text file is needed")
    if len(raw) > limit:
        raise ForkloreError(f"{path} is larger than the limit of {limit // 1000**2:,} MB")
    try:
        text = _decode(raw)
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise ForkloreError(f"{path} is not a text file; save it as plain text (UTF-8)")
    return re.sub(r"\r+\n?", "\n", text.lstrip("\ufeff").rstrip("\x1a"))


def _decode(raw: bytes) -> str:
    for mark, encoding in _MARKS.items():
        if raw.startswith(mark):
            return raw.decode(encoding)
    if b"\0" in raw[:2]:
        return raw.decode("utf-16-be" if raw[0] == 0 else "utf-16-le")
    try:
        return raw.decode("utf-8")
    except UnicodeDecodeError:
        return raw.removeprefix(codecs.BOM_UTF8).decode("cp1252")
