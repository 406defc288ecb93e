"""Intensity bends the die and unlocks abilities. Each day that it is raised, its minimum grows."""

from collections.abc import Mapping
from typing import Annotated

from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.kit import About, Actor, OneOf, Refused, Step, View, listed
from forklore.sim.systems.blocks.characters.state import EXTRA
from forklore.sim.systems.mechanics.mutation import events
from forklore.sim.systems.mechanics.mutation.settings import (
    AFTERIMAGE,
    SIDES,
    AnyCase,
    Effect,
    Mutation,
    Rule,
)
from forklore.sim.systems.mechanics.mutation.state import Level, intensity, mutants, mutation

PowerKey = Annotated[str, OneOf("power", lambda rules: AnyCase(mutation.settings(rules).powers))]


def bent_d12(step: Step, actor: str, stat: str, purpose: str) -> int:
    """Roll a d12 for a stat, as the actor's Intensity bends it. Any system's check may use it."""
    if not mutation.is_on(step):
        return step.roll("d12", purpose, actor)
    rule = mutation.settings(step).rule
    effect, level = bend(step, actor, fold(stat))
    sides, plus = die(rule, effect, level)
    if sides == 0:
        return plus
    first = step.roll(f"d{sides}+{plus}" if plus else f"d{sides}", purpose, actor)
    if not rolls_again(rule, effect, level, first):
        return first
    second = step.roll("d12", f"{purpose}.again", actor)
    return max(first, second) if effect == "helped" else min(first, second)


def die(rule: Rule, effect: Effect | None, level: int) -> tuple[int, int]:
    """The die's sides, and what is added to it. With no sides left, nothing is rolled."""
    if effect is None or level == 0 or rule == "reroll":
        return SIDES, 0
    if effect == "helped":
        return SIDES - level, level
    if rule == "table":
        return level, 0
    # 13 minus the helped roll has these odds, and this way round high luck stays high.
    return (SIDES - level, 0) if level < SIDES else (0, 1)


def rolls_again(rule: Rule, effect: Effect | None, level: int, roll: int) -> bool:
    if effect is None or level == 0 or rule != "reroll":
        return False
    return roll <= level if effect == "helped" else roll >= level


def bend(view: View, actor: str, stat: str) -> tuple[Effect | None, int]:
    """What the actor's powers do to a stat, and at what Intensity. At most one can touch it."""
    powers = mutation.settings(view).powers
    for key in mutants(view, actor).powers:
        if effect := powers[key].effect_on(stat):
            return effect, intensity(view, actor, key)
    return None, 0


def has_ability(view: View, actor: str, ability: str) -> bool:
    """Whether one of the actor's powers has the ability, and Intensity at or above its rank."""
    if not mutation.is_on(view):
        return False
    powers = mutation.settings(view).powers
    return any(
        powers[key].grants(fold(ability), intensity(view, actor, key))
        for key in mutants(view, actor).powers
    )


def abilities(view: View, actor: str) -> tuple[str, ...]:
    """All that the actor has now, each once, in the order of their powers."""
    powers, found = mutation.settings(view).powers, []
    for key in () if EXTRA in actor else mutants(view, actor).powers:
        power, now = powers[key], intensity(view, actor, key)
        found += [ability for ability in power.abilities if power.grants(ability, now)]
    return tuple(dict.fromkeys(found))


def within_reach(rule: Mutation, now: int) -> list[int]:
    """Every Intensity that raising can bring a power to, lowest first."""
    top = rule.max_intensity
    return [*range(now + rule.raise_by, top, rule.raise_by), top] if now < top else []


@mutation.action("raise-intensity")
def raise_intensity(
    step: Step,
    actor: Actor,
    power: Annotated[PowerKey | None, About("which power, if they hold several")] = None,
    to: Annotated[int | None, About("go on raising it to this", 1, SIDES)] = None,
) -> None:
    """Raise a power's Intensity for the rest of the day. Its minimum grows tonight, for good."""
    key = _held(step, actor, power)
    now = intensity(step, actor, key)
    reach = within_reach(mutation.settings(step), now)
    if not reach:
        raise Refused(f"{step.name(actor)}'s {key} is at {now}, and Intensity goes no higher")
    if to is not None and to not in reach:
        raise Refused(f"from {now}, Intensity can be raised only to {', '.join(map(str, reach))}")
    step.emit(events.IntensityRaised(actor, key, to or reach[0]))


def _held(view: View, actor: str, power: str | None) -> str:
    held = mutants(view, actor).powers
    if not held or (power and fold(power) not in held):
        raise Refused(f"{view.name(actor)} does not hold {power or 'any power'}")
    if power is None and len(held) > 1:
        raise Refused(f"{view.name(actor)} holds {listed(list(held))}; say which 'power'")
    return fold(power or held[0])


def strikes_afterimage(step: Step, victim: str) -> bool:
    """Whether a hit misses after all. Every system's fights ask, and record it in their own way."""
    return mutation.is_on(step) and bool(step.do(evade_hit, actor=victim, quiet=True))


@mutation.action("evade-hit", passive=True)
def evade_hit(
    step: Step,
    actor: Actor,
    quiet: Annotated[bool, About("the caller tells of a miss in its own way")] = False,
) -> bool:
    """Succeed if a hit on the actor misses, because it strikes their afterimage.

    Fights see to this themselves. It is for harm that a scenario deals out.
    """
    missed = has_ability(step, actor, AFTERIMAGE) and step.chance(
        mutation.settings(step).afterimage, "mutation.afterimage", actor
    )
    if missed and not quiet:
        step.emit(events.AfterimageStruck(actor))
    return missed


@mutation.at_reset
def _ratchet(step: Step) -> None:
    """The minimum of each power that was raised grows. Nothing lowers it."""
    rule = mutation.settings(step)
    raised = mutation.state(step).where(_has_raised, rule.start)
    for actor in sorted(raised):
        for power, level in raised[actor].items():
            if level.intensity > (floor := level.floor(rule.start)):
                growth = rule.minimum_growth
                if not isinstance(growth, int):
                    growth = growth.work_out(
                        step, actor=actor, power=power, intensity=level.intensity, minimum=floor
                    )
                grown = min(floor + growth, rule.max_intensity)
                step.emit(events.IntensitySettled(actor, power, max(floor, grown)))


def _has_raised(_: str, levels: Mapping[str, Level], start: int) -> bool:
    return any(level.intensity > level.floor(start) for level in levels.values())
