"""Rumours push a reputation up or down, and fade."""

from typing import Annotated

from forklore.sim.engine.kit import About, Actor, FrozenMap, Step
from forklore.sim.systems.favours import policies
from forklore.sim.systems.favours.events import Direction, RumoursFaded, RumourSpread
from forklore.sim.systems.favours.ious import require_about
from forklore.sim.systems.favours.state import PAR, account, favours


@favours.action("spread-rumour")
def spread_rumour(
    step: Step,
    actor: Actor,
    target: Actor,
    direction: Annotated[Direction, About("talk the target up, or down")],
    believed: Annotated[bool | None, About("its result, if a check has decided it")] = None,
) -> bool:
    """Talk the target up or down. It succeeds if believed; if not, the teller's name suffers."""
    rule = favours.settings(step).rumours
    require_about(step, target)
    if believed is None:
        believed = step.chance(rule.believed, "favour.rumour", actor)
    if believed:
        push = rule.strength if direction == "up" else -rule.strength
        reputation = account(step, target).reputation + push
    else:
        reputation = account(step, actor).reputation - rule.backlash
    reputation = max(rule.lowest, min(reputation, rule.highest))
    step.emit(RumourSpread(actor, target, direction, believed, reputation))
    return believed


def gossip(step: Step, actor: str, subject: str, direction: Direction) -> None:
    """A rumour-monger prepares the ground for a deal."""
    if policies.spreads_rumours(step, actor) and step.decide("favour.gossip", actor, True):
        spread_rumour(step, actor, subject, direction)


def fade(step: Step) -> None:
    ledger = favours.state(step)
    if ledger.talked_of and (by := favours.settings(step).rumours.fade):
        now = {actor: ledger.account(actor).reputation for actor in sorted(ledger.talked_of)}
        faded = {actor: one + max(-by, min(PAR - one, by)) for actor, one in now.items()}
        step.emit(RumoursFaded(FrozenMap(faded)))
