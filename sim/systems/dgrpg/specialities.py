"""What the classes do besides attacking. The specialities that bend an attack are in `attacks`."""

from collections.abc import Callable, Sequence
from typing import Annotated

from forklore.sim.engine.kit import About, Actor, Group, Outcome, Script, Step, View
from forklore.sim.engine.scripts import keep_outcome
from forklore.sim.systems import characters
from forklore.sim.systems.dgrpg import policies
from forklore.sim.systems.dgrpg.events import BlameShifted, Condition, ConditionGained, SpellCast
from forklore.sim.systems.dgrpg.generation import bring_extra, generate
from forklore.sim.systems.dgrpg.levels import require_present
from forklore.sim.systems.dgrpg.minions import (
    holds_powers,
    knows,
    level,
    minion,
    name,
    score,
    sheet,
    spells_left,
)
from forklore.sim.systems.dgrpg.sheets import Aim, Speciality
from forklore.sim.systems.dgrpg.state import dgrpg
from forklore.sim.systems.dgrpg.tasks import passes
from forklore.sim.systems.dgrpg.vigour import wound
from forklore.sim.systems.mutation import evade_hit

MAX_LACKEYS = 10


def pick(step: Step, who: str, purpose: str, among: Sequence[str], aim: Aim | None = None) -> str:
    """Someone's choice of a fighter, by their usual aim unless the deed has its own."""
    vigours = {one: minion(step, one).vigour for one in among}
    habit = policies.victim(aim or sheet(step, who).picks_on, vigours)
    return step.choose(purpose, who, among, habit)


def _open_to(view: View, fighters: Sequence[str], condition: Condition) -> list[str]:
    """Those who lack a condition. Discipline is proof against being cowed or weakened."""
    return [
        one
        for one in fighters
        if condition not in minion(view, one).conditions
        and (condition == "bolstered" or not knows(view, one, "discipline"))
    ]


def _hit(step: Step, foe: str, damage: int, cause: str) -> None:
    """No armour stops a trap or a blast, but either may strike an afterimage."""
    if not (holds_powers(step, foe) and evade_hit(step, foe)):
        wound(step, foe, damage, cause)


def _intimidate(step: Step, who: str, foes: list[str]) -> None:
    if timid := _open_to(step, foes, "cowed"):
        foe = pick(step, who, "dgrpg.intimidate", timid, "strongest")
        target, to = dgrpg.settings(step).grunt.intimidation_target, f"cow {name(step, foe)}"
        if passes(step, who, "brute", target, "intimidation", to, against=(foe, "stub")):
            step.emit(ConditionGained(foe, "cowed"))


def _spring_trap(step: Step, who: str, foes: list[str]) -> None:
    rule, trap = dgrpg.settings(step).sneak, f"{name(step, who)}'s trap"
    foe = step.pick(dict.fromkeys(foes, 1), "dgrpg.trap", who) if len(foes) > 1 else foes[0]
    if not passes(step, foe, "deft", rule.trap_target, "evasion", f"dodge {trap}", (who, "wily")):
        _hit(step, foe, step.roll(rule.trap_damage, "dgrpg.trap_damage", who), trap)


def _hide(step: Step, who: str, foes: list[str]) -> None:
    step.emit(ConditionGained(who, "hidden"))


def _trade(step: Step, who: str, foes: list[str]) -> None:
    target = dgrpg.settings(step).creep.trading_target
    if passes(step, who, "clever", target, "trading", "trade a favour for armour"):
        step.emit(ConditionGained(who, "armoured"))


def _command(step: Step, who: str, foes: list[str]) -> None:
    rule, fight = dgrpg.settings(step).creep, dgrpg.state(step).fight
    assert fight
    if passes(step, who, "stub", rule.command_target, "command", "order lesser minions in"):
        lackeys = rule.lackeys + max(0, level(step, who) - 1) // rule.levels_per_lackey
        for _ in range(min(lackeys, MAX_LACKEYS)):
            bring_extra(step, None, in_party=who in fight.party)


