"""Reading a scenario together with all that it includes."""

import json
import os
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from forklore.events.errors import ForkloreError
from forklore.events.values import thaw
from forklore.scenarios.formats.text import read_text
from forklore.scenarios.positions import located
from forklore.scenarios.rosters import Roster, is_roster, read_roster
from forklore.scenarios.sources import (
    BUILT_IN_FOLDER,
    built_in,
    names_to_include,
    near_miss,
    parsed,
)
from forklore.scenarios.tables import table_path
from forklore.scenarios.variants import mark_whole_tables
from forklore.sim.engine.config.merging import Merged
from forklore.sim.engine.config.paths import NUMBERS, fold, value_at, with_changes
from forklore.sim.engine.config.problems import InvalidScenario, Problem, join, shown
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.loading.inheritance.inherited_changes import INCLUDE
from forklore.sim.engine.loading.inheritance.templates import (
    LIKE,
    TEMPLATES,
    key_for,
    lineage,
    named_by,
    names_in,
)
from forklore.sim.systems.plugins import catalogue

Guard = Callable[[Path], bool]
"""Whether a file may be read."""

OUTSIDE = "it is outside the workbench's folder; copy it in"

_DEEPEST = 50


class Source(NamedTuple):
    """One file. `name` is how messages call it, and is empty for the scenario's own."""

    path: Path
    name: str
    data: dict[str, Any]
    text: str = ""
    roster: Roster | None = None

    def located(self, problems: list[Problem]) -> list[Problem]:
        found = map(self.roster.locate, problems) if self.roster else located(problems, self.text)
        return [one._replace(file=self.name) for one in found]


