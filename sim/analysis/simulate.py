"""Many campaigns, or many futures of a stored one."""

from collections.abc import Callable, Iterator, Mapping
from math import ceil, isnan
from typing import Literal, Self, TypeAlias, Unpack

import numpy as np
from attrs import field, frozen

from forklore.events.errors import ForkloreError
from forklore.events.storage.store import MAIN
from forklore.sim.analysis.batches.batch import Batch, Chunk
from forklore.sim.analysis.batches.default_runs import RUNS, usual_runs
from forklore.sim.analysis.batches.options import BatchKeywords, BatchOptions
from forklore.sim.analysis.batches.starting_point import Source, StartingPoint
from forklore.sim.analysis.same_luck import Totals
from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.intervals import ALPHA, Estimate
from forklore.sim.analysis.statistics.rates import Pooled, Rates, if_quotient
from forklore.sim.analysis.statistics.tally import Tally, left_out
from forklore.sim.campaign.results import MetricValues
from forklore.sim.campaign.stored.timeline import Point
from forklore.sim.engine.chance import luck

_MOST_RUNS_FOR_PRECISION = 10_000_000

OnRun: TypeAlias = Callable[[int, MetricValues], None]
"""Is told each run's seed and metrics, in the order of the runs."""


@frozen(kw_only=True)
class Summary:
    """One metric over the `runs` in which it had a value. `ci` is the mean's 95% interval.

    `share` is those runs' part of the batch, and `counts` says how many had each value. A quotient
    is also `pooled` over all the runs.
    """

    mean: float
    ci: tuple[float, float]
    sd: float
    min: float
    p5: float
    p50: float
    p95: float
    max: float
    min_seed: int
    max_seed: int
    runs: int
    share: float = 1.0
    pooled: Pooled | None = if_quotient()
    counts: dict[float, int] = field(repr=False, metadata={"json": False})

    @classmethod
    def _of(cls, tally: Tally, rates: Rates | None, batch: Batch) -> Self | None:
        if not (tally.lowest and tally.highest):
            return None
        is_certain = batch.starts[0].has_ended
        mean = Estimate.certain(tally.mean) if is_certain else intervals.mean(tally, ALPHA)
        return cls(
            mean=mean.value,
            ci=mean.ci,
            sd=tally.sd,
            min=_whole(tally.lowest[0]),
            p5=_whole(tally.percentile(5)),
            p50=_whole(tally.percentile(50)),
            p95=_whole(tally.percentile(95)),
            max=_whole(tally.highest[0]),
            min_seed=batch.seed_of(tally.lowest[1]),
            max_seed=batch.seed_of(tally.highest[1]),
            runs=tally.runs,
            share=tally.share,
            pooled=rates.pooled(is_certain) if rates else None,
            counts={_whole(value): count for value, count in sorted(tally.counts.items())},
        )


@frozen(kw_only=True)
class Simulation:
    """A metric that had a value in no run is None. `main_metric` is the one to look at first."""

    runs: int
    seed: int
    metrics: dict[str, Summary | None]
    main_metric: str
    engine: Literal["compiled", "python"] = "python"
    notes: tuple[str, ...] = ()


def simulate(
    source: Source,
    *,
    settings: Mapping[str, object] | None = None,
    branch: str = MAIN,
    at: Point = "end",
    precision: float | None = None,
    metric: str | None = None,
    on_run: OnRun | None = None,
    **keywords: Unpack[BatchKeywords],
) -> Simulation:
    """Summarise every metric over `runs`: by default 1,000, or more if they are quick to play.

    With `precision`, go on until the interval of `metric` is no wider than that; `runs` is then
    the most to play.
    """
    options = BatchOptions.of(**keywords)
    start = StartingPoint.of(source, settings, branch, at)
    most = options.runs or (
        usual_runs([start], options.engine) if precision is None else _MOST_RUNS_FOR_PRECISION
    )
    if precision is not None and not precision > 0:
        raise ForkloreError(f"--precision must be above 0, not {precision}")
    watched = start.main_metric(metric)
    batch, totals = Batch([start], options), Totals(start)
    [tallies], rates = totals.tallies, totals.rates
    done, goal = 0, most if precision is None else min(most, RUNS)
    with options.workers:
        while done < goal:
            for chunk in batch.chunks(done, goal):
                totals.add(chunk)
                if on_run:
                    for run_seed, values in _rows(chunk, batch):
                        on_run(run_seed, values)
            done = goal
            if precision is not None:
                goal = min(most, _runs_for(tallies[watched], rates.get(watched), precision, done))
    notes = [*start.notes, *batch.notes()]
    notes += left_out({name: tally.share for name, tally in tallies.items()})
    if precision and _runs_for(tallies[watched], rates.get(watched), precision, done) > done:
        notes.append(
            f"The interval of {watched} was still wider than {precision} when the runs ran out."
        )
    metrics = {name: Summary._of(tally, rates.get(name), batch) for name, tally in tallies.items()}
    return Simulation(
        runs=done,
        seed=batch.seed,
        metrics=metrics,
        main_metric=watched,
        engine=batch.engine,
        notes=tuple(notes),
    )


def _whole(value: float) -> float:
    return int(value) if value.is_integer() else value


def _runs_for(tally: Tally, rates: Rates | None, precision: float, done: int) -> int:
    """How many runs in all should bring the interval down to this width. `done`, if it is there."""
    if not tally.runs:
        return done * 4
    estimates = [intervals.mean(tally, ALPHA), rates.estimate(ALPHA) if rates else None]
    if (width := max(one.high - one.low for one in estimates if one)) <= precision:
        return done
    return ceil(done * min(16, 1.05 * min(4, width / precision) ** 2))


def _rows(chunk: Chunk, batch: Batch) -> Iterator[tuple[int, MetricValues]]:
    names = batch.starts[0].metrics
    runs = np.arange(chunk.first, chunk.first + len(chunk.values[0]), dtype=np.uint64)
    for seed, row in zip(luck.run_seed(batch.seed, runs).tolist(), chunk.values[0], strict=True):
        values = (None if isnan(value) else _whole(value) for value in row.tolist())
        yield seed, dict(zip(names, values, strict=False))
