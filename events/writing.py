"""Writing a text file whole, or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from forklore.events.errors import ForkloreError


@contextmanager
def whole_file(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    """What was at `path` stays until all is written. Line ends are `\\n` on every platform."""
    try:
        if path.exists() and not path.is_file():
            # A pipe or a device, such as /dev/stdout, must not be replaced.
            with path.open("w", encoding=encoding, newline="") as stream:
                yield stream
            return
        target = Path(os.path.realpath(path))
        if target.exists() and not os.access(target, os.W_OK):
            raise ForkloreError(f"{path} is read-only, so nothing was written")
        if target.parent.is_dir() and not os.access(target.parent, os.W_OK):
            raise ForkloreError(f"{path} is in a read-only folder, so nothing was written")
        with _draft_of(target, encoding) as stream:
            yield stream
    except OSError as error:
        raise ForkloreError(f"{path} cannot be written: {error.strerror}") from None


def write_whole(path: Path, text: str) -> None:
    with whole_file(path) as stream:
        stream.write(text)


@contextmanager
def _draft_of(target: Path, encoding: str) -> Iterator[TextIO]:
    draft = target.with_name(f".forklore-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("x", encoding=encoding, newline="") as stream:
            with suppress(OSError):  # a new file has no mode to keep, and some disks keep none
                draft.chmod(target.stat().st_mode)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
