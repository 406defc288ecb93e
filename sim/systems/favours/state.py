"""The ledger of open IOUs, everyone's account and the running totals, and how events change it."""

from collections.abc import Iterable, Mapping
from typing import Any, get_args

from forklore.sim.engine.kit import (
    NUMBERS,
    PEOPLE,
    YES_OR_NO,
    Frozen,
    FrozenMap,
    Options,
    Register,
    System,
    View,
    replace,
)
from forklore.sim.systems.blocks.characters.state import characters
from forklore.sim.systems.favours import events
from forklore.sim.systems.favours.settings import Favours, Policy, Sheet, Way

PAR = 100
"""The reliability and the reputation, in per cent, of someone about whom nothing is known."""


class Iou(Frozen):
    """`signers` holds the level at issue of each who still owes it.

    `since` is the day when it last changed hands or was called in, and `cost` is what its holder
    bought it for.
    """

    number: int
    signers: FrozenMap[str, int]
    joint: bool
    reason: str
    face: int
    issued_on: int
    holder: str
    since: int
    cost: int = 0


class Account(Frozen):
    """`tokens` counts from the starting amount, so a newcomer needs no event.

    `holds` and `owes` index the open IOUs, so that nobody's business reads the whole ledger.
    """

    tokens: int = 0
    reliability: int = PAR
    reputation: int = PAR
    helped: int = 0
    holds: Register[int, None] = Register.of()
    owes: Register[int, None] = Register.of()


_BLANK = Account()


class Totals(Frozen):
    granted: int = 0
    refused: int = 0
    issued: int = 0
    traded: int = 0
    called: int = 0
    repaid: int = 0
    defaulted: int = 0
    voided: int = 0
    returned: int = 0


class Ledger(Frozen):
    """`goods` are what each has gained or lost, and `policies` those that were drawn by lot.
    Those who are `talked_of` have a reputation above or below par.

    Blank goods and accounts are left out, so that equal ledgers compare equal.
    It never changes: each method returns a new one.
    """

    ious: Register[int, Iou] = Register.of()
    goods: Register[str, int] = Register.of()
    accounts: Register[str, Account] = Register.of()
    totals: Totals = Totals()
    policies: Register[str, Policy] = Register.of()
    talked_of: Register[str, None] = Register.of()

    def account(self, actor: str) -> Account:
        return self.accounts.get(actor, _BLANK)

    def with_account(self, actor: str, **fields: Any) -> "Ledger":
        one = replace(self.accounts.get(actor, _BLANK), **fields)
        accounts = self.accounts.without(actor) if one == _BLANK else self.accounts.set(actor, one)
        return replace(self, accounts=accounts)

    def with_reputation(self, actor: str, reputation: int) -> "Ledger":
        before = self.talked_of
        talked_of = before.without(actor) if reputation == PAR else before.set(actor, None)
        return replace(self.with_account(actor, reputation=reputation), talked_of=talked_of)

    def add(self, actor: str, **amounts: int) -> "Ledger":
        one = self.account(actor)
        return self.with_account(
            actor, **{key: getattr(one, key) + by for key, by in amounts.items()}
        )

    def gain(self, gains: Mapping[str, int]) -> "Ledger":
        held = self.goods.get
        now = {actor: held(actor, 0) + gain for actor, gain in gains.items()}
        goods = self.goods.updated(now)
        if 0 in now.values():
            for actor in (actor for actor, amount in now.items() if not amount):
                goods = goods.without(actor)
        return replace(self, goods=goods)

    def pay(self, payer: str, payee: str, goods: int) -> "Ledger":
        return self.gain({payer: -goods, payee: goods}) if goods and payer != payee else self

    def count(self, total: str) -> "Ledger":
        more = {total: getattr(self.totals, total) + 1}
        return replace(self, totals=replace(self.totals, **more))


