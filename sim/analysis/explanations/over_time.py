"""How the numbers move: along one stored campaign, or as bands over all the runs of a batch."""

from collections import defaultdict
from functools import partial
from math import ceil
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from attrs import frozen

from forklore.sim.analysis.batches.default_runs import usual_runs
from forklore.sim.analysis.batches.engines import CHECKED_RUNS, compiles
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.explanations.main_loop import main_loop
from forklore.sim.analysis.explanations.samples import Plan, Samples, measured, sampled
from forklore.sim.analysis.statistics.spread import Spread
from forklore.sim.campaign.stored.snapshots import SNAPSHOT_EVERY
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.compiled.lowering.samples import MOMENTS, SAMPLED_RUNS
from forklore.sim.engine.chance import luck
from forklore.sim.engine.core.clock import ActionRequested, DayReset
from forklore.sim.engine.core.world import View
from forklore.sim.engine.loading.rulebook import Rulebook

_MOST_DAYS = 130
"""A longer campaign is sampled, so that a chart costs the same at any length."""

_SCOUTS, _PILOT_RUNS = 5, 100
_CHUNK, _CHUNK_VALUES = 20, 2_000_000

Line: TypeAlias = tuple[str, str]
"""A chart's title, and the name of one line in it."""


class Band(NamedTuple):
    """One line `at` the end of a day or a pass, over the `runs` in which it has a value then."""

    at: int
    mean: float
    p5: float
    p25: float
    p50: float
    p75: float
    p95: float
    runs: int


@frozen(kw_only=True)
class OverTime:
    """A run that has ended counts with its last values. `going` has the share that had not.

    The `lines` go by name: the scenario's own metrics, what its systems chart, and their metrics.
    """

    unit: Literal["day", "pass", "step"]
    runs: int
    lines: dict[str, list[Band]]
    going: dict[int, float]
    engine: Literal["compiled", "python"]
    notes: tuple[str, ...] = ()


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


def across(start: StartingPoint, options: BatchOptions) -> OverTime:
    """The runs are those of `simulate` with the same options. Call it inside `with options.workers`.

    It goes by days or, in a game of one day, by the passes of its main loop, for as long as 19 runs
    in 20 last. A game of one day and no loop has no lines.
    """
    runs = options.runs or usual_runs([start], options.engine)
    seed = luck.checked_seed(start.seed if options.seed is None else options.seed)
    scouts = [start.game(int(luck.run_seed(seed, run))) for run in range(_SCOUTS)]
    today = scouts[0].step.day
    loop = main_loop(scouts)
    plan = Plan(start, seed, _gauges(Rulebook.of(start.world)), loop)
    origin = today - 1 if loop is None else 0
    is_compiled, notes = _compiles(plan._replace(moments=(origin + 1, origin + 2)), options.engine)
    length = int(
        _played(plan, is_compiled, min(runs, _PILOT_RUNS), options.quiet).lengths.percentile(95)
    )
    lines: dict[str, list[Band]] = {}
    going: dict[int, float] = {}
    if loop is not None or length > today:
        # A run may end in the middle of a pass.
        plan = plan._replace(moments=_spaced(origin, length) + (length + 1,) * (loop is not None))
        found = _played(plan, is_compiled, runs, options)
        moments = plan.moments[: -1 if loop is not None and _ends_still(found) else None]
        lines = _bands(plan, found, moments, origin, runs)
        going = {at: count / runs for at, count in zip(moments, found.going.tolist(), strict=False)}
    return OverTime(
        unit="day" if loop is None else "pass" if loop.script else "step",
        runs=runs,
        lines=lines,
        going=going,
        engine="compiled" if is_compiled else "python",
        notes=notes,
    )


def _leading(rules: Rulebook) -> list[str]:
    charted = (gauge.name for gauge in rules.names.gauges.values() if gauge.charted)
    return [*rules.top_level.metrics, *charted]


def _gauges(rules: Rulebook) -> tuple[str, ...]:
    """A counter that is not charted is a sum over friends and foes."""
    others = (
        one for one in rules.metrics.gauges if one != "finished" and not one.startswith("counters.")
    )
    return tuple(dict.fromkeys(["days", *_leading(rules), *others]))


def _spaced(origin: int, last: int) -> tuple[int, ...]:
    stride = max(1, ceil((last - origin) / (MOMENTS - 1)))
    return (*range(origin + stride, last, stride), last) if last > origin else ()


def _compiles(plan: Plan, engine: str) -> tuple[bool, tuple[str, ...]]:
    """With a note, if the engines differ on the first few runs."""
    if not compiles(engine, plan.start.world, plan.lower):
        return False, ()
    quick, true = (sampled(plan, is_compiled, 0, CHECKED_RUNS) for is_compiled in (True, False))
    for name in plan.gauges:
        if quick.line(name) != true.line(name) or quick.lengths.counts != true.lengths.counts:
            return False, (
                f"The compiled rules gave other values of {name} over time than the interpreter, "
                "which played them instead. That is a fault in Forklore: please report it.",
            )
    return True, ()


def _played(plan: Plan, is_compiled: bool, runs: int, options: BatchOptions) -> Samples:
    calls = _CHUNK_VALUES // (SAMPLED_RUNS * len(plan.gauges) * MOMENTS)
    size = SAMPLED_RUNS * max(1, calls) if is_compiled else _CHUNK
    found = Samples(len(plan.moments))
    for part in options.workers.in_parts(partial(sampled, plan, is_compiled), runs, size):
        found.merge(part)
        options.on_progress(found.lengths.runs, runs)
    return found


def _ends_still(found: Samples) -> bool:
    """Whether the last moment only repeats the one before it."""
    is_still = (one[-1:] == one[-2:-1] for name, one in found.lines.items() if name != "days")
    return not found.going[-1] and all(is_still)


def _bands(
    plan: Plan, found: Samples, moments: tuple[int, ...], origin: int, runs: int
) -> dict[str, list[Band]]:
    start, world = plan.start, plan.start.world
    rules = Rulebook.of(world)
    # Before its setup the world is half made, and futures from within a step each have their own.
    is_shared = not (start.logged or rules.schedule.is_setting_up(world.clock))
    at_first = dict(measured(world, plan.gauges)) if is_shared else {}
    plotted = sorted(found.lines.keys() - set(plan.gauges))
    lines = {}
    for name in dict.fromkeys([*_leading(rules), *plotted, *plan.gauges[1:]]):
        spreads = found.line(name)
        # A line that only a few runs have, such as one contact's, makes no band.
        if max(one.runs for one in spreads) > (runs / 2 if name in plotted else 0):
            (first := Spread()).add(np.array([at_first.get(name, np.nan)]))
            bands = [_band(origin, first)._replace(runs=runs)] if first.runs else []
            reached = zip(moments, spreads, strict=False)
            lines[name] = bands + [_band(at, one) for at, one in reached if one.runs]
    return lines


def _band(at: int, spread: Spread) -> Band:
    p5, p25, p50, p75, p95 = spread.percentiles(5, 25, 50, 75, 95)
    return Band(at, spread.mean, p5, p25, p50, p75, p95, spread.runs)
