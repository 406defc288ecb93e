"""Favours: coin is banned, so help is paid for in IOUs, and there is a market in them.

Another system gambles or awards IOUs with `stake` (which of a hand cover an amount), `transfer`
and `issue`, once `favours.is_on(view)`.
"""

from forklore.sim.systems.favours import metrics, narration, rules
from forklore.sim.systems.favours.ious import issue, transfer
from forklore.sim.systems.favours.state import Iou, favours, held_by, owed_by
from forklore.sim.systems.favours.values import market_value, stake, worth

SYSTEM = favours

__all__ = [
    "Iou",
    "favours",
    "held_by",
    "issue",
    "market_value",
    "metrics",
    "narration",
    "owed_by",
    "rules",
    "stake",
    "transfer",
    "worth",
]
