"""Runehack's core: checks, a day's hunches and activities, diets, lost bodies, and pillars.

A check picks Reliable or Reckless dice, adds an attribute, and must exceed the difficulty.
Each level-up goes to one of the character's lowest pillars. Core raises an attribute.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Annotated, NamedTuple, cast

from forklore.sim.engine.config.paths import fold
from forklore.sim.engine.kit import About, Actor, Formula, Outcome, Refused, Script, Step, View
from forklore.sim.systems.blocks.characters.events import LevelGained
from forklore.sim.systems.blocks.characters.rules import kill, put_out
from forklore.sim.systems.blocks.characters.state import (
    PRESENT,
    characters,
    members,
    require_present,
)
from forklore.sim.systems.games.runehack import events, policies
from forklore.sim.systems.games.runehack.events import Edge
from forklore.sim.systems.games.runehack.settings import PILLARS, Activity, Attribute, Pillar, Style
from forklore.sim.systems.games.runehack.sheets import (
    ATTRIBUTES,
    PHYSICAL,
    Diet,
    activities_left,
    diet_of,
    has,
    hunches_left,
    perks,
    rank,
    score,
    sheet,
)
from forklore.sim.systems.games.runehack.state import career, runehack
from forklore.sim.systems.mechanics.mutation.policies import chance_of
from forklore.sim.systems.mechanics.mutation.rules import bend, bent_d12
from forklore.sim.systems.mechanics.mutation.state import mutation

Dark = Annotated[bool, About("it is dark: disadvantage, for those who cannot see in it")]


@runehack.action("check")
def check(
    step: Step,
    actor: Actor,
    attribute: Attribute,
    difficulty: Annotated[int, About("the number to exceed; a roll on Height ignores it")],
    style: Annotated[Style | None, About("reliable or reckless; by default, their pick")] = None,
    advantage: bool = False,
    disadvantage: bool = False,
    dark: Dark = False,
    bonus: Annotated[int, About("added to the total; a roll on Height ignores it")] = 0,
    stat: Annotated[str | None, About("for powers; by default, the attribute's")] = None,
    purpose: Annotated[str, About("what the roll is for, as a verb: climb")] = "check",
) -> bool:
    """Roll 2d6 or a d12, add an attribute, and exceed the difficulty. The tiny may roll Height."""
    rule, one = runehack.settings(step), sheet(step, actor)
    edge = _edge(
        advantage or any(attribute in perk.advantage for perk in perks(step, actor)),
        disadvantage or (dark and not has(step, actor, "darkvision")),
    )
    if one.tiny and attribute in PHYSICAL:
        return _height_check(step, actor, attribute, edge, purpose)

    bonus += score(step, actor, attribute)
    need = difficulty - bonus + (not rule.ties_pass)
    roller = _Roller(step, actor, stat or getattr(rule.power_stats, attribute))
    style = style or _pick_style(roller, need)
    roll = _keep(partial(roller.roll, style), edge, purpose)
    if roll < need and _rerolls(roller, style, need):
        step.emit(events.Rerolled(actor, roll + bonus))
        roll = _keep(partial(roller.roll, style), edge, f"{purpose}.reroll")
    passed = roll >= need
    step.emit(
        events.Checked(actor, attribute, purpose, style, edge, roll + bonus, difficulty, passed)
    )
    return passed


@runehack.action("notice")
def notice(
    step: Step,
    actor: Actor,
    difficulty: Annotated[int, About("of the Comprehension check")],
    target: Actor | None = None,
    areas: Annotated[int, About("how many areas away they are", 0)] = 0,
    touching: Annotated[bool, About("they touch a surface that the actor touches")] = True,
    dark: Dark = False,
) -> bool:
    """Notice someone hidden. A dwarf needs no roll, if they are near and not flying."""
    near = areas <= runehack.settings(step).species.dwarf_range
    grounded = touching and not (target and has(step, target, "flight"))
    if near and grounded and has(step, actor, "tremorsense"):
        step.emit(events.Sensed(actor, target))
        return True
    noticed = step.do(
        check,
        actor=actor,
        attribute="comprehension",
        difficulty=difficulty,
        dark=dark,
        purpose="notice",
    )
    return bool(noticed)


def _height_check(
    step: Step, actor: str, attribute: Attribute, edge: Edge | None, purpose: str
) -> bool:
    """At or below Height for Might, and at or above it for Agility."""
    height, low = sheet(step, actor).height, attribute == "might"
    expression = _dice_of(step, actor, runehack.settings(step).height.roll)
    roll = _keep(partial(step.roll, expression, actor=actor), edge, purpose, low)
    passed = roll <= height if low else roll >= height
    step.emit(events.Checked(actor, attribute, purpose, "height", edge, roll, height, passed))
    return passed


def _edge(advantage: bool, disadvantage: bool) -> Edge | None:
    """They cancel, and do not stack."""
    if advantage == disadvantage:
        return None
    return "advantage" if advantage else "disadvantage"


def _keep(roll: Callable[[str], int], edge: Edge | None, purpose: str, low: bool = False) -> int:
    """With an edge, roll it all twice and keep the better or the worse. `low` rolls are good."""
    first = roll(f"runehack.{purpose}")
    if edge is None:
        return first
    better, worse = (min, max) if low else (max, min)
    keep = better if edge == "advantage" else worse
    return keep(first, roll(f"runehack.{purpose}.second"))


def _pick_style(roller: "_Roller", need: int) -> Style:
    habit = sheet(roller.step, roller.actor).style
    if habit == "best":
        habit = policies.best_style(roller.odds("reliable", need), roller.odds("reckless", need))
    styles = ("reliable", "reckless")
    return cast(Style, roller.step.choose("runehack.style", roller.actor, styles, habit))


def _rerolls(roller: "_Roller", style: Style, need: int) -> bool:
    """A human may spend a hunch to roll again. Left to it, they do so only with some hope."""
    step, actor, _ = roller
    one = sheet(step, actor)
    if one.species != "human" or not hunches_left(step, actor):
        return False
    return step.decide("runehack.reroll", actor, one.rerolls and roller.odds(style, need) > 0)


def _dice_of(step: Step, actor: str, formula: Formula) -> str:
    """A setting's dice, with any `actor.*` in them worked out for this roller."""
    return formula.dice(step, {**step.scope, "actor": actor}).text


