"""Charts, as inline SVG. The page's style sheet colours their text, so that they follow its theme."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import pstdev
from typing import Any, NamedTuple

import altair as alt
import vl_convert
from markupsafe import Markup

from forklore.cli import grids, output, swings
from forklore.cli.charts import bars
from forklore.sim import Comparison, Sweep, TurningPoints
from forklore.sim.analysis.over_time import Band, Line
from forklore.sim.analysis.simulating import Summary

# Readable on both white and near-black.
_PALETTE = ["#3b82d6", "#e0762b", "#2a9d78", "#c2528b", "#8a6fd6", "#b39418", "#3aa6b9", "#d1504a"]
_BLUE, _ORANGE = _PALETTE[:2]
_OWN_COLOUR = alt.Color("colour:N", scale=None)

_AXIS = {"labelFontSize": 11, "titleFontSize": 11, "titleFontWeight": "normal", "labelLimit": 150}
_LOOK = {
    "background": None,
    "config": {"view": {"stroke": None}, "axis": _AXIS, "axisX": {"grid": False}},
}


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
    rows = [
        {"day": day, "value": lines[name].get(day), "colour": colour}
        for name, colour in legend
        for day in days
    ]
    values = [value for name in most for value in lines[name].values()]
    # Vega halves a step that is already the least, unless it is asked for fewer ticks.
    ticks = min(5, max(map(abs, values))) if all(value.is_integer() for value in values) else 5
    y = alt.Y("value:Q", title=None, axis=alt.Axis(tickCount=ticks))
    chart = _chart(rows).mark_line(interpolate="step-after", strokeWidth=2, opacity=0.9)
    chart = chart.encode(_counting("day", days[-1]), y, color=_OWN_COLOUR, detail="colour:N")
    note = f"The {len(most)} of {len(lines)} that moved most." if len(most) < len(lines) else ""
    return Figure(title, _svg(chart), legend, note)


def bands(lines: Mapping[Line, Sequence[Band]]) -> list[Figure]:
    """A chart for each line that ever moved, or differed between runs."""
    return [
        _band(f"{title}: {name}", days)
        for (title, name), days in lines.items()
        if min(band.p5 for band in days) < max(band.p95 for band in days)
    ]


def _band(title: str, days: Sequence[Band]) -> Figure:
    x = _counting("day", max(band.day for band in days))
    y = alt.Y("p5:Q", title=None, axis=alt.Axis(tickCount=5))
    base = _chart([band._asdict() for band in days])
    area = base.mark_area(opacity=0.22, color=_BLUE).encode(x, y, y2="p95:Q")
    line = base.mark_line(color=_BLUE).encode(x, y="p50:Q")
    return Figure(title, _svg(area + line, height=130))


def distribution(name: str, summary: Summary) -> Figure:
    counts = bars(summary.counts)
    rows = [{"value": label, "share": count / summary.runs} for label, count in counts.items()]
    slant = 0 if len(rows) < 9 else -45
    x = alt.X("value:N", sort=None, title=None, axis=alt.Axis(labelAngle=slant))
    y = alt.Y("share:Q", title=None, axis=alt.Axis(format="%", tickCount=4))
    chart = _chart(rows).mark_bar(color=_BLUE).encode(x, y)
    note = f"Mean {output.number(summary.mean)} ({output.interval(summary.ci)})."
    return Figure(name, _svg(chart, height=130), note=note)


def odds(found: TurningPoints) -> Figure:
    is_chance = swings.is_chance(found)
    scale = alt.Scale(domain=[0, 1]) if is_chance else alt.Scale(zero=False)
    axis = alt.Axis(format="%" if is_chance else ",", tickCount=5)
    x, y = (
        _counting("event", found.curve[-1].seq),
        alt.Y("low:Q", title=None, scale=scale, axis=axis),
    )

    rows = [{"event": o.seq, "mean": o.mean, "low": o.ci[0], "high": o.ci[1]} for o in found.curve]
    area = _chart(rows).mark_area(opacity=0.2, color=_BLUE).encode(x, y, y2="high:Q")
    line = _chart(rows).mark_line(color=_BLUE, strokeWidth=2).encode(x, y="mean:Q")

    ranked = [{"event": p.seq, "mean": p.after, "rank": n} for n, p in enumerate(found.points, 1)]
    marks = _chart(ranked).encode(x, y="mean:Q")
    dots = marks.mark_circle(size=110, opacity=1, color=_ORANGE)
    labels = marks.mark_text(dx=-12, dy=-4, fontWeight="bold").encode(text="rank:O")
    svg = _svg(area + line + dots + labels, 460, 230)
    return Figure(f"{found.metric}, as it stood", svg, note="The band is a 95% interval.")


def contrasts(found: Comparison) -> list[Figure]:
    """The metrics that clearly changed, each against its own size, so that they share one axis."""
    rows = [
        {"metric": name, "delta": c.delta / size, "low": c.ci[0] / size, "high": c.ci[1] / size}
        for name, c in found.metrics.items()
        if grids.is_clear(c) and (size := max(abs(c.a), abs(c.b)))
    ]
    if not rows:
        return []
    axis = alt.Axis(format="+%", tickCount=5, labelFlush=False)
    x = alt.X("low:Q", title="b − a, as a share of the larger", axis=axis)
    base = _chart(rows).encode(y=alt.Y("metric:N", sort=None, title=None))
    ranges = base.mark_rule(color=_BLUE, strokeWidth=3).encode(x, x2="high:Q")
    dots = base.mark_circle(size=70, opacity=1, color=_BLUE).encode(x="delta:Q")
    zero = _chart([{"delta": 0}]).mark_rule(color="#888").encode(x="delta:Q")
    svg = _svg(ranges + zero + dots, 260, 22 * len(rows))
    return [Figure("What clearly changed", svg, note="With 95% intervals.")]


def swept(found: Sweep) -> list[Figure]:
    """For each setting, a line for each combination of the others."""
    return [_along(key, found) for key in found.effects]


def _along(key: str, found: Sweep) -> Figure:
    colours: dict[str, str] = {}
    rows = []
    for point in found.points:
        if figure := point.metrics.get(found.metric):
            others = ((name, value) for name, value in point.settings.items() if name != key)
            rest = ", ".join(f"{name.rpartition('.')[2]} {value}" for name, value in others)
            colour = colours.setdefault(rest, _PALETTE[len(colours) % len(_PALETTE)])
            place = {"value": str(point.settings[key]), "rest": rest, "colour": colour}
            rows.append({**place, "mean": figure.mean, "low": figure.ci[0], "high": figure.ci[1]})
    x = alt.X("value:N", sort=None, title=None, axis=alt.Axis(labelAngle=0))
    y = alt.Y("mean:Q", title=None, scale=alt.Scale(zero=False))
    base = _chart(rows).encode(x, color=_OWN_COLOUR, detail="rest:N")
    chart = base.mark_line(point=True).encode(y) + base.mark_rule().encode(y="low:Q", y2="high:Q")
    legend = list(colours.items()) if 1 < len(colours) <= len(_PALETTE) else []
    return Figure(f"{found.metric}, by {key}", _svg(chart), legend)


def _chart(rows: Sequence[Mapping[str, object]]) -> Any:
    return alt.Chart({"values": rows})


def _counting(field: str, last: int) -> alt.X:
    """An axis of whole numbers, from 0 to `last`."""
    scale = alt.Scale(domain=[0, last], nice=False)
    axis = alt.Axis(format="d", tickMinStep=1, tickCount=min(7, last))
    return alt.X(f"{field}:Q", title=field, scale=scale, axis=axis)


def _svg(chart: Any, width: int = 340, height: int = 170) -> Markup:
    spec = chart.properties(width=width, height=height).to_dict(validate=False)
    svg = vl_convert.vegalite_to_svg(spec | _LOOK, allowed_base_urls=[])
    # Vega escapes all text itself. Without a fixed size, the drawing fits its column.
    return Markup(re.sub(r' width="[\d.]+" height="[\d.]+"', "", svg, count=1))
