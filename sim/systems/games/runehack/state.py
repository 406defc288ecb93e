"""What play has added to each character's sheet, and the campaign's tallies."""

from typing import get_args

from forklore.sim.engine.kit import (
    YES_OR_NO,
    DayReset,
    Frozen,
    FrozenMap,
    Options,
    Register,
    Rules,
    System,
    View,
    replace,
)
from forklore.sim.systems.games.runehack import events
from forklore.sim.systems.games.runehack.settings import Attribute, Pillar, Runehack, Style


class Career(Frozen):
    """`raised` counts the rises of each pillar and attribute. The `spent` fields are today's."""

    raised: FrozenMap[str, int] = FrozenMap()
    hunches_spent: int = 0
    activities_spent: int = 0
    diet: str | None = None
    eating: str | None = None
    eating_until: int | None = None


class State(Frozen):
    careers: Register[str, Career] = Register.of()
    checks: int = 0
    passes: int = 0
    runs: int = 0
    arrivals: int = 0
    run_turns: int = 0
    hacks: int = 0
    break_ins: int = 0


runehack = System(
    "runehack",
    "Runehack: Reliable and Reckless rolls, and seven species",
    settings=Runehack,
    state=State,
)


def _areas(rules: Rules) -> list[str]:
    courses = runehack.settings(rules).freerunning.courses.values()
    return [area for course in courses for area in course.areas]


runehack.asks_among(Options(get_args(Style)), "runehack.style")
runehack.asks_among(Options(get_args(Pillar)), "runehack.pillar")
runehack.asks_among(Options(get_args(Attribute)), "runehack.attribute")
runehack.asks_among(Options(named=_areas), "runehack.way")
runehack.asks_among(YES_OR_NO, "runehack.reroll")

_FRESH = Career()


def career(view: View, actor: str) -> Career:
    return runehack.state(view).careers.get(actor, _FRESH)


def _with(state: State, careers: dict[str, Career]) -> State:
    """Without the fresh ones, so that equal worlds are stored alike."""
    kept = state.careers
    for actor, one in careers.items():
        kept = kept.without(actor) if one == _FRESH else kept.set(actor, one)
    return replace(state, careers=kept)


@runehack.on(events.Checked)
def _checked(state: State, event: events.Checked) -> State:
    return replace(state, checks=state.checks + 1, passes=state.passes + event.passed)


def _hunch_spent(state: State, event: events.Guessed | events.Rerolled) -> State:
    one = state.careers.get(event.actor, _FRESH)
    return _with(state, {event.actor: replace(one, hunches_spent=one.hunches_spent + 1)})


runehack.on(events.Guessed)(_hunch_spent)
runehack.on(events.Rerolled)(_hunch_spent)


@runehack.on(events.ActivitySpent)
def _activity_spent(state: State, event: events.ActivitySpent) -> State:
    one = state.careers.get(event.actor, _FRESH)
    return _with(state, {event.actor: replace(one, activities_spent=one.activities_spent + 1)})


@runehack.on(DayReset)
def _new_day(state: State, event: DayReset) -> State:
    rested = {
        actor: replace(one, hunches_spent=0, activities_spent=0)
        for actor, one in state.careers.where(_has_spent).items()
    }
    return _with(state, rested) if rested else state


def _has_spent(_: str, one: Career) -> bool:
    return bool(one.hunches_spent or one.activities_spent)


@runehack.on(events.DietBegan)
def _diet_began(state: State, event: events.DietBegan) -> State:
    one = state.careers.get(event.actor, _FRESH)
    return _with(state, {event.actor: replace(one, eating=event.diet, eating_until=event.until)})


@runehack.on(events.DietTookHold)
def _diet_took_hold(state: State, event: events.DietTookHold) -> State:
    one = replace(state.careers[event.actor], diet=event.diet, eating=None, eating_until=None)
    return _with(state, {event.actor: one})


@runehack.on(events.PillarRaised)
def _pillar_raised(state: State, event: events.PillarRaised) -> State:
    one = state.careers.get(event.actor, _FRESH)
    rises = {name: one.raised.get(name, 0) + 1 for name in (event.pillar, event.attribute) if name}
    raised = FrozenMap(sorted((one.raised | rises).items()))
    return _with(state, {event.actor: replace(one, raised=raised)})


@runehack.on(events.RunEnded)
def _run_ended(state: State, event: events.RunEnded) -> State:
    return replace(
        state,
        runs=state.runs + 1,
        arrivals=state.arrivals + (event.ending == "arrived"),
        run_turns=state.run_turns + event.turns,
    )


@runehack.on(events.HackEnded)
def _hack_ended(state: State, event: events.HackEnded) -> State:
    return replace(state, hacks=state.hacks + 1, break_ins=state.break_ins + (event.ending == "in"))
