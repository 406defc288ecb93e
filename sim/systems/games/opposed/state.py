"""Wounds, where everyone stands in the fight under way, and how the latest one went."""

from typing import get_args

from forklore.sim.engine.core.fight import Result
from forklore.sim.engine.kit import (
    NUMBERS,
    PEOPLE,
    YES_OR_NO,
    Frozen,
    FrozenMap,
    Options,
    System,
    View,
    replace,
)
from forklore.sim.systems.blocks.characters.events import CharacterDied
from forklore.sim.systems.blocks.characters.state import is_alive
from forklore.sim.systems.blocks.fights import Wounds, with_wound
from forklore.sim.systems.games.opposed import events
from forklore.sim.systems.games.opposed.settings import Defence, Fighter, Opposed, Sheet


class Stance(Frozen):
    """`ours` is for the side that started the fight. Spaces count from 1."""

    ours: bool
    space: int
    maneuvers: int = 0


class State(Frozen):
    """`field` has those in the fight under way, in the order of their turns."""

    wounds: Wounds = FrozenMap()
    field: FrozenMap[str, Stance] = FrozenMap()
    turn: str | None = None
    rounds: int = 0
    result: Result | None = None


opposed = System("opposed", "Combat by opposed rolls", settings=Opposed, state=State)
_sheet = opposed.sheet(Sheet)
opposed.asks_among(Options(get_args(Defence)), "opposed.defence")
opposed.asks_among(Options(("attack", "move", "hold")), "opposed.maneuver")
opposed.asks_among(NUMBERS, "opposed.space")
opposed.asks_among(YES_OR_NO, "opposed.takes-strike")
opposed.asks_among(PEOPLE, "opposed.target", strength="the target's hit points")


def fighter(view: View, actor: str) -> Fighter:
    return _sheet(view, actor).fighter


def stance(view: View, actor: str) -> Stance:
    return opposed.state(view).field[actor]


def hit_points(view: View, actor: str) -> int:
    if not is_alive(view, actor):
        return 0
    return max(0, fighter(view, actor).hit_points - opposed.state(view).wounds.get(actor, 0))


def _spend(field: FrozenMap[str, Stance], actor: str) -> FrozenMap[str, Stance]:
    if actor not in field:  # an attack outside a fight costs nothing
        return field
    return field.set(actor, replace(field[actor], maneuvers=field[actor].maneuvers - 1))


@opposed.on(events.FightBegan)
def _began(state: State, event: events.FightBegan) -> State:
    ours, theirs = Stance(True, event.our_space), Stance(False, event.their_space)
    field = FrozenMap({one: ours if one in event.ours else theirs for one in event.order})
    return State(state.wounds, field)


@opposed.on(events.TurnBegan)
def _turn_began(state: State, event: events.TurnBegan) -> State:
    ready = replace(state.field[event.actor], maneuvers=event.maneuvers)
    return State(state.wounds, state.field.set(event.actor, ready), event.actor, event.round)


@opposed.on(events.Moved)
def _moved(state: State, event: events.Moved) -> State:
    field = state.field.set(event.actor, replace(state.field[event.actor], space=event.space))
    return replace(state, field=_spend(field, event.actor))


@opposed.on(events.Attacked)
def _attacked(state: State, event: events.Attacked) -> State:
    wounds, field = state.wounds, _spend(state.field, event.actor)
    if event.defence != "none":
        field = _spend(field, event.target)
    if event.damage:
        wounds = with_wound(wounds, event.victim, event.damage)
    return State(wounds, field, state.turn, state.rounds, state.result)


@opposed.on(events.ManeuverSpent)
def _spent(state: State, event: events.ManeuverSpent) -> State:
    return replace(state, field=_spend(state.field, event.actor))


@opposed.on(events.FightEnded)
def _ended(state: State, event: events.FightEnded) -> State:
    return State(state.wounds, rounds=state.rounds, result=event.result)


@opposed.on(CharacterDied)
def _died(state: State, event: CharacterDied) -> State:
    return replace(state, wounds=state.wounds.without(event.actor))
