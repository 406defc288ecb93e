"""The odds along a stored campaign, and the single rolls, draws and choices that moved them most."""

import heapq
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import pairwise
from math import sqrt
from typing import Literal, NamedTuple

import numpy as np
import orjson
from attrs import frozen
from scipy.special import ndtri

from forklore.events.errors import ForkloreError
from forklore.events.store import MAIN
from forklore.sim.analysis import intervals
from forklore.sim.analysis.batch import OnProgress, checked_runs
from forklore.sim.analysis.futures import DECISIVE, Futures, Moment, scope
from forklore.sim.analysis.origin import Origin
from forklore.sim.analysis.simulating import ALPHA
from forklore.sim.analysis.tally import Tally
from forklore.sim.analysis.workers import Workers
from forklore.sim.campaign.telling import story
from forklore.sim.campaign.timeline import Path, Timeline, opened
from forklore.sim.engine import luck
from forklore.sim.engine.answers import ANSWER_TYPES, Answer, ChoiceMade

_EVENTS = 1_800_000
"""What the default budget lets the futures play in all: under a minute on two cores."""

# How the budget is spent, in batches of `runs` futures.
_STRETCHES = 10
_SPLITS = 20
_ALTERNATIVES = 8
_SWINGS, _REGRETS = 4, 2
_CONFIRMING = 2
_BATCHES = _STRETCHES + _SPLITS + _ALTERNATIVES + 2 * _CONFIRMING * (_SWINGS + _REGRETS)


@frozen(kw_only=True)
class Odds:
    """The metric's mean over the futures from just after event `seq`."""

    seq: int
    day: int
    mean: float
    ci: tuple[float, float]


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
    curve: tuple[Odds, ...]
    luck: float
    regret: float
    detectable: float
    choices_examined: int
    choices: int


class _Candidate(NamedTuple):
    seq: int
    before: Moment


