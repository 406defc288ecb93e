"""The ledger, and how it changes. Each change is made in one place, which then tells of it."""

from typing import cast

from forklore.sim.kernel.blocks.characters import able, level
from forklore.sim.kernel.days import day
from forklore.sim.kernel.kit import Record, Step, Who
from forklore.sim.kernel.machine import inline
from forklore.sim.kernel.values.arithmetic import bounded
from forklore.sim.systems.favours import events
from forklore.sim.systems.favours.state import PAR


class Iou(Record):
    """`levels` has each signer's at issue. One that is closed has no holder."""

    number: int
    signers: list[Who]
    levels: list[int]
    joint: bool
    face: int
    issued_on: int
    holder: Who
    since: int
    cost: int


class Account(Record):
    """Its IOUs are oldest first. `place` counts those who joined earlier."""

    goods: int
    tokens: int
    reliability: int
    reputation: int
    helped: int
    holds: list[Iou]
    owes: list[Iou]
    policy: str
    has_drawn: bool
    place: int


class Totals(Record):
    granted: int
    refused: int
    issued: int
    traded: int
    called: int
    repaid: int
    defaulted: int
    voided: int
    returned: int
    talked_of: int


ious: list[Iou]
"""Those that were open when the run began, and all that have been issued since."""
accounts: dict[Who, Account]
totals: Totals


def find(number: int) -> Iou:
    """The IOU of this number, if it is open. Only one from before the run needs a search."""
    at = _place_of(ious, number, max(0, len(ious) - 1 - (totals.issued - number)))
    is_open = at < len(ious) and ious[at].number == number and ious[at].holder
    return ious[at] if is_open else cast(Iou, 0)


@inline
def _place_of(among: list[Iou], number: int, low: int = 0) -> int:
    """As `bisect_left`."""
    high = min(len(among), number)
    while low < high:
        middle = (low + high) >> 1
        if among[middle].number < number:
            low = middle + 1
        else:
            high = middle
    return low


@inline
def goods(actor: Who) -> int:
    return accounts[actor].goods


@inline
def policy(actor: Who) -> str:
    return accounts[actor].policy


@inline
def everyone(last_status: int) -> list[Who]:
    return cast(list[Who], able(0, last_status, 0))


@inline
def gain(actor: Who, amount: int) -> None:
    accounts[actor].goods = bounded(accounts[actor].goods + amount)


@inline
def _pay(payer: Who, payee: Who, amount: int) -> None:
    gain(payer, -amount)
    gain(payee, amount)


def set_reputation(actor: Who, reputation: int) -> None:
    totals.talked_of += (reputation != PAR) - (accounts[actor].reputation != PAR)
    accounts[actor].reputation = reputation


def drawn(step: Step, actor: Who, policy: str) -> None:
    accounts[actor].policy, accounts[actor].has_drawn = policy, True
    step.emit(events.PolicyDrawn, actor=actor, policy=policy)


def refused(step: Step, actor: Who, giver: Who, cause: str) -> None:
    totals.refused += 1
    step.emit(events.FavourRefused, actor=actor, giver=giver, cause=cause)


def granted(step: Step, actor: Who, giver: Who, benefit: int, way: str, goods: int) -> None:
    _pay(actor, giver, goods)
    accounts[actor].helped += benefit
    totals.granted += 1
    step.emit(events.FavourGranted, actor=actor, giver=giver, benefit=benefit, way=way, goods=goods)


def issued(step: Step, signers: list[Who], holder: Who, face: int) -> None:
    totals.issued += 1
    iou = Iou(
        number=totals.issued,
        signers=signers,
        levels=[level[signer] for signer in signers],
        joint=len(signers) > 1,
        face=face,
        issued_on=day,
        holder=holder,
        since=day,
        cost=0,
    )
    ious.append(iou)
    for signer in signers:
        accounts[signer].owes.append(iou)
    accounts[holder].holds.append(iou)
    step.emit(
        events.IouIssued,
        iou=iou.number,
        actor=signers[0],
        joint=iou.joint,
        holder=holder,
        face=face,
        day=day,
    )


def passed(step: Step, iou: Iou, holder: Who, how: str, price: int, value: int) -> None:
    actor, account = iou.holder, accounts[holder]
    _pay(holder, actor, price)
    _out_of_hand(iou)
    totals.traded += how != "inherited"
    iou.holder, iou.since, iou.cost = holder, day, price
    account.holds.insert(_place_of(account.holds, iou.number), iou)
    step.emit(
        events.IouPassed,
        iou=iou.number,
        actor=actor,
        holder=holder,
        how=how,
        price=price,
        value=value,
        day=day,
    )


def called(step: Step, iou: Iou, debtor: Who, due: int) -> None:
    iou.since = day
    totals.called += 1
    step.emit(events.IouCalled, iou=iou.number, actor=iou.holder, debtor=debtor, due=due, day=day)


def repaid(step: Step, iou: Iou, actor: Who, amount: int, by_errand: bool) -> None:
    holder = iou.holder
    if by_errand:
        gain(holder, amount)
    else:
        _pay(actor, holder, amount)
    _close_iou(iou)
    totals.repaid += 1
    step.emit(
        events.IouRepaid,
        iou=iou.number,
        actor=actor,
        holder=holder,
        amount=amount,
        by_errand=by_errand,
    )


def defaulted(step: Step, iou: Iou, actor: Who, due: int) -> None:
    holder = iou.holder
    _close_iou(iou)
    totals.defaulted += 1
    step.emit(events.IouDefaulted, iou=iou.number, actor=actor, holder=holder, due=due)


def voided(step: Step, iou: Iou, actor: Who) -> None:
    _close_iou(iou)
    totals.voided += 1
    step.emit(events.IouVoided, iou=iou.number, actor=actor)


def returned(step: Step, iou: Iou) -> None:
    actor = iou.holder
    _close_iou(iou)
    totals.returned += 1
    step.emit(events.IouReturned, iou=iou.number, actor=actor)


def signer_lost(step: Step, iou: Iou, actor: Who) -> None:
    _release(actor, iou)
    at = 0
    while iou.signers[at] != actor:
        at += 1
    iou.signers.pop(at)
    iou.levels.pop(at)
    step.emit(events.SignerLost, iou=iou.number, actor=actor)


def means_changed(step: Step, actor: Who, goods: int, tokens: int) -> None:
    gain(actor, goods)
    accounts[actor].tokens = bounded(accounts[actor].tokens + tokens)
    step.emit(events.MeansChanged, actor=actor, goods=goods, tokens=tokens)


def token_spent(step: Step, actor: Who, giver: Who) -> None:
    accounts[actor].tokens -= 1
    accounts[giver].tokens += 1
    step.emit(events.TokenSpent, actor=actor, giver=giver)


def _out_of_hand(iou: Iou) -> None:
    account = accounts[iou.holder]
    account.holds.pop(_place_of(account.holds, iou.number))


def _release(signer: Who, iou: Iou) -> None:
    account = accounts[signer]
    account.owes.pop(_place_of(account.owes, iou.number))


def _close_iou(iou: Iou) -> None:
    for signer in iou.signers:
        _release(signer, iou)
    _out_of_hand(iou)
    iou.holder = 0
