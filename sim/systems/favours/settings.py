"""The numbers of a favour economy. Prices are in points, and standing is in per cent."""

from fractions import Fraction
from typing import Literal, TypeAlias, get_args

from attrs import frozen

from forklore.sim.engine.kit import (
    MAX_DAYS,
    Formula,
    FrozenMap,
    Given,
    Group,
    PlainFormula,
    Ratio,
    Script,
    SettingRatio,
    omit_if_default,
    setting,
)

MAX_POINTS = 10**9

Policy: TypeAlias = Literal["honest", "deadbeat", "investor", "quick-trader", "rumour-monger"]
Way: TypeAlias = Literal["barter", "favour-first", "ious", "new-iou"]

POLICIES: tuple[Policy, ...] = get_args(Policy)


_OF_AN_IOU = {
    "issuer": Given.someone("who owes it; of a group, the first who still does"),
    "face": Given("its face value"),
    "growth": Given("the issuer's level now, over their level at issue"),
    "age": Given("the days since it was issued"),
}


class Price(SettingRatio):
    reads = FrozenMap(
        actor=Given.someone("who asks"),
        target=Given.someone("who gives the help"),
        base=Given("favours.base"),
        benefit=Given("how much it helps the asker, from 1 to 5"),
        risk=Given("how much it endangers the giver, from 1 to 5"),
        standing=Given("favours.standing, to the power of the giver's lead in levels"),
        reputation=Given("the giver's, where 1 is 100%"),
        usual=Given("base * benefit * risk * standing * reputation, rounded"),
    )


class MarketValue(SettingRatio):
    reads = FrozenMap(
        _OF_AN_IOU,
        reliability=Given("the issuer's, where 1 is 100%; of a group, the mean"),
        reputation=Given("likewise"),
        survival=Given("the apparent chance that any who owes it survives"),
        usual=Given("face * growth * reliability * reputation * survival, rounded"),
    )


class Due(SettingRatio):
    reads = FrozenMap(
        _OF_AN_IOU,
        holder=Given.someone("who holds it"),
        claim=Given("face * growth, rounded"),
        interest=Given("favours.interest, where 1 is 100%"),
        usual=Given("claim * (1 + interest), rounded"),
    )


@frozen
class Trust:
    kept_on_default: int = setting(
        50, "the per cent of their reliability that a defaulter keeps", min=0, max=100
    )
    restored: int = setting(5, "the reliability that a repayment restores", min=0, max=100)
    credit: int = setting(
        40, "an asker who is less reliable than this must pay on the spot", min=0, max=100
    )
    shunned: int = setting(
        20, "an asker who is less reliable than this gets no help at all", min=0, max=100
    )
    survival: Fraction = setting(
        "0.5", "an asker who looks less likely to survive must pay on the spot", min=0, max=1
    )


@frozen
class Errands:
    chance: Fraction = setting(
        "0.25", "the chance that a debtor who could pay is sent on an errand instead", min=0, max=1
    )
    play: Script = setting([], "plays an errand out: the actor runs it, for the target")
    success: Fraction = setting("0.6", "without `play`, the chance of success", min=0, max=1)
    days_out: int = setting(
        1, "without `play`, the days out of action that a failure costs", min=0, max=MAX_DAYS
    )
    failure_defaults: bool = setting(False, "a failed errand is a default; else the IOU stays open")


@frozen
class Rumours:
    believed: Fraction = setting("0.6", "the chance that a rumour is believed", min=0, max=1)
    strength: int = setting(20, "how far a believed rumour moves a reputation", min=0, max=1000)
    backlash: int = setting(
        10, "the reputation that a doubted one costs its teller", min=0, max=100
    )
    fade: int = setting(5, "how far a reputation returns toward 100 each day", min=0, max=1000)
    lowest: int = setting(50, "no reputation falls below this", min=0, max=100)
    highest: int = setting(150, "no reputation rises above this", min=100, max=1000)


@frozen
class Groups:
    growth: Fraction = setting(
        "0.5", "how much of its signers' growth in level a group's IOU gains", min=0, max=1
    )
    size: int = setting(8, "the most who can sign one IOU", min=2, max=100)


