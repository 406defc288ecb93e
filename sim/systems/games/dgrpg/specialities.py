"""What the classes can do: open a fight, protect an ally, cast spells, shift blame and haggle.

Those that change an attack are in `fights`, and utility magic is in `rules`.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated, Literal

from forklore.sim.engine.kit import (
    About,
    Actor,
    Group,
    Outcome,
    Refused,
    Script,
    Step,
    View,
    keep_outcome,
    round_half_up,
)
from forklore.sim.systems.blocks.characters.state import side, standing
from forklore.sim.systems.blocks.turns import Aim, aim_at
from forklore.sim.systems.favours.events import FavourGranted, IouPassed
from forklore.sim.systems.favours.market import gain_means
from forklore.sim.systems.favours.state import goods
from forklore.sim.systems.games.dgrpg import events, policies
from forklore.sim.systems.games.dgrpg.events import Condition
from forklore.sim.systems.games.dgrpg.generation import bring_extra, generate, require_minion
from forklore.sim.systems.games.dgrpg.rules import passes
from forklore.sim.systems.games.dgrpg.settings import Speciality
from forklore.sim.systems.games.dgrpg.state import (
    dgrpg,
    knows,
    level_of,
    minion,
    name,
    score,
    sheet,
    sides,
    spells_left,
    under_way,
)
from forklore.sim.systems.games.dgrpg.vigour import pierce

MAX_LACKEYS = 10


def pick_on(
    step: Step, who: str, purpose: str, among: Sequence[str], aim: Aim | None = None
) -> str:
    """Someone's choice of a fighter, by their usual aim unless the deed has its own."""
    aim = aim or sheet(step, who).picks_on
    return aim_at(step, purpose, who, among, aim, lambda one: minion(step, one).vigour)


def lacking(view: View, fighters: Sequence[str], condition: Condition) -> list[str]:
    """Those who lack a condition. Discipline is proof against being cowed or weakened."""
    return [
        one
        for one in fighters
        if condition not in minion(view, one).conditions
        and (condition == "bolstered" or not knows(view, one, "discipline"))
    ]


def protector(step: Step, victim: str, allies: list[str]) -> str | None:
    """The Grunt, if any, who takes an attack in the victim's place."""
    for grunt in allies:
        if grunt != victim and knows(step, grunt, "protection"):
            habit = policies.shields(minion(step, grunt).vigour, minion(step, victim).vigour)
            if step.decide("dgrpg.protect", grunt, habit):
                return grunt
    return None


def _intimidate(step: Step, who: str, foes: list[str]) -> None:
    if timid := lacking(step, foes, "cowed"):
        foe = pick_on(step, who, "dgrpg.intimidate", timid, "strongest")
        target, to = dgrpg.settings(step).grunt.intimidation_target, f"cow {name(step, foe)}"
        if passes(step, who, "brute", target, "intimidation", to, against=(foe, "stub")):
            step.emit(events.ConditionGained(foe, "cowed"))


def _spring_trap(step: Step, who: str, foes: list[str]) -> None:
    rule, trap = dgrpg.settings(step).sneak, f"{name(step, who)}'s trap"
    foe = step.pick(dict.fromkeys(foes, 1), "dgrpg.trap", who) if len(foes) > 1 else foes[0]
    if not passes(step, foe, "deft", rule.trap_target, "evasion", f"dodge {trap}", (who, "wily")):
        pierce(step, foe, step.roll(rule.trap_damage, "dgrpg.trap_damage", who), trap)


def _hide(step: Step, who: str, foes: list[str]) -> None:
    step.emit(events.ConditionGained(who, "hidden"))


def _trade(step: Step, who: str, foes: list[str]) -> None:
    target = dgrpg.settings(step).creep.trading_target
    if passes(step, who, "clever", target, "trading", "trade a favour for armour"):
        step.emit(events.ConditionGained(who, "armoured"))


def _command(step: Step, who: str, foes: list[str]) -> None:
    rule, fight = dgrpg.settings(step).creep, under_way(step)
    if passes(step, who, "stub", rule.command_target, "command", "order lesser minions in"):
        lackeys = rule.lackeys + max(0, level_of(step, who) - 1) // rule.levels_per_lackey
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


@dgrpg.action("open-fight")
def open_fight(step: Step, actor: Actor, speciality: Speciality) -> None:
    """Use a speciality that opens a fight: command, trading, ambush, traps or intimidation."""
    foes = _foes_in_fight(step, actor)
    if speciality not in OPENINGS or not knows(step, actor, speciality):
        raise Refused(f"{name(step, actor)} cannot open a fight with {speciality}")
    if under_way(step).order:
        raise Refused("initiative has been rolled already")
    OPENINGS[speciality](step, actor, foes)


def _foes_in_fight(view: View, who: str) -> list[str]:
    allies, foes = sides(view, who)
    if who not in allies or not foes:
        raise Refused(f"{name(view, who)} is in no fight")
    return foes


