"""Charts, as inline SVG. The page's style sheet colours their text, so that they follow its theme."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import pstdev
from typing import Any, NamedTuple

import altair as alt
import vl_convert
from markupsafe import Markup

from forklore.cli import swings
from forklore.cli.charts import bars
from forklore.sim import Comparison, Sweep, TurningPoints
from forklore.sim.analysis.over_time import Band, Line
from forklore.sim.analysis.simulating import Summary

# Readable on both white and near-black.
PALETTE = ["#3b82d6", "#e0762b", "#2a9d78", "#c2528b", "#8a6fd6", "#b39418", "#3aa6b9", "#d1504a"]
_WIDTH, _HEIGHT = 340, 170


class Figure(NamedTuple):
    title: str
    svg: Markup
    legend: Sequence[tuple[str, str]] = ()
    note: str = ""


def _svg(chart: Any, width: int = _WIDTH, height: int = _HEIGHT) -> Markup:
    spec = chart.properties(width=width, height=height).to_dict(validate=False)
    axis = {
        "labelFontSize": 11,
        "titleFontSize": 11,
        "titleFontWeight": "normal",
        "labelLimit": 150,
    }
    spec |= {
        "background": None,
        "config": {"view": {"stroke": None}, "axis": axis, "axisX": {"grid": False}},
    }
    svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
    # Vega escapes all text itself. Without a fixed size, the drawing fits its column.
    return Markup(re.sub(r' width="[\d.]+" height="[\d.]+"', "", svg, count=1))


def _chart(rows: Sequence[Mapping[str, object]]) -> Any:
    return alt.Chart({"values": rows})


def _days(last: int) -> alt.X:
    return alt.X(
        "day:Q",
        title="day",
        scale=alt.Scale(domain=[0, last], nice=False),
        axis=alt.Axis(format="d", tickMinStep=1, tickCount=min(7, last)),
    )


def over_time(lines: Mapping[Line, Mapping[int, float]]) -> list[Figure]:
    """A chart for each title in which anything moved, of the lines that moved most."""
    charts: dict[str, dict[str, Mapping[int, float]]] = defaultdict(dict)
    for (title, name), values in lines.items():
        charts[title][name] = values
    days = sorted({day for values in lines.values() for day in values})
    figures = []
    for title, named in charts.items():
        moved = {name: pstdev(values.values()) for name, values in named.items()}
        if not any(moved.values()):
            continue
        most = sorted(moved, key=moved.__getitem__, reverse=True)[: len(PALETTE)]
        legend = list(zip((name for name in named if name in most), PALETTE, strict=False))
        rows = [
            {"day": day, "value": named[name].get(day), "colour": colour}
            for name, colour in legend
            for day in days
        ]
        whole = all(value.is_integer() for values in named.values() for value in values.values())
        # Vega halves a step that is already the least, unless it is asked for fewer ticks.
        reach = max(abs(value) for name in most for value in named[name].values())
        y = alt.Y("value:Q", title=None, axis=alt.Axis(tickCount=min(5, reach) if whole else 5))
        chart = _chart(rows).mark_line(interpolate="step-after", strokeWidth=2, opacity=0.9)
        chart = chart.encode(
            _days(days[-1]), y, color=alt.Color("colour:N", scale=None), detail="colour:N"
        )
        note = f"The {len(most)} of {len(named)} that moved most." if len(most) < len(named) else ""
        figures.append(Figure(title, _svg(chart), legend, note))
    return figures


def bands(lines: Mapping[Line, Sequence[Band]]) -> list[Figure]:
    figures = []
    for (title, name), days in lines.items():
        if len({figure for band in days for figure in band[1:]}) > 1:
            base = _chart([band._asdict() for band in days]).encode(
                _days(max(band.day for band in days))
            )
            y = alt.Y("p5:Q", title=None, axis=alt.Axis(tickCount=5))
            area = base.mark_area(opacity=0.22, color=PALETTE[0]).encode(y, y2="p95:Q")
            figures.append(
                Figure(
                    f"{title}: {name}",
                    _svg(area + base.mark_line(color=PALETTE[0]).encode(y="p50:Q"), height=130),
                )
            )
    return figures


def distribution(name: str, summary: Summary, note: str) -> Figure:
    rows = [
        {"value": label, "share": weight / summary.runs}
        for label, weight in bars(summary.counts).items()
    ]
    x = alt.X(
        "value:N", sort=None, title=None, axis=alt.Axis(labelAngle=0 if len(rows) < 9 else -45)
    )
    y = alt.Y("share:Q", title=None, axis=alt.Axis(format="%", tickCount=4))
    return Figure(
        name, _svg(_chart(rows).mark_bar(color=PALETTE[0]).encode(x, y), height=130), note=note
    )


def odds(found: TurningPoints) -> Figure:
    rows = [{"event": o.seq, "mean": o.mean, "low": o.ci[0], "high": o.ci[1]} for o in found.curve]
    scale = alt.Scale(domain=[0, 1]) if swings.is_chance(found) else alt.Scale(zero=False)
    axis = alt.Axis(format="%" if swings.is_chance(found) else ",", tickCount=5)
    x = alt.X(
        "event:Q",
        title="event",
        scale=alt.Scale(domain=[0, found.curve[-1].seq], nice=False),
        axis=alt.Axis(format="d", tickCount=min(6, found.curve[-1].seq)),
    )
    area = (
        _chart(rows)
        .mark_area(opacity=0.2, color=PALETTE[0])
        .encode(x, alt.Y("low:Q", title=None, scale=scale, axis=axis), y2="high:Q")
    )
    line = _chart(rows).mark_line(color=PALETTE[0], strokeWidth=2).encode(x, y="mean:Q")
    marks = [
        {"event": p.seq, "mean": p.after, "rank": rank} for rank, p in enumerate(found.points, 1)
    ]
    dots = _chart(marks).mark_circle(size=110, opacity=1, color=PALETTE[1]).encode(x, y="mean:Q")
    labels = (
        _chart(marks)
        .mark_text(dx=-12, dy=-4, fontWeight="bold")
        .encode(x, y="mean:Q", text="rank:O")
    )
    return Figure(
        f"{found.metric}, as it stood",
        _svg(area + line + dots + labels, 460, 230),
        note="The band is a 95% interval.",
    )


def contrasts(found: Comparison) -> list[Figure]:
    """The metrics that clearly changed, each against its own size, so that they share one axis."""
    rows = [
        {
            "metric": name,
            **{
                key: value / (size or 1)
                for key, value in zip(("delta", "low", "high"), (c.delta, *c.ci), strict=True)
            },
        }
        for name, c in found.metrics.items()
        if not c.ci[0] <= 0 <= c.ci[1] and (size := max(abs(c.a), abs(c.b)))
    ]
    base = _chart(rows).encode(y=alt.Y("metric:N", sort=None, title=None))
    x = alt.X(
        "low:Q", title="b − a, as a share of the larger", axis=alt.Axis(format="+%", tickCount=5)
    )
    ranges = base.mark_rule(color=PALETTE[0], strokeWidth=3).encode(x, x2="high:Q")
    zero = _chart([{"delta": 0}]).mark_rule(color="#888").encode(x="delta:Q")
    chart = (
        ranges + zero + base.mark_circle(size=70, opacity=1, color=PALETTE[0]).encode(x="delta:Q")
    )
    return (
        [
            Figure(
                "What clearly changed", _svg(chart, 260, 22 * len(rows)), note="With 95% intervals."
            )
        ]
        if rows
        else []
    )


def swept(found: Sweep) -> list[Figure]:
    """For each setting, a line for each combination of the others."""
    figures = []
    for key in found.effects:
        others: dict[str, str] = {}
        rows = []
        for point in (point for point in found.points if found.metric in point.metrics):
            rest = ", ".join(
                f"{name.rpartition('.')[2]} {value}"
                for name, value in point.settings.items()
                if name != key
            )
            figure, colour = (
                point.metrics[found.metric],
                others.setdefault(rest, PALETTE[len(others) % len(PALETTE)]),
            )
            rows.append(
                {
                    "value": str(point.settings[key]),
                    "mean": figure.mean,
                    "low": figure.ci[0],
                    "high": figure.ci[1],
                    "rest": rest,
                    "colour": colour,
                }
            )
        x = alt.X("value:N", sort=None, title=None, axis=alt.Axis(labelAngle=0))
        base = _chart(rows).encode(x, color=alt.Color("colour:N", scale=None), detail="rest:N")
        line = base.mark_line(point=True).encode(
            alt.Y("mean:Q", title=None, scale=alt.Scale(zero=False))
        )
        legend = list(others.items()) if 1 < len(others) <= len(PALETTE) else []
        figures.append(
            Figure(
                f"{found.metric}, by {key}",
                _svg(line + base.mark_rule().encode(y="low:Q", y2="high:Q")),
                legend,
            )
        )
    return figures
