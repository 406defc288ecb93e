"""What the systems plot, day by day: along one stored campaign, or as bands over many runs."""

from collections import defaultdict
from math import ceil
from typing import NamedTuple, TypeAlias

import numpy as np

from forklore.sim.analysis.batches.default_runs import typical_length
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.simulate import Simulation
from forklore.sim.campaign.stored.snapshots import SNAPSHOT_EVERY
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.engine.chance import luck
from forklore.sim.engine.core.clock import ActionRequested, DayReset
from forklore.sim.engine.core.world import View
from forklore.sim.engine.loading.rulebook import Rulebook

_MOST_DAYS, _MOST_BANDS = 130, 40
"""A longer campaign is sampled, so that a chart costs the same at any length."""

_BAND_RUNS, _BAND_EVENTS = (40, 100), 12_000

Line: TypeAlias = tuple[str, str]
"""A chart's title, and the name of one line in it."""


class Band(NamedTuple):
    """One line on one day, over many runs."""

    day: int
    p5: float
    p50: float
    p95: float


def _plotted(view: View) -> dict[Line, float]:
    """The systems that build on others come last in the rules, and matter most here."""
    systems = (
        system for system in reversed(Rulebook.of(view).systems) if system.name in view.slices
    )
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
        if seq - cursor.seq > SNAPSHOT_EVERY:
            cursor = timeline.cursor(seq)
        for record in history.read(cursor.seq + 1, seq):
            cursor.feed(record)
        for line, value in _plotted(cursor).items():
            lines[line][day] = value
    return lines


def _before_reset(timeline: Timeline, reset: int) -> int:
    """A person's end-day holds the day's rolls too, so only a step of the schedule's is left out."""
    first = timeline.history.step_around(reset)[0]
    return reset if timeline.history[first].type == ActionRequested.event_type else first - 1


def runs_for(start: StartingPoint, beside: Simulation) -> int:
    """Only the interpreter can plot, so beside a compiled batch a long game's bands get fewer."""
    fewest, most = _BAND_RUNS
    if beside.engine == "compiled":
        most = min(most, max(fewest, _BAND_EVENTS // typical_length(start, 3)))
    return min(most, beside.runs)


def across(start: StartingPoint, batch_seed: int, runs: int, days: int) -> dict[Line, list[Band]]:
    """A run that has ended counts with its last values."""
    sampled = list(dict.fromkeys([*range(0, days, ceil(days / _MOST_BANDS)), days]))
    seen: dict[Line, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for run in range(runs):
        game = start.game(luck.run_seed(batch_seed, run))
        view = game.world
        for day in sampled:
            while not game.ended and game.step.day <= day:
                before = game.world
                game.advance()
                view = before if game.step.day > before.day else game.world
            for line, value in _plotted(view).items():
                seen[line][day].append(value)
    return {
        line: [Band(day, *np.percentile(on, [5, 50, 95]).tolist()) for day, on in by_day.items()]
        for line, by_day in seen.items()
        # A line that only a few runs have, such as one contact's, makes no band.
        if max(map(len, by_day.values())) * 2 > runs
    }
