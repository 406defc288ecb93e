"""The market: sales of IOUs, a day's business by policy, rumours, and income."""

from forklore.sim.kernel.blocks.characters import DEAD, STANDING, arrivals
from forklore.sim.kernel.days import NEITHER, day, look_at
from forklore.sim.kernel.kit import Outcome, Refused, Scratch, Step, Who
from forklore.sim.kernel.machine import MISSING, inline
from forklore.sim.systems.blocks.characters.kernel import (
    is_standing,
    require_present,
    require_standing,
)
from forklore.sim.systems.favours import events
from forklore.sim.systems.favours.kernel import policies, state
from forklore.sim.systems.favours.kernel.debts import call_in, repay_iou, who_answers
from forklore.sim.systems.favours.kernel.ious import from_hand, require_two, transfer
from forklore.sim.systems.favours.kernel.settings import income_is_flat, rule, sheets
from forklore.sim.systems.favours.kernel.state import Iou, accounts, everyone, goods, totals
from forklore.sim.systems.favours.kernel.values import due, market_value
from forklore.sim.systems.favours.settings import MAX_POINTS
from forklore.sim.systems.favours.state import PAR


class _Bid(Scratch):
    buyer: Who
    offer: int


class _Seen(Scratch):
    """All that can change of an IOU, as it was."""

    iou: Iou
    signers: int
    holder: Who
    since: int
    cost: int


def _as_it_is(iou: Iou) -> _Seen:
    return _Seen(
        iou=iou, signers=len(iou.signers), holder=iou.holder, since=iou.since, cost=iou.cost
    )


def _is_unchanged(seen: _Seen) -> bool:
    iou = seen.iou
    is_held_so = iou.holder == seen.holder and iou.since == seen.since and iou.cost == seen.cost
    return is_held_so and len(iou.signers) == seen.signers


def sell_iou(step: Step, actor: Who, target: Who, iou: int, price: int = MISSING) -> bool:
    if not target:
        if price != MISSING:
            raise Refused("a price is agreed with someone, so it needs a target")
        offered = from_hand(step, actor, iou)
        return _auction(step, offered, _bids(offered, _buyers_met(actor)))
    require_two(step, actor, target)
    require_standing(step, target)
    offered = from_hand(step, actor, iou)
    price = market_value(offered) if price == MISSING else price
    if (has := goods(target)) < price:
        raise Refused(f"the price is {price:,}, and {step.name(target)} has {has:,} in goods")
    transfer(step, offered, target, "sold", price)
    return True


def trade_favours(step: Step, actor: Who) -> Outcome:
    if accounts[actor].owes:
        _repay_unasked(step, actor)
    if not accounts[actor].holds:
        return NEITHER
    _offer_one(step, actor)
    return _call_next(step, NEITHER, actor, rule.market.calls)


def _close(step: Step) -> None:
    policies.draw_policies(step)
    _pay_income(step)
    _fade_rumours(step)


def _repay_unasked(step: Step, debtor: Who) -> None:
    for seen in [_as_it_is(iou) for iou in policies.repaid_unasked(debtor)]:
        if (
            _is_unchanged(seen)
            and due(seen.iou) <= goods(debtor)
            and not policies.holds_out(seen.iou)
            and step.decide("favour.repay", debtor, True)
        ):
            step.do(repay_iou, actor=debtor, iou=seen.iou.number, agreed=True)


def _offer_one(step: Step, seller: Who) -> None:
    if not policies.sells(seller):
        return
    look_at(len(accounts[seller].holds))
    hand = [iou for iou in accounts[seller].holds if iou.since < day]
    if not hand:
        return
    iou = hand[day % len(hand)]
    if policies.spreads_rumours(seller) and _bids(iou, _buyers_met(seller)):
        gossip(step, seller, iou.signers[0], "up")
    step.do(sell_iou, actor=seller, iou=iou.number)


def _auction(step: Step, iou: Iou, bids: list[_Bid]) -> bool:
    if not bids:
        return False
    best = bids[0]
    for bid in bids:
        best = bid if bid.offer > best.offer else best
    liked = best.buyer if policies.takes(iou, best.offer) else 0
    options = [bid.buyer for bid in bids]
    options.append(0)
    buyer = step.choose("favour.buyer", iou.holder, options, liked)
    for bid in bids:
        if bid.buyer == buyer:
            transfer(step, iou, buyer, "sold", bid.offer)
    return buyer != 0


