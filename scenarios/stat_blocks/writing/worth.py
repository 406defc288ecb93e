"""Roughly what a move is worth, in hit points. It only puts a creature's options in order."""

from forklore.scenarios.stat_blocks.creature import AREA, SMALL_AREA, Damage, Effect, Move, Routine
from forklore.scenarios.stat_blocks.prose.averages import average

_CAUGHT = {AREA: 3, SMALL_AREA: 2}
_DISABLING = {"asleep", "incapacitated", "paralyzed", "petrified", "stunned", "unconscious"}


def worth(routine: Routine) -> float:
    return sum(average(step.times) * _of_move(step.move) for step in routine)


def is_ranged(routine: Routine) -> bool:
    strikes = [step.move.strike for step in routine if step.move.strike]
    return bool(strikes) and all(strike.is_ranged for strike in strikes)


def only_hinders(routine: Routine) -> bool:
    """It does no damage, so it is worth most before the blows begin."""
    moves = [step.move for step in routine]
    parts = [part for move in moves for part in (*move.effects, move.strike) if part]
    return bool(parts) and not any(part.damage for part in parts)


def _of_move(move: Move) -> float:
    direct = move.worth + (_total(move.strike.damage) if move.strike else 0)
    direct += _of_move(move.follow_up) / 2 if move.follow_up else 0
    direct += max(map(worth, move.routines), default=0)
    return direct + _CAUGHT.get(move.targets, 1) * sum(map(_of_effect, move.effects))


def _of_effect(effect: Effect) -> float:
    hindrance = sum(10 if one.name in _DISABLING else 3 for one in effect.conditions)
    whole = _total(effect.damage) + hindrance + 3 * bool(effect.grapple) + 10 * len(effect.lines)
    return whole * (0.75 if effect.save and "half" not in effect.flags else 1)


def _total(damage: list[Damage]) -> float:
    return sum(average(part.dice) for part in damage)
