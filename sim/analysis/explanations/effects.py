"""What each of many small variants does to a game, on the same luck.

Every variant is played a little, and those whose rank is in doubt are played more. The intervals
hold all at once, for every variant and every look. docs/background/statistics.md has the method.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from math import ceil
from typing import NamedTuple, TypeAlias

import numpy as np

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.batch import Batch
from forklore.sim.analysis.batches.default_runs import SPEED_UP, compiled_cost, typical_length
from forklore.sim.analysis.batches.engines import disagreement, measure_compiled, why_not_compiled
from forklore.sim.analysis.batches.interpreted import Values, measure_runs
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.starting_point import StartingPoint, rates_of
from forklore.sim.analysis.batches.workers.workers import Pending, Workers, collect
from forklore.sim.analysis.jackpots.far_out import FarOut
from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.intervals import ALPHA, Estimate
from forklore.sim.analysis.statistics.limits import yes_or_no
from forklore.sim.analysis.statistics.rates import Rates
from forklore.sim.analysis.statistics.tally import Column, Tally

_GROWTH, _FIRST_LOOK = 4, 100
_FEW, _ONE_IN = 12, 8
"""So many variants can go on to the second look, or one in so many if that is more."""

_PRECISION = 0.1
"""A size is known once its interval reaches no further than this share of it."""

_BLOCK = 20_000
"""The runs that are in memory at once."""

_AVERAGES = ("mean", "pooled")
_PROBES = 2
_SECONDS_WORTH_SHARING = 3.0

# In compiled events, of which some twenty million are played in a second.
_QUICK, _PATIENT, _INTERPRETED = 25_000_000, 100_000_000, 500_000_000
_MANY_RUNS = (100_000, 50_000, 20_000, 10_000, 5000)
_FEW_RUNS = (2000, 1000, 500, 200, 100, 50, 20)

Variant: TypeAlias = StartingPoint | Callable[[], StartingPoint]
"""One that is yet to be made is made by a worker, so it must be fit to be sent there."""


class Figure(NamedTuple):
    """`stat` is as a band has it."""

    metric: str
    stat: str = "mean"


class Effect(NamedTuple):
    """For each figure that both have, the variant's less the game's own, over so many `runs`.

    `fault` says why a variant could not be played, and then it has no `deltas`.
    """

    deltas: dict[Figure, Estimate]
    runs: int
    cut_short: int = 0
    fault: str | None = None


class Effects(NamedTuple):
    """`each` is in the order of the variants."""

    each: list[Effect]
    notes: list[str]


def effects_of(
    variants: Sequence[Variant],
    base: StartingPoint,
    figures: Sequence[Figure],
    runs: int,
    options: BatchOptions,
) -> Effects:
    """No variant is played more than `runs` times. Call it inside `with options.workers`."""
    looks = _looks(len(variants), runs)
    alpha = ALPHA / max(1, len(variants) * len(figures) * len(looks))
    batch = Batch([base], options.quiet)
    trials = playing = [_Trial(variant, base, figures) for variant in variants]
    tallies = {metric: base.tally(metric) for metric, stat in figures if stat in _AVERAGES}
    rates = {one: rates_of(one, [base]) for one in base.quotients if (one, "pooled") in figures}
    played, done, work = 0, 0, runs_in_all(len(variants), runs)
    for size, room in looks:
        playing = _most_in_doubt(playing, trials, room) if played else playing
        for first in range(played, size if playing else 0, _BLOCK):
            last = min(size, first + _BLOCK)
            own = np.concatenate([chunk.values[0] for chunk in batch.chunks(first, last)])
            for metric, tally in tallies.items():
                tally.add(base.column_in(own, metric))
            for metric, rate in rates.items():
                rate.add(base.parts_in(own, metric))
            job = _Job(
                seed=batch.seed,
                first=first,
                last=last,
                may_compile=batch.engine == "compiled",
                is_checked=size == runs and first == played,
                must_end=not first and bool(base.column_in(own, "finished")[:_PROBES].all()),
            )
            for trial, part, result in _play_all(playing, job, options.workers):
                trial.add(own[part.first - first : part.last - first], result)
                options.on_progress(done := done + part.last - part.first, work)
        for trial in playing:
            trial.look(alpha)
        played = size
    options.on_progress(work, work)
    faults = (note for trial in trials for note in trial.notes)
    far_out = FarOut(base, batch.seed, tallies, rates)
    each = [_widened(trial.effect, far_out, alpha) for trial in trials]
    return Effects(each, [*batch.notes(), *faults])


def _widened(effect: Effect, far_out: FarOut, alpha: float) -> Effect:
    """A jackpot that the game's own runs have not met may lie on either side of a change."""
    deltas = dict(effect.deltas)
    for figure, sign in product(deltas, (1, -1)):
        if figure.stat in _AVERAGES:
            deltas[figure] = far_out.around(deltas[figure], *figure, effect.runs, sign, alpha)
    return effect._replace(deltas=deltas)


