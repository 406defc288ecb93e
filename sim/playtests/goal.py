"""What a playtest's players are after, and which choices are theirs."""

from math import nan

from attrs import frozen

from forklore.sim.analysis.batches.interpreted import Values
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.statistics.tally import Column
from forklore.sim.engine.core.world import World


@frozen
class Goal:
    """A score is the metric, turned round if lower is better. `choices` are purposes; by default, all.

    With no `who` it is every chooser's, but of several sides only if it `is_for_everyone`.
    """

    metric: str
    lower_is_better: bool = False
    who: str | None = None
    choices: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    is_for_everyone: bool = False

    @property
    def sign(self) -> int:
        return -1 if self.lower_is_better else 1

    def covers(self, purpose: str) -> bool:
        return not self.choices or purpose in self.choices

    def of(self, world: World) -> float:
        value = world.rules.measure(world).get(self.metric)
        return nan if value is None else self.sign * float(value)

    def column(self, start: StartingPoint, values: Values) -> Column:
        return self.sign * start.column_in(values, self.metric)
