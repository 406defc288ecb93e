"""A metric's value over many futures of a stored campaign, from any of its points."""

from bisect import bisect_left
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from attrs import evolve

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.batch import Batch
from forklore.sim.analysis.batches.engines import share_scattered
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.refusals import Incidents
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.statistics.tally import Column, Tally
from forklore.sim.campaign.play.run import has_horizon
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.engine.chance.answers import ANSWER_TYPES
from forklore.sim.engine.core.world import World
from forklore.sim.engine.play.game import INPUTS, Progress

DECISIVE = (*ANSWER_TYPES, *(kind.event_type for kind in INPUTS[1:]))
"""The only events that can move the odds. All others follow from them."""

GROUP = 16
"""The futures that share one ending of a step, where the interpreter would have to play each."""

_NEAR = 500
_FEWEST_PROBES, _MOST_PROBES = 4, 150


class Position(NamedTuple):
    """Where futures start: just after event `seq`, or as if that choice had been `instead`."""

    seq: int
    instead: str | None = None


def scope(
    timeline: Timeline, metric: str | None, settings: Mapping[str, object] | None
) -> tuple[str, int, dict[str, object]]:
    """The metric, the first event after which it exists, and the settings for all the futures.

    A real table may add its trackers, and choose its end, long after it began.
    """
    history, settings = timeline.history, dict(settings or {})
    last, opening = len(history), timeline.cursor(1)
    end = timeline.cursor(last)
    if not (has_horizon(opening) or {"days", "until"} & settings.keys()):
        settings |= {
            key: end.rules.data[key] for key in ("days", "until") if end.rules.data.get(key)
        }
    # Futures that end before the present would score what has happened against another game.
    days, today = settings.get("days"), history[last].day
    if isinstance(days, int) and 0 < days < today:
        raise ForkloreError(f"the campaign has reached day {today}, so it cannot end on day {days}")
    name = StartingPoint.at(timeline, last, None if end.clock.ended else settings).main_metric(
        metric
    )
    if name in StartingPoint.at(timeline, 1, settings).metrics:
        return name, 1, settings
    first = bisect_left(
        range(last), True, lo=1, key=lambda seq: name in timeline.cursor(seq).rules.metrics.gauges
    )
    return name, history.step_around(first)[-1], settings


class _Revisited(Timeline):
    """It keeps the step boundaries that it has been to, and reads on from the nearest."""

    def __init__(self, timeline: Timeline) -> None:
        super().__init__(timeline.store, timeline.history)
        self.rules = timeline.rules
        self._kept: dict[int, tuple[World, Progress]] = {}

    def cursor(self, seq: int, snapshots: bool = True) -> Cursor:
        nearest = max((at for at in self._kept if seq - _NEAR <= at <= seq), default=None)
        if nearest is None:
            cursor = super().cursor(seq, snapshots)
        else:
            cursor = self._checked(Cursor(*self._kept[nearest], nearest))
            self.advance(cursor, seq)
        if seq and self.boundary_before(seq) == seq:
            self._kept[seq] = cursor.world, cursor.progress
        return cursor


class _Played(NamedTuple):
    start: StartingPoint
    values: Column


class Futures:
    """Every position is played on the same seeds, so that their differences are paired.

    Progress is counted towards the `expected` runs. If it `may_group`, then inside a step that goes
    very many ways, each ending of the step serves a `GROUP` of futures. They count as one value,
    their mean, so intervals stay sound.
    """

    def __init__(
        self,
        timeline: Timeline,
        metric: str,
        settings: Mapping[str, object] | None,
        options: BatchOptions,
        expected: int,
        may_group: bool,
    ) -> None:
        self._may_group = may_group
        self._timeline = _Revisited(timeline)
        self._metric = metric
        self._settings = settings
        self._starts: dict[int, StartingPoint] = {}
        self._scattered: dict[tuple[int, int], bool] = {}
        self._batch = Batch([self._start_at(1)], options.quiet)
        self._played: dict[tuple[Position, int], _Played] = {}
        self._incidents = Incidents()
        self._on_progress, self._expected = options.on_progress, expected

    @property
    def notes(self) -> list[str]:
        """On all the futures so far."""
        return [*self._batch.faults[:1], *self._incidents.notes()]

    def tally(self, position: Position, runs: int, seed: int) -> Tally:
        return self.paired(position, position, runs, seed)[0]

    def paired(
        self, a: Position, b: Position, runs: int, seed: int, is_checked: bool = False
    ) -> tuple[Tally, Tally, Tally]:
        """Those from each, and the differences: `b` less `a`. `is_checked` is as `Batch.restart`'s."""
        both = [self._play(one, runs, seed, is_checked) for one in (a, b)]
        values = np.array([one.values for one in both])
        if any(one.start.sharing > 1 for one in both):
            # Groups with gaps would be of unequal weights, so then one future stands for each.
            groups = values.reshape(2, -1, GROUP)
            values = groups[:, :, 0] if np.isnan(values).any() else groups.mean(axis=2)
        before, after = (
            one.start.tally(self._metric, column) for one, column in zip(both, values, strict=True)
        )
        return before, after, Tally.of(values[1] - values[0])

    def rough(self, position: Position, runs: int, seed: int) -> Column:
        """Each future's value, for a search to go by. They may not be independent."""
        return self._play(position, runs, seed, is_checked=False).values

    def _play(self, position: Position, runs: int, seed: int, is_checked: bool) -> _Played:
        """Only the runs that have not been played yet."""
        position = position if position.instead else Position(self._equivalent(position.seq))
        start, known = self._played.get((position, seed)) or (self._start(position, runs), [])
        parts = [np.asarray(known)]
        if len(known) < runs:
            self._batch.restart([start], seed, is_checked and not len(known))
            for chunk in self._batch.chunks(len(known), runs):
                parts.append(start.column_in(chunk.values[0], self._metric).copy())
                self._incidents.add(start.column_in(chunk.values[0], "finished"), chunk.refusals[0])
                self._on_progress(self._incidents.runs, max(self._incidents.runs, self._expected))
        self._played[position, seed] = played = _Played(start, np.concatenate(parts))
        return played._replace(values=played.values[:runs])

    def _start(self, position: Position, runs: int) -> StartingPoint:
        start = self._start_at(position.seq)
        if not start.logged:
            return start
        if position.instead is not None:
            start = evolve(start, logged=start.logged.choosing(position.seq, position.instead))
        if not self._may_group:
            return start
        probes = min(max(runs // (2 * GROUP), _FEWEST_PROBES), _MOST_PROBES)
        if (
            position.seq,
            probes,
        ) not in self._scattered:  # a choice's options are taken to be alike
            self._scattered[position.seq, probes] = share_scattered(start, probes) > 0.5
        return evolve(start, sharing=GROUP) if self._scattered[position.seq, probes] else start

    def _equivalent(self, seq: int) -> int:
        """A step boundary with the same odds, if there is one: runs from there can share work."""
        history = self._timeline.history
        step = history.step_around(seq)
        decisive = [one.seq for one in history.read(step[0], step[-1]) if one.type in DECISIVE]
        if not decisive or seq >= decisive[-1]:
            return step[-1]
        return max((at for at in decisive if at <= seq), default=step[0] - 1)

    def _start_at(self, seq: int) -> StartingPoint:
        if seq not in self._starts:
            # Settings give a table's campaign its horizon. Once it has ended, they have no more to do.
            has_ended = self._settings and self._timeline.cursor(seq).clock.ended
            settings = None if has_ended else self._settings
            self._starts[seq] = StartingPoint.at(self._timeline, seq, settings)
        return self._starts[seq]