class Included:
    """`data` is a scenario with its includes merged. `sources` has each file once, its own last."""

    def __init__(self, path: Path, text: str, guard: Guard | None = None) -> None:
        self.sources: list[Source] = []
        self._folder, self._guard = path.parent, guard
        self._reached: dict[Path, set[Path]] = {}
        self._add([_scenario(path, "", text)])
        self.data = self._merged() if self.sources[1:] else self._own_tables(self.sources[0])

    def located(self, problems: list[Problem], changed: Mapping[str, object]) -> list[Problem]:
        """Each in the file and on the line where it lies, unless its setting was `changed` since."""
        elsewhere = tuple(f"{fold(path.strip())}." for path in changed)
        found = dict(enumerate(problems))
        homes = {
            at: self.source_of(one.place)
            for at, one in found.items()
            if not f"{fold(one.place)}.".startswith(elsewhere)
        }
        for source in self.sources:
            own = [at for at, home in homes.items() if home is source]
            found |= zip(own, source.located([problems[at] for at in own]), strict=True)
        return list(found.values())

    def source_of(self, place: str) -> Source:
        """The last to write the longest part of a dotted path."""
        writers: list[tuple[Source, Any]] = [(source, source.data) for source in self.sources]
        for key in place.split("."):
            inner = [(source, value_at(table, key)) for source, table in writers]
            deeper = [(source, value) for source, value in inner if value is not None]
            if not (deeper and isinstance(writers[-1][1], dict)):
                break
            writers = deeper
        return writers[-1][0]

    def _add(self, chain: list[Source]) -> None:
        """The last of a chain of files that include one another, after all that it includes."""
        source, reached = chain[-1], set()
        for place, written in _includes_of(source):
            try:
                path = self._find(written, chain)
                other = None if _real(path) in self._reached else read_source(path, written)
            except ForkloreError as error:
                raise InvalidScenario(source.located([Problem(place, str(error))])) from None
            if other:
                name = other.name.removeprefix(f"{self._folder}{os.sep}" if self._guard else "")
                self._add([*chain, other._replace(name=name)])
            reached |= {_real(path), *self._reached[_real(path)]}
        self._reached[_real(source.path)] = reached
        self.sources.append(source)

    def _find(self, written: object, chain: list[Source]) -> Path:
        if not (isinstance(written, str) and written.strip() and written.isprintable()):
            raise ForkloreError(f"expected a file's name in quotes, found {shown(written)}")
        holder = chain[-1].path
        is_ours = built_in(written) or (chain[1:] and holder.is_relative_to(BUILT_IN_FOLDER))
        if self._guard and not is_ours and not self._guard(table_path(holder.parent, written)):
            raise ForkloreError(OUTSIDE)
        path, open_files = find(written, holder.parent), [_real(one.path) for one in chain]
        if _real(path) in open_files:
            circle = [*open_files[open_files.index(_real(path)) :], path]
            names = " -> ".join(one.name for one in circle)
            raise ForkloreError(f"these files include each other in a circle: {names}")
        if len(chain) > _DEEPEST:
            raise ForkloreError(f"a chain of includes is limited to {_DEEPEST}")
        return path

    def _merged(self) -> dict[str, Any]:
        merged = Merged()
        for source in self.sources:
            tables = self._own_tables(source)
            if isinstance(tables.get(TEMPLATES), dict):
                tables[TEMPLATES] = {}  # they merge by rules of their own
            under = _one_source_of_entries(merged.table, tables)
            merged.table, tables = _numbers_alike(under, tables)
            merged.add(tables)
        data = merged.table
        if isinstance(data.get(TEMPLATES), dict):
            data[TEMPLATES] = self._templates(merged.removed)
        return _still_removed(data, merged.removed)

    def _templates(self, removed: set[tuple[str, ...]]) -> dict[str, Any]:
        """A file builds on a template of the files that it includes, and replaces any other whole.

        It keeps what other files have built on the same one. What it removes is added to `removed`.
        """
        templates: dict[str, Any] = {}
        keys: dict[str, str] = {}
        origins: dict[
            str, dict[Path, Path]
        ] = {}  # for each writer, the file that began its version
        versions: dict[tuple[str, Path], Any] = {}
        for source in self.sources:
            own, path = source.data.get(TEMPLATES, {}), _real(source.path)
            if not isinstance(own, dict):
                templates, keys, origins = {}, {}, {}
                continue
            spelt = {written: keys.get(key_for(written)) or written for written in own}
            keys |= {key_for(key): key for key in spelt.values()}
            for written, table in own.items():
                earlier = origins.setdefault(key := spelt[written], {})
                origin = [path, *(earlier[one] for one in earlier if one in self._reached[path])][
                    -1
                ]
                under = versions.get((key, origin))
                if table is False and earlier:
                    templates.pop(key, None)
                    origin, table = path, {}
                elif isinstance(table, dict) and isinstance(under, dict):
                    merged = Merged(under, table)
                    removed |= {(TEMPLATES, key, *inner) for inner in merged.removed}
                    templates[key] = table = merged.table
                else:
                    templates[key] = table
                earlier[path], versions[key, origin] = origin, table
        return templates

    def _own_tables(self, source: Source) -> dict[str, Any]:
        """Without `include`, and with each table's file as it is found from the first folder."""
        data = dict(source.data)
        if _includes_of(source) or data.get(INCLUDE) == []:
            del data[INCLUDE]
        if source.name and isinstance(data.get("tables"), dict):
            data["tables"] = {
                key: self._with_file(table, source.path.parent)
                for key, table in data["tables"].items()
            }
        return data

    def _with_file(self, table: Any, folder: Path) -> Any:
        if not isinstance(file := value_at(table, "file"), str):
            return table
        path = table_path(folder, file)
        is_alike = path.is_absolute() == self._folder.is_absolute()
        if is_alike and path.is_relative_to(self._folder):
            path = path.relative_to(self._folder)
        return table | {"file": path.as_posix()}


def find(written: str, folder: Path) -> Path:
    """What an include names: a built-in, or a file from this folder."""
    if found := built_in(written):
        return found
    if os.path.lexists(path := table_path(folder, written)):
        return path
    nearby = (one.name for one in path.parent.glob("*") if one.suffix == ".toml" or is_roster(one))
    hint = near_miss(path.name, [*nearby, *names_to_include()])
    if path.suffix:
        raise ForkloreError(f"{path}: no such file{hint}")
    raise ForkloreError(f"'{written}' is neither a built-in nor a file{hint}")


def read_source(path: Path, written: str) -> Source:
    name = f"the built-in {written}" if built_in(written) else str(path)
    if not is_roster(path):
        return _scenario(path, name, read_text(path))
    roster = read_roster(path)
    return Source(path, name, {TEMPLATES: roster.templates}, roster=roster)


def templates(*sources: str | os.PathLike[str]) -> dict[str, Any]:
    """The templates of some built-ins or files. As a change's `include`, they can be brought in."""
    found: dict[str, Any] = thaw(_templates_of([os.fspath(one) for one in sources]))
    return found


