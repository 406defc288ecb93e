"""Help is paid for by barter, a favour first, IOUs in hand or a new IOU; petty help, with a token."""

from typing import Annotated, cast

from forklore.sim.engine.kit import About, Actor, Outcome, Refused, Step, View
from forklore.sim.systems.blocks.characters.state import is_present, is_standing, require_standing
from forklore.sim.systems.favours import events, policies, values
from forklore.sim.systems.favours.debts import run_errand
from forklore.sim.systems.favours.events import Refusal
from forklore.sim.systems.favours.ious import (
    Reason,
    Together,
    issue_iou,
    pass_iou,
    reason_text,
    require_two,
)
from forklore.sim.systems.favours.market import gossip
from forklore.sim.systems.favours.settings import Way
from forklore.sim.systems.favours.state import account, favours, goods, tokens

_ON_THE_SPOT = ("barter", "ious")


@favours.action("ask-favour")
def ask_favour(
    step: Step,
    actor: Actor,
    target: Actor,
    benefit: Annotated[int, About("how much it helps the asker", 1, 5)] = 1,
    risk: Annotated[int, About("how much it endangers the giver", 1, 5)] = 1,
    reason: Reason = None,
    pay: Annotated[Way | None, About("the way of paying; by default, the policy's")] = None,
    together: Together = None,
) -> Outcome:
    """The actor asks the target for help, and pays for it. It succeeds if the help is given."""
    rule = favours.settings(step)
    require_two(step, actor, target)
    require_standing(step, target)
    if pay and pay not in rule.ways:
        raise Refused(f"'{pay}' is not among favours.ways")
    if gossip(step, actor, target, "down") and not _are_up(step, actor, target):
        return False
    price, what = values.price(step, actor, target, benefit, risk), reason_text(step, reason)
    step.emit(events.FavourAsked(actor, target, what, benefit, risk, price))

    if account(step, actor).reliability < rule.trust.shunned and not _relents(step, target):
        return _refuse(step, actor, target, "shunned")
    offered = dict.fromkeys([pay] if pay else rule.ways)
    ways = [way for way in offered if _can_pay(step, actor, way, price)]
    if not ways:
        return _refuse(step, actor, target, "unpaid")
    if (distrust := _distrust(step, actor)) and not _relents(step, target):
        ways = [way for way in ways if way in _ON_THE_SPOT]
        if not ways:
            return _refuse(step, actor, target, distrust)

    liked = policies.way_to_pay(step, actor, target, ways)
    way, bartered = cast(Way, step.choose("favour.pay", actor, ways, liked)), 0
    match way:
        case "favour-first":
            errand = step.do(run_errand, actor=actor, target=target)
            return step.then(errand, _help_in_return, asker=actor, giver=target, benefit=benefit)
        case "barter":
            bartered = price
        case "ious":
            bartered = -_hand_over(step, actor, target, price)
        case "new-iou":
            step.do(
                issue_iou, actor=actor, target=target, face=price, reason=reason, together=together
            )
    step.emit(events.FavourGranted(actor, target, benefit, way, bartered))
    return True


@favours.stage("help")
def _help_in_return(step: Step, done: bool | None, asker: str, giver: str, benefit: int) -> bool:
    if not (done and is_present(step, asker) and is_present(step, giver)):
        return _refuse(step, asker, giver, "errand")
    step.emit(events.FavourGranted(asker, giver, benefit, "favour-first", 0))
    return True


def _are_up(view: View, asker: str, giver: str) -> bool:
    """A scenario's rule on the rumour may have been the end of either."""
    return is_present(view, asker) and is_standing(view, giver)


def _can_pay(view: View, asker: str, way: Way, price: int) -> bool:
    if way == "barter":
        return goods(view, asker) >= price
    return way != "ious" or values.covers(view, asker, price)


def _distrust(view: View, asker: str) -> Refusal | None:
    """Why a giver would trust the asker with neither a debt nor an errand."""
    trust = favours.settings(view).trust
    if account(view, asker).reliability < trust.credit:
        return "unreliable"
    return "doomed" if values.survival(view, asker) < trust.survival else None


def _relents(step: Step, giver: str) -> bool:
    """No policy does, but a person at the table may."""
    return step.decide("favour.relent", giver, False)


def _hand_over(step: Step, asker: str, giver: str, price: int) -> int:
    """Pay in IOUs, at market value, and return the change: as much as the giver has goods for."""
    ious = values.stake(step, asker, price)
    paid = sum(values.market_value(step, iou) for iou in ious)
    for iou in ious:
        step.do(pass_iou, actor=asker, target=giver, iou=iou.number, how="paid")
    return min(paid - price, goods(step, giver))


def _refuse(step: Step, asker: str, giver: str, cause: Refusal) -> bool:
    step.emit(events.FavourRefused(asker, giver, cause))
    return False


@favours.action("petty-favour")
def petty_favour(step: Step, actor: Actor, target: Actor) -> bool:
    """Pay the target a token for some small help. It fails if the actor's purse is empty."""
    require_two(step, actor, target)
    require_standing(step, target)
    if not tokens(step, actor):
        return False
    step.emit(events.TokenSpent(actor, target))
    return True


@favours.action("search-purse")
def search_purse(step: Step, actor: Actor, target: Actor) -> bool:
    """Look in the actor's purse for a token that the target issued. If found, it is handed back."""
    require_two(step, actor, target)
    rule, has_any = favours.settings(step).purse, tokens(step, actor) > 0
    found = has_any and rule.search.value(step, "favour.search") > rule.difficulty
    step.emit(events.PurseSearched(actor, target, found))
    if found:
        step.emit(events.TokenSpent(actor, target))
    return found
