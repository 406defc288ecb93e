"""Matplotlib's axes, set up to give inline SVG that reads well on a phone and in either theme."""

import re
import textwrap
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import StringIO
from math import ceil
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from forklore.cli.terminal import output

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

# Readable on both white and near-black.
PALETTE = ["#3b82d6", "#e0762b", "#2a9d78", "#c2528b", "#8a6fd6", "#b39418", "#3aa6b9", "#d1504a"]
BLUE, ORANGE = PALETTE[:2]
GREY = "#888"

# Sizes are in points. A chart is as wide as a phone, so that it is never shrunk to fit one.
_WIDTH = 320
_ROOM = 270  # what the margins leave for labels
_LINE = 13
_COLUMN_LETTERS = 24
_MOST_LABELS = 18

_STYLE = {
    "svg.fonttype": "none",  # text stays text, which charts.css colours
    "svg.hashsalt": "forklore",  # the same figures give the same file
    "text.parse_math": False,
    "font.family": "DejaVu Sans",  # wider than a browser's own, so what fits here fits there
    "font.size": 11,
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.spines.bottom": False,
    "axes.facecolor": "none",
    "axes.axisbelow": True,
    "axes.xmargin": 0.02,
    "grid.color": "#8884",
    "xtick.bottom": False,
    "ytick.left": False,
    "xtick.major.pad": 1,
    "ytick.major.pad": 1,
    "lines.linewidth": 2,
}

# Matplotlib's settings and fonts are shared by all threads.
_DRAWING = threading.Lock()
# The browser draws the letters, and has fonts for more scripts.
warnings.filterwarnings("ignore", "Glyph .* missing from font")


@contextmanager
def chart(height: float = 190) -> Iterator["Axes"]:
    """Empty axes. Draw on them, and call `svg`, inside the block."""
    # The import takes most of a second, which pages without charts do not wait for.
    from matplotlib import style
    from matplotlib.backends.backend_svg import FigureCanvasSVG
    from matplotlib.figure import Figure

    with _DRAWING, style.context(_STYLE, after_reset=True):
        figure = Figure((_WIDTH / 72, height / 72), dpi=72, frameon=False)
        yield FigureCanvasSVG(figure).figure.add_subplot()


def svg(axes: "Axes") -> Markup:
    """The finished chart, as an element of a page. Matplotlib has escaped all text in it."""
    figure: Any = axes.figure
    figure.tight_layout(pad=0.3)
    no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure.canvas.print_svg(file := StringIO(), metadata=no_metadata)
    element = file.getvalue()[file.getvalue().index("<svg") :]
    return Markup(re.sub(r'(<a [^>]*) target="_blank"', r"\1", element))  # links stay in their tab


def numbers(
    axis: "Axis", *, whole: bool = False, percent: bool = False, signed: bool = False
) -> None:
    """Mark an axis with a few round numbers."""
    from matplotlib.ticker import MaxNLocator

    def label(value: float, _: float = 0) -> str:
        shown = round(value * (100 if percent else 1), 12) + 0  # neither 3e-17 nor -0
        return f"{shown:{'+' if signed and shown else ''},.12g}{'%' * percent}".replace("-", "−")

    for most in (6, 4, 2):
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10], integer=whole))
        side_by_side = " ".join(map(label, axis.get_majorticklocs()))
        if axis is axis.axes.yaxis or _width(side_by_side) <= _ROOM:
            break
    axis.set_major_formatter(label)
    axis.grid(True)


def column_names(axes: "Axes", names: Iterable[str]) -> None:
    """Put names under 0, 1, 2 and so on. A long one keeps its end, where names differ."""
    labels = [
        one if len(one) <= _COLUMN_LETTERS else f"…{one[1 - _COLUMN_LETTERS :]}"
        for one in map(_printable, names)
    ]
    every = ceil(len(labels) / _MOST_LABELS)
    axes.set_xticks(range(0, len(labels), every), labels[::every])
    axes.set_xlim(-0.5, len(labels) - 0.5)
    widest = max(map(_width, labels))
    if (widest + 4) * len(labels) / every > _ROOM:
        axes.tick_params("x", labelrotation=60, labelrotation_mode="xtick")
        _grow(axes, 0.85 * widest)


def row_names(axes: "Axes", names: Iterable[str]) -> list[int]:
    """Write each name whole, over a row of its own, and give the rows' places on the y axis."""
    rows, top = [], 0
    for name in map(_printable, names):
        letters = ceil(len(name) * _ROOM / (_width(name) or 1))
        for line in textwrap.wrap(name, letters or 1):
            top += _LINE
            axes.text(
                0,
                top,
                line,
                transform=axes.get_yaxis_transform(),
                in_layout=False,
                gid=f"row-{top}",
            )
        rows.append(top + 10)
        top += 20
    axes.set(yticks=[], ylim=(top, 0))
    _grow(axes, top)
    return rows


def _width(text: str) -> float:
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    return text_to_path.get_text_width_height_descent(text, FontProperties(), ismath=False)[0]


def _grow(axes: "Axes", points: float) -> None:
    figure: Any = axes.figure
    figure.set_figheight(figure.get_figheight() + points / 72)


def _printable(text: str) -> str:
    """XML has no way to hold a control character, so it is spelt out, as at a terminal."""
    return re.sub(r"[\ud800-\udfff\ufffe\uffff]", "\ufffd", output.safe(text))
