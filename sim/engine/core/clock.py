"""The clock (the day and the place in its schedule), and the engine's own events."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from msgspec import UNSET, UnsetType

from forklore.events.envelope import Event, event
from forklore.events.values import Frozen, FrozenMap

MAX_DAYS = 1_000_000
MAX_EVENTS_A_DAY = 1_000_000

Scalar: TypeAlias = int | bool | str | None
Scope: TypeAlias = Mapping[str, Scalar]
"""What is at hand in an action: "actor", "target", and names such as "roll.total"."""

Ending: TypeAlias = Literal["until", "days", "max_days"]


class Frame(Frozen, omit_defaults=True):
    """A part of an action that is still to be played. One that `waits` is passed an outcome.

    In the log, arguments that are `unchanged` since the last frame at its depth have no value.
    """

    stage: str
    arguments: FrozenMap[str, object]
    scope: FrozenMap[str, Scalar]
    waits: bool
    unchanged: tuple[str, ...] = ()


class Clock(Frozen):
    """`script`, `entry` and `member` point at what the day does next, after `under_way`.

    A group's pass is `among` those who were there when it began. None means that all of them were.
    """

    day: int = 1
    script: str | None = None
    entry: int = 0
    member: int = 0
    under_way: tuple[Frame, ...] = ()
    begun: bool = False
    capped: bool = False
    open_ended: bool = False
    ended: Ending | None = None
    among: int | None = None

    @property
    def days_played(self) -> int:
        return self.day - 1 + self.begun


@event("campaign.started")
class CampaignStarted(Event):
    """`scenario` has every default filled in. `versions` are those of the rules that ran it."""

    name: str
    seed: int
    open_ended: bool
    versions: FrozenMap[str, int]
    scenario: FrozenMap[str, object]


@event("settings.changed")
class SettingsChanged(Event):
    """`changes` is what was asked for. `tables` holds the top-level keys that it altered, whole."""

    changes: FrozenMap[str, object]
    tables: FrozenMap[str, object]
    versions: FrozenMap[str, int]


@event("seed.changed")
class SeedChanged(Event):
    seed: int


@event("action.requested")
class ActionRequested(Event):
    """Opens a step that a person asked for. `row` fingerprints the row that it was imported from.

    It has a `language` if it was written in a later version than the campaign began in.
    """

    action: str
    arguments: FrozenMap[str, object]
    row: str | None = None
    language: int | UnsetType = UNSET


@event("action.skipped")
class ActionSkipped(Event):
    """The schedule called for an action, and a rule forbade it."""

    action: str
    actor: str | None
    reason: str


@event("schedule.advanced")
class ScheduleAdvanced(Event, omit_defaults=True):
    script: str | None
    entry: int
    member: int
    under_way: tuple[Frame, ...]
    among: int | None = None


@event("cap.reached")
class CapReached(Event):
    """Something that might have gone on for ever was cut short."""

    what: str
    cap: int


@event("day.reset")
class DayReset(Event):
    day: int


@event("campaign.ended")
class CampaignEnded(Event):
    reason: Ending