def may_cast(step: Step, who: str, allies: list[str], foes: list[str]) -> bool:
    """Let a Jinx spend this turn's action on a spell, and say whether they did."""
    if not spells_left(step, who):
        return False
    friends = lacking(step, [ally for ally in allies if ally != who], "bolstered")
    victims = lacking(step, foes, "weakened")
    hexes = knows(step, who, "hexes")
    can = {
        "attack": True,
        "blast": knows(step, who, "blasts"),
        "bolster": hexes and bool(friends),
        "weaken": hexes and bool(victims),
    }
    options = [deed for deed, possible in can.items() if possible]
    weakened_one = any("weakened" in minion(step, foe).conditions for foe in foes)
    deed = step.choose("dgrpg.deed", who, options, policies.deed(options, weakened_one))
    if deed == "blast":
        step.do(cast_spell, actor=who, spell=deed)
    elif deed != "attack":
        among = friends if deed == "bolster" else victims
        target = pick_on(step, who, f"dgrpg.{deed}", among, "strongest")
        step.do(cast_spell, actor=who, spell=deed, target=target)
    return deed != "attack"


@dgrpg.action("cast-spell")
def cast_spell(
    step: Step,
    actor: Actor,
    spell: Literal["blast", "bolster", "weaken"],
    target: Actor | None = None,
) -> None:
    """A Jinx spends a spell in a fight. A blast finds its own targets."""
    foes = _foes_in_fight(step, actor)
    speciality: Speciality = "blasts" if spell == "blast" else "hexes"
    if not (spells_left(step, actor) and knows(step, actor, speciality)):
        raise Refused(f"{name(step, actor)} has no such spell left")
    if spell == "blast":
        _blast(step, actor, foes)
    elif target is None or not sides(step, target)[0]:
        raise Refused(f"to {spell} someone, it needs a target who is in the fight")
    elif spell == "weaken":
        _weaken(step, actor, target)
    else:
        step.emit(events.SpellCast(actor, "bolster"))
        step.emit(events.ConditionGained(target, "bolstered"))


def _blast(step: Step, who: str, foes: list[str]) -> None:
    rule, left = dgrpg.settings(step).jinx, list(foes)
    step.emit(events.SpellCast(who, "blast"))
    for number in range(min(rule.blast_reach, len(foes))):
        step.part(number)
        left.remove(foe := pick_on(step, who, "dgrpg.blast_target", left))
        to = f"blast {name(step, foe)}"
        if passes(step, who, "clever", rule.spell_target, "spell", to, against=(foe, "deft")):
            pierce(step, foe, step.roll(rule.blast_damage, "dgrpg.blast", who), "the blast")


def _weaken(step: Step, who: str, foe: str) -> None:
    target, to = dgrpg.settings(step).jinx.spell_target, f"weaken {name(step, foe)}"
    step.emit(events.SpellCast(who, "weaken"))
    if passes(step, who, "clever", target, "spell", to, against=(foe, "gutsy")):
        step.emit(events.ConditionGained(foe, "weakened"))


@dgrpg.action("take-blame", passive=True)
def take_blame(
    step: Step,
    actor: Actor,
    punishment: Annotated[Script | None, About("played with the culprit as its actor")] = None,
    among: Annotated[Group | None, About("the scapegoats; by default, the actor's side")] = None,
) -> Outcome:
    """Be blamed, and punished. It succeeds if the actor, a Creep, shifts the blame to another."""
    require_minion(step, actor)
    culprit = actor
    if knows(step, actor, "blame"):
        others = standing(step, among or side(step, actor))
        culprit = _shift_blame(step, actor, [other for other in others if other != actor])
    punished = punishment.play(step, actor=culprit) if punishment else None
    return step.then(punished, keep_outcome, outcome=culprit != actor)


def _shift_blame(step: Step, who: str, others: list[str]) -> str:
    if not others:
        return who
    for other in others:
        generate(step, other)
    wily = partial(score, step, attribute="wily")
    scapegoat = aim_at(step, "dgrpg.scapegoat", who, others, "weakest", wily)
    target, to = dgrpg.settings(step).creep.blame_target, f"blame {name(step, scapegoat)}"
    if not passes(step, who, "wily", target, "blame", to, against=(scapegoat, "wily")):
        return who
    step.emit(events.BlameShifted(who, scapegoat))
    return scapegoat


@dgrpg.reacts_to(FavourGranted)
def _bartered(step: Step, deal: FavourGranted) -> None:
    _haggle(step, deal.actor, deal.giver, deal.goods)


@dgrpg.reacts_to(IouPassed)
def _sold(step: Step, deal: IouPassed) -> None:
    _haggle(step, deal.actor, deal.holder, deal.price)


def _haggle(step: Step, one: str, other: str, price: int) -> None:
    """The cut comes from the other party, so it creates no value. Two traders cancel out."""
    minions = dgrpg.state(step).minions
    traders = [who for who in (one, other) if who in minions and knows(step, who, "trading")]
    if price <= 0 or len(traders) != 1:
        return
    trader, mark = (one, other) if traders == [one] else (other, one)
    if cut := min(round_half_up(price * dgrpg.settings(step).creep.trading_cut), goods(step, mark)):
        step.emit(events.Haggled(trader, mark, cut))
        step.do(gain_means, actor=mark, goods=-cut)
        step.do(gain_means, actor=trader, goods=cut)
