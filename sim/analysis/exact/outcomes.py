"""What the solver has found so far."""

from collections import defaultdict
from fractions import Fraction
from typing import TypeAlias

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.refusals import MeanRefusals
from forklore.sim.engine.core.numbers import Value
from forklore.sim.engine.core.world import World
from forklore.sim.engine.loading.rulebook import Rulebook

Chance: TypeAlias = Fraction | float


class Outcomes:
    """`tallies` has the chance of each value of each metric, within the chance `resolved`."""

    def __init__(self, remainder: float) -> None:
        self.tallies: dict[str, dict[Value, Chance]] = defaultdict(lambda: defaultdict(int))
        self.resolved: Chance = Fraction(0)
        self.failing: Chance = Fraction(0)
        self.failure: ForkloreError | None = None
        self.refusals = MeanRefusals()
        self._remainder = remainder

    def end_in(self, world: World, chance: Chance) -> None:
        try:
            measured = Rulebook.of(world).metrics.of(world, with_parts=True)
        except ForkloreError as error:
            self.fail(error, chance)
            return
        self.resolved += chance
        for name, value in measured.items():
            self.add(name, value, chance)

    def add(self, metric: str, value: Value | None, chance: Chance) -> None:
        if value is not None:
            self.tallies[metric][value] += chance

    def fail(self, error: ForkloreError, chance: Chance) -> None:
        """A rule that fails too seldom to matter only leaves that chance unresolved."""
        self.failing += chance
        self.failure = self.failure or error
        if self.failing >= self._remainder:
            raise error
