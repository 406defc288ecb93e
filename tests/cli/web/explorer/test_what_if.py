"""Asking "what if?", comparing, and the tree of branches, with no browser."""

import re
import time

import pytest

from forklore import sim
from support.campaigns import scenario
from support.explorer import Tab

GAME = """
days = 3
schedule = "characters.ana.pick_lock()"
[characters.ana]
stats = { skill = 2 }
[counters.gold]
[actions.pick-lock]
do = '''
let lock = 1d20 + actor.skill
if lock < 15:
    fail
counters.gold += 1d4
'''
[metrics]
won = "counters.gold > 0"
"""


@pytest.fixture
def tab(here):
    """A table that has failed with a 5, and then succeeded with an 18 and found 3 gold."""
    sim.start(scenario(GAME, {"schedule": []}), "t.db", seed=1)
    for dice in ([5], [18, 3]):
        sim.record("t.db", "pick-lock", {"actor": "ana"}, dice=dice)
    return Tab(here / "t.db")


def rolls(branch="main"):
    return list(sim.log("t.db", branch=branch, type="dice.rolled"))


def test_a_roll_offers_its_range_and_the_nearest_answer_that_turns_it(tab):
    miss, hit, gold = (tab.go(f"/what-if?at={one.seq}").text for one in rolls())
    assert "Make it succeed with 13 on the die, for 15" in miss
    assert "(3 to 22)" in miss
    assert "Make it fail with 12 on the die, for 14" in hit
    assert "Make it fail" not in miss
    assert "Make it" not in gold
    assert re.findall(r"Make it \w+", tab.go("/what-if").text) == [
        "Make it fail",
        "Make it succeed",
    ]

    tab.press("Make it succeed")
    assert rolls("what-if-1")[0].data["total"] == 15
    lead = tab.text.partition("The odds of each")[0]
    assert re.search(r"Ana's roll .* is 15, not 7\.", lead)
    assert "event" not in tab.text.partition("In detail")[0]


def test_a_change_that_most_futures_cannot_take_stands_beside_the_figure(here):
    """The d4 for gold is thrown only if the lock opens, which is two times in five."""
    sim.run(scenario(GAME, {"days": 40}), seed=1, db="t.db")
    gold = next(one for one in rolls() if one.data["expression"] == "1d4" and one.day > 1)
    sim.fork("t.db", "rich", answers={gold.seq: gold.data["total"] % 4 + 1})
    sim.fork("t.db", "other", at=1, seed=2)
    found = sim.compare("t.db", branches=("other", "rich"), runs=2, workers=1)
    assert found.missed == (0, pytest.approx(0.6, abs=0.2))
    tab = Tab(here / "t.db").go("/compare?a=other&b=rich").press("Play both futures")
    beside = tab.html.partition('class="finding"')[2].split("</p>")[1]
    assert f"futures of rich (about {found.missed[1]:.0%})" in beside


def test_a_branch_is_told_by_its_change_and_stays_under_its_parent(tab):
    sim.fork("t.db", "able", at=1, settings={"characters.ana.stats.skill": 9}, stop=True)
    sim.fork("t.db", "lucky", branch="able", seed=4, stop=True)
    sim.fork("t.db", "late", answers={rolls()[2].seq: 1}, stop=True)
    sim.undo("t.db")
    tab.go("/put-away?branch=able", "POST")
    assert "able from main, put away · Compare Ana: skill is 9, not 2, from day 1." in tab.text
    assert "lucky from able · Compare The luck is new from day 1." in tab.text
    assert re.search(
        r"late from main.was-1 · Compare On day 1, Ana's roll .* is 1, not 3", tab.text
    )
    assert "Kept from before an undo or a correction. It goes its own way on day 1. Ana" in tab.text
    assert tab.options("branch")["able"] == "· able (put away)"


def test_a_renamed_branch_keeps_its_odds_and_its_links(tab):
    tab.go("/what-if").press("Make it fail")
    assert "200 futures each" in tab.text
    for old, new in (("what-if-1", "worse"), ("worse", "worst")):
        tab.go(f"/rename?branch={old}", "POST", name=new)
    assert "in worst." in tab.go("/compare?a=main&b=what-if-1").within('id="odds"', "</section>")


def test_running_work_is_found_from_any_page_and_cancelled(tab):
    def endless(job):
        while True:
            job.progress(1, 4)
            time.sleep(0.02)

    tab.explorer.start("Searching", endless, then="/", back="/")
    assert "Searching…" in tab.go("/branches").text
    assert "Searching…" not in tab.press("Cancel").text


def test_a_day_past_the_end_is_the_end(here):
    last = sim.run(scenario(GAME), seed=1, db="t.db").events
    for day in ("4", "40", "9" * 30):
        assert f"after event {last}" in Tab(here / "t.db").go(f"/?day={day}").text


def test_settings_go_by_their_meanings_in_groups(tab):
    listed = tab.go("/what-if?at=1").within('class="settings"', "Its new value")
    assert "The campaign ends after this many days (days, now 3)" in listed
    assert "Characters Ana Skill (now 2)" in listed
    assert listed.index("Counters Gold") < listed.index("Names and measures") < listed.index("Won")


def test_an_imported_roll_is_still_no_what_if_once_it_is_corrected(forklore, here):
    (here / "rolls.csv").write_text("Character,Total,Natural\nAna,14,12")
    forklore("import rolls.csv --db t.db")
    [roll] = sim.log("t.db", type="dice.rolled")
    pages = ("/what-if", f"/what-if?at={roll.seq}")
    before = [Tab(here / "t.db").go(page).question for page in pages]
    sim.amend("t.db", {roll.seq: 15})
    assert [Tab(here / "t.db").go(page).question for page in pages] == before
