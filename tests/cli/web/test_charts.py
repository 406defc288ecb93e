"""Charts put each value where their axes say, and reports say what they were made with."""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import pytest

from forklore.cli.web.charts import figures, plotting
from support.campaigns import SMALL


def found(svg, path):
    return ElementTree.fromstring(svg).findall(re.sub(r"/(?=[a-z])", "/{*}", path))


def labels(svg, axis):
    """Each label of an axis, and where its guide line crosses the axis."""
    [guides] = [g for g in found(svg, ".//g") if g.get("class", "").startswith(f"axis {axis}")]
    return {text.text: corners(line)[0][axis == "y"] for line, text in guides.findall("{*}g")}


def corners(path):
    numbers = [round(float(number), 2) for number in re.findall(r"-?[\d.]+", path.get("d"))]
    return list(zip(numbers[::2], numbers[1::2], strict=False))


def over_time(values):
    [figure] = figures.over_time({("a", "b"): values, ("still", "c"): dict.fromkeys(range(5), 0.0)})
    return figure.svg


def test_a_line_holds_each_value_until_it_changes_and_breaks_where_there_is_none():
    svg = over_time({0: 1.0, 1: 3.0, 3: 2.0, 4: 2.0})
    x, y = labels(svg, "x"), labels(svg, "y")
    drawn = [corners(path) for path in found(svg, ".//g[@class='mark-line']/path")]
    expected = [["01", "11", "13", "23"], ["32", "42", "42"]]
    assert drawn == [[(x[day], y[value]) for day, value in piece] for piece in expected]


def test_a_column_stands_on_its_name_and_is_as_tall_as_its_share():
    y = plotting.numbers([0, 0.6], percent=True)
    svg = plotting.columns(plotting.names("ab"), y, "red", [0.4, 0.6])
    bars = found(svg, ".//g[@class='mark-columns']//rect")
    tops = [
        (float(bar.get("x")) + float(bar.get("width")) / 2, float(bar.get("y"))) for bar in bars
    ]
    x, y = labels(svg, "x"), labels(svg, "y")
    assert tops == [pytest.approx((x[a], y[b]), abs=0.01) for a, b in [("a", "40%"), ("b", "60%")]]


@pytest.mark.parametrize(
    ("values", "percent", "ticks"),
    [
        ([0, 1], False, "0 1"),
        ([0.0, 3.0], False, "0 1 2 3"),
        ([0, 37], False, "0 10 20 30 40"),
        ([0.1, 0.3], False, "0.10 0.15 0.20 0.25 0.30"),
        ([-2, 1], False, "−2 −1 0 1"),
        ([10_000.1, 10_000.5], False, "10,000.1 10,000.2 10,000.3 10,000.4 10,000.5"),
        ([0, 1], True, "0% 20% 40% 60% 80% 100%"),
        ([0, 0.014], True, "0.0% 0.5% 1.0% 1.5%"),
        ([7, 7], False, "6 7 8"),
    ],
)
def test_an_axis_has_round_ticks_and_whole_ones_for_whole_numbers(values, percent, ticks):
    assert list(plotting.numbers(values, percent=percent).labels.values()) == ticks.split()


def test_names_stay_text():
    written = ["<b>&amp;", "$x^2$", "</svg>", "%s {0}", "é龍"]
    svg = plotting.columns(plotting.names(written), plotting.numbers([0, 5]), "red", range(5))
    assert list(labels(svg, "x")) == written
    assert not re.search("<script|<style|<b>", svg)


def test_a_sweep_of_a_metric_that_never_has_a_value_has_no_chart(forklore, here):
    vary = "--vary wishstone.max_turns=1,2 --metric wishstone.won.random"
    forklore(f"sweep wishstone {vary} --runs 2 --html r.html")
    assert "<svg" not in (here / "r.html").read_text("utf-8")


def test_the_chart_library_leaves_no_broken_import_hook():
    assert [finder for finder in sys.meta_path if not hasattr(finder, "find_spec")] == []


def test_threads_draw_what_one_thread_does():
    lines = [{0: 0.0, 2: float(height)} for height in range(1, 13)]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(over_time, lines)) == list(map(over_time, lines))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a limit on addresses")
def test_a_report_is_drawn_in_4_gb_of_addresses(here):
    limited = 'ulimit -v 4000000; exec "$0" -m forklore.cli report tracker --runs 20 --workers 1'
    subprocess.run(["sh", "-c", limited, sys.executable], check=True)
    assert 'mark-columns"' in (here / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    "line",
    [
        "report s.toml --runs 5 --out",
        "compare s.toml --change days=2 --runs 5 --html",
        "sweep s.toml --vary trackers.plan.start=2,3 --runs 5 --html",
        "check monty-hall --html",
    ],
)
def test_a_page_names_every_setting_that_it_was_made_with(line, forklore, here):
    (here / "s.toml").write_text(SMALL)
    forklore(line, "r.html", "--set", "max_days=77", "--set", "title=<i>")
    page = (here / "r.html").read_text("utf-8")
    assert "<code>--set max_days=77</code>, <code>--set title=&lt;i&gt;</code>" in page


def test_a_control_character_in_a_name_is_spelt_out():
    svg = figures.ranges("", {"Bell\x07": (0, 1, 2), "Nul\x00\uffff": (1, 2, 3)}).svg
    assert list(labels(svg, "y")) == ["Bell\\x07", "Nul\\x00\ufffd"]
