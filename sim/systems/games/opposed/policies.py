"""How fighters spend their maneuvers, when nobody chooses for them.

All-out spends every one on its own turn. Guarded keeps some back to Block or Dodge. A
counter-puncher attacks once, and keeps the rest to Counter and Strike.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from forklore.sim.systems.games.opposed.settings import Defence, Policy


class Situation(NamedTuple):
    """What a fighter sees on its turn. `pressed` is an archer that can get out of a melee."""

    left: int
    spent: int
    has_attacked: bool
    can_attack: bool
    can_move: bool
    pressed: bool


def maneuver(policy: Policy, guard: int, now: Situation) -> str:
    """Attack, move or hold. Every policy spends at least one maneuver, so that fights go on."""
    if policy == "guarded":
        spare = now.left - guard
        if now.spent and spare <= 0:
            return "hold"
        if now.pressed and spare > 1:
            return "move"
    if policy == "counter-puncher" and now.has_attacked:
        return "hold"
    return "attack" if now.can_attack else "move" if now.can_move else "hold"


def destination(options: list[int], here: int, foes: list[int], reach: int) -> int:
    """The space that keeps the nearest foe in range, and as far off as can be.

    If there is none, the one that comes closest. Of equals, the shortest way.
    """

    def badness(space: int) -> tuple[int, int, int]:
        gap = min(abs(space - foe) for foe in foes)
        return max(0, gap - reach), -gap, abs(space - here)

    return min(options, key=badness)


def defence(policy: Policy, options: list[Defence], mean: Callable[[Defence], Fraction]) -> Defence:
    """`mean` gives the mean total of a defence."""
    if policy == "counter-puncher" and "counter" in options:
        return "counter"
    return "block" if "block" in options and mean("block") >= mean("dodge") else "dodge"


def strikes(policy: Policy, guard: int, left: int) -> bool:
    return policy != "guarded" or left > guard
