"""An IOU is issued, passes from hand to hand, and is void when its issuer dies."""

from forklore.sim.kernel.blocks.characters import OUT, kind_of, side_of
from forklore.sim.kernel.days import look_at
from forklore.sim.kernel.kit import ANY, Refused, Step, Who
from forklore.sim.systems.blocks.characters.kernel import require_present
from forklore.sim.systems.favours.kernel import state
from forklore.sim.systems.favours.kernel.settings import rule, sheets, strategy_picks_ious
from forklore.sim.systems.favours.kernel.state import Iou, accounts, everyone, find, totals
from forklore.sim.systems.favours.kernel.values import market_value


def transfer(step: Step, iou: Iou, to: Who, how: str, price: int = 0) -> None:
    """Its callers have seen to it that they are present, and do not hold it."""
    state.passed(step, iou, to, how, price, market_value(iou))
    _tear_up_if_returned(step, iou)


def issue_iou(step: Step, actor: Who, target: Who, face: int, together: str) -> None:
    require_two(step, actor, target)
    signers = [actor]
    if together:
        for one in everyone(OUT):
            is_meant = together in (sheets[one].key, side_of[one], kind_of[one])
            if is_meant and one not in (actor, target) and len(signers) < rule.groups.size:
                signers.append(one)
    state.issued(step, signers, target, face)


def pass_iou(step: Step, actor: Who, target: Who, iou: int, how: str) -> None:
    require_two(step, actor, target)
    transfer(step, from_hand(step, actor, iou), target, how)


def _settle_estate(step: Step, actor: Who) -> None:
    account = accounts[actor]
    while account.owes:
        iou = account.owes[0]
        if len(iou.signers) == 1:
            state.voided(step, iou, actor)
        else:
            state.signer_lost(step, iou, actor)
            _tear_up_if_returned(step, iou)
    heir = _heir(step, actor) if account.holds else 0
    while account.holds:
        if heir:
            transfer(step, account.holds[0], heir, "inherited")
        else:
            state.voided(step, account.holds[0], actor)


def _heir(step: Step, gone: Who) -> Who:
    if rule.estate == "void":
        return 0
    allies = [actor for actor in everyone(OUT) if side_of[actor] == side_of[gone]]
    return step.choose("favour.heir", gone, allies, ANY) if allies else 0


def _tear_up_if_returned(step: Step, iou: Iou) -> None:
    if len(iou.signers) == 1 and iou.signers[0] == iou.holder:
        state.returned(step, iou)


def from_hand(step: Step, holder: Who, number: int, debtor: Who = 0) -> Iou:
    number = number or _choose_iou(step, holder, accounts[holder].holds, debtor, 0)
    if not number and debtor:
        raise Refused(f"{step.name(holder)} holds no IOU of {step.name(debtor)}'s")
    if not number:
        raise Refused(f"{step.name(holder)} holds no IOU")
    iou = require_open(number)
    if iou.holder == holder and _fits(iou, debtor, 0):
        return iou
    if debtor:
        raise Refused(f"{step.name(holder)} holds no IOU {number} of {step.name(debtor)}'s")
    raise Refused(f"{step.name(holder)} holds no IOU {number}")


def from_debts(step: Step, debtor: Who, number: int) -> Iou:
    number = number or _choose_iou(step, debtor, accounts[debtor].owes, 0, debtor)
    if not number:
        raise Refused(f"{step.name(debtor)} owes no IOU")
    iou = require_open(number)
    if not _fits(iou, debtor, debtor):
        raise Refused(f"{step.name(debtor)} owes no IOU {number}")
    return iou


def _choose_iou(step: Step, actor: Who, among: list[Iou], signer: Who, not_holder: Who) -> int:
    """The policy takes the oldest, so only a strategy needs more than two to choose from."""
    options: list[int] = []
    for iou in among:
        look_at(1)
        if _fits(iou, signer, not_holder):
            options.append(iou.number)
            if len(options) == 2 and not strategy_picks_ious:
                break
    return step.choose("favour.iou", actor, options, options[0]) if options else 0


def _fits(iou: Iou, signer: Who, not_holder: Who) -> bool:
    return (not signer or signer in iou.signers) and iou.holder != not_holder


def require_open(number: int) -> Iou:
    if iou := find(number):
        return iou
    if number <= totals.issued:
        raise Refused(f"IOU {number} is closed")
    raise Refused(f"there is no IOU {number} yet")


def require_two(step: Step, actor: Who, other: Who) -> None:
    if actor == other:
        raise Refused(f"a favour takes two, and {step.name(actor)} is both actor and target")
    require_present(step, actor)
    require_present(step, other)
