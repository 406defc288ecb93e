"""What can happen in HeckaRPG."""

from typing import Literal, TypeAlias

from forklore.sim.engine.kit import Actor, Event, event

Cards: TypeAlias = tuple[str, ...]
Attribute: TypeAlias = Literal["body", "mind"]
Cause: TypeAlias = Literal["darkness", "omnihedron", "taken", "given", "rest"]


@event("heckarpg.dealt_in")
class DealtIn(Event):
    actor: Actor
    body: str
    mind: str
    determination: int
    face_down: Cards


@event("heckarpg.checked")
class Checked(Event):
    actor: Actor
    attribute: Attribute
    difficulty: int
    matches: int
    watcher: bool

    @property
    def success(self) -> bool:
        return self.matches >= self.difficulty


@event("heckarpg.determination_changed")
class DeterminationChanged(Event):
    """`determination` and `face_down` are what they have now."""

    actor: Actor
    cause: Cause
    determination: int
    face_down: Cards


@event("heckarpg.card_added")
class CardAdded(Event):
    actor: Actor
    attribute: Attribute
    card: str
