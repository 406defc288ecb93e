"""A check is d12 + stat, and must exceed the difficulty."""

from fractions import Fraction
from typing import Annotated, NamedTuple

from forklore.sim.engine.clock import ActionRequested
from forklore.sim.engine.kit import About, Actor, OneOf, Rules, Step, View
from forklore.sim.engine.settings import fold
from forklore.sim.systems.basics import Text
from forklore.sim.systems.characters import characters
from forklore.sim.systems.mutation.events import AbilityLacked, Checked, IntensityRaised
from forklore.sim.systems.mutation.policies import chance_of, wanted_intensity
from forklore.sim.systems.mutation.powers import SIDES
from forklore.sim.systems.mutation.rules import bend, bent_d12, has_ability, within_reach
from forklore.sim.systems.mutation.settings import AnyCase
from forklore.sim.systems.mutation.state import intensity, known_stats, mutants, mutation


def _abilities(rules: Rules) -> AnyCase:
    powers = mutation.settings(rules).powers.values()
    return AnyCase(ability for power in powers for ability in power.abilities)


Stat = Annotated[str, OneOf("stat", known_stats)]
Ability = Annotated[str, OneOf("ability", _abilities)]


class Challenge(NamedTuple):
    """`need` is the least that the die must show, before any reward for an ability."""

    stat: str
    need: int
    requires: str | None
    rewards: str | None


@mutation.action("check")
def check(
    step: Step,
    actor: Actor,
    stat: Stat,
    difficulty: Annotated[int | None, About("by default, mutation.difficulty")] = None,
    modifier: Annotated[int, About("added to the roll, beside the stat")] = 0,
    requires: Annotated[Ability | None, About("it fails without this ability")] = None,
    rewards: Annotated[Ability | None, About("this ability adds mutation.ability_bonus")] = None,
    task: Annotated[Text | None, About('for the story: "pick the lock"')] = None,
    purpose: Annotated[str | None, About("what keys its luck; by default, the stat")] = None,
) -> bool:
    """Roll d12 + stat to beat a difficulty. A power that touches the stat bends the die."""
    rule, stat = mutation.settings(step), fold(stat)
    difficulty = rule.difficulty if difficulty is None else difficulty
    bonus = modifier + _stat(step, actor, stat)
    need = difficulty + (not rule.ties_pass) - bonus
    challenge = Challenge(stat, need, requires and fold(requires), rewards and fold(rewards))
    if not _called_by_a_person(step):
        _weigh_raising(step, actor, challenge)

    words = task.filled(step) if task else ""
    if challenge.requires and not has_ability(step, actor, challenge.requires):
        step.emit(AbilityLacked(actor, challenge.requires, words))
        return False
    ability = challenge.rewards if rewards and has_ability(step, actor, rewards) else None
    reward = rule.ability_bonus if ability else 0
    die = bent_d12(step, actor, stat, purpose or f"check.{stat}")
    success = die + reward >= need
    step.emit(Checked(actor, stat, words, die, bonus + reward, difficulty, ability, success))
    return success


def _stat(view: View, actor: str, stat: str) -> int:
    stats = characters.settings(view)[view.rules.cast.kind(view, actor)].stats
    return next((value for name, value in stats.items() if fold(name) == stat), 0)


def _called_by_a_person(step: Step) -> bool:
    """Someone who calls a check at the table raises Intensity themselves, or leaves it."""
    return step.depth == 1 and bool(step.events) and isinstance(step.events[0], ActionRequested)


def _weigh_raising(step: Step, actor: str, challenge: Challenge) -> None:
    """The actor may raise each power that could better the odds, a required one first."""
    rule, sheet = mutation.settings(step), mutants(step, actor)
    for key in sorted(
        sheet.powers, key=lambda k: challenge.requires not in rule.powers[k].abilities
    ):
        power = rule.powers[key]
        abilities = challenge.requires, challenge.rewards
        if not power.effect_on(challenge.stat) and power.abilities.keys().isdisjoint(abilities):
            continue
        now = intensity(step, actor, key)
        levels = now, *within_reach(rule, now)
        odds = {level: _odds(step, actor, challenge, key, level) for level in levels}
        if max(odds.values()) > odds[now]:
            wanted = wanted_intensity(sheet.power_policy or rule.policy, rule, odds)
            chosen = int(step.choose("mutation.intensity", actor, [*map(str, odds)], str(wanted)))
            if chosen > now:
                step.emit(IntensityRaised(actor, key, chosen))


def _odds(view: View, actor: str, challenge: Challenge, key: str, level: int) -> Fraction:
    """The chance of passing if one power were at this level, which is no lower than it is now."""
    rule = mutation.settings(view)
    power = rule.powers[key]
    stat, need, requires, rewards = challenge
    if requires and not (power.grants(requires, level) or has_ability(view, actor, requires)):
        return Fraction(0)
    if rewards and (power.grants(rewards, level) or has_ability(view, actor, rewards)):
        need -= rule.ability_bonus
    effect = power.effect_on(stat)
    bent = (effect, level) if effect else bend(view, actor, stat)
    return chance_of(min(max(need, 1), SIDES + 1), rule.rule, *bent)
