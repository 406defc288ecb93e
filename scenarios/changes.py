"""What a scenario file changes in the one that it builds on, so that a fork can take it up."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from forklore.events.errors import ForkloreError
from forklore.events.storage.store import MAIN
from forklore.events.values import thaw
from forklore.scenarios.files import from_text, load
from forklore.scenarios.formats.text import read_text
from forklore.scenarios.includes import find
from forklore.scenarios.sources import built_in, locate, parsed
from forklore.sim.campaign.stored.timeline import opened
from forklore.sim.engine.config.paths import value_at
from forklore.sim.engine.config.problems import join
from forklore.sim.engine.loading.inheritance.inherited_changes import INCLUDE
from forklore.sim.engine.loading.scenario import rules_of


def changes_in(scenario: str | PathLike[str], campaign: Path | None = None) -> dict[str, object]:
    """The settings, by dotted path, that turn the first scenario that a file includes into it.

    For a stored `campaign` they start from its own scenario, which may lie further down the first
    includes, or be this very file as it was then. A file that is built on any other is refused.
    """
    rules = rules_of(load(scenario))
    file = locate(scenario)
    bases = _bases(file)
    if campaign:
        name, before = _start_of(Path(campaign), file, bases)
    elif bases:
        name, before = _name(bases[0]), _settings_in(bases[0])
    else:
        raise ForkloreError(
            f"{scenario} includes no scenario, so there is none that it changes",
            hint='start it with the campaign\'s own, as in include = ["conspiracy"]',
        )
    if gone := [key for key in before if key not in rules.data]:
        raise ForkloreError(f"{scenario} removes [{gone[0]}], which a campaign cannot do without")
    # A new system gives every character its keys, which the file has not thereby changed.
    defaults = {path: field.about.default for path, _, field in rules.each_setting()}
    found = {
        path: value
        for path, value in _differences(before, rules.data, "")
        if value_at(before, path) is not None or path not in defaults or value != defaults[path]
    }
    if not found:
        raise ForkloreError(f"{scenario} changes nothing in {name}")
    return found


def _bases(path: Path) -> list[Path]:
    """The file's first include, that one's first include, and so on."""
    match parsed(read_text(path), path).get(INCLUDE):
        case str(first) | [str(first), *_]:
            base = find(first, path.parent)
            return [base, *_bases(base)] if base.suffix == ".toml" else [base]
    return []


def _start_of(campaign: Path, file: Path, bases: list[Path]) -> tuple[str, Mapping[str, Any]]:
    """The name and the settings of the campaign's own scenario.

    It goes by its name, since `--set` may have changed it, or if it was renamed by its settings.
    """
    with opened(campaign, MAIN) as timeline:
        name, settings = timeline.started.name, timeline.rules.data
    for base in bases:
        if base.stem == name:
            before = _settings_in(base)
            if base != built_in(name) and (extra := next(_lacking(settings, before), None)):
                raise ForkloreError(
                    f"{file.name} builds on a {base.name} that has {extra}, and the one that began "
                    f"{campaign} had not, so the fork would play neither game",
                    hint="include the campaign's own scenario, as it was then",
                )
            return _name(base), before
    for base in bases:
        with suppress(ForkloreError):  # it may be no game alone
            if _settings_in(base) == settings:
                return _name(base), settings
    if file.stem == name:
        return f"the rules that began {campaign}", settings
    changed = f"changes {_name(bases[0])}" if bases else "includes no scenario"
    raise ForkloreError(
        f"{file.name} {changed}, and {campaign} is a campaign of {name}, so the fork would play "
        "neither game",
        hint=f"put {name} first in the file's `include`",
    )


def _lacking(settings: Mapping[str, Any], other: Mapping[str, Any]) -> Iterator[str]:
    """The tables of the `other`, and the things in them, that these settings are without."""
    for key, table in other.items():
        if isinstance(table, Mapping):
            things = (name for name, one in table.items() if isinstance(one, Mapping))
            if key not in settings:
                yield f"[{key}]"
            else:
                yield from (f"[{join(key, name)}]" for name in things if name not in settings[key])


def _settings_in(path: Path) -> Mapping[str, Any]:
    return rules_of(from_text(read_text(path), path.name, path, {}).scenario).data


def _name(path: Path) -> str:
    return path.stem if built_in(path.stem) == path else path.name


def _differences(
    before: Mapping[str, Any], after: Mapping[str, Any], place: str
) -> Iterator[tuple[str, object]]:
    for key, new in after.items():
        if new == (old := before.get(key)):
            continue
        if _can_differ_by_key(old, new):
            yield from _differences(old, new, join(place, key))  # type: ignore[arg-type]
        else:
            yield join(place, key), thaw(new)


def _can_differ_by_key(old: object, new: object) -> bool:
    """No path removes a key, or names one with a dot in it."""
    if not (isinstance(old, Mapping) and isinstance(new, Mapping)):
        return False
    return old.keys() <= new.keys() and not any("." in key for key in new)
