"""What can happen to a favour, an IOU, a reputation and a purse."""

from typing import Literal, TypeAlias

from forklore.sim.engine.kit import Actor, Event, FrozenMap, event
from forklore.sim.systems.favours.settings import Policy, Way

Refusal: TypeAlias = Literal["shunned", "unreliable", "doomed", "unpaid", "errand"]
Passing: TypeAlias = Literal["given", "paid", "sold", "won", "inherited"]
Direction: TypeAlias = Literal["up", "down"]


@event("favour.asked")
class FavourAsked(Event):
    actor: Actor
    giver: Actor
    reason: str
    benefit: int
    risk: int
    price: int


@event("favour.refused")
class FavourRefused(Event):
    actor: Actor
    giver: Actor
    cause: Refusal


@event("favour.granted")
class FavourGranted(Event):
    """`goods` go from the asker to the giver. Change for IOUs goes back, and so is negative."""

    actor: Actor
    giver: Actor
    benefit: int
    way: Way
    goods: int


@event("favour.issued")
class IouIssued(Event):
    """`signers` holds the level of each who owes it: the actor alone, unless it is `joint`."""

    iou: int
    actor: Actor
    signers: FrozenMap[str, int]
    joint: bool
    holder: Actor
    reason: str
    face: int
    day: int


@event("favour.passed")
class IouPassed(Event):
    """The new `holder` pays the actor `price` in goods. `value` is the market's."""

    iou: int
    actor: Actor
    holder: Actor
    how: Passing
    price: int
    value: int
    day: int


@event("favour.called")
class IouCalled(Event):
    iou: int
    actor: Actor
    debtor: Actor
    due: int
    day: int


@event("favour.repaid")
class IouRepaid(Event):
    """What an errand brings in costs the actor no goods. `reliability` is each signer's now."""

    iou: int
    actor: Actor
    holder: Actor
    amount: int
    by_errand: bool
    reliability: FrozenMap[str, int]


@event("favour.defaulted")
class IouDefaulted(Event):
    iou: int
    actor: Actor
    holder: Actor
    due: int
    reliability: FrozenMap[str, int]


@event("favour.voided")
class IouVoided(Event):
    """The actor, who is gone, was its last signer or a holder with no heir."""

    iou: int
    actor: Actor


@event("favour.returned")
class IouReturned(Event):
    """It is in the hands of the only one who owes it, and so is torn up."""

    iou: int
    actor: Actor


@event("favour.signer_lost")
class SignerLost(Event):
    iou: int
    actor: Actor


@event("favour.errand_began")
class ErrandBegan(Event):
    actor: Actor
    patron: Actor


@event("favour.errand_failed")
class ErrandFailed(Event):
    actor: Actor


@event("favour.protection_given")
class ProtectionGiven(Event):
    actor: Actor
    debtor: Actor
    stake: int


@event("favour.rumour_spread")
class RumourSpread(Event):
    """`reputation` is the subject's now or, if it was not believed, the teller's."""

    actor: Actor
    subject: Actor
    direction: Direction
    believed: bool
    reputation: int


@event("favour.rumours_faded")
class RumoursFaded(Event):
    reputations: FrozenMap[str, int]


@event("favour.income_earned")
class IncomeEarned(Event):
    goods: FrozenMap[str, int]


@event("favour.means_changed")
class MeansChanged(Event):
    actor: Actor
    goods: int
    tokens: int


@event("favour.purse_searched")
class PurseSearched(Event):
    actor: Actor
    issuer: Actor
    found: bool


@event("favour.token_spent")
class TokenSpent(Event):
    actor: Actor
    giver: Actor


@event("favour.policy_drawn")
class PolicyDrawn(Event):
    actor: Actor
    policy: Policy
