"""What play has added to each character's sheet, and the campaign's tallies."""

from typing import Any, get_args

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

    def career(self, actor: str) -> Career:
        return self.careers.get(actor, _FRESH)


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
    return runehack.state(view).career(actor)


def _with(state: State, actor: str, **fields: Any) -> State:
    """A fresh career is left out, so that equal worlds are stored alike."""
    careers, one = state.careers, replace(state.career(actor), **fields)
    return replace(
        state, careers=careers.without(actor) if one == _FRESH else careers.set(actor, one)
    )


@runehack.on(events.Checked)
def _checked(state: State, event: events.Checked) -> State:
    return replace(state, checks=state.checks + 1, passes=state.passes + event.passed)


def _hunch_spent(state: State, event: events.Guessed | events.Rerolled) -> State:
    return _with(state, event.actor, hunches_spent=state.career(event.actor).hunches_spent + 1)


runehack.on(events.Guessed)(_hunch_spent)
runehack.on(events.Rerolled)(_hunch_spent)


@runehack.on(events.ActivitySpent)
def _activity_spent(state: State, event: events.ActivitySpent) -> State:
    spent = state.career(event.actor).activities_spent + 1
    return _with(state, event.actor, activities_spent=spent)


@runehack.on(DayReset)
def _new_day(state: State, event: DayReset) -> State:
    for actor in list(state.careers.where(_has_spent)):
        state = _with(state, actor, hunches_spent=0, activities_spent=0)
    return state


def _has_spent(_: str, one: Career) -> bool:
    return bool(one.hunches_spent or one.activities_spent)


@runehack.on(events.DietBegan)
def _diet_began(state: State, event: events.DietBegan) -> State:
    return _with(state, event.actor, eating=event.diet, eating_until=event.until)


@runehack.on(events.DietTookHold)
def _diet_took_hold(state: State, event: events.DietTookHold) -> State:
    return _with(state, event.actor, diet=event.diet, eating=None, eating_until=None)


@runehack.on(events.PillarRaised)
def _pillar_raised(state: State, event: events.PillarRaised) -> State:
    one = state.career(event.actor)
    rises = {name: one.raised.get(name, 0) + 1 for name in (event.pillar, event.attribute) if name}
    return _with(state, event.actor, raised=FrozenMap(sorted((one.raised | rises).items())))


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
