"""What can happen in Runehack."""

from typing import Literal, TypeAlias

from forklore.sim.engine.kit import Actor, Event, event
from forklore.sim.systems.games.runehack.settings import Activity, Attribute, Pillar

Edge: TypeAlias = Literal["advantage", "disadvantage"]
RunEnding: TypeAlias = Literal["arrived", "late", "blocked", "stopped"]
HackEnding: TypeAlias = Literal["in", "late", "locked out", "stopped"]


@event("runehack.checked")
class Checked(Event):
    """`against` is the difficulty or, in the "height" style, the roller's Height."""

    actor: Actor
    attribute: Attribute
    purpose: str
    style: Literal["reliable", "reckless", "height"]
    edge: Edge | None
    total: int
    against: int
    passed: bool

    @property
    def success(self) -> bool:
        return self.passed


@event("runehack.rerolled")
class Rerolled(Event):
    """A hunch was spent to be rid of this total."""

    actor: Actor
    total: int


@event("runehack.sensed")
class Sensed(Event):
    actor: Actor
    target: Actor | None


@event("runehack.guessed")
class Guessed(Event):
    actor: Actor
    guess: str
    true: bool


@event("runehack.activity_spent")
class ActivitySpent(Event):
    actor: Actor
    kind: Activity


@event("runehack.diet_began")
class DietBegan(Event):
    """It takes hold at the reset of day `until`."""

    actor: Actor
    diet: str
    until: int


@event("runehack.diet_took_hold")
class DietTookHold(Event):
    actor: Actor
    diet: str


@event("runehack.body_lost")
class BodyLost(Event):
    actor: Actor


@event("runehack.pillar_raised")
class PillarRaised(Event):
    """`attribute` is the one that grows with it, if any does."""

    actor: Actor
    pillar: Pillar
    attribute: Attribute | None


@event("runehack.run_began")
class RunBegan(Event):
    actor: Actor
    course: str


@event("runehack.area_reached")
class AreaReached(Event):
    actor: Actor
    course: str
    area: str
    turn: int
    slowly: bool


@event("runehack.ambushed")
class Ambushed(Event):
    actor: Actor
    acts: int


@event("runehack.run_ended")
class RunEnded(Event):
    actor: Actor
    ending: RunEnding
    turns: int


@event("runehack.hack_began")
class HackBegan(Event):
    actor: Actor
    layers: int


@event("runehack.hack_ended")
class HackEnded(Event):
    actor: Actor
    ending: HackEnding
    layers_left: int
