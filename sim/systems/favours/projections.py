"""How each event changes the ledger."""

from collections.abc import Mapping

from forklore.sim.engine.kit import replace
from forklore.sim.systems.favours import events
from forklore.sim.systems.favours.state import Iou, Ledger, favours


@favours.on(events.PolicyDrawn)
def _drawn(ledger: Ledger, event: events.PolicyDrawn) -> Ledger:
    return replace(ledger, policies=ledger.policies.set(event.actor, event.policy))


@favours.on(events.FavourRefused)
def _refused(ledger: Ledger, event: events.FavourRefused) -> Ledger:
    return ledger.counting("refused")


@favours.on(events.FavourGranted)
def _granted(ledger: Ledger, event: events.FavourGranted) -> Ledger:
    ledger = ledger.paying(event.actor, event.giver, event.goods)
    return ledger.adding(event.actor, helped=event.benefit).counting("granted")


@favours.on(events.IouIssued)
def _issued(ledger: Ledger, event: events.IouIssued) -> Ledger:
    number, day = event.iou, event.day
    iou = Iou(number, event.signers, event.joint, event.reason, event.face, day, event.holder, day)
    for signer in iou.signers:
        ledger = ledger.setting(signer, owes=ledger.account(signer).owes.set(number, None))
    return _into_hand(ledger, iou).counting("issued")


@favours.on(events.IouPassed)
def _passed(ledger: Ledger, event: events.IouPassed) -> Ledger:
    iou = ledger.ious[event.iou]
    ledger = _out_of_hand(ledger.paying(event.holder, event.actor, event.price), iou)
    if event.how != "inherited":
        ledger = ledger.counting("traded")
    return _into_hand(ledger, replace(iou, holder=event.holder, since=event.day, cost=event.price))


@favours.on(events.IouCalled)
def _called(ledger: Ledger, event: events.IouCalled) -> Ledger:
    return _amended(ledger, replace(ledger.ious[event.iou], since=event.day)).counting("called")


@favours.on(events.IouRepaid)
def _repaid(ledger: Ledger, event: events.IouRepaid) -> Ledger:
    if event.by_errand:
        ledger = ledger.gaining({event.holder: event.amount})
    else:
        ledger = ledger.paying(event.actor, event.holder, event.amount)
    return _closed(_rated(ledger, event.reliability), event.iou).counting("repaid")


@favours.on(events.IouDefaulted)
def _defaulted(ledger: Ledger, event: events.IouDefaulted) -> Ledger:
    return _closed(_rated(ledger, event.reliability), event.iou).counting("defaulted")


@favours.on(events.IouVoided)
def _voided(ledger: Ledger, event: events.IouVoided) -> Ledger:
    return _closed(ledger, event.iou).counting("voided")


@favours.on(events.IouReturned)
def _returned(ledger: Ledger, event: events.IouReturned) -> Ledger:
    return _closed(ledger, event.iou).counting("returned")


@favours.on(events.SignerLost)
def _signer_lost(ledger: Ledger, event: events.SignerLost) -> Ledger:
    iou = ledger.ious[event.iou]
    ledger = _released(ledger, event.actor, iou.number)
    return _amended(ledger, replace(iou, signers=iou.signers.without(event.actor)))


@favours.on(events.RumourSpread)
def _rumoured(ledger: Ledger, event: events.RumourSpread) -> Ledger:
    whose = event.subject if event.believed else event.actor
    return ledger.reputing(whose, event.reputation)


@favours.on(events.RumoursFaded)
def _faded(ledger: Ledger, event: events.RumoursFaded) -> Ledger:
    for actor, reputation in event.reputations.items():
        ledger = ledger.reputing(actor, reputation)
    return ledger


@favours.on(events.IncomeEarned)
def _earned(ledger: Ledger, event: events.IncomeEarned) -> Ledger:
    return ledger.gaining(event.goods)


@favours.on(events.MeansChanged)
def _means_changed(ledger: Ledger, event: events.MeansChanged) -> Ledger:
    return ledger.gaining({event.actor: event.goods}).adding(event.actor, tokens=event.tokens)


@favours.on(events.TokenSpent)
def _token_spent(ledger: Ledger, event: events.TokenSpent) -> Ledger:
    return ledger.adding(event.actor, tokens=-1).adding(event.giver, tokens=1)


def _amended(ledger: Ledger, iou: Iou) -> Ledger:
    return replace(ledger, ious=ledger.ious.set(iou.number, iou))


def _into_hand(ledger: Ledger, iou: Iou) -> Ledger:
    holds = ledger.account(iou.holder).holds.set(iou.number, None)
    return _amended(ledger.setting(iou.holder, holds=holds), iou)


def _out_of_hand(ledger: Ledger, iou: Iou) -> Ledger:
    return ledger.setting(iou.holder, holds=ledger.account(iou.holder).holds.without(iou.number))


def _released(ledger: Ledger, signer: str, number: int) -> Ledger:
    return ledger.setting(signer, owes=ledger.account(signer).owes.without(number))


def _closed(ledger: Ledger, number: int) -> Ledger:
    iou = ledger.ious[number]
    for signer in iou.signers:
        ledger = _released(ledger, signer, number)
    return replace(_out_of_hand(ledger, iou), ious=ledger.ious.without(number))


def _rated(ledger: Ledger, reliabilities: Mapping[str, int]) -> Ledger:
    for signer, reliability in reliabilities.items():
        ledger = ledger.setting(signer, reliability=reliability)
    return ledger
