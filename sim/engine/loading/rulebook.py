"""A scenario made ready to play: its systems, their settings, and every name resolved."""

from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from types import NoneType
from typing import Any, Self, cast

from forklore.events.codec import Decoder
from forklore.events.envelope import Event
from forklore.events.errors import ForkloreError, suggest
from forklore.events.json_text import from_json, to_json
from forklore.events.values import FrozenMap, freeze
from forklore.sim.engine.config.binder import Binder
from forklore.sim.engine.config.kinds import Field
from forklore.sim.engine.config.paths import TOO_DEEP, fold, too_deep, with_changes
from forklore.sim.engine.config.problems import InvalidScenario, Problem, refuse, warn_of
from forklore.sim.engine.config.settings import settings_in
from forklore.sim.engine.config.spelling import misspelt, unread_additions
from forklore.sim.engine.config.versions import (
    FIRST,
    LANGUAGE,
    LATEST,
    Languages,
    require_no_language,
)
from forklore.sim.engine.core.actions import Action, Outcome
from forklore.sim.engine.core.numbers import Value
from forklore.sim.engine.core.world import CAST, Cast, Rules, View, World
from forklore.sim.engine.language.arguments import Arguments
from forklore.sim.engine.language.formulas import Formula
from forklore.sim.engine.language.names import Names
from forklore.sim.engine.language.scripts import Script
from forklore.sim.engine.language.strategy.strategy import Strategy
from forklore.sim.engine.loading.catalogue import Catalogue
from forklore.sim.engine.loading.clock_system import clock_system
from forklore.sim.engine.loading.metrics import Metrics
from forklore.sim.engine.loading.schedule import Schedule
from forklore.sim.engine.loading.sections import Sections, read_sections, respell


