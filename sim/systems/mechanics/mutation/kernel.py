"""Mutation for the compiled engine, in the order of `rules.py`, `checks.py`, `policies.py` and
`metrics.py`. What depends on the settings alone, such as a bent die and its odds, is given to it.
"""

from fractions import Fraction
from typing import cast

from forklore.sim.kernel.blocks.characters import DEAD, able
from forklore.sim.kernel.kit import Formula, Purpose, Record, Refused, Scratch, Step, Who
from forklore.sim.kernel.machine import MISSING, inline
from forklore.sim.systems.mechanics.mutation import events
from forklore.sim.systems.mechanics.mutation.settings import AFTERIMAGE, SIDES


class Ability(Record):
    name: str
    rank: int


class Power(Record):
    helps: str
    hinders: str
    abilities: dict[str, Ability]
    in_order: list[Ability]


class Die(Record):
    """`rolls_again` is by the first roll, and `odds` by the least that it must show."""

    sides: int
    plus: int
    keeps_higher: bool
    rolls_again: list[bool]
    odds: list[int]


class Reach(Record):
    """An Intensity, and then all that it can be raised to."""

    levels: list[int]
    in_words: str


class Mutation(Record):
    """Odds are whole numbers, out of `certain`. The dice and `reach` are by Intensity."""

    certain: int
    poor_odds: int
    good_odds: int
    difficulty: int
    ties_pass: bool
    ability_bonus: int
    afterimage: Fraction
    max_intensity: int
    fixed_growth: int
    growth: Formula
    powers: dict[str, Power]
    plain: Die
    helped: list[Die]
    hindered: list[Die]
    reach: list[Reach]


class Level(Record):
    """`rank` is its place among all, by character and then by power."""

    actor: Who
    power: str
    rank: int
    intensity: int
    minimum: int


class Mutant(Record):
    policy: str
    levels: list[Level]
    in_words: str


class Today(Record):
    raised: list[Level]


class Challenge(Scratch):
    stat: str
    need: int
    requires: str
    rewards: str


rule: Mutation
mutants: dict[Who, Mutant]
today: Today


@inline
def bent_d12(step: Step, actor: Who, stat: str, purpose: Purpose, again: Purpose) -> int:
    die = bend(actor, stat)
    if die.sides == 0:
        return die.plus
    first = step.roll(die.sides, purpose, actor) + die.plus
    if not die.rolls_again[first]:
        return first
    second = step.roll(SIDES, again, actor)
    return max(first, second) if die.keeps_higher else min(first, second)


@inline
def bend(actor: Who, stat: str) -> Die:
    for level in mutants[actor].levels:
        if dice := _dice_for(rule.powers[level.power], stat):
            return dice[level.intensity]
    return rule.plain


@inline
def _dice_for(power: Power, stat: str) -> list[Die]:
    return rule.helped if stat == power.helps else rule.hindered if stat == power.hinders else []


@inline
def _grants(power: Power, ability: str, intensity: int) -> bool:
    return ability in power.abilities and intensity >= power.abilities[ability].rank


def has_ability(actor: Who, ability: str) -> bool:
    return any(
        _grants(rule.powers[one.power], ability, one.intensity) for one in mutants[actor].levels
    )


def abilities(actor: Who) -> list[str]:
    found: list[str] = []
    for level in mutants[actor].levels:
        for ability in rule.powers[level.power].in_order:
            if level.intensity >= ability.rank and ability.name not in found:
                found.append(ability.name)
    return found


def raise_intensity(step: Step, actor: Who, power: str, as_written: str, to: int) -> None:
    level = _held(step, actor, power, as_written)
    key, now = level.power, level.intensity
    reach = rule.reach[now]
    if len(reach.levels) == 1:
        raise Refused(f"{step.name(actor)}'s {key} is at {now}, and Intensity goes no higher")
    if to and (to == now or to not in reach.levels):
        raise Refused(f"from {now}, Intensity can be raised only to {reach.in_words}")
    level.intensity = to or reach.levels[1]
    if now <= level.minimum < level.intensity:
        today.raised.insert(sum(one.rank < level.rank for one in today.raised), level)
    step.emit(events.IntensityRaised, actor=actor, power=key, intensity=level.intensity)


def _held(step: Step, actor: Who, power: str, as_written: str) -> Level:
    held = mutants[actor]
    if not power and len(held.levels) > 1:
        raise Refused(f"{step.name(actor)} holds {held.in_words}; say which 'power'")
    for level in held.levels:
        if power in ("", level.power):
            return level
    raise Refused(f"{step.name(actor)} does not hold {as_written or 'any power'}")


