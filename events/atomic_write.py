"""Writing a file whole, or not at all."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TextIO

from forklore.events.errors import ForkloreError

_DESCRIPTOR_FOLDERS = (Path("/dev/fd"), Path("/proc/self/fd"))


class Replacement:
    """A `draft` that is to take the place of a file. If `path` is a link, that is its `target`."""

    def __init__(self, path: Path) -> None:
        require_writable(path)
        self.path = path
        self.target = Path(os.path.realpath(path))
        self.draft = self.target.with_name(f".forklore-{os.urandom(8).hex()}.tmp")

    def keep_mode(self) -> None:
        """Call it before the draft holds anything, since the old file may be private."""
        with suppress(OSError):  # a new file has no mode to keep, and some disks keep none
            self.draft.chmod(self.target.stat().st_mode)

    def finish(self) -> None:
        self.draft.replace(self.target)

    def close(self) -> None:
        self.draft.unlink(missing_ok=True)


@contextmanager
def whole_file(path: Path, encoding: str = "utf-8", append: bool = False) -> Iterator[TextIO]:
    """What was at `path` stays until all is written. Line ends are `\\n` on every platform.

    A stream, such as /dev/stdout, is never replaced, and is added to.
    """
    try:
        adds = append or is_stream(path)
        with (_end_of if adds else _draft_of)(path, encoding) as stream:
            yield stream
    except OSError as error:
        raise unwritable(path, error) from None


def write_whole(path: Path, text: str, append: bool = False) -> None:
    with whole_file(path, append=append) as stream:
        stream.write(text)


def require_writable(path: Path) -> None:
    target = Path(os.path.realpath(path))
    if path.is_dir():
        raise ForkloreError(f"{path} is a folder; name a file in it")
    if is_stream(path):
        raise ForkloreError(f"{path} is a pipe, a device or this command's output; name a file")
    if not target.parent.is_dir():
        folder = target.parent if path.is_symlink() else path.parent
        raise ForkloreError(f"{path}: the folder {folder} does not exist")
    if target.exists() and not os.access(target, os.W_OK):
        raise ForkloreError(f"{path} is read-only, so nothing was written")
    if not os.access(target.parent, os.W_OK):
        raise ForkloreError(f"{path} is in a read-only folder, so nothing was written")


def is_stream(path: Path) -> bool:
    """A pipe, a device, or a file that the shell has opened for this process."""
    return _descriptor(path) is not None if path.is_file() else path.exists() and not path.is_dir()


def unwritable(path: Path, error: OSError) -> ForkloreError:
    return ForkloreError(f"{path} cannot be written: {error.strerror}")


def _descriptor(path: Path) -> int | None:
    if not path.is_file():
        return None
    if path.parent in _DESCRIPTOR_FOLDERS:
        return int(path.name)
    for descriptor in (1, 2):
        with suppress(OSError):  # it may be closed
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _end_of(path: Path, encoding: str) -> TextIO:
    sys.stdout.flush()  # what was printed first comes first
    descriptor = _descriptor(path)
    if descriptor is None:
        return path.open("a", encoding=encoding, newline="")
    # Opened anew, it would have a position of its own, and later printing would overwrite this.
    return os.fdopen(os.dup(descriptor), "a", encoding=encoding, newline="")


@contextmanager
def _draft_of(path: Path, encoding: str) -> Iterator[TextIO]:
    with closing(Replacement(path)) as replacement:
        with replacement.draft.open("x", encoding=encoding, newline="") as stream:
            replacement.keep_mode()
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        replacement.finish()
