"""What any table does, whatever its game: rolls, notes, tests, choices and loops."""

from forklore.sim.systems.blocks.basics import (
    flow,
    game_master,
    imported,
    players,
    stop_fight,
    validation,
)
from forklore.sim.systems.blocks.basics.rules import Text, basics

SYSTEM = basics

__all__ = [
    "Text",
    "basics",
    "flow",
    "game_master",
    "imported",
    "players",
    "stop_fight",
    "validation",
]