def files_brought_in(changes: Mapping[str, object]) -> list[Path]:
    """Those that a change's `include` reads."""
    names = names_in(changes.get(INCLUDE))
    return [one.path for one in _including(names).sources[:-1]] if names else []


def with_templates(changes: Mapping[str, object], only_needed: bool = False) -> dict[str, object]:
    """Changes whose `include` names files, with the templates of those in its place."""
    given = changes.get(INCLUDE)
    if given is None or isinstance(given, Mapping) or INCLUDE in catalogue():
        return dict(changes)
    offered = _templates_of(given)
    named = list(named_by(changes)) if only_needed else []
    # If one is misspelt, the nearest is looked for among them all.
    is_all_there = named and all(lineage([name], offered) for name in named)
    return {**changes, INCLUDE: lineage(named, offered) if is_all_there else offered}


def _including(names: object) -> Included:
    """As if by a scenario in the current folder."""
    listed = ", ".join(json.dumps(str(one), ensure_ascii=False) for one in _listed(names))
    try:
        return Included(Path("-"), f"{INCLUDE} = [{listed}]")
    except InvalidScenario as error:
        problems = [one if one.file else Problem(INCLUDE, one.cause) for one in error.problems]
        raise InvalidScenario(problems) from None


def _templates_of(names: object) -> dict[str, Any]:
    found = _including(names).data.get(TEMPLATES)
    if not (found and isinstance(found, dict)):
        listed = ", ".join(map(str, _listed(names)))
        raise ForkloreError(f"{INCLUDE}: there are no templates in {listed}")
    return found


@lru_cache(maxsize=16)
def _scenario(path: Path, name: str, text: str) -> Source:
    """A bestiary is asked for again at each key that is typed in the workbench. Nobody changes it."""
    data = parsed(text, path)
    mark_whole_tables(data, text)
    return Source(path, name, data, text)


def _listed(given: object) -> list[Any]:
    return list(given) if isinstance(given, list | tuple) else [given]


def _includes_of(source: Source) -> list[tuple[str, Any]]:
    """Each with its place. A user's system of that name keeps its table."""
    given = source.data.get(INCLUDE, [])
    if isinstance(given, list):
        return [(join(INCLUDE, at), one) for at, one in enumerate(given, 1)]
    return [] if isinstance(given, dict) and INCLUDE in catalogue() else [(INCLUDE, given)]


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _numbers_alike(
    under: dict[str, Any], over: dict[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """A number that either file gives as a table is one in both, so that it keeps its limits."""
    both: list[Any] = [one.get(NUMBERS) for one in (under, over)]
    if not (isinstance(both[0], dict) and isinstance(both[1], dict)):
        return under, over
    in_full = {fold(key) for table in both for key, one in table.items() if isinstance(one, dict)}

    def alike(key: str, one: object) -> object:
        is_bare = fold(key) in in_full and not isinstance(one, dict | bool)
        return {"value": one} if is_bare else one

    old, new = ({key: alike(key, one) for key, one in table.items()} for table in both)
    return under | {NUMBERS: old}, over | {NUMBERS: new}


def _one_source_of_entries(under: dict[str, Any], over: dict[str, Any]) -> dict[str, Any]:
    """A random table's `file` replaces earlier `entries`, and the other way round."""
    old, new = under.get("tables"), over.get("tables")
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return under
    tables = dict(old)
    for key in old.keys() & new.keys():
        if isinstance(old[key], dict) and isinstance(new[key], dict):
            gone = {"entries"} if "file" in new[key] else set()
            gone |= {"file", "column"} if "entries" in new[key] else set()
            tables[key] = {name: one for name, one in old[key].items() if name not in gone}
    return under | {"tables": tables}


def _still_removed(data: dict[str, Any], removed: set[tuple[str, ...]]) -> dict[str, Any]:
    """A table that was removed from a character must not come back from a template."""
    within = (one for one in removed if one[0] in (CAST, TEMPLATES) and one[2:])
    for table, key, *inner in sorted(within):
        own, path = value_at(data, join(table, key)), ".".join(inner)
        parents = lineage(names_in(value_at(own, LIKE)), data.get(TEMPLATES) or {})
        inherited = value_at(Merged(*parents.values()).table, path)
        if isinstance(inherited, dict) and value_at(own, path) is None:
            data = with_changes(data, {join(table, key, path): False})
    return data
