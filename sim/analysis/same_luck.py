"""Playing variants of a scenario on the same seeds, in memory that does not grow with the runs."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from forklore.sim.analysis.batches.batch import Batch, Chunk
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.starting_point import StartingPoint, rates_of
from forklore.sim.analysis.statistics.lots import Lots, PooledLots
from forklore.sim.analysis.statistics.tally import Tally, left_out


class Totals:
    """Of a batch's runs so far: `tallies` for each starting point, and the quotients that all have."""

    def __init__(self, *starts: StartingPoint) -> None:
        self._starts = starts
        self.tallies = [{name: start.tally(name) for name in start.metrics} for start in starts]
        shared = (name for name in starts[0].quotients if all(name in s.quotients for s in starts))
        self.rates = {name: rates_of(name, starts) for name in shared}

    def add(self, chunk: Chunk) -> None:
        for tallies, values in zip(self.tallies, chunk.values, strict=True):
            for tally, column in zip(tallies.values(), values.T, strict=False):
                tally.add(column, chunk.first)
        sides = list(zip(self._starts, chunk.values, strict=True))
        for name, rates in self.rates.items():
            rates.add(*(start.parts_in(values, name) for start, values in sides))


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
        tally = totals.tallies[0].get(metric, Tally())
        terms = start.quotients.get(metric)
        lots = PooledLots(runs, tally.step, terms) if terms else Lots(runs, tally)
        for chunk in batch.chunks(0, runs):
            totals.add(chunk)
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
