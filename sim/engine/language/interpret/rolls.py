"""Interpreting rolls."""

import re
from collections import Counter
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeAlias

from forklore.sim.dice.dice import Dice, Reading, Seen
from forklore.sim.dice.dice import dice as dice_of
from forklore.sim.dice.syntax import Node, has_dice, walk
from forklore.sim.dice.templates import Template
from forklore.sim.engine.chance.requests import RollRequest
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.language.interpret.expressions import (
    Env,
    Evaluate,
    evaluator,
    owner_evaluator,
)
from forklore.sim.engine.language.typed import form

PURPOSE = "#purpose"
"""Where a formula's purpose is kept in the environment, since its caller gives it."""

_SIDES = re.compile(r"(?<![a-z_.])d(\d+|%|f\b)", re.IGNORECASE)

DiceEvaluator: TypeAlias = Callable[[Any, Env], Dice | int]


def dice_evaluator(node: Node) -> DiceEvaluator:
    """Gives the dice to roll, or a plain number where there are none."""
    if isinstance(node, form.DiceRoll):
        holes, filled = [*map(evaluator, node.holes)], node.template.filled
        return lambda view, env: filled(tuple([hole(view, env) for hole in holes]))
    if not isinstance(node, form.StatRoll):
        return evaluator(node)
    if isinstance(node.stat, form.AtHand):
        name = node.stat.name
        return lambda view, env: _ready(env[name])
    return _stat_evaluator(node.stat)


def _stat_evaluator(node: form.Read) -> DiceEvaluator:
    owner, read = owner_evaluator(node), node.fact.read

    def of_stat(view: Any, env: Env) -> Dice | int:
        stat = read(view, who := owner(view, env))
        return stat if isinstance(stat, int) else stat.dice(view, {"actor": who})

    return of_stat


@lru_cache(maxsize=4096)
def _ready(text: str) -> Dice | int:
    ready = dice_of(text)
    return ready if has_dice(ready.tree) else ready.showing(()).total


def _text_of(ready: Dice | int) -> str:
    return ready.text if isinstance(ready, Dice) else str(ready)


@lru_cache(maxsize=16384)
def _spliced(template: Template, values: tuple[Any, ...]) -> str:
    return _text_of(_ready(template.spliced(values)))


@evaluator.register
def _unrolled(node: form.Unrolled) -> Evaluate:
    holes, template = [*map(evaluator, node.holes)], node.template
    return lambda view, env: _spliced(template, tuple([hole(view, env) for hole in holes]))


@evaluator.register
def _unrolled_stat(node: form.UnrolledStat) -> Evaluate:
    ready = _stat_evaluator(node.stat)
    return lambda view, env: _text_of(ready(view, env))


def rolled(
    step: Step,
    env: Env,
    dice: Dice | int,
    occasion: form.Occasion | None,
    readings: tuple[Reading, ...],
) -> Seen:
    if not isinstance(dice, Dice):
        unrolled: dict[Reading, object] = {"total": dice, "dice": (), "kept": ()}
        return tuple(unrolled.get(reading, 0) for reading in readings)
    assert occasion
    roller, purpose, reason = occasion.roller, occasion.purpose, occasion.reason
    if reason and "{target}" in reason:
        target = env.get("target")
        reason = reason.replace("{target}", step.name(target) if target else "").strip()
    who = env.get(roller.name if roller else "actor")
    if step.trail:
        step.trail.site = step.trail.sites.get(id(occasion))
    seen: Seen = step.ask(RollRequest(who, purpose or env[PURPOSE], dice, readings, reason))
    return seen


def rolls_in(node: Node, by_dice: bool = True) -> dict[int, Hashable]:
    """What the trail calls each roll of an expression, by the `id` of its occasion."""
    seen: Counter[Hashable] = Counter()
    rolls: dict[int, Hashable] = {}
    for part in walk(node):
        if isinstance(part, form.DiceRoll | form.StatRoll):
            dice = _dice(part) if by_dice else None
            seen[dice] += 1
            rolls[id(part.occasion)] = dice, seen[dice]
    return rolls


def _dice(throw: form.DiceRoll | form.StatRoll) -> Hashable:
    if isinstance(throw, form.StatRoll):
        return throw.stat.name if isinstance(throw.stat, form.AtHand) else throw.stat.fact.name
    return tuple(_SIDES.findall(throw.template.text))


@evaluator.register
def _roll(node: form.DiceRoll | form.StatRoll) -> Evaluate:
    ready, occasion, readings = dice_evaluator(node), node.occasion, (node.reading,)
    return lambda step, env: rolled(step, env, ready(step, env), occasion, readings)[0]