def evade_hit(step: Step, actor: Who, quiet: bool) -> bool:
    missed = has_ability(actor, AFTERIMAGE) and step.chance(
        rule.afterimage, "mutation.afterimage", actor
    )
    if missed and not quiet:
        step.emit(events.AfterimageStruck, actor=actor)
    return missed


@inline
def _ratchet(step: Step) -> bool:
    for level in today.raised:
        floor, growth = level.minimum, rule.fixed_growth
        if rule.growth:
            growth = rule.growth.work_out(
                actor=level.actor, power=level.power, intensity=level.intensity, minimum=floor
            )
        level.minimum = max(floor, min(floor + growth, rule.max_intensity))
        level.intensity = level.minimum
        step.emit(
            events.IntensitySettled, actor=level.actor, power=level.power, minimum=level.minimum
        )
    today.raised.clear()
    return False


def check(
    step: Step,
    actor: Who,
    stat: str,
    score: int,
    modifier: int,
    requires: str,
    rewards: str,
    purpose: Purpose,
    again: Purpose,
    difficulty: int = MISSING,
) -> bool:
    difficulty = rule.difficulty if difficulty == MISSING else difficulty
    bonus = modifier + score
    need = difficulty + (not rule.ties_pass) - bonus
    if mutants[actor].levels:
        _maybe_raise(
            step, actor, Challenge(stat=stat, need=need, requires=requires, rewards=rewards)
        )
    if requires and not has_ability(actor, requires):
        step.emit(events.AbilityLacked, actor=actor, ability=requires)
        return False
    ability = rewards if rewards and has_ability(actor, rewards) else ""
    reward = rule.ability_bonus if ability else 0
    die = bent_d12(step, actor, stat, purpose, again)
    success = die + reward >= need
    step.emit(
        events.Checked,
        actor=actor,
        stat=stat,
        die=die,
        bonus=bonus + reward,
        difficulty=difficulty,
        ability=ability,
        success=success,
    )
    return success


@inline
def _maybe_raise(step: Step, actor: Who, challenge: Challenge) -> None:
    stat, requires, rewards = challenge.stat, challenge.requires, challenge.rewards
    for level in mutants[actor].levels if requires else []:
        if requires in rule.powers[level.power].abilities:
            _weigh(step, level, challenge)
    for level in mutants[actor].levels:
        power = rule.powers[level.power]
        if requires not in power.abilities and (
            _dice_for(power, stat) or rewards in power.abilities
        ):
            _weigh(step, level, challenge)


def _weigh(step: Step, level: Level, challenge: Challenge) -> None:
    actor, now, power = level.actor, level.intensity, rule.powers[level.power]
    has_required = not challenge.requires or has_ability(actor, challenge.requires)
    has_rewarded = challenge.rewards != "" and has_ability(actor, challenge.rewards)
    dice, bent = _dice_for(power, challenge.stat), bend(actor, challenge.stat)
    levels, best = rule.reach[now].levels, 0
    odds: list[int] = []
    for one in levels:
        chance = 0
        if has_required or _grants(power, challenge.requires, one):
            need = challenge.need
            if has_rewarded or _grants(power, challenge.rewards, one):
                need -= rule.ability_bonus
            chance = (dice[one] if dice else bent).odds[min(max(need, 1), SIDES + 1)]
        odds.append(chance)
        best = max(best, chance)
    if best <= odds[0]:
        return
    chosen = step.choose(
        "mutation.intensity",
        actor,
        levels,
        levels[_wanted(mutants[actor].policy, odds, best)],
        intensity=now,
        odds_now=100 * odds[0] // rule.certain,
        odds=[100 * one // rule.certain for one in odds],
    )
    if chosen > now:
        step.do(raise_intensity, actor=actor, power=level.power, to=chosen)


@inline
def _wanted(policy: str, odds: list[int], best: int) -> int:
    """Its place among the odds."""
    if policy == "always":
        at = len(odds) - 1
        while odds[at] < best:
            at -= 1
        return at
    if policy == "never" or odds[0] >= rule.poor_odds:
        return 0
    enough, at = min(max(rule.good_odds, rule.poor_odds), best), 0
    while odds[at] < enough:
        at += 1
    return at


def _if_held(actor: Who, power: str, reading: str) -> int:
    for level in mutants[actor].levels:
        if level.power == power:
            return level.intensity if reading == "intensity" else level.minimum
    return 0


def _mean_minimum() -> Fraction:
    total, held = 0, 0
    for actor in cast(list[Who], able(0, DEAD, 0)):
        total += sum(level.minimum for level in mutants[actor].levels)
        held += len(mutants[actor].levels)
    return Fraction(total, held or 1)
