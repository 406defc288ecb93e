"""A fight on a line of spaces, played one fighter's turn at a time."""

from fractions import Fraction
from itertools import chain, zip_longest
from typing import Annotated

from forklore.sim.engine.kit import About, Actor, Outcome, Refused, Step, View
from forklore.sim.systems.blocks.fighting import (
    Against,
    Result,
    Side,
    muster,
    offer_healing,
    still_up,
)
from forklore.sim.systems.blocks.turns import next_up
from forklore.sim.systems.games.opposed.events import FightBegan, FightEnded, Healed, TurnBegan
from forklore.sim.systems.games.opposed.maneuvers import maneuvers_of, spend_maneuvers
from forklore.sim.systems.games.opposed.state import opposed


@opposed.action("fight")
def fight(
    step: Step,
    side: Side = None,
    against: Against = None,
    actor: Actor | None = None,
    target: Actor | None = None,
    distance: Annotated[int | None, About("spaces apart; by default, as in [opposed]", 0)] = None,
) -> Outcome:
    """Fight until one side is down. It succeeds if the side that starts it wins."""
    rule = opposed.settings(step)
    if opposed.state(step).field:
        raise Refused("another fight is under way")
    distance = rule.distance if distance is None else distance
    if distance >= rule.spaces:
        raise Refused(f"on a line of {rule.spaces} spaces, the sides cannot be {distance} apart")
    ours, theirs = muster(step, side or actor, against or target)
    we_lead = rule.first == "starter" or (
        rule.first == "toss" and step.chance(Fraction(1, 2), "opposed.first")
    )
    alternating = zip_longest(ours, theirs) if we_lead else zip_longest(theirs, ours)
    order = tuple(filter(None, chain.from_iterable(alternating)))
    near = (rule.spaces - distance + 1) // 2
    # Whoever leads has the low end, so that a line with no middle favours neither side.
    spaces = (near, near + distance) if we_lead else (near + distance, near)
    step.emit(FightBegan(ours, theirs, order, *spaces))
    return step.later(play_turn)


@opposed.stage("turn")
def play_turn(step: Step) -> Outcome:
    rule, now = opposed.settings(step), opposed.state(step)
    if not _decided(step):
        actor, number = next_up(list(now.field), now.turn, still_up(step, now.field), now.rounds)
        if number > rule.max_rounds:
            step.cap_reached("rounds", rule.max_rounds)
            return _end(step, "undecided")
        step.turn(actor, number)
        step.emit(TurnBegan(actor, number, maneuvers_of(step, actor)))
        spend_maneuvers(step, actor)
    result = _decided(step)
    return _end(step, result) if result else step.later(play_turn)


def _decided(view: View) -> Result | None:
    field = opposed.state(view).field
    left = [field[one].ours for one in still_up(view, field)]
    return "lost" if not any(left) else "won" if all(left) else None


def _end(step: Step, result: Result) -> bool:
    fighters = list(opposed.state(step).field)
    step.emit(FightEnded(result))
    _rest(step, "after-fight", fighters)
    return result == "won"


_rest = offer_healing(opposed, Healed)
opposed.at_reset(lambda step: _rest(step, "daily", None))
