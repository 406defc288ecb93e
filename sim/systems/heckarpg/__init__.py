"""HeckaRPG: two character cards, a little Determination, and checks drawn from the Heckadeck."""

from forklore.sim.systems.heckarpg import narration, rules
from forklore.sim.systems.heckarpg.state import heckarpg

SYSTEM = heckarpg

__all__ = ["heckarpg", "narration", "rules"]
