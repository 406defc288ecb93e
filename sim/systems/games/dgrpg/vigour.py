"""At 0 Vigour a minion is out of action, or fights on and risks death with every wound."""

from typing import Annotated

from forklore.sim.engine.kit import About, Actor, FrozenMap, Step, View
from forklore.sim.systems.blocks.characters.events import LevelGained
from forklore.sim.systems.blocks.characters.rules import kill, put_out
from forklore.sim.systems.blocks.characters.state import PRESENT, characters, members
from forklore.sim.systems.games.dgrpg import events, policies
from forklore.sim.systems.games.dgrpg.generation import require_minion
from forklore.sim.systems.games.dgrpg.rules import passes
from forklore.sim.systems.games.dgrpg.state import (
    dgrpg,
    full_vigour,
    holds_powers,
    knows,
    max_vigour,
    minion,
    sheet,
    sheets,
    sides,
    still_up,
)
from forklore.sim.systems.mechanics.mutation.rules import evade_hit

Points = Annotated[int, About("Vigour", 0, 1_000_000)]


@dgrpg.action("harm", passive=True)
def harm(
    step: Step,
    actor: Actor,
    damage: Points,
    cause: Annotated[str, About("what the story says did it")] = "",
    deadly: Annotated[bool, About("reaching 0 Vigour risks death at once")] = False,
) -> None:
    """Lose Vigour, whatever the armour."""
    require_minion(step, actor)
    if damage > 0:
        at_risk = deadly or not minion(step, actor).vigour
        step.emit(events.Harmed(actor, damage, cause))
        suffer(step, actor, at_risk)


@dgrpg.action("heal", passive=True)
def heal(step: Step, actor: Actor, by: Points) -> None:
    """Regain Vigour, up to the most that the actor can have."""
    require_minion(step, actor)
    vigour = min(minion(step, actor).vigour + by, max_vigour(step, actor))
    if vigour > minion(step, actor).vigour:
        step.emit(events.Healed(actor, vigour))


def suffer(step: Step, who: str, at_risk: bool) -> None:
    """What follows a wound. Whoever was at 0 Vigour before it is `at_risk`."""
    if minion(step, who).vigour or (at_risk and not survives(step, who)):
        return
    allies, _ = sides(step, who)
    if who in allies:
        habit = policies.fights_on(
            sheet(step, who).fights_on, is_frenzied(step, who), alone=len(allies) == 1
        )
        if step.decide("dgrpg.fight_on", who, habit):
            step.emit(events.FoughtOn(who))
            return
    collapse(step, who)


def survives(step: Step, who: str) -> bool:
    """Pass a GUTSY task, or die for good."""
    target = dgrpg.settings(step).vigour.survival_target
    if passes(step, who, "gutsy", target, "survival", "stay alive"):
        return True
    if minion(step, who).extra:
        step.emit(events.ConditionGained(who, "dead"))
    else:
        step.do(kill, actor=who)
    return False


def collapse(step: Step, who: str) -> None:
    if minion(step, who).extra:
        step.emit(events.ConditionGained(who, "out"))
    elif still_up(step, (who,)):
        step.do(put_out, actor=who, days=dgrpg.settings(step).vigour.days_out)


def is_frenzied(view: View, who: str) -> bool:
    if not knows(view, who, "frenzy"):
        return False
    return minion(view, who).vigour <= dgrpg.settings(view).grunt.frenzy_at * max_vigour(view, who)


@dgrpg.reacts_to(LevelGained)
def _promoted(step: Step, gained: LevelGained) -> None:
    """A new level restores all Vigour, what it adds included."""
    if gained.actor in dgrpg.state(step).minions:
        step.do(heal, actor=gained.actor, by=max_vigour(step, gained.actor))


@dgrpg.at_reset
def _rest(step: Step) -> None:
    """A night restores some Vigour, and every spell."""
    rule, roster, tables = dgrpg.settings(step), characters.state(step), sheets.all(step.rules)
    minions, rested = dgrpg.state(step).minions, {}
    for who in members(step, None, PRESENT):
        if one := minions.get(who):
            member = roster[who]
            full = full_vigour(rule, tables[member.kind], one.scores, member.level)
            vigour = min(one.vigour + rule.vigour.rest, full)
            if vigour != one.vigour or one.spells_cast:
                rested[who] = vigour
    if rested:
        step.emit(events.Rested(FrozenMap(rested)))


def pierce(step: Step, foe: str, damage: int, cause: str) -> None:
    """No armour stops a trap or a blast, but either may strike an afterimage."""
    if not (holds_powers(step, foe) and step.do(evade_hit, actor=foe)):
        step.do(harm, actor=foe, damage=damage, cause=cause)