OPENINGS: dict[Speciality, Callable[[Step, str, list[str]], None]] = {
    "command": _command,
    "trading": _trade,
    "ambush": _hide,
    "traps": _spring_trap,
    "intimidation": _intimidate,
}
"""What is done before initiative is rolled, at no cost in actions, in this order."""


def protector(step: Step, victim: str, allies: list[str]) -> str | None:
    """The Grunt, if any, who takes an attack in the victim's place."""
    for grunt in allies:
        if grunt != victim and knows(step, grunt, "protection"):
            habit = policies.shields(minion(step, grunt).vigour, minion(step, victim).vigour)
            if step.decide("dgrpg.protect", grunt, habit):
                return grunt
    return None


def casts(step: Step, who: str, allies: list[str], foes: list[str]) -> bool:
    """Let a Jinx spend this turn's action on a spell, and say whether they did."""
    if not spells_left(step, who):
        return False
    friends = _open_to(step, [ally for ally in allies if ally != who], "bolstered")
    victims = _open_to(step, foes, "weakened")
    hexes = knows(step, who, "hexes")
    can = {
        "attack": True,
        "blast": knows(step, who, "blasts"),
        "bolster": hexes and bool(friends),
        "weaken": hexes and bool(victims),
    }
    options = [deed for deed, possible in can.items() if possible]
    weakened_one = any("weakened" in minion(step, foe).conditions for foe in foes)
    match step.choose("dgrpg.deed", who, options, policies.deed(options, weakened_one)):
        case "blast":
            _blast(step, who, foes)
        case "bolster":
            friend = pick(step, who, "dgrpg.bolster", friends, "strongest")
            step.emit(SpellCast(who, "bolster"))
            step.emit(ConditionGained(friend, "bolstered"))
        case "weaken":
            _weaken(step, who, pick(step, who, "dgrpg.weaken", victims, "strongest"))
        case _:
            return False
    return True


def _blast(step: Step, who: str, foes: list[str]) -> None:
    rule, left = dgrpg.settings(step).jinx, list(foes)
    step.emit(SpellCast(who, "blast"))
    for _ in range(min(rule.blast_reach, len(foes))):
        left.remove(foe := pick(step, who, "dgrpg.blast_target", left))
        to = f"blast {name(step, foe)}"
        if passes(step, who, "clever", rule.spell_target, "spell", to, against=(foe, "deft")):
            _hit(step, foe, step.roll(rule.blast_damage, "dgrpg.blast", who), "the blast")


def _weaken(step: Step, who: str, foe: str) -> None:
    target, to = dgrpg.settings(step).jinx.spell_target, f"weaken {name(step, foe)}"
    step.emit(SpellCast(who, "weaken"))
    if passes(step, who, "clever", target, "spell", to, against=(foe, "gutsy")):
        step.emit(ConditionGained(foe, "weakened"))


@dgrpg.action("take-blame", passive=True)
def take_blame(
    step: Step,
    actor: Actor,
    punishment: Annotated[Script | None, About("played with the culprit as its actor")] = None,
    among: Annotated[Group | None, About("the scapegoats; by default, the actor's side")] = None,
) -> Outcome:
    """Be blamed, and punished. It succeeds if the actor, a Creep, shifts the blame to another."""
    require_present(step, actor)
    culprit = actor
    if knows(step, actor, "blame"):
        others = characters.standing(step, among or characters.side(step, actor))
        culprit = _shift_blame(step, actor, [other for other in others if other != actor])
    punished = step.play(punishment, actor=culprit) if punishment else None
    return step.then(punished, keep_outcome, outcome=culprit != actor)


def _shift_blame(step: Step, who: str, others: list[str]) -> str:
    if not others:
        return who
    for other in others:
        generate(step, other)
    habit = policies.victim("weakest", {other: score(step, other, "wily") for other in others})
    scapegoat = step.choose("dgrpg.scapegoat", who, others, habit)
    target, to = dgrpg.settings(step).creep.blame_target, f"blame {name(step, scapegoat)}"
    if not passes(step, who, "wily", target, "blame", to, against=(scapegoat, "wily")):
        return who
    step.emit(BlameShifted(who, scapegoat))
    return scapegoat
