"""The one folder that the workbench may read and write."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import blake2b
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from forklore.cli import options
from forklore.events.atomic_write import require_writable, write_whole
from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.text import MAX_FILE_BYTES, read_text

_NOT_IN_NAMES = frozenset('/\\:*?"<>|')
_LONGEST_NAME = 200
_DATABASES = (".db", ".sqlite", ".sqlite3")

_saving = Lock()


class ChangedElsewhere(ForkloreError):
    """The file is not the one that the editor read."""


class Folder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()

    def holds(self, path: Path) -> bool:
        """Once links are followed."""
        return Path(os.path.realpath(path)).is_relative_to(self.path)

    def file(self, name: str) -> Path:
        is_plain = name.isprintable() and _NOT_IN_NAMES.isdisjoint(name)
        if not (is_plain and name.partition(".")[0] and len(name.encode()) <= _LONGEST_NAME):
            raise ForkloreError(
                f"'{name[:60]}' will not do as a file's name; use a short one, "
                'with no dot at its start and none of / \\ : * ? " < > |'
            )
        if not self.holds(path := self.path / name):
            raise ForkloreError(f"{name} leads out of the workbench's folder")
        return path

    def scenario(self, name: str) -> Path:
        if not name.lower().endswith(".toml"):
            raise ForkloreError(f"a scenario's name ends in .toml, and '{name[:60]}' does not")
        return self.file(name)

    def campaign(self, name: str) -> Path:
        return self.file(name if Path(name).suffix.lower() in _DATABASES else f"{name}.db")

    def scenarios(self) -> list[Path]:
        return [path for path in self._files() if path.suffix.lower() == ".toml"]

    def campaigns(self) -> list[Path]:
        return [path for path in self._files() if options.is_campaign(str(path))]

    def unused(self, stem: str, suffix: str) -> str:
        names = chain([f"{stem}{suffix}"], (f"{stem}-{n}{suffix}" for n in count(2)))
        return next(name for name in names if not os.path.lexists(self.path / name))

    def save(self, name: str, text: str, over: str) -> str:
        """`over` is the version that is to be replaced, or empty for none. Gives the new one."""
        path = self.scenario(name)
        if len(text.encode()) > MAX_FILE_BYTES:
            raise ForkloreError("the text is larger than a scenario may be, so it was not saved")
        with _saving:
            if path.exists() and not over:
                raise ForkloreError(f"{name} already exists; choose another name")
            if path.exists() and version(read_text(path)) != over:
                raise ChangedElsewhere(
                    f"{name} was changed elsewhere, so it was left as it is. "
                    "Save yours under another name, or load that one."
                )
            write_whole(path, text.replace("\n", _line_ending(path)))
            return version(read_text(path))

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        require_writable(self.path / "a campaign")
        with TemporaryDirectory(prefix=".forklore-", dir=self.path) as scratch:
            yield Path(scratch)

    def _files(self) -> list[Path]:
        """The latest first."""
        seen = (path for path in self.path.iterdir() if not path.name.startswith("."))
        files = (path for path in seen if self.holds(path) and path.is_file())
        return sorted(files, key=lambda path: -path.stat().st_mtime)


def _line_ending(path: Path) -> str:
    """That of most of the file's lines. A browser gives every text back with \\n."""
    written = path.read_bytes().replace(b"\0", b"") if path.exists() else b""  # UTF-16 too
    endings = Counter(re.findall(rb"\r\n|\r|\n", written))
    return max(endings, key=endings.__getitem__, default=b"\n").decode()


def version(text: str) -> str:
    return blake2b(text.encode(), digest_size=16).hexdigest()
