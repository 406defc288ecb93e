"""Every roll is a d6, plus a stat, plus modifiers up to a cap. A check must match its difficulty."""

from collections.abc import Collection, Iterator
from fractions import Fraction
from math import ceil
from typing import Annotated, NamedTuple, TypeAlias

from forklore.sim.engine.kit import About, Actor, ForkloreError, Problem, Refused, Rules, Step, View
from forklore.sim.systems.blocks.characters.state import require_standing
from forklore.sim.systems.games.d6 import events
from forklore.sim.systems.games.d6.policies import spends
from forklore.sim.systems.games.d6.settings import (
    BonusKey,
    EnvironmentKey,
    ModifierKey,
    Stat,
    TaskKey,
)
from forklore.sim.systems.games.d6.state import Held, d6, sheet

TOP_GRADE = 6
TOP_INSIGHT = 3
Where: TypeAlias = Annotated[EnvironmentKey | None, About("the environment in which it happens")]
Extra: TypeAlias = Annotated[int, About("a bonus or a penalty for this roll alone", -100, 100)]
Declined: TypeAlias = Annotated[tuple[BonusKey, ...], About("bonuses to do without")]


@d6.action("check")
def check(
    step: Step,
    actor: Actor,
    difficulty: Annotated[int | None, About("the total to match")] = None,
    task: Annotated[TaskKey | None, About("a common task, in place of a difficulty")] = None,
    stat: Stat = "interact",
    modifier: Extra = 0,
    environment: Where = None,
    decline: Declined = (),
) -> bool:
    """Roll a d6, add a stat and modifiers, and pass on the difficulty or better."""
    if (difficulty is None) == (task is None):
        raise ForkloreError("a check needs either 'difficulty' or 'task'")
    if difficulty is None:
        difficulty = int(getattr(d6.settings(step).tasks, str(task)))
    rolled = roll(step, actor, stat, "d6.check", environment, modifier, decline, difficulty)
    margin = rolled.total - difficulty
    step.emit(
        events.Checked(actor, stat, task, rolled.modifier, rolled.total, difficulty, grade(margin))
    )
    return margin >= 0


def grade(margin: int) -> int:
    """A pass is graded by its margin plus 1, and a failure by its shortfall."""
    return min(margin + 1, TOP_GRADE) if margin >= 0 else max(margin, -TOP_GRADE)


@d6.action("jump")
def jump(
    step: Step,
    actor: Actor,
    metres: Annotated[Fraction, About("the gap to clear", 0, 1000)] = Fraction(0),
    standing: Annotated[bool, About("with no run-up, which halves the distance")] = False,
    modifier: Extra = 0,
    environment: Where = None,
    decline: Declined = (),
) -> bool:
    """Jump a metre for each point of interact rolled above 4. On 4 or less, fall."""
    fall = d6.settings(step).jump_fall
    centimetres_a_point = 50 if standing else 100
    needed = fall + max(1, ceil(100 * metres / centimetres_a_point))
    total = roll(step, actor, "interact", "d6.jump", environment, modifier, decline, needed).total
    step.emit(
        events.Jumped(actor, total, max(0, total - fall) * centimetres_a_point, total >= needed)
    )
    return total >= needed


@d6.action("lift")
def lift(step: Step, actor: Actor, kilograms: Annotated[int, About("the weight", 0)]) -> bool:
    """Lift a weight, if the actor's interact allows it. There is no roll."""
    limit = d6.settings(step).lifts[sheet(step, actor).interact]
    step.emit(events.LiftTried(actor, kilograms, limit))
    return kilograms <= limit


@d6.action("listen")
def listen(
    step: Step,
    actor: Actor,
    target: Actor,
    truthful: Annotated[bool, About("whether the target is telling the truth")] = True,
    environment: Where = None,
) -> bool:
    """Out-roll a speaker's communicate to learn whether they spoke the truth."""
    if actor == target:
        raise Refused("a listener needs someone else to listen to")
    require_standing(step, target)
    spoken = roll(step, target, "communicate", "d6.speak", environment).total
    heard = roll(step, actor, "communicate", "d6.listen", environment).total
    degrees = ceil(Fraction(heard - spoken, d6.settings(step).insight_every))
    insight = max(0, min(degrees, TOP_INSIGHT))
    step.emit(events.Listened(actor, target, heard, spoken, insight, truthful if insight else None))
    return insight > 0


class Roll(NamedTuple):
    die: int
    modifier: int
    total: int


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
    own, cap, base = sheet(step, actor), d6.settings(step).max_modifier, stat_of(step, actor, stat)
    need = None if difficulty is None else difficulty - base
    scarce = []
    for source in modifiers_for(step, actor, stat, environment):
        if source.bonus > 0 and (source.key in decline or source.key in own.declines):
            continue
        if source.bonus > 0 and source.uses:
            scarce.append(source)
        else:
            modifier += use(step, actor, source)
    # A bonus of few uses is the roller's to spend or to save.
    for at, source in enumerate(scarce):
        in_hand = sum(later.bonus for later in scarce[at:])
        habit = spends(own.spends, min(modifier, cap), min(modifier + in_hand, cap), need)
        if step.decide(f"d6.spend.{source.key}", actor, habit):
            modifier += use(step, actor, source)
    die, modifier = step.roll("d6", purpose, actor), min(modifier, cap)
    return Roll(die, modifier, die + base + modifier)


class Source(NamedTuple):
    """One bonus or penalty that bears on a roll."""

    key: str
    bonus: int
    uses: int | None = None


def modifiers_for(view: View, actor: str, stat: Stat, environment: str | None) -> Iterator[Source]:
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


def use(step: Step, actor: str, source: Source) -> int:
    if source.uses:
        step.emit(events.ModifierUsed(actor, source.key, source.uses - 1))
    return source.bonus


@d6.action("grant-modifier", passive=True)
def grant_modifier(step: Step, actor: Actor, modifier: ModifierKey) -> None:
    """Gain a bonus or a penalty. One that is in hand already is renewed, and does not stack."""
    rule = d6.settings(step).modifiers[modifier]
    until = None if rule.days is None else step.day + rule.days - 1
    step.emit(events.ModifierGranted(actor, modifier, rule.uses, until))


def expire_modifiers(step: Step) -> None:
    for actor, hand in d6.state(step).held.items():
        for key, held in hand.items():
            if held.until is not None and held.until <= step.day:
                step.emit(events.ModifierExpired(actor, key))


@d6.checks
def _check(rules: Rules) -> Iterator[Problem]:
    modifiers = d6.settings(rules).modifiers
    for kind, own in sheet.all(rules).items():
        for key in own.carries:
            if key in modifiers and modifiers[key].days:
                cause = f"'{key}' is short-lived, so give it with the action 'grant-modifier'"
                yield Problem(f"characters.{kind}.carries", cause)
