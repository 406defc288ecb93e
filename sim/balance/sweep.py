"""A grid of settings, played on the same luck or solved, which does best, and which matter most."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from statistics import fmean
from typing import Any, NamedTuple, TypeAlias, Unpack

from attrs import evolve, field, frozen

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.default_runs import usual_runs
from forklore.sim.analysis.batches.options import BatchKeywords, BatchOptions
from forklore.sim.analysis.batches.starting_point import StartingPoint, batch_seed
from forklore.sim.analysis.exact.solve import Solution, require_done, solved
from forklore.sim.analysis.jackpots.far_out import FarOut
from forklore.sim.analysis.same_luck import Played, notes_on, play_in_turn, spelled
from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.intervals import ALPHA, Estimate
from forklore.sim.analysis.statistics.lots import Lots, PooledLots
from forklore.sim.analysis.statistics.rates import Pooled, if_quotient, if_unpooled
from forklore.sim.balance.check.findings import error_of
from forklore.sim.balance.ranks import SolvedMean, standings
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.loading.not_played import as_notes, not_played, other_notes
from forklore.sim.engine.loading.scenario import Scenario, rules_of, variant_of

_EXAMPLE = "for example, --vary trackers.plan.sides=6,8,12"
MAX_POINTS = 1000
VARIANT = "variant"
"""Is varied like a setting. Its values name `[variants.NAME]` tables."""

Vary: TypeAlias = Mapping[str, Sequence[object]]
"""The values to try for each setting, by its dotted path."""


@frozen(kw_only=True)
class Figure:
    """If it `is_constant`, every run had the same value, and `ci` is a guess at what else could be."""

    mean: float
    ci: tuple[float, float]
    pooled: Pooled | None = if_quotient()
    unpooled: bool = if_unpooled()
    is_constant: bool = field(default=False, metadata={"json": False})

    @property
    def leading(self) -> "Figure | Pooled":
        """What a sweep shows, and ranks by."""
        return self.pooled or self


@frozen(kw_only=True)
class SweepPoint:
    """`rank` is 1 for the best, and None where the sweep's metric had no value. Each point is held
    against the best and the one just above it: `close_to` has those ranks that it is not clearly
    behind.
    """

    settings: dict[str, Any]
    metrics: dict[str, Figure]
    rank: int | None = None
    close_to: tuple[int, ...] = ()


@frozen(kw_only=True)
class Sweep:
    """`effects` ranks the settings by how far each moves `metric`, on average over the others.

    `runs` is 0 when the points were solved exactly.
    """

    metric: str
    runs: int
    points: tuple[SweepPoint, ...]
    effects: dict[str, float]
    notes: tuple[str, ...] = ()
    not_played: tuple[str, ...] = ()
    lower_is_better: bool = False


class _Variant(NamedTuple):
    settings: dict[str, Any]
    scenario: Scenario


class _Measured(NamedTuple):
    figures: dict[str, Figure]
    lots: Lots | PooledLots | SolvedMean
    notes: Sequence[str]
    far_out: FarOut | None = None


def sweep(
    scenario: Scenario,
    vary: Vary,
    *,
    metric: str | None = None,
    lower_is_better: bool = False,
    exact: bool = False,
    **keywords: Unpack[BatchKeywords],
) -> Sweep:
    """Measure every combination of the values. One that is no valid scenario is left out, and noted.

    If `vary` is empty, it measures the scenario's `[variants.NAME]` tables. To pick among
    them, or to cross them with settings, vary "variant".
    """
    options = BatchOptions.of(**keywords)
    if not vary and (names := list(rules_of(scenario).top_level.variants)):
        vary = {VARIANT: names}
    if not vary:
        raise ForkloreError(
            "name a setting and its values, or give the scenario [variants.NAME] tables",
            hint=_EXAMPLE,
        )
    if (size := combinations_in(vary)) > MAX_POINTS:
        raise ForkloreError(
            f"that is {size:,} combinations, and the limit is {MAX_POINTS:,}",
            hint="try `forklore tune`",
        )
    valid, notes = _valid(scenario, vary)
    starts = [StartingPoint.of(one.scenario) for one in valid]
    metric = next((one for one in starts if metric in one.metrics), starts[0]).main_metric(metric)
    runs = 0 if exact else options.runs or usual_runs(starts, options.engine)
    with options.workers:
        if exact:
            measured = [_from_solution(one, metric) for one in _solved(valid, options)]
        else:
            played = zip(starts, play_in_turn(starts, metric, runs, options), strict=True)
            measured = [_from_runs(*one, batch_seed(scenario, options.seed)) for one in played]
    points = []
    for (settings, _), (figures, _, remarks, _) in zip(valid, measured, strict=True):
        points.append(SweepPoint(settings=settings, metrics=figures))
        lacking = [f"{metric} has no value, so it is not ranked."] * (metric not in figures)
        notes += notes_on(settings, [*other_notes(remarks), *lacking])
    lots = {at: one.lots for at, one in enumerate(measured)}
    means = {
        at: one.metrics[metric].leading.mean
        for at, one in enumerate(points)
        if metric in one.metrics
    }

    def widen(gap: Estimate, at: int, sign: int, alpha: float) -> Estimate:
        far_out = measured[at].far_out
        stat = "pooled" if points[at].metrics[metric].pooled else "mean"
        return far_out.around(gap, metric, stat, runs, sign, alpha) if far_out else gap

    for at, (rank, close_to) in standings(means, lots, lower_is_better, widen).items():
        points[at] = evolve(points[at], rank=rank, close_to=close_to)
    effects = {key: _effect(key, metric, points) for key in vary}
    ranked = dict(sorted(effects.items(), key=lambda item: -item[1]))
    left_out = not_played(*(start.world for start in starts))
    return Sweep(
        metric=metric,
        runs=runs,
        points=tuple(points),
        effects=ranked,
        notes=(*notes, *as_notes(left_out)),
        not_played=left_out,
        lower_is_better=lower_is_better,
    )


def combinations_in(vary: Vary) -> int:
    if not vary or not all(vary.values()):
        raise ForkloreError("name a setting and its values", hint=_EXAMPLE)
    for key, values in vary.items():
        if isinstance(values, str):
            raise ForkloreError(f"the values to try for {key} must be a list, not '{values}'")
    return prod(map(len, vary.values()))


def _valid(scenario: Scenario, vary: Vary) -> tuple[list[_Variant], list[str]]:
    """The combinations that are valid scenarios, and a note on each of the others."""
    valid, refused = [], []
    for values in product(*vary.values()):
        settings = dict(zip(vary, values, strict=True))
        try:
            valid.append(_Variant(settings, _changed(scenario, settings)))
        except InvalidScenario as error:
            refused.append((settings, error))
    for settings, refusal in refused:
        # A value that fits no combination is a slip, not a corner of the grid.
        if any(all(kept[key] != value for kept, _ in valid) for key, value in settings.items()):
            raise refusal
    return valid, [f"Left out {spelled(one)}: {error.problems[0]}." for one, error in refused]


def _changed(scenario: Scenario, settings: Mapping[str, object]) -> Scenario:
    """Settings that are varied are laid over the variant's."""
    if VARIANT not in settings:
        return scenario.changed(settings)
    others = {key: value for key, value in settings.items() if key != VARIANT}
    return variant_of(scenario, str(settings[VARIANT]), others)


