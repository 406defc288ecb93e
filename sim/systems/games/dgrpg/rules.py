"""A task is d20 plus modifiers, and must exceed its target. No natural roll is special."""

from collections.abc import Sequence
from typing import Annotated

from forklore.sim.engine.kit import (
    About,
    Actor,
    Formula,
    OneOf,
    Outcome,
    Refused,
    Script,
    Step,
    keep_outcome,
    round_half_up,
)
from forklore.sim.systems.games.dgrpg.events import Result, SpellCast, TaskTried
from forklore.sim.systems.games.dgrpg.generation import gain_xp, generate
from forklore.sim.systems.games.dgrpg.settings import Attribute, Dgrpg, Speciality, Tasks
from forklore.sim.systems.games.dgrpg.state import dgrpg, knows, modifier, score, spells_left

Difficulty = Annotated[str, OneOf("difficulty", lambda rules: dgrpg.settings(rules).tasks.targets)]


@dgrpg.action("task")
def task(
    step: Step,
    actor: Actor,
    attribute: Attribute,
    difficulty: Annotated[Difficulty | None, About("trivial to daunting; or standard")] = None,
    over: Annotated[int | None, About("the number to exceed, in place of a difficulty")] = None,
    gap: Annotated[int | None, About("the feet to jump, in place of a difficulty", 0)] = None,
    modifiers: Annotated[tuple[Formula, ...], About('gear and situation: [2, "-d4"]')] = (),
    knack: Annotated[Speciality | None, About("a speciality that helps")] = None,
    to: Annotated[str, About("what the story says they try to do")] = "",
    xp: Annotated[int, About("what a success earns", 0, 1_000_000)] = 0,
    cost: Annotated[Script | None, About("what a near miss costs this time")] = None,
    bonus: Annotated[int, About("one modifier more")] = 0,
    near_miss: Annotated[bool, About("a near miss may succeed at a cost")] = True,
    purpose: Annotated[str, About("what keys its luck")] = "task",
) -> Outcome:
    """Try a task: d20 plus modifiers must exceed the target."""
    rule = dgrpg.settings(step).tasks
    target = _target(rule, difficulty, over, gap)
    generate(step, actor)
    helps = [round_half_up(one.value(step, "dgrpg.modifier")) for one in modifiers] + [bonus]
    if knack and knows(step, actor, knack):
        helps.append(rule.knack_bonus)
    scheme = dgrpg.settings(step).modifiers
    target += scheme.raw_target if scheme.scheme == "raw" else 0
    leeway = rule.near_miss if near_miss else 0

    def roll() -> Result:
        total = step.roll("d20", f"dgrpg.{purpose}", actor) + _bonus(step, actor, attribute, helps)
        missed: Result = "cost" if total > target - leeway else "failure"
        result: Result = "success" if total > target else missed
        step.emit(TaskTried(actor, attribute, to, total, target, result))
        return result

    result = roll()
    if result == "failure" and _casts_utility(step, actor):
        result = roll()
    if result == "failure":
        return False
    if xp:
        step.do(gain_xp, actor=actor, xp=xp)
    price = rule.cost if cost is None else cost
    paid = price.play(step, actor=actor) if result == "cost" else None
    return step.then(paid, keep_outcome, outcome=True)


def _target(rule: Tasks, difficulty: str | None, over: int | None, gap: int | None) -> int:
    if sum(given is not None for given in (difficulty, over, gap)) > 1:
        raise Refused("a task takes only one of 'difficulty', 'over' and 'gap'")
    if gap is None:
        return rule.targets[difficulty or "standard"] if over is None else over
    targets = [rule.targets[name] for name, feet in rule.gaps.items() if gap <= feet]
    if not targets:
        raise Refused(f"nobody can jump more than {max(rule.gaps.values())} feet")
    return min(targets)


def passes(
    step: Step,
    who: str,
    attribute: Attribute,
    target: int,
    purpose: str,
    to: str,
    against: tuple[str, Attribute] | None = None,
) -> bool:
    """A task that another rule calls for. Someone may evade or resist it with an attribute."""
    tried = step.do(
        task,
        actor=who,
        attribute=attribute,
        over=target,
        to=to,
        bonus=-modifier(step, *against) if against else 0,
        near_miss=False,
        purpose=purpose,
    )
    return bool(step.finish(tried))


def _casts_utility(step: Step, who: str) -> bool:
    """A Jinx with utility magic may spend a spell to roll a failed task once more."""
    has_magic = knows(step, who, "utility") and spells_left(step, who) > 0
    if casts := has_magic and step.decide("dgrpg.utility", who, True):
        step.emit(SpellCast(who, "utility"))
    return casts


def _bonus(step: Step, who: str, attribute: Attribute, modifiers: Sequence[int]) -> int:
    rule = dgrpg.settings(step)
    if rule.modifiers.scheme == "raw":
        return score(step, who, attribute) + _limited(rule.tasks, modifiers)
    return modified(rule, modifier(step, who, attribute), modifiers)


def modified(rule: Dgrpg, own: int, modifiers: Sequence[int]) -> int:
    """What a d20 gains. An attribute's `own` modifier is limited only if it is the default one."""
    if rule.modifiers.scheme in ("default", "raw"):
        return _limited(rule.tasks, [own, *modifiers])
    return own + _limited(rule.tasks, modifiers)


def _limited(rule: Tasks, modifiers: Sequence[int]) -> int:
    """In each direction only the largest few count, and only up to so many points."""

    def counted(sizes: list[int]) -> int:
        return min(rule.most_points, sum(sorted(sizes, reverse=True)[: rule.most_modifiers]))

    return counted([m for m in modifiers if m > 0]) - counted([-m for m in modifiers if m < 0])
