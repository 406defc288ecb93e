"""The charts of an explanation."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, islice
from math import floor, gcd, log10

from forklore import sim
from forklore.cli.summaries import grids
from forklore.cli.summaries.explanations.sections import clear_levers, parts_of, stream_name
from forklore.cli.summaries.explanations.streams import Stream, streams_of
from forklore.cli.summaries.words import Words, capital
from forklore.cli.terminal import output
from forklore.cli.web.charts import plotting
from forklore.cli.web.charts.figures import Figure, are_whole
from forklore.cli.web.charts.plotting import BLUE, GREY, ORANGE, chart, numbers, svg
from forklore.sim.analysis.explanations.levers import Measured
from forklore.sim.analysis.explanations.over_time import Band, OverTime
from forklore.sim.analysis.simulate import Summary

_BARS, _ROWS, _PARTS = 24, 8, 5
_SHOWN = 0.995
"""Of the runs. A long, thin tail beyond them would squeeze the rest into one bar."""


def distribution(title: str, summary: Summary) -> Figure:
    width, shares, beyond = even_bars(summary.counts)
    note = f"Mean {output.number(summary.mean)} (95% interval: {output.interval(summary.ci)})."
    if pooled := grids.pooled(summary):
        rate, interval = output.number(pooled.mean), output.interval(pooled.ci)
        mean = output.number(summary.mean)
        note = f"Pooled {rate} (95% interval: {interval}). The bars are single runs, whose mean is {mean}."
    if beyond:
        note += f" Off the chart: {output.percent(beyond)}, up to {output.number(summary.max)}."
    if summary.share < 1:
        note += f" It has a value in {output.percent(summary.share)} of the runs."
    with chart(150) as axes:
        axes.bar(list(shares), list(shares.values()), 0.85 * width, color=BLUE)
        numbers(axes.xaxis, whole=are_whole(summary.counts))
        numbers(axes.yaxis, percent=True)
        axes.xaxis.grid(False)
        return Figure(title, svg(axes), note=note)


def even_bars(counts: Mapping[float, int]) -> tuple[float, dict[float, float], float]:
    """Their one width, each one's share by its middle, and the share of the runs beyond the last."""
    values, runs = sorted(counts), sum(counts.values())
    reached = zip(values, accumulate(counts[value] for value in values), strict=True)
    low, high = (
        values[0],
        max(values[1], next(one for one, so_far in reached if so_far >= _SHOWN * runs)),
    )
    high = values[-1] if values[-1] - low <= 1.5 * (high - low) else high
    # Whole values fall on a grid, and a bar must hold as many of its points as any other.
    unit = gcd(*(int(value - low) for value in values)) if are_whole(values) else 0
    least = (high - low) / _BARS
    scale = unit or 10.0 ** floor(log10(least))
    sizes = (scale * digit * 10**power for power in range(20) for digit in (1, 2, 5))
    width = next(size for size in sizes if size >= least)
    first = low if unit else floor(low / width) * width
    bars = Counter[int]()
    for value in values:
        bars[floor((value - first) / width + 1e-9)] += counts[value]
    last = floor((high - first) / width + 1e-9)
    shares = {first + at * width + (width - unit) / 2: bars[at] / runs for at in range(last + 1)}
    return width, shares, sum(count for at, count in bars.items() if at > last) / runs


def bands(found: OverTime, words: Words, most: int) -> list[Figure]:
    """A chart for each of the first lines that ever moved, or differed between runs."""
    moving = (
        (name, line)
        for name, line in found.lines.items()
        if min(min(one.p5, one.mean) for one in line) < max(max(one.p95, one.mean) for one in line)
    )
    return [
        _band(
            name if ": " in name else words.metric_name(name),
            line,
            found.unit,
            name in words.chances,
        )
        for name, line in islice(moving, most)
    ]


def _band(title: str, band: Sequence[Band], unit: str, is_chance: bool) -> Figure:
    """A yes or no has only its share."""
    days, lows, highs = zip(*((one.at, one.p5, one.p95) for one in band), strict=True)
    with chart(165) as axes:
        if not is_chance:
            axes.fill_between(days, lows, highs, facecolor=BLUE, alpha=0.22)
            axes.plot(days, [one.p50 for one in band], BLUE)
        axes.plot(days, [one.mean for one in band], ORANGE, linestyle="dashed")
        axes.axhline(0, color=GREY, linewidth=0.8, zorder=1)
        axes.set(xlabel=unit, xlim=(0, max(days)))
        numbers(axes.xaxis, whole=True)
        numbers(axes.yaxis, whole=not is_chance and are_whole(lows + highs), percent=is_chance)
        return Figure(title, svg(axes))


def effects(found: sim.Explanation, words: Words) -> list[Figure]:
    """Of those that can be told from zero."""
    steps = (next(one for one in both if one.clear) for both in clear_levers(found).values())
    levers = [(f"{one.label}: {one.from_} to {one.to}", one) for one in steps]
    rules = [(one.label, one) for one in found.rules if one.clear]
    return [
        _ranked(title, some[:_ROWS], words.metric_name(found.metric), found.metric in words.chances)
        for title, some in (("The numbers that matter most", levers), ("Rules turned off", rules))
        if some
    ]


def _ranked(
    title: str, rows: Sequence[tuple[str, Measured]], metric: str, is_chance: bool
) -> Figure:
    scale = 100 if is_chance else 1
    deltas, lows, highs = zip(
        *([scale * x for x in (one.delta, *one.ci)] for _, one in rows), strict=True
    )
    with chart(40) as axes:
        places = plotting.row_names(axes, (capital(name) for name, _ in rows))
        axes.barh(places, deltas, 9, color=[BLUE if one > 0 else ORANGE for one in deltas])
        axes.hlines(places, lows, highs, GREY, linewidth=1.5, zorder=3)
        axes.axvline(0, color=GREY, linewidth=0.8, zorder=1)
        axes.set(xlabel=f"change in {metric}{', in points' * is_chance}", xmargin=0.05)
        numbers(axes.xaxis, signed=True)
        return Figure(title, svg(axes), note="All the intervals hold together, 19 times in 20.")


def flows(found: sim.Explanation, words: Words, most: int) -> list[Figure]:
    streams = (one for one in streams_of(found) if len(parts_of(one, words)) > 1)
    return [_stream(one, words) for one in islice(streams, most)]


def _stream(stream: Stream, words: Words) -> Figure:
    names, gained, lost = zip(*parts_of(stream, words)[:_PARTS], strict=True)
    ways = (("gained", stream.gained, BLUE), ("lost", stream.lost, ORANGE))
    legend = [(f"{output.number(total, 3)} {way}", colour) for way, total, colour in ways if total]
    with chart(24) as axes:
        places = plotting.row_names(axes, names)
        axes.barh(places, gained, 9, color=BLUE)
        axes.barh(places, [-one for one in lost], 9, color=ORANGE)
        axes.axvline(0, color=GREY, linewidth=0.8, zorder=1)
        numbers(axes.xaxis, signed=True)
        return Figure(f"{stream_name(stream, words)}, in a run", svg(axes), legend)
