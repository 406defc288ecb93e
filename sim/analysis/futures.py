"""A metric's value over many futures of a stored campaign, from any of its points."""

from bisect import bisect_left
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batch import Batch, OnProgress
from forklore.sim.analysis.origin import Origin
from forklore.sim.analysis.simulating import main_metric
from forklore.sim.analysis.workers import Workers
from forklore.sim.campaign.running import has_horizon
from forklore.sim.campaign.timeline import Timeline
from forklore.sim.engine.answers import ANSWER_TYPES, ChoiceMade
from forklore.sim.engine.game import INPUTS

DECISIVE = (*ANSWER_TYPES, *(kind.event_type for kind in INPUTS[1:]))
"""The only events that can move the odds. All others follow from them."""


class Moment(NamedTuple):
    """Just after event `seq`, or what would be there had that choice been `instead`."""

    seq: int
    instead: str | None = None


def scope(
    timeline: Timeline, metric: str | None, settings: Mapping[str, object] | None
) -> tuple[str, int, dict[str, object]]:
    """The metric, the first event after which it exists, and the settings for all the futures.

    A real table may add its trackers, and choose its end, long after it began.
    """
    history, settings = timeline.history, dict(settings or {})
    last, start = len(history), timeline.cursor(1)
    end = timeline.cursor(last)
    if not (has_horizon(start) or {"days", "until"} & settings.keys()):
        settings |= {
            key: end.rules.data[key] for key in ("days", "until") if end.rules.data.get(key)
        }
    # Futures that end before the present would score what has happened against another game.
    days, today = settings.get("days"), history[last].day
    if isinstance(days, int) and 0 < days < today:
        raise ForkloreError(f"the campaign has reached day {today}, so it cannot end on day {days}")
    name = main_metric(Origin.at(timeline, last, None if end.clock.ended else settings), metric)
    if name in Origin.at(timeline, 1, settings).metrics:
        return name, 1, settings
    first = bisect_left(
        range(last), True, lo=1, key=lambda seq: name in timeline.cursor(seq).rules.metrics.gauges
    )
    return name, history.step_around(first)[-1], settings


class Futures:
    """Every moment is played on the same seeds, so that their differences are paired."""

    def __init__(
        self,
        timeline: Timeline,
        metric: str,
        settings: Mapping[str, object] | None,
        workers: Workers,
        seed: int,
    ) -> None:
        self._timeline = timeline
        self._metric = metric
        self._settings = settings
        self._batch = Batch([self._origin(Moment(1))], seed, workers)
        self._played: dict[tuple[Moment, int, int], NDArray[np.float64]] = {}
        self.runs = 0
        self.budget = 0
        self.on_progress: OnProgress | None = None

    def values(self, moment: Moment, runs: int, seed: int) -> NDArray[np.float64]:
        moment = moment if moment.instead else Moment(self._equivalent(moment.seq))
        if (moment, runs, seed) not in self._played:
            origin, parts = self._origin(moment), []
            self._batch.restart([origin], seed)
            for chunk in self._batch.chunks(0, runs):
                parts.append(chunk.values[0][:, origin.metrics.index(self._metric)])
                self.runs += len(parts[-1])
                if self.on_progress:
                    self.on_progress(self.runs, max(self.runs, self.budget))
            self._played[moment, runs, seed] = np.concatenate(parts)
        return self._played[moment, runs, seed]

    def _equivalent(self, seq: int) -> int:
        """A step boundary with the same odds, if there is one: runs from there can share work."""
        history = self._timeline.history
        step = history.step_around(seq)
        decisive = [one.seq for one in history.read(step[0], step[-1]) if one.type in DECISIVE]
        if not decisive or seq >= decisive[-1]:
            return step[-1]
        return max((at for at in decisive if at <= seq), default=step[0] - 1)

    def _origin(self, moment: Moment) -> Origin:
        # Settings give a table's campaign its horizon. Once it has ended, they have no more to do.
        has_ended = self._settings and self._timeline.cursor(moment.seq).clock.ended
        origin = Origin.at(self._timeline, moment.seq, None if has_ended else self._settings)
        if moment.instead is None or origin.unfinished is None:
            return origin
        *earlier, choice = origin.unfinished.answers
        assert isinstance(choice, ChoiceMade)
        other = ChoiceMade(choice.actor, choice.purpose, "override", choice.options, moment.instead)
        return evolve(origin, unfinished=origin.unfinished._replace(answers=(*earlier, other)))
