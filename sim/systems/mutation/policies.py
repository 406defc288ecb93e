"""Whether a power is worth raising. A policy sees the odds, and never the dice."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache

from forklore.sim.systems.mutation.powers import SIDES, Effect
from forklore.sim.systems.mutation.rules import die, rolls_again
from forklore.sim.systems.mutation.settings import Mutation, Policy, Rule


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


def wanted_intensity(policy: Policy, rule: Mutation, odds: Mapping[int, Fraction]) -> int:
    """`odds` has the chance of passing at the present Intensity, then at each higher one."""
    now = min(odds)
    if policy == "always":
        return max(odds, key=lambda level: (odds[level], level))
    if policy == "never" or odds[now] >= rule.poor_odds:
        return now
    enough = min(max(rule.good_odds, rule.poor_odds), max(odds.values()))
    return next(level for level, chance in odds.items() if chance >= enough)
