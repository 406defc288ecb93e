"""What each chart shows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import cycle, zip_longest
from math import nan
from statistics import pstdev
from typing import NamedTuple

from markupsafe import Markup

from forklore.cli.summaries import grids, turning_points
from forklore.cli.web.charts import plotting
from forklore.cli.web.charts.plotting import BLUE, GREY, ORANGE, PALETTE, chart, numbers, svg
from forklore.sim import Comparison, Sweep, TurningPoints
from forklore.sim.analysis.explanations.over_time import Line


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
    most = sorted(lines, key=lambda name: -pstdev(lines[name].values()))[: len(PALETTE)]
    legend = list(zip((name for name in lines if name in most), PALETTE, strict=False))
    note = f"The {len(most)} of {len(lines)} that moved most." if len(most) < len(lines) else ""
    with chart() as axes:
        for name, colour in legend:
            axes.step(days, [lines[name].get(day, nan) for day in days], colour, where="post")
        axes.axhline(0, color=GREY, linewidth=0.8, zorder=1)
        axes.set(xlabel="day", xlim=(0, None))  # with a margin, for a step on the last day
        numbers(axes.xaxis, whole=True)
        numbers(axes.yaxis, whole=are_whole(v for name in most for v in lines[name].values()))
        return Figure(title, svg(axes), legend, note)


def are_whole(values: Iterable[float]) -> bool:
    return all(float(value).is_integer() for value in values)


def against_expected(title: str, bars: Sequence[tuple[str, int, float]]) -> Figure:
    labels, seen, expected = zip(*bars, strict=True)
    note = f"{sum(seen):,} thrown. The outlines are what fair dice give."
    with chart(150) as axes:
        axes.bar(range(len(bars)), seen, color=BLUE)
        axes.bar(range(len(bars)), expected, fill=False, edgecolor=ORANGE)
        plotting.column_names(axes, labels)
        numbers(axes.yaxis, whole=True)
        return Figure(title, svg(axes), note=note)


def odds(found: TurningPoints, name: str = "", links: Sequence[str] = ()) -> Figure:
    """`name` is the metric's, in words. Each turning point's dot leads to one of the `links`."""
    events, lows, highs = zip(*((one.seq, *one.ci) for one in found.curve), strict=True)
    title, is_chance = f"{name or found.metric}, as it stood", turning_points.is_chance(found)
    dot = {"boxstyle": "circle, pad=0.15", "color": ORANGE}
    with chart(200) as axes:
        axes.fill_between(events, lows, highs, facecolor=BLUE, alpha=0.22)
        axes.plot(events, [one.mean for one in found.curve], BLUE)
        for rank, (turn, link) in enumerate(zip_longest(found.points, links), 1):
            at = (turn.seq, turn.after)
            axes.update_datalim([at])
            # The first is drawn last, so that it is on top of any that are close.
            axes.text(
                *at,
                str(rank),
                ha="center",
                va="center",
                bbox=dot,
                url=link,
                zorder=3 + 1 / rank,
                color="#111",
            )
        axes.set(xlabel="event", xlim=(0, events[-1]), ylim=(-0.05, 1.05) if is_chance else None)
        numbers(axes.xaxis, whole=True)
        numbers(axes.yaxis, percent=is_chance)
        return Figure(title, svg(axes), note="The band is a 95% interval.")


def contrasts(found: Comparison) -> list[Figure]:
    """The metrics that clearly changed, each against its own size, so that they share one axis."""
    shares = {
        name: (one.ci[0] / size, one.delta / size, one.ci[1] / size)
        for _, name, one in grids.contrasts(found.metrics)
        if grids.is_clear(one) and (size := max(abs(one.a), abs(one.b)))
    }
    share_of = "b − a, as a share of the larger"
    return [ranges("What clearly changed", shares, True, share_of)] if shares else []


def ranges(
    title: str, rows: Mapping[str, Sequence[float]], zero: bool = False, share_of: str = ""
) -> Figure:
    """Each row is the low end of an interval, a figure, and the high end. `share_of` names percentages."""
    lows, middles, highs = zip(*rows.values(), strict=True)
    with chart(40 if share_of else 24) as axes:
        places = plotting.row_names(axes, rows)
        axes.hlines(places, lows, highs, BLUE)
        axes.plot(middles, places, "o", color=BLUE)
        if zero:
            axes.axvline(0, color=GREY, linewidth=0.8, zorder=1)
        axes.set(xlabel=share_of, xmargin=0.05)
        numbers(axes.xaxis, percent=bool(share_of), signed=bool(share_of))
        return Figure(title, svg(axes), note="With 95% intervals.")


def swept(found: Sweep, is_chance: bool = False) -> list[Figure]:
    """For each setting, a line for each combination of the others."""
    has_values = any(found.metric in point.metrics for point in found.points)
    return [_along(key, found, is_chance) for key in found.effects if has_values]


def _along(key: str, found: Sweep, is_chance: bool) -> Figure:
    values = list(dict.fromkeys(str(point.settings[key]) for point in found.points))
    lines: dict[str, list[tuple[int, float, float, float]]] = defaultdict(list)
    for point in found.points:
        if figure := point.metrics.get(found.metric):
            others = ((name, value) for name, value in point.settings.items() if name != key)
            rest = ", ".join(f"{name.rpartition('.')[2]} {value}" for name, value in others)
            at, shown = values.index(str(point.settings[key])), figure.leading
            lines[rest].append((at, shown.mean, *shown.ci))
    colours = dict(zip(lines, cycle(PALETTE)))
    legend = list(colours.items()) if 1 < len(colours) <= len(PALETTE) else []
    with chart() as axes:
        for rest, line in lines.items():
            places, means, lows, highs = zip(*line, strict=True)
            axes.plot(places, means, "o-", color=colours[rest])
            axes.vlines(places, lows, highs, colours[rest], linewidth=1)
        plotting.column_names(axes, values)
        numbers(axes.yaxis, percent=is_chance)
        return Figure(f"{grids.swept(found)}, by {key}", svg(axes), legend)
