"""Marks on two axes, drawn by pygal as inline SVG. The page's style sheet gives them their look."""

import re
import sys
from collections.abc import Iterable, Sequence
from math import ceil, floor, isclose, log10
from typing import Any, Literal, NamedTuple, TypeAlias
from xml.etree.ElementTree import Element

import pygal
from markupsafe import Markup

from forklore.cli.terminal import output

# pygal adds an import hook for its maps. It has no `find_spec`, on which pytest's imports crash.
sys.meta_path[:] = [finder for finder in sys.meta_path if type(finder).__module__ != "pygal"]

Point: TypeAlias = tuple[float, float | None]
"""A line breaks where a point has no height."""

_TICKS = 6
_LABEL_LETTERS = 24
_UPRIGHT_LETTERS = 50
_MOST_LABELS = 18

# pygal lays the margins out by these sizes, which style.css repeats.
_TEXT = pygal.style.Style(label_font_size=11, title_font_size=11)


class Axis(NamedTuple):
    low: float
    high: float
    labels: dict[float, str]
    title: str = ""

    def cut_to(self, low: float, high: float, title: str) -> "Axis":
        labels = {at: label for at, label in self.labels.items() if low <= at <= high}
        return Axis(low, high, labels, title)


class Mark(NamedTuple):
    """A band's points go round its outline. `labels` are written beside dots, which may be `links`."""

    kind: Literal["line", "rule", "band", "dots"]
    colour: str
    points: Sequence[Point]
    labels: Sequence[str] = ()
    links: Sequence[str] = ()


def numbers(values: Sequence[float], *, percent: bool = False, signed: bool = False) -> Axis:
    """An axis from one round number to another, that holds these values."""
    low, high = min(values), max(values)
    if isclose(low, high, rel_tol=1e-12):
        room = abs(high) / 10 or 1
        low, high = low - room, high + room
    step = _round_step(high - low)
    if not percent and all(float(value).is_integer() for value in values):
        step = max(1, step)
    # Rounding keeps 0.3 / 0.1 from falling short of 3.
    first, last = floor(round(low / step, 6)), ceil(round(high / step, 6))
    decimals = max(0, -floor(log10(step)) - 2 * percent)
    spec = f"{'+' * signed},.{decimals}{'%' if percent else 'f'}"
    labels = {n * step: format(n * step, spec).replace("-", "−") for n in range(first, last + 1)}
    return Axis(first * step, last * step, labels)


def counting(title: str, last: int) -> Axis:
    """An axis of whole numbers, from 0 to `last`."""
    return numbers([0, last]).cut_to(0, last, title)


def names(labels: Iterable[str]) -> Axis:
    """An axis with these at 0, 1, 2 and so on. A long name keeps its end, where names differ."""
    shown = map(_printable, labels)
    short = [
        one if len(one) <= _LABEL_LETTERS else f"…{one[1 - _LABEL_LETTERS :]}" for one in shown
    ]
    return Axis(-0.5, len(short) - 0.5, dict(enumerate(short)))


def band(colour: str, ranges: Sequence[tuple[float, float, float]]) -> Mark:
    """Each range is a place, and the low and the high there."""
    lows, highs = [(at, low) for at, low, _ in ranges], [(at, high) for at, _, high in ranges]
    return Mark("band", colour, [*lows, *reversed(highs)])


def plot(x: Axis, y: Axis, marks: Sequence[Mark], width: int = 380, height: int = 210) -> Markup:
    chart = pygal.XY(allow_interruptions=True, print_labels=True, dots_size=4)
    for mark in marks:
        labelled: list[dict[str, object]] = [
            {"value": at, "label": text} for at, text in zip(mark.points, mark.labels, strict=False)
        ]
        for dot, link in zip(labelled, mark.links, strict=False):
            dot["xlink"] = {"href": link, "target": "_self", "aria-label": str(dot["label"])}
        is_dots = mark.kind == "dots"
        chart.add(None, labelled or mark.points, stroke=not is_dots, show_dots=is_dots)
    return _svg(chart, x, y, [(mark.kind, mark.colour) for mark in marks], width, height)


def columns(
    x: Axis, y: Axis, colour: str, heights: Sequence[float], levels: Sequence[float] = ()
) -> Markup:
    """`levels` are outlined over the columns, one for each."""
    chart = pygal.Histogram()
    chart.add(None, [(height, at - 0.45, at + 0.45) for at, height in enumerate(heights)])
    if levels:
        chart.add(None, [(level, at - 0.45, at + 0.45) for at, level in enumerate(levels)])
    return _svg(chart, x, y, [("columns", colour), ("outlines", colour)], 380, 165)


def _printable(text: str) -> str:
    """XML has no way to hold a control character, so it is spelt out, as at a terminal."""
    return re.sub(r"[\ud800-\udfff\ufffe\uffff]", "\ufffd", output.safe(text))


def _round_step(span: float) -> float:
    power = 10.0 ** floor(log10(span / _TICKS))
    return next(power * times for times in (1, 2, 5, 10) if power * times * _TICKS >= span)


def _svg(
    chart: Any, x: Axis, y: Axis, looks: Sequence[tuple[str, str]], width: int, height: int
) -> Markup:
    across = list(x.labels.items())[:: ceil(len(x.labels) / _MOST_LABELS)]
    longest = max(len(label) for _, label in across)
    slanted = (longest + 1) * len(across) > _UPRIGHT_LETTERS
    overhang = slanted * 4 * longest
    chart.add_xml_filter(lambda root: _drawing(root, looks))
    svg = chart.render(
        width=width + overhang,
        height=height + overhang,
        margin=6,
        margin_right=16,
        spacing=6,
        style=_TEXT,
        css=(),
        show_legend=False,
        xrange=(x.low, x.high),
        range=(y.low, y.high),
        x_title=_printable(x.title),
        x_labels=[{"value": at, "label": label} for at, label in across],
        y_labels=[{"value": at, "label": label} for at, label in y.labels.items()],
        x_label_rotation=-45 * slanted,
        truncate_label=_LABEL_LETTERS,
        disable_xml_declaration=True,
    )
    return Markup(svg)  # it was built as a tree, so all text in it is escaped


def _drawing(root: Element, looks: Sequence[tuple[str, str]]) -> Element:
    """Keep the drawing alone, without pygal's script, styles and tooltips, and colour its marks."""
    root[:] = root.findall("g")
    del root.attrib["id"]
    for group in root.findall(".//g"):
        group[:] = [node for node in group if node.tag not in ("title", "desc")]
    for at, (kind, colour) in enumerate(looks):
        for group in root.findall(f".//g[@class='series serie-{at} color-{at}']"):
            group.attrib.update({"class": f"mark-{kind}", "color": colour})
    return root
