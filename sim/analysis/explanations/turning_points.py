"""The odds along a stored campaign, and the single rolls, draws and choices that moved them most."""

from collections.abc import Iterator, Mapping
from math import ceil, sqrt
from typing import Literal, NamedTuple, Unpack

from attrs import define, frozen

from forklore.events.errors import Hinted
from forklore.events.storage.store import MAIN
from forklore.sim.analysis.batches.default_runs import SPEED_UP, compiled_cost, typical_length
from forklore.sim.analysis.batches.options import BatchKeywords, BatchOptions
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.explanations.candidates import (
    ALTERNATIVES,
    MOST_CANDIDATES,
    Candidate,
    Search,
    batches_for,
)
from forklore.sim.analysis.explanations.futures import GROUP, Futures, Position, scope
from forklore.sim.analysis.statistics import intervals, quantiles
from forklore.sim.analysis.statistics.intervals import ALPHA, Estimate
from forklore.sim.analysis.statistics.rates import Average, if_quotient
from forklore.sim.analysis.statistics.tally import Tally, left_out
from forklore.sim.campaign.read.replay import caption
from forklore.sim.campaign.stored.timeline import Path, Timeline, opened
from forklore.sim.engine.chance import luck
from forklore.sim.engine.chance.answers import ANSWER_TYPES, ChoiceMade

_EVENTS, _COMPILED_EVENTS = 3_600_000, 350_000
"""What the futures cost in all by default, in the interpreter's events, if each is a whole campaign.
That is under a minute on two cores, or some ten seconds on one if they are compiled.
"""

_CONFIRMING = 2
"""How many times `runs` futures are first played on each side of a candidate."""

_FINE = 0.038
"""The swing that compiled futures go on until they could confirm, in the metric's standard
deviations. It is just under 2 points of a chance.
"""

_LOOKS, _GROWTH = 4, 3
_MOST_RUNS, _MOST_COMPILED_RUNS = 2000, 20_000
_MOST_COMPILED_ALTERNATIVES = 600
_SAMPLES = 8


class _Plan(NamedTuple):
    """`cost` is a future's, in the interpreter's events."""

    cost: float
    is_compiled: bool
    alternatives: int

    @property
    def batches(self) -> int:
        return batches_for(self.alternatives) + 2 * _CONFIRMING * MOST_CANDIDATES

    @property
    def affordable(self) -> int:
        each = self.cost * self.batches
        if not self.is_compiled:
            return min(_MOST_RUNS, max(20, int(_EVENTS / each)))
        return min(_MOST_COMPILED_RUNS, GROUP * ceil(_COMPILED_EVENTS / each / GROUP))


@frozen(kw_only=True)
class CurvePoint:
    """The metric's mean over the futures from just after event `seq`, or the `share` with a value."""

    seq: int
    day: int
    mean: float
    ci: tuple[float, float]
    share: float = 1.0


@frozen(kw_only=True)
class TurningPoint:
    """`ci` is for `after` less `before`. For a choice, `before` is its best `alternative`'s value."""

    seq: int
    day: int
    kind: Literal["luck", "choice", "action"]
    text: str
    before: float
    after: float
    ci: tuple[float, float]
    alternative: str | None = None


@frozen(kw_only=True)
class TurningPoints:
    """`points` are the confirmed ones, largest first. `luck` adds up those of chance, and `regret`
    what the choices among them cost. A swing smaller than `detectable` would likely be missed.
    They are about how one campaign ends, so a rate's `average` is the mean run.
    """

    metric: str
    runs: int
    points: tuple[TurningPoint, ...]
    curve: tuple[CurvePoint, ...]
    luck: float
    regret: float
    detectable: float
    choices_examined: int
    choices: int
    notes: tuple[str, ...] = ()
    average: Average | None = if_quotient()


def turning_points(
    db: Path,
    *,
    metric: str | None = None,
    branch: str = MAIN,
    settings: Mapping[str, object] | None = None,
    lower_is_better: bool = False,
    **keywords: Unpack[BatchKeywords],
) -> TurningPoints:
    """Narrow from stretches of days down to single events, with `runs` futures from each point.

    Only what fresh seeds confirm is reported, with the error rate shared among the candidates.
    """
    options = BatchOptions.of(**keywords)
    seed, sign = luck.checked_seed(options.seed or 0), -1 if lower_is_better else 1
    with opened(db, branch) as timeline, options.workers:
        metric, first, settings = scope(timeline, metric, settings)
        plan = _planned(timeline, StartingPoint.at(timeline, first, settings), options.engine)
        is_adaptive = options.runs is None and plan.is_compiled
        runs = options.runs or plan.affordable
        if plan.cost * runs > _EVENTS // 200:
            options.workers.expect_long_job()
        futures = Futures(timeline, metric, settings, options, runs * plan.batches, is_adaptive)
        search = Search(timeline.history, futures, first, runs=runs, seed=seed, sign=sign)
        candidates = search.candidates(plan.alternatives)
        looks = _looks(_CONFIRMING * runs) if is_adaptive else [_CONFIRMING * runs]
        trial = _Trial(
            timeline,
            futures,
            looks,
            seed=(seed + 1) % luck.SEEDS,
            alpha=ALPHA / max(1, len(candidates)) / len(looks),
            fine=_FINE * max(tally.sd for tally in search.estimates.values() if tally.runs),
        )
        points = [point for one in candidates if (point := trial.confirm(one))]
        curve = tuple(_curve(timeline, search.estimates))
    detectable = trial.detectable or trial.reach(search.estimates[first].sd, looks[0])
    return TurningPoints(
        metric=metric,
        runs=runs,
        points=tuple(sorted(points, key=lambda point: -abs(point.after - point.before))),
        curve=curve,
        luck=sum(p.after - p.before for p in points if p.kind == "luck"),
        regret=sum(max(0.0, sign * (p.before - p.after)) for p in points if p.kind == "choice"),
        detectable=detectable,
        choices_examined=search.choices_examined,
        choices=search.choices,
        average="mean run" if search.estimates[first].is_rate else None,
        notes=(
            *futures.notes,
            *_left_out(metric, search.estimates),
            *_screening(search.first_tried, runs),
        ),
    )


