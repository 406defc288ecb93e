"""Decks of cards, drawn without replacement. `tables` gives the cards their meanings."""

from forklore.sim.systems.blocks.decks import hands
from forklore.sim.systems.blocks.decks.rules import decks

SYSTEM = decks

__all__ = ["decks", "hands"]
