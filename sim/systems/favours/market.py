"""The market: sales of IOUs, a day's business by policy, rumours, and income."""

from bisect import bisect_left
from itertools import islice
from typing import Annotated

from forklore.sim.engine.kit import (
    About,
    Actor,
    FrozenMap,
    Outcome,
    Refused,
    Step,
    View,
    round_half_up,
)
from forklore.sim.systems.blocks.characters.state import (
    characters,
    is_standing,
    require_present,
    require_standing,
    standing,
)
from forklore.sim.systems.favours import events, policies, state
from forklore.sim.systems.favours.debts import call_in, repay_iou, who_answers
from forklore.sim.systems.favours.events import Direction
from forklore.sim.systems.favours.ious import Number, from_hand, require_two, transfer
from forklore.sim.systems.favours.settings import MAX_POINTS
from forklore.sim.systems.favours.state import (
    PAR,
    Iou,
    account,
    dealers,
    favours,
    find,
    goods,
    held_by,
)
from forklore.sim.systems.favours.values import due, market_value

_NO_ONE = "no one"  # no character's key has a space
Gain = Annotated[int, About("add this much; negative to take away", -MAX_POINTS, MAX_POINTS)]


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
        return _auction(step, offered, _bids(step, offered, _buyers_met(step, actor)))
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
    policies.draw_policies(step)
    _pay_income(step)
    _fade_rumours(step)


def _repay_unasked(step: Step, debtor: str) -> None:
    for iou in policies.repaid_unasked(step, debtor):
        if (
            find(step, iou.number) == iou  # a scenario's rule may have dealt with it meanwhile
            and due(step, iou) <= goods(step, debtor)
            and not policies.holds_out(step, iou)
            and step.decide("favour.repay", debtor, True)
        ):
            step.do(repay_iou, actor=debtor, iou=iou.number, agreed=True)


def _offer_one(step: Step, seller: str) -> None:
    """Each IOU in a hand has its day in turn, so one that nobody wants holds up no other."""
    today = step.day
    hand = [iou for iou in held_by(step, seller) if iou.since < today]
    if not hand or not policies.sells(step, seller):
        return
    iou = hand[today % len(hand)]
    if policies.spreads_rumours(step, seller) and _bids(step, iou, _buyers_met(step, seller)):
        gossip(step, seller, next(iter(iou.signers)), "up")
    step.do(sell_iou, actor=seller, iou=iou.number)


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


def _buyers_met(view: View, seller: str) -> list[str]:
    """The few whom a seller meets. They change daily, and keep a crowded market cheap to run."""
    roster, crowd = characters.state(view), standing(view, None)
    start = (roster[seller].places[0] + view.day) % len(roster)
    first = bisect_left(crowd, start, key=lambda one: roster[one].places[0])
    able = (one for one in dealers(view, crowd[first:] + crowd[:first]) if one != seller)
    return list(islice(able, favours.settings(view).market.reach))


@favours.stage("call")
def _call_next(step: Step, _: bool | None, holder: str, calls: int, beyond: int = 0) -> Outcome:
    """IOUs are passed over up to the number `beyond`, if a scenario's rule kept it from a call."""
    if not calls or not is_standing(step, holder):
        return None
    for iou in policies.called_in(step, holder):
        if iou.number > beyond and (debtor := who_answers(step, iou)):
            step.turn(holder, calls)
            if not step.decide("favour.call", holder, True):
                continue
            called = step.do(call_in, actor=holder, target=debtor, iou=iou.number)
            beyond = iou.number if find(step, iou.number) == iou else beyond
            passed_over = {"beyond": beyond} if beyond else {}
            return step.then(called, _call_next, holder=holder, calls=calls - 1, **passed_over)
    return None


@favours.action("spread-rumour")
def spread_rumour(
    step: Step,
    actor: Actor,
    target: Actor,
    direction: Annotated[Direction, About("talk the target up, or down")],
    believed: Annotated[bool | None, About("its result, if a check has decided it")] = None,
) -> bool:
    """Talk the target up or down. It succeeds if believed; if not, the teller's name suffers."""
    rule = favours.settings(step).rumours
    require_present(step, target)
    if believed is None:
        believed = step.chance(rule.believed, "favour.rumour", actor)
    if believed:
        push = rule.strength if direction == "up" else -rule.strength
        reputation = account(step, target).reputation + push
    else:
        reputation = account(step, actor).reputation - rule.backlash
    reputation = max(rule.lowest, min(reputation, rule.highest))
    step.emit(events.RumourSpread(actor, target, direction, believed, reputation))
    return believed


def gossip(step: Step, actor: str, subject: str, direction: Direction) -> bool:
    """A rumour-monger prepares the ground for a deal. It says whether they did."""
    if does := policies.spreads_rumours(step, actor) and step.decide("favour.gossip", actor, True):
        step.do(spread_rumour, actor=actor, target=subject, direction=direction)
    return does


def _fade_rumours(step: Step) -> None:
    ledger = favours.state(step)
    if ledger.talked_of and (by := favours.settings(step).rumours.fade):
        now = {actor: ledger.account(actor).reputation for actor in sorted(ledger.talked_of)}
        faded = {actor: one + max(-by, min(PAR - one, by)) for actor, one in now.items()}
        step.emit(events.RumoursFaded(FrozenMap(faded)))


@favours.action("gain-means", passive=True)
def gain_means(step: Step, actor: Actor, goods: Gain = 0, tokens: Gain = 0) -> None:
    """Gain or lose goods to barter, or tokens for the purse. Neither goes below 0."""
    require_present(step, actor)
    goods = max(goods, -state.goods(step, actor))
    tokens = max(tokens, -state.tokens(step, actor))
    if goods or tokens:
        step.emit(events.MeansChanged(actor, goods, tokens))


def _pay_income(step: Step) -> None:
    earners = dealers(step, standing(step, None))
    if favours.settings(step).income.names:
        earned = {one: goods for one in earners if (goods := _income(step, one)) > 0}
    else:
        earned = dict.fromkeys(earners, flat) if (flat := _income(step)) > 0 else {}
    if earned:
        step.emit(events.IncomeEarned(FrozenMap(earned)))


def _income(view: View, actor: str | None = None) -> int:
    return min(round_half_up(favours.settings(view).income.of(view, {"actor": actor})), MAX_POINTS)
