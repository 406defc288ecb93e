"""How each of the five policies deals, and how the mixed policy shares them out."""

from forklore.sim.kernel.blocks.characters import OUT, arrivals, level
from forklore.sim.kernel.days import day, look_at
from forklore.sim.kernel.kit import ANY, Step, Who
from forklore.sim.kernel.machine import inline
from forklore.sim.systems.favours.kernel import state
from forklore.sim.systems.favours.kernel.settings import all_policies, preferred, rule, sheets
from forklore.sim.systems.favours.kernel.state import Iou, accounts, everyone, goods, policy
from forklore.sim.systems.favours.kernel.values import due, per_cent, survival


def way_to_pay(asker: Who, giver: Who, ways: list[str]) -> str:
    if "new-iou" in ways and policy(giver) == "investor" and _is_promising(asker):
        return "new-iou"
    for way in preferred[policy(asker)]:
        if way in ways:
            break
    return way


@inline
def spreads_rumours(actor: Who) -> bool:
    return policy(actor) == "rumour-monger"


@inline
def honours(debtor: Who) -> bool:
    return policy(debtor) != "deadbeat"


@inline
def protects(creditor: Who) -> bool:
    return policy(creditor) not in ("deadbeat", "quick-trader")


def repaid_unasked(debtor: Who) -> list[Iou]:
    if policy(debtor) != "honest":
        return []
    latest, owed = day - rule.market.grace, accounts[debtor].owes
    look_at(len(owed))
    return [iou for iou in owed if iou.issued_on <= latest and iou.holder != debtor]


def holds_out(iou: Iou) -> bool:
    return (
        policy(iou.holder) == "investor"
        and day - iou.issued_on < rule.investors.patience
        and any(_is_promising(signer) for signer in iou.signers)
    )


@inline
def called_in(iou: Iou) -> bool:
    """Whether its holder would call it in today."""
    if policy(iou.holder) in ("deadbeat", "investor"):
        return iou.since < day and not holds_out(iou)
    return day - iou.since >= rule.market.patience


def sells(holder: Who) -> bool:
    if (own := policy(holder)) == "honest":
        look_at(len(accounts[holder].owes))
        return sum(due(iou) for iou in accounts[holder].owes) > goods(holder)
    return own != "investor"


@inline
def takes(iou: Iou, offer: int) -> bool:
    return offer > iou.cost


@inline
def bid(buyer: Who, iou: Iou, value: int) -> int:
    own, offer = policy(buyer), 0
    if own == "honest" and not accounts[buyer].owes and _is_sound(iou):
        offer = value
    elif own == "investor" and any(_is_promising(signer) for signer in iou.signers):
        offer = per_cent(value, 100 + rule.investors.premium)
    elif own in ("quick-trader", "rumour-monger"):
        offer = per_cent(value, 100 - rule.market.discount)
    return offer if offer <= goods(buyer) else 0


@inline
def _is_sound(iou: Iou) -> bool:
    return all(accounts[signer].reliability >= rule.trust.credit for signer in iou.signers)


def _is_promising(actor: Who) -> bool:
    return (
        level[actor] < rule.investors.collect_level
        and accounts[actor].reliability >= rule.trust.credit
        and survival(actor) >= rule.investors.promise
    )


def _newcomer(step: Step, actor: Who) -> None:
    accounts[actor].place = arrivals[0] - 1
    draw_policies(step)


def draw_policies(step: Step) -> None:
    if rule.policy != "mixed":
        return
    present = everyone(OUT)
    waiting = [one for one in present if not (accounts[one].has_drawn or sheets[one].favour_policy)]
    if not waiting:
        return
    followers = [
        sum(accounts[one].has_drawn and policy(one) == each for one in present)
        for each in all_policies
    ]
    for actor in waiting:
        fewest = followers[0]
        for count in followers:
            fewest = min(fewest, count)
        rarest = [all_policies[at] for at in range(len(followers)) if followers[at] == fewest]
        drawn = step.choose("favour.policy", actor, rarest, ANY)
        for at in range(len(followers)):
            followers[at] += all_policies[at] == drawn
        state.drawn(step, actor, drawn)
