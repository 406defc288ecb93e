"""What the emitter gives kernel code. The bodies here only say what each does."""

from collections.abc import Callable
from typing import TypeVar

F = TypeVar("F", bound=Callable[..., object])

MISSING = -(2**63)

SLOTS: int
"""A constant: how many characters there is room for. Slot 0 is nobody."""

HAS_RULES = 0
"""A constant, which is 1 in a game with rules. What only an `if` on it holds is otherwise left out."""

HAS_KERNELS = 0
"""Likewise, in a game with a system that has a kernel."""
STATE: int
"""A constant: how many numbers the state has. They come first in memory."""

numbers: list[int]
"""Every number that the scenario has. They are data, so that changing one compiles nothing."""


def inline(function: F) -> F:
    """Its code is copied into each caller."""
    return function


def hand_over() -> None:
    """Give this run up, for the interpreter to play."""
    raise NotImplementedError


def unless_refused(value: int) -> int:
    """The function that it stands in returns at once if there is a `refusal`."""
    return value


def shift(bits: int, by: int) -> int:
    """To the right, with no sign."""
    return (bits % 2**64) >> by


def remainder(left: int, right: int) -> int:
    """Of numbers that are not negative."""
    return left % right


def quotient(left: int, right: int) -> int:
    """Rounded toward 0."""
    return int(left / right)


def restore(size: int) -> None:
    """Copy the array `initial`, which comes straight after the state, over it."""
    raise NotImplementedError


def play(unit: int, actor: int, target: int, depth: int, at_hand: int) -> int:
    """Call a unit, such as a script, by its number."""
    raise NotImplementedError