def affordable_runs(base: StartingPoint, variants: int, engine: str) -> int | None:
    """What a second or so pays for, or if that is few, what a longer wait does. None if even that
    is too few to show anything.
    """
    compiled = compiled_cost(base, engine)
    cost = compiled or SPEED_UP * typical_length(base, _PROBES)
    for choices, budget in (
        (_MANY_RUNS, _QUICK),
        (_FEW_RUNS, _PATIENT if compiled else _INTERPRETED),
    ):
        for runs in choices:
            if (runs + runs_in_all(variants, runs)) * cost <= budget:
                return runs
    return None


def runs_in_all(variants: int, runs: int) -> int:
    """The most that so many variants take together."""
    looks = _looks(variants, runs)
    before = [0, *(size for size, _ in looks)]
    return sum((size - had) * room for (size, room), had in zip(looks, before, strict=False))


def _looks(variants: int, runs: int) -> list[tuple[int, int]]:
    """The runs after which to look, and how many variants may be played that far."""
    if variants <= _FEW or runs // _GROWTH < _FIRST_LOOK:
        return [(runs, variants)]
    return [(runs // _GROWTH, variants), (runs, max(_FEW, ceil(variants / _ONE_IN)))]


class _Job(NamedTuple):
    """If it `is_checked`, the interpreter repeats a compiled run. That costs as much as hundreds
    of them, so it waits for a variant's last look.
    """

    seed: int
    first: int
    last: int
    may_compile: bool
    is_checked: bool
    must_end: bool


class _Played(NamedTuple):
    start: StartingPoint
    values: Values
    note: str | None


class _Pairs:
    """One figure's runs, in the game as it is and in a variant."""

    def __init__(self, figure: Figure, base: StartingPoint) -> None:
        self._figure, step = figure, base.step_of(figure.metric)
        is_rate = figure.metric in base.steps
        self._own, self._varied = (Tally(step=step, is_rate=is_rate) for _ in range(2))
        self._paired = Tally(step=step)
        if figure.metric in yes_or_no(base.world):  # a variant may have moved any other limit
            self._own.limits = self._varied.limits = 0, 1
        self._rates = Rates(step=step)

    def add(self, own: Column, varied: Column) -> None:
        if self._figure.stat == "pooled":
            self._rates.add(own, varied)
        else:
            self._own.add(own)
            self._varied.add(varied)
            self._paired.add(varied - own)

    def difference(self, alpha: float) -> Estimate | None:
        stat = self._figure.stat
        if stat == "pooled":
            return self._rates.difference(alpha)
        if not (self._own.runs and self._varied.runs):
            return None
        if stat == "mean":
            return intervals.difference(self._own, self._varied, self._paired, alpha)
        own, varied = (intervals.statistic(t, stat, alpha / 2) for t in (self._own, self._varied))
        return varied.minus(own)


class _Trial:
    """One variant, and what its runs have shown so far."""

    def __init__(self, variant: Variant, base: StartingPoint, figures: Sequence[Figure]) -> None:
        self.variant = variant
        self.effect = Effect({}, 0)
        self.notes: list[str] = []
        self._base = base
        self._pairs = {figure: _Pairs(figure, base) for figure in figures}

    def add(self, own: Values, played: _Played | str) -> None:
        if isinstance(played, str) or self.effect.fault:
            self.effect, self._pairs = Effect({}, 0, fault=self.effect.fault or str(played)), {}
            return
        self.variant = start = played.start
        self.notes += filter(None, [played.note])
        for (metric, stat), pairs in list(self._pairs.items()):
            is_pooled = stat == "pooled"
            read = StartingPoint.parts_in if is_pooled else StartingPoint.column_in
            if metric in (start.quotients if is_pooled else start.metrics):
                pairs.add(read(self._base, own, metric), read(start, played.values, metric))
            else:
                del self._pairs[Figure(metric, stat)]
        cut_short = int((start.column_in(played.values, "finished") == 0).sum())
        self.effect = Effect({}, self.effect.runs + len(own), self.effect.cut_short + cut_short)

    def look(self, alpha: float) -> None:
        found = ((figure, pairs.difference(alpha)) for figure, pairs in self._pairs.items())
        self.effect = self.effect._replace(deltas={figure: one for figure, one in found if one})


def _most_in_doubt(playing: list[_Trial], every: list[_Trial], room: int) -> list[_Trial]:
    """Of those whose size or rank is not yet known, the ones that could be nearest the top."""
    places: dict[_Trial, int] = {}
    for figure in {figure for trial in playing for figure in trial.effect.deltas}:
        found = {one: one.effect.deltas[figure] for one in every if figure in one.effect.deltas}
        sizes = {one: _sizes(delta) for one, delta in found.items()}
        for trial in found.keys() & playing:
            least, most = sizes[trial]
            rivals = sum(low <= most and least <= high for low, high in sizes.values()) - 1
            if rivals or most - least > 2 * _PRECISION * abs(found[trial].value):
                place = sum(high > most for _, high in sizes.values())
                places[trial] = min(place, places.get(trial, place))
    return sorted((one for one in playing if one in places), key=places.__getitem__)[:room]


def _sizes(delta: Estimate) -> tuple[float, float]:
    """The least and the most that it could be, whatever its sign."""
    return max(delta.low, -delta.high, 0.0), max(delta.high, -delta.low)


def _play_all(
    trials: list[_Trial], job: _Job, workers: Workers
) -> Iterator[tuple[_Trial, _Job, _Played | str]]:
    """In order. Where workers outnumber the variants, each one's runs are shared out too."""
    size = ceil((job.last - job.first) / ceil(workers.width / len(trials)))
    later = job._replace(is_checked=False, must_end=False)
    parts = [
        (
            trial,
            (later if at > job.first else job)._replace(first=at, last=min(job.last, at + size)),
        )
        for trial in trials
        for at in range(job.first, job.last, size)
    ]
    pending: deque[tuple[_Trial, _Job, Pending[_Played | str]]] = deque()
    began = time.thread_time()
    for done, (trial, part) in enumerate(parts, 1):
        if workers.are_remote:
            pending.append((trial, part, workers.submit(_play, trial.variant, part)))
        else:
            yield trial, part, _play(trial.variant, part)
            spent = time.thread_time() - began
            if spent > 0.5 and spent / done * (len(parts) - done) > _SECONDS_WORTH_SHARING:
                workers.expect_long_job()
        while len(pending) > (2 * workers.width if done < len(parts) else 0):
            trial, part, result = pending.popleft()
            yield trial, part, collect(result)


def _play(variant: Variant, job: _Job) -> _Played | str:
    """Or why it cannot be played."""
    try:
        start = variant if isinstance(variant, StartingPoint) else variant()
        is_compiled = job.may_compile and not why_not_compiled(start.world)
        measure = measure_compiled if is_compiled else measure_runs
        if job.must_end:
            probes, *_ = measure(start, job.seed, 0, _PROBES)
            if not start.column_in(probes, "finished").any():
                return "its runs go on until a cap cuts them short"
        note = None
        if is_compiled and job.is_checked:
            note = disagreement(start, job.seed, job.first, job.first + 1)
        values, _ = (measure_runs if note else measure)(start, job.seed, job.first, job.last)
    except ForkloreError as error:
        return " ".join(str(error).split())
    return _Played(start, values, note)
