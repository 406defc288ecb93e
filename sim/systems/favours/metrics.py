"""What expressions, metrics and `show` can read of the favour economy."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial

from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.kit import (
    Formula,
    Gauge,
    Plots,
    Problem,
    Rate,
    Rulebook,
    Rules,
    SettingFormula,
    Trait,
    View,
    asdict,
    listed,
)
from forklore.sim.systems.blocks.characters.state import characters, is_alive, member, members
from forklore.sim.systems.blocks.narration import names
from forklore.sim.systems.favours import state, values
from forklore.sim.systems.favours.settings import POLICIES
from forklore.sim.systems.favours.state import Iou, account, favours, sheet

_TOTALS = {
    "granted": "how often help was given",
    "refused": "how often help was refused",
    "issued": "how many IOUs were written",
    "traded": "how often an IOU was given, paid, sold or won",
    "called": "how often an IOU was called in",
    "repaid": "how many IOUs were repaid",
    "defaulted": "how many IOUs were defaulted on",
    "voided": "how many IOUs a death or a retirement made void",
    "returned": "how many IOUs came back to their issuers",
}
_AT_MARKET_VALUE = (
    Trait("favour_worth", values.worth, "their goods, tokens and IOUs in hand, less their debts"),
    Trait("favour_assets", values.assets, "the market value of the IOUs that they hold"),
    Trait("favour_debts", values.debts, "the market value of the IOUs that they owe"),
)


def _helped(view: View, actor: str) -> int:
    return account(view, actor).helped


_BY_POLICY: dict[str, tuple[Callable[[View, str], int], str]] = {
    "worth": (values.worth, "the mean worth of those with this policy"),
    "helped": (_helped, "the mean benefit of all the help that they got"),
    "alive": (is_alive, "the share of them who are alive"),
}


@favours.traits
def _traits(rules: Rules) -> Iterator[Trait]:
    yield from _AT_MARKET_VALUE
    yield Trait("favour_goods", state.goods, "what they have to barter")
    yield Trait("favour_tokens", state.tokens, "the petty favours in their purse")
    yield Trait("favour_helped", _helped, "the benefit of all the help that they got")
    yield Trait("favour_holds", lambda v, who: len(account(v, who).holds), "IOUs that they hold")
    yield Trait("favour_owes", lambda v, who: len(account(v, who).owes), "IOUs that they owe")
    yield Trait("favour_reliability", lambda v, who: account(v, who).reliability, "in per cent")
    yield Trait("favour_reputation", lambda v, who: account(v, who).reputation, "in per cent")


@favours.gauges
def _gauges(rules: Rules) -> Iterator[Gauge]:
    for name, meaning in _TOTALS.items():
        yield Gauge(f"favours.{name}", partial(_total, name), meaning, metric=name != "returned")
    yield Gauge("favours.open", _open, "IOUs that are open", flow="open IOUs")
    yield Gauge("favours.value", _value, "the market value of all the open IOUs")
    rule = favours.settings(rules)
    in_use = dict.fromkeys(one.favour_policy or rule.policy for one in sheet.all(rules).values())
    all_five = "mixed" in in_use or rule.measured is not None
    for policy in POLICIES:
        compared = all_five or (policy in in_use and len(in_use) > 1)
        for name, (read, meaning) in _BY_POLICY.items():
            mean = Rate(partial(_among, policy, read), f"nobody follows the policy '{policy}'")
            yield Gauge(f"favours.{fold(policy)}.{name}", mean, meaning, metric=compared)


def _total(name: str, view: View) -> int:
    total: int = getattr(favours.state(view).totals, name)
    return total


def _open(view: View) -> int:
    return len(favours.state(view).ious)


def _value(view: View) -> int:
    return sum(values.market_value(view, iou) for iou in favours.state(view).ious.values())


def _among(policy: str, read: Callable[[View, str], int], view: View) -> tuple[int, int]:
    """The total of its followers, and how many they are."""
    group = favours.settings(view).measured
    among = members(view, group) if group else characters.state(view)
    dealers = state.dealers(view, among)
    figures = [read(view, one) for one in dealers if state.policy(view, one) == policy]
    return sum(figures), len(figures)


@favours.checks
def _check(rules: Rules) -> Iterator[Problem]:
    rule = favours.settings(rules)
    for formula in (rule.survival, rule.income):
        if formula.mentions("target"):
            yield Problem(formula.place, "there is no target here; read actor.* instead")
    yield from _circles(rules, rule.survival)
    if rule.market_value:
        yield from _circles(rules, rule.market_value)


def _circles(rules: Rules, start: Formula) -> Iterator[Problem]:
    """Market values rest on this formula, so it cannot rest on them, even by way of a metric."""
    circular = (*(f".{trait.name}" for trait in _AT_MARKET_VALUE), "favours.value")
    circular += tuple(f"favours.{fold(policy)}.worth" for policy in POLICIES)
    metrics = {
        fold(name): formula for name, formula in Rulebook.of(rules).top_level.metrics.items()
    }
    formulas = [start]
    own = start.reads if isinstance(start, SettingFormula) else ()
    while formulas:
        for name in (formula := formulas.pop()).names:
            if fold(name.path).endswith(circular):
                cause = f"'{name.path}' is worked out from this, and so cannot be read here"
                yield Problem(start.place, cause)
            elif fold(name.path) in metrics and not (formula is start and fold(name.path) in own):
                formulas.append(metrics.pop(fold(name.path)))


@favours.shows
def _shown(view: View) -> object:
    ledger = favours.state(view)
    ious = {str(number): _shown_iou(view, iou) for number, iou in ledger.ious.items()}
    drawn = {"policies": dict(ledger.policies.items())} if ledger.policies else {}
    return asdict(ledger.totals) | {"open": len(ious), "ious": ious} | drawn


def _shown_iou(view: View, iou: Iou) -> object:
    return {
        "issuer": listed(list(iou.signers)),
        "holder": iou.holder,
        "face": iou.face,
        "value": values.market_value(view, iou),
        "reason": iou.reason,
        "issued_on": iou.issued_on,
        "last_dealt_on": iou.since,
        "issuer_now": "; ".join(_whereabouts(view, signer) for signer in iou.signers),
    }


def _whereabouts(view: View, actor: str) -> str:
    one = member(view, actor)
    status = "out of action" if one.status == "out" else one.status
    return f"{one.name}, level {one.level}, {status}, with the {one.side}"


@favours.plots
def _plotted(view: View) -> Plots:
    by_issuer: dict[str, list[Iou]] = {}
    for iou in favours.state(view).ious.values():
        by_issuer.setdefault(names(view, iou.signers), []).append(iou)
    worth = {
        who: sum(values.market_value(view, iou) for iou in ious) for who, ious in by_issuer.items()
    }
    faces = {who: sum(iou.face for iou in ious) for who, ious in by_issuer.items()}
    prices = {who: Fraction(100 * worth[who], face) for who, face in faces.items() if face}
    return {"Price of their IOUs, in % of face": prices, "What they owe, at market value": worth}
