"""As is against changed, on the same luck."""

from collections.abc import Mapping
from typing import Self, Unpack

from attrs import field, frozen

from forklore.events.errors import ForkloreError
from forklore.events.storage.store import MAIN, Store
from forklore.sim.analysis.batches.batch import Batch
from forklore.sim.analysis.batches.default_runs import usual_runs
from forklore.sim.analysis.batches.options import BatchKeywords, BatchOptions
from forklore.sim.analysis.batches.starting_point import Source, StartingPoint
from forklore.sim.analysis.compare_branches import starting_points
from forklore.sim.analysis.jackpots.far_out import FarOut
from forklore.sim.analysis.same_luck import Pairs
from forklore.sim.analysis.statistics.intervals import ALPHA, Estimate
from forklore.sim.analysis.statistics.rates import Rates, if_quotient, if_unpooled
from forklore.sim.analysis.statistics.tally import left_out
from forklore.sim.campaign.stored.timeline import Point, Timeline
from forklore.sim.engine.loading.not_played import not_played
from forklore.sim.engine.loading.scenario import Scenario


@frozen(kw_only=True)
class Sides:
    """`delta` is b - a, with its 95% interval in `ci`. `variance_ratio` is how many times more
    runs independent seeds would need, or None where the paired difference never varied.
    """

    a: float
    b: float
    delta: float
    ci: tuple[float, float]
    variance_ratio: float | None


@frozen(kw_only=True)
class Contrast(Sides):
    """Of a metric's means, over the `shares` of each side's runs in which it had a value.

    A quotient has its `pooled` rates too.
    """

    shares: tuple[float, float] = (1.0, 1.0)
    pooled: Sides | None = if_quotient()
    unpooled: bool = if_unpooled()

    @classmethod
    def _of(cls, pairs: Pairs, gap: Estimate) -> Self:
        a, b, gaps, rates = pairs.a, pairs.b, pairs.gaps, pairs.rates
        return cls(
            a=a.mean,
            b=b.mean,
            delta=b.mean - a.mean,
            ci=gap.ci,
            variance_ratio=(a.sd**2 + b.sd**2) / gaps.sd**2 if gaps.runs and gaps.sd else None,
            shares=(a.share, b.share),
            pooled=_pooled(rates) if rates else None,
            unpooled=(a.is_rate or b.is_rate) and not rates,
        )


def _pooled(rates: Rates) -> Sides | None:
    a, b, gap = rates.estimate(ALPHA, 0), rates.estimate(ALPHA, 1), rates.difference(ALPHA)
    if not (a and b and gap):
        return None
    ratio = rates.variance_ratio()
    return Sides(a=a.value, b=b.value, delta=gap.value, ci=gap.ci, variance_ratio=ratio)


@frozen(kw_only=True)
class Comparison:
    """Of two branches, `missed` is the share of each one's futures, in a sample, that could not take
    all its later changes and answers.
    """

    runs: int
    seed: int
    metrics: dict[str, Contrast]
    notes: tuple[str, ...] = ()
    not_played: tuple[str, ...] = ()
    missed: tuple[float, float] | None = field(default=None, metadata={"json": "if set"})


def compare(
    source: Source,
    other: Source | None = None,
    *,
    change: Mapping[str, object] | None = None,
    branches: tuple[str, str] | None = None,
    settings: Mapping[str, object] | None = None,
    branch: str = MAIN,
    at: Point | None = None,
    **keywords: Unpack[BatchKeywords],
) -> Comparison:
    """Side a is `source`. Side b is `other`, or `source` again, with `change` applied.

    `settings` apply to both. Two `branches` of a campaign are compared from `at`, which by default
    is their ends or, if one has ended, just after they part. The futures of each take its own
    later settings and overrides.
    """
    options = BatchOptions.of(**keywords)
    if not (other or change or branches):
        raise ForkloreError(
            "there is nothing to compare with; give --change, --branches or a second scenario"
        )
    own_settings = [{**(settings or {})}, {**(settings or {}), **(change or {})}]
    if branches:
        if other or isinstance(source, Scenario):
            raise ForkloreError("--branches compares two branches of one stored campaign")
        with Store.open(source) as store:
            sides = [Timeline(store, store.history(name)) for name in branches]
            (a, b), notes, missed = starting_points(sides, at, own_settings)
    else:
        notes, missed, point = [], None, "end" if at is None else at
        a = StartingPoint.of(source, own_settings[0], branch, point)
        b = StartingPoint.of(other or source, own_settings[1], branch, point)
    runs = options.runs or usual_runs([a, b], options.engine)
    batch = Batch([a, b], options)
    shared = {name: Pairs(name, a, b) for name in a.metrics if name in b.metrics}
    with options.workers:
        for chunk in batch.chunks(0, runs):
            for pairs in shared.values():
                pairs.add(*chunk.values)
    metrics = {
        name: Contrast._of(pairs, gap)
        for name, pairs in shared.items()
        if (gap := pairs.difference())
    }
    notes += dict.fromkeys(a.notes + b.notes)
    for at, side in enumerate("ab"):
        notes += (f"In {side}, {note}" for note in batch.notes(at))
        shares = {name: one.shares[at] for name, one in metrics.items()}
        tallies = {name: (one.a, one.b)[at] for name, one in shared.items()}
        rates = {name: one.rates for name, one in shared.items() if one.rates}
        far_out = FarOut(batch.starts[at], batch.seed, tallies, rates, at)
        notes += (f"In {side}: {note}" for note in (*left_out(shares), *far_out.notes))
        sign = 1 if side == "b" else -1
        metrics = {name: far_out.widened(one, name, runs, sign) for name, one in metrics.items()}
    if lone := [name for name in dict.fromkeys(a.metrics + b.metrics) if name not in metrics]:
        notes.append(f"Left out, as one side has no value: {', '.join(lone)}.")
    return Comparison(
        runs=runs,
        seed=batch.seed,
        metrics=metrics,
        notes=tuple(notes),
        not_played=not_played(a.world, b.world),
        missed=missed,
    )
