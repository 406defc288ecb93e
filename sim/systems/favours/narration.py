"""Favours, in words."""

from collections.abc import Mapping

from forklore.sim.engine.kit import Story, View, counted, listed
from forklore.sim.systems.blocks.narration import names, says
from forklore.sim.systems.favours import events
from forklore.sim.systems.favours.ious import require_open
from forklore.sim.systems.favours.state import account, favours, goods, tokens
from forklore.sim.systems.favours.values import survival

_POLICIES = {
    "honest": "honest",
    "deadbeat": "a deadbeat",
    "investor": "an investor",
    "quick-trader": "a quick trader",
    "rumour-monger": "a rumour-monger",
}

says(favours, events.FavourAsked, "{actor} asks {giver} for {reason}. The price is {price:,}.")
says(favours, events.IouReturned, "IOU {iou} has come home, and {actor} tears it up.")
says(favours, events.ErrandBegan, "{patron} sends {actor} on an errand.")
says(favours, events.ErrandFailed, "{actor}'s errand fails.")
says(
    favours, events.ProtectionGiven, "{actor}, who is owed {stake:,}, steps in to protect {debtor}."
)
says(favours, events.TokenSpent, "{actor} hands {giver} a token for a petty favour.")


def _title(view: View, number: int) -> str:
    """Such as "Ana's IOU 7"."""
    return f"{names(view, require_open(view, number).signers)}'s IOU {number}"


def _ratings(view: View, verb: str, ratings: Mapping[str, int]) -> str:
    """Such as "Ana's reputation is 115% and Bo's 90%"."""
    (first, figure), *rest = ratings.items()
    others = [f"{view.name(one)}'s {rating}%" for one, rating in rest]
    return listed([f"{view.name(first)}'s {verb} {figure}%", *others])


@favours.tells(events.FavourRefused)
def _refused(event: events.FavourRefused, story: Story) -> str:
    asker, reliability = story.name(event.actor), account(story, event.actor).reliability
    why = {
        "shunned": f"nobody deals with {asker}, whose reliability is {reliability}%",
        "unreliable": f"{asker} is only {reliability}% reliable, and cannot pay on the spot",
        "doomed": f"{asker} looks only {float(survival(story, event.actor)):.0%} likely to survive",
        "unpaid": f"{asker} cannot pay",
        "errand": "the errand came to nothing",
    }
    return f"{story.name(event.giver)} gives no help: {why[event.cause]}."


@favours.tells(events.FavourGranted)
def _granted(event: events.FavourGranted, story: Story) -> str:
    terms = ", in return" if event.way == "favour-first" else ""
    if event.goods:
        amount = f"{abs(event.goods):,} in goods"
        terms = f", for {amount}" if event.goods > 0 else f", and gives {amount} as change"
    return f"{story.name(event.giver)} helps {story.name(event.actor)}{terms}."


@favours.tells(events.IouIssued)
def _issued(event: events.IouIssued, story: Story) -> str:
    signers = names(story, event.signers)
    return (
        f"{signers} {'write' if event.joint else 'writes'} {story.name(event.holder)} "
        f"IOU {event.iou}, at a face value of {event.face:,}, for {event.reason}."
    )


@favours.tells(events.IouPassed)
def _passed(event: events.IouPassed, story: Story) -> str:
    old, new, iou = story.name(event.actor), story.name(event.holder), _title(story, event.iou)
    deed = {
        "given": f"{old} gives {iou} to {new}",
        "paid": f"{old} pays {new} with {iou}",
        "sold": f"{old} sells {iou} to {new} for {event.price:,}",
        "won": f"{new} wins {iou} from {old}",
        "inherited": f"{new} inherits {iou} from {old}",
    }
    return f"{deed[event.how]}; it is worth {event.value:,}."


@favours.tells(events.IouCalled)
def _called(event: events.IouCalled, story: Story) -> str:
    holder, debtor = story.name(event.actor), story.name(event.debtor)
    reason = require_open(story, event.iou).reason
    return f"{holder} calls in IOU {event.iou}: {debtor} owes {event.due:,} for {reason}."


@favours.tells(events.IouRepaid)
def _repaid(event: events.IouRepaid, story: Story) -> str:
    debtor, holder = story.name(event.actor), story.name(event.holder)
    if event.by_errand:
        return f"{debtor} works off IOU {event.iou}, and brings {holder} {event.amount:,} in goods."
    return f"{debtor} repays IOU {event.iou}: {holder} gets {event.amount:,} in goods."


@favours.tells(events.IouDefaulted)
def _defaulted(event: events.IouDefaulted, story: Story) -> str:
    return (
        f"{story.name(event.actor)} defaults on IOU {event.iou}, and {story.name(event.holder)} "
        f"is out {event.due:,}. {_ratings(story, 'reliability is now', event.reliability)}."
    )


@favours.tells(events.IouVoided)
def _voided(event: events.IouVoided, story: Story) -> str:
    iou = require_open(story.before, event.iou)
    if iou.holder == event.actor:
        return f"{_title(story.before, event.iou)} is lost with {story.name(event.actor)}."
    return f"{_title(story.before, event.iou)}, which {story.name(iou.holder)} held, is void."


@favours.tells(events.SignerLost)
def _signer_lost(event: events.SignerLost, story: Story) -> str:
    return f"{_title(story, event.iou)} stands without {story.name(event.actor)}."


@favours.tells(events.RumourSpread)
def _rumoured(event: events.RumourSpread, story: Story) -> str:
    teller, subject = story.name(event.actor), story.name(event.subject)
    talk = f"{teller} talks {subject} {event.direction}"
    if event.believed:
        return f"{talk}: {subject}'s reputation is now {event.reputation}%."
    return f"{talk}, but is not believed: {teller}'s own reputation is now {event.reputation}%."


@favours.tells(events.RumoursFaded)
def _faded(event: events.RumoursFaded, story: Story) -> str:
    return f"Rumours fade: {_ratings(story, 'reputation is', event.reputations)}."


@favours.tells(events.MeansChanged)
def _means_changed(event: events.MeansChanged, story: Story) -> str:
    kinds = ("goods", event.goods, goods), ("tokens", event.tokens, tokens)
    changes = [
        f"{kind}: {by:+,}, now {read(story, event.actor):,}" for kind, by, read in kinds if by
    ]
    return f"{story.name(event.actor)}'s {'; '.join(changes)}."


@favours.tells(events.PurseSearched)
def _searched(event: events.PurseSearched, story: Story) -> str:
    purse = counted(tokens(story, event.actor), "token")
    return (
        f"{story.name(event.actor)} goes through a purse of {purse}, and finds "
        f"{'one' if event.found else 'none'} of {story.name(event.issuer)}'s."
    )


@favours.tells(events.PolicyDrawn)
def _policy_drawn(event: events.PolicyDrawn, story: Story) -> str:
    return f"In matters of favours, {story.name(event.actor)} is {_POLICIES[event.policy]}."
