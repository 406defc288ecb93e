"""Charts put each value where their axes say, and reports say what they were made with."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest

from forklore.cli.web.charts import figures, plotting
from support.campaigns import SMALL


def groups(svg, kind):
    every = ElementTree.fromstring(svg).findall(".//{*}g[@id]")
    return [group for group in every if group.get("id").startswith(kind)]


def texts(svg, kind):
    return [group.find(".//{*}text").text for group in groups(svg, kind)]


def guides(svg, axis):
    """Each number on an axis, and where its guide line crosses the axis."""
    lines = [pieces(tick.find(".//{*}path")) for tick in groups(svg, f"{axis}tick")]
    places = [line[0][0][axis == "y"] for line in lines]
    return dict(zip(texts(svg, f"{axis}tick"), places, strict=True))


def drawn(svg, colour=plotting.BLUE):
    paths = ElementTree.fromstring(svg).findall(".//{*}path[@clip-path]")
    return [piece for path in paths if colour in path.get("style") for piece in pieces(path)]


def pieces(path):
    """The corners of each unbroken piece."""
    pairs = (re.findall(r"(-?[\d.]+) (-?[\d.]+)", piece) for piece in path.get("d").split("M")[1:])
    return [
        [*dict.fromkeys((round(float(x), 2), round(float(y), 2)) for x, y in one)] for one in pairs
    ]


def over_time(values):
    [figure] = figures.over_time({("a", "b"): values, ("still", "c"): dict.fromkeys(range(5), 0.0)})
    return figure.svg


def columns(names):
    return figures.against_expected("", [(name, 1, 1.0) for name in names]).svg


def test_a_line_holds_each_value_until_it_changes_and_breaks_where_there_is_none():
    svg = over_time({0: 1.0, 1: 3.0, 3: 2.0, 4: 2.0})
    x, y = guides(svg, "x"), guides(svg, "y")
    expected = [["01", "11", "13", "23"], ["32", "42"]]
    assert drawn(svg) == [[(x[day], y[value]) for day, value in piece] for piece in expected]


def test_a_column_stands_on_its_name_and_is_as_tall_as_its_count():
    svg = figures.against_expected("", [("a", 4, 2.0), ("b", 6, 2.0)]).svg
    x = [float(tick.find(".//{*}text").get("x")) for tick in groups(svg, "xtick")]
    y = guides(svg, "y")
    for colour, heights in [(plotting.BLUE, "46"), (plotting.ORANGE, "22")]:
        tops = [((left[0] + right[0]) / 2, left[1]) for *_, right, left in drawn(svg, colour)]
        expected = zip(x, map(y.get, heights), strict=True)
        assert tops == [pytest.approx(top, abs=0.01) for top in expected]


def test_an_interval_lies_under_its_whole_name():
    long = "characters.fighter.armour_class, when the shield is up and the torch is out"
    svg = figures.ranges("", {long: (1, 2, 3), "short": (0, 1, 4)}).svg
    x, (first, second) = guides(svg, "x"), drawn(svg)
    assert [[at for at, _ in row] for row in (first, second)] == [
        [x["1"], x["3"]],
        [x["0"], x["4"]],
    ]
    *lines, short = texts(svg, "row")
    assert (len(lines), " ".join(lines), short) == (2, long, "short")
    y = [float(row.find(".//{*}text").get("y")) for row in groups(svg, "row")]
    assert y[0] < y[1] < first[0][1] < y[2] < second[0][1]


@pytest.mark.parametrize(
    ("ends", "kind", "ticks"),
    [
        ([0, 1], {"whole": True}, "0 1"),
        ([0, 40], {}, "0 10 20 30 40"),
        ([-0.3, 0.1], {"signed": True}, "−0.3 −0.2 −0.1 0 +0.1"),
        ([10_000.1, 10_000.5], {}, "10,000.1 10,000.2 10,000.3 10,000.4 10,000.5"),
        ([0, 6_000_000], {}, "0 2,000,000 4,000,000 6,000,000"),
        ([0, 1], {"percent": True}, "0% 20% 40% 60% 80% 100%"),
        ([0, 0.015], {"percent": True}, "0% 0.5% 1% 1.5%"),
    ],
)
def test_an_axis_has_round_ticks_that_fit_side_by_side(ends, kind, ticks):
    with plotting.chart() as axes:
        axes.set(xlim=ends, yticks=[])
        plotting.numbers(axes.xaxis, **kind)
        assert texts(plotting.svg(axes), "xtick") == ticks.split()


@pytest.mark.filterwarnings("ignore:Glyph")
def test_names_stay_text():
    written = ["<b>&amp;", "$x^2$", "</svg>", "%s {0}", "é龍", '<a b target="_blank"']
    assert texts(columns(written), "xtick") == written
    assert texts(figures.ranges("", dict.fromkeys(written, (0, 1, 2))).svg, "row") == written


def test_a_control_character_in_a_name_is_spelt_out():
    svg = figures.ranges("", {"Bell\x07": (0, 1, 2), "Nul\x00\uffff": (1, 2, 3)}).svg
    assert texts(svg, "row") == ["Bell\\x07", "Nul\\x00\ufffd"]


def test_ones_own_matplotlib_settings_neither_change_a_chart_nor_are_changed():
    import matplotlib

    plain = columns("ab")
    with matplotlib.rc_context({"text.color": "red", "font.size": 30}):
        assert columns("ab") == plain
        assert matplotlib.rcParams["font.size"] == 30


def test_only_drawing_loads_matplotlib():
    code = "import sys, forklore.cli.web.charts.figures; sys.exit('matplotlib' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_sweep_of_a_metric_that_never_has_a_value_has_no_chart(forklore, here):
    vary = "--vary wishstone.max_turns=1,2 --metric wishstone.won.random"
    forklore(f"sweep wishstone {vary} --runs 2 --html r.html")
    assert "<svg" not in (here / "r.html").read_text("utf-8")


def test_threads_draw_what_one_thread_does():
    lines = [{0: 0.0, 2: float(height)} for height in range(1, 5)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(over_time, lines)) == list(map(over_time, lines))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on addresses")
def test_a_report_is_drawn_in_4_gb_of_addresses(here):
    (here / "s.toml").write_text('schedule = "counters.gold += 1d6"\ncounters.gold = {}')
    limited = 'ulimit -v 4000000; exec "$0" -m forklore.cli report s.toml --runs 20 --workers 1'
    subprocess.run(["sh", "-c", limited, sys.executable], check=True)
    assert f"fill: {plotting.BLUE}" in (here / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "line",
    [
        "report s.toml --runs 5 --out",
        "compare s.toml --change days=2 --runs 5 --html",
        "sweep s.toml --vary trackers.plan.start=2,3 --runs 5 --html",
        "check monty-hall --html",
    ],
)
@pytest.mark.usefixtures("few_charts")
def test_a_page_names_every_setting_that_it_was_made_with(line, forklore, here):
    (here / "s.toml").write_text(SMALL)
    forklore(line, "r.html", "--set", "max_days=77", "--set", "title=<i>")
    page = (here / "r.html").read_text("utf-8")
    assert "<code>--set max_days=77</code>, <code>--set title=&lt;i&gt;</code>" in page