favours = System("favours", "Help, IOUs and the market in them", settings=Favours, state=Ledger)
sheet = favours.sheet(Sheet)
favours.asks_among(YES_OR_NO, "favour.repay", "favour.call", "favour.honour", "favour.accept")
favours.asks_among(YES_OR_NO, "favour.gossip", "favour.relent", "favour.protect")
favours.asks_among(Options(get_args(Policy)), "favour.policy")
favours.asks_among(Options(get_args(Way)), "favour.pay")
favours.asks_among(Options(("no one",), people=True), "favour.buyer")
favours.asks_among(PEOPLE, "favour.heir")
favours.asks_among(NUMBERS, "favour.iou")


def account(view: View, actor: str) -> Account:
    ledger: Ledger = view.slices[favours.name]  # the hottest line of a market
    return ledger.accounts.get(actor, _BLANK)


def find(view: View, number: int) -> Iou | None:
    """The IOU of this number, if it is open."""
    return favours.state(view).ious.get(number)


def held_by(view: View, actor: str) -> list[Iou]:
    """The IOUs in someone's hand, oldest first."""
    ledger = favours.state(view)
    return _oldest_first(ledger, ledger.account(actor).holds)


def owed_by(view: View, actor: str) -> list[Iou]:
    """The open IOUs that someone has signed, oldest first."""
    ledger = favours.state(view)
    return _oldest_first(ledger, ledger.account(actor).owes)


def _oldest_first(ledger: Ledger, numbers: Register[int, None]) -> list[Iou]:
    return [ledger.ious[number] for number in sorted(numbers)] if numbers else []


def goods(view: View, actor: str) -> int:
    own = sheet(view, actor).favour_goods
    start = favours.settings(view).goods if own is None else own
    return start + favours.state(view).goods.get(actor, 0)


def tokens(view: View, actor: str) -> int:
    own = sheet(view, actor).favour_tokens
    start = favours.settings(view).purse.tokens if own is None else own
    return start + account(view, actor).tokens


def policy(view: View, actor: str) -> Policy:
    usual = sheet(view, actor).favour_policy or favours.settings(view).policy
    return favours.state(view).policies.get(actor, "honest") if usual == "mixed" else usual


def dealers(view: View, among: Iterable[str]) -> Iterable[str]:
    """Those of them to whom the market is open."""
    groups, roster = favours.settings(view).market.open_to, characters.state(view)
    if not groups:
        return among
    return (
        one
        for one in among
        if one in groups or roster[one].side in groups or roster[one].kind in groups
    )


@favours.on(events.PolicyDrawn)
def _drawn(ledger: Ledger, event: events.PolicyDrawn) -> Ledger:
    return replace(ledger, policies=ledger.policies.set(event.actor, event.policy))


@favours.on(events.FavourRefused)
def _refused(ledger: Ledger, event: events.FavourRefused) -> Ledger:
    return ledger.count("refused")


@favours.on(events.FavourGranted)
def _granted(ledger: Ledger, event: events.FavourGranted) -> Ledger:
    ledger = ledger.pay(event.actor, event.giver, event.goods)
    return ledger.add(event.actor, helped=event.benefit).count("granted")


@favours.on(events.IouIssued)
def _issued(ledger: Ledger, event: events.IouIssued) -> Ledger:
    number, day = event.iou, event.day
    iou = Iou(number, event.signers, event.joint, event.reason, event.face, day, event.holder, day)
    for signer in iou.signers:
        ledger = ledger.with_account(signer, owes=ledger.account(signer).owes.set(number, None))
    return _into_hand(ledger, iou).count("issued")


@favours.on(events.IouPassed)
def _passed(ledger: Ledger, event: events.IouPassed) -> Ledger:
    iou = ledger.ious[event.iou]
    ledger = _out_of_hand(ledger.pay(event.holder, event.actor, event.price), iou)
    if event.how != "inherited":
        ledger = ledger.count("traded")
    return _into_hand(ledger, replace(iou, holder=event.holder, since=event.day, cost=event.price))


