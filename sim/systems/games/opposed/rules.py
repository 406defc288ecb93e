"""An attack, the one defence that may meet it, and the damage."""

from fractions import Fraction
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple, cast

from forklore.sim.engine.kit import About, Actor, Refused, Step, View, dice
from forklore.sim.systems.blocks.characters.state import require_standing, stat
from forklore.sim.systems.blocks.fights import beat_down
from forklore.sim.systems.games.opposed import policies
from forklore.sim.systems.games.opposed.events import Attacked
from forklore.sim.systems.games.opposed.settings import WINNERS, Defence
from forklore.sim.systems.games.opposed.state import fighter, hit_points, opposed
from forklore.sim.systems.mechanics.mutation.rules import bent_d12, strikes_afterimage

_D12 = dice("d12").plain


class Throw(NamedTuple):
    """What is rolled for one maneuver: some dice, and the stat that is added."""

    dice: str
    attribute: str


class Roll(NamedTuple):
    die: int
    total: int


@opposed.action("attack")
def attack(
    step: Step,
    actor: Actor,
    target: Actor,
    defence: Annotated[Defence | None, About("by default, the target's policy picks")] = None,
) -> bool:
    """Make one attack. It succeeds if it hits, whether or not any damage gets through.

    Outside a fight, the target is in range and ready to defend. In one, the attack and its defence
    each take a maneuver, and an attack out of turn is a Strike.
    """
    if actor == target:
        raise Refused("nobody can attack themselves")
    require_standing(step, target)
    now = opposed.state(step)
    open_to_them = (
        _defences_in_fight(step, actor, target) if now.field else defences(step, target, 0)
    )
    if defence not in (None, "none", *open_to_them):
        raise Refused(f"{step.name(target)} has nothing to {defence} with")
    defence = defence or (_choose_defence(step, target, open_to_them) if open_to_them else "none")
    return _resolve(step, actor, target, defence, strike=bool(now.field) and actor != now.turn)


def require_maneuver(view: View, actor: str, what: str) -> None:
    own = opposed.state(view).field.get(actor)
    if not (own and own.maneuvers):
        raise Refused(f"{what} takes a maneuver in a fight, and {view.name(actor)} has none")


def _defences_in_fight(view: View, actor: str, target: str) -> list[Defence]:
    """It takes a maneuver that they held back. A Strike meets them at the edge of its range."""
    now = opposed.state(view)
    require_maneuver(view, actor, "an attack")
    if target not in now.field:
        raise Refused(f"{view.name(target)} is not in the fight")
    gap, edge = abs(now.field[target].space - now.field[actor].space), reach(view, actor)
    if gap > edge and actor == now.turn:
        raise Refused(f"{view.name(target)} is out of range")
    return defences(view, target, min(gap, edge)) if now.field[target].maneuvers else []


def reach(view: View, actor: str) -> int:
    spaces: int = getattr(opposed.settings(view).ranges, fighter(view, actor).weapon)
    return spaces


def can_hit_back(view: View, actor: str, distance: int) -> bool:
    """Whether their weapon allows a Counter or a Strike on someone so far off."""
    barred = opposed.settings(view).melee_reactions and fighter(view, actor).weapon == "ranged"
    return distance <= reach(view, actor) and not barred


def defences(view: View, actor: str, distance: int) -> list[Defence]:
    """What a maneuver can buy against an attacker so far off."""
    options: list[Defence] = ["block", "dodge"] if fighter(view, actor).shield else ["dodge"]
    return [*options, "counter"] if can_hit_back(view, actor, distance) else options


def _choose_defence(step: Step, actor: str, options: list[Defence]) -> Defence:
    """It is chosen before the attack is rolled."""

    def mean(option: Defence) -> Fraction:
        throw = _throw(step, actor, option)
        return _mean(throw.dice, stat(step, actor, throw.attribute))

    habit = policies.defence(fighter(step, actor).policy, options, mean)
    return cast(Defence, step.choose("opposed.defence", actor, [*options, "none"], habit))


def _resolve(step: Step, actor: str, target: str, defence: Defence, strike: bool) -> bool:
    """An attack above the defence hits. A Counter above the attack hits the attacker instead."""
    blow = _roll(step, actor, "strike" if strike else "attack")
    answer = Roll(0, 0) if defence == "none" else _roll(step, target, defence)
    exchange = actor, target, strike, blow.total, defence, answer.total
    result: Literal["hit", "countered"]
    rule, lead = opposed.settings(step), blow.total - answer.total
    if rule.tie and not lead:
        names = {"total": blow.total, "defence": defence, "strike": int(strike), **WINNERS}
        lead = rule.tie.work_out(step, actor=actor, target=target, **names)
    if lead > 0:
        result, winner, victim, landed, met = "hit", actor, target, blow, answer
    elif lead < 0 and defence == "counter":
        result, winner, victim, landed, met = "countered", target, actor, answer, blow
    else:
        step.emit(Attacked(*exchange, "missed"))
        return False
    if strikes_afterimage(step, victim):
        step.emit(Attacked(*exchange, "missed", afterimage=True))
        return False
    reduction = _reduction(step, victim, blocking=defence == "block")
    dealt = landed.total
    if rule.damage.text != "total":
        dealt = rule.damage.work_out(
            step,
            actor=winner,
            target=victim,
            weapon=fighter(step, winner).weapon,
            total=landed.total,
            die=landed.die,
            against=met.total,
            reduction=reduction,
            defence=defence,
            strike=int(strike),
            countered=int(result == "countered"),
        )
    damage = max(0, dealt - reduction)
    step.emit(Attacked(*exchange, result, reduction, damage))
    if damage and not hit_points(step, victim):
        beat_down(step, rule, victim)
    return result == "hit"


def _reduction(view: View, actor: str, blocking: bool) -> int:
    rule, own = opposed.settings(view), fighter(view, actor)
    armour: int = getattr(rule.reductions, own.armour)
    shielded = own.shield and (blocking or rule.shield_reduces == "always")
    return armour + rule.reductions.shield if shielded else armour


def _throw(view: View, actor: str, maneuver: str) -> Throw:
    rule, own = opposed.settings(view), fighter(view, actor)
    if maneuver == "block":
        return Throw(rule.defence_dice.shield, rule.attributes.block)
    if maneuver == "dodge":
        return Throw(getattr(rule.defence_dice, own.armour), rule.attributes.dodge)
    weapon = getattr(rule.weapon_dice, own.weapon)
    if maneuver == "counter":
        return Throw(weapon, rule.attributes.counter)
    return Throw(
        weapon, rule.attributes.ranged if own.weapon == "ranged" else rule.attributes.melee
    )


def _roll(step: Step, actor: str, maneuver: str) -> Roll:
    expression, attribute = _throw(step, actor, maneuver)
    purpose = f"opposed.{maneuver}"
    if dice(expression).plain == _D12:
        die = bent_d12(step, actor, attribute, purpose)
    else:
        die = step.roll(expression, purpose, actor)
    return Roll(die, die + stat(step, actor, attribute))


@lru_cache(maxsize=1024)
def _mean(expression: str, bonus: int) -> Fraction:
    odds = dice(expression).odds()
    return sum((total * chance for (total,), chance in odds.items()), Fraction(bonus))
