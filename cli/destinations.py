"""Where a command may write: never over what it reads, nor over anything that cannot be made again."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import TypeAlias

from forklore.cli import options
from forklore.events.atomic_write import is_stream, require_writable
from forklore.events.errors import ForkloreError

_PRECIOUS = (".toml", ".py", ".baseline.json")

Inputs: TypeAlias = Callable[[], list[Path]]


def inputs(*sources: str | None, set: list[str] | None = None) -> Inputs:
    """The files that a command reads. Finding them parses its scenarios, so it waits for an output."""
    return cache(partial(_files_read, sources, set))


def _files_read(sources: tuple[str | None, ...], set: list[str] | None) -> list[Path]:
    from forklore.scenarios.files import files_of
    from forklore.scenarios.includes import files_brought_in
    from forklore.sim.systems.plugins import rule_files

    settings = options.typed_settings(set)
    files = [*rule_files(), *files_brought_in(settings)]
    for name in filter(None, sources):
        is_campaign = options.is_campaign(name)
        files += [Path(name)] if is_campaign else files_of(name, settings)
    return files


def require_unread(path: Path | None, inputs: Inputs) -> None:
    if path and any(_is_same(path, read) for read in inputs()):
        raise ForkloreError(f"{path} is a file that this command reads; choose another")


def require_harmless(path: Path, inputs: Inputs) -> None:
    """All that `require_derived` asks, except that the name may be a database's."""
    require_unread(path, inputs)
    if any(name.lower().endswith(_PRECIOUS) for name in _names(path)):
        raise _precious(path)
    if not is_stream(path) and not is_step_summary(path):
        require_writable(path)  # before the work, and not after it


def require_derived(*paths: Path | None, inputs: Inputs) -> None:
    """A report replaces an older one unasked, so a slip must not aim it at anything precious."""
    taken: list[Path] = []
    for path in filter(None, paths):
        if any(options.is_campaign(name) for name in _names(path)):
            raise _precious(path)
        require_harmless(path, inputs)
        if not is_stream(path) and any(_is_same(path, other) for other in taken):
            raise ForkloreError(f"{path} is named for two outputs; give each its own file")
        taken.append(path)


def withdraw(path: Path, opening: str) -> None:
    """Remove a report, known by a pattern for its first lines, so that it is not taken for new."""
    from forklore.scenarios.formats.text import read_lines

    if is_stream(path) or is_step_summary(path) or not os.access(path, os.W_OK):
        return
    with suppress(ForkloreError, OSError):  # writing the new one will say what is wrong
        if re.match(opening, "".join(islice(read_lines(path), 3))):
            path.resolve().unlink()


def is_step_summary(path: Path) -> bool:
    """GitHub Actions' file for a step, to which each of the step's commands adds."""
    summary = os.environ.get("GITHUB_STEP_SUMMARY")
    return bool(summary and _is_same(path, Path(summary)))


def _precious(path: Path) -> ForkloreError:
    return ForkloreError(
        f"{path} is the name of a campaign, a scenario or the like; choose another"
    )


def _names(path: Path) -> tuple[str, str]:
    """Its own and, if it is a link, its target's."""
    return str(path), os.path.realpath(path)


def _is_same(a: Path, b: Path) -> bool:
    if a.exists() and b.exists():
        return a.samefile(b)
    return os.path.realpath(a) == os.path.realpath(b)
