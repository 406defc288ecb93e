"""The minions, the fight that is under way, and how events change them."""

from typing import Any, get_args

from forklore.sim.engine.kit import (
    YES_OR_NO,
    Frozen,
    Options,
    Register,
    System,
    replace,
)
from forklore.sim.systems.blocks.characters.events import CharacterRecovered
from forklore.sim.systems.games.dgrpg import events
from forklore.sim.systems.games.dgrpg.events import Condition
from forklore.sim.systems.games.dgrpg.settings import Dgrpg
from forklore.sim.systems.games.dgrpg.sheets import Attribute, Sheet, Speciality


class Extra(Frozen):
    """What the roster would know, for someone who is not on it."""

    name: str
    level: int


class Minion(Frozen):
    kind: str | None
    scores: tuple[int, ...]
    specialities: tuple[Speciality, ...]
    vigour: int
    xp: int = 0
    spells_cast: int = 0
    conditions: tuple[Condition, ...] = ()
    extra: Extra | None = None


class Fight(Frozen):
    """`turn` is the place in `order` of the next to act."""

    party: tuple[str, ...]
    foes: tuple[str, ...]
    edges: int
    foe_edges: int
    deadly: bool
    order: tuple[str, ...] = ()
    round: int = 1
    turn: int = 0


class Tally(Frozen):
    fights: int = 0
    wins: int = 0
    rounds: int = 0
    won: bool = False


class Dungeon(Frozen):
    minions: Register[str, Minion] = Register.of()
    fight: Fight | None = None
    tally: Tally = Tally()

    def changing(self, who: str, **changes: Any) -> "Dungeon":
        minions = self.minions.set(who, replace(self.minions[who], **changes))
        return Dungeon(minions, self.fight, self.tally)

    def wounding(self, who: str, damage: int) -> "Dungeon":
        return self.changing(who, vigour=max(0, self.minions[who].vigour - damage))


dgrpg = System(
    "dgrpg",
    "Minions of a dungeon: tasks, fights, classes",
    settings=Dgrpg,
    state=Dungeon,
    version=2,
)
sheets = dgrpg.sheet(Sheet)
dgrpg.asks_among(Options(get_args(Attribute)), "dgrpg.arrange")
dgrpg.asks_among(Options(numbers=True, endings=lambda _: get_args(Attribute)), "dgrpg.buy.*")
dgrpg.asks_among(Options(get_args(Speciality)), "dgrpg.speciality")
dgrpg.asks_among(Options(("attack", "blast", "bolster", "weaken")), "dgrpg.deed")
dgrpg.asks_among(YES_OR_NO, "dgrpg.protect", "dgrpg.fight_on", "dgrpg.utility")
_FIGHTERS = Options(people=True, like=r".*#\d+")  # lackeys are in no table
dgrpg.asks_among(_FIGHTERS, "dgrpg.squad")
_AIMS = "target blast_target bolster weaken intimidate"
dgrpg.asks_among(
    _FIGHTERS, *(f"dgrpg.{one}" for one in _AIMS.split()), strength="the target's vigour"
)
dgrpg.asks_among(_FIGHTERS, "dgrpg.scapegoat", strength="how wily the target is")


@dgrpg.on(events.MinionGenerated)
def _generated(dungeon: Dungeon, event: events.MinionGenerated) -> Dungeon:
    minion = Minion(event.kind, event.scores, event.specialities, event.vigour)
    return replace(dungeon, minions=dungeon.minions.set(event.actor, minion))


@dgrpg.on(events.SpellCast)
def _cast(dungeon: Dungeon, event: events.SpellCast) -> Dungeon:
    return dungeon.changing(event.actor, spells_cast=dungeon.minions[event.actor].spells_cast + 1)


@dgrpg.on(events.Harmed)
def _harmed(dungeon: Dungeon, event: events.Harmed) -> Dungeon:
    return dungeon.wounding(event.actor, event.damage)


