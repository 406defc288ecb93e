"""`explain`, at the terminal and as a page."""

import json
import re

import pytest

from forklore.cli.web.charts.explanations import even_bars

DUEL = """
schedule = '''
repeat 3:
    for x in sides.raiders:
        x.swing(target = characters.knight)
'''
[characters.knight]
side = "keep"
stats = { ac = 11 }
[characters.orc]
side = "raiders"
count = 3
[characters.imp]
side = "raiders"
[counters.hp]
name = "hit points"
per = "character"
start = 20
[actions.swing]
do = '''
if 1d20 < target.ac: fail
target.hp -= 2
'''
[actions.flee]
do = "actor.hp += 1"
[rules.spite]
after = "swing"
when = "result"
do = "target.hp -= 1"
[metrics]
won = "characters.knight.hp > 0"
left = "characters.knight.hp"
walls = "4"
"""


@pytest.fixture
def duel(here):
    (here / "duel.toml").write_text(DUEL)
    return "duel.toml --runs 2000 --workers 1"


def test_a_long_formula_is_cut_short_in_the_table_of_levers(forklore, here):
    might = "1 + (actor.level >= 5) + (actor.level >= 11)"
    (here / "long.toml").write_text(f"""
        days = 1
        characters.ana.stats.might = "{might}"
        metrics.blow = "characters.ana.might"
    """)
    table = forklore("explain long.toml --runs 100 --workers 1").out.partition("What one step")[2]
    assert "... + 1: +1" in table
    assert might not in table


def test_no_levers_leaves_the_profile_and_tries_no_change(forklore, duel):
    found = forklore(f"explain {duel} --json --no-levers").json
    assert (found["levers"], found["rules"], found["never"]) == ([], [], ["actions.flee"])
    both = forklore(f"explain {duel} --no-levers --every-lever", code=2)
    assert "cannot go together" in "".join(both)


def test_the_json_has_the_exact_figures_within_its_intervals(forklore, duel):
    found = json.loads(forklore(f"explain {duel} --json --metric left").out)
    assert (found["metric"], found["never"], found["not_played"]) == ("left", ["actions.flee"], [])
    assert found["ci"][0] < 20 - 12 * 3 / 2 < found["ci"][1]
    swings = {
        "who": "orc",
        "path": "swing",
        "per_run": 9,
        "succeeded": pytest.approx(0.5, abs=0.02),
    }
    assert swings in found["actions"]
    lost = {
        (one["who"], one["path"]): one["lost"] for one in found["flows"] if one["of"] == "knight"
    }
    assert lost["orc", "swing"] == pytest.approx(9, abs=0.3)
    assert lost["orc", "swing/rules.spite"] == lost["orc", "swing"] / 2
    assert 20 - sum(lost.values()) == pytest.approx(found["mean"])
    levers = {(one["setting"], one["from"], one["to"]): one["ci"] for one in found["levers"]}
    low, high = levers["characters.knight.stats.ac", 11, 12]
    assert low < 12 * 3 / 20 < high
    [rule] = found["rules"]
    assert (rule["name"], rule["ci"][0] < 6 < rule["ci"][1]) == ("rules.spite", True)


@pytest.mark.usefixtures("few_charts")
def test_it_opens_in_plain_words_and_its_page_has_the_same(forklore, duel, here):
    printed = forklore(f"explain {duel} --html why.html").out
    page = (here / "why.html").read_text("utf-8")
    for text in (printed, page):
        assert re.search(r"The game is won in 6[01]\.?\d?% of the runs", text)
        assert re.search(
            r"Orc accounts for 7[456]% of the 1[78]\.?\d? hit points lost by Keep", text
        )
        assert "No run reaches actions.flee." in text
        assert "signs, and no causes" in text
    assert "<td>Walls</td><td>4</td><td>same in every run<" in page
    assert "<td>Finished</td><td>100%</td><td>same in every run<" in page
    assert "<td>Hit points</td>" not in page
    assert len(set(re.findall(r"--seed (\d+)", page))) == page.count("--seed") == 2


def test_a_campaign_that_has_ended_is_explained_as_certain(forklore, duel):
    forklore("run duel.toml --db c.db")
    assert "every run is the same" in forklore("explain c.db --runs 5 --workers 1").out


def test_a_failed_check_gives_the_flow_that_moved_most(forklore, duel, here):
    forklore(f"check {duel} --update")
    (here / "duel.toml").write_text(DUEL.replace("target.hp -= 1", "target.hp -= 3"))
    lines = (
        forklore(f"check {duel}", code=1).out.partition("moved most, in a run:\n")[2].splitlines()
    )
    assert re.match(r" *knight's hp lost in swing/rules.spite \(orc\): 4\.\d+ -> 13\.\d+", lines[0])
    assert "(imp)" in lines[1]
    assert "Settings that differ" in lines[2]


@pytest.mark.parametrize(
    ("values", "width", "beyond"),
    [
        ([0, 1, 5, 20], 1, 0),
        (range(0, 400, 5), 25, 0),
        ([*[1, 2] * 500, 900], 1, 1),
        ([0.1, 0.5], 0.02, 0),
    ],
)
def test_a_histograms_bars_are_even_and_hold_every_run(values, width, beyond):
    found, shares, rest = even_bars({value: list(values).count(value) for value in values})
    middles = list(shares)
    assert (found, rest * len(values)) == pytest.approx((width, beyond))
    assert middles == pytest.approx([middles[0] + at * width for at in range(len(middles))])
    assert sum(shares.values()) + rest == pytest.approx(1)