@favours.on(events.IouCalled)
def _called(ledger: Ledger, event: events.IouCalled) -> Ledger:
    return _with_iou(ledger, replace(ledger.ious[event.iou], since=event.day)).count("called")


@favours.on(events.IouRepaid)
def _repaid(ledger: Ledger, event: events.IouRepaid) -> Ledger:
    if event.by_errand:
        ledger = ledger.gain({event.holder: event.amount})
    else:
        ledger = ledger.pay(event.actor, event.holder, event.amount)
    return _closed(_with_reliability(ledger, event.reliability), event.iou).count("repaid")


@favours.on(events.IouDefaulted)
def _defaulted(ledger: Ledger, event: events.IouDefaulted) -> Ledger:
    return _closed(_with_reliability(ledger, event.reliability), event.iou).count("defaulted")


@favours.on(events.IouVoided)
def _voided(ledger: Ledger, event: events.IouVoided) -> Ledger:
    return _closed(ledger, event.iou).count("voided")


@favours.on(events.IouReturned)
def _returned(ledger: Ledger, event: events.IouReturned) -> Ledger:
    return _closed(ledger, event.iou).count("returned")


@favours.on(events.SignerLost)
def _signer_lost(ledger: Ledger, event: events.SignerLost) -> Ledger:
    iou = ledger.ious[event.iou]
    ledger = _released(ledger, event.actor, iou.number)
    return _with_iou(ledger, replace(iou, signers=iou.signers.without(event.actor)))


@favours.on(events.RumourSpread)
def _rumoured(ledger: Ledger, event: events.RumourSpread) -> Ledger:
    whose = event.subject if event.believed else event.actor
    return ledger.with_reputation(whose, event.reputation)


@favours.on(events.RumoursFaded)
def _faded(ledger: Ledger, event: events.RumoursFaded) -> Ledger:
    for actor, reputation in event.reputations.items():
        ledger = ledger.with_reputation(actor, reputation)
    return ledger


@favours.on(events.IncomeEarned)
def _earned(ledger: Ledger, event: events.IncomeEarned) -> Ledger:
    return ledger.gain(event.goods)


@favours.on(events.MeansChanged)
def _means_changed(ledger: Ledger, event: events.MeansChanged) -> Ledger:
    return ledger.gain({event.actor: event.goods}).add(event.actor, tokens=event.tokens)


@favours.on(events.TokenSpent)
def _token_spent(ledger: Ledger, event: events.TokenSpent) -> Ledger:
    return ledger.add(event.actor, tokens=-1).add(event.giver, tokens=1)


def _with_iou(ledger: Ledger, iou: Iou) -> Ledger:
    return replace(ledger, ious=ledger.ious.set(iou.number, iou))


def _into_hand(ledger: Ledger, iou: Iou) -> Ledger:
    holds = ledger.account(iou.holder).holds.set(iou.number, None)
    return _with_iou(ledger.with_account(iou.holder, holds=holds), iou)


def _out_of_hand(ledger: Ledger, iou: Iou) -> Ledger:
    return ledger.with_account(
        iou.holder, holds=ledger.account(iou.holder).holds.without(iou.number)
    )


def _released(ledger: Ledger, signer: str, number: int) -> Ledger:
    return ledger.with_account(signer, owes=ledger.account(signer).owes.without(number))


def _closed(ledger: Ledger, number: int) -> Ledger:
    iou = ledger.ious[number]
    for signer in iou.signers:
        ledger = _released(ledger, signer, number)
    return replace(_out_of_hand(ledger, iou), ious=ledger.ious.without(number))


def _with_reliability(ledger: Ledger, reliabilities: Mapping[str, int]) -> Ledger:
    for signer, reliability in reliabilities.items():
        ledger = ledger.with_account(signer, reliability=reliability)
    return ledger
