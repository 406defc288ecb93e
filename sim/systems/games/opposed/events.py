"""What can happen in opposed-roll combat."""

from typing import Literal

from forklore.sim.engine.core.fight import Result
from forklore.sim.engine.kit import Actor, Event, event
from forklore.sim.systems.blocks import fights
from forklore.sim.systems.games.opposed.settings import Defence


@event("opposed.fight_began")
class FightBegan(Event):
    """`ours` started it. `order` is that of everyone's turns."""

    ours: tuple[Actor, ...]
    theirs: tuple[Actor, ...]
    order: tuple[Actor, ...]
    our_space: int
    their_space: int


@event("opposed.turn_began")
class TurnBegan(Event):
    actor: Actor
    round: int
    maneuvers: int


@event("opposed.moved")
class Moved(Event):
    actor: Actor
    space: int


@event("opposed.attacked")
class Attacked(Event):
    """It costs the actor a maneuver, and the target one too if they defend.

    `damage` is what got past the `reduction`: to the target or, if it was countered, the actor.
    A blow that would have landed, but struck an `afterimage`, has "missed".
    """

    actor: Actor
    target: Actor
    strike: bool
    total: int
    defence: Defence
    against: int
    result: Literal["hit", "missed", "countered"]
    reduction: int = 0
    damage: int = 0
    afterimage: bool = False

    @property
    def victim(self) -> str:
        return self.actor if self.result == "countered" else self.target

    @property
    def success(self) -> bool:
        return self.result == "hit"


@event("opposed.maneuver_spent")
class ManeuverSpent(Event):
    """A scenario's rule took the place of an Attack, a Strike or a Move, or kept it from happening."""

    actor: Actor


@event("opposed.fight_ended")
class FightEnded(Event):
    result: Result


@event("opposed.healed")
class Healed(fights.Healed):
    pass


@event("opposed.hurt")
class Hurt(fights.Hurt):
    pass