@dgrpg.on(events.Healed)
def _healed(dungeon: Dungeon, event: events.Healed) -> Dungeon:
    return dungeon.changing(event.actor, vigour=event.vigour)


@dgrpg.on(events.Rested)
def _rested(dungeon: Dungeon, event: events.Rested) -> Dungeon:
    for who, vigour in event.vigour.items():
        dungeon = dungeon.changing(who, vigour=vigour, spells_cast=0)
    return dungeon


@dgrpg.on(CharacterRecovered)
def _recovered(dungeon: Dungeon, event: CharacterRecovered) -> Dungeon:
    """Whoever is back in action has at least 1 Vigour."""
    minion = dungeon.minions.get(event.actor)
    return dungeon.changing(event.actor, vigour=1) if minion and not minion.vigour else dungeon


@dgrpg.on(events.XpChanged)
def _learned(dungeon: Dungeon, event: events.XpChanged) -> Dungeon:
    return dungeon.changing(event.actor, xp=event.xp)


@dgrpg.on(events.FightBegan)
def _began(dungeon: Dungeon, event: events.FightBegan) -> Dungeon:
    fight = Fight(event.party, event.foes, event.edges, event.foe_edges, event.deadly)
    return replace(dungeon, fight=fight)


@dgrpg.on(events.ExtraJoined)
def _joined(dungeon: Dungeon, event: events.ExtraJoined) -> Dungeon:
    fight, who, extra = dungeon.fight, event.actor, Extra(event.name, event.level)
    assert fight
    if event.in_party:
        fight = replace(fight, party=(*fight.party, who))
    else:
        fight = replace(fight, foes=(*fight.foes, who))
    minion = Minion(event.kind, event.scores, event.specialities, event.vigour, extra=extra)
    return Dungeon(dungeon.minions.set(who, minion), fight, dungeon.tally)


@dgrpg.on(events.InitiativeSettled)
def _ordered(dungeon: Dungeon, event: events.InitiativeSettled) -> Dungeon:
    assert dungeon.fight
    return replace(dungeon, fight=replace(dungeon.fight, order=event.order))


@dgrpg.on(events.TurnBegan)
def _turn(dungeon: Dungeon, event: events.TurnBegan) -> Dungeon:
    assert dungeon.fight
    turn = dungeon.fight.order.index(event.actor) + 1
    return replace(dungeon, fight=replace(dungeon.fight, round=event.round, turn=turn))


@dgrpg.on(events.Attacked)
def _attacked(dungeon: Dungeon, event: events.Attacked) -> Dungeon:
    if event.damage is None:
        return dungeon
    if "hidden" in (conditions := dungeon.minions[event.actor].conditions):
        seen = tuple(condition for condition in conditions if condition != "hidden")
        dungeon = dungeon.changing(event.actor, conditions=seen)
    return dungeon.wounding(event.target, event.damage)


@dgrpg.on(events.ConditionGained)
def _affected(dungeon: Dungeon, event: events.ConditionGained) -> Dungeon:
    conditions = {*dungeon.minions[event.actor].conditions, event.condition}
    return dungeon.changing(event.actor, conditions=tuple(sorted(conditions)))


@dgrpg.on(events.FightEnded)
def _ended(dungeon: Dungeon, event: events.FightEnded) -> Dungeon:
    """Extras leave no trace, so the hundredth fight costs what the first did."""
    minions = dungeon.minions
    for who, minion in minions.where(_is_marked).items():
        minions = (
            minions.without(who)
            if minion.extra
            else minions.set(who, replace(minion, conditions=()))
        )
    was, won = dungeon.tally, event.verdict == "won"
    tally = Tally(was.fights + 1, was.wins + won, was.rounds + event.rounds, won)
    return Dungeon(minions, None, tally)


def _is_marked(_: str, minion: Minion) -> bool:
    return bool(minion.extra or minion.conditions)
