"""Loading and validating scenario files."""

from collections.abc import Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from forklore.events.errors import ForkloreError
from forklore.events.values import thaw
from forklore.scenarios.formats.text import read_text
from forklore.scenarios.idle_columns import at_column, idle_columns
from forklore.scenarios.includes import OUTSIDE, Guard, Included, with_templates
from forklore.scenarios.sources import BUILT_IN_FOLDER, locate
from forklore.scenarios.tables import (
    Origins,
    files_by_table,
    inline_tables,
    placed_in_file,
    table_files,
)
from forklore.sim.engine.config.paths import value_at, with_changes
from forklore.sim.engine.config.problems import InvalidScenario, Problem, refuse, warn_of
from forklore.sim.engine.config.versions import require_no_language
from forklore.sim.engine.loading.inheritance.inherited_changes import (
    INCLUDE,
    known_and_offered,
    with_inherited,
    without_effect,
)
from forklore.sim.engine.loading.inheritance.templates import TEMPLATES, UNREAD, Templates
from forklore.sim.engine.loading.rulebook import Rulebook
from forklore.sim.engine.loading.scenario import Scenario, rules_of, variant_of
from forklore.sim.engine.loading.sections import respell
from forklore.sim.engine.loading.unused_templates import check_unused
from forklore.sim.systems.plugins import catalogue


class Loaded(NamedTuple):
    """A scenario, its likely mistakes, and the files that it came from."""

    scenario: Scenario
    warnings: list[Problem]
    included: Included

    def of_unused(self, only_own: bool = False) -> tuple[list[Problem], list[Problem]]:
        """What is wrong in the templates that nobody is like, and what is likely to be."""
        rules = rules_of(self.scenario)
        own = self.included.sources[-1].data.get(TEMPLATES) or {}
        problems, warnings = check_unused(rules, own if only_own else rules.templates.all)
        located = self.included.located
        return located(problems, {}), located(_worth_telling(warnings, self.included), {})


def load(scenario: str | PathLike[str], settings: Mapping[str, object] | None = None) -> Scenario:
    """A built-in scenario by its name, or a TOML file, with `settings` replaced by dotted path.

    Each likely mistake in it gives a `ScenarioWarning`.
    """
    loaded = _loaded(scenario, settings or {})
    warn_of(loaded.warnings, str(scenario))
    return loaded.scenario


def _loaded(scenario: str | PathLike[str], settings: Mapping[str, object]) -> Loaded:
    path = locate(scenario)
    return from_text(read_text(path), str(scenario), path, settings)


def from_text(
    text: str, name: str, path: Path, settings: Mapping[str, object], guard: Guard | None = None
) -> Loaded:
    """The scenario that `path` would hold with this text in it."""
    included = _included(name, path, text, guard)
    written = included.data
    origins: Origins = {}

    def placed(problems: list[Problem]) -> list[Problem]:
        found = [at_column(placed_in_file(one, origins), included) for one in problems]
        return included.located(found, settings)

    try:
        if guard:
            _require_tables_within(included, path.parent, guard)
        if INCLUDE in settings and INCLUDE not in catalogue():
            every = known_and_offered(with_templates(settings), Templates(written).all)
            written = written | {TEMPLATES: every}
            settings = {key: value for key, value in settings.items() if key != INCLUDE}
        # Only the scenario as it stands can tell a setting that was left to its default from a slip.
        is_all_there = all(value_at(written, place.strip()) is not None for place in settings)
        before = None if is_all_there else _without_settings(written, path)
        changed = with_inherited(written, settings, before.in_full if before else {})
        data, origins = inline_tables(changed, path.parent)
        require_no_language(data)
        rules = before.rewritten(data, settings) if before else _rules(data)
        refuse(idle_columns(rules, included))
    except InvalidScenario as error:
        raise InvalidScenario(placed(error.problems), name) from None
    idle = dict.fromkeys(without_effect(settings, rules.templates))
    warnings = [*placed(_worth_telling(rules.warnings, included)), *idle]
    return Loaded(Scenario(name, rules), warnings, included)


def _included(name: str, path: Path, text: str, guard: Guard | None = None) -> Included:
    try:
        return Included(path, text, guard)
    except InvalidScenario as error:
        raise InvalidScenario(error.problems, name) from None


def _rules(data: dict[str, Any]) -> Rulebook:
    respell(data, {}, catalogue())
    return Rulebook(data, catalogue())


def _without_settings(written: dict[str, Any], path: Path) -> Rulebook | None:
    """None if it is unsound, as when the settings are to mend it."""
    with suppress(InvalidScenario):
        return _rules(inline_tables(thaw(written), path.parent)[0])
    return None


def _require_tables_within(included: Included, folder: Path, guard: Guard) -> None:
    for key, file in files_by_table(included.data, folder).items():
        source = included.source_of(place := f"tables.{key}.file")
        is_ours = source.name and source.path.is_relative_to(BUILT_IN_FOLDER)
        if not is_ours and str(file).isprintable() and not guard(file):
            raise InvalidScenario([Problem(place, OUTSIDE)])


def _worth_telling(warnings: list[Problem], included: Included) -> list[Problem]:
    """A bestiary has more stats than any one game reads."""
    return [
        one for one in warnings if not (one.cause == UNREAD and included.source_of(one.place).name)
    ]


def validate(
    scenario: str | PathLike[str], settings: Mapping[str, object] | None = None
) -> list[str]:
    """All that is wrong in a scenario, a line each. It is empty if the scenario is sound."""
    try:
        loaded = _loaded(scenario, settings or {})
    except ForkloreError as error:
        return str(error).splitlines()
    unused, warnings = loaded.of_unused()
    warn_of([*loaded.warnings, *warnings], str(scenario))
    problems = str(InvalidScenario(unused, str(scenario))).splitlines()
    for name in rules_of(loaded.scenario).top_level.variants:
        try:
            variant_of(loaded.scenario, name, {})
        except ForkloreError as error:
            problems += str(error).splitlines()
    return problems


def files_of(scenario: str, settings: Mapping[str, object]) -> list[Path]:
    """The files that loading a scenario reads: its own, those that it includes, and their tables'."""
    path = locate(scenario)
    included = _included(scenario, path, read_text(path))
    data = included.data
    with suppress(InvalidScenario):  # loading it says so
        data = with_changes(data, settings)
    return [*(one.path for one in included.sources), *table_files(data, path.parent)]


def baseline_of(scenario: str | PathLike[str]) -> Path:
    """Where a scenario's baseline is kept: beside its file, or for a built-in, in this folder."""
    path = locate(scenario)
    return (path if path == Path(scenario) else Path(path.name)).with_suffix(".baseline.json")
