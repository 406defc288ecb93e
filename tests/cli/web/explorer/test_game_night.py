"""Game night: the usual actions, fights, undoing and correcting, with no browser."""

import re
from itertools import islice

import pytest

from forklore import scenarios, sim
from forklore.cli.importers.import_file import import_file
from forklore.cli.web.explorer.forms import Form
from forklore.cli.web.explorer.views.ask import WebTable
from forklore.sim.campaign.play.fight import futures
from forklore.sim.campaign.stored.timeline import opened
from support.campaigns import scenario
from support.explorer import Tab, text_of

PLAY = "Play the day&#39;s schedule"

DUEL = """
schedule = '''
while characters.ana.standing and characters.orc.standing:
    for x in everyone if x.standing:
        x.swing(target = first(foe in x.enemies))
for x in everyone.all if not x.standing: x.recover()
'''
[characters.orc]
side = "horde"
stats = { guard = 4 }
[characters.ana]
stats = { guard = 5 }
[counters.grit]
per = "character"
start = 1
[actions.swing]
do = '''
let blow = 1d6
if blow >= target.guard:
    target.grit -= 1
    target.put_out()
'''
"""

FIFTH = """
include = ["5e"]
[characters.hero]
like = "fighter"
[characters.foe]
like = "ogre"
"""

FEWER = {
    "d20-fight": {"characters.fighter.count": 1, "characters.goblin.count": 1},
    "dgrpg-fight": {"characters.adventurer.count": 1},
}


def begun(here, game):
    sim.start(game, "t.db", seed=1)
    return Tab(here / "t.db").go("/record")


def rows(tab):
    table = tab.html.partition('class="card fight"')[2].partition("</table>")[0]
    return [text_of(row) for row in re.findall("<tr.*?</tr>", table, re.DOTALL)]


def turn(tab):
    return text_of(re.search('<tr[^>]*aria-current="true">(.*?)</th>', tab.html, re.DOTALL)[1])


def leave_one(tab):
    return tab.press(re.search(">((?:Roll|Draw|Decide) for me)<", tab.html)[1])


def usual(tab):
    return re.findall('#action"[^>]*>(.*?)</a>', tab.html)


def test_the_usual_actions_come_from_the_game_and_then_its_log(here):
    tab = begun(here, scenarios.load("conspiracy"))
    if "Set the table up" in tab.text:
        tab.press("Set the table up").press("Do all the rest for me")
    assert {"Note", "Check", "Issue IOU", "Draw"} <= set(usual(tab))
    assert len(usual(tab)) <= 7
    sim.record("t.db", "guest-roll", {"who": "Sam", "expression": "d6"})
    assert "Guest roll" in usual(tab.go("/record"))
    tab.press("Record it", **{"arg.text": "One line.\r\n\r\nAnd another."})
    assert [*sim.log("t.db", type="note")][-1].data["text"] == "One line.\n\nAnd another."


def test_a_fight_shows_its_order_from_the_first_turn_and_each_targets_figures(here):
    tab = begun(here, scenarios.load("d20-fight")).press(PLAY)
    for face in (1, 20, 10, 2, 4, 6, 15):  # two fighters, the cleric, three goblins, the spider
        tab.press("Record", answer=str(face))
    assert rows(tab) == [
        "In order of turns Hit points AC",
        "Fighter 2 12 of 12 16",
        "Spider 16 of 16 13",
        "Cleric spell slots 2 10 of 10 15",
        "Goblin 3 7 of 7 13",
        "Goblin 2 7 of 7 13",
        "Goblin 1 7 of 7 13",
        "Fighter 1 12 of 12 16",
    ]
    assert "Spider Hit points 16 of 16 · AC 13" in tab.within('class="targets"', "</div>")
    for answer in ("spider", "15", "2"):
        tab.press(
            "Roll for me" if "Roll for" in tab.html else "Decide for me", leave="", answer=answer
        )
    assert (turn(tab), rows(tab)[2]) == ("Spider", "Spider 11 of 16 13")
    for answer in ("cleric", "15", "1", "1"):
        tab.press(
            "Roll for me" if "Roll for" in tab.html else "Decide for me", leave="", answer=answer
        )
    assert rows(tab)[3] == "Cleric poisoned (2 left) spell slots 2 8 of 10 15"
    asked = tab.question
    assert tab.press("Add the note", **{"arg.text": "It rains."}).question == asked
    assert "It rains." in tab.story


@pytest.mark.parametrize(
    ("game", "won"),
    [
        ("d20-fight", "The foes flee or give up"),
        ("d6-duel", "The foes flee or give up"),
        ("opposed-duel", "Nobody wins"),
        ("dgrpg-fight", "The foes flee or give up"),
        pytest.param("5e", "Nobody wins", marks=pytest.mark.calibration),
    ],
)
def test_any_games_fight_is_shown_stopped_and_brought_back(here, game, won):
    (here / "5e.toml").write_text(FIFTH)
    tab = begun(here, scenarios.load(here / "5e.toml" if game == "5e" else game, FEWER.get(game)))
    if "Set the table up" in tab.text:
        tab.press("Set the table up").press("Do all the rest for me")
    tab.press(PLAY)
    while "Stop the fight early" not in tab.html:
        leave_one(tab)
    before = rows(tab)
    assert len(before) > 2
    tab.press(won)
    assert not rows(tab)
    assert 'class="problem" role="alert"' not in tab.html
    assert sim.verify("t.db").verdict == "pass"
    metrics = sim.show("t.db").metrics
    [result] = [metrics[name] for name in metrics if name.rpartition(".")[2] == "won"][:1]
    assert bool(result) == (won != "Nobody wins")
    for _ in range(2):
        if not rows(tab):
            tab.go("/record").press("Undo")
    assert len(rows(tab)) == len(before)


