"""Paying a gambling debt in IOUs."""

from forklore.sim.engine.kit import Step
from forklore.sim.systems.favours import issue, market_value, stake, transfer
from forklore.sim.systems.favours.ious import is_about

# An IOU cannot be broken for change, so nobody parts with much more than they lost.
_MOST_STAKES_HANDED_OVER = 2


def pay_in_ious(step: Step, amount: int, loser: str, winner: str) -> None:
    """The loser hands over IOUs that cover the amount, or else writes one of their own."""
    if not (is_about(step, loser) and is_about(step, winner)):
        return
    offered = stake(step, loser, amount)
    worth = sum(market_value(step, iou) for iou in offered)
    if offered and worth <= amount * _MOST_STAKES_HANDED_OVER:
        for iou in offered:
            transfer(step, iou.number, winner, "won")
    else:
        issue(step, loser, winner, amount, "a gambling debt")
