"""An IOU is called in, and is repaid with interest, worked off on an errand, or defaulted on.

A dead debtor pays nobody, so a creditor with much at stake may step in to protect them.
"""

from collections import Counter
from collections.abc import Callable
from typing import Annotated

from forklore.sim.engine.kit import (
    About,
    Actor,
    FrozenMap,
    Outcome,
    Refused,
    Step,
    View,
    keep_outcome,
)
from forklore.sim.systems.blocks.characters.rules import put_out
from forklore.sim.systems.blocks.characters.state import is_standing
from forklore.sim.systems.favours import events, policies
from forklore.sim.systems.favours.ious import Number, from_debts, from_hand, require_two
from forklore.sim.systems.favours.state import PAR, Iou, account, favours, find, goods, owed_by
from forklore.sim.systems.favours.values import claim, due, per_cent


@favours.action("call-in")
def call_in(
    step: Step,
    actor: Actor,
    target: Actor | None = None,
    iou: Number = None,
    errand: Annotated[bool | None, About("ask for an errand; by default, by chance")] = None,
) -> Outcome:
    """Call in an IOU that the actor holds: the target's, if there is one. It succeeds if repaid.

    A debtor who is short of goods must run an errand, whatever was asked for.
    """
    called = from_hand(step, actor, iou, target)
    debtor = who_answers(step, called, target)
    if debtor is None:
        raise Refused(f"nobody who owes IOU {called.number} is on their feet to answer for it")
    owed = due(step, called)
    step.emit(events.IouCalled(called.number, actor, debtor, owed, step.day))

    if not step.decide("favour.honour", debtor, policies.honours(step, debtor)):
        step.do(default_on_iou, actor=debtor, iou=called.number)
        return False
    if goods(step, debtor) < owed:
        errand = True
    elif errand is None:
        errand = step.chance(favours.settings(step).errands.chance, "favour.demand", actor)
    if not errand:
        return bool(step.do(repay_iou, actor=debtor, iou=called.number, agreed=True))
    run = step.do(run_errand, actor=debtor, target=actor)
    return step.then(run, _work_off, debtor=debtor, number=called.number)


@favours.stage("work-off")
def _work_off(step: Step, done: bool | None, debtor: str, number: int) -> bool:
    iou = find(step, number)
    if iou is None:  # the errand was the death of someone
        return False
    if done:
        _repay(step, debtor, iou, by_errand=True)
    elif favours.settings(step).errands.failure_defaults:
        if debtor in iou.signers and debtor != iou.holder:
            step.do(default_on_iou, actor=debtor, iou=number)
        else:  # it is no longer theirs to disown, but the others who signed it answer for it
            _default(step, debtor, iou)
    return bool(done)


@favours.action("repay-iou")
def repay_iou(
    step: Step,
    actor: Actor,
    iou: Number = None,
    agreed: Annotated[bool, About("the holder has agreed to take it")] = False,
) -> bool:
    """Repay one of the actor's IOUs in goods, with interest. It fails if the holder declines."""
    debt = from_debts(step, actor, iou)
    if (owed := due(step, debt)) > (has := goods(step, actor)):
        raise Refused(
            f"IOU {debt.number} takes {owed:,} to repay, and {step.name(actor)} has {has:,}"
        )
    if agreed or step.decide("favour.accept", debt.holder, not policies.holds_out(step, debt)):
        _repay(step, actor, debt)
        return True
    return False


@favours.action("default-on-iou", passive=True)
def default_on_iou(step: Step, actor: Actor, iou: Number = None) -> None:
    """Disown one of the actor's IOUs. It is closed, and their reliability falls."""
    _default(step, actor, from_debts(step, actor, iou))


def _repay(step: Step, debtor: str, iou: Iou, by_errand: bool = False) -> None:
    restored = favours.settings(step).trust.restored
    reliability = _reliabilities(step, iou, lambda now: min(now + restored, PAR))
    owed = due(step, iou)
    step.emit(events.IouRepaid(iou.number, debtor, iou.holder, owed, by_errand, reliability))


def _default(step: Step, debtor: str, iou: Iou) -> None:
    kept = favours.settings(step).trust.kept_on_default
    reliability = _reliabilities(step, iou, lambda now: per_cent(now, kept))
    step.emit(events.IouDefaulted(iou.number, debtor, iou.holder, due(step, iou), reliability))


def _reliabilities(view: View, iou: Iou, changed: Callable[[int], int]) -> FrozenMap[str, int]:
    return FrozenMap({one: changed(account(view, one).reliability) for one in iou.signers})


def who_answers(view: View, iou: Iou, only: str | None = None) -> str | None:
    """The richest of those who could answer a call today."""
    able = (one for one in iou.signers if one != iou.holder and is_standing(view, one))
    called = (one for one in able if only in (None, one))
    return max(called, key=lambda one: goods(view, one), default=None)


@favours.action("run-errand")
def run_errand(step: Step, actor: Actor, target: Actor) -> Outcome:
    """Go on a mission for the target, as is done to work off a debt or to pay for help."""
    rule = favours.settings(step).errands
    require_two(step, actor, target)
    step.emit(events.ErrandBegan(actor, target))
    if rule.play:
        return step.then(rule.play.play(step, actor=actor, target=target), _return, runner=actor)
    success = _return(step, step.chance(rule.success, "favour.errand", actor), actor)
    if not success and rule.days_out:
        step.do(put_out, actor=actor, days=rule.days_out)
    return success


@favours.stage("return")
def _return(step: Step, success: bool | None, runner: str) -> bool:
    """An errand with no test in it is done by being run."""
    if success is False:
        step.emit(events.ErrandFailed(runner))
    return success is not False


@favours.action("seek-protection", passive=True)
def seek_protection(step: Step, actor: Actor) -> Outcome:
    """The actor is in danger. It succeeds if one of their creditors steps in.

    Each who has enough at stake gets a chance, the greatest first.
    """
    rule = favours.settings(step).protection
    stakes: Counter[str] = Counter()
    for iou in owed_by(step, actor):
        stakes[iou.holder] += claim(step, iou) // len(iou.signers)
    for creditor, stake in stakes.most_common():
        if (
            stake >= rule.stake
            and creditor != actor
            and is_standing(step, creditor)
            and step.decide("favour.protect", creditor, policies.protects(step, creditor))
            and step.chance(rule.chance, "favour.in-time", creditor)
        ):
            step.emit(events.ProtectionGiven(creditor, actor, stake))
            cost = rule.play.play(step, actor=creditor, target=actor)
            return step.then(cost, keep_outcome, outcome=True)
    return False
