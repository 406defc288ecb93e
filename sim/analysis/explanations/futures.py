"""A metric's value over many futures of a stored campaign, from any of its points."""

from bisect import bisect_left
from collections.abc import Mapping
from math import ceil
from typing import NamedTuple

import numpy as np

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batches.batch import Batch
from forklore.sim.analysis.batches.engines import share_interpreted
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.refusals import Incidents
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.statistics.tally import UNLIMITED, Column, Limits, Tally
from forklore.sim.campaign.play.run import has_horizon
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.engine.chance.answers import ANSWER_TYPES
from forklore.sim.engine.play.game import INPUTS

DECISIVE = (*ANSWER_TYPES, *(kind.event_type for kind in INPUTS[1:]))
"""The only events that can move the odds. All others follow from them."""

THINNING = 16
_PROBES = 150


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


class Futures:
    """Every position is played on the same seeds, so that their differences are paired.

    Progress is counted towards the `expected` runs. If it `may_thin`, it plays only the first
    few runs from inside a step that goes so many ways that the interpreter must end it for each.
    """

    def __init__(
        self,
        timeline: Timeline,
        metric: str,
        settings: Mapping[str, object] | None,
        options: BatchOptions,
        expected: int,
        may_thin: bool,
    ) -> None:
        self.thinned: set[int] = set()
        self._may_thin = may_thin
        self._timeline = timeline
        self._metric = metric
        self._settings = settings
        self._batch = Batch([self._start_at(Position(1))], options.quiet)
        self._played: dict[tuple[Position, int, int], Column] = {}
        self._limits: dict[Position, Limits] = {}
        self._incidents = Incidents()
        self._on_progress, self._expected = options.on_progress, expected

    @property
    def notes(self) -> list[str]:
        """On all the futures so far."""
        return [*self._batch.faults[:1], *self._incidents.notes()]

    def tally(self, position: Position, values: Column) -> Tally:
        """Of futures that have been played from there."""
        return Tally.of(values, limits=self._limits[self._played_as(position)])

    def _played_as(self, position: Position) -> Position:
        return position if position.instead else Position(self._equivalent(position.seq))

    def values(self, position: Position, runs: int, seed: int) -> Column:
        position = self._played_as(position)
        if (position, runs, seed) not in self._played:
            start, parts = self._start_at(position), []
            self._limits[position] = start.limits.get(self._metric, UNLIMITED)
            is_thinned = self._is_scattered(start)
            if is_thinned:
                self.thinned.add(position.seq)
            self._batch.restart([start], seed)
            for chunk in self._batch.chunks(0, ceil(runs / THINNING) if is_thinned else runs):
                parts.append(start.column_in(chunk.values[0], self._metric))
                self._incidents.add(start.column_in(chunk.values[0], "finished"), chunk.refusals[0])
                self._on_progress(self._incidents.runs, max(self._incidents.runs, self._expected))
            self._played[position, runs, seed] = np.concatenate(parts)
        return self._played[position, runs, seed]

    def paired(self, a: Position, b: Position, runs: int, seed: int) -> tuple[Column, Column]:
        """The runs that both have."""
        before, after = self.values(a, runs, seed), self.values(b, runs, seed)
        return before[: len(after)], after[: len(before)]

    def _is_scattered(self, start: StartingPoint) -> bool:
        return bool(self._may_thin and start.logged and share_interpreted(start, _PROBES) > 0.5)

    def _equivalent(self, seq: int) -> int:
        """A step boundary with the same odds, if there is one: runs from there can share work."""
        history = self._timeline.history
        step = history.step_around(seq)
        decisive = [one.seq for one in history.read(step[0], step[-1]) if one.type in DECISIVE]
        if not decisive or seq >= decisive[-1]:
            return step[-1]
        return max((at for at in decisive if at <= seq), default=step[0] - 1)

    def _start_at(self, position: Position) -> StartingPoint:
        # Settings give a table's campaign its horizon. Once it has ended, they have no more to do.
        has_ended = self._settings and self._timeline.cursor(position.seq).clock.ended
        start = StartingPoint.at(
            self._timeline, position.seq, None if has_ended else self._settings
        )
        if position.instead is not None and start.logged:
            start.logged.inputs.retype(position.seq, position.instead, "override")
        return start
