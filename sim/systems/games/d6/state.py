"""Wounds, modifiers in hand, the latest check and the latest conflict."""

from forklore.sim.engine.core.fight import Result
from forklore.sim.engine.kit import PEOPLE, YES_OR_NO, Frozen, FrozenMap, System, View, replace
from forklore.sim.systems.blocks.characters.events import CharacterDied
from forklore.sim.systems.blocks.characters.state import is_alive
from forklore.sim.systems.blocks.fights import Wounds, with_wound
from forklore.sim.systems.games.d6 import events
from forklore.sim.systems.games.d6.settings import D6, Sheet


class Held(Frozen):
    """A modifier in hand: its uses left, and its last day. None is no limit."""

    uses: int | None
    until: int | None = None


class Conflict(Frozen):
    """`doubts` are an argument's wounds, which end with it."""

    kind: events.Kind
    ours: tuple[str, ...]
    theirs: tuple[str, ...]
    environment: str | None
    doubts: Wounds = FrozenMap()


class State(Frozen):
    """`held` lacks what a character carries and has not yet used."""

    wounds: Wounds = FrozenMap()
    held: FrozenMap[str, FrozenMap[str, Held]] = FrozenMap()
    grade: int = 0
    insight: int = 0
    conflict: Conflict | None = None
    rounds: int = 0
    result: Result | None = None
    survivors: int = 0


d6 = System("d6", "Checks, fights and arguments on one d6", settings=D6, state=State)
sheet = d6.sheet(Sheet)
d6.asks_among(YES_OR_NO, "d6.intercept", "d6.ignore")
d6.asks_among(YES_OR_NO._replace(endings=lambda rules: d6.settings(rules).modifiers), "d6.spend.*")
d6.asks_among(PEOPLE, "d6.target")


def health(view: View, actor: str) -> int:
    if not is_alive(view, actor):
        return 0
    return max(0, sheet(view, actor).health - d6.state(view).wounds.get(actor, 0))


def conflict(view: View) -> Conflict:
    under_way = d6.state(view).conflict
    assert under_way, "no conflict is under way"
    return under_way


def health_left(view: View, actor: str) -> int:
    """The health that someone has left in the conflict under way."""
    under_way = conflict(view)
    if under_way.kind == "fight":
        return health(view, actor)
    return max(0, sheet(view, actor).health - under_way.doubts.get(actor, 0))


@d6.on(events.Checked)
def _checked(state: State, event: events.Checked) -> State:
    return replace(state, grade=event.grade)


@d6.on(events.Listened)
def _listened(state: State, event: events.Listened) -> State:
    return replace(state, insight=event.insight)


def _with_modifier(state: State, actor: str, modifier: str, held: Held | None) -> State:
    hand = state.held.get(actor, FrozenMap())
    hand = hand.set(modifier, held) if held else hand.without(modifier)
    hands = state.held.set(actor, FrozenMap(sorted(hand.items())))
    return replace(state, held=FrozenMap(sorted(item for item in hands.items() if item[1])))


@d6.on(events.ModifierGranted)
def _granted(state: State, event: events.ModifierGranted) -> State:
    return _with_modifier(state, event.actor, event.modifier, Held(event.uses, event.until))


@d6.on(events.ModifierUsed)
def _used(state: State, event: events.ModifierUsed) -> State:
    held = state.held.get(event.actor, FrozenMap()).get(event.modifier)
    return _with_modifier(
        state, event.actor, event.modifier, Held(event.left, held.until if held else None)
    )


@d6.on(events.ModifierExpired)
def _expired(state: State, event: events.ModifierExpired) -> State:
    return _with_modifier(state, event.actor, event.modifier, None)


@d6.on(events.ConflictBegan)
def _began(state: State, event: events.ConflictBegan) -> State:
    begun = Conflict(event.kind, event.ours, event.theirs, event.environment)
    return replace(state, conflict=begun, rounds=0, result=None, survivors=0)


@d6.on(events.Intercepted)
def _intercepted(state: State, event: events.Intercepted) -> State:
    return replace(state, rounds=event.round)


@d6.on(events.RoundPassed)
def _passed(state: State, event: events.RoundPassed) -> State:
    return replace(state, rounds=event.round)


@d6.on(events.Clashed)
def _clashed(state: State, clash: events.Clashed) -> State:
    wounds, under_way = state.wounds, state.conflict
    if clash.damage and under_way and under_way.kind == "argument":
        doubts = with_wound(under_way.doubts, clash.loser, clash.damage)
        under_way = replace(under_way, doubts=doubts)
    elif clash.damage:
        wounds = with_wound(wounds, clash.loser, clash.damage)
    return replace(state, wounds=wounds, conflict=under_way, rounds=clash.round)


@d6.on(events.Conceded)
def _conceded(state: State, event: events.Conceded) -> State:
    assert state.conflict
    ours, theirs = (
        tuple(one for one in side if one != event.actor)
        for side in (state.conflict.ours, state.conflict.theirs)
    )
    return replace(state, conflict=replace(state.conflict, ours=ours, theirs=theirs))


@d6.on(events.ConflictEnded)
def _ended(state: State, event: events.ConflictEnded) -> State:
    return replace(state, conflict=None, result=event.result, survivors=event.survivors)


@d6.on(CharacterDied)
def _died(state: State, event: CharacterDied) -> State:
    actor = event.actor
    return replace(state, wounds=state.wounds.without(actor), held=state.held.without(actor))
