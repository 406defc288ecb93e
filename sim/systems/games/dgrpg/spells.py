"""A Jinx's blasts and hexes. Utility magic, which rerolls a task, is in `tasks`."""

from forklore.sim.engine.kit import Step
from forklore.sim.systems.games.dgrpg import policies
from forklore.sim.systems.games.dgrpg.events import ConditionGained, SpellCast
from forklore.sim.systems.games.dgrpg.minions import knows, minion, name, spells_left
from forklore.sim.systems.games.dgrpg.state import dgrpg
from forklore.sim.systems.games.dgrpg.targets import open_to, pick_on, pierce
from forklore.sim.systems.games.dgrpg.tasks import passes


def cast_spell(step: Step, who: str, allies: list[str], foes: list[str]) -> bool:
    """Let a Jinx spend this turn's action on a spell, and say whether they did."""
    if not spells_left(step, who):
        return False
    friends = open_to(step, [ally for ally in allies if ally != who], "bolstered")
    victims = open_to(step, foes, "weakened")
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
            friend = pick_on(step, who, "dgrpg.bolster", friends, "strongest")
            step.emit(SpellCast(who, "bolster"))
            step.emit(ConditionGained(friend, "bolstered"))
        case "weaken":
            _weaken(step, who, pick_on(step, who, "dgrpg.weaken", victims, "strongest"))
        case _:
            return False
    return True


def _blast(step: Step, who: str, foes: list[str]) -> None:
    rule, left = dgrpg.settings(step).jinx, list(foes)
    step.emit(SpellCast(who, "blast"))
    for number in range(min(rule.blast_reach, len(foes))):
        step.part(number)
        left.remove(foe := pick_on(step, who, "dgrpg.blast_target", left))
        to = f"blast {name(step, foe)}"
        if passes(step, who, "clever", rule.spell_target, "spell", to, against=(foe, "deft")):
            pierce(step, foe, step.roll(rule.blast_damage, "dgrpg.blast", who), "the blast")


def _weaken(step: Step, who: str, foe: str) -> None:
    target, to = dgrpg.settings(step).jinx.spell_target, f"weaken {name(step, foe)}"
    step.emit(SpellCast(who, "weaken"))
    if passes(step, who, "clever", target, "spell", to, against=(foe, "gutsy")):
        step.emit(ConditionGained(foe, "weakened"))
