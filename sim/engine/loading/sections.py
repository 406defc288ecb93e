"""Reading each of a scenario's tables as the settings of the system that owns it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from forklore.events.values import FrozenMap
from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.converter import BAD, stored, unknown_key
from forklore.sim.engine.config.kinds import fields_of
from forklore.sim.engine.config.problems import InvalidScenario, join
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.loading.catalogue import Catalogue
from forklore.sim.engine.loading.top_level import TopLevel


class Sections(NamedTuple):
    """`settings` is by system, and `sheets` by system and then by kind of character."""

    top_level: TopLevel
    settings: dict[str, Any]
    sheets: dict[str, FrozenMap[str, Any]]

    def resolved(self) -> dict[str, Any]:
        data: dict[str, Any] = stored(self.top_level) | stored(self.settings)
        for sheets in self.sheets.values():
            for kind, sheet in sheets.items():
                data[CAST][kind] |= stored(sheet)
        return data


def read_sections(data: Mapping[str, Any], catalogue: Catalogue, binder: Binder) -> Sections:
    on = [name for name in catalogue if name in data or name in catalogue.always]
    for name in on:
        for needed in catalogue[name].needs:
            if needed not in on:
                binder.problem(name, f"this system needs the table [{needed}] too")
    lacking = bool(binder.problems)
    top_level = binder.read_part(TopLevel, data, "", others=list(catalogue))
    own, sheets = _read_sheets(data.get(CAST, {}), on, catalogue, binder)
    given = {**data, CAST: own}
    settings = {
        name: binder.read(catalogue[name].settings_type, given.get(name, {}), name) for name in on
    }
    parts = [
        top_level,
        *settings.values(),
        *(s for kinds in sheets.values() for s in kinds.values()),
    ]
    if lacking or any(part is BAD for part in parts):
        raise InvalidScenario(binder.problems)
    return Sections(top_level, settings, sheets)


def _read_sheets(
    characters: Any, on: list[str], catalogue: Catalogue, binder: Binder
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
        unknown = [key for key in table if key not in known]
        _report_unknown_keys(unknown, place, known, catalogue, binder)
        own[who] = {key: value for key, value in table.items() if key in own_keys}
        for name, kind in kinds.items():
            sheets[name][who] = binder.read_part(kind, table, place, others=table)
    return own, {name: FrozenMap(by_kind) for name, by_kind in sheets.items()}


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
        if isinstance(data.get(name), dict):
            catalogue[name].respells.run(data[name], before.get(name, {}))
