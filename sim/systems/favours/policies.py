"""How each of the five policies deals, and how the mixed policy shares them out.

IOUs, reliability and reputation are public, so a policy sees nothing hidden.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import cast

from forklore.sim.engine.kit import Rules, Step, View
from forklore.sim.systems.blocks.characters.events import CharacterJoined
from forklore.sim.systems.blocks.characters.state import PRESENT, level, members
from forklore.sim.systems.favours.events import PolicyDrawn
from forklore.sim.systems.favours.settings import POLICIES, Policy, Way
from forklore.sim.systems.favours.state import (
    Iou,
    account,
    favours,
    goods,
    held_by,
    owed_by,
    policy,
    sheet,
)
from forklore.sim.systems.favours.values import due, per_cent, survival

PREFERRED: dict[Policy, tuple[Way, ...]] = {
    "honest": ("barter", "ious", "new-iou", "favour-first"),
    "deadbeat": ("new-iou", "ious", "barter", "favour-first"),
    "investor": ("barter", "new-iou", "favour-first", "ious"),
    "quick-trader": ("ious", "barter", "new-iou", "favour-first"),
    "rumour-monger": ("ious", "new-iou", "barter", "favour-first"),
}


def way_to_pay(view: View, asker: str, giver: str, ways: Collection[Way]) -> Way:
    """The asker's favourite, except that an investor wants a promising novice's IOU."""
    if "new-iou" in ways and policy(view, giver) == "investor" and _is_promising(view, asker):
        return "new-iou"
    return next(way for way in PREFERRED[policy(view, asker)] if way in ways)


def spreads_rumours(view: View, actor: str) -> bool:
    return policy(view, actor) == "rumour-monger"


def honours(view: View, debtor: str) -> bool:
    return policy(view, debtor) != "deadbeat"


def protects(view: View, creditor: str) -> bool:
    """A deadbeat risks nothing for anyone, and a quick trader would rather sell."""
    return policy(view, creditor) not in ("deadbeat", "quick-trader")


def repaid_unasked(view: View, debtor: str) -> list[Iou]:
    """The debts that someone would settle today, if they have the goods."""
    if policy(view, debtor) != "honest":
        return []
    latest = view.day - favours.settings(view).market.grace
    return [
        iou for iou in owed_by(view, debtor) if iou.issued_on <= latest and iou.holder != debtor
    ]


def holds_out(view: View, iou: Iou) -> bool:
    """Whether the holder is an investor who is waiting for a novice to rise."""
    return (
        policy(view, iou.holder) == "investor"
        and view.day - iou.issued_on < favours.settings(view).investors.patience
        and any(_is_promising(view, signer) for signer in iou.signers)
    )


def called_in(view: View, holder: str) -> Iterator[Iou]:
    """The IOUs that someone would call in today, oldest first."""
    today, hand = view.day, held_by(view, holder)
    if policy(view, holder) in ("deadbeat", "investor"):
        return (iou for iou in hand if iou.since < today and not holds_out(view, iou))
    patience = favours.settings(view).market.patience
    return (iou for iou in hand if today - iou.since >= patience)


def sells(view: View, holder: str) -> bool:
    """The honest sell only to meet debts of their own, and investors never."""
    if (own := policy(view, holder)) == "honest":
        return sum(due(view, iou) for iou in owed_by(view, holder)) > goods(view, holder)
    return own != "investor"


def takes(iou: Iou, offer: int) -> bool:
    """A holder sells only for more than they paid."""
    return offer > iou.cost


def bid(view: View, buyer: str, iou: Iou, value: int) -> int:
    """What someone offers for an IOU of this market value, or 0. They must have the goods."""
    rule, offer = favours.settings(view), 0
    match policy(view, buyer):
        case "honest" if not account(view, buyer).owes and _is_sound(view, iou):
            offer = value
        case "investor" if any(_is_promising(view, signer) for signer in iou.signers):
            offer = per_cent(value, 100 + rule.investors.premium)
        case "quick-trader" | "rumour-monger":
            offer = per_cent(value, 100 - rule.market.discount)
    return offer if offer and offer <= goods(view, buyer) else 0


def _is_sound(view: View, iou: Iou) -> bool:
    credit = favours.settings(view).trust.credit
    return all(account(view, signer).reliability >= credit for signer in iou.signers)


def _is_promising(view: View, actor: str) -> bool:
    rule = favours.settings(view)
    return (
        level(view, actor) < rule.investors.collect_level
        and account(view, actor).reliability >= rule.trust.credit
        and survival(view, actor) >= rule.investors.promise
    )


@favours.setup
def _at_the_start(rules: Rules) -> Iterator[dict[str, object]]:
    if favours.settings(rules).policy == "mixed":
        yield {"action": "favours.draw-policies"}


@favours.reacts_to(CharacterJoined)
def _newcomer(step: Step, joined: CharacterJoined) -> None:
    draw_policies(step)


@favours.action("draw-policies")
def draw_policies(step: Step) -> None:
    """Under the mixed policy, give everyone who lacks one a policy that the fewest follow now.

    It happens by itself at the start, when someone joins, and at the daily reset.
    """
    if favours.settings(step).policy != "mixed":
        return
    drawn, present = favours.state(step).policies, members(step, None, PRESENT)
    waiting = [
        actor for actor in present if actor not in drawn and not sheet(step, actor).favour_policy
    ]
    if not waiting:
        return
    followers = Counter(drawn[actor] for actor in present if actor in drawn)
    for actor in waiting:
        fewest = min(followers[policy] for policy in POLICIES)
        rarest = [policy for policy in POLICIES if followers[policy] == fewest]
        policy = cast(Policy, step.choose("favour.policy", actor, rarest))
        followers[policy] += 1
        step.emit(PolicyDrawn(actor, policy))
