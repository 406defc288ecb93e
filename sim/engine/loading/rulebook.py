"""A scenario made ready to play: its systems, their settings, and every name resolved."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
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
from forklore.sim.engine.config.converter import stored
from forklore.sim.engine.config.kinds import Field, fields_of
from forklore.sim.engine.config.paths import NUMBERS, TOO_DEEP, fold, too_deep
from forklore.sim.engine.config.problems import InvalidScenario, Problem, join, refuse, warn_of
from forklore.sim.engine.config.settings import settings_in
from forklore.sim.engine.config.spelling import misspelt, unread_additions, unread_arguments
from forklore.sim.engine.config.versions import (
    FIRST,
    LANGUAGE,
    LATEST,
    Languages,
    require_no_language,
)
from forklore.sim.engine.core.actions import Action, Outcome
from forklore.sim.engine.core.facts import Value
from forklore.sim.engine.core.watch import Watch
from forklore.sim.engine.core.world import CAST, Addition, Cast, Rules, View, World, kept_with_rules
from forklore.sim.engine.language.arguments import Arguments
from forklore.sim.engine.language.formulas import Formula
from forklore.sim.engine.language.names import Names
from forklore.sim.engine.language.scripts import Script
from forklore.sim.engine.language.strategy.strategy import Strategy
from forklore.sim.engine.language.warn.texts import only_said
from forklore.sim.engine.loading.catalogue import Catalogue
from forklore.sim.engine.loading.clock_system import clock_system
from forklore.sim.engine.loading.inheritance.inherited_changes import (
    INCLUDE,
    brought_in,
    is_spare,
    known_and_offered,
    new_heirs,
    with_inherited,
    with_new_parents,
    with_offered,
    without_effect,
)
from forklore.sim.engine.loading.inheritance.templates import LIKE, TEMPLATES, Templates
from forklore.sim.engine.loading.measures.asked import NOTHING_ASKED, Asked
from forklore.sim.engine.loading.measures.metrics import Metrics
from forklore.sim.engine.loading.schedule import Schedule
from forklore.sim.engine.loading.sections import read_sections, respell
from forklore.sim.engine.loading.top_level import TopLevel


class Rulebook:
    """Raises `InvalidScenario` with all that is wrong in `data`.

    `self.data` is the same scenario with every default filled in, which is what a log keeps. It
    has only the templates in use, and their heirs as they were written. What is `asked` is
    measured beside the metrics, and is no part of the scenario.
    """

    arguments = Arguments

    def __init__(
        self, data: Mapping[str, Any], catalogue: Catalogue, asked: Asked = NOTHING_ASKED
    ) -> None:
        if too_deep(data):
            raise InvalidScenario([Problem("", TOO_DEEP)])
        self.templates = Templates(
            {key: one for key, one in data.items() if key != TEMPLATES or key not in catalogue}
        )
        try:
            self._read(data, catalogue)
        except InvalidScenario as error:
            raise InvalidScenario(self._at_home(error.problems)) from None
        self.asked, self.metrics.asked = asked, asked.checked(self)

    def _read(self, data: Mapping[str, Any], catalogue: Catalogue) -> None:
        self.worked_out: dict[Hashable, Any] = {}
        self.languages = Languages.of(data)
        binder = Binder(self.languages)
        self.catalogue = catalogue
        tables = {key: table for key, table in data.items() if key != LANGUAGE}
        sections = read_sections(tables, self.templates, catalogue, binder)
        self.top_level, self.settings, self.sheets = sections
        self.systems = [clock_system, *(catalogue[name] for name in self.settings)]
        self.cast: Cast = next(system.cast for system in self.systems if system.cast)
        self.formulas: dict[str, Formula] = {}
        self.scripts: dict[str, Script] = {}
        self.stat_additions: Mapping[str, Addition] = {
            name: add for one in self.systems for name, add in one.adds_to_stats.run(self).items()
        }
        self.names = Names(self)
        self.strategy = Strategy(self.top_level.strategy, self)
        self._gather_names(binder)
        self.metrics: Metrics = Metrics(self.top_level, self.names, binder)
        self.schedule = Schedule(
            setup=[*self._scripts_of("setup", binder), self.top_level.setup],
            daily=[self.top_level.schedule, *self._scripts_of("routine", binder)],
            due=self._scripts_of("due", binder),
        )
        self.things = binder.things | self.templates.things(binder.things)
        self._sections, self._inherited = sections, binder.inherited
        self._check_variants(binder)
        binder.finish(self)
        self.names.read |= binder.named
        binder.problems += (
            problem for system in self.systems for problem in system.checks.run(self)
        )
        refuse(binder.problems)
        self.data: FrozenMap[str, Any] = freeze(self._to_store() | self.languages.as_tables)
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
        labels = only_said(one.program.body for one in self.scripts.values() if one.program)
        right = self.names.meaningful | labels
        slips = self.names.texts.slips(right, self.names.stats, self.templates.home)
        return self._at_home([*self._warnings, *found, *slips])

    @kept_with_rules
    def numbers(self, table: str = "", /) -> dict[str, int | Fraction]:
        """The settings that an expression can read: at least all those of this table."""
        found = self.each_setting(table)
        return {fold(path): value for path, value, _ in found if isinstance(value, int | Fraction)}

    @cached_property
    def dice(self) -> dict[str, Formula]:
        """Those of the `[numbers]` that are dice."""
        found = ((join(NUMBERS, key), one.value) for key, one in self.top_level.numbers.items())
        return {fold(path): value for path, value in found if isinstance(value, Formula)}

    @cached_property
    def in_full(self) -> dict[str, Any]:
        """The scenario with all that each character and template inherits."""
        templates = {**self.templates.all, **self.templates.whole(TEMPLATES)}
        return self._sections.resolved() | ({TEMPLATES: templates} if templates else {})

    def each_setting(self, table: str = "") -> Iterator[tuple[str, Any, Field]]:
        """Every setting: its dotted path, its value, and its type and meaning.

        Given a `table`'s folded name, it passes over the systems that have no setting in it.
        """
        if table in ("", *fields_of(TopLevel)):
            yield from settings_in(self.top_level, "", Field(Any))
        for name, settings in self.settings.items():
            if name != CAST and table in ("", fold(name)):
                yield from settings_in(settings, name, Field(self.catalogue[name].settings_type))
            elif name == CAST and table in ("", CAST, TEMPLATES):
                yield from self._sections.of_cast(self.templates, self._inherited)

    def changed(
        self,
        changes: Mapping[str, Any],
        language: int = LATEST,
        at_table: bool = False,
        unstored: bool = False,
    ) -> "Rulebook":
        """These rules with some settings replaced, by dotted path. It warns of new mistakes.

        With `unstored`, they may use templates that a log of these rules would not have.
        """
        before: Mapping[str, Any] = self.data
        if unstored and self._has_templates:
            cast, known = self.data[CAST] | new_heirs(changes, self.templates), self.templates.all
            before = {**before, CAST: cast, TEMPLATES: known_and_offered(changes, known)}
            changes = with_offered(changes, known)
        require_no_language(path.partition(".")[0] for path in changes)
        data = with_inherited(before, changes, self.in_full if self.templates.used else {})
        data |= self.languages.after(changes, language).as_tables
        if language == FIRST:
            return Rulebook(data, self.catalogue, self.asked)
        changed = self.rewritten(data, changes, at_table)
        idle = dict.fromkeys(without_effect(changes, changed.templates))
        (warn_of if unstored else refuse)(idle)
        new = (one for one in changed.warnings if one not in self.warnings)
        had = {name for one in self.settings[CAST].values() for name in one.stats}
        warn_of(one for one in new if not is_spare(one, had))
        return changed

    def to_log(self, changes: Mapping[str, Any]) -> Mapping[str, Any]:
        """A campaign's changes, with the templates that they bring in spelt out."""
        if not self._has_templates:
            return changes
        return brought_in(changes, self.data.get(TEMPLATES, {}))

    @property
    def _has_templates(self) -> bool:
        """A user's system keeps its name, even if the language has since taken it."""
        return {INCLUDE, TEMPLATES}.isdisjoint(self.catalogue)

    def rewritten(
        self, data: dict[str, Any], changes: Mapping[str, Any], at_table: bool = False
    ) -> "Rulebook":
        """The rules in `data`, which a person's `changes` made of these. A slip is refused.

        At a table, a stat that no rule reads may be meant for what people record.
        """
        before = self.in_full
        if not any(path.strip().endswith(f".{LIKE}") for path in changes):
            refuse(misspelt(changes, before, self.things))
        respell(data, self.data, self.catalogue)
        changed = Rulebook(data, self.catalogue, self.asked)
        things = self.things | changed.things
        if any(misspelt(changes, before, things)):  # unless the thing has just been inherited
            refuse(misspelt(changes, with_new_parents(before, changed.templates), things))
        known = self.things | {one for one in things if one.startswith(f"{TEMPLATES}.")}
        refuse(() if at_table else unread_additions(changes, before, known, changed.warnings))
        refuse(() if at_table else unread_arguments(changes, before, data))
        return changed

    def asking(self, asked: Asked) -> "Rulebook":
        return self if asked == self.asked else Rulebook(self.data, self.catalogue, asked)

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
        if behind_own := self.names.built_in(short).get(owner):
            return behind_own
        off = (self.catalogue[system] for system in self.catalogue if system not in self.settings)
        homes = [
            f"[{system.name}]" for system in off if any(a.name == short for a in system.actions)
        ]
        if homes:
            raise ForkloreError(f"the action '{name}' needs the table {' or '.join(homes)}")
        raise ForkloreError(f"there is no action '{name}'{suggest(name, self.names.actions)}")

    def _at_home(self, problems: Iterable[Problem]) -> list[Problem]:
        """Each once, and at the template that wrote it, if it was inherited."""
        home = self.templates.home
        return list(dict.fromkeys(one._replace(place=home(one.place)) for one in problems))

    def _to_store(self) -> dict[str, Any]:
        data = self._sections.resolved()
        data[CAST] |= stored(self.templates.heirs)
        return data | self.templates.to_store()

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

    def _check_variants(self, binder: Binder) -> None:
        found = [one for one in self.top_level.changes if self.languages.at(one.place) > FIRST]
        before = self.in_full if found else {}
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
        watching = (one.watches.run(self) for one in self.systems if one.watches.is_set)
        self.watch = next(watching, Watch())
        for kind, react in self.watch.events.items():  # first, since a reaction's events are later
            self.reactions.setdefault(kind, []).insert(0, react)
        self.resets = [system.at_reset.run for system in self.systems if system.at_reset.is_set]
        self.stage_names = {stage: name for name, stage in self.stages.items()}


@lru_cache(maxsize=8)
def _with_tables(rules: Rulebook, tables: str) -> Rulebook:
    """Every future of a branch makes the same changes, which take longer to read than to play."""
    return Rulebook({**rules.data, **from_json(tables)}, rules.catalogue, rules.asked)