@pytest.mark.calibration
def test_a_designers_own_words_are_found_and_the_chance_is_from_here(here):
    tab = begun(here, scenario(DUEL)).press(PLAY)
    assert rows(tab) == ["In order of turns Grit Guard", "Orc 1 4", "Ana 1 5"]

    def chance():
        with opened("t.db", "main") as timeline:
            asked = WebTable(timeline, Form(task="day")).play()
        return sum(islice(futures(asked.half_step, asked.world), 1000)) / 1000

    # The orc hits 1 time in 3 and Ana 1 in 2, so on her turn she has (1/2) / (1 - 1/2 * 2/3).
    assert chance() == pytest.approx(2 / 3 * 3 / 4, abs=0.05)
    tab.press("Record", answer="1")
    assert chance() == pytest.approx(3 / 4, abs=0.05)
    assert "fights from here" in tab.press("The party's chance from here").text
    assert "fights from here" not in tab.press("Record", answer="1").text


def test_undo_names_a_days_end_and_passes_over_steps_in_which_nothing_happened(here):
    text = 'schedule = "repeat 2: counters.n += 1"\n[counters.n]\nquiet = true'
    sim.start(scenario(text), "t.db", seed=1)
    sim.record("t.db", "note", {"text": "Dawn."})
    Tab(here / "t.db").go("/record").press(PLAY)
    tab = Tab(here / "t.db").go("/record")
    assert "It would take back: The end of day 1." in tab.text
    assert "It would take back: Dawn." in tab.press("Undo").text


def test_a_correction_takes_what_the_die_shows(here):
    sim.start(scenario(), "t.db", seed=1)
    sim.record("t.db", "roll", {"expression": "d10+2"}, dice=[9])
    [roll] = sim.log("t.db", type="dice.rolled")
    tab = Tab(here / "t.db").go(f"/correct?at={roll.seq}")
    assert "cannot show 11" in tab.press("Correct it", answer="11").text
    assert "Corrected." in tab.press("Correct it", answer="5").text
    [roll] = sim.log("t.db", type="dice.rolled")
    assert (roll.data["faces"], roll.data["total"]) == ([5], 7)


def test_an_ious_amount_is_corrected(here):
    sim.start(scenario("[favours]\n[characters.ana]\n[characters.bo]"), "t.db", seed=1)
    sim.record("t.db", "issue-iou", {"actor": "ana", "target": "bo", "face": 3, "reason": "ale"})
    tab = Tab(here / "t.db").go("/record")
    tab.go(re.findall('class="correct"[^>]* href="(.*?)"', tab.html)[-1].replace("&amp;", "&"))
    assert 'name="arg.face" value="3"' in tab.html
    typed = {"arg.actor": "ana", "arg.target": "bo", "arg.reason": "ale"}
    refused = tab.press("Save the correction", **typed, **{"arg.face": "lots"})
    assert "issue-iou" not in refused.text
    assert (
        "Ana owes Bo 8, for ale"
        in tab.press("Save the correction", **typed, **{"arg.face": "8"}).text
    )


def test_an_imported_roll_is_corrected(here):
    (here / "r.csv").write_text("Character,Formula,Total,Natural\nVex,1d20+2,11,9\nGrog,1d20,4,4\n")
    import_file(here / "r.csv", here / "t.db")
    seq = next(sim.log("t.db", type="dice.rolled")).seq
    tab = Tab(here / "t.db")
    tab.go(f"/correct?at={seq}").press("Correct it", faces="5")
    tab.go(f"/correct?at={seq}").press("Save the correction", **{"arg.who": "Vax"})
    roll = next(sim.log("t.db", type="dice.rolled")).data
    assert (roll["actor"], roll["faces"], roll["total"]) == ("Vax", [5], 7)


def test_a_roll_is_corrected_in_a_fight_that_was_stopped(here):
    tab = begun(here, scenario(DUEL)).press(PLAY).press("Record", answer="1")
    tab.press("Record", answer="2").press("Nobody wins")
    first = next(sim.log("t.db", type="dice.rolled")).seq
    assert "Left out" not in tab.go(f"/correct?at={first}").press("Correct it", answer="3").text
    assert [one.data["total"] for one in sim.log("t.db", type="dice.rolled")] == [3, 2]
    assert "The fight is broken off." in tab.story
    assert sim.verify("t.db").verdict == "pass"
    assert tab.go("/record?action=swing").options("arg.target") == {"orc": "Orc", "ana": "Ana"}
