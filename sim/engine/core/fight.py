"""A fight under way, as a table wants to see it. No rule reads any of this."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.world import View

Result = Literal["won", "lost", "undecided"]
"""How a fight ended for those who are `ours`."""


class Fighter(NamedTuple):
    """`ours` is for the side that started it, or in a script for the party."""

    key: str
    name: str
    ours: bool
    is_up: bool
    health: int
    full: int | None
    armour: str = ""
    conditions: Sequence[str] = ()


class Fight(NamedTuple):
    """If it `has_turns`, the fighters are in their order. `health` and `armour` are the game's words."""

    fighters: Sequence[Fighter]
    health: str
    armour: str = ""
    has_turns: bool = True
    turn: str | None = None
    round: int | None = None


class OwnFights(NamedTuple):
    """How a system shows its fight, ends it at once, and says how the latest went."""

    under_way: Callable[[View], Fight | None]
    end: Callable[[Step, Result], bool]
    result: Callable[[View], Result | None]
