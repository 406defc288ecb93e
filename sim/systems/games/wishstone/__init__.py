"""The Wishstone: a Heckadeck game for two to eight, won by the Omnihedron or by outlasting."""

from forklore.sim.systems.games.wishstone import metrics, narration, rules
from forklore.sim.systems.games.wishstone.state import wishstone

SYSTEM = wishstone

__all__ = ["metrics", "narration", "rules", "wishstone"]
