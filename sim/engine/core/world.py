"""The world: one slice of state for each system, changed only by events."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from fractions import Fraction
from functools import wraps
from typing import Any, Protocol, TypeAlias, TypeVar, cast

from forklore.events.codec import Decoder
from forklore.events.envelope import Event
from forklore.events.errors import ForkloreError
from forklore.events.values import FrozenMap
from forklore.sim.engine.config.versions import Languages
from forklore.sim.engine.core.clock import Clock, SettingsChanged
from forklore.sim.engine.core.watch import Watch

F = TypeVar("F", bound=Callable[..., Any])

CLOCK = "clock"
CAST = "characters"
"""The table that holds characters' sheets, and the prefix of their names."""

Addition: TypeAlias = Callable[["View", str, Any], Any]
"""Given a character and a stat as they have it written, it gives what the stat is now."""


class Cast(Protocol):
    """What the engine asks of the system that keeps the characters."""

    def starting(self, rules: "Rules") -> Sequence[str]:
        """Everyone who is there on the first day."""

    def known(self, rules: "Rules") -> Collection[str]:
        """Every name that can stand for characters: one's own, a kind's or a side's."""

    def not_played(self, rules: "Rules") -> Sequence[str]:
        """What they can do by their sheets that the rules leave out, each after a name."""

    def members(self, view: "View", group: str) -> Sequence[str]:
        """Everyone whom a name stands for, able or not. Newcomers go last."""

    def able(self, view: "View", group: str, but: str | None = None) -> Sequence[str]:
        """Those of them who can act."""

    def size(self, view: "View", group: str) -> int:
        """How many members it has."""

    def next_able(self, view: "View", group: str, first: int) -> tuple[int, str] | None:
        """The first who can act from that place among the members on, after their own place."""

    def is_one(self, view: "View", name: str) -> bool:
        """Whether a name is one character's own."""

    def is_out(self, view: "View", actor: str) -> bool:
        """Out of action, but neither dead nor retired."""

    def unable(self, view: "View", actor: str) -> str | None:
        """Why this character cannot act, if they cannot."""

    def kind(self, view: "View", actor: str) -> str:
        """The key of the table that holds this character's sheets."""

    def name(self, view: "View", actor: str) -> str:
        """What the story calls this character."""


class Rules(Hashable, Protocol):
    """A scenario as its rule systems see it. `data` is its tables, with every default filled in.

    `settings` are by system, and `sheets` by system and then by kind of character. `formulas` and
    `scripts` are by their dotted places, which is how a paused step finds them again.
    """

    data: FrozenMap[str, Any]
    languages: Languages
    systems: list[Any]
    settings: dict[str, Any]
    sheets: dict[str, FrozenMap[str, Any]]
    formulas: dict[str, Any]
    scripts: dict[str, Any]
    strategy: Any
    cast: Cast
    start: "World"
    decoder: Decoder
    projections: dict[type[Event], list[tuple[str, Callable[[Any, Any], Any]]]]
    reactions: dict[type[Event], list[Callable[[Any, Any], None]]]
    watch: Watch
    stat_additions: Mapping[str, Addition]
    stages: dict[str, Callable[..., Any]]
    stage_names: dict[Callable[..., Any], str]
    worked_out: dict[Hashable, Any]

    @property
    def rules(self) -> "Rules":
        """So that `system.settings(...)` takes rules as well as a view."""

    def measure(self, view: "View") -> dict[str, int | Fraction | None]:
        """Every metric. One that would divide by zero has no value."""

    def with_tables(self, tables: Mapping[str, Any]) -> "Rules": ...


def kept_with_rules(function: F) -> F:
    """Caches `function(rules, ...)` in the rules. A global cache would keep a sweep's every variant."""

    @wraps(function)
    def cached(rules: Rules, *more: Hashable) -> Any:
        if (key := (function, rules, more)) not in rules.worked_out:
            rules.worked_out[key] = function(rules, *more)
        return rules.worked_out[key]

    return cast(F, cached)


class View:
    """Anything from which the world can be read: a finished world, or a step under way."""

    __slots__ = ("rules", "slices")
    rules: Rules
    slices: dict[str, Any]

    def __init__(self, rules: Rules, slices: Mapping[str, Hashable]) -> None:
        self.rules = rules
        self.slices = dict(slices)

    @property
    def clock(self) -> Clock:
        clock: Clock = self.slices[CLOCK]
        return clock

    @property
    def day(self) -> int:
        day: int = self.slices[CLOCK].day
        return day

    def name(self, actor: str) -> str:
        """What the story calls a character."""
        return self.rules.cast.name(self, actor)


class World(View):
    """An immutable, hashable moment. Its settings are shared, and take no part in its hash."""

    __slots__ = ()

    def __hash__(self) -> int:
        return hash(tuple(self.slices.values()))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, World)
            and self.slices == other.slices
            and (self.rules is other.rules or self.rules.data == other.rules.data)
        )

    def __repr__(self) -> str:
        return f"World({self.slices!r})"


class Projection(View):
    """A working copy of a world, which events are folded into. It runs no rule."""

    __slots__ = ()

    @property
    def world(self) -> World:
        return World(self.rules, self.slices)

    def apply(self, event: Event) -> None:
        try:
            projections = self.rules.projections[type(event)]
        except KeyError:
            raise ForkloreError(f"no rule system here knows '{event.event_type}' events") from None
        slices = self.slices
        for name, evolve in projections:
            slices[name] = evolve(slices[name], event)
        if type(event) is SettingsChanged:
            self.rules = self.rules.with_tables(event.tables)
            fresh = self.rules.start.slices
            self.slices = {name: slices.get(name, fresh[name]) for name in fresh}


def evolve(world: World, event: Event) -> World:
    projection = Projection(world.rules, world.slices)
    projection.apply(event)
    return projection.world


def seen_by(view: View, viewer: str | None) -> World:
    """The world with others' secrets masked. It can be shown and compared, but not played on.

    A `viewer` of None is an onlooker, who holds nothing.
    """
    systems = view.rules.systems
    masked = {one.name: one.hides.run(view, viewer) for one in systems if one.hides.is_set}
    return World(view.rules, view.slices | masked)


def sees_all(view: View, viewer: str | None) -> bool:
    """Whether nothing is hidden from them at this moment."""
    return seen_by(view, viewer).slices == view.slices