@frozen
class Purse:
    tokens: int = setting(
        5, "the petty favours in each purse at the start", min=0, max=MAX_POINTS, starting=True
    )
    value: int = setting(2, "the points that a token adds to one's worth", min=0, max=1000)
    search: Formula = setting(
        "d20 + actor.favour_tokens", "the roll to find the target's token in the actor's purse"
    )
    difficulty: int = setting(20, "what that roll must exceed")


@frozen
class Protection:
    stake: int = setting(
        50, "a creditor who is owed this much will protect the debtor", min=1, max=MAX_POINTS
    )
    chance: Fraction = setting("0.5", "the chance that they are there in time", min=0, max=1)
    play: Script = setting([], "what it costs: the actor is the creditor, the target the debtor")


@frozen
class Market:
    open_to: tuple[Group, ...] = setting(
        [], "the sides or kinds that buy and earn; by default, all"
    )
    reach: int = setting(6, "how many possible buyers a seller meets in a day", min=1, max=100)
    calls: int = setting(3, "the most IOUs that a policy calls in at one visit", min=0, max=20)
    grace: int = setting(5, "days before an honest debtor repays unasked", min=0, max=MAX_DAYS)
    patience: int = setting(10, "days before a holder calls an IOU in", min=1, max=MAX_DAYS)
    discount: int = setting(
        20, "the per cent below market value that traders and rumour-mongers bid", min=0, max=100
    )


@frozen
class Investors:
    collect_level: int = setting(5, "they call in when the debtor has this level", min=1, max=1000)
    promise: Fraction = setting(
        "0.6", "they back a novice who looks at least this likely to survive", min=0, max=1
    )
    premium: int = setting(
        10, "the per cent above market value that they bid for a novice's IOU", min=0, max=1000
    )
    patience: int = setting(40, "days before they give up waiting", min=1, max=MAX_DAYS)


@frozen
class Favours:
    policy: Literal[Policy, "mixed"] = setting(
        "honest", "how those with no `favour_policy` deal; mixed shares all five out by lot"
    )
    ways: tuple[Way, ...] = setting(list(get_args(Way)), "the ways in which help can be paid for")
    base: int = setting(10, "the price of the least help, between equals", min=1, max=1_000_000)
    standing: Fraction = setting(
        "1.25",
        "multiplies the price for each level that the giver has over the asker",
        min=1,
        max=10,
    )
    interest: int = setting(20, "the per cent that is added to a debt when repaid", min=0, max=1000)
    price: Price | None = omit_if_default(None, "what help costs, if not the usual")
    market_value: MarketValue | None = omit_if_default(
        None, "what an IOU is worth on the market, if not the usual"
    )
    due: Due | None = omit_if_default(None, "what it takes to repay an IOU, if not the usual")
    survival: Ratio = setting(
        "if(actor.standing, 0.9, 0.5)", "the actor's apparent chance of survival, from 0 to 1"
    )
    goods: int = setting(
        20, "what each has to barter at the start, in points", min=0, max=MAX_POINTS, starting=True
    )
    income: PlainFormula = setting("2 * actor.level", "the goods earned by each day on one's feet")
    estate: Literal["inherited", "void"] = setting(
        "inherited", "whether the IOUs that the dead held go to an ally, or are void"
    )
    measured: Group | None = setting(
        None, "the side or kind that each policy's metrics are about; by default, the whole market"
    )
    trust: Trust = setting({}, "reliability, and who is refused")
    errands: Errands = setting({}, "missions that pay a debt, or pay for help in advance")
    rumours: Rumours = setting({}, "reputation")
    groups: Groups = setting({}, "IOUs that several sign")
    purse: Purse = setting({}, "petty favours")
    protection: Protection = setting({}, "creditors who step in")
    market: Market = setting({}, "how the policies trade")
    investors: Investors = setting({}, "the investor policy")

    def __attrs_post_init__(self) -> None:
        if not self.ways:
            raise ValueError("'ways' needs at least one way of paying")


@frozen
class Sheet:
    favour_policy: Policy | None = setting(None, "how they deal; by default, `favours.policy`")
    favour_goods: int | None = setting(
        None,
        "their goods at the start; by default, `favours.goods`",
        min=0,
        max=MAX_POINTS,
        starting=True,
    )
    favour_tokens: int | None = setting(
        None,
        "their purse at the start; by default, `favours.purse.tokens`",
        min=0,
        max=MAX_POINTS,
        starting=True,
    )