def _solved(variants: list[_Variant], options: BatchOptions) -> list[Solution]:
    solutions: list[Solution] = []
    for _, scenario in variants:
        options.on_progress(len(solutions), len(variants))
        solutions.append(solved(scenario))
    require_done(solutions)
    return solutions


def _from_solution(solution: Solution, metric: str) -> _Measured:
    figures = {
        name: Figure(
            mean=float(one.mean),
            ci=(float(one.mean),) * 2,
            pooled=one.pooled,
            unpooled=one.unpooled,
        )
        for name, one in solution.metrics.items()
        if one
    }
    mean = figures[metric].leading.mean if metric in figures else 0
    return _Measured(figures, SolvedMean(mean, error_of(solution, metric)), solution.notes)


def _from_runs(start: StartingPoint, played: Played, seed: int) -> _Measured:
    tallies, rates = played.totals.tallies, played.totals.rates
    figures, far_out = {}, FarOut(start, seed, tallies, rates)
    for name, tally in tallies.items():
        if tally.runs:
            mean = intervals.mean(tally, ALPHA)
            pooled = rates[name].pooled() if name in rates else None
            figure = Figure(
                mean=mean.value,
                ci=mean.ci,
                pooled=pooled,
                unpooled=tally.is_rate and name not in rates,
                is_constant=tally.is_constant,
            )
            figures[name] = far_out.widened(figure, name, tally.runs)
    return _Measured(figures, played.lots, [*played.notes, *far_out.notes], far_out)


def _effect(key: str, metric: str, points: list[SweepPoint]) -> float:
    """The range of the metric along this setting, averaged over where the others stand."""
    lines: dict[str, list[float]] = defaultdict(list)
    for point in points:
        if metric in point.metrics:
            lines[repr({**point.settings, key: None})].append(point.metrics[metric].leading.mean)
    return fmean([max(line) - min(line) for line in lines.values() if len(line) > 1] or [0.0])
