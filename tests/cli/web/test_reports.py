"""What the reports say of checks and intervals."""

import re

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


def test_a_report_marks_a_failure_and_gives_each_figure_one_95_percent_interval(forklore, here):
    (here / "s.toml").write_text(SMALL + BANDS)
    forklore("report s.toml --runs 40 --workers 1 --out r.html")
    page = (here / "r.html").read_text("utf-8")
    assert re.search('<tr class="judged fail"><td>rich<', page)
    assert not re.search('<tr class="judged fail"><td>short<', page)
    checks, _, rest = page.partition("How it turns out")
    assert "judged within" in checks
    assert ">95% interval<" not in checks
    [interval] = re.findall(r"<td>counters.loot</td><td>.*?</td><td>(.*?)<", rest)
    assert f"(95% interval: {interval})" in rest
    assert "<td>sides.players.alive</td><td>2</td><td>same in every run<" in rest
    # None of 40 is no proof that it cannot happen: 1 - 0.025 ** (1 / 40) is 8.8%.
    assert "<td>trackers.plan.won</td><td>0%</td><td>0% to 8.8%<" in rest
