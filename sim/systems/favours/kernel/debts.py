"""An IOU is called in, and is repaid, worked off or defaulted on. A creditor may protect a debtor."""

from forklore.sim.kernel.days import FAILURE, SUCCESS, look_at
from forklore.sim.kernel.kit import Outcome, Refused, Scratch, Step, Who
from forklore.sim.kernel.machine import MISSING
from forklore.sim.systems.blocks.characters.kernel import is_standing
from forklore.sim.systems.blocks.characters.rules import put_out
from forklore.sim.systems.favours import events
from forklore.sim.systems.favours.kernel import policies, state
from forklore.sim.systems.favours.kernel.ious import from_debts, from_hand, require_two
from forklore.sim.systems.favours.kernel.settings import rule
from forklore.sim.systems.favours.kernel.state import Iou, accounts, find, goods
from forklore.sim.systems.favours.kernel.values import claim, due, per_cent
from forklore.sim.systems.favours.state import PAR


def call_in(step: Step, actor: Who, target: Who, iou: int, errand: int = MISSING) -> Outcome:
    called = from_hand(step, actor, iou, target)
    debtor = who_answers(called, target)
    if not debtor:
        raise Refused(f"nobody who owes IOU {called.number} is on their feet to answer for it")
    owed = due(called)
    state.called(step, called, debtor, owed)

    if not step.decide("favour.honour", debtor, policies.honours(debtor)):
        step.do(default_on_iou, actor=debtor, iou=called.number)
        return False
    if goods(debtor) < owed:
        errand = True
    elif errand == MISSING:
        errand = step.chance(rule.errands.chance, "favour.demand", actor)
    if not errand:
        return step.do(repay_iou, actor=debtor, iou=called.number, agreed=True) == SUCCESS
    run = step.do(run_errand, actor=debtor, target=actor)
    return step.then(run, _work_off, debtor=debtor, number=called.number)


def _work_off(step: Step, done: Outcome, debtor: Who, number: int) -> bool:
    iou = find(number)
    if not iou:
        return False
    if done == SUCCESS:
        _repay(step, debtor, iou, by_errand=True)
    elif rule.errands.failure_defaults:
        if debtor in iou.signers and debtor != iou.holder:
            step.do(default_on_iou, actor=debtor, iou=number)
        else:
            _default(step, debtor, iou)
    return done == SUCCESS


def repay_iou(step: Step, actor: Who, iou: int, agreed: bool) -> bool:
    debt = from_debts(step, actor, iou)
    if (owed := due(debt)) > (has := goods(actor)):
        raise Refused(
            f"IOU {debt.number} takes {owed:,} to repay, and {step.name(actor)} has {has:,}"
        )
    if agreed or step.decide("favour.accept", debt.holder, not policies.holds_out(debt)):
        _repay(step, actor, debt)
        return True
    return False


def default_on_iou(step: Step, actor: Who, iou: int) -> None:
    _default(step, actor, from_debts(step, actor, iou))


def _repay(step: Step, debtor: Who, iou: Iou, by_errand: bool = False) -> None:
    owed = due(iou)
    for one in iou.signers:
        accounts[one].reliability = min(accounts[one].reliability + rule.trust.restored, PAR)
    state.repaid(step, iou, debtor, owed, by_errand)


def _default(step: Step, debtor: Who, iou: Iou) -> None:
    owed = due(iou)
    for one in iou.signers:
        accounts[one].reliability = per_cent(accounts[one].reliability, rule.trust.kept_on_default)
    state.defaulted(step, iou, debtor, owed)


def who_answers(iou: Iou, only: Who = 0) -> Who:
    richest: Who = 0
    for one in iou.signers:
        is_called = one != iou.holder and is_standing(one) and only in (0, one)
        if is_called and (not richest or goods(one) > goods(richest)):
            richest = one
    return richest


def run_errand(step: Step, actor: Who, target: Who) -> Outcome:
    errands = rule.errands
    require_two(step, actor, target)
    step.emit(events.ErrandBegan, actor=actor, patron=target)
    if errands.play:
        return step.then(errands.play.play(step, actor=actor, target=target), _return, runner=actor)
    success = _return(step, step.chance(errands.success, "favour.errand", actor), actor)
    if not success and errands.days_out:
        step.do(put_out, actor=actor, days=errands.days_out)
    return success


def _return(step: Step, success: Outcome, runner: Who) -> bool:
    if success == FAILURE:
        step.emit(events.ErrandFailed, actor=runner)
    return success != FAILURE


class _Stake(Scratch):
    creditor: Who
    amount: int


def seek_protection(step: Step, actor: Who) -> Outcome:
    protection = rule.protection
    for stake in _stakes_in(actor):
        creditor = stake.creditor
        if (
            stake.amount >= protection.stake
            and creditor != actor
            and is_standing(creditor)
            and step.decide("favour.protect", creditor, policies.protects(creditor))
            and step.chance(protection.chance, "favour.in-time", creditor)
        ):
            step.emit(events.ProtectionGiven, actor=creditor, debtor=actor, stake=stake.amount)
            return step.keep(protection.play.play(step, actor=creditor, target=actor), SUCCESS)
    return False


def _stakes_in(debtor: Who) -> list[_Stake]:
    """The greatest first, and equals by their oldest IOU."""
    stakes: list[_Stake] = []
    for iou in accounts[debtor].owes:
        at = 0
        while at < len(stakes) and stakes[at].creditor != iou.holder:
            at += 1
        look_at(at + 1)
        if at == len(stakes):
            stakes.append(_Stake(creditor=iou.holder, amount=0))
        stakes[at].amount += claim(iou) // len(iou.signers)
    ranked: list[_Stake] = []
    for stake in stakes:
        ranked.insert(sum(one.amount >= stake.amount for one in ranked), stake)
    return ranked
