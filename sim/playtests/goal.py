"""What a playtest's players are after, and which choices are theirs."""

from math import nan

import numpy as np
from attrs import frozen

from forklore.sim.analysis.batches.interpreted import Values, row_of
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.statistics.tally import Column
from forklore.sim.engine.core.world import World


@frozen
class Goal:
    """A score is the metric, turned round if lower is better. `choices` are purposes; by default, all.

    With no `who` it is every chooser's, but of several sides only if it `is_for_everyone`.

    If it `is_pooled`, a run scores by how far it pulls the pooled rate: by its top, less what its
    bottom would give at the usual rate. `usual` has the mean top and bottom of each term.
    """

    metric: str
    lower_is_better: bool = False
    who: str | None = None
    choices: tuple[str, ...] = ()
    hidden: tuple[str, ...] = ()
    is_for_everyone: bool = False
    is_pooled: bool = False
    usual: tuple[float, ...] = ()

    @property
    def sign(self) -> int:
        return -1 if self.lower_is_better else 1

    def covers(self, purpose: str) -> bool:
        return not self.choices or purpose in self.choices

    def usual_in(self, start: StartingPoint, values: Values) -> tuple[float, ...]:
        return tuple(np.nan_to_num(start.parts_in(values, self.metric)).mean(axis=0).tolist())

    def of(self, start: StartingPoint, world: World) -> float:
        return float(self.column(start, np.array([row_of(world, start.columns)], float))[0])

    def column(self, start: StartingPoint, values: Values) -> Column:
        """With no usual runs, they are held against themselves, and their mean is their rate."""
        if not self.is_pooled:
            return self.sign * start.column_in(values, self.metric)
        usual = np.array(self.usual or self.usual_in(start, values))
        parts, bottom = np.nan_to_num(start.parts_in(values, self.metric)), usual[1::2]
        if not bottom.all():
            return np.full(len(values), nan)
        rate = usual[::2] / bottom
        scores: Column = (rate + (parts[:, ::2] - rate * parts[:, 1::2]) / bottom).sum(axis=1)
        return self.sign * scores
