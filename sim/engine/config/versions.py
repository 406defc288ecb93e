"""Which version of the scenario language each part of a scenario is read in.

Files and new changes are in the latest. What a log holds stays in the version that it was played
under, so one campaign may have parts of both.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Self

from forklore.events.errors import ForkloreError
from forklore.sim.engine.config.paths import fold, leaves
from forklore.sim.engine.config.problems import InvalidScenario, Problem

FIRST = 1
"""That of releases 1.0 and 1.1, whose files name none."""

LATEST = 2

LANGUAGE = "language"
"""In a log's `versions`, and in the tables of a scenario that is not all in the latest."""


class Languages:
    """`by_place` has a version for each dotted path at which it changes, and for "", the whole."""

    def __init__(self, by_place: Mapping[str, int]) -> None:
        self.by_place = by_place
        if (newest := max(by_place.values())) > LATEST:
            raise ForkloreError(
                f"it is in version {newest} of the scenario language, and this Forklore reads "
                f"up to {LATEST}; upgrade it"
            )

    @classmethod
    def all(cls, version: int) -> Self:
        return cls({"": version})

    @classmethod
    def of(cls, scenario: Mapping[str, Any]) -> Self:
        return cls(scenario.get(LANGUAGE) or {"": LATEST})

    @property
    def as_tables(self) -> dict[str, Any]:
        return {} if self.by_place == {"": LATEST} else {LANGUAGE: dict(self.by_place)}

    def at(self, place: str) -> int:
        place = fold(place)
        while place not in self.by_place:
            place = place.rpartition(".")[0]
        return self.by_place[place]

    def after(self, changes: Mapping[str, Any], version: int) -> "Languages":
        """Once these settings have been written in a version. A number means the same in all."""
        now: Languages = self
        for path, value in changes.items():
            if any(isinstance(leaf, str | list | tuple) for _, leaf in leaves(value)):
                place = fold(path.strip())
                kept = {
                    other: its
                    for other, its in now.by_place.items()
                    if not f"{other}.".startswith(f"{place}.")
                }
                now = Languages(kept)
                now = now if now.at(place) == version else Languages(kept | {place: version})
        return now


def language_in(versions: Mapping[str, int]) -> int:
    """The language of an event that has these `versions`."""
    return versions.get(LANGUAGE, FIRST)


def require_no_language(keys: Iterable[str]) -> None:
    """Of the top-level keys that a person wrote."""
    if LANGUAGE in map(str.strip, keys):
        cause = "unknown key; a scenario is always read in the latest version of the language"
        raise InvalidScenario([Problem(LANGUAGE, cause)])