class _Roller(NamedTuple):
    """A character's two kinds of dice. Their powers bend a Reckless d12 on `stat`."""

    step: Step
    actor: str
    stat: str

    def roll(self, style: Style, purpose: str) -> int:
        if self._is_bent(style):
            return bent_d12(self.step, self.actor, self.stat, purpose)
        return self.step.roll(self._dice(style), purpose, self.actor)

    def odds(self, style: Style, need: int) -> Fraction:
        if not self._is_bent(style):
            return policies.chance(self._dice(style), need)
        rule = mutation.settings(self.step).rule
        effect, level = bend(self.step, self.actor, fold(self.stat))
        return chance_of(need, rule, effect, level)

    def _dice(self, style: Style) -> str:
        return _dice_of(self.step, self.actor, getattr(runehack.settings(self.step), style))

    def _is_bent(self, style: Style) -> bool:
        is_d12 = style == "reckless" and self._dice(style).lower() in ("d12", "1d12")
        return is_d12 and mutation.is_on(self.step)


@runehack.action("hunch")
def hunch(
    step: Step,
    actor: Actor,
    guess: Annotated[Formula, About("an expression for whether the guess is true")],
    text: Annotated[str, About("the guess, in words")] = "",
) -> bool:
    """Spend a hunch on a true yes or no to a guess. It succeeds on a yes."""
    if not hunches_left(step, actor):
        raise Refused(f"{step.name(actor)} has no hunch left today")
    true = bool(guess.value(step, "runehack.guess"))
    step.emit(events.Guessed(actor, text or guess.text, true))
    return true


