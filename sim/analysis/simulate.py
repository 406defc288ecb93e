"""Many campaigns, or many futures of a stored one."""

from collections.abc import Callable, Iterator, Mapping
from math import ceil, isnan
from typing import Any, Literal, Self, TypeAlias, Unpack

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from forklore.events.errors import ForkloreError
from forklore.events.storage.store import MAIN
from forklore.sim.analysis.batches.batch import Batch
from forklore.sim.analysis.batches.default_runs import RUNS, usual_runs
from forklore.sim.analysis.batches.options import BatchKeywords, BatchOptions
from forklore.sim.analysis.batches.starting_point import Source, StartingPoint
from forklore.sim.analysis.groups import Groups, Totals
from forklore.sim.analysis.jackpots.far_out import FarOut
from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.intervals import ALPHA, Estimate
from forklore.sim.analysis.statistics.rates import Pooled, Rates, if_quotient, if_unpooled
from forklore.sim.analysis.statistics.tally import Column, Tally, left_out
from forklore.sim.campaign.stored.timeline import Point
from forklore.sim.engine.chance import luck
from forklore.sim.engine.loading.measures.asked import NOTHING_ASKED, Asked, GroupValue
from forklore.sim.engine.loading.not_played import not_played
from forklore.sim.engine.loading.rulebook import Rulebook

_MOST_RUNS_FOR_PRECISION = 10_000_000
_RUNS_TO_MEET_IT = 16_000
"""Without `runs`, a search for precision gives up on a condition that none of so many has met."""
_SMALL_GROUP = 0.01
"""A rarer one is not waited for, since more runs keep on bringing new ones."""

GROUP = "(group)"

OnRun: TypeAlias = Callable[[int, Mapping[str, Any]], None]
"""Is told each run's seed and metrics, in the order of the runs. With `given`, only of those that
meet it; with `by`, its value comes last, as `GROUP`.
"""


@frozen(kw_only=True)
class Summary:
    """One metric over the `runs` in which it had a value. `ci` is the mean's 95% interval.

    `share` is those runs' part of those asked about, and `counts` says how many had each value. A quotient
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
    unpooled: bool = if_unpooled()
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
            unpooled=tally.is_rate and not rates,
            counts={_whole(value): count for value, count in sorted(tally.counts.items())},
        )


@frozen(kw_only=True)
class Share:
    """Some of the `runs`, their `share` with its 95% interval, and the first one's seed."""

    share: float
    ci: tuple[float, float]
    runs: int
    seed: int | None


@frozen(kw_only=True)
class Group(Share):
    """The runs that end with one `value`. Its share is of those that meet the condition."""

    value: GroupValue
    metrics: dict[str, Summary | None]


@frozen(kw_only=True)
class Simulation:
    """A metric that had a value in no run is None. `main_metric` is the one to look at first.

    `runs` were played. The metrics and `groups` are of the `given` ones.
    """

    runs: int
    seed: int
    metrics: dict[str, Summary | None]
    main_metric: str
    engine: Literal["compiled", "python"] = "python"
    notes: tuple[str, ...] = ()
    not_played: tuple[str, ...] = ()
    given: Share | None = field(default=None, metadata={"json": "if set"})
    groups: tuple[Group, ...] | None = field(default=None, metadata={"json": "if set"})


def simulate(
    source: Source,
    *,
    settings: Mapping[str, object] | None = None,
    branch: str = MAIN,
    at: Point = "end",
    precision: float | None = None,
    metric: str | None = None,
    given: str | None = None,
    by: str | None = None,
    on_run: OnRun | None = None,
    **keywords: Unpack[BatchKeywords],
) -> Simulation:
    """Summarise every metric over `runs`: by default 1,000, or more if they are quick to play.

    With `given`, only the runs at whose end that expression holds are counted. `by` groups them by
    the value that an expression ends with.

    With `precision`, go on until the interval of `metric` is no wider than that, in each group
    that has 1% of the runs too; `runs` is then the most to play.
    """
    options = BatchOptions.of(**keywords)
    start = StartingPoint.of(source, settings, branch, at)
    with options.workers:
        return simulated(start, options, precision, metric, Asked(given, by), on_run)