class Rulebook:
    """Raises `InvalidScenario` with all that is wrong in `data`.

    `self.data` is the same scenario with every default filled in, which is what a log keeps.
    """

    arguments = Arguments

    def __init__(self, data: Mapping[str, Any], catalogue: Catalogue) -> None:
        if too_deep(data):
            raise InvalidScenario([Problem("", TOO_DEEP)])
        self.languages = Languages.of(data)
        binder = Binder(self.languages)
        self.catalogue = catalogue
        tables = {key: table for key, table in data.items() if key != LANGUAGE}
        sections = read_sections(tables, catalogue, binder)
        self.top_level, self.settings, self.sheets = sections
        self.systems = [clock_system, *(catalogue[name] for name in self.settings)]
        self.cast: Cast = next(system.cast for system in self.systems if system.cast)
        self.formulas: dict[str, Formula] = {}
        self.scripts: dict[str, Script] = {}
        self.names = Names(self)
        self.strategy = Strategy(self.top_level.strategy, self)
        self._gather_names(binder)
        self.metrics = Metrics(self.top_level, self.names, binder)
        self.schedule = Schedule(
            setup=[*self._scripts_of("setup", binder), self.top_level.setup],
            daily=[self.top_level.schedule, *self._scripts_of("routine", binder)],
            due=self._scripts_of("due", binder),
        )
        self.things = binder.things
        self._check_variants(sections, binder)
        binder.finish(self)
        self.names.read |= binder.named
        binder.problems += (
            problem for system in self.systems for problem in system.checks.run(self)
        )
        refuse(binder.problems)
        self.data: FrozenMap[str, Any] = freeze(sections.resolved() | self.languages.as_tables)
        self._warnings = binder.warnings
        self._gather_handlers()
        self.decoder = Decoder(self.projections)
        self.start = World(self, {})
        for system in self.systems:
            if system.state_type is not NoneType:
                # A system's start may read those before it.
                self.start = World(self, self.start.slices | {system.name: system.start.run(self)})
        self._follow_strategy()

    @staticmethod
    def of(holder: View | Rules) -> "Rulebook":
        """The whole, of which a world knows only the part that rule systems need."""
        return cast(Rulebook, holder.rules)

    def measure(self, view: View) -> dict[str, Value | None]:
        return self.metrics.of(view)

    @property
    def rules(self) -> Self:
        return self

    @property
    def can_end_early(self) -> bool:
        return self.top_level.until is not None

    @property
    def language(self) -> int:
        """The version of the language that the campaign began in."""
        return self.languages.at("")

    @property
    def versions(self) -> FrozenMap[str, int]:
        return self.versions_in(self.language)

    def versions_in(self, language: int) -> FrozenMap[str, int]:
        """Those of the systems, and of the language that some settings are written in."""
        named = {} if language == FIRST else {LANGUAGE: language}
        return FrozenMap({system.name: system.version for system in self.systems} | named)

    @cached_property
    def warnings(self) -> list[Problem]:
        found = (one for system in self.systems for one in system.warns.run(self))
        return list(dict.fromkeys([*self._warnings, *found]))

    @cached_property
    def numbers(self) -> dict[str, int | Fraction]:
        """The settings that an expression can read."""
        found = ((fold(path), value) for path, value, _ in self.each_setting())
        return {path: value for path, value in found if isinstance(value, int | Fraction)}

    def each_setting(self) -> Iterator[tuple[str, Any, Field]]:
        """Every setting: its dotted path, its value, and its type and meaning."""
        yield from settings_in(self.top_level, "", Field(Any))
        for name, settings in self.settings.items():
            if name != CAST:
                yield from settings_in(settings, name, Field(self.catalogue[name].settings_type))
                continue
            for kind, character in settings.items():
                for sheet in (character, *(sheets[kind] for sheets in self.sheets.values())):
                    yield from settings_in(sheet, f"{CAST}.{kind}", Field(Any))

    def changed(
        self, changes: Mapping[str, Any], language: int = LATEST, at_table: bool = False
    ) -> "Rulebook":
        """These rules with some settings replaced, by dotted path. It warns of new mistakes."""
        require_no_language(path.partition(".")[0] for path in changes)
        data = with_changes(self.data, changes) | self.languages.after(changes, language).as_tables
        if language == FIRST:
            return Rulebook(data, self.catalogue)
        changed = self.rewritten(data, changes, at_table)
        warn_of(one for one in changed.warnings if one not in self.warnings)
        return changed

    def rewritten(
        self, data: dict[str, Any], changes: Mapping[str, Any], at_table: bool = False
    ) -> "Rulebook":
        """The rules in `data`, which a person's `changes` made of these. A slip is refused.

        At a table, a stat that no rule reads may be meant for what people record.
        """
        refuse(misspelt(changes, self.data, self.things))
        respell(data, self.data, self.catalogue)
        changed = Rulebook(data, self.catalogue)
        refuse(misspelt(changes, self.data, changed.things))
        refuse(
            () if at_table else unread_additions(changes, self.data, self.things, changed.warnings)
        )
        return changed

    def with_tables(self, tables: Mapping[str, Any]) -> "Rulebook":
        return _with_tables(self, to_json(tables))

    def action(self, name: str) -> Action:
        """An action by its name or, where two systems share one, by `system.name`."""
        owner, _, short = name.rpartition(".")
        found = {
            system: act
            for system, act in self.names.actions.get(short, ())
            if owner in ("", system)
        }
        if len(found) > 1:
            full = " or ".join(f"'{system}.{short}'" for system in found)
            raise ForkloreError(f"several systems have an action '{short}'; write {full}")
        if found:
            return next(iter(found.values()))
        off = (self.catalogue[system] for system in self.catalogue if system not in self.settings)
        homes = [
            f"[{system.name}]" for system in off if any(a.name == short for a in system.actions)
        ]
        if homes:
            raise ForkloreError(f"the action '{name}' needs the table {' or '.join(homes)}")
        raise ForkloreError(f"there is no action '{name}'{suggest(name, self.names.actions)}")

    def _gather_names(self, binder: Binder) -> None:
        for system in self.systems:
            self.names.gauges |= {fold(gauge.name): gauge for gauge in system.gauges.run(self)}
            for trait in system.traits.run(self):
                if self.names.traits.setdefault(fold(trait.name), trait) is not trait:
                    binder.problem(
                        system.name, f"characters already have a '{trait.name}'; rename one"
                    )
            for fact in system.facts.run(self):
                self.names.facts[fact.of, fold(fact.name)] = fact
            for action in system.actions:
                self.names.actions[action.name].append((system.name, action))
        for name in self.catalogue.opened_by_people:
            for action in () if name in self.settings else self.catalogue[name].actions:
                if action.for_people:
                    self.names.actions[action.name].append((name, action))
        # A scenario's own action wins, so that no later built-in one can break the scenario.
        for system in self.systems:
            self.names.actions |= {
                own.name: [(system.name, own)] for own in system.defines.run(self)
            }

    def _check_variants(self, sections: Sections, binder: Binder) -> None:
        found = [one for one in self.top_level.changes if self.languages.at(one.place) > FIRST]
        before = sections.resolved() if found else {}
        for changes in found:
            binder.problems += changes.fit(before, self.things)

    def _scripts_of(self, hook: str, binder: Binder) -> list[Script]:
        entries = {system.name: list(getattr(system, hook).run(self)) for system in self.systems}
        return [
            binder.read(Script, data, f"{name}:{hook}") for name, data in entries.items() if data
        ]

    def _follow_strategy(self) -> None:
        """Scripts have been given it as they were checked."""
        for script in self.scripts.values():
            for entry in script.entries:
                entry.follow_strategy(self)
        for system in self.systems:
            system.steers.run(self)
        refuse(self.strategy.finish())

    def _gather_handlers(self) -> None:
        self.projections: dict[type[Event], list[tuple[str, Callable[[Any, Any], Any]]]] = {}
        self.reactions: dict[type[Event], list[Callable[[Any, Any], None]]] = {}
        self.stages: dict[str, Callable[..., Outcome]] = {}
        for system in self.systems:
            self.stages |= system.stages
            for kind in system.events:
                self.projections.setdefault(kind, [])
            for kind, evolve in system.projections.items():
                self.projections[kind].append((system.name, evolve))
            for kind, react in system.reactions:
                self.reactions.setdefault(kind, []).append(react)
        self.resets = [system.at_reset.run for system in self.systems if system.at_reset.is_set]
        self.stage_names = {stage: name for name, stage in self.stages.items()}


@lru_cache(maxsize=8)
def _with_tables(rules: Rulebook, tables: str) -> Rulebook:
    """Every future of a branch makes the same changes, which take longer to read than to play."""
    return Rulebook({**rules.data, **from_json(tables)}, rules.catalogue)
