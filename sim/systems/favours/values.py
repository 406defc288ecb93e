"""What help costs, and what IOUs and people are worth."""

from fractions import Fraction
from itertools import accumulate

from forklore.sim.engine.kit import View
from forklore.sim.systems.blocks.characters.state import level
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

WIDEST_GAP = 1000  # in levels; it keeps the power below quick to work out


def price(view: View, asker: str, giver: str, benefit: int, risk: int) -> int:
    """Base x benefit x risk x the giver's standing over the asker x the giver's reputation."""
    rule = favours.settings(view)
    gap = max(-WIDEST_GAP, min(level(view, giver) - level(view, asker), WIDEST_GAP))
    above, below = rule.standing.as_integer_ratio()[:: 1 if gap >= 0 else -1]
    reputation = account(view, giver).reputation
    points = rule.base * benefit * risk * reputation
    usual = max(1, _points(points * above ** abs(gap), PAR * below ** abs(gap)))
    if rule.price is None:
        return usual
    own = rule.price.work_out(
        view,
        actor=asker,
        target=giver,
        base=rule.base,
        benefit=benefit,
        risk=risk,
        standing=rule.standing**gap,
        reputation=Fraction(reputation, PAR),
        usual=usual,
    )
    return _within_limits(own, least=1)


def survival(view: View, actor: str) -> int | Fraction:
    """How likely someone looks to survive."""
    chance: int | Fraction = favours.settings(view).survival.of(view, {"actor": actor})
    lives, out_of = chance.as_integer_ratio()
    return 0 if lives < 0 else 1 if lives > out_of else chance


def claim(view: View, iou: Iou) -> int:
    """What an IOU entitles its holder to: a favour from someone greater is a greater favour."""
    now, then = _growth(view, iou)
    return _points(iou.face * now, then)


def due(view: View, iou: Iou) -> int:
    """What it takes to repay an IOU: the claim, with interest."""
    rule, claimed = favours.settings(view), claim(view, iou)
    usual = per_cent(claimed, 100 + rule.interest)
    if rule.due is None:
        return usual
    own = rule.due.work_out(
        view,
        **_names_of(view, iou),
        holder=iou.holder,
        claim=claimed,
        interest=Fraction(rule.interest, 100),
        usual=usual,
    )
    return _within_limits(own)


def market_value(view: View, iou: Iou) -> int:
    """Face x growth in level x reliability x reputation x apparent chance of survival.

    A group has its signers' mean standing, and survives if any of them does.
    """
    now, then = _growth(view, iou)
    # Whole numbers over one divisor: Fractions would cost more than all the rest of the market.
    standing, outcomes, fatal = 0, 1, 1
    for signer in iou.signers:
        one, (lives, out_of) = account(view, signer), survival(view, signer).as_integer_ratio()
        standing += one.reliability * one.reputation
        outcomes, fatal = outcomes * out_of, fatal * (out_of - lives)
    usual = _points(
        iou.face * now * standing * (outcomes - fatal),
        then * len(iou.signers) * PAR * PAR * outcomes,
    )
    if (formula := favours.settings(view).market_value) is None:
        return usual
    accounts = [account(view, signer) for signer in iou.signers]
    own = formula.work_out(
        view,
        **_names_of(view, iou),
        reliability=Fraction(sum(one.reliability for one in accounts), PAR * len(accounts)),
        reputation=Fraction(sum(one.reputation for one in accounts), PAR * len(accounts)),
        survival=Fraction(outcomes - fatal, outcomes),
        usual=usual,
    )
    return _within_limits(own)


def assets(view: View, actor: str) -> int:
    return sum(market_value(view, iou) for iou in held_by(view, actor))


def covers(view: View, actor: str, amount: int) -> bool:
    """Whether someone's hand is worth so much. A large one is not valued to the end."""
    ledger = favours.state(view)
    values = (market_value(view, ledger.ious[number]) for number in ledger.account(actor).holds)
    return any(total >= amount for total in accumulate(values, initial=0))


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
    now = then = 0
    for signer, at_issue in iou.signers.items():
        now, then = now + (level(view, signer) or 1), then + (at_issue or 1)
    if not iou.joint:
        return now, then
    share, out_of = favours.settings(view).groups.growth.as_integer_ratio()
    return then * out_of + (now - then) * share, then * out_of


def _names_of(view: View, iou: Iou) -> dict[str, object]:
    """What a scenario's formulas read of any IOU."""
    return {
        "issuer": next(iter(iou.signers)),
        "face": iou.face,
        "growth": Fraction(*_growth(view, iou)),
        "age": view.day - iou.issued_on,
    }


def _within_limits(points: int, least: int = 0) -> int:
    return max(least, min(points, MAX_POINTS))


def _points(numerator: int, denominator: int) -> int:
    """Halves round up."""
    return min((2 * numerator + denominator) // (2 * denominator), MAX_POINTS)
