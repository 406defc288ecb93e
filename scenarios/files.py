"""Finding, reading and validating scenario files."""

from collections.abc import Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any

from forklore.events.errors import ForkloreError, suggest
from forklore.events.values import thaw
from forklore.scenarios.formats.text import read_text
from forklore.scenarios.positions import located
from forklore.scenarios.tables import Origins, inline_tables, placed_in_file, table_files
from forklore.scenarios.variants import mark_whole_tables
from forklore.sim.engine.config.paths import value_at, with_changes
from forklore.sim.engine.config.problems import InvalidScenario, Problem, warn_of
from forklore.sim.engine.config.toml import TooDeep, parse_toml
from forklore.sim.engine.config.versions import require_no_language
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.loading.scenario import Scenario, rules_of, variant_of
from forklore.sim.engine.loading.sections import respell
from forklore.sim.systems.plugins import catalogue

BUILT_IN_FOLDER = Path(__file__).parent / "built_in"


def built_ins() -> dict[str, str]:
    """The title of each built-in scenario, by its name."""
    paths = sorted(BUILT_IN_FOLDER.glob("*.toml"), key=lambda path: path.stem)
    return {path.stem: parse(path).get("title", "") for path in paths}


def load(scenario: str | PathLike[str], settings: Mapping[str, object] | None = None) -> Scenario:
    """A built-in scenario by its name, or a TOML file, with `settings` replaced by dotted path.

    Each likely mistake in it gives a `ScenarioWarning`.
    """
    path = locate(scenario)
    loaded, warnings = from_text(read_text(path), str(scenario), path, settings or {})
    warn_of(warnings, loaded.name)
    return loaded


def from_text(
    text: str, name: str, path: Path, settings: Mapping[str, object]
) -> tuple[Scenario, list[Problem]]:
    """The scenario that `path` would hold with this text in it, and its likely mistakes."""
    origins: Origins = {}

    def placed(problems: list[Problem]) -> list[Problem]:
        return located([placed_in_file(one, origins) for one in problems], text, settings)

    try:
        written = _parsed(text, path)
        mark_whole_tables(written, text)
        data, origins = inline_tables(with_changes(written, settings), path.parent)
        require_no_language(data)
        # Only the scenario as it stands can tell a setting that was left to its default from a slip.
        is_all_there = all(value_at(written, place.strip()) is not None for place in settings)
        before = None if is_all_there else _without_settings(written, path)
        rules = before.rewritten(data, settings) if before else _rules(data)
    except InvalidScenario as error:
        raise InvalidScenario(placed(error.problems), name) from None
    return Scenario(name, rules), placed(rules.warnings)


def _rules(data: dict[str, Any]) -> Rulebook:
    respell(data, {}, catalogue())
    return Rulebook(data, catalogue())


def _without_settings(written: dict[str, Any], path: Path) -> Rulebook | None:
    """None if it is unsound, as when the settings are to mend it."""
    with suppress(InvalidScenario):
        return _rules(inline_tables(thaw(written), path.parent)[0])
    return None


def validate(
    scenario: str | PathLike[str], settings: Mapping[str, object] | None = None
) -> list[str]:
    """All that is wrong in a scenario, a line each. It is empty if the scenario is sound."""
    try:
        loaded = load(scenario, settings)
    except ForkloreError as error:
        return str(error).splitlines()
    problems = []
    for name in rules_of(loaded).top_level.variants:
        try:
            variant_of(loaded, name, {})
        except ForkloreError as error:
            problems += str(error).splitlines()
    return problems


def locate(scenario: str | PathLike[str]) -> Path:
    path = Path(scenario)
    names = [found.stem for found in BUILT_IN_FOLDER.glob("*.toml")]
    if scenario in names:
        return BUILT_IN_FOLDER / f"{scenario}.toml"
    if path.exists():
        return path
    if path.suffix or len(path.parts) > 1:
        nearby = [str(other) for other in path.parent.glob("*") if other.suffix == path.suffix]
        hint = suggest(str(path), nearby)
        raise ForkloreError(f"{path}: no such file{hint if 'did you mean' in hint else ''}")
    hint = suggest(str(scenario), sorted(names) + [str(other) for other in Path().glob("*.toml")])
    raise ForkloreError(f"'{scenario}' is neither a built-in scenario nor a file{hint}")


def files_of(scenario: str, settings: Mapping[str, object]) -> list[Path]:
    """The files that loading a scenario reads: its own, and its tables'."""
    path = locate(scenario)
    data = parse(path)
    with suppress(InvalidScenario):  # loading it says so
        data = with_changes(data, settings)
    return [path, *table_files(data, path.parent)]


def parse(path: Path) -> dict[str, Any]:
    return _parsed(read_text(path), path)


def _parsed(text: str, path: Path) -> dict[str, Any]:
    try:
        data = parse_toml(text)
    except TooDeep as error:
        raise ForkloreError(f"{path}: {error}") from None
    except ValueError as error:
        raise ForkloreError(f"{path} is not valid TOML: {error}") from None
    if not data:
        raise ForkloreError(
            f"{path} is empty", hint="`forklore new` writes a scenario to start from"
        )
    return data


def baseline_of(scenario: str | PathLike[str]) -> Path:
    """Where a scenario's baseline is kept: beside its file, or for a built-in, in this folder."""
    path = locate(scenario)
    return (path if path == Path(scenario) else Path(path.name)).with_suffix(".baseline.json")
