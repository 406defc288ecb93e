"""Every way in which a step can go, found by running the unchanged rules on each answer."""

from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import islice
from typing import Any, TypeAlias, TypeVar

from forklore.events.errors import ForkloreError
from forklore.sim.dice.exact.weights import TooManyOutcomes
from forklore.sim.engine.chance.answers import Answer
from forklore.sim.engine.chance.requests import Request
from forklore.sim.engine.core.step import Step
from forklore.sim.engine.core.world import View

T = TypeVar("T")

CERTAIN = Fraction(1)
_MOST_OUTCOMES = 200_000

# It stands for any answer, so that a step in which only dice were rolled still counts as one.
ENUMERATED = Answer(None, "enumerated", "seed")


Turn: TypeAlias = tuple[Any, Fraction, int]
"""An answer, and the chance and the leg of the path that takes it."""


class Paths:
    """Gives the answers of one path, and notes the paths that turn off it.

    A path's `chance` is counted from the start of its `leg`. Here the whole step is one leg.
    """

    def __init__(self, leg: int = 0) -> None:
        self.untried: list[tuple[tuple[Any, ...], Fraction, int]] = [((), CERTAIN, leg)]
        self.path: tuple[Any, ...] = ()
        self.chance = CERTAIN
        self.leg = leg
        self.asked: list[Request] = []

    def answer(self, step: Step, request: Request) -> Any:
        if len(self.asked) == len(self.path):
            turns = list(islice(self.turns(step, request), _MOST_OUTCOMES + 1))
            if len(turns) > _MOST_OUTCOMES:
                raise TooManyOutcomes(f"{request.purpose} can go too many ways to follow each")
            self.untried += [((*self.path, seen), chance, leg) for seen, chance, leg in turns]
            self.path, self.chance, self.leg = self.untried.pop()
        step.events.append(ENUMERATED)
        self.asked.append(request)
        return self.path[len(self.asked) - 1]

    def turns(self, step: Step, request: Request) -> Iterable[Turn]:
        chance, leg = self.chance, self.leg
        outcomes = request.outcomes()
        return (
            (seen, odds if chance is CERTAIN else chance * odds, leg) for seen, odds in outcomes
        )


def every_way(
    world: View,
    rule: Callable[[Step], T],
    on_failure: Callable[[ForkloreError, Fraction], None] | None = None,
    paths: Paths | None = None,
    new_step: Callable[[View, Paths], Step] = Step,
) -> Iterator[tuple[Step, T, Fraction]]:
    """Each way that `rule` can go: the step after it, what it returned, and the chance of that.

    A way on which it fails raises the error, unless `on_failure` is there to be told its chance.
    """
    paths = paths or Paths()
    while paths.untried:
        paths.path, paths.chance, paths.leg = paths.untried.pop()
        paths.asked = []
        step = new_step(world, paths)
        try:
            result = rule(step)
        except ForkloreError as error:
            if on_failure is None or isinstance(error, TooManyOutcomes):
                raise
            on_failure(error, paths.chance)
        else:
            yield step, result, paths.chance
