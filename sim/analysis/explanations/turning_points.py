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
    BATCHES,
    MOST_CANDIDATES,
    Candidate,
    Search,
)
from forklore.sim.analysis.explanations.futures import THINNING, Futures, Position, scope
from forklore.sim.analysis.statistics import intervals, quantiles
from forklore.sim.analysis.statistics.intervals import ALPHA, Estimate
from forklore.sim.analysis.statistics.tally import Tally, left_out
from forklore.sim.campaign.read.replay import caption
from forklore.sim.campaign.stored.timeline import Path, Timeline, opened
from forklore.sim.campaign.words import some
from forklore.sim.engine.chance import luck
from forklore.sim.engine.chance.answers import ANSWER_TYPES, ChoiceMade

_EVENTS = 3_600_000
"""What the futures play in all by default, if each is a whole campaign. On average each is half
of one, and they take under a minute on two cores.
"""

_CONFIRMING = 2
"""How many times `runs` futures are played on each side of a candidate."""

_MOST_RUNS, _MOST_COMPILED_RUNS = 2000, 20_000
_MOST_COMPILED_ALTERNATIVES = 600
_SAMPLES = 8


class _Plan(NamedTuple):
    """`cost` is a future's, in the interpreter's events."""

    cost: float
    most_runs: int
    alternatives: int

    @property
    def batches(self) -> int:
        return BATCHES + self.alternatives // 2 + 2 * _CONFIRMING * MOST_CANDIDATES

    @property
    def affordable(self) -> int:
        return min(self.most_runs, max(20, int(_EVENTS / (self.cost * self.batches))))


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
        may_thin = options.runs is None and plan.most_runs == _MOST_COMPILED_RUNS
        runs = options.runs or plan.affordable
        if plan.cost * runs > _EVENTS // 200:
            options.workers.expect_long_job()
        futures = Futures(timeline, metric, settings, options, runs * plan.batches, may_thin)
        search = Search(timeline.history, futures, first, runs=runs, seed=seed, sign=sign)
        candidates = search.candidates(plan.alternatives)
        trial = _Trial(timeline, futures, _CONFIRMING * runs, (seed + 1) % luck.SEEDS)
        alpha = ALPHA / max(1, len(candidates))
        points = [point for one in candidates if (point := trial.confirm(one, alpha))]
        curve = tuple(_curve(timeline, search.estimates))
    # What would be confirmed four times in five, at the spread seen here.
    spread = trial.widest_spread or search.estimates[first].sd
    detectable = (
        (quantiles.normal(1 - alpha / 2) + quantiles.normal(0.8))
        * spread
        / sqrt(_CONFIRMING * runs)
    )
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
        notes=(
            *futures.notes,
            *_left_out(metric, search.estimates),
            *_thinning(futures.thinned, runs),
        ),
    )


@define
class _Trial:
    """Plays candidates again, on seeds that the search has not seen."""

    _timeline: Timeline
    _futures: Futures
    _runs: int
    _seed: int
    widest_spread: float = 0.0

    def confirm(self, candidate: Candidate, alpha: float) -> TurningPoint | None:
        seq, against = candidate
        a, b = self._futures.paired(against, Position(seq), self._runs, self._seed)
        before, after = self._futures.tally(against, a), self._futures.tally(Position(seq), b)
        paired = Tally.of(b - a)
        if not (before.runs and after.runs):
            return None
        self.widest_spread = max(self.widest_spread, paired.sd if paired.runs else before.sd)
        swing = intervals.difference(before, after, paired, alpha)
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


def _planned(timeline: Timeline, start: StartingPoint, engine: str) -> _Plan:
    cost = compiled_cost(start, engine)
    length = typical_length(start, _SAMPLES)
    # Runs that are handed over may leave little to gain.
    if cost is None or cost > length * SPEED_UP / 10:
        return _Plan(length, _MOST_RUNS, ALTERNATIVES)
    choices = timeline.history.of_type(ChoiceMade.event_type, 1)
    options = sum(len(choice.plain["options"]) for choice in choices)
    # Half of the time is left for the interpreter, which brings each batch to a step's end.
    return _Plan(
        2 * cost / SPEED_UP, _MOST_COMPILED_RUNS, min(options, _MOST_COMPILED_ALTERNATIVES)
    )


def _left_out(metric: str, estimates: Mapping[int, Tally]) -> list[str]:
    """At the start, and where the fewest count."""
    seqs = min(estimates), min(sorted(estimates), key=lambda seq: estimates[seq].share)
    return left_out({f"{metric} from event {seq}": estimates[seq].share for seq in seqs})


def _thinning(seqs: set[int], runs: int) -> Iterator[str]:
    if seqs:
        yield Hinted(
            f"Futures from event {some(sorted(seqs))} are slow to play, so there were only "
            f"{ceil(runs / THINNING):,}: a swing there must be {sqrt(THINNING):g} times as large "
            "to be seen.",
            "With --runs, every point gets as many.",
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
