"""Whether a power is worth raising. A policy sees the odds, and never the dice."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache

from forklore.sim.engine.core.world import kept_with_rules
from forklore.sim.engine.kit import Frozen, Rules
from forklore.sim.systems.mechanics.mutation.rules import die, rolls_again, within_reach
from forklore.sim.systems.mechanics.mutation.settings import SIDES, Effect, Mutation, Policy, Rule
from forklore.sim.systems.mechanics.mutation.state import mutation


class Challenge(Frozen):
    """`need` is the least that the die must show, before any reward for an ability."""

    stat: str
    need: int
    requires: str | None
    rewards: str | None


class Situation(Frozen):
    """What a character knows as they decide to raise a power. `bent` is how their die is now."""

    power: str
    intensity: int
    challenge: Challenge
    has_required: bool
    has_rewarded: bool
    bent: tuple[Effect | None, int]


@kept_with_rules
def intensity_choice(
    rules: Rules, policy: Policy, situation: Situation
) -> tuple[tuple[str, ...], str] | None:
    """The Intensities to choose from and the policy's choice, if any would better the odds."""
    rule, now = mutation.settings(rules), situation.intensity
    odds = {level: _odds(rule, situation, level) for level in (now, *within_reach(rule, now))}
    if max(odds.values()) <= odds[now]:
        return None
    return tuple(map(str, odds)), str(_wanted_intensity(policy, rule, odds))


def strategy_numbers(rule: Mutation, situation: Situation, option: str) -> dict[str, int]:
    """What a strategy may weigh."""
    now = situation.intensity
    before, after = (int(100 * _odds(rule, situation, level)) for level in (now, int(option)))
    return {"intensity": now, "odds_now": before, "odds": after}


def _odds(rule: Mutation, situation: Situation, level: int) -> Fraction:
    """The chance of passing if the power were at this level, which is no lower than it is now."""
    power, challenge = rule.powers[situation.power], situation.challenge
    if not (situation.has_required or power.grants(challenge.requires, level)):
        return Fraction(0)
    need = challenge.need
    if situation.has_rewarded or power.grants(challenge.rewards, level):
        need -= rule.ability_bonus
    effect = power.effect_on(challenge.stat)
    bent = (effect, level) if effect else situation.bent
    return chance_of(min(max(need, 1), SIDES + 1), rule.rule, *bent)


@cache
def chance_of(need: int, rule: Rule, effect: Effect | None, level: int) -> Fraction:
    """The chance that a bent die shows `need` or more."""
    sides, plus = die(rule, effect, level)
    keep = max if effect == "helped" else min
    results = [
        keep(first, second) if rolls_again(rule, effect, level, first) else first
        for first in (range(plus + 1, plus + sides + 1) if sides else [plus])
        for second in range(1, SIDES + 1)
    ]
    return Fraction(sum(result >= need for result in results), len(results))


def _wanted_intensity(policy: Policy, rule: Mutation, odds: Mapping[int, Fraction]) -> int:
    """`odds` has the chance of passing at the present Intensity, then at each higher one."""
    now = min(odds)
    if policy == "always":
        return max(odds, key=lambda level: (odds[level], level))
    if policy == "never" or odds[now] >= rule.poor_odds:
        return now
    enough = min(max(rule.good_odds, rule.poor_odds), max(odds.values()))
    return next(level for level, chance in odds.items() if chance >= enough)
