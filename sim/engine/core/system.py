"""A rule system: its settings, its slice of the world, its events, actions and narration."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from types import NoneType
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

import attrs

from forklore.events.codec import labelled
from forklore.events.envelope import Event
from forklore.events.errors import suggest
from forklore.sim.engine.config.problems import Problem
from forklore.sim.engine.core.actions import Action, Outcome
from forklore.sim.engine.core.facts import Fact, Gauge, Kind, Trait, Value
from forklore.sim.engine.core.fight import OwnFights
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.story import Story
from forklore.sim.engine.core.watch import Watch
from forklore.sim.engine.core.world import Addition, Cast, Rules, View

S = TypeVar("S")
T = TypeVar("T")
K = TypeVar("K")
E = TypeVar("E", bound=Event)
F = TypeVar("F", bound=Callable[..., Outcome])
H = TypeVar("H", bound=Callable[..., Any])

Plots: TypeAlias = Mapping[str, Mapping[str, Value]]
"""By chart, and then by line: each one's value now."""

Decorator: TypeAlias = Callable[[T], T]

HIDDEN = "?"


class Hook(Generic[H]):
    """One function that a system may supply, by using the hook as a decorator."""

    def __init__(self, default: H) -> None:
        self.run = default
        self.is_set = False

    def __call__(self, function: H) -> H:
        self.run, self.is_set = function, True
        return function


@attrs.frozen
class NoSettings:
    pass


class Options(NamedTuple):
    """These `words`, those that are `named` in the scenario, and perhaps any character or number.

    Any name that is `like` a pattern may come up too. A purpose that ends in `*` has `endings`.
    """

    words: Sequence[str] = ()
    named: Callable[[Rules], Iterable[str]] | None = None
    people: bool = False
    numbers: bool = False
    like: str | None = None
    endings: Callable[[Rules], Collection[str]] | None = None

    def lack(self, name: str, rules: Rules) -> str | None:
        """Why no option has this name, if none can."""
        names = [*self.words, *(self.named(rules) if self.named else ())]
        names += rules.cast.starting(rules) if self.people else ()
        if name in names or (self.numbers and re.fullmatch(r"0|-?[1-9]\d*", name)):
            return None
        if self.like and re.fullmatch(self.like, name):
            return None
        if self.people and name in (known := rules.cast.known(rules)):
            if name not in set(known):  # it is one that a recruit will be given
                return None
            return f"'{name}' is no one character; for a kind or a side, use 'when'"
        if self.numbers:
            return f"the options here are numbers, and '{name}' is none"
        return f"there is no option '{name}'{suggest(name, names)}"


YES_OR_NO = Options(("yes", "no"))
PEOPLE = Options(people=True)
NUMBERS = Options(numbers=True)


class Sheets(Generic[T]):
    """The keys that one system adds to each `[characters.NAME]` table."""

    def __init__(self, system: str, kind: type[T]) -> None:
        self.system = system
        self.kind = kind

    def __call__(self, view: View, actor: str) -> T:
        rules = view.rules
        sheet: T = rules.sheets[self.system][rules.cast.kind(view, actor)]
        return sheet

    def all(self, rules: Rules) -> Mapping[str, T]:
        """Every sheet, by the key of its table."""
        sheets: Mapping[str, T] = rules.sheets[self.system]
        return sheets