def _looks(first: int) -> list[int]:
    """The most futures that a candidate has had, each time that it is judged."""
    most = _CONFIRMING * _MOST_COMPILED_RUNS
    return sorted({min(first * _GROWTH**look, most) for look in range(_LOOKS)})


@define
class _Trial:
    """Plays candidates again, on seeds that the search has not seen. One that is in doubt gets more
    futures, until a `fine` swing would show. `alpha` is the error rate of each look.

    `detectable` is the swing that would be confirmed four times in five, where that is hardest.
    """

    _timeline: Timeline
    _futures: Futures
    _looks: list[int]
    _seed: int
    _alpha: float
    _fine: float
    detectable: float = 0.0

    def reach(self, spread: float, values: int) -> float:
        errors = quantiles.normal(1 - self._alpha / 2) + quantiles.normal(0.8)
        return errors * spread / sqrt(values)

    def confirm(self, candidate: Candidate) -> TurningPoint | None:
        seq, against = candidate
        needed = self._looks[-1]
        for most in self._looks:
            runs = min(most, needed)
            before, after, paired = self._futures.paired(
                against, Position(seq), runs, self._seed, is_checked=True
            )
            if not (before.runs and after.runs):
                return None
            swing = intervals.difference(before, after, paired, self._alpha)
            spread = paired if paired.runs else before
            reach = self.reach(spread.sd, spread.runs)
            needed = self._needed(runs, reach)
            if swing.excludes_zero or needed == runs:
                break
        self.detectable = max(self.detectable, reach * sqrt(runs / needed))
        if not swing.excludes_zero:
            return None
        record = self._timeline.history[seq]
        is_answer = record.type in ANSWER_TYPES
        return TurningPoint(
            seq=seq,
            day=record.day,
            kind="choice" if against.instead else "luck" if is_answer else "action",
            text=caption(self._timeline, seq),
            before=before.mean,
            after=after.mean,
            ci=swing.ci,
            alternative=against.instead,
        )

    def _needed(self, runs: int, reach: float) -> int:
        """Of the futures that it may have, those that bring this reach down to a fine one."""
        if reach <= self._fine or not self._fine:
            return runs
        return min(self._looks[-1], GROUP * ceil(runs * (reach / self._fine) ** 2 / GROUP))


def _planned(timeline: Timeline, start: StartingPoint, engine: str) -> _Plan:
    cost = compiled_cost(start, engine)
    length = typical_length(start, _SAMPLES)
    # Runs that are handed over may leave little to gain.
    if cost is None or cost > length * SPEED_UP / 10:
        return _Plan(length, False, ALTERNATIVES)
    choices = timeline.history.of_type(ChoiceMade.event_type, 1)
    options = sum(len(choice.plain["options"]) for choice in choices)
    # Half of the time is left for the interpreter, which brings each batch to a step's end.
    return _Plan(2 * cost / SPEED_UP, True, min(options, _MOST_COMPILED_ALTERNATIVES))


def _left_out(metric: str, estimates: Mapping[int, Tally]) -> list[str]:
    """At the start, and where the fewest count."""
    seqs = min(estimates), min(sorted(estimates), key=lambda seq: estimates[seq].share)
    return left_out({f"{metric} from event {seq}": estimates[seq].share for seq in seqs})


def _screening(first_tried: int, runs: int) -> Iterator[str]:
    if first_tried < runs // 2:
        yield Hinted(
            f"There are so many options that each was first tried on {first_tried:,} futures, and only "
            "the likeliest regrets on more. A choice that cost a little may have been passed over.",
            "A higher --runs tries each more often.",
        )


def _curve(timeline: Timeline, estimates: Mapping[int, Tally]) -> Iterator[CurvePoint]:
    history = timeline.history
    for seq, tally in sorted(estimates.items()):
        if not tally.runs:
            continue
        is_over = seq == len(history) and timeline.cursor(seq).clock.ended
        mean = Estimate.certain(tally.mean) if is_over else intervals.mean(tally, ALPHA)
        day = history[seq].day
        yield CurvePoint(seq=seq, day=day, mean=mean.value, ci=mean.ci, share=tally.share)
