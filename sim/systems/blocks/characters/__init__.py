"""Characters: who is there, on which side, at what level, and whether they can act."""

from forklore.sim.systems.blocks.characters import metrics, narration, validation
from forklore.sim.systems.blocks.characters.events import (
    CharacterDied,
    CharacterJoined,
    LevelGained,
)
from forklore.sim.systems.blocks.characters.rules import enlist, kill, level_up, put_out, recover
from forklore.sim.systems.blocks.characters.state import (
    characters,
    is_alive,
    is_standing,
    level,
    members,
    side,
    standing,
    stat,
)

SYSTEM = characters

__all__ = [
    "CharacterDied",
    "CharacterJoined",
    "LevelGained",
    "characters",
    "enlist",
    "is_alive",
    "is_standing",
    "kill",
    "level",
    "level_up",
    "members",
    "metrics",
    "narration",
    "put_out",
    "recover",
    "side",
    "standing",
    "stat",
    "validation",
]
