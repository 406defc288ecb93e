"""Selling IOUs, a day's business by policy, and the close of the market."""

from bisect import bisect_left
from itertools import islice
from typing import Annotated

from forklore.sim.engine.kit import About, Actor, Outcome, Refused, Step, View
from forklore.sim.systems.blocks.characters import characters, is_standing, standing
from forklore.sim.systems.favours import means, mixing, policies, rumours
from forklore.sim.systems.favours.ious import (
    Number,
    from_hand,
    require_standing,
    require_two,
    transfer,
)
from forklore.sim.systems.favours.settings import MAX_POINTS
from forklore.sim.systems.favours.settling import call_in, debtors, repay
from forklore.sim.systems.favours.state import (
    Iou,
    account,
    dealers,
    favours,
    goods,
    held_by,
)
from forklore.sim.systems.favours.values import due, market_value

_NO_ONE = "no one"  # no character's key has a space


@favours.action("sell-iou")
def sell_iou(
    step: Step,
    actor: Actor,
    target: Actor | None = None,
    iou: Number = None,
    price: Annotated[int | None, About("by default, its market value", 0, MAX_POINTS)] = None,
) -> bool:
    """Sell an IOU for goods: to the target, or else to the best bidder. It fails if unsold."""
    if target is None:
        if price is not None:
            raise Refused("a price is agreed with someone, so it needs a target")
        offered = from_hand(step, actor, iou)
        return _auction(step, offered, _bids(step, offered, _passers_by(step, actor)))
    require_two(step, actor, target)
    require_standing(step, target)
    offered = from_hand(step, actor, iou)
    price = market_value(step, offered) if price is None else price
    if (has := goods(step, target)) < price:
        raise Refused(f"the price is {price:,}, and {step.name(target)} has {has:,} in goods")
    transfer(step, offered.number, target, "sold", price)
    return True


@favours.action("trade-favours")
def trade_favours(step: Step, actor: Actor) -> Outcome:
    """The actor does a day's business by their policy: repays, sells an IOU, and calls some in."""
    if account(step, actor).owes:
        _repay_unasked(step, actor)
    if not account(step, actor).holds:
        return None
    _offer_one(step, actor)
    return _call_next(step, None, actor, favours.settings(step).market.calls)


@favours.at_reset
def _close(step: Step) -> None:
    mixing.draw_policies(step)
    means.earn(step)
    rumours.fade(step)


def _repay_unasked(step: Step, debtor: str) -> None:
    for iou in policies.repaid_unasked(step, debtor):
        if (
            due(step, iou) <= goods(step, debtor)
            and not policies.holds_out(step, iou)
            and step.decide("favour.repay", debtor, True)
        ):
            repay(step, debtor, iou)


def _offer_one(step: Step, seller: str) -> None:
    """Each IOU in a hand has its day in turn, so one that nobody wants holds up no other."""
    today = step.day
    hand = [iou for iou in held_by(step, seller) if iou.since < today]
    if not hand or not policies.sells(step, seller):
        return
    iou, buyers = hand[today % len(hand)], _passers_by(step, seller)
    bids = _bids(step, iou, buyers)
    if bids and policies.spreads_rumours(step, seller):
        rumours.gossip(step, seller, next(iter(iou.signers)), "up")
        bids = _bids(step, iou, buyers)
    _auction(step, iou, bids)


def _auction(step: Step, iou: Iou, bids: dict[str, int]) -> bool:
    best = max(bids, key=bids.__getitem__, default=_NO_ONE)
    liked = best if bids and policies.takes(iou, bids[best]) else _NO_ONE
    buyer = step.choose("favour.buyer", iou.holder, [*bids, _NO_ONE], liked)
    if buyer != _NO_ONE:
        transfer(step, iou.number, buyer, "sold", bids[buyer])
    return buyer != _NO_ONE


def _bids(view: View, iou: Iou, buyers: list[str]) -> dict[str, int]:
    """Nobody bids for a debt of their own: it would be a way round the interest."""
    value = market_value(view, iou)
    offers = {one: policies.bid(view, one, iou, value) for one in buyers if one not in iou.signers}
    return {buyer: offer for buyer, offer in offers.items() if offer}


def _passers_by(view: View, seller: str) -> list[str]:
    """The few whom a seller meets. They change daily, and keep a crowded market cheap to run."""
    roster, crowd = characters.state(view), standing(view, None)
    start = (roster[seller].places[0] + view.day) % len(roster)
    first = bisect_left(crowd, start, key=lambda one: roster[one].places[0])
    able = (one for one in dealers(view, crowd[first:] + crowd[:first]) if one != seller)
    return list(islice(able, favours.settings(view).market.reach))


@favours.stage("call")
def _call_next(step: Step, _: bool | None, holder: str, calls: int) -> Outcome:
    if not calls or not is_standing(step, holder):
        return None
    for iou in policies.called_in(step, holder):
        if debtors(step, iou):
            step.turn(holder, calls)
            if not step.decide("favour.call", holder, True):
                continue
            called = call_in(step, holder, iou=iou.number)
            return step.then(called, _call_next, holder=holder, calls=calls - 1)
    return None
