"""Characters join, gain levels, are put out of action, recover, retire and die."""

from typing import Annotated

from forklore.sim.engine.kit import MAX_DAYS, About, Actor, OneOf, Refused, Step
from forklore.sim.systems.blocks.characters import events
from forklore.sim.systems.blocks.characters.state import (
    Member,
    characters,
    display_name,
    kinds,
    member,
    require_present,
)

Kind = Annotated[str, OneOf("kind of character (a table with a 'count')", kinds)]


def enlist(step: Step, kind: str, name: str | None = None) -> str:
    """Bring in one more of a kind, and return their key."""
    template = characters.settings(step)[kind]
    number = 1 + characters.state(step).total(_is_of_kind, kind)
    actor, name = f"{kind}_{number}", name or display_name(kind, template, number)
    step.emit(events.CharacterJoined(actor, kind, name, template.side, template.level))
    return actor


def _is_of_kind(_: str, one: Member, kind: str) -> bool:
    return one.kind == kind


@characters.action("recruit", recruits=True)
def recruit(step: Step, kind: Kind, name: str | None = None) -> None:
    """One more character of a kind joins."""
    enlist(step, kind, name)


@characters.action("level-up", passive=True)
def level_up(step: Step, actor: Actor, by: Annotated[int, About("levels", 1, 1000)] = 1) -> None:
    """Gain a level."""
    require_present(step, actor)
    step.emit(events.LevelGained(actor, member(step, actor).level + by))


@characters.action("put-out", passive=True)
def put_out(
    step: Step, actor: Actor, days: Annotated[int | None, About("resets", 1, MAX_DAYS)] = None
) -> None:
    """Be out of action for some days, today included, or else until recovered."""
    require_present(step, actor)
    step.emit(events.CharacterFelled(actor, None if days is None else step.day + days - 1))


@characters.action("recover", passive=True)
def recover(step: Step, actor: Actor) -> None:
    """Come back into action."""
    if member(step, actor).status != "out":
        raise Refused(
            step.rules.cast.unable(step, actor) or f"{step.name(actor)} is not out of action"
        )
    step.emit(events.CharacterRecovered(actor))


@characters.action("kill", passive=True)
def kill(step: Step, actor: Actor) -> None:
    """The actor dies, for good."""
    if member(step, actor).status == "dead":
        raise Refused(f"{step.name(actor)} is dead already")
    step.emit(events.CharacterDied(actor))


@characters.action("retire", passive=True)
def retire(step: Step, actor: Actor) -> None:
    """Leave the campaign alive."""
    require_present(step, actor)
    step.emit(events.CharacterRetired(actor))


@characters.at_reset
def _recover_in_time(step: Step) -> None:
    resting = characters.state(step).where(_is_resting)
    for actor in sorted(resting, key=lambda actor: resting[actor].places) if resting else ():
        if (resting[actor].out_until or 0) <= step.day:
            step.emit(events.CharacterRecovered(actor))


def _is_resting(_: str, one: Member) -> bool:
    return one.out_until is not None
