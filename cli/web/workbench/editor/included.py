"""The files that a draft reads, by the names that its page calls them."""

import os
from contextlib import suppress
from pathlib import Path

from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.folder import Folder
from forklore.events.errors import ForkloreError
from forklore.scenarios.includes import Included
from forklore.scenarios.sources import BUILT_IN_FOLDER, TO_INCLUDE_FOLDER
from forklore.scenarios.tables import table_files

_MISSING = "missing"


def files_of(folder: Folder, draft: Draft) -> dict[str, Path]:
    """The folder's own come first. One that is missing or unreadable counts, since it may be mended."""
    asked: list[Path] = []

    def guard(path: Path) -> bool:
        asked.append(path)
        return folder.holds(path)

    built_in: list[Path] = []
    with suppress(ForkloreError):
        included = Included(folder.path / Path(draft.name).name, draft.text, guard)
        asked += table_files(included.data, folder.path)
        sources = reversed(included.sources[:-1])
        built_in = [one.path for one in sources if _is_built_in(one.path)]
    own = [path for path in asked if str(path).isprintable() and folder.holds(path)]
    return {name_of(folder, path): path for path in (*own, *built_in)}


def name_of(folder: Folder, path: Path) -> str:
    if not _is_built_in(path):
        return Path(os.path.relpath(path, folder.path)).as_posix()
    home = TO_INCLUDE_FOLDER if path.is_relative_to(TO_INCLUDE_FOLDER) else BUILT_IN_FOLDER
    return f"the built-in {path.relative_to(home).as_posix().removesuffix('.toml')}"


def stamp(folder: Folder, name: str) -> str:
    """It changes whenever one of the folder's files does."""
    with suppress(OSError, ValueError):
        if folder.holds(path := folder.path / name):
            status = path.stat()
            return f"{status.st_mtime_ns} {status.st_size}"
    return _MISSING


def listed(folder: Folder, files: dict[str, Path]) -> list[dict[str, str]]:
    """A built-in never changes, so it has no stamp."""
    return [
        {"name": name, "stamp": "" if _is_built_in(path) else stamp(folder, name)}
        for name, path in files.items()
    ]


def _is_built_in(path: Path) -> bool:
    return path.is_relative_to(BUILT_IN_FOLDER)
