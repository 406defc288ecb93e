"""How much work a solution may take."""

from typing import NoReturn

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.options import OnProgress

_STRIDES = 25
_TOLD_EVERY = 5000


class TooLarge(ForkloreError):
    """The exact solution is past its budget."""


class Budget:
    """It is counted in states: each event that the rules emit makes one, and other work is
    charged at what it costs beside that. No one piece of work may take more than a `stride`.

    `done` has the function of each action that was done in all that work.
    """

    def __init__(self, most: int, on_progress: OnProgress | None) -> None:
        self.most = most
        self.spent = 0
        self.done = set[object]()
        self.instead = "simulate"
        self.stride = min(most, max(most // _STRIDES, 20_000))
        self._limit = most
        self._on_progress = on_progress

    def begin_piece(self) -> None:
        self._limit = min(self.most, self.spent + self.stride)

    def spend(self, states: int) -> None:
        self.spent += states
        if self.spent > self._limit:
            self.give_up()
        if self._on_progress and self.spent % _TOLD_EVERY < states:
            self._on_progress(self.spent, self.most)

    def foresee(self, states: float) -> None:
        """Give up now, if this much more is to come."""
        if self.spent + states > self.most:
            self.give_up()

    def give_up(self) -> NoReturn:
        raise TooLarge(
            f"it can go too many ways to be solved within the budget of {self.most:,} states",
            hint=f"use `forklore {self.instead}`, or raise --budget",
        ) from None
