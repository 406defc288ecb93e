"""DGRPG: an Evil Overlord's minions do their duties, fend off adventurers, and sometimes live."""

from forklore.sim.systems.games.dgrpg import fights, metrics, narration
from forklore.sim.systems.games.dgrpg.state import dgrpg

SYSTEM = dgrpg

__all__ = ["dgrpg", "fights", "metrics", "narration"]
