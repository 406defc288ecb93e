"""Actions that a scenario defines for itself, for everyone or for some characters alone."""

from forklore.sim.systems.blocks.actions import validation
from forklore.sim.systems.blocks.actions.rules import OutcomeReached, readings_of
from forklore.sim.systems.blocks.actions.settings import (
    Band,
    HouseAction,
    action_of,
    house,
    tables_of,
)

SYSTEM = house

__all__ = [
    "Band",
    "HouseAction",
    "OutcomeReached",
    "action_of",
    "house",
    "readings_of",
    "tables_of",
    "validation",
]
