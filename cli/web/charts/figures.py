"""What each chart shows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import cycle
from math import ceil
from statistics import pstdev
from typing import NamedTuple

from markupsafe import Markup

from forklore.cli.summaries import grids, turning_points
from forklore.cli.terminal import output
from forklore.cli.terminal.histograms import bars
from forklore.cli.web.charts.plotting import (
    Axis,
    Mark,
    Point,
    band,
    columns,
    counting,
    names,
    numbers,
    plot,
)
from forklore.sim import Comparison, Sweep, TurningPoints
from forklore.sim.analysis.explanations.over_time import Band, Line
from forklore.sim.analysis.simulate import Summary

# Readable on both white and near-black.
_PALETTE = ["#3b82d6", "#e0762b", "#2a9d78", "#c2528b", "#8a6fd6", "#b39418", "#3aa6b9", "#d1504a"]
_BLUE, _ORANGE = _PALETTE[:2]
_GREY = "#888"


class Figure(NamedTuple):
    title: str
    svg: Markup
    legend: Sequence[tuple[str, str]] = ()
    note: str = ""


def over_time(lines: Mapping[Line, Mapping[int, float]]) -> list[Figure]:
    """A chart for each title in which anything moved."""
    charts: dict[str, dict[str, Mapping[int, float]]] = defaultdict(dict)
    for (title, name), values in lines.items():
        charts[title][name] = values
    days = sorted({day for values in lines.values() for day in values})
    return [
        _steps(title, named, days)
        for title, named in charts.items()
        if any(len(set(values.values())) > 1 for values in named.values())
    ]


def _steps(title: str, lines: Mapping[str, Mapping[int, float]], days: list[int]) -> Figure:
    most = sorted(lines, key=lambda name: -pstdev(lines[name].values()))[: len(_PALETTE)]
    legend = list(zip((name for name in lines if name in most), _PALETTE, strict=False))
    marks = [Mark("line", colour, list(_stairs(lines[name], days))) for name, colour in legend]
    y = numbers([0, *(value for name in most for value in lines[name].values())])
    note = f"The {len(most)} of {len(lines)} that moved most." if len(most) < len(lines) else ""
    return Figure(title, plot(counting("day", days[-1]), y, marks), legend, note)


def _stairs(values: Mapping[int, float], days: list[int]) -> Iterator[Point]:
    """The corners of a line that holds each value until the next day that has another."""
    held = None
    for day in days:
        if (value := values.get(day)) != held or day == days[-1]:
            yield from ((day, held), (day, value))
            held = value


def bands(lines: Mapping[Line, Sequence[Band]]) -> list[Figure]:
    """A chart for each line that ever moved, or differed between runs."""
    return [
        _band(f"{title}: {name}", days)
        for (title, name), days in lines.items()
        if min(band.p5 for band in days) < max(band.p95 for band in days)
    ]


def _band(title: str, days: Sequence[Band]) -> Figure:
    x = counting("day", max(one.day for one in days))
    y = numbers([0, *(end for one in days for end in (one.p5, one.p95))])
    marks = [
        band(_BLUE, [(one.day, one.p5, one.p95) for one in days]),
        Mark("line", _BLUE, [(one.day, one.p50) for one in days]),
    ]
    return Figure(title, plot(x, y, marks, height=175))


def distribution(name: str, summary: Summary, is_chance: bool = False) -> Figure:
    counts = bars(summary.counts)
    if is_chance:
        counts = {output.cell_text(bool(value)): runs for value, runs in summary.counts.items()}
    shares = [count / summary.runs for count in counts.values()]
    svg = columns(names(counts), numbers([0, *shares], percent=True), _BLUE, shares)
    mean, interval = grids.mean(summary.mean, is_chance), grids.interval(summary.ci, is_chance)
    note = f"{'Chance' if is_chance else 'Mean'} {mean} (95% interval: {interval})."
    if pooled := grids.pooled(summary):
        rate, interval = output.number(pooled.mean), output.interval(pooled.ci)
        note = f"Pooled {rate} (95% interval: {interval}). The bars are single runs, whose mean is {mean}."
    if summary.share < 1:
        note += f" It has a value in {output.percent(summary.share)} of the runs."
    return Figure(name, svg, note=note)


def against_expected(title: str, bars: Sequence[tuple[str, int, float]]) -> Figure:
    labels, seen, expected = zip(*bars, strict=True)
    svg = columns(names(labels), numbers([0, *seen, ceil(max(expected))]), _BLUE, seen, expected)
    return Figure(title, svg, note=f"{sum(seen):,} thrown. The outlines are what fair dice give.")


def odds(found: TurningPoints, name: str = "", links: Sequence[str] = ()) -> Figure:
    """`name` is the metric's, in words. Each turning point's dot leads to one of the `links`."""
    turns = [(point.seq, point.after) for point in found.points]
    heights = [*(end for one in found.curve for end in one.ci), *(after for _, after in turns)]
    y = numbers([0, 1], percent=True) if turning_points.is_chance(found) else numbers(heights)
    marks = [
        band(_BLUE, [(one.seq, *one.ci) for one in found.curve]),
        Mark("line", _BLUE, [(one.seq, one.mean) for one in found.curve]),
        Mark("dots", _ORANGE, turns, [str(rank) for rank, _ in enumerate(turns, 1)], links),
    ]
    svg = plot(counting("event", found.curve[-1].seq), y, marks, 500, 275)
    return Figure(f"{name or found.metric}, as it stood", svg, note="The band is a 95% interval.")


def contrasts(found: Comparison) -> list[Figure]:
    """The metrics that clearly changed, each against its own size, so that they share one axis."""
    shares = {
        name: (one.ci[0] / size, one.delta / size, one.ci[1] / size)
        for _, name, one in reversed([*grids.contrasts(found.metrics)])
        if grids.is_clear(one) and (size := max(abs(one.a), abs(one.b)))
    }
    if not shares:
        return []
    ends = [0, *(end for one in shares.values() for end in one)]
    x = numbers(ends, percent=True, signed=True)
    x = x.cut_to(min(ends), max(ends), "b − a, as a share of the larger")
    return [ranges("What clearly changed", shares, x, zero=True)]


def ranges(
    title: str, rows: Mapping[str, Sequence[float]], x: Axis | None = None, zero: bool = False
) -> Figure:
    """Each row is the low end of an interval, a figure, and the high end."""
    x, y = x or numbers([*[0] * zero, *(end for row in rows.values() for end in row)]), names(rows)
    marks = [Mark("rule", _GREY, [(0, y.low), (0, y.high)])] if zero else []
    for row, (low, middle, high) in enumerate(rows.values()):
        marks += (
            Mark("line", _BLUE, [(low, row), (high, row)]),
            Mark("dots", _BLUE, [(middle, row)]),
        )
    return Figure(title, plot(x, y, marks, 420, 50 + 22 * len(rows)), note="With 95% intervals.")


def swept(found: Sweep, is_chance: bool = False) -> list[Figure]:
    """For each setting, a line for each combination of the others."""
    has_values = any(found.metric in point.metrics for point in found.points)
    return [_along(key, found, is_chance) for key in found.effects if has_values]


def _along(key: str, found: Sweep, is_chance: bool) -> Figure:
    values = list(dict.fromkeys(str(point.settings[key]) for point in found.points))
    lines: dict[str, list[tuple[int, float, tuple[float, float]]]] = defaultdict(list)
    for point in found.points:
        if figure := point.metrics.get(found.metric):
            others = ((name, value) for name, value in point.settings.items() if name != key)
            rest = ", ".join(f"{name.rpartition('.')[2]} {value}" for name, value in others)
            at, shown = values.index(str(point.settings[key])), figure.leading
            lines[rest].append((at, shown.mean, shown.ci))
    colours = dict(zip(lines, cycle(_PALETTE)))
    marks: list[Mark] = []
    for rest, line in lines.items():
        means = [(at, mean) for at, mean, _ in line]
        intervals = [(at, end) for at, _, ci in line for end in (*ci, None)]
        colour = colours[rest]
        marks += (
            Mark("line", colour, means),
            Mark("dots", colour, means),
            Mark("rule", colour, intervals),
        )
    y = numbers(
        [end for line in lines.values() for *_, ci in line for end in ci], percent=is_chance
    )
    legend = list(colours.items()) if 1 < len(colours) <= len(_PALETTE) else []
    return Figure(f"{grids.swept(found)}, by {key}", plot(names(values), y, marks), legend)
