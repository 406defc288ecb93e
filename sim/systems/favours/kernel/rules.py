"""Asking for help, and paying for it."""

from forklore.sim.kernel.days import SUCCESS
from forklore.sim.kernel.kit import Outcome, Refused, Step, Who
from forklore.sim.systems.blocks.characters.kernel import is_present, is_standing, require_standing
from forklore.sim.systems.favours import events
from forklore.sim.systems.favours.kernel import policies, state, values
from forklore.sim.systems.favours.kernel.debts import run_errand
from forklore.sim.systems.favours.kernel.ious import issue_iou, pass_iou, require_two
from forklore.sim.systems.favours.kernel.market import gossip
from forklore.sim.systems.favours.kernel.settings import open_ways, rule
from forklore.sim.systems.favours.kernel.state import accounts, goods


def ask_favour(
    step: Step, actor: Who, target: Who, benefit: int, risk: int, pay: str, together: str
) -> Outcome:
    require_two(step, actor, target)
    require_standing(step, target)
    if pay and pay not in open_ways:
        raise Refused(f"'{pay}' is not among favours.ways")
    if gossip(step, actor, target, "down") and not _are_up(actor, target):
        return False
    price = values.price(actor, target, benefit, risk)
    step.emit(
        events.FavourAsked, actor=actor, giver=target, benefit=benefit, risk=risk, price=price
    )

    if accounts[actor].reliability < rule.trust.shunned and not _relents(step, target):
        return _refuse(step, actor, target, "shunned")
    ways = [way for way in open_ways if pay in ("", way) and _can_pay(actor, way, price)]
    if not ways:
        return _refuse(step, actor, target, "unpaid")
    if (distrust := _distrust(actor)) and not _relents(step, target):
        ways = [way for way in ways if way in ("barter", "ious")]
        if not ways:
            return _refuse(step, actor, target, distrust)

    liked = policies.way_to_pay(actor, target, ways)
    way, bartered = step.choose("favour.pay", actor, ways, liked), 0
    if way == "favour-first":
        errand = step.do(run_errand, actor=actor, target=target)
        return step.then(errand, _help_in_return, asker=actor, giver=target, benefit=benefit)
    if way == "barter":
        bartered = price
    elif way == "ious":
        bartered = -_hand_over(step, actor, target, price)
    else:
        step.do(issue_iou, actor=actor, target=target, face=price, together=together)
    state.granted(step, actor, target, benefit, way, bartered)
    return True


def _help_in_return(step: Step, done: Outcome, asker: Who, giver: Who, benefit: int) -> bool:
    if not (done == SUCCESS and is_present(asker) and is_present(giver)):
        return _refuse(step, asker, giver, "errand")
    state.granted(step, asker, giver, benefit, "favour-first", 0)
    return True


def _are_up(asker: Who, giver: Who) -> bool:
    return is_present(asker) and is_standing(giver)


def _can_pay(asker: Who, way: str, price: int) -> bool:
    if way == "barter":
        return goods(asker) >= price
    return way != "ious" or values.covers(asker, price)


def _distrust(asker: Who) -> str:
    if accounts[asker].reliability < rule.trust.credit:
        return "unreliable"
    return "doomed" if values.survival(asker) < rule.trust.survival else ""


def _relents(step: Step, giver: Who) -> bool:
    return step.decide("favour.relent", giver, False)


def _hand_over(step: Step, asker: Who, giver: Who, price: int) -> int:
    ious = values.stake(asker, price)
    paid = sum(values.market_value(iou) for iou in ious)
    for iou in ious:
        step.do(pass_iou, actor=asker, target=giver, iou=iou.number, how="paid")
    return min(paid - price, goods(giver))


def _refuse(step: Step, asker: Who, giver: Who, cause: str) -> bool:
    state.refused(step, asker, giver, cause)
    return False


def petty_favour(step: Step, actor: Who, target: Who) -> bool:
    require_two(step, actor, target)
    require_standing(step, target)
    if not accounts[actor].tokens:
        return False
    state.token_spent(step, actor, target)
    return True


def search_purse(step: Step, actor: Who, target: Who) -> bool:
    require_two(step, actor, target)
    purse, has_any = rule.purse, accounts[actor].tokens > 0
    found = has_any and purse.search.value(step, "favour.search") > purse.difficulty
    step.emit(events.PurseSearched, actor=actor, issuer=target, found=found)
    if found:
        state.token_spent(step, actor, target)
    return found
