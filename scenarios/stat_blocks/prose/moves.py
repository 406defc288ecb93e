"""Every clause of a move, gathered. Those here are the few that help the creature or its allies."""

from re import Match

from forklore.scenarios.stat_blocks.prose import aims, effects, holds
from forklore.scenarios.stat_blocks.prose.averages import average
from forklore.scenarios.stat_blocks.prose.clauses import Reading, clause, read, require
from forklore.scenarios.stat_blocks.prose.wording import spaced

__all__ = ["aims", "effects", "holds", "read"]


@clause(r"self regains {dice:dice} hp")
def _heals_itself(reading: Reading, found: Match[str]) -> None:
    move = reading.move
    require(move.is_idle and not move.targets)
    move.needs.append("2 * actor.hp <= actor.max_hp")
    move.lines.append(f"heal(target = actor, amount = {spaced(found['dice'])})")
    move.worth = average(found["dice"])


@clause(
    r"self turns invisible until it attacks(?: or (?:casts a spell|uses (?:its )?\w+))* or until its "
    r"concentration ends "
    r"\(as though concentrating on a spell\)"
)
def _vanishes(reading: Reading, found: Match[str]) -> None:
    move = reading.move
    require(move.is_idle and not move.targets)
    move.needs.append("not actor.hidden")
    move.lines.append('gain_condition(condition = "hidden")')
