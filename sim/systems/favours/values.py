"""What help costs, and what IOUs and people are worth."""

from fractions import Fraction
from math import prod

from forklore.sim.engine.kit import View
from forklore.sim.systems.characters import level
from forklore.sim.systems.favours.settings import MAX_POINTS
from forklore.sim.systems.favours.state import (
    PAR,
    Iou,
    account,
    favours,
    goods,
    held_by,
    owed_by,
    tokens,
)

_WIDEST_GAP = 1000  # in levels; it keeps the power below quick to work out


def price(view: View, asker: str, giver: str, benefit: int, risk: int) -> int:
    """Base x benefit x risk x the giver's standing over the asker x the giver's reputation."""
    rule = favours.settings(view)
    gap = max(-_WIDEST_GAP, min(level(view, giver) - level(view, asker), _WIDEST_GAP))
    points = rule.base * benefit * risk * account(view, giver).reputation * rule.standing**gap
    return max(1, _points(points.numerator, points.denominator * PAR))


def survival(view: View, actor: str) -> int | Fraction:
    """How likely someone looks to survive."""
    chance: int | Fraction = favours.settings(view).survival.of(view, {"actor": actor})
    return 0 if chance.numerator < 0 else 1 if chance.numerator > chance.denominator else chance


def claim(view: View, iou: Iou) -> int:
    """What an IOU entitles its holder to: a favour from someone greater is a greater favour."""
    now, then = _growth(view, iou)
    return _points(iou.face * now, then)


def due(view: View, iou: Iou) -> int:
    """What it takes to repay an IOU: the claim, with interest."""
    return per_cent(claim(view, iou), 100 + favours.settings(view).interest)


def market_value(view: View, iou: Iou) -> int:
    """Face x growth in level x reliability x reputation x apparent chance of survival.

    A group has its signers' mean standing, and survives if any of them does.
    """
    now, then = _growth(view, iou)
    accounts = [account(view, signer) for signer in iou.signers]
    standing = sum(one.reliability * one.reputation for one in accounts)
    chances = [survival(view, signer) for signer in iou.signers]
    # Whole numbers over one divisor: Fractions would cost more than all the rest of the market.
    outcomes = prod(chance.denominator for chance in chances)
    fatal = prod(chance.denominator - chance.numerator for chance in chances)
    return _points(
        iou.face * now * standing * (outcomes - fatal), then * len(accounts) * PAR * PAR * outcomes
    )


def assets(view: View, actor: str) -> int:
    return sum(market_value(view, iou) for iou in held_by(view, actor))


def debts(view: View, actor: str) -> int:
    """The market value of what someone has signed. Those who sign together share it."""
    return sum(market_value(view, iou) // len(iou.signers) for iou in owed_by(view, actor))


def worth(view: View, actor: str) -> int:
    """Goods, tokens and IOUs in hand, less debts."""
    purse = tokens(view, actor) * favours.settings(view).purse.value
    return goods(view, actor) + purse + assets(view, actor) - debts(view, actor)


def stake(view: View, actor: str, amount: int) -> list[Iou]:
    """IOUs from someone's hand that are worth `amount` or more, or none if the hand falls short.

    It is the least valuable one that will do, or else the most valuable until they add up.
    """
    hand = sorted((market_value(view, iou), iou.number, iou) for iou in held_by(view, actor))
    for value, _, iou in hand:
        if value >= amount:
            return [iou]
    chosen = []
    for value, _, iou in reversed(hand):
        chosen.append(iou)
        amount -= value
        if amount <= 0:
            return chosen
    return []


def per_cent(points: int, share: int) -> int:
    return _points(points * share, 100)


def _growth(view: View, iou: Iou) -> tuple[int, int]:
    """Level now over level at issue, as two whole numbers. Level 0 counts as 1."""
    now = sum(level(view, signer) or 1 for signer in iou.signers)
    then = sum(at_issue or 1 for at_issue in iou.signers.values())
    if not iou.joint:
        return now, then
    share = favours.settings(view).groups.growth
    return then * share.denominator + (now - then) * share.numerator, then * share.denominator


def _points(numerator: int, denominator: int) -> int:
    """Halves round up."""
    return min((2 * numerator + denominator) // (2 * denominator), MAX_POINTS)