class System(Generic[S, T]):
    """A system is on when a scenario has a table of its `name`.

    `settings` is the type of that table, and `state` the immutable type of the system's slice of
    the world. Raise `version` whenever the same answers would give other events.
    """

    def __init__(
        self,
        name: str,
        help: str,
        *,
        settings: type[S] = NoSettings,  # type: ignore[assignment]
        state: type[T] = NoneType,  # type: ignore[assignment]
        version: int = 1,
        needs: tuple[str, ...] = (),
        brings: tuple[str, ...] = (),
    ) -> None:
        self.name = name
        self.help = help
        self.settings_type = settings
        self.state_type = state
        self.version = version
        self.needs = needs
        self.brings = brings
        """Systems that are on whenever this one is, with or without a table."""
        self.cast: Cast | None = None
        self.fights: OwnFights | None = None
        self.sheets: Sheets[Any] | None = None
        self.actions: list[Action] = []
        self.stages: dict[str, Callable[..., Outcome]] = {}
        self.projections: dict[type[Event], Callable[[T, Any], T]] = {}
        self.reactions: list[tuple[type[Event], Callable[[Step, Any], None]]] = []
        self.narrators: dict[type[Event], Callable[[Any, Story], str | None]] = {}
        self.events: list[type[Event]] = []
        self.questions: dict[str, Mapping[str, str]] = {}
        self.options: dict[str, Options] = {}

        self.start: Hook[Callable[[Rules], T]] = Hook(lambda rules: state())
        """The slice before the first event. It rolls nothing: dice belong in `setup`."""
        self.former_starts: dict[int, Callable[[Rules], T]] = {}
        """How earlier versions started, if otherwise. No event holds a start, so logs rest on it."""
        self.respells: Hook[Callable[[Any, Mapping[str, Any]], None]] = Hook(lambda *_: None)
        """Gives one spelling to what a person just wrote in its table, beside that as it was before."""
        self.checks: Hook[Callable[[Rules], Iterable[Problem]]] = Hook(lambda rules: ())
        """What is wrong with a scenario, beyond single values."""
        self.warns: Hook[Callable[[Rules], Iterable[Problem]]] = Hook(lambda rules: ())
        """What can be played, but is most likely a mistake."""
        self.setup: Hook[Callable[[Rules], Iterable[Mapping[str, Any]]]] = Hook(lambda rules: ())
        """Entries that are played once, before the first day's schedule."""
        self.routine: Hook[Callable[[Rules], Iterable[Mapping[str, Any]]]] = Hook(lambda rules: ())
        """Entries that policies play after the schedule, and that a real table plays for itself."""
        self.due: Hook[Callable[[Rules], Iterable[Mapping[str, Any]]]] = Hook(lambda rules: ())
        """Entries that are played at the end of each day, at a real table too."""
        self.at_reset: Hook[Callable[[Step], None]] = Hook(lambda step: None)
        """What the daily reset does to this system."""
        self.gauges: Hook[Callable[[Rules], Iterable[Gauge]]] = Hook(self._fields_as_metrics)
        """The numbers that expressions and metrics can read."""
        self.traits: Hook[Callable[[Rules], Iterable[Trait]]] = Hook(lambda rules: ())
        """The numbers that each character has."""
        self.adds_to_stats: Hook[Callable[[Rules], Mapping[str, Addition]]] = Hook(lambda rules: {})
        """By the name of a stat: what changes it wherever it is read."""
        self.blank_stats: Hook[Callable[[Any], Mapping[str, object]]] = Hook(lambda table: {})
        """The stats that its table, as it was written, names: each as 0 or as an empty list."""
        self.shows: Hook[Callable[[View], object]] = Hook(lambda view: labelled(self.state(view)))
        """The slice as plain data, for `show`, `diff` and `why`. Use the gauges' spelling."""
        self.hides: Hook[Callable[[View, str | None], T]] = Hook(lambda view, _: self.state(view))
        """The slice as one character sees it, with `HIDDEN` for each card that they cannot."""
        self.plots: Hook[Callable[[View], Plots]] = Hook(self._metrics_as_plot)
        """What reports chart over time. By default, the system's metrics."""
        self.defines: Hook[Callable[[Rules], Iterable[Action]]] = Hook(lambda rules: ())
        """Actions that come from the scenario's own tables."""
        self.facts: Hook[Callable[[Rules], Iterable[Fact]]] = Hook(lambda rules: ())
        """What scripts can read that is no plain number, and what they can change."""
        self.steers: Hook[Callable[[Rules], None]] = Hook(lambda rules: None)
        """Puts the scenario's strategy in place of rules of thumb that its own entries write."""
        self.watches: Hook[Callable[[Rules], Watch]] = Hook(lambda rules: Watch())
        """The actions and events that the scenario's rules play on. Only their own system has it."""
        self.locals: Hook[Callable[[Rules, str, str], Kind | None]] = Hook(lambda *_: None)
        """The kind of a name, if this system puts it at hand for the formula at a place."""
        self.lists_locals: Hook[Callable[[Rules, str], Iterable[str]]] = Hook(lambda *_: ())
        """Those names, to suggest to whoever misspells one, and for strategies to try."""

    def settings(self, view: View | Rules) -> S:
        settings: S = view.rules.settings[self.name]
        return settings

    def state(self, view: View) -> T:
        state: T = view.slices[self.name]
        return state

    def begun_in(self, version: int) -> "System[S, T]":
        """Today's rules, for a campaign that an earlier version of them started."""
        if version not in self.former_starts:
            return self
        system = copy(self)
        system.start = Hook(self.former_starts[version])
        return system

    def is_on(self, view: View | Rules) -> bool:
        return self.name in view.rules.settings

    def sheet(self, kind: type[K]) -> Sheets[K]:
        """Add a settings class's keys to every character's table. Call the result to read one."""
        self.sheets = sheets = Sheets(self.name, kind)
        return sheets

    def asks(self, *purposes: str, **sees: str) -> None:
        """List choices for strategies; `*` stands for any text. Their `sees` gives these numbers."""
        self.questions |= dict.fromkeys(purposes, sees)

    def asks_among(self, options: Options | list[str], /, *purposes: str, **sees: str) -> None:
        """As `asks`, with all that a strategy may `take` there."""
        self.asks(*purposes, **sees)
        listed = Options(options) if isinstance(options, list) else options
        self.options |= dict.fromkeys(purposes, listed)

    def on(self, kind: type[E]) -> Decorator[Callable[[T, E], T]]:
        """Say how an event, of this system or another, changes this slice. It must be pure."""

        def register(evolve: Callable[[T, E], T]) -> Callable[[T, E], T]:
            self.projections[kind] = evolve
            self.events.append(kind)
            return evolve

        return register

    def tells(self, kind: type[E]) -> Decorator[Callable[[E, Story], str | None]]:
        """Put an event into a sentence, or into None if the story is better without it."""

        def register(tell: Callable[[E, Story], str | None]) -> Callable[[E, Story], str | None]:
            self.narrators[kind] = tell
            self.events.append(kind)
            return tell

        return register

    def reacts_to(self, kind: type[E]) -> Decorator[Callable[[Step, E], None]]:
        """Act, in the same step, whenever such an event is emitted."""

        def register(react: Callable[[Step, E], None]) -> Callable[[Step, E], None]:
            self.reactions.append((kind, react))
            return react

        return register

    def action(
        self, name: str, *, passive: bool = False, for_people: bool = False, recruits: bool = False
    ) -> Callable[[F], F]:
        """Offer `function(step, **arguments)` to schedules and people, under its docstring."""

        def register(run: F) -> F:
            self.actions.append(
                Action.of(name, run, passive, for_people)._replace(recruits=recruits)
            )
            return run

        return register

    def returns(self, name: str) -> Decorator[Callable[[Rules, Collection[str]], Kind | None]]:
        """Say what kind of value one of its actions gives a script. See `Action`."""

        def register(kind_of: Callable[[Rules, Collection[str]], Kind | None]) -> Any:
            self.actions = [
                one._replace(returns=kind_of) if one.name == name else one for one in self.actions
            ]
            return kind_of

        return register

    def stage(self, name: str) -> Callable[[F], F]:
        """Name a later part of a long action, for `step.later` and `step.then`. Logs keep it."""

        def register(run: F) -> F:
            self.stages[f"{self.name}.{name}"] = run
            return run

        return register

    def _fields_as_metrics(self, rules: Rules) -> Iterator[Gauge]:
        for name, kind in getattr(self.state_type, "__annotations__", {}).items():
            if kind in (int, bool, "int", "bool"):
                yield Gauge(f"{self.name}.{name}", self._field(name), "", metric=True)

    def _metrics_as_plot(self, view: View) -> Plots:
        measured = view.rules.measure(view).items()
        own = ((name.partition("."), value) for name, value in measured if value is not None)
        return {
            self.name.replace("_", " ").capitalize(): {
                rest: value for (table, _, rest), value in own if table == self.name
            }
        }

    def _field(self, name: str) -> Callable[[View], int]:
        return lambda view: getattr(self.state(view), name)