def turning_points(
    db: Path,
    metric: str | None = None,
    *,
    branch: str = MAIN,
    settings: Mapping[str, object] | None = None,
    lower_is_better: bool = False,
    runs: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    on_progress: OnProgress | None = None,
) -> TurningPoints:
    """Narrow from stretches of days down to single events, with `runs` futures from each point.

    The search finds noise as readily as swings, so only what fresh seeds confirm is reported.
    """
    with opened(db, branch) as timeline, Workers(workers, cluster) as pool:
        metric, first, settings = scope(timeline, metric, settings)
        length = _typical_length(Origin.at(timeline, first, settings))
        runs = checked_runs(
            runs if runs is not None else min(2000, max(20, 2 * _EVENTS // (length * _BATCHES)))
        )
        if length * runs > _EVENTS // 100:
            pool.expect_long_job()
        futures = Futures(timeline, metric, settings, pool, seed)
        futures.budget, futures.on_progress = runs * _BATCHES, on_progress
        search = _Search(timeline, first, futures, runs, seed, -1 if lower_is_better else 1)
        swings = search.swings()
        regrets, examined = search.regrets([candidate.seq for candidate in swings])
        points, detectable = search.confirm(list({c.seq: c for c in (*swings, *regrets)}.values()))
        return TurningPoints(
            metric=metric,
            runs=runs,
            points=tuple(sorted(points, key=lambda point: -abs(point.after - point.before))),
            curve=search.curve(),
            luck=sum(p.after - p.before for p in points if p.kind == "luck"),
            regret=sum(
                max(0.0, search.sign * (p.before - p.after)) for p in points if p.kind == "choice"
            ),
            detectable=detectable,
            choices_examined=examined,
            choices=len(search.choices),
        )


def _typical_length(origin: Origin) -> int:
    events = 0
    for seed in range(8):
        game = origin.game(seed)
        while not game.ended:
            events += len(game.advance().events)
    return max(1, events // 8)


class _Search:
    def __init__(
        self, timeline: Timeline, first: int, futures: Futures, runs: int, seed: int, sign: int
    ) -> None:
        self._timeline, self._futures, self._runs, self._seed, self.sign = (
            timeline,
            futures,
            runs,
            seed,
            sign,
        )
        self._first = first
        self._decisive: list[int] = []
        self.choices: dict[int, bool] = {}
        """Each choice's event, and whether a person made it."""
        for record in timeline.history.read(first + 1, len(timeline.history)):
            is_choice = record.type == ChoiceMade.event_type
            by_policy = is_choice and orjson.loads(record.data)["source"] == "policy"
            self.choices |= {record.seq: not by_policy} if is_choice else {}
            self._decisive += [record.seq] * (record.type in DECISIVE)
        self._estimates: dict[int, Tally] = {}

    def curve(self) -> tuple[Odds, ...]:
        found = {
            seq: intervals.mean(tally, ALPHA) for seq, tally in sorted(self._estimates.items())
        }
        history = self._timeline.history
        if self._timeline.cursor(len(history)).clock.ended:
            found[len(history)] = intervals.Estimate(*[found[len(history)].value] * 3)
        return tuple(
            Odds(seq=seq, day=history[seq].day, mean=e.value, ci=(e.low, e.high))
            for seq, e in found.items()
        )

    def swings(self) -> list[_Candidate]:
        """Halve the stretch with the largest swing, again and again, until single events stand out."""
        history = self._timeline.history
        days = (
            np.linspace(history[self._first].day, history[len(history)].day + 1, _STRETCHES + 1)
            .round()
            .astype(int)
        )
        edges = sorted(
            {max(self._first, history.last_before_day(day)) for day in days.tolist()}
            | {self._first, len(history)}
        )
        for edge in edges:
            self._mean(edge)
        waiting = [entry for first, last in pairwise(edges) for entry in self._stretch(first, last)]
        heapq.heapify(waiting)
        found: list[_Candidate] = []
        splits = 0
        while waiting and len(found) < _SWINGS:
            _, first, last = heapq.heappop(waiting)
            within = self._within(first, last)
            if len(within) == 1:
                found.append(_Candidate(within[0], Moment(within[0] - 1)))
                # Nothing else in the stretch moves the odds, so the curve jumps just here.
                self._estimates.setdefault(within[0] - 1, self._estimates[first])
                self._estimates.setdefault(within[0], self._estimates[last])
            elif splits < _SPLITS:
                splits, middle = splits + 1, within[len(within) // 2 - 1]
                for entry in (*self._stretch(first, middle), *self._stretch(middle, last)):
                    heapq.heappush(waiting, entry)
        return found

    def regrets(self, swings: list[int]) -> tuple[list[_Candidate], int]:
        """Try other options: of choices that swung, then people's, then the nearest to a swing."""

        def priority(seq: int) -> tuple[bool, bool, int]:
            return (
                seq not in swings,
                not self.choices[seq],
                min((abs(seq - at) for at in swings), default=seq),
            )

        scored: list[tuple[float, _Candidate]] = []
        left, runs = 2 * _ALTERNATIVES, max(1, self._runs // 2)
        for seq in sorted(self.choices, key=priority):
            choice = orjson.loads(self._timeline.history[seq].data)
            others = [option for option in choice["options"] if option != choice["choice"]]
            if left <= 0 and seq not in swings:
                break
            left -= len(choice["options"])
            means = {one: self.sign * self._average(Moment(seq, one), runs) for one in others}
            best = max(means, key=means.__getitem__)
            cost = means[best] - self.sign * self._average(Moment(seq), runs)
            scored.append((cost, _Candidate(seq, Moment(seq, best))))
        costly = [candidate for cost, candidate in sorted(scored, reverse=True) if cost > 0][
            :_REGRETS
        ]
        return [candidate for _, candidate in scored if candidate.seq in swings] + costly, len(
            scored
        )

    def confirm(self, candidates: list[_Candidate]) -> tuple[list[TurningPoint], float]:
        """On fresh seeds, with the error rate shared among the candidates."""
        runs, seed = _CONFIRMING * self._runs, (self._seed + 1) % luck.SEEDS
        alpha = ALPHA / max(1, len(candidates))
        points, spreads = [], []
        for seq, moment in candidates:
            before, after = (self._futures.values(one, runs, seed) for one in (moment, Moment(seq)))
            a, b, paired = Tally.of(before), Tally.of(after), Tally.of(after - before)
            if not (a.runs and b.runs):
                continue
            _, low, high = intervals.difference(a, b, paired, "mean", alpha)
            spreads.append(paired.sd if paired.runs else a.sd)
            if low > 0 or high < 0:
                points.append(self._point(seq, moment.instead, a.mean, b.mean, (low, high)))
        # What would be confirmed four times in five, at the spread seen here.
        spread = max(spreads, default=0.0) or self._estimates[self._first].sd
        return points, float(ndtri(1 - alpha / 2) + ndtri(0.8)) * spread / sqrt(runs)

    def _point(
        self, seq: int, instead: str | None, before: float, after: float, ci: tuple[float, float]
    ) -> TurningPoint:
        record = self._timeline.history[seq]
        kind: Literal["luck", "choice", "action"]
        kind = "choice" if instead else "luck" if record.type in ANSWER_TYPES else "action"
        text = _sentence(self._timeline, seq)
        return TurningPoint(
            seq=seq,
            day=record.day,
            kind=kind,
            text=text,
            before=before,
            after=after,
            ci=ci,
            alternative=instead,
        )

    def _stretch(self, first: int, last: int) -> Iterator[tuple[float, int, int]]:
        if self._within(first, last) and (swing := abs(self._mean(last) - self._mean(first))):
            yield -swing, first, last

    def _within(self, first: int, last: int) -> list[int]:
        return self._decisive[
            bisect_right(self._decisive, first) : bisect_right(self._decisive, last)
        ]

    def _mean(self, seq: int) -> float:
        if seq not in self._estimates:
            self._estimates[seq] = self._tally(Moment(seq), self._runs)
        return self._estimates[seq].mean

    def _average(self, moment: Moment, runs: int) -> float:
        return self._tally(moment, runs).mean

    def _tally(self, moment: Moment, runs: int) -> Tally:
        tally = Tally.of(self._futures.values(moment, runs, self._seed))
        if not tally.runs:
            raise ForkloreError(
                f"the metric has no value in any future of event {moment.seq}; choose another"
            )
        return tally


def _sentence(timeline: Timeline, seq: int) -> str:
    step = timeline.history.step_around(seq)
    cursor = timeline.cursor(step[0] - 1)
    lines = [
        line for line in story(cursor, timeline.history.read(step[0], step[-1])) if line.seq >= seq
    ]
    event = cursor.rules.decoder.decode(timeline.history[seq])
    told = lines[0].text if lines else ""
    if not isinstance(event, Answer):
        return told or f"{getattr(event, 'action', event.event_type)}."
    who = f"{cursor.name(event.actor)}, " if event.actor else ""
    return f"{told} ({who}{event})" if told else f"{who}{event.purpose}: {event}."
