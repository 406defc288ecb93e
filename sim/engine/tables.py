"""Sharing a scenario's tables out among the systems that own them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from forklore.events.values import FrozenMap
from forklore.sim.engine.catalogue import Catalogue
from forklore.sim.engine.fields import fields_of, join, stored
from forklore.sim.engine.names import CAST
from forklore.sim.engine.outline import Outline
from forklore.sim.engine.reading import BAD, Reader
from forklore.sim.engine.settings import InvalidScenario


class Tables(NamedTuple):
    """`settings` is by system, and `sheets` by system and then by kind of character."""

    outline: Outline
    settings: dict[str, Any]
    sheets: dict[str, FrozenMap[str, Any]]

    def resolved(self) -> dict[str, Any]:
        data: dict[str, Any] = stored(self.outline) | stored(self.settings)
        for sheets in self.sheets.values():
            for kind, sheet in sheets.items():
                data[CAST][kind] |= stored(sheet)
        return data


def read_tables(data: Mapping[str, Any], catalogue: Catalogue, reader: Reader) -> Tables:
    on = [name for name in catalogue if name in data or name in catalogue.always]
    for name in on:
        for needed in catalogue[name].needs:
            if needed not in on:
                reader.problem(name, f"this system needs the table [{needed}] too")
    lacking = bool(reader.problems)
    outline = reader.instance(Outline, data, "", also=list(catalogue))
    own, sheets = _read_sheets(data.get(CAST, {}), on, catalogue, reader)
    given = {**data, CAST: own}
    settings = {
        name: reader.read(catalogue[name].settings_type, given.get(name, {}), name) for name in on
    }
    parts = [outline, *settings.values(), *(s for kinds in sheets.values() for s in kinds.values())]
    if lacking or any(part is BAD for part in parts):
        raise InvalidScenario(reader.problems)
    return Tables(outline, settings, sheets)


def _read_sheets(
    characters: Any, on: list[str], catalogue: Catalogue, reader: Reader
) -> tuple[Any, dict[str, FrozenMap[str, Any]]]:
    """Each system's keys of the characters' tables, and what is left for their own system."""
    kinds = {name: added.kind for name in on if (added := catalogue[name].sheets)}
    if not isinstance(characters, Mapping):
        return characters, {}
    own_keys = fields_of(catalogue[CAST].settings_type.__args__[1])
    known = [*own_keys, *(key for kind in kinds.values() for key in fields_of(kind))]
    own = dict(characters)
    sheets: dict[str, dict[str, Any]] = {name: {} for name in kinds}
    for who, table in characters.items():
        if not isinstance(table, Mapping):
            continue
        place = join(CAST, who)
        strays = [key for key in table if key not in known]
        _report_strays(strays, place, known, catalogue, reader)
        own[who] = {key: value for key, value in table.items() if key in own_keys}
        for name, kind in kinds.items():
            sheets[name][who] = reader.instance(kind, table, place, also=list(table))
    return own, {name: FrozenMap(by_kind) for name, by_kind in sheets.items()}


def _report_strays(
    keys: list[str], place: str, known: list[str], catalogue: Catalogue, reader: Reader
) -> None:
    for key in keys:
        sheets = {name: catalogue[name].sheets for name in catalogue}
        homes = [
            f"[{name}]" for name, sheet in sheets.items() if sheet and key in fields_of(sheet.kind)
        ]
        if homes:
            reader.problem(join(place, key), f"this key needs the table {' or '.join(homes)}")
        else:
            reader.table({}, {key: None}, place, also=known)
