"""HeckaRPG: two character cards, a little Determination, and checks drawn from the Heckadeck."""

from forklore.sim.systems.games.heckarpg import metrics, narration, rules
from forklore.sim.systems.games.heckarpg.state import heckarpg

SYSTEM = heckarpg

__all__ = ["heckarpg", "metrics", "narration", "rules"]
