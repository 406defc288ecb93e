"""Missions' settings, their cooldown, and their words."""

from fractions import Fraction
from typing import Literal

from attrs import frozen

from forklore.sim.engine.kit import (
    MAX_DAYS,
    Event,
    Frozen,
    Options,
    Script,
    Story,
    System,
    event,
    setting,
)
from forklore.sim.systems.blocks.turns import Aim
from forklore.sim.systems.mechanics.trackers import trackers
from forklore.sim.systems.mechanics.trackers.narration import title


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


class Cooldown(Frozen):
    ready_on: int = 1


@event("mission.began")
class MissionBegan(Event):
    front: str
    against: Literal["opposition", "third"]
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
missions.asks_among(Options(("opposition", "third")), "mission.against")
missions.asks_among(
    Options(named=trackers.settings), "mission.front", strength="how far the front is toward a win"
)


@missions.on(MissionBegan)
def _began(cooldown: Cooldown, event: MissionBegan) -> Cooldown:
    return Cooldown(event.ready_on)


@missions.tells(MissionBegan)
def _tell_start(event: MissionBegan, story: Story) -> str:
    against = ", against the third faction" if event.against == "third" else ""
    return f"Mission: {title(story, event.front)}{against}."


@missions.tells(MissionEnded)
def _tell_end(event: MissionEnded, story: Story) -> str:
    return "The mission succeeds." if event.success else "The mission fails."
