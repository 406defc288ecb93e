"""Kobold Knuckles: blackjack, on twelve-sided dice."""

from forklore.sim.systems.knuckles import narration, rules
from forklore.sim.systems.knuckles.state import knuckles

SYSTEM = knuckles

__all__ = ["knuckles", "narration", "rules"]
