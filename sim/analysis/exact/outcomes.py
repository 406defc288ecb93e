"""What the solver has found so far."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from fractions import Fraction
from typing import Self, TypeAlias

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.refusals import MeanRefusals
from forklore.sim.engine.core.facts import Value
from forklore.sim.engine.core.world import World
from forklore.sim.engine.loading.measures.asked import BY, GIVEN
from forklore.sim.engine.loading.rulebook import Rulebook

Chance: TypeAlias = Fraction | float
Tallies: TypeAlias = dict[str, dict[Value | None, Chance]]


class Outcomes:
    """`tallies` has the chance of each value of each metric, within the chance `resolved`.

    If anything is asked, `groups` has the same of the endings that meet `--given`, by their value of
    `--by`, with None for a metric that has no value.
    """

    def __init__(self, remainder: float) -> None:
        self.tallies: dict[str, dict[Value, Chance]] = defaultdict(lambda: defaultdict(int))
        self.groups: dict[Value | None, Tallies] = {}
        self.resolved: Chance = Fraction(0)
        self.failing: Chance = Fraction(0)
        self.failure: ForkloreError | None = None
        self.refusals = MeanRefusals()
        self._remainder = remainder

    @classmethod
    def within(cls, groups: Collection[Tallies]) -> Self:
        """These endings, as if there were no others."""
        part = cls(0)
        part.resolved = Fraction(1)
        for name in {name for group in groups for name in group}:
            # A chain follows each metric by itself, so their totals differ by what was not followed.
            total = sum(sum(group[name].values()) for group in groups)
            for value, chance in (one for group in groups for one in group[name].items()):
                part.add(name, value, chance / total, {})
        return part

    def end_in(self, world: World, chance: Chance) -> None:
        try:
            measured = Rulebook.of(world).metrics.of(world, with_parts=True)
        except ForkloreError as error:
            self.fail(error, chance)
            return
        self.resolved += chance
        asked = {name: measured[name] for name in (GIVEN, BY) if name in measured}
        for name, value in measured.items():
            self.add(name, value, chance, asked)

    def add(
        self, metric: str, value: Value | None, chance: Chance, asked: Mapping[str, Value | None]
    ) -> None:
        if value is not None:
            self.tallies[metric][value] += chance
        if asked and asked.get(GIVEN, True):
            if (group := asked.get(BY)) not in self.groups:
                self.groups[group] = defaultdict(lambda: defaultdict(int))
            self.groups[group][metric][value] += chance

    def fail(self, error: ForkloreError, chance: Chance) -> None:
        """A rule that fails too seldom to matter only leaves that chance unresolved."""
        self.failing += chance
        self.failure = self.failure or error
        if self.failing >= self._remainder:
            raise error
