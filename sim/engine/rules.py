"""A scenario made ready to play: its systems, their settings, and every name resolved."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property
from types import NoneType
from typing import Any, Self

from forklore.events.codec import Decoder
from forklore.events.envelope import Event
from forklore.events.errors import ForkloreError, suggest
from forklore.events.values import FrozenMap, freeze
from forklore.sim.engine.actions import Action, Cast, Outcome
from forklore.sim.engine.agenda import Agenda
from forklore.sim.engine.calendar import calendar
from forklore.sim.engine.catalogue import Catalogue
from forklore.sim.engine.entries import Entry, read_entry
from forklore.sim.engine.fields import settings_in
from forklore.sim.engine.formulas import Formula
from forklore.sim.engine.metrics import Metrics
from forklore.sim.engine.names import CAST, Names
from forklore.sim.engine.paths import TOO_DEEP, too_deep, with_changes
from forklore.sim.engine.reading import Reader
from forklore.sim.engine.scripts import Script
from forklore.sim.engine.settings import About, InvalidScenario, Problem, fold
from forklore.sim.engine.tables import read_tables
from forklore.sim.engine.world import World


class Rules:
    """Raises `InvalidScenario` with all that is wrong in `data`.

    `self.data` is the same scenario with every default filled in, which is what a log keeps.
    """

    def __init__(self, data: Mapping[str, Any], catalogue: Catalogue) -> None:
        if too_deep(data):
            raise InvalidScenario([Problem("", TOO_DEEP)])
        reader = Reader()
        self.catalogue = catalogue
        tables = read_tables(data, catalogue, reader)
        self.outline, self.settings, self.sheets = tables.outline, tables.settings, tables.sheets
        self.systems = [calendar, *(catalogue[name] for name in self.settings)]
        self.cast: Cast = next(system.cast for system in self.systems if system.cast)
        self.formulas: dict[str, Formula] = {}
        self.scripts: dict[str, Script] = {}
        self.names = Names(self)
        self.actions: dict[str, list[tuple[str, Action]]] = defaultdict(list)
        self._gather_names(reader)
        self.metrics = Metrics(self, reader)
        self.agenda = Agenda(
            setup=[*self._scripts_of("setup", reader), self.outline.setup],
            daily=[self.outline.schedule, *self._scripts_of("routine", reader)],
            due=self._scripts_of("due", reader),
        )
        reader.finish(self)
        reader.problems += (
            problem for system in self.systems for problem in system.checks.run(self)
        )
        if reader.problems:
            raise InvalidScenario(list(dict.fromkeys(reader.problems)))
        self.data: FrozenMap[str, Any] = freeze(tables.resolved())
        self._gather_handlers()
        self.start = World(self, {})
        for system in self.systems:
            if system.state_type is not NoneType:
                # A system's start may read those before it.
                self.start = World(self, self.start.slices | {system.name: system.start.run(self)})

    @property
    def rules(self) -> Self:
        """So that `system.settings(...)` takes rules as well as a view."""
        return self

    @property
    def versions(self) -> FrozenMap[str, int]:
        return FrozenMap({system.name: system.version for system in self.systems})

    @cached_property
    def decoder(self) -> Decoder:
        return Decoder(self.projections)

    @cached_property
    def numbers(self) -> dict[str, int | Fraction]:
        """The settings that an expression can read."""
        found = ((fold(path), value) for path, value, _ in self.each_setting())
        return {path: value for path, value in found if isinstance(value, int | Fraction)}

    def each_setting(self) -> Iterator[tuple[str, Any, About]]:
        """Every setting: its dotted path, its value and its meaning."""
        yield from settings_in(self.outline, "")
        for name, settings in self.settings.items():
            if name != CAST:
                yield from settings_in(settings, name)
                continue
            for kind, character in settings.items():
                for sheet in (character, *(sheets[kind] for sheets in self.sheets.values())):
                    yield from settings_in(sheet, f"{CAST}.{kind}")

    def changed(self, changes: Mapping[str, Any]) -> "Rules":
        """These rules with some settings replaced, by dotted path."""
        return Rules(with_changes(self.data, changes), self.catalogue)

    def with_tables(self, tables: Mapping[str, Any]) -> "Rules":
        return Rules({**self.data, **tables}, self.catalogue)

    def action(self, name: str) -> Action:
        """An action by its name or, where two systems share one, by `system.name`."""
        owner, _, short = name.rpartition(".")
        found = {
            system: act for system, act in self.actions.get(short, ()) if owner in ("", system)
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
        raise ForkloreError(f"there is no action '{name}'{suggest(name, self.actions)}")

    def read_entry(
        self, data: Any, place: str, reader: Reader, given: frozenset[str]
    ) -> Entry | None:
        return read_entry(self, data, place, reader, given)

    def _gather_names(self, reader: Reader) -> None:
        for system in self.systems:
            self.names.gauges |= {fold(gauge.name): gauge for gauge in system.gauges.run(self)}
            for trait in system.traits.run(self):
                if self.names.traits.setdefault(fold(trait.name), trait) is not trait:
                    reader.problem(
                        system.name, f"characters already have a '{trait.name}'; rename one"
                    )
            for action in system.actions:
                self.actions[action.name].append((system.name, action))
        # A scenario's own action wins, so that no later built-in one can break the scenario.
        for system in self.systems:
            self.actions |= {own.name: [(system.name, own)] for own in system.defines.run(self)}

    def _scripts_of(self, hook: str, reader: Reader) -> list[Script]:
        entries = {system.name: list(getattr(system, hook).run(self)) for system in self.systems}
        return [
            Script.read(data, f"{name}:{hook}", reader) for name, data in entries.items() if data
        ]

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
