"""What the reports say of checks and intervals."""

import re

import pytest

from support.campaigns import SMALL

BANDS = """
[balance.rich]
metric = "counters.loot"
min = 100
[balance.short]
metric = "days"
max = 9
"""


def test_a_pages_table_has_no_empty_column(forklore, here):
    forklore("check monty-hall --html r.html")
    headers = re.findall('scope="col">(.*?)<', (here / "r.html").read_text("utf-8"))
    assert headers == ["check", "verdict", "now", "allowed", "runs"]


@pytest.mark.usefixtures("few_charts")
def test_a_report_marks_a_failure_and_gives_each_figure_one_95_percent_interval(forklore, here):
    (here / "s.toml").write_text(SMALL + BANDS)
    forklore("report s.toml --runs 40 --workers 1 --out r.html")
    page = (here / "r.html").read_text("utf-8")
    assert re.search('<tr class="judged fail"><td>rich<', page)
    assert not re.search('<tr class="judged fail"><td>short<', page)
    checks, _, rest = page.partition("Who does what")
    assert "judged within" in checks
    assert ">95% interval<" not in checks
    [interval] = re.findall(r"<td>Loot</td><td>.*?</td><td>(.*?)<", rest)
    assert f"(95% interval: {interval})" in rest
    assert "<td>Players: alive</td><td>2</td><td>same in every run<" in rest
    assert "<td>Plan: won</td><td>0%</td><td>same in every run<" in rest
    # None of 40 is no proof that it cannot happen.
    assert "could still differ in about one run in 13" in rest
