"""What can happen to a minion, in and out of a fight."""

from typing import Literal, TypeAlias

from forklore.sim.engine.kit import Actor, Event, FrozenMap, event
from forklore.sim.systems.games.dgrpg.settings import Attribute, Speciality

Result: TypeAlias = Literal["success", "cost", "failure"]
Condition: TypeAlias = Literal[
    "cowed", "hidden", "armoured", "bolstered", "weakened", "out", "dead"
]
"""It lasts for one fight. Only an extra is "out" or "dead" here: the roster has the others."""

Verdict: TypeAlias = Literal["won", "lost", "drawn"]


@event("dgrpg.generated")
class MinionGenerated(Event):
    """`scores` are in the order BRUTE, DEFT, GUTSY, CLEVER, WILY, STUB."""

    actor: Actor
    kind: str
    scores: tuple[int, ...]
    specialities: tuple[Speciality, ...]
    vigour: int


@event("dgrpg.tried")
class TaskTried(Event):
    actor: Actor
    attribute: Attribute
    to: str
    total: int
    over: int
    result: Result

    @property
    def success(self) -> bool | None:
        return None if self.result == "cost" else self.result == "success"


@event("dgrpg.spell_cast")
class SpellCast(Event):
    actor: Actor
    spell: Literal["blast", "bolster", "weaken", "utility"]


@event("dgrpg.blame_shifted")
class BlameShifted(Event):
    actor: Actor
    target: Actor


@event("dgrpg.haggled")
class Haggled(Event):
    actor: Actor
    target: Actor
    goods: int


@event("dgrpg.harmed")
class Harmed(Event):
    actor: Actor
    damage: int
    cause: str


@event("dgrpg.healed")
class Healed(Event):
    actor: Actor
    vigour: int


@event("dgrpg.rested")
class Rested(Event):
    """`vigour` is what each of those who were wounded or had cast spells now has."""

    vigour: FrozenMap[str, int]


@event("dgrpg.xp_changed")
class XpChanged(Event):
    """`xp` counts toward the next level only."""

    actor: Actor
    xp: int


@event("dgrpg.fight_began")
class FightBegan(Event):
    """`party` and `foes` are the characters in it. Extras join afterwards."""

    party: tuple[Actor, ...]
    foes: tuple[Actor, ...]
    edges: int
    foe_edges: int
    deadly: bool


@event("dgrpg.extra_joined")
class ExtraJoined(Event):
    """Someone who exists for this fight alone. A Creep's lackey has no `kind`."""

    actor: Actor
    kind: str | None
    name: str
    level: int
    in_party: bool
    scores: tuple[int, ...]
    specialities: tuple[Speciality, ...]
    vigour: int


@event("dgrpg.initiative_settled")
class InitiativeSettled(Event):
    order: tuple[Actor, ...]


@event("dgrpg.turn_began")
class TurnBegan(Event):
    actor: Actor
    round: int


@event("dgrpg.attacked")
class Attacked(Event):
    """`damage` is None on a miss. `shielding` is the ally whose place the target took."""

    actor: Actor
    target: Actor
    total: int
    over: int
    damage: int | None
    shielding: Actor | None
    afterimage: bool = False

    @property
    def success(self) -> bool:
        return self.damage is not None


@event("dgrpg.condition_gained")
class ConditionGained(Event):
    actor: Actor
    condition: Condition


@event("dgrpg.fought_on")
class FoughtOn(Event):
    actor: Actor


@event("dgrpg.fight_ended")
class FightEnded(Event):
    verdict: Verdict
    rounds: int