def _bids(iou: Iou, buyers: list[Who]) -> list[_Bid]:
    value = market_value(iou)
    bids: list[_Bid] = []
    for one in buyers:
        if one not in iou.signers and (offer := policies.bid(one, iou, value)):
            bids.append(_Bid(buyer=one, offer=offer))
    return bids


def _buyers_met(seller: Who) -> list[Who]:
    size = arrivals[0]
    at = (accounts[seller].place + day) % size
    met: list[Who] = []
    for _ in range(size):
        look_at(1)
        one: Who = arrivals[at + 1]
        if is_standing(one) and sheets[one].deals and one != seller:
            met.append(one)
            if len(met) == rule.market.reach:
                break
        at = at + 1 if at + 1 < size else 0
    return met


def _call_next(step: Step, _: Outcome, holder: Who, calls: int, beyond: int = 0) -> Outcome:
    if not calls or not is_standing(holder):
        return NEITHER
    for iou in accounts[holder].holds:
        look_at(1)
        if policies.called_in(iou) and iou.number > beyond and (debtor := who_answers(iou)):
            if not step.decide("favour.call", holder, True):
                continue
            seen = _as_it_is(iou)
            called = step.do(call_in, actor=holder, target=debtor, iou=iou.number)
            beyond = iou.number if _is_unchanged(seen) else beyond
            return step.then(called, _call_next, holder=holder, calls=calls - 1, beyond=beyond)
    return NEITHER


def spread_rumour(
    step: Step, actor: Who, target: Who, direction: str, believed: int = MISSING
) -> bool:
    rumours = rule.rumours
    require_present(step, target)
    if believed == MISSING:
        believed = step.chance(rumours.believed, "favour.rumour", actor)
    if believed:
        push = rumours.strength if direction == "up" else -rumours.strength
        reputation = accounts[target].reputation + push
    else:
        reputation = accounts[actor].reputation - rumours.backlash
    reputation = max(rumours.lowest, min(reputation, rumours.highest))
    state.set_reputation(target if believed else actor, reputation)
    step.emit(
        events.RumourSpread,
        actor=actor,
        subject=target,
        direction=direction,
        believed=bool(believed),
        reputation=reputation,
    )
    return bool(believed)


def gossip(step: Step, actor: Who, subject: Who, direction: str) -> bool:
    if does := policies.spreads_rumours(actor) and step.decide("favour.gossip", actor, True):
        step.do(spread_rumour, actor=actor, target=subject, direction=direction)
    return does


def _fade_rumours(step: Step) -> None:
    if totals.talked_of and (by := rule.rumours.fade):
        for actor in everyone(DEAD):
            if (now := accounts[actor].reputation) != PAR:
                state.set_reputation(actor, now + max(-by, min(PAR - now, by)))
        step.emit(events.RumoursFaded)


def gain_means(step: Step, actor: Who, goods: int, tokens: int) -> None:
    require_present(step, actor)
    goods = max(goods, -accounts[actor].goods)
    tokens = max(tokens, -accounts[actor].tokens)
    if goods or tokens:
        state.means_changed(step, actor, goods, tokens)


def _pay_income(step: Step) -> None:
    in_all = 0
    if not income_is_flat:
        # All of it is worked out before any is paid, since it may read what others have.
        earners = [one for one in everyone(STANDING) if sheets[one].deals]
        earned = [_income(one) for one in earners]
        for at in range(len(earners)):
            state.gain(earners[at], earned[at])
            in_all += earned[at]
    elif flat := _income(0):
        look_at(arrivals[0])
        for at in range(arrivals[0]):
            if is_standing(one := arrivals[at + 1]) and sheets[one].deals:
                state.gain(one, flat)
                in_all += flat
    if in_all:
        step.emit(events.IncomeEarned)


@inline
def _income(actor: Who) -> int:
    return max(0, min(rule.income.work_out(actor=actor), MAX_POINTS))