@runehack.action("activity")
def activity(
    step: Step,
    actor: Actor,
    kind: Activity,
    do: Annotated[Script | None, About("what it does; by default, [runehack.activities]")] = None,
) -> Outcome:
    """Spend one of the day's activities: sleep, work, mission, research or social."""
    if not activities_left(step, actor):
        raise Refused(f"{step.name(actor)} has no activity left today")
    step.emit(events.ActivitySpent(actor, kind))
    script = do or getattr(runehack.settings(step).activities, kind)
    return script.play(step) if script else True


@runehack.action("eat")
def eat(step: Step, actor: Actor, diet: Diet) -> None:
    """A goblin goes on a diet. After a week, its trait takes the place of the last one."""
    if sheet(step, actor).species != "goblin":
        raise Refused(f"only a goblin gains a trait by diet, and {step.name(actor)} is not one")
    if diet == (career(step, actor).eating or diet_of(step, actor)):
        raise Refused(f"{step.name(actor)} is on that diet already")
    days = runehack.settings(step).species.goblin_days
    step.emit(events.DietBegan(actor, diet, step.day + days - 1))


@runehack.at_reset
def _digest(step: Step) -> None:
    for actor in sorted(members(step, None, PRESENT)):
        one = career(step, actor)
        if one.eating and one.eating_until == step.day:
            step.emit(events.DietTookHold(actor, one.eating))


@runehack.action("lose-body", passive=True)
def lose_body(step: Step, actor: Actor) -> None:
    """The actor's body is destroyed. A runebot waits for a new one, and anyone else dies."""
    require_present(step, actor)
    if sheet(step, actor).species == "runebot":
        step.emit(events.BodyLost(actor))
        step.do(put_out, actor=actor, days=runehack.settings(step).species.runebot_days)
    else:
        step.do(kill, actor=actor)


def require_pillar(view: View, pillar: Pillar) -> None:
    if pillar not in runehack.settings(view).pillars:
        raise Refused(f"the {pillar} pillar is switched off")


@runehack.reacts_to(LevelGained)
def _spend_levels(step: Step, gained: LevelGained) -> None:
    actor = gained.actor
    first_level = characters.settings(step)[step.rules.cast.kind(step, actor)].level
    spent = sum(career(step, actor).raised.get(pillar, 0) for pillar in PILLARS)
    for _ in range(gained.level - first_level - spent):
        pillar = _choose_pillar(step, actor)
        attribute = _choose_attribute(step, actor) if pillar == "core" else None
        step.emit(events.PillarRaised(actor, pillar, attribute))


def _choose_pillar(step: Step, actor: str) -> Pillar:
    ranks = {pillar: rank(step, actor, pillar) for pillar in runehack.settings(step).pillars}
    lowest = [pillar for pillar in ranks if ranks[pillar] == min(ranks.values())]
    habit = policies.pillar(lowest, sheet(step, actor).focus)
    return cast(Pillar, step.choose("runehack.pillar", actor, lowest, habit))


def _choose_attribute(step: Step, actor: str) -> Attribute | None:
    if not (scores := _with_room(step, actor)):
        return None
    habit = policies.attribute(scores, sheet(step, actor).trains)
    return cast(Attribute, step.choose("runehack.attribute", actor, list(scores), habit))


def _with_room(view: View, actor: str) -> dict[Attribute, int]:
    """The attributes that can still grow. The first of an orc's to pass the limit may go on."""
    rule, one = runehack.settings(view), sheet(view, actor)
    own = [name for name in ATTRIBUTES if not (one.tiny and name in PHYSICAL)]
    scores = {name: score(view, actor, name) for name in own}
    limits = dict.fromkeys(own, rule.attribute_max)
    if one.species == "orc":
        for name in [name for name in own if scores[name] > rule.attribute_max] or own:
            limits[name] += rule.species.orc_beyond
    return {name: scores[name] for name in own if scores[name] < limits[name]}
