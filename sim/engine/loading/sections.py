"""Reading each of a scenario's tables as the settings of the system that owns it."""

from collections.abc import Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple

import attrs

from forklore.events.values import FrozenMap
from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.converter import BAD, stored, structure_what_fits, unknown_key
from forklore.sim.engine.config.kinds import About, Field, fields_of
from forklore.sim.engine.config.paths import NUMBERS
from forklore.sim.engine.config.problems import InvalidScenario, join
from forklore.sim.engine.config.settings import settings_in
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.loading.catalogue import Catalogue
from forklore.sim.engine.loading.inheritance.templates import LIKE, TEMPLATES, UNUSED, Templates
from forklore.sim.engine.loading.named_numbers import NamedNumber
from forklore.sim.engine.loading.top_level import TopLevel

_LIKE = Field(str, about=About("the templates that it inherits from"))


class Sections(NamedTuple):
    """`settings` is by system, and `sheets` by system and then by kind of character."""

    top_level: TopLevel
    settings: dict[str, Any]
    sheets: dict[str, FrozenMap[str, Any]]

    def resolved(self) -> dict[str, Any]:
        """With every default filled in, and all that is inherited."""
        data: dict[str, Any] = stored(self.top_level) | stored(self.settings)
        for sheets in self.sheets.values():
            for kind, sheet in sheets.items():
                data[CAST][kind] |= stored(sheet)
        return data

    def of_cast(
        self, templates: Templates, shared: Mapping[str, str]
    ) -> Iterator[tuple[str, Any, Field]]:
        """Characters' settings. One that is inherited is its template's too, or alone if `shared`."""
        inherited = {}
        for kind, character in self.settings[CAST].items():
            if kind in templates.heirs:
                yield join(CAST, kind, LIKE), templates.heirs[kind][LIKE], _LIKE
            for sheet in (character, *(sheets[kind] for sheets in self.sheets.values())):
                for path, value, field in settings_in(sheet, join(CAST, kind), Field(Any)):
                    table = ".".join(path.split(".")[:4])
                    if table in shared:
                        inherited[shared[table] + path.removeprefix(table)] = value, field
                        continue
                    yield path, value, field
                    if (home := templates.home(path)) != path and templates.has(home):
                        inherited[home] = value, field
        yield from ((path, *setting) for path, setting in inherited.items())


def read_sections(
    data: Mapping[str, Any], templates: Templates, catalogue: Catalogue, binder: Binder
) -> Sections:
    if templates.characters:
        data = {**data, CAST: _with_stats(templates.whole(CAST), templates.blank_stats)}
    on = [name for name in catalogue if name in catalogue.always or _is_used(name, data, catalogue)]
    brought = {other for name in on for other in catalogue[name].brings}
    on = [name for name in catalogue if name in on or name in brought]
    for name in on:
        if blank := _unlisted(catalogue[name].blank_stats.run(data.get(name)), data.get(CAST)):
            data = {**data, CAST: _with_stats(dict(data[CAST]), blank)}
    for name in on:
        for needed in catalogue[name].needs:
            if needed not in on:
                binder.problem(name, f"this system needs the table [{needed}] too")
    lacking = bool(binder.problems)
    # A user's system keeps its name, even if the language has since taken it.
    plain = {key: value for key, value in data.items() if key not in on and key != UNUSED}
    if isinstance(numbers := plain.get(NUMBERS), Mapping):
        plain[NUMBERS] = {key: _sound(key, one, binder) for key, one in numbers.items()}
    top_level = binder.read_part(TopLevel, plain, "", others=[*catalogue, TEMPLATES])
    own, sheets = _read_sheets(data.get(CAST, {}), on, templates, catalogue, binder)
    given = {**data, CAST: own}
    settings = {
        name: binder.read(catalogue[name].settings_type, given.get(name, {}), name) for name in on
    }
    parts = chain([top_level], *(table.values() for table in (settings, *sheets.values())))
    if lacking or any(part is BAD for part in parts):
        raise InvalidScenario(binder.problems)
    return Sections(top_level, settings, sheets)


def _sound(key: str, number: object, binder: Binder) -> object:
    """One that is at fault is reported and read as 1, so that the rules which name it still check."""
    return 1 if binder.read(NamedNumber, number, join(NUMBERS, key)) is BAD else number


def _with_stats(characters: dict[str, Any], blank: Mapping[str, Any]) -> dict[str, Any]:
    """A stat that anyone lists can be read of everyone, so the first is given the blank ones."""
    for kind, table in characters.items() if blank else ():
        if isinstance(table, Mapping) and isinstance(own := table.get("stats", {}), Mapping):
            lacking = {name: value for name, value in blank.items() if name not in own}
            return characters | {kind: {**table, "stats": {**own, **lacking}}}
    return characters


