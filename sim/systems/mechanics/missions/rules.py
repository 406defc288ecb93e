"""Missions: once a period, the players move one tracker, up on a success and down on a failure."""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Annotated, Literal, cast, get_args

from attrs import frozen

from forklore.sim.engine.kit import (
    MAX_DAYS,
    About,
    Event,
    Frozen,
    FrozenMap,
    Gauge,
    Given,
    Options,
    Outcome,
    Refused,
    Rules,
    Script,
    SettingFormula,
    Step,
    Story,
    System,
    View,
    event,
    keep_outcome,
    omit_if_default,
    setting,
)
from forklore.sim.systems.blocks.turns import Aim, aim_at
from forklore.sim.systems.mechanics.trackers import trackers
from forklore.sim.systems.mechanics.trackers.narration import title
from forklore.sim.systems.mechanics.trackers.rules import (
    TrackerKey,
    check_for_winner,
    move,
    unresolved,
)
from forklore.sim.systems.mechanics.trackers.state import Track

Against = Literal["opposition", "third"]


class MissionStep(SettingFormula):
    reads = FrozenMap(
        success=Given("1 if the mission succeeded, and 0 if not"),
        front=Given.text("the tracker's key", trackers.settings),
        position=Given("where it stands; of a split pair, the one that moves"),
    )


@frozen
class Missions:
    success: Fraction = setting("0.8", "the chance that an abstract mission succeeds", min=0, max=1)
    play: Script = setting([], "plays a mission out; its outcome is the mission's")
    policy: Aim = setting(
        "weakest", "which front: rescue the weakest, finish the strongest, or random"
    )
    every: int | None = setting(
        None, "days in which one mission fits; by default, the shortest period", min=1, max=MAX_DAYS
    )
    automatic: bool = setting(True, "go on one at the end of each period that has had none")
    step: MissionStep | None = omit_if_default(
        None, "how far a success moves its tracker up, or a failure down; by default, 1"
    )


class Cooldown(Frozen):
    ready_on: int = 1


@event("mission.began")
class MissionBegan(Event):
    front: str
    against: Against
    ready_on: int


@event("mission.ended")
class MissionEnded(Event):
    front: str
    success: bool


missions = System(
    "missions",
    "The players' push on the trackers",
    settings=Missions,
    state=Cooldown,
    needs=("trackers",),
)
missions.asks_among(Options(get_args(Against)), "mission.against")
missions.asks_among(
    Options(named=trackers.settings), "mission.front", strength="how far the front is toward a win"
)


@missions.on(MissionBegan)
def _began(cooldown: Cooldown, event: MissionBegan) -> Cooldown:
    return Cooldown(event.ready_on)


@missions.action("mission")
def mission(
    step: Step,
    front: Annotated[TrackerKey | None, About("the tracker; by default, the policy's")] = None,
    against: Annotated[Against | None, About("on a split tracker: which faction")] = None,
    success: Annotated[bool | None, About("its result, if it was played at the table")] = None,
) -> Outcome:
    """Go on a mission. There is one a period, over all trackers."""
    rule = missions.settings(step)
    if step.day < (ready_on := missions.state(step).ready_on):
        raise Refused(f"there is one mission a period, so the next can start on day {ready_on}")
    front = front or _choose_front(step)
    track = unresolved(step, front)
    if track.dropped == "players":
        raise Refused(f"the players have dropped out of '{front}'")
    foes = _foes(track)
    if against and against not in foes:
        raise Refused(f"the only faction to go against in '{front}' is '{foes[0]}'")
    against = against or _choose_foe(step, foes)
    lower = against == "third" and track.lower is not None
    days_left_in_period = -step.day % period(step)
    step.emit(MissionBegan(front, against, step.day + days_left_in_period + 1))

    played: Outcome = success
    if success is None:
        script = trackers.settings(step)[front].mission or rule.play
        played = script.play(step) if script else step.chance(rule.success, "mission")
    return step.then(played, _conclude, front=front, lower=lower)


@missions.stage("conclude")
def _conclude(step: Step, success: bool | None, front: str, lower: bool) -> Outcome:
    """A mission in which nobody managed to try anything has failed."""
    step.emit(MissionEnded(front, bool(success)))
    track = trackers.state(step)[front]
    if track.winner:
        return bool(success)
    steps, of_lower = 1, track.lower if lower else None
    if formula := missions.settings(step).step:
        position = track.position if of_lower is None else of_lower
        steps = formula.work_out(step, success=int(bool(success)), front=front, position=position)
    move(step, front, "mission", steps if success else -steps, of_lower is not None)
    return step.then(check_for_winner(step, front, "mission"), keep_outcome, outcome=bool(success))


def _choose_front(step: Step) -> str:
    options = fronts(step)
    if not options:
        raise Refused("no tracker is left to go on a mission for")
    policy = missions.settings(step).policy
    return aim_at(step, "mission.front", None, options, policy, partial(_progress, step))


def _progress(view: View, front: str) -> Fraction:
    """How far along its own length a tracker stands, so that unlike dice compare fairly."""
    rule, track = trackers.settings(view)[front], trackers.state(view)[front]
    return Fraction(track.position - rule.lose_at, rule.top - rule.lose_at)


def _foes(track: Track) -> tuple[Against, ...]:
    if track.lower is not None:
        return "opposition", "third"
    return ("third",) if track.dropped == "opposition" else ("opposition",)


def _choose_foe(step: Step, foes: tuple[Against, ...]) -> Against:
    """Rescuing the weakest moves the lower of a pair, and finishing the strongest the upper."""
    habit = {"weakest": "third", "strongest": "opposition"}.get(missions.settings(step).policy)
    return cast(Against, step.choose("mission.against", None, foes, habit))


def period(view: View | Rules) -> int:
    return missions.settings(view).every or min(
        (tracker.every for tracker in trackers.settings(view).values()), default=1
    )


def fronts(view: View) -> list[str]:
    """The trackers that the players can still win."""
    tracks = trackers.state(view).items()
    return [key for key, track in tracks if not track.winner and track.dropped != "players"]


def is_ready(view: View) -> bool:
    return view.day >= missions.state(view).ready_on and bool(fronts(view))


@missions.gauges
def _gauges(rules: Rules) -> Iterator[Gauge]:
    yield Gauge("missions.ready", is_ready, "a mission could start now")


@missions.routine
def _each_period(rules: Rules) -> Iterator[dict[str, object]]:
    if missions.settings(rules).automatic:
        yield {"action": "missions.mission", "every": period(rules), "when": "missions.ready"}


@missions.tells(MissionBegan)
def _tell_start(event: MissionBegan, story: Story) -> str:
    against = ", against the third faction" if event.against == "third" else ""
    return f"Mission: {title(story, event.front)}{against}."


@missions.tells(MissionEnded)
def _tell_end(event: MissionEnded, story: Story) -> str:
    return "The mission succeeds." if event.success else "The mission fails."
