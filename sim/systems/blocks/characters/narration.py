"""Characters' comings and goings, in words."""

from forklore.sim.engine.kit import Story
from forklore.sim.systems.blocks.characters import events
from forklore.sim.systems.blocks.characters.state import characters
from forklore.sim.systems.blocks.narration import says

says(characters, events.CharacterJoined, "{name} joins the {side}.")
says(characters, events.LevelGained, "{actor} reaches level {level}.")
says(characters, events.CharacterRecovered, "{actor} is back in action.")
says(characters, events.CharacterDied, "{actor} dies.")
says(characters, events.CharacterRetired, "{actor} retires.")


@characters.tells(events.CharacterFelled)
def _felled(event: events.CharacterFelled, story: Story) -> str:
    until = "" if event.until is None else f" until day {event.until + 1}"
    return f"{story.name(event.actor)} is out of action{until}."
