"""A check is d12 + stat, and must exceed the difficulty."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.engine.kit import About, Actor, OneOf, Rules, Step, View
from forklore.sim.systems.blocks.basics import Text
from forklore.sim.systems.blocks.characters.state import characters
from forklore.sim.systems.blocks.characters.state import stat as stat_of
from forklore.sim.systems.mechanics.mutation.events import AbilityLacked, Checked
from forklore.sim.systems.mechanics.mutation.policies import (
    Challenge,
    Situation,
    intensity_choice,
    strategy_numbers,
)
from forklore.sim.systems.mechanics.mutation.rules import (
    bend,
    bent_d12,
    has_ability,
    raise_intensity,
)
from forklore.sim.systems.mechanics.mutation.settings import AnyCase
from forklore.sim.systems.mechanics.mutation.state import intensity, known_stats, mutants, mutation


def _abilities(rules: Rules) -> AnyCase:
    powers = mutation.settings(rules).powers.values()
    return AnyCase(ability for power in powers for ability in power.abilities)


Stat = Annotated[str, OneOf("stat", known_stats)]
Ability = Annotated[str, OneOf("ability", _abilities)]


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
    """Roll and add a stat, to beat a difficulty. A power that touches the stat bends the die."""
    rule, stat = mutation.settings(step), fold(stat)
    difficulty = rule.difficulty if difficulty is None else difficulty
    bonus = modifier + _stat(step, actor, stat)
    need = difficulty + (not rule.ties_pass) - bonus
    challenge = Challenge(stat, need, requires and fold(requires), rewards and fold(rewards))
    if not _called_by_a_person(step):
        _maybe_raise(step, actor, challenge)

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
    name = stat if stat in stats else next((one for one in stats if fold(one) == stat), stat)
    return stat_of(view, actor, name)


def _called_by_a_person(step: Step) -> bool:
    """Someone who calls a check at the table raises Intensity themselves, or leaves it."""
    return step.depth == 1 and bool(step.events) and isinstance(step.events[0], ActionRequested)


def _maybe_raise(step: Step, actor: str, challenge: Challenge) -> None:
    """The actor may raise each power that could better the odds, a required one first."""
    rule, sheet = mutation.settings(step), mutants(step, actor)
    stat, requires, rewards = challenge.stat, challenge.requires, challenge.rewards
    keys: Sequence[str] = sheet.powers
    if requires:
        keys = sorted(keys, key=lambda key: requires not in rule.powers[key].abilities)
    for key in keys:
        power, now = rule.powers[key], intensity(step, actor, key)
        if not (power.effect_on(stat) or requires in power.abilities or rewards in power.abilities):
            continue
        situation = Situation(
            key,
            now,
            challenge,
            has_required=not requires or has_ability(step, actor, requires),
            has_rewarded=bool(rewards and has_ability(step, actor, rewards)),
            bent=bend(step, actor, stat),
        )
        if choice := intensity_choice(step.rules, sheet.power_policy or rule.policy, situation):
            sees = partial(strategy_numbers, rule, situation)
            chosen = int(step.choose("mutation.intensity", actor, *choice, sees=sees))
            if chosen > now:
                step.do(raise_intensity, actor=actor, power=key, to=chosen)
