"""A dead debtor pays nobody, so a creditor with much at stake may step in."""

from collections import Counter

from forklore.sim.engine.kit import Actor, Outcome, Step
from forklore.sim.engine.language.scripts import keep_outcome
from forklore.sim.systems.blocks.characters import is_standing
from forklore.sim.systems.favours import policies
from forklore.sim.systems.favours.events import ProtectionGiven
from forklore.sim.systems.favours.state import favours, owed_by
from forklore.sim.systems.favours.values import claim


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
            step.emit(ProtectionGiven(creditor, actor, stake))
            cost = rule.play.play(step, actor=creditor, target=actor)
            return step.then(cost, keep_outcome, outcome=True)
    return False
