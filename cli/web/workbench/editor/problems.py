"""Problems as the editor lists them, each with the file and the line that it leads to."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from forklore.cli.web.workbench import drafts
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.editor.included import name_of
from forklore.cli.web.workbench.folder import Folder
from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.text import read_text
from forklore.scenarios.sources import built_in
from forklore.sim.engine.config.paths import value_at
from forklore.sim.engine.config.problems import InvalidScenario, Problem

Listed: TypeAlias = dict[str, object]

# How the engine words an error in play. The line is a script's own.
_IN_PLAY = re.compile(r"(?P<place>[\w.-]+)(?:, line (?P<line>\d+))?: (?P<cause>.+)", re.DOTALL)


def listed(folder: Folder, problem: Problem, kind: str = "error") -> Listed:
    """A line within a script is none of the file's, so it stays in the message."""
    if problem.offset is not None or problem.line is None:
        return {"kind": kind, "message": str(problem)}
    return {
        "kind": kind,
        "message": str(Problem(problem.place, problem.cause)),
        "file": problem.file and _name(folder, problem.file),
        "line": problem.line,
        "column": problem.column,
    }


def unreadable(folder: Folder, files: dict[str, Path]) -> Iterator[Listed]:
    """Where an included file is no TOML. Loading blames only the line that includes it."""
    for name, path in files.items():
        try:
            if path.suffix.lower() == ".toml":
                drafts.parsed(read_text(path))
        except InvalidScenario as error:
            yield from (
                listed(folder, one._replace(file=name)) for one in error.problems if one.line
            )
        except ForkloreError:
            continue  # loading says so


def in_play(folder: Folder, draft: Draft, error: ForkloreError) -> Listed | None:
    """None unless the error names a place in the draft."""
    if not (said := _IN_PLAY.fullmatch(error.cause)):
        return None
    with suppress(ForkloreError):
        included = drafts.loaded(folder, draft.name, draft.text).included
        problem, script = (
            Problem(said["place"], said["cause"]),
            value_at(included.data, said["place"]),
        )
        if said["line"] and isinstance(script, str):
            below = script.split("\n", int(said["line"]) - 1)[-1]
            problem = Problem.in_script(*problem[:2], script, len(script) - len(below.lstrip()))
        [found] = included.located([problem], {})
        if found.line and found.offset is None:
            return listed(folder, found._replace(place="", cause=f"In play: {found.cause}"))
    return None


def _name(folder: Folder, file: str) -> str:
    """From the loader's name for a file, to the page's."""
    return name_of(folder, built_in(file.removeprefix("the built-in ")) or folder.path / file)
