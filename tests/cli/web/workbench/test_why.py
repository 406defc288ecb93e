"""The Why tab, a bar's runs, and figures in the reader's language."""

import re
from html import unescape

import pytest

from forklore import scenarios, sim
from forklore.cli.web.workbench.drafts import Draft, Lever
from forklore.cli.web.workbench.editor.answers import REQUESTS
from forklore.cli.web.workbench.folder import Folder
from forklore.events import ForkloreError

GAME = """
schedule = "counters.roll = 1d6 + counters.bonus"
[counters.roll]
[counters.bonus]
start = 0
[counters.need]
start = 5
[metrics]
won = "counters.roll >= counters.need"
[balance.odds]
metric = "won"
max = 0.4
"""

PURSE = """
schedule = '''
counters.gold += numbers.wage
if 1d4 == 1: counters.gold -= numbers.fine
'''
[numbers]
wage = "1d4 + 1"
fine = { value = 8, min = 0 }
[counters.gold]
start = 10
[metrics]
purse = "counters.gold"
"""


def levers_in(screen):
    found = re.findall(r'data-lever="(.*?)" data-value="(.*?)".*?<b>(\S+)', screen["levers"], re.S)
    return {
        (place, unescape(value)): float(worth.replace("−", "-")) for place, value, worth in found
    }


def test_flows_come_before_levers_and_a_tried_lever_is_worth_what_it_said(do, here):
    screen = do("why", text=PURSE, form={"metric": "purse"})
    assert screen.shown == ("why", "levers", "why", "levers")
    gained, lost = re.search(r"(\S+) gained .*? (\S+) lost", screen.words("why")).groups()
    assert (float(gained), float(lost)) == pytest.approx((3.5, 2), abs=0.1)
    levers = levers_in(screen)
    exactly = {("numbers.wage", '"1d4 + 2"'): 1, ("numbers.fine", "9"): -0.25}
    for (place, value), worth in exactly.items():
        assert levers[place, value] == pytest.approx(worth, abs=0.02)
        tried = Draft("a.toml", PURSE, {place: Lever(value)})
        assert sim.solve(tried.scenario(Folder(here))).metrics["purse"].mean == 11.5 + worth
        assert "min = 0" in tried.as_tried()


def test_a_bar_tells_what_its_runs_share_and_has_many_stories(do, here):
    screen = do("alike", text=PURSE, form={"metric": "purse", "low": "5", "high": "7"})
    these, others = re.search(r"These (\S+) The other (\S+)", screen.words("alike")).groups()
    assert int(these.replace(",", "")) / int(others.replace(",", "")) == pytest.approx(
        3 / 13, abs=0.05
    )
    here_, elsewhere = re.search(r"lost (\S+) (\S+)", screen.words("alike")).groups()
    assert (float(here_), float(elsewhere)) == pytest.approx((8, 8 / 13), abs=0.2)
    game = Draft("a.toml", PURSE).scenario(Folder(here))
    assert len(set(screen["seeds"])) > 100
    assert {sim.run(game, seed=int(seed)).metrics["purse"] for seed in screen["seeds"][:20]} == {
        5,
        6,
        7,
    }


@pytest.mark.parametrize("typed", ["60%", "60 %", "60", "0.6"])
def test_a_band_on_a_chance_takes_a_percentage(here, typed):
    draft = Draft("a.toml", GAME, form={"metric": "won", "min": typed})
    (here / "a.toml").write_text(REQUESTS["band"](Folder(here), draft)["text"])
    _, band = sim.check(scenarios.load("a.toml"), workers=1).checks
    assert (band.min, band.verdict) == (0.6, "fail")


@pytest.mark.parametrize(("typed", "cause"), [("1", "1% or 100%"), ("160", "0% to 100%")])
def test_an_edge_that_is_no_clear_chance_is_refused(here, typed, cause):
    with pytest.raises(ForkloreError, match=cause):
        REQUESTS["band"](Folder(here), Draft("a.toml", GAME, form={"metric": "won", "max": typed}))


@pytest.mark.parametrize("key", ["max", "tolerance"])
def test_a_file_may_not_put_a_yes_or_no_at_sixty(here, key):
    (here / "a.toml").write_text(GAME.replace("max = 0.4", f"{key} = 60"))
    with pytest.raises(ForkloreError, match=rf'balance.odds.{key}.*write "60%"'):
        sim.check(scenarios.load("a.toml"), workers=1)


def test_dice_that_ask_a_question_are_answered_with_a_chance(do):
    assert do("dice", form={"dice": "1d20 + 5 >= 15"}).words("dice") == "55% is the chance of that"
    assert do("dice", form={"dice": "1d2 - 1"}).words("dice").startswith("0.5 on average")


def test_a_sweep_leaves_out_the_values_that_the_rules_refuse(do):
    text = GAME.replace("start = 5", "start = 5\nmax = 9")
    form = {"x": "counters.need.max", "x_from": "3", "x_to": "6", "metric": "won"}
    shown = do("sweep", text=text, form=form).words("sweep")
    assert "Need: max cannot be 3 and 4" in shown.replace(" or ", " and ")
    assert re.search(r"Won, by Need: max 5 6 3\S+% 3\S+%", shown)
    with pytest.raises(ForkloreError, match="cannot be 3"):
        do("sweep", text=text, form=form | {"x_to": "4"})


def test_typing_ends_only_the_try_of_what_was_typed(here):
    tried = {"counters.bonus.start": "2", "counters.need.start": "3", "counters.roll.start": "1"}
    text = GAME.replace("start = 5", "start = 4").replace("[counters.roll]", "")
    answer = REQUESTS["retyped"](Folder(here), Draft("a.toml", text, tried, form={"before": GAME}))
    assert answer == {"places": ["counters.need.start", "counters.roll.start"]}


def test_the_pinned_version_is_shown_by_how_it_differs(here):
    draft = Draft("a.toml", GAME, {"counters.need.start": "3"}, pinned=GAME)
    page = REQUESTS["pinned"](Folder(here), draft)["parts"]["pinned"]
    assert re.findall(r'"(?:fail|pass)">(.*?)<', page) == ["− start = 5", "+ start = 3"]


def test_the_pinned_version_follows_a_file_that_it_includes(do, here):
    text = "include = ['base.toml']\nschedule = 'counters.n += numbers.more'\nnumbers.more = 1"
    for start in (5, 50):
        (here / "base.toml").write_text(f"counters.n.start = {start}")
        shown = do("forecast", text=text, pinned=text, tried={"numbers.more": "3"}).words("odds")
        assert f"{start + 3} in every run +2 " in shown


def test_a_step_of_a_long_formula_is_told_by_its_way(do):
    text = PURSE.replace("+= numbers.wage", "+= characters.ann.pay")
    text += "[characters.ann]\nstats = { base = 2, pay = '2 * actor.base - 1' }"
    shown = unescape(do("why", text=text, form={"metric": "purse"}).words("levers"))
    assert re.search(r"Ann's pay up by 1 \+1 ", shown)
    assert re.search(r"Ann's pay down by 1 −1 ", shown)
