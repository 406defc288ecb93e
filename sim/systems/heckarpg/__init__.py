"""HeckaRPG: two character cards, a little Determination, and checks drawn from the Heckadeck."""

from forklore.sim.systems.heckarpg import gauges, narration, rules
from forklore.sim.systems.heckarpg.state import heckarpg

SYSTEM = heckarpg

__all__ = ["gauges", "heckarpg", "narration", "rules"]
