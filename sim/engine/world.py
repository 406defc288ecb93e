"""The world: one slice of state for each system, changed only by events."""

from collections.abc import Hashable, Mapping
from typing import TYPE_CHECKING, Any

from forklore.events.envelope import Event
from forklore.events.errors import ForkloreError
from forklore.sim.engine.clock import Clock, SettingsChanged

if TYPE_CHECKING:
    from forklore.sim.engine.rules import Rules

CLOCK = "clock"


class View:
    """Anything from which the world can be read: a finished world, or a step under way."""

    __slots__ = ("rules", "slices")
    rules: "Rules"
    slices: dict[str, Any]

    def __init__(self, rules: "Rules", slices: Mapping[str, Hashable]) -> None:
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
