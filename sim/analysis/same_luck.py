"""Playing variants of a scenario on the same seeds, in memory that does not grow with the runs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from forklore.sim.analysis.batches.batch import Batch
from forklore.sim.analysis.batches.interpreted import Values
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.starting_point import StartingPoint, rates_of
from forklore.sim.analysis.groups import Totals
from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.intervals import ALPHA, Estimate
from forklore.sim.analysis.statistics.lots import Lots, PooledLots
from forklore.sim.analysis.statistics.tally import Tally, left_out


class Pairs:
    """One metric's runs from two starting points: each side's, and `b` less `a` seed by seed."""

    def __init__(self, metric: str, a: StartingPoint, b: StartingPoint) -> None:
        self._metric, self._starts = metric, (a, b)
        self.a, self.b, self.gaps = a.tally(metric), b.tally(metric), Tally(step=a.step_of(metric))
        is_pooled = metric in a.quotients and metric in b.quotients
        self.rates = rates_of(metric, (a, b)) if is_pooled else None

    def add(self, *tables: Values) -> None:
        sides = list(zip(self._starts, tables, strict=True))
        a, b = (start.column_in(values, self._metric) for start, values in sides)
        for tally, column in ((self.a, a), (self.b, b), (self.gaps, b - a)):
            tally.add(column)
        if self.rates:
            self.rates.add(*(start.parts_in(values, self._metric) for start, values in sides))

    def difference(self) -> Estimate | None:
        """Of the means, if both sides have one."""
        has_both = self.a.runs and self.b.runs
        return intervals.difference(self.a, self.b, self.gaps, ALPHA) if has_both else None


class Played(NamedTuple):
    """One variant. `a.lots.minus(b.lots, alpha)` is the paired difference in the chosen metric."""

    totals: Totals
    lots: Lots | PooledLots
    notes: list[str]


def play_in_turn(
    starts: Sequence[StartingPoint], metric: str, runs: int, options: BatchOptions
) -> Iterator[Played]:
    """Progress is counted in variants."""
    batch = Batch(starts[:1], options.quiet)
    for done, start in enumerate(starts):
        options.on_progress(done, len(starts))
        if done:
            batch.restart([start], options.seed)
        totals = Totals(start)
        tally = totals.tallies.get(metric, Tally())
        terms = start.quotients.get(metric)
        lots = PooledLots(runs, tally.step, terms) if terms else Lots(runs, tally)
        for chunk in batch.chunks(0, runs):
            totals.add(chunk.values[0], chunk.first)
            if metric in start.metrics:
                read = start.parts_in if terms else start.column_in
                lots.add(read(chunk.values[0], metric), chunk.first)
        shares = left_out({metric: tally.share} if tally.runs else {})
        yield Played(totals, lots, [*batch.notes(), *shares])


def spelled(changes: Mapping[str, object]) -> str:
    return ", ".join(
        "a strategy" if key == "strategy" else f"{key}={value}" for key, value in changes.items()
    )


def notes_on(changes: Mapping[str, object], notes: Iterable[str]) -> list[str]:
    """Notes about one variant, each saying which it is."""
    return [f"With {spelled(changes)}: {note}" if changes else note for note in notes]
