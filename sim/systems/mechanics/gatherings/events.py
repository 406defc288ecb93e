"""What can happen at a gathering."""

from forklore.sim.engine.kit import Actor, Event, event


@event("gatherings.teamed_up")
class TeamedUp(Event):
    team: tuple[Actor, ...]
    level: int


@event("gatherings.covered")
class AlliesCovered(Event):
    actor: Actor
    allies: tuple[Actor, ...]


@event("gatherings.faced")
class GatheringFaced(Event):
    """`level` includes the die. Those who `resisted` were picked; the `unreached` were not."""

    actor: Actor
    skill: str
    places: int
    level: int
    affected: tuple[Actor, ...]
    resisted: tuple[Actor, ...]
    unreached: tuple[Actor, ...]


@event("gatherings.task_tried")
class TaskTried(Event):
    actor: Actor
    skill: str
    places: int
    level: int
    people: int
    done: bool

    @property
    def success(self) -> bool:
        return self.done


@event("gatherings.skill_grew")
class SkillGrew(Event):
    actor: Actor
    skill: str
    places: int
