"""Characters' comings and goings, in words."""

from forklore.sim.engine.kit import Story
from forklore.sim.systems.blocks.characters import events
from forklore.sim.systems.blocks.characters.state import characters


@characters.tells(events.CharacterJoined)
def _joined(event: events.CharacterJoined, story: Story) -> str:
    return f"{event.name} joins the {event.side}."


@characters.tells(events.LevelGained)
def _levelled(event: events.LevelGained, story: Story) -> str:
    return f"{story.name(event.actor)} reaches level {event.level}."


@characters.tells(events.CharacterFelled)
def _felled(event: events.CharacterFelled, story: Story) -> str:
    until = "" if event.until is None else f" until day {event.until + 1}"
    return f"{story.name(event.actor)} is out of action{until}."


@characters.tells(events.CharacterRecovered)
def _recovered(event: events.CharacterRecovered, story: Story) -> str:
    return f"{story.name(event.actor)} is back in action."


@characters.tells(events.CharacterDied)
def _died(event: events.CharacterDied, story: Story) -> str:
    return f"{story.name(event.actor)} dies."


@characters.tells(events.CharacterRetired)
def _retired(event: events.CharacterRetired, story: Story) -> str:
    return f"{story.name(event.actor)} retires."
