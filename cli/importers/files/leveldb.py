"""Which of a LevelDB folder's files are in use. Others are left over, and hold deleted records.

The libraries that read this themselves have no wheels for some of our Pythons or platforms.
"""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.text import too_large

RECORDS = (".ldb", ".sst", ".log")

_BLOCK, _HEADER = 32_768, 7
_WHOLE, _LAST = 1, 4
_LOG, _DELETED, _ADDED, _EARLIER_LOG = 2, 6, 7, 9
_FIELDS = {1: "s", 2: "n", 3: "n", 4: "n", 5: "ns", 6: "nn", 7: "nnnss", 9: "n"}
"""What follows each tag of an edit: numbers and strings."""


def record_files(store: Path) -> list[Path]:
    files = (file for file in store.glob("[0-9]" * 6 + "*") if file.suffix in RECORDS)
    return sorted(file for file in files if file.stem.isdecimal() and file.is_file())


def live_files(store: Path, limit: int) -> list[Path]:
    files = record_files(store)
    if len(files) == 1 and not (store / "CURRENT").exists():
        return files
    tables: set[tuple[int, ...]] = set()
    logs = {_LOG: 0, _EARLIER_LOG: 0}
    try:
        for tag, numbers in _edits(_manifest(store, limit)):
            if tag == _ADDED:
                tables.add(numbers[:2])  # its level and its number
            elif tag == _DELETED:
                tables.discard(numbers)
            elif tag in logs:
                logs[tag] = numbers[0]
    except (OSError, LookupError, ValueError):
        raise ForkloreError(
            f"{store} has no sound CURRENT and MANIFEST, which say what was deleted; "
            "close the world, and copy the whole folder again"
        ) from None
    listed = {number for _, number in tables}
    live = [file for file in files if file.suffix != ".log" and int(file.stem) in listed]
    for number in sorted(listed - {int(file.stem) for file in live}):
        raise ForkloreError(f"{store} lacks {number:06}.ldb; close the world, and copy it again")
    recent = (file for file in files if file.suffix == ".log")
    return live + [f for f in recent if int(f.stem) >= logs[_LOG] or int(f.stem) in logs.values()]


def _manifest(store: Path, limit: int) -> bytes:
    with (store / "CURRENT").open(encoding="ascii") as current:
        name = current.read(64).strip()
    if not re.fullmatch(r"MANIFEST-\d+", name):
        raise ValueError(name)
    if (store / name).stat().st_size > limit:
        raise too_large(store / name, limit)
    return (store / name).read_bytes()


def _edits(manifest: bytes) -> Iterator[tuple[int, tuple[int, ...]]]:
    """Each field's tag, and the numbers in it."""
    if not (records := list(_records(manifest))):
        raise ValueError("empty")
    for record in records:
        stream = BytesIO(record)
        while stream.tell() < len(record):
            tag, numbers = _number(stream), []
            for kind in _FIELDS[tag]:
                numbers.append(_number(stream))
                if kind == "s":
                    stream.read(min(numbers.pop(), len(record)))
            yield tag, tuple(numbers)


def _records(log: bytes) -> Iterator[bytes]:
    """A record is split where it would cross a block."""
    record = b""
    for start in range(0, len(log), _BLOCK):
        block = BytesIO(log[start : start + _BLOCK])
        while len(header := block.read(_HEADER)) == _HEADER:
            size = int.from_bytes(header[4:6], "little")
            if len(part := block.read(size)) < size:
                raise ValueError("cut short")
            record += part
            if header[6] in (_WHOLE, _LAST):
                yield record
                record = b""


def _number(stream: BytesIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = stream.read(1)[0]
        number |= (byte & 127) << shift
        if byte < 128:
            return number
    raise ValueError("too long")
