"""What can happen under the d6 rules."""

from typing import Literal, TypeAlias

from forklore.sim.engine.core.fight import Result
from forklore.sim.engine.kit import Actor, Event, event
from forklore.sim.systems.blocks import fights
from forklore.sim.systems.games.d6.settings import Stat

Kind: TypeAlias = Literal["fight", "argument"]


@event("d6.checked")
class Checked(Event):
    """`grade` is 1 to 6 for a pass, and -1 to -6 for a failure."""

    actor: Actor
    stat: Stat
    task: str | None
    modifier: int
    total: int
    difficulty: int
    grade: int

    @property
    def success(self) -> bool:
        return self.grade > 0


@event("d6.jumped")
class Jumped(Event):
    """A jump of 0 centimetres is a fall."""

    actor: Actor
    total: int
    centimetres: int
    success: bool


@event("d6.lift_tried")
class LiftTried(Event):
    actor: Actor
    kilograms: int
    limit: int


@event("d6.listened")
class Listened(Event):
    """`insight` is 0 to 3. `truthful` is None unless the listener found out."""

    actor: Actor
    speaker: Actor
    total: int
    against: int
    insight: int
    truthful: bool | None


@event("d6.modifier_granted")
class ModifierGranted(Event):
    actor: Actor
    modifier: str
    uses: int | None
    until: int | None


@event("d6.modifier_used")
class ModifierUsed(Event):
    actor: Actor
    modifier: str
    left: int


@event("d6.modifier_expired")
class ModifierExpired(Event):
    actor: Actor
    modifier: str


@event("d6.conflict_began")
class ConflictBegan(Event):
    kind: Kind
    ours: tuple[Actor, ...]
    theirs: tuple[Actor, ...]
    environment: str | None


@event("d6.intercepted")
class Intercepted(Event):
    round: int
    actor: Actor
    ward: Actor
    attacker: Actor


@event("d6.clashed")
class Clashed(Event):
    """Two totals met. If the target was not `opposing`, theirs has a roll of 0 in it."""

    round: int
    actor: Actor
    target: Actor
    total: int
    against: int
    opposing: bool
    damage: int = 0
    out_of_reach: bool = False
    afterimage: bool = False

    @property
    def loser(self) -> str:
        """It means nothing on a tie, which does no damage."""
        return self.target if self.total > self.against else self.actor


@event("d6.round_passed")
class RoundPassed(Event):
    """A scenario's rules took the place of all its clashes."""

    round: int


@event("d6.voice_ignored")
class VoiceIgnored(Event):
    actor: Actor
    speaker: Actor


@event("d6.conceded")
class Conceded(Event):
    actor: Actor


@event("d6.conflict_ended")
class ConflictEnded(Event):
    """`survivors` are those left on the side that started it."""

    result: Result
    survivors: int


@event("d6.healed")
class Healed(fights.Healed):
    pass


@event("d6.hurt")
class Hurt(fights.Hurt):
    pass