def _unlisted(stats: Mapping[str, object], characters: object) -> dict[str, object]:
    if not (stats and isinstance(characters, Mapping)):
        return {}
    each = (one.get("stats") for one in characters.values() if isinstance(one, Mapping))
    listed = {name for one in each if isinstance(one, Mapping) for name in one}
    return {name: blank for name, blank in stats.items() if name not in listed}


def _is_used(name: str, data: Mapping[str, Any], catalogue: Catalogue) -> bool:
    """It has a table, or else a character has one of its name, such as rules of their own."""
    if name in data:
        return True
    cast = data.get(CAST)
    tables = cast.values() if isinstance(cast, Mapping) else ()
    if not any(isinstance(table, Mapping) and name in table for table in tables):
        return False
    sheets = catalogue[name].sheets
    return sheets is not None and list(fields_of(sheets.kind)) == [name]


def _read_sheets(
    characters: Any, on: list[str], templates: Templates, catalogue: Catalogue, binder: Binder
) -> tuple[Any, dict[str, FrozenMap[str, Any]]]:
    """Each system's keys of the characters' tables, and what is left for their own system."""
    kinds = {name: added.kind for name in on if (added := catalogue[name].sheets)}
    if not isinstance(characters, Mapping):
        return characters, {}
    own_keys = fields_of(catalogue[CAST].settings_type.__args__[1])
    known = [*own_keys, *(key for kind in kinds.values() for key in fields_of(kind))]
    own = dict(characters)
    sheets: dict[str, dict[str, Any]] = {name: {} for name in kinds}
    heirs = _Heirs(templates, binder)
    for who, table in characters.items():
        if not isinstance(table, Mapping):
            continue
        place = join(CAST, who)
        unknown = [key for key in table if key not in known and key != LIKE]
        _report_unknown_keys(unknown, place, [*known, LIKE], catalogue, binder)
        own[who] = {key: value for key, value in table.items() if key in own_keys}
        for name, kind in kinds.items():
            if who in templates.heirs:
                sheets[name][who] = heirs.read(kind, who, table)
            else:
                sheets[name][who] = binder.read_part(kind, table, place, others=table)
    return own, {name: FrozenMap(by_kind) for name, by_kind in sheets.items()}


class _Heirs:
    """Reads sheets so that an inherited table, such as an action, is one object for all who have it."""

    def __init__(self, templates: Templates, binder: Binder) -> None:
        self._templates, self._binder = templates, binder
        self._shared: dict[tuple[type, str], Any] = {}

    def read(self, kind: type, who: str, table: Mapping[str, Any]) -> Any:
        place, own = join(CAST, who), {key: table[key] for key in table if key in fields_of(kind)}
        sheet, problems = structure_what_fits(kind, own, place)
        self._binder.problems += problems
        if sheet is BAD:
            return BAD
        for key, written in own.items():
            things = getattr(sheet, key)
            if not (isinstance(things, FrozenMap) and isinstance(written, Mapping)):
                continue
            for name in (name for name in things if isinstance(written.get(name), Mapping)):
                if home := self._templates.shared_at(who, join(key, name)):
                    self._binder.inherited[join(place, key, name)] = home
                    things = things.set(name, self._shared.setdefault((kind, home), things[name]))
            sheet = attrs.evolve(sheet, **{key: things})
        self._binder.settle(kind, sheet, place)
        return sheet


def _report_unknown_keys(
    keys: list[str], place: str, known: list[str], catalogue: Catalogue, binder: Binder
) -> None:
    for key in keys:
        sheets = {name: catalogue[name].sheets for name in catalogue}
        homes = [
            f"[{name}]" for name, sheet in sheets.items() if sheet and key in fields_of(sheet.kind)
        ]
        if homes:
            binder.problem(join(place, key), f"this key needs the table {' or '.join(homes)}")
        else:
            binder.problem(join(place, key), unknown_key(key, known))


def respell(data: dict[str, Any], before: Mapping[str, Any], catalogue: Catalogue) -> None:
    """Give each side and suit one spelling, in what a person has just written."""
    for name in catalogue:
        tables = (name, TEMPLATES) if name == CAST else (name,)
        written = [data[one] for one in tables if isinstance(data.get(one), dict)]
        if written:
            known = _together([before.get(one, {}) for one in tables])
            catalogue[name].respells.run(_together(written), known)


def _together(tables: list[Any]) -> Any:
    """Characters and templates may have the same keys."""
    if len(tables) == 1:
        return tables[0]
    return {
        join(str(at), key): one for at, table in enumerate(tables) for key, one in table.items()
    }
