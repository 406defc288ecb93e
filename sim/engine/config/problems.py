"""A scenario's errors and warnings, each with its place."""

import warnings
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from forklore.events.errors import ForkloreError


class Problem(NamedTuple):
    """`place` is a dotted path, and `line` and `column` count from 1.

    They are the file's, unless there is an `offset`: then they are within the script at that place.
    `file` names the included file that it lies in, if any. With no column, `line` is a sheet's row.
    """

    place: str
    cause: str
    line: int | None = None
    column: int | None = None
    offset: int | None = None
    file: str = ""

    @classmethod
    def in_script(cls, place: str, cause: str, script: str, offset: int) -> "Problem":
        return cls(place, cause, *line_and_column(script, offset), offset)

    def __str__(self) -> str:
        whose = "" if self.offset is None else " of the script"
        at = f"line {self.line}, column {self.column}{whose}" if self.column else f"row {self.line}"
        where = ", ".join(filter(None, (self.file, at if self.line else "")))
        where = where and f" ({where})"
        return f"{self.place}: {self.cause}{where}" if self.place else f"{self.cause}{where}"


class ScenarioWarning(UserWarning):
    """Something in a scenario that can be played, but is most likely a mistake."""


class InvalidScenario(ForkloreError):
    """Everything that is wrong with a scenario, a line each."""

    def __init__(self, problems: list[Problem], source: str = "") -> None:
        super().__init__(problems, source)
        self.problems = problems
        self.source = source

    def __str__(self) -> str:
        prefix = f"{self.source}: " if self.source else ""
        return "\n".join(f"{prefix}{problem}" for problem in self.problems)


def refuse(problems: Iterable[Problem]) -> None:
    """If there are any."""
    if found := list(dict.fromkeys(problems)):
        raise InvalidScenario(found)


def warn_of(problems: Iterable[Problem], source: str = "") -> None:
    for problem in problems:
        warnings.warn(
            f"{source}: {problem}" if source else str(problem), ScenarioWarning, stacklevel=3
        )


def line_and_column(text: str, offset: int) -> tuple[int, int]:
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)


def join(place: str, *keys: object) -> str:
    return ".".join(map(str, (place, *keys) if place else keys))


def shown(data: object) -> str:
    """A value as a scenario file would have it."""
    if isinstance(data, Mapping):
        return "a table"
    if isinstance(data, list | tuple):
        return "a list"
    if isinstance(data, str):
        return f'"{data[:60]}"'
    return "nothing" if data is None else str(data).lower()[:60]
