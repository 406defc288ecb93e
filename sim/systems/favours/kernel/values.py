"""What help costs, and what IOUs and people are worth."""

from fractions import Fraction

from forklore.sim.kernel.blocks.characters import level
from forklore.sim.kernel.days import day, look_at
from forklore.sim.kernel.kit import Who
from forklore.sim.kernel.machine import inline, quotient
from forklore.sim.kernel.values.lists import free_from, top
from forklore.sim.kernel.values.wide import difference, narrow, power, product, rounded_ratio
from forklore.sim.systems.favours.kernel.settings import rule
from forklore.sim.systems.favours.kernel.state import Iou, accounts
from forklore.sim.systems.favours.settings import MAX_POINTS
from forklore.sim.systems.favours.state import PAR
from forklore.sim.systems.favours.values import WIDEST_GAP


def price(asker: Who, giver: Who, benefit: int, risk: int) -> int:
    gap = max(-WIDEST_GAP, min(level[giver] - level[asker], WIDEST_GAP))
    above = power(rule.standing.numerator, abs(gap))
    below = power(rule.standing.denominator, abs(gap))
    if gap < 0:
        above, below = below, above
    reputation = accounts[giver].reputation
    points = rule.base * benefit * risk * reputation
    usual = max(1, _points(product(points, above), product(PAR, below)))
    if not rule.price:
        return usual
    own = rule.price.work_out(
        actor=asker,
        target=giver,
        base=rule.base,
        benefit=benefit,
        risk=risk,
        standing=Fraction(narrow(above), narrow(below)),
        reputation=Fraction(reputation, PAR),
        usual=usual,
    )
    return _within_limits(own, least=1)


def survival(actor: Who) -> Fraction:
    chance = rule.survival.of(actor=actor)
    lives, out_of = chance.numerator, chance.denominator
    return Fraction(0) if lives < 0 else Fraction(1) if lives > out_of else chance


def claim(iou: Iou) -> int:
    return _points(product(iou.face, _level_now(iou)), _level_then(iou))


def due(iou: Iou) -> int:
    claimed = claim(iou)
    usual = per_cent(claimed, 100 + rule.interest)
    if not rule.due:
        return usual
    own = rule.due.work_out(
        issuer=iou.signers[0],
        face=iou.face,
        growth=Fraction(_level_now(iou), _level_then(iou)),
        age=day - iou.issued_on,
        holder=iou.holder,
        claim=claimed,
        interest=Fraction(rule.interest, 100),
        usual=usual,
    )
    return _within_limits(own)


def market_value(iou: Iou) -> int:
    now, then, mark = _level_now(iou), _level_then(iou), top
    standing, outcomes, fatal = 0, 1, 1
    for signer in iou.signers:
        one, chance = accounts[signer], survival(signer)
        standing += one.reliability * one.reputation
        outcomes = product(outcomes, chance.denominator)
        fatal = product(fatal, chance.denominator - chance.numerator)
    lives, out_of = difference(outcomes, fatal), PAR * len(iou.signers)
    usual = _points(
        product(product(iou.face, now), product(standing, lives)),
        product(product(then, PAR * out_of), outcomes),
    )
    free_from(mark)
    if not rule.market_value:
        return usual
    own = rule.market_value.work_out(
        issuer=iou.signers[0],
        face=iou.face,
        growth=Fraction(now, then),
        age=day - iou.issued_on,
        reliability=Fraction(sum(accounts[signer].reliability for signer in iou.signers), out_of),
        reputation=Fraction(sum(accounts[signer].reputation for signer in iou.signers), out_of),
        survival=Fraction(narrow(lives), narrow(outcomes)),
        usual=usual,
    )
    return _within_limits(own)


def assets(actor: Who) -> int:
    look_at(len(accounts[actor].holds))
    return sum(market_value(iou) for iou in accounts[actor].holds)


def covers(actor: Who, amount: int) -> bool:
    for iou in accounts[actor].holds:
        look_at(1)
        amount -= market_value(iou)
        if amount <= 0:
            return True
    return False


def debts(actor: Who) -> int:
    look_at(len(accounts[actor].owes))
    return sum(market_value(iou) // len(iou.signers) for iou in accounts[actor].owes)


def worth(actor: Who) -> int:
    account = accounts[actor]
    return account.goods + account.tokens * rule.purse.value + assets(actor) - debts(actor)


def stake(actor: Who, amount: int) -> list[Iou]:
    """Of a hand that `covers` it. Among equals, the oldest counts as the least valuable."""
    hand = accounts[actor].holds
    values = [market_value(iou) for iou in hand]
    least = -1
    for at in range(len(hand)):
        if values[at] >= amount and (least < 0 or values[at] < values[least]):
            least = at
    look_at(len(hand))
    if least >= 0:
        return [hand[least]]
    chosen: list[Iou] = []
    while amount > 0:
        most = 0
        for at in range(len(hand)):
            most = at if values[at] >= values[most] else most
        look_at(len(hand))
        chosen.append(hand[most])
        amount -= values[most]
        values[most] = -1
    return chosen


@inline
def per_cent(points: int, share: int) -> int:
    return min(quotient(points * share + 50, 100), MAX_POINTS)


@inline
def _level_now(iou: Iou) -> int:
    """With `_level_then`, this is `_growth`."""
    now = sum(level[signer] or 1 for signer in iou.signers)
    if not iou.joint:
        return now
    then, growth = sum(at_issue or 1 for at_issue in iou.levels), rule.groups.growth
    return then * growth.denominator + (now - then) * growth.numerator


@inline
def _level_then(iou: Iou) -> int:
    then = sum(at_issue or 1 for at_issue in iou.levels)
    return then * rule.groups.growth.denominator if iou.joint else then


@inline
def _within_limits(points: int, least: int = 0) -> int:
    return max(least, min(points, MAX_POINTS))


@inline
def _points(numerator: int, denominator: int) -> int:
    return rounded_ratio(numerator, denominator, MAX_POINTS)
