"""A fight on a line of spaces, played one fighter's turn at a time.

Each maneuver buys an Attack or a Move, and those held back buy reactions.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import chain, zip_longest
from typing import Annotated

from forklore.sim.engine.core.fight import Fight, Fighter, OwnFights, Result
from forklore.sim.engine.kit import About, Actor, Outcome, Refused, Step, View
from forklore.sim.systems.blocks.characters.state import is_standing, level
from forklore.sim.systems.blocks.fights import (
    Against,
    Side,
    guard_own_attack,
    muster,
    offer_healing,
    offer_hurting,
    still_up,
)
from forklore.sim.systems.blocks.turns import aim_at, next_up
from forklore.sim.systems.games.opposed import events, policies
from forklore.sim.systems.games.opposed.rules import (
    attack,
    can_hit_back,
    reach,
    require_maneuver,
)
from forklore.sim.systems.games.opposed.settings import MAX_MANEUVERS
from forklore.sim.systems.games.opposed.state import fighter, hit_points, opposed, stance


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
    step.emit(events.FightBegan(ours, theirs, order, *spaces))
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
        step.emit(events.TurnBegan(actor, number, maneuvers_of(step, actor)))
        spend_maneuvers(step, actor)
    result = _decided(step)
    return _end(step, result) if result else step.later(play_turn)


def _decided(view: View) -> Result | None:
    field = opposed.state(view).field
    left = [field[one].ours for one in still_up(view, field)]
    return "lost" if not any(left) else "won" if all(left) else None


def _end(step: Step, result: Result) -> bool:
    fighters = list(opposed.state(step).field)
    step.emit(events.FightEnded(result))
    _rest(step, "after-fight", fighters)
    return result == "won"


def _at_the_table(view: View) -> Fight | None:
    now = opposed.state(view)
    fighters = [
        Fighter(
            one,
            view.name(one),
            ours=where.ours,
            is_up=is_standing(view, one),
            health=hit_points(view, one),
            full=fighter(view, one).hit_points,
            armour=fighter(view, one).armour + ", shield" * fighter(view, one).shield,
            conditions=[f"space {where.space}", f"maneuvers {where.maneuvers}"],
        )
        for one, where in now.field.items()
    ]
    shown = Fight(fighters, "hit points", "armour", turn=now.turn, round=now.rounds)
    return shown if fighters else None


opposed.fights = OwnFights(_at_the_table, _end, lambda view: opposed.state(view).result)
_rest = offer_healing(opposed, events.Healed)
offer_hurting(opposed, events.Hurt, hit_points)
guard_own_attack(opposed, "attack")
opposed.at_reset(lambda step: _rest(step, "daily", None))


def maneuvers_of(view: View, actor: str) -> int:
    """How many they get at the start of their turn."""
    rule = opposed.settings(view)
    by_level = max(0, level(view, actor) - 1) // rule.levels_per_maneuver
    return min(rule.maneuvers + by_level, MAX_MANEUVERS)


def spend_maneuvers(step: Step, actor: str) -> None:
    rule, own = opposed.settings(step), fighter(step, actor)
    has_attacked = False
    for spent in range(stance(step, actor).maneuvers):
        step.part(spent)
        here, left = stance(step, actor).space, stance(step, actor).maneuvers
        foes = _foes(step, actor)
        if not left or not foes or not is_standing(step, actor):
            return
        targets = [foe for foe, space in foes.items() if abs(space - here) <= reach(step, actor)]
        lowest, highest = max(1, here - own.speed), min(rule.spaces, here + own.speed)
        spaces = [space for space in range(lowest, highest + 1) if space != here]
        pressed = own.weapon == "ranged" and _can_slip_away(step, actor, spaces, foes)
        now = policies.Situation(left, spent, has_attacked, bool(targets), bool(spaces), pressed)
        can = {"attack": now.can_attack, "move": now.can_move, "hold": True}
        options = [maneuver for maneuver, possible in can.items() if possible]
        habit = policies.maneuver(own.policy, rule.guard, now)
        match step.choose("opposed.maneuver", actor, options, habit):
            case "attack":
                health = partial(hit_points, step)
                target = aim_at(step, "opposed.target", actor, targets, "weakest", health)
                _spend_on(step, attack, actor, target=target)
                has_attacked = True
            case "move":
                best = _best_space(step, actor, spaces, foes)
                to = step.choose("opposed.space", actor, [*map(str, spaces)], str(best))
                _spend_on(step, move, actor, to=int(to))
            case _:
                return


def _spend_on(step: Step, action: Callable[..., Outcome], actor: str, **arguments: object) -> None:
    """The maneuver is gone, whatever a scenario's rule does in the action's place."""
    had = stance(step, actor).maneuvers
    step.do(action, actor=actor, **arguments)
    if stance(step, actor).maneuvers == had:
        step.emit(events.ManeuverSpent(actor))


@opposed.action("move")
def move(step: Step, actor: Actor, to: Annotated[int, About("the space, from 1", 1)]) -> None:
    """Spend a maneuver to move in a fight.

    Each foe whose range the mover leaves, or passes through, may Strike at its edge.
    """
    require_maneuver(step, actor, "a move")
    rule, start = opposed.settings(step), stance(step, actor).space
    if to > rule.spaces or abs(to - start) > fighter(step, actor).speed:
        raise Refused(f"{step.name(actor)} cannot get from space {start} to {to} in one move")
    step.emit(events.Moved(actor, to))
    for foe, space in _foes(step, actor).items():
        edge, left = reach(step, foe), stance(step, foe).maneuvers
        nearest = max(0, min(start, to) - space, space - max(start, to))
        may_strike = left and abs(to - space) > edge and can_hit_back(step, foe, nearest)
        if may_strike and is_standing(step, actor) and is_standing(step, foe):
            step.part(foe)
            habit = policies.strikes(fighter(step, foe).policy, rule.guard, left)
            if step.decide("opposed.takes-strike", foe, habit):
                _spend_on(step, attack, foe, target=actor)


def _foes(view: View, actor: str) -> dict[str, int]:
    """The foes who are still up, and their spaces."""
    field = opposed.state(view).field
    ours = field[actor].ours
    return {
        one: other.space
        for one, other in field.items()
        if other.ours != ours and is_standing(view, one)
    }


def _best_space(view: View, actor: str, spaces: list[int], foes: dict[str, int]) -> int:
    here = stance(view, actor).space
    return policies.destination(spaces, here, list(foes.values()), reach(view, actor))


def _can_slip_away(view: View, actor: str, spaces: list[int], foes: dict[str, int]) -> bool:
    """Whether one Move would take an archer out of the reach of every foe in melee with them."""

    def is_in_melee(space: int) -> bool:
        return any(
            abs(space - theirs) <= reach(view, foe) and fighter(view, foe).weapon != "ranged"
            for foe, theirs in foes.items()
        )

    if not spaces or not is_in_melee(stance(view, actor).space):
        return False
    return not is_in_melee(_best_space(view, actor, spaces, foes))
