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

# How the engine begins an error in play, once for each rule that led to it. The line is a script's own.
_PLACE = re.compile(r"([\w.-]+)(?:, line (\d+))?: ")
_SEED = re.compile(r" of seed \d+(?=\))")
_SCRIPTS = ("do", "setup", "schedule")


def listed(folder: Folder, problem: Problem, kind: str = "error") -> Listed:
    """A line within a script is none of the file's, so it stays in the message."""
    if problem.offset is not None or problem.line is None:
        return {"kind": kind, "message": str(problem)}
    return {
        "kind": kind,
        "message": str(Problem(_key(problem.place), problem.cause)),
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
    """At the innermost of the places that it names, if any of them is in the draft."""
    found, at = None, 0
    with suppress(ForkloreError):
        included = drafts.read(folder, draft.name, draft.text).included
        while said := _PLACE.match(error.cause, at):
            place, line, at = said[1], said[2], said.end()
            cause, value = _SEED.sub("", error.cause[at:]), value_at(included.data, place)
            problem = Problem(place, cause)
            if line and isinstance(value, str):
                below = value.split("\n", int(line) - 1)[-1]
                problem = Problem.in_script(place, cause, value, len(value) - len(below.lstrip()))
            [problem] = included.located([problem], {})
            if problem.line and problem.offset is None:
                found = listed(folder, problem._replace(place="", cause=f"In play: {cause}"))
    return found


def _key(place: str) -> str:
    """The line tells the rest of the place, and all of a script's."""
    key = place.rpartition(".")[2]
    return "" if key in _SCRIPTS or key.isdigit() else key


def _name(folder: Folder, file: str) -> str:
    """From the loader's name for a file, to the page's."""
    return name_of(folder, built_in(file.removeprefix("the built-in ")) or folder.path / file)
