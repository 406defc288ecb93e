"""The minions, be they characters or extras, the fight under way, and how events change them."""

from typing import Any, get_args

from forklore.sim.engine.kit import (
    YES_OR_NO,
    Frozen,
    Options,
    Register,
    Step,
    System,
    View,
    replace,
)
from forklore.sim.systems.blocks.characters.events import CharacterRecovered
from forklore.sim.systems.blocks.characters.state import characters, level
from forklore.sim.systems.games.dgrpg import events
from forklore.sim.systems.games.dgrpg.events import Condition
from forklore.sim.systems.games.dgrpg.settings import (
    ATTRIBUTES,
    Attribute,
    Dgrpg,
    Sheet,
    Speciality,
)

_GUTSY = ATTRIBUTES.index("gutsy")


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

    @property
    def acting(self) -> str | None:
        return self.order[self.turn - 1] if self.turn else None


class Tally(Frozen):
    fights: int = 0
    wins: int = 0
    rounds: int = 0
    won: bool = False


class Dungeon(Frozen):
    minions: Register[str, Minion] = Register.of()
    fight: Fight | None = None
    tally: Tally = Tally()

    def with_minion(self, who: str, **changes: Any) -> "Dungeon":
        minions = self.minions.set(who, replace(self.minions[who], **changes))
        return Dungeon(minions, self.fight, self.tally)

    def with_wound(self, who: str, damage: int) -> "Dungeon":
        return self.with_minion(who, vigour=max(0, self.minions[who].vigour - damage))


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
    cast = dungeon.minions[event.actor].spells_cast
    return dungeon.with_minion(event.actor, spells_cast=cast + 1)


@dgrpg.on(events.Harmed)
def _harmed(dungeon: Dungeon, event: events.Harmed) -> Dungeon:
    return dungeon.with_wound(event.actor, event.damage)


@dgrpg.on(events.Healed)
def _healed(dungeon: Dungeon, event: events.Healed) -> Dungeon:
    return dungeon.with_minion(event.actor, vigour=event.vigour)


@dgrpg.on(events.Rested)
def _rested(dungeon: Dungeon, event: events.Rested) -> Dungeon:
    for who, vigour in event.vigour.items():
        dungeon = dungeon.with_minion(who, vigour=vigour, spells_cast=0)
    return dungeon


@dgrpg.on(CharacterRecovered)
def _recovered(dungeon: Dungeon, event: CharacterRecovered) -> Dungeon:
    """Whoever is back in action has at least 1 Vigour."""
    minion = dungeon.minions.get(event.actor)
    return dungeon.with_minion(event.actor, vigour=1) if minion and not minion.vigour else dungeon


@dgrpg.on(events.XpChanged)
def _learned(dungeon: Dungeon, event: events.XpChanged) -> Dungeon:
    return dungeon.with_minion(event.actor, xp=event.xp)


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
        dungeon = dungeon.with_minion(event.actor, conditions=seen)
    return dungeon.with_wound(event.target, event.damage)


@dgrpg.on(events.ConditionGained)
def _affected(dungeon: Dungeon, event: events.ConditionGained) -> Dungeon:
    conditions = {*dungeon.minions[event.actor].conditions, event.condition}
    return dungeon.with_minion(event.actor, conditions=tuple(sorted(conditions)))


@dgrpg.on(events.FightEnded)
def _ended(dungeon: Dungeon, event: events.FightEnded) -> Dungeon:
    """Extras leave no trace, so the hundredth fight costs what the first did."""
    minions = dungeon.minions
    for who, minion in minions.where(_is_marked).items():
        cleared = replace(minion, conditions=())
        minions = minions.without(who) if minion.extra else minions.set(who, cleared)
    was, won = dungeon.tally, event.verdict == "won"
    tally = Tally(was.fights + 1, was.wins + won, was.rounds + event.rounds, won)
    return Dungeon(minions, None, tally)


def _is_marked(_: str, minion: Minion) -> bool:
    return bool(minion.extra or minion.conditions)


def minion(view: View, who: str) -> Minion:
    dungeon: Dungeon = view.slices[dgrpg.name]  # the hottest line of a fight
    return dungeon.minions[who]


def under_way(view: View) -> Fight:
    fight = dgrpg.state(view).fight
    assert fight, "no fight is under way"
    return fight


def sheet_of(view: View, kind: str | None) -> Sheet:
    return sheets.all(view.rules)[kind] if kind else dgrpg.settings(view).creep.lackey


def sheet(view: View, who: str) -> Sheet:
    return sheet_of(view, minion(view, who).kind)


def name(view: View, who: str) -> str:
    one = dgrpg.state(view).minions.get(who)
    return one.extra.name if one and one.extra else view.name(who)


def level_of(view: View, who: str) -> int:
    extra = minion(view, who).extra
    return extra.level if extra else level(view, who)


def knows(view: View, who: str, speciality: Speciality) -> bool:
    return speciality in minion(view, who).specialities


def holds_powers(view: View, who: str) -> bool:
    """Only a character can: an extra leaves no trace, and so has no Intensity to keep."""
    return minion(view, who).extra is None


def score(view: View, who: str, attribute: Attribute) -> int:
    return minion(view, who).scores[ATTRIBUTES.index(attribute)]


def modifier(step: Step, who: str, attribute: Attribute) -> int:
    """What an attribute adds. The raw scheme is for tasks only, and has the default here."""
    rule, at = dgrpg.settings(step).modifiers, score(step, who, attribute) - 1
    entry: int = getattr(rule, "default" if rule.scheme == "raw" else rule.scheme)[at]
    if rule.scheme != "dice" or not entry:
        return entry
    rolled = step.roll(f"d{abs(entry)}", f"dgrpg.{attribute}", who)
    return rolled if entry > 0 else -rolled


def full_vigour(rule: Dgrpg, sheet: Sheet, scores: tuple[int, ...], level: int) -> int:
    """GUTSY counts by the default table under any scheme, so that Vigour is never a die."""
    numbers = rule.of_class(sheet.minion_class)
    gutsy = rule.modifiers.default[scores[_GUTSY] - 1]
    first = sheet.max_vigour or numbers.vigour + gutsy
    return max(1, first + numbers.vigour_per_level * (level - 1))


def max_vigour(view: View, who: str) -> int:
    scores, rank = minion(view, who).scores, level_of(view, who)
    return full_vigour(dgrpg.settings(view), sheet(view, who), scores, rank)


def spells_left(view: View, who: str) -> int:
    if sheet(view, who).minion_class != "jinx":
        return 0
    rule = dgrpg.settings(view).jinx
    daily = rule.spells + max(0, level_of(view, who) - 1) // rule.levels_per_spell
    return max(0, daily - minion(view, who).spells_cast)


def still_up(view: View, fighters: tuple[str, ...]) -> list[str]:
    """Those of them who can still act."""
    minions, roster = dgrpg.state(view).minions, characters.state(view)
    return [
        who
        for who in fighters
        if (roster[who].status == "standing" if who in roster else _is_up(minions[who]))
    ]


def _is_up(extra: Minion) -> bool:
    return "out" not in extra.conditions and "dead" not in extra.conditions


def sides(view: View, who: str) -> tuple[list[str], list[str]]:
    """Who is standing on someone's own side, and on the other. Outside a fight, nobody is."""
    fight = dgrpg.state(view).fight
    if fight is None or (who not in fight.party and who not in fight.foes):
        return [], []
    party, foes = still_up(view, fight.party), still_up(view, fight.foes)
    return (party, foes) if who in fight.party else (foes, party)
