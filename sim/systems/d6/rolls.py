"""Every roll is a d6, plus a stat, plus modifiers up to a cap."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from forklore.sim.engine.kit import Actor, Problem, Rules, Step, View
from forklore.sim.systems.d6.events import ModifierExpired, ModifierGranted, ModifierUsed
from forklore.sim.systems.d6.policies import spends
from forklore.sim.systems.d6.settings import ModifierKey, Stat
from forklore.sim.systems.d6.state import Held, d6, sheet


class Roll(NamedTuple):
    die: int
    modifier: int
    total: int


class Source(NamedTuple):
    """One bonus or penalty that bears on a roll."""

    key: str
    bonus: int
    uses: int | None = None


def stat_of(view: View, actor: str, stat: Stat) -> int:
    value: int = getattr(sheet(view, actor), stat)
    return value


def roll(
    step: Step,
    actor: str,
    stat: Stat,
    purpose: str,
    environment: str | None = None,
    modifier: int = 0,
    decline: Collection[str] = (),
    difficulty: int | None = None,
) -> Roll:
    """`difficulty` is the total to reach, if the roller knows it."""
    own, cap = sheet(step, actor), d6.settings(step).max_modifier
    base: int = getattr(own, stat)
    optional = []
    for source in _sources(step, actor, stat, environment):
        if source.bonus > 0 and (source.key in decline or source.key in own.declines):
            continue
        if source.bonus > 0 and source.uses:
            optional.append(source)
        else:
            modifier += _use(step, actor, source)
    for at, source in enumerate(optional):
        in_hand = sum(later.bonus for later in optional[at:])
        need = None if difficulty is None else difficulty - base
        wanted = spends(own.spends, min(modifier, cap), min(modifier + in_hand, cap), need)
        if step.decide(f"d6.spend.{source.key}", actor, wanted):
            modifier += _use(step, actor, source)
    die, modifier = step.roll("d6", purpose, actor), min(modifier, cap)
    return Roll(die, modifier, die + base + modifier)


def _sources(view: View, actor: str, stat: Stat, environment: str | None) -> Iterator[Source]:
    rule, own = d6.settings(view), sheet(view, actor)
    hand = {key: Held(rule.modifiers[key].uses) for key in own.carries}
    hand.update(d6.state(view).held.get(actor, ()))
    for key, held in hand.items():
        # A change of settings may have dropped a modifier that is still in hand.
        one = rule.modifiers.get(key)
        if one and held.uses != 0 and one.stat in (None, stat) and one.method in (None, own.method):
            yield Source(key, one.bonus, held.uses)
    if environment is not None and environment in rule.environments:
        for affected, bonus in rule.environments[environment].effects.items():
            if affected in (own.method, own.temperament):
                yield Source(environment, bonus)


def _use(step: Step, actor: str, source: Source) -> int:
    if source.uses:
        step.emit(ModifierUsed(actor, source.key, source.uses - 1))
    return source.bonus


@d6.action("grant-modifier", passive=True)
def grant_modifier(step: Step, actor: Actor, modifier: ModifierKey) -> None:
    """Gain a bonus or a penalty. One that is in hand already is renewed, and does not stack."""
    rule = d6.settings(step).modifiers[modifier]
    until = None if rule.days is None else step.day + rule.days - 1
    step.emit(ModifierGranted(actor, modifier, rule.uses, until))


def expire_modifiers(step: Step) -> None:
    for actor, hand in d6.state(step).held.items():
        for key, held in hand.items():
            if held.until is not None and held.until <= step.day:
                step.emit(ModifierExpired(actor, key))


@d6.checks
def _check(rules: Rules) -> Iterator[Problem]:
    modifiers = d6.settings(rules).modifiers
    for kind, own in sheet.all(rules).items():
        for key in own.carries:
            if key in modifiers and modifiers[key].days:
                cause = f"'{key}' is short-lived, so give it with the action 'grant-modifier'"
                yield Problem(f"characters.{kind}.carries", cause)
