"""Characters: who is there, on which side, at what level, and whether they can act."""

from forklore.sim.systems.blocks.characters import checks, facts, gauges, narration
from forklore.sim.systems.blocks.characters.events import (
    CharacterDied,
    CharacterJoined,
    LevelGained,
)
from forklore.sim.systems.blocks.characters.roster import (
    characters,
    is_alive,
    is_standing,
    level,
    members,
    side,
    standing,
    stat,
)
from forklore.sim.systems.blocks.characters.rules import enlist, kill, level_up, put_out, recover

SYSTEM = characters

__all__ = [
    "CharacterDied",
    "CharacterJoined",
    "LevelGained",
    "characters",
    "checks",
    "enlist",
    "facts",
    "gauges",
    "is_alive",
    "is_standing",
    "kill",
    "level",
    "level_up",
    "members",
    "narration",
    "put_out",
    "recover",
    "side",
    "standing",
    "stat",
]