def simulated(
    start: StartingPoint,
    options: BatchOptions,
    precision: float | None = None,
    metric: str | None = None,
    asking: Asked = NOTHING_ASKED,
    on_run: OnRun | None = None,
) -> Simulation:
    """As `simulate`. Call it inside `with options.workers`."""
    given, by = asking.given, asking.by
    most = options.runs or (
        usual_runs([start], options.engine) if precision is None else _MOST_RUNS_FOR_PRECISION
    )
    if precision is not None and not precision > 0:
        raise ForkloreError(f"--precision must be above 0, not {precision}")
    watched = start.main_metric(metric)
    start = start.asking(asking)
    batch, groups = Batch([start], options), Groups(start)
    done, goal = 0, most if precision is None else min(most, RUNS)
    while done < goal:
        for chunk in batch.chunks(done, goal):
            met = groups.add(chunk.values[0], chunk.first)
            if on_run:
                for run_seed, values in _rows(*met, groups, batch):
                    on_run(run_seed, values)
        done = goal
        if precision and (groups.met.runs or options.runs or done < _RUNS_TO_MEET_IT):
            goal = min(most, _runs_wanted(groups, watched, precision, done))
        if done == goal:
            far_out = FarOut(start, batch.seed, groups.met.tallies, groups.met.rates)
            if precision and _is_widened_past(precision, groups.met, watched, far_out):
                goal = min(most, done * 4)
    asked = Rulebook.of(start.world).metrics.asked.values()
    notes = [*(said for one in asked for said in one.warnings), *start.notes, *batch.notes()]
    notes += far_out.notes
    if groups.met.runs:
        notes += left_out({name: tally.share for name, tally in groups.met.tallies.items()})
        notes += _too_wide(groups, watched, precision, done, far_out) if precision else ()
    else:
        notes.append(f"None of the {done:,} runs ends with {given}, so there are no figures.")
    found = (
        Group(
            value=value,
            metrics=_summaries(one, batch, far_out),
            **_share(one, groups.met.runs, batch),
        )
        for value, one in groups
    )
    return Simulation(
        runs=done,
        seed=batch.seed,
        metrics=_summaries(groups.met, batch, far_out),
        main_metric=watched,
        engine=batch.engine,
        notes=tuple(notes),
        not_played=not_played(start.world),
        given=None if given is None else Share(**_share(groups.met, done, batch)),
        groups=None if by is None else tuple(found),
    )


def _summaries(runs: Totals, batch: Batch, far_out: FarOut) -> dict[str, Summary | None]:
    return {
        name: far_out.widened(Summary._of(one, runs.rates.get(name), batch), name, one.runs)
        for name, one in runs.tallies.items()
    }


def _share(some: Totals, of: int, batch: Batch) -> dict[str, Any]:
    share, is_certain = some.runs / of, batch.starts[0].has_ended
    return {
        "share": share,
        "ci": (share, share) if is_certain else intervals.share(some.runs, of, ALPHA).ci,
        "runs": some.runs,
        "seed": None if some.first is None else batch.seed_of(some.first),
    }


def _whole(value: float) -> float:
    return int(value) if value.is_integer() else value


def _runs_wanted(groups: Groups, metric: str, precision: float, done: int) -> int:
    fewest = _SMALL_GROUP * groups.met.runs
    large = (one for _, one in groups if one.runs >= fewest and one.tallies[metric].runs)
    return max(_runs_for(one, metric, precision, done) for one in (groups.met, *large))


def _runs_for(runs: Totals, metric: str, precision: float, done: int) -> int:
    """How many runs in all should bring the interval down to this width. `done`, if it is there."""
    if not runs.tallies[metric].runs:
        return done * 4
    if (width := max(one.high - one.low for one in _averages(runs, metric).values())) <= precision:
        return done
    return ceil(done * min(16, 1.05 * min(4, width / precision) ** 2))


def _is_widened_past(precision: float, runs: Totals, metric: str, far_out: FarOut) -> bool:
    if not far_out.has(metric):
        return False
    averages, counted = _averages(runs, metric).items(), runs.tallies[metric].runs
    widened = (far_out.around(one, metric, stat, counted) for stat, one in averages)
    return any(one.high - one.low > precision for one in widened)


def _averages(runs: Totals, metric: str) -> dict[str, Estimate]:
    found = {"mean": intervals.mean(runs.tallies[metric], ALPHA)}
    if metric in runs.rates and (pooled := runs.rates[metric].estimate(ALPHA)):
        found["pooled"] = pooled
    return found


def _too_wide(
    groups: Groups, metric: str, precision: float, done: int, far_out: FarOut
) -> Iterator[str]:
    measured = (one for _, one in groups if one.tallies[metric].runs)
    is_widened = _is_widened_past(precision, groups.met, metric, far_out)
    if is_widened or _runs_wanted(groups, metric, precision, done) > done:
        yield f"The interval of {metric} was still wider than {precision} when the runs ran out."
    elif any(_runs_for(one, metric, precision, done) > done for one in measured):
        yield f"Groups with under 1% of the runs may have intervals wider than {precision}."


def _rows(
    values: Column, runs: NDArray[np.intp], groups: Groups, batch: Batch
) -> Iterator[tuple[int, dict[str, GroupValue]]]:
    start, seeds = batch.starts[0], luck.run_seed(batch.seed, runs.astype(np.uint64))
    for seed, row in zip(seeds.tolist(), values, strict=True):
        measured = (None if isnan(value) else _whole(value) for value in row.tolist())
        found: dict[str, GroupValue] = dict(zip(start.metrics, measured, strict=False))
        yield seed, found if start.asked.by is None else found | {GROUP: groups.value_in(row)}
