"""What the systems plot, day by day: along one stored campaign, or as bands over many runs."""

from collections import defaultdict
from math import ceil
from typing import NamedTuple, TypeAlias

import numpy as np

from forklore.sim.analysis.origin import Origin
from forklore.sim.campaign.timeline import Timeline
from forklore.sim.engine import luck
from forklore.sim.engine.clock import DayReset
from forklore.sim.engine.world import View

_MOST_DAYS = 130
"""A longer campaign is sampled, so that a chart costs the same at any length."""

Line: TypeAlias = tuple[str, str]
"""A chart's title, and the name of one line in it."""


class Band(NamedTuple):
    day: int
    p5: float
    p50: float
    p95: float


def plotted(view: View) -> dict[Line, float]:
    """The systems that build on others come last in the rules, and matter most here."""
    systems = (system for system in reversed(view.rules.systems) if system.name in view.slices)
    charts = (chart for system in systems for chart in system.plots.run(view).items())
    return {(title, name): float(value) for title, lines in charts for name, value in lines.items()}


def along(timeline: Timeline) -> dict[Line, dict[int, float]]:
    """Each line's value at the start, as day 0, and on each day just before its reset."""
    history = timeline.history
    last_day = history[len(history)].day
    stride = ceil(last_day / _MOST_DAYS)
    lines: dict[Line, dict[int, float]] = defaultdict(dict)
    cursor = timeline.cursor(1)
    for day in dict.fromkeys([*range(0, last_day, stride), last_day]):
        seq = max(1, history.last_before_day(day + 1))
        if day < last_day and history[seq].type == DayReset.event_type:
            seq = max(cursor.seq, _before_reset(timeline, seq))
        cursor = timeline.cursor(seq) if seq - cursor.seq > 1000 else cursor
        for record in history.read(cursor.seq + 1, seq):
            cursor.feed(record)
        for line, value in plotted(cursor).items():
            lines[line][day] = value
    return lines


def _before_reset(timeline: Timeline, reset: int) -> int:
    """A person's end-day holds the day's rolls too, so only a step of the schedule's is left out."""
    first = timeline.history.step_around(reset)[0]
    return reset if timeline.history[first].type == "action.requested" else first - 1


def across(origin: Origin, batch_seed: int, runs: int, days: int) -> dict[Line, list[Band]]:
    """A run that has ended counts with its last values."""
    sampled = list(dict.fromkeys([*range(0, days, ceil(days / 40)), days]))
    seen: dict[Line, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for run in range(runs):
        game = origin.game(luck.run_seed(batch_seed, run))
        view = game.world
        for day in sampled:
            while not game.ended and game.step.day <= day:
                before = game.world
                game.advance()
                view = before if game.step.day > before.day else game.world
            for line, value in plotted(view).items():
                seen[line][day].append(value)
    # A line that only a few runs have, such as one contact's, makes no band.
    common = {
        line: by_day for line, by_day in seen.items() if max(map(len, by_day.values())) * 2 > runs
    }
    return {
        line: [
            Band(day, *np.percentile(values, [5, 50, 95]).tolist())
            for day, values in by_day.items()
        ]
        for line, by_day in common.items()
    }
