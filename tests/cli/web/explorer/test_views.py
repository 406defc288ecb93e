"""The explorer's views, as a game master uses them, with no browser."""

import html
import io
import pickle
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from forklore import scenarios, sim
from forklore.cli.summaries import words
from forklore.cli.terminal import output
from forklore.cli.web.explorer.forms import Form
from forklore.cli.web.explorer.routes import ROUTES
from forklore.cli.web.explorer.state import Tip
from forklore.cli.web.explorer.views import what_if
from forklore.cli.web.explorer.visit import shown
from forklore.events.errors import ForkloreError, Hinted
from forklore.sim.campaign.stored.timeline import opened
from support.campaigns import SMALL, records, scenario
from support.explorer import Tab
from support.scripts import FIGHT


def notes(db="t.db"):
    return [event.data["text"] for event in sim.log(db, type="note")]


@pytest.fixture
def table(here):
    sim.start(scenario(), "t.db", seed=1)
    return Tab(here / "t.db").go("/record")


@pytest.fixture(scope="module")
def conspiracy(tmp_path_factory):
    db = tmp_path_factory.mktemp("conspiracy") / "c.db"
    sim.run(scenarios.load("conspiracy", {"days": 16}), seed=3, db=db)
    return db


def test_a_form_sent_twice_at_once_is_recorded_once_and_undone_once(table):
    for text in ("first", "second"):
        send = table.form("Record it")
        with ThreadPoolExecutor(2) as clicks:
            list(clicks.map(lambda _, send=send, text=text: send(**{"arg.text": text}), "ab"))
    assert notes() == ["first", "second"]
    undo = table.form("Undo")
    undo()
    assert "Took back: second" in undo().text
    assert notes() == ["first"]


def test_a_scripted_fight_is_told_and_offered_for_forking(here):
    sim.run(scenario(FIGHT), seed=1, db="f.db")
    tab = Tab(here / "f.db")
    assert "hits Cleric (" in tab.go("/").text
    for seq in (6, 7, 12):
        assert "$" not in tab.go(f"/what-if?at={seq}").text
    assert 'name="setting" value="characters.goblin.stats.aim"' in tab.html
    misses = sum("misses" in one.data["text"] for one in sim.log("f.db", type="note"))
    assert len(tab.go("/?at=1&type=failed").story) == misses > 0


def test_undo_in_a_stale_tab_removes_nothing(table):
    table.press("Record it", **{"arg.text": "mine"})
    Tab(table.explorer).go("/record").press("Record it", **{"arg.text": "theirs"})
    table.press("Undo")
    assert "nothing was done" in table.text
    assert "It would take back: theirs" in table.text
    assert notes() == ["mine", "theirs"]


def test_a_bare_post_still_acts_each_time_and_redirects_as_it_did(table):
    record, undo = ROUTES["POST", "/record"], ROUTES["POST", "/undo"]
    for _ in range(3):
        answer = shown(record, table.explorer, Form({"action": "note", "arg.text": "again"}))
        assert answer.to == "/record?branch=main&action=note"
    assert shown(undo, table.explorer, Form({})).to == "/record?branch=main"
    assert notes() == ["again"] * 2
    table.go("/record", "POST", action="chance", **{"arg.odds": "1/2"})
    assert "Recorded chance: events 6 to 7." in table.text
    for idle in ({}, {"value": "3"}, {"answer": " "}):
        with pytest.raises(ForkloreError):
            shown(what_if.fork, table.explorer, Form(at="1", name="f", **idle))


def test_a_refused_form_keeps_what_was_typed(table):
    table.go("/record?action=change").press(
        "Record it", **{"arg.counter": "loot", "arg.by": "l0ts"}
    )
    assert 'class="problem"' in table.html
    assert 'name="arg.by" value="l0ts"' in table.html
    assert 'value="loot" selected' in table.html
    table.go("/what-if?at=1").press("Play it out", name="mine", setting="days", value="soon")
    assert "expected a whole number" in table.within('class="problem"', "</p>")
    for kept in (
        'value="mine"',
        'value="soon"',
        " checked>\n          <span>The campaign ends after",
    ):
        assert kept in table.html


def test_a_fork_is_made_once_and_says_what_it_could_not_keep(table):
    table.press("End the day").press("Roll for me")
    send = table.go("/what-if?at=1").form("Play it out")
    for _ in range(2):
        send(name="f", setting="days", value="1")
    assert "The new settings apply from" in table.text
    assert 'class="problem"' not in table.html
    assert [one.name for one in sim.branches("t.db")] == ["main", "f"]


def test_a_cancelled_fork_is_announced_and_can_be_put_away(table, monkeypatch):
    def endless_futures(*given):
        while True:
            given[-1].progress(2, 1)  # a share that the fork itself never reports

    monkeypatch.setattr(what_if, "play_futures", endless_futures)
    form = {"once": "1", "at": "1", "name": "f", "setting": "days", "value": "2"}
    waiting = shown(what_if.fork, table.explorer, Form(form))
    [started] = table.explorer.jobs.values()
    while started.job.share != 2:
        assert not started.job.wait(0.02)
    assert "'f' had been made by then" in table.go(waiting.to, "POST").text
    assert "'f' is put away" in table.press("Put it away").text
    assert table.options("branch") == {"main": "main"}
    table.press("Bring it back").press("Rename", name="the other way")
    assert list(table.options("branch")) == ["main", "the other way"]


def given(db="t.db"):
    rolls = (event.data for event in sim.log(db, type="dice.rolled"))
    return [roll["faces"] for roll in rolls if roll["source"] == "person"]


def test_each_answer_of_a_fight_outlasts_the_tab_the_server_and_a_note(here):
    health = {"characters.a.health": 20, "characters.b.health": 20}
    sim.start(scenarios.load("d6-duel", health), "t.db", seed=1)
    tab, typed = Tab(here / "t.db").go("/record").press("Play the day&#39;s schedule"), []
    while "Each answer is saved" in tab.text:
        asked = tab.question
        sim.record("t.db", "note", {"text": "meanwhile"})
        if dice := re.search(r"roll (\d*)d6", asked):
            typed.append([1 if len(typed) % 2 else 6] * int(dice[1] or 1))
            tab.press("Record", answer=" ".join(map(str, typed[-1])))
        else:
            tab.press("Decide for me")
        assert 'class="problem" role="alert"' not in tab.html
        if "Each answer is saved" in tab.text:
            tab, asked = Tab(here / "t.db").go("/"), tab.question
            assert tab.press("Go on").question == asked
    assert given() == typed
    assert len(typed) > 2
    assert "Not finished" not in tab.text
    assert sim.verify("t.db").verdict == "pass"


PASSES = """
schedule = '''
while counters.gold < 100:
    counters.gold += 1d6
    counters.gold += 1d8
'''
[counters.gold]
[actions.hunt]
do = '''
repeat 2:
    counters.gold += 1d4
'''
"""


@pytest.fixture
def passes(here):
    """A loop of a step a pass, in its second pass. Its first had a 1 and a 2, and this has a 3."""
    sim.start(scenario(PASSES), "t.db", seed=1)
    tab = Tab(here / "t.db").go("/record").press("Play the day&#39;s schedule")
    for face in "123":
        tab.press("Record", answer=face)
    return tab


def test_a_finished_turn_is_in_the_log_at_once_and_answers_are_taken_back_through_it(passes):
    assert given() == [[1], [2]]
    assert passes.press("Take back the last answer").question.endswith("roll 1d6")
    assert passes.press("Take back the last answer").question.endswith("roll 1d8")
    assert given() == []
    passes.press("Record", answer="7").press("Do all the rest for me")
    assert given() == [[1], [7]]
    passes.press("Undo")
    assert len(records("t.db")) == 1


def test_a_saved_answer_goes_to_no_other_pass(passes):
    passes.press("Record", answer="4").press("Record", answer="5")
    sim.undo("t.db")
    passes.press("Record", answer="6")
    assert "your answer (6) was not used" in passes.text
    assert "(1d6): 5." in passes.go("/record").press("Go on").within('class="problem"', "</p>")
    passes.press("Do all the rest for me")
    assert given() == [[1], [2]]


def test_a_job_that_fails_says_why_at_the_question_that_started_it(passes):
    asked = passes.question
    assert "That fight is over." in passes.go("/chance?task=day", "POST").text
    assert passes.question == asked


def test_a_question_that_another_tab_has_answered_takes_no_second_answer(passes):
    Tab(passes.explorer).go("/record").press("Go on").press("Record", answer="8")
    assert "your answer (4) was not used" in passes.press("Record", answer="4").text
    assert given() == [[1], [2], [3], [8]]


def test_an_action_is_played_in_the_middle_of_a_turn_and_the_terminal_goes_on(
    passes, forklore, monkeypatch
):
    other = Tab(passes.explorer).go("/record?action=hunt").press("Record it")
    other.press("Record", answer="4").press("Record", answer="4")
    sim.fork("t.db", "f", stop=True)
    assert "Saved from" not in other.go("/record?branch=f").text
    monkeypatch.setattr("sys.stdin", io.StringIO("7\n5\n"))
    forklore("play t.db")
    passes.go("/record").press("Go on").press("Record", answer="6")
    assert given() == [[1], [2], [4], [4], [3], [7], [5], [6]]
    assert sim.verify("t.db").verdict == "pass"


def test_half_an_action_follows_its_branch_to_a_new_name_and_can_be_cancelled(table):
    sim.fork("t.db", "f", stop=True)
    table.go("/record?branch=f&action=sneak").press("Record it", **{"arg.actor": "ana"})
    table.press("Record", answer="6 5").go("/branches").press("Rename", name="g")
    assert "Ana, sneak (2d6kh): 6, 5" in table.go("/record?branch=g").text
    assert 'value="ana" selected' in table.press("Go on").press("Cancel").html
    assert "Not finished" not in table.text


def test_a_day_is_the_point_that_commands_take_and_a_setting_from_there_holds_in_it(here):
    text = """
        days = 4
        schedule = "counters.gold += 1d6 + characters.ana.pay"
        [characters.ana.stats]
        pay = 0
        [counters.gold]
    """
    gold = sim.run(scenario(text), seed=1, db="t.db").metrics["counters.gold"]
    tab, dawn = Tab(here / "t.db").go("/?day=3"), sim.show("t.db", at="day:3")
    assert f"Start of day 3, after event {dawn.seq}" in tab.text
    assert f"Gold {dawn.metrics['counters.gold']}" in tab.within('id="world"', "</section>")
    assert f'at={dawn.seq}#settings">Change a setting from here' in tab.html
    for seq in (dawn.seq, dawn.seq + 1):  # before the day's roll, and between it and its sentence
        change = {"setting": "characters.ana.stats.pay", "value": "100"}
        tab.go(f"/what-if?at={seq}").press("Play it out", name=f"f{seq}", **change)
        assert sim.show("t.db", branch=f"f{seq}").metrics["counters.gold"] == gold + 200


def test_what_is_left_to_forklore_is_the_seeds_and_the_rest_is_marked(table, here):
    sim.start(scenario(), "seed.db", seed=1)
    sim.record("seed.db", "sneak", {"actor": "ana"}, dice=[6, 6])
    table.go("/record?action=sneak").press("Record it", **{"arg.actor": "ana"})
    assert table.question == "Ana, sneak: roll 2d6kh"
    table.press("Record", answer="6 6").press("Roll for me")
    assert records("t.db") == records("seed.db")
    chips = re.findall(r'<a class="chip (\w*)"', table.html)
    assert chips == ["given", ""]


def test_the_setup_asks_for_its_cards_and_a_check_names_the_bent_die(here):
    sim.start(scenarios.load("conspiracy"), "t.db", seed=1)
    tab = Tab(here / "t.db").go("/record").press("Set the table up")
    tab.press("Record", **{"card.0": "the Pen"})
    assert len(tab.options("card.0")) == 7
    assert "the Pen" not in tab.options("card.0")
    tab.press("Do all the rest for me")
    assert not {"do", "repeat", "imported-roll"} & tab.options("action").keys()
    assert 'label="Favours"' in tab.html
    sim.record("t.db", "raise-intensity", {"actor": "mei", "power": "omniglot", "to": 8})
    tab.go("/record?action=check")
    assert "d12" not in tab.within('id="action"', "</form>") + tab.within(
        "</form>\n    <p>", "</p>"
    )
    tab.press("Record it", **{"arg.actor": "mei", "arg.stat": "cleverly"})
    assert re.fullmatch(r"Mei, .*: roll d4\+8", tab.question)

    tab.go("/record?action=add-character")
    assert 'value="crew" selected' in tab.html
    sheet = {"arg.name": "Cy Young", "arg.side": "crew", "arg.stats.boldly": "2"}
    tab.press("Record it", **sheet, **{"list.powers": "omniglot"})
    cy = sim.show("t.db").state["characters"]["cy_young"]
    assert (cy["side"], cy["boldly"]) == ("crew", 2)
    assert "omniglot" in sim.show("t.db").state["mutation"]["cy_young"]


def test_a_counter_is_added_by_a_form(table):
    table.go("/record?action=add-counter")
    assert list(table.options("arg.per")) == ["campaign", "character"]
    table.press("Record it", **{"arg.name": "Bad Luck", "arg.start": "2", "arg.max": "9"})
    assert sim.show("t.db").metrics["counters.bad_luck"] == 2


def test_an_older_roll_is_corrected_in_place(table):
    sim.record("t.db", "roll", {"expression": "d20"}, dice=[3])
    sim.record("t.db", "note", {"text": "later"})
    [roll] = sim.log("t.db", type="dice")
    correct = table.go(f"/correct?at={roll.seq}").form("Correct it")
    assert "Corrected" in correct(answer="13").text
    assert "nothing was done" in correct(answer="14").text
    assert [event.data["total"] for event in sim.log("t.db", type="dice")] == [13]
    assert notes() == ["later"]


def test_a_stat_that_is_dice_is_shown_as_it_was_written(here):
    sim.start(scenario(SMALL, {"characters.ana.stats.damage": "1d8+2"}), "t.db")
    assert "Ana Prowl 2 Damage 1d8+2" in Tab(here / "t.db").go("/").text


@pytest.mark.usefixtures("few_charts")
def test_no_page_shows_a_key_a_raw_event_or_a_flag(conspiracy):
    tab = Tab(conspiracy)
    pages = ("/", "/?at=1&type=choice.made", "/?at=1&type=dice.rolled", "/report", "/compare")
    for address in (*pages, "/what-if?at=45"):
        assert not re.findall(
            r"[a-z]_\d|\w=\w|--[a-z]|forklore |\b\d+[CDHS]\b", tab.go(address).text
        )
    assert "Soberto" in " ".join(tab.options("answer").values())
    assert "Walman owes Mei 24" in tab.go("/").text


@pytest.mark.parametrize(("kind", "success"), [("failed", False), ("succeeded", True)])
def test_a_filter_finds_the_rolls_that_failed(conspiracy, kind, success):
    checks = sim.log(conspiracy, type="mutation.checked", actor="idris")
    found = Tab(conspiracy).go(f"/?at=1&actor=idris&type={kind}").story
    assert len(found) == sum(one.data["success"] is success for one in checks) > 0
    assert all(line.startswith("Idris manages" if success else "Idris fails") for line in found)


def test_a_filter_goes_by_what_each_games_own_events_say(here):
    sim.start(scenarios.load("d6-duel"), "t.db", seed=1)
    for modifier in (99, -99, -99):
        sim.record("t.db", "check", {"actor": "a", "difficulty": 4, "modifier": modifier})
    tab = Tab(here / "t.db")
    assert ["fails" in line for line in tab.go("/?at=1&type=failed").story] == [True, True]
    assert ["passes" in line for line in tab.go("/?at=1&type=succeeded").story] == [True]


def test_a_draw_offers_the_cards_still_in_its_pile_by_name(conspiracy):
    draws = [one for one in sim.log(conspiracy, type="card") if one.data["deck"] == "complications"]
    offered = Tab(conspiracy).go(f"/what-if?at={draws[2].seq}").options("card.0")
    assert len(offered) == 50
    assert not offered.keys() & {one.data["card"] for one in draws[:2]}
    assert offered["KH"] == "the king of hearts"


def test_a_turning_point_and_its_dot_lead_to_its_own_sentence(here):
    sim.run(scenarios.load("tracker"), seed=3, db="t.db")
    tab = Tab(here / "t.db")
    found = sim.turning_points("t.db", runs=40, workers=1)
    with opened("t.db", "main") as timeline:
        tab.explorer.turning_points[Tip.of(timeline)] = found
    link = re.search(r'<li><a href="(.*?)">Day', tab.go("/").html)[1]
    assert f'href="{link}"' in tab.html.partition("<svg")[2].partition("</svg>")[0]
    for address in (html.unescape(link), f"/?at={found.points[0].seq}"):
        marked = tab.go(address).within('aria-current="step">', "</a>")
        assert found.points[0].text.startswith(marked)
        assert marked


def test_compare_tells_each_story_to_its_end_and_chances_as_percentages(here):
    sim.run(scenario(SMALL, {"days": 12, "trackers.plan.sides": 40}), seed=5, db="t.db")
    sim.fork("t.db", "f", at=1, seed=6)
    *_, ending = sim.replay("t.db")
    assert ending.seq > 200
    assert Tab(here / "t.db").go("/compare").story[-1] == ending.text

    sim.start(scenario(SMALL, {"days": 1}), "u.db")
    sim.fork("u.db", "f", stop=True)
    sim.record("u.db", "push-tracker", {"tracker": "plan", "by": 6}, branch="f")
    tab = Tab(here / "u.db").go("/compare").press("Play both futures")
    assert "Plan: won 0% 100% +100 points 98.2 to 100" in tab.text
    assert "“Plan: won” rises from 0% in main to 100% in f." in tab.text


def test_a_sheet_of_rolls_has_actors_and_is_asked_for_an_end(forklore, here):
    (here / "r.csv").write_text("Episode,Character,Total\n1,Vex,17\n2,Grog,9\n")
    forklore("import r.csv --db r.db")
    tab = Tab(here / "r.db")
    assert list(tab.go("/?at=1").options("actor").values()) == ["Grog", "Vex"]
    roll, _ = sim.log("r.db", type="dice.rolled")
    assert 'name="answer"' not in tab.go(f"/what-if?at={roll.seq}").html
    assert 'name="days"' in tab.go("/compare").html
    assert "200 futures each" in tab.press("Play both futures", days="3").text


def test_a_page_leaves_out_the_hint_that_a_terminal_shows():
    error = pickle.loads(pickle.dumps(ForkloreError("it has no end", hint="use --set days=N")))
    assert str(error) == "it has no end; use --set days=N"
    assert words.sentence(error.cause) == "It has no end."
    note = Hinted("Two are left out: 3, 4.", "`compare --branches` takes them.")
    assert note == "Two are left out: 3, 4. `compare --branches` takes them."
    assert words.sentence(note) == "Two are left out: 3, 4."
    assert words.sentence("'--x' is no roll; give a total") == "'--x' is no roll; give a total."


def test_a_rare_or_likely_chance_is_never_shown_as_certain():
    shares = (0, 1 / 3, 0.5, 0.0004, 0.9996, 1)
    assert list(map(output.percent, shares)) == ["0%", "33.3%", "50%", "0.04%", "99.96%", "100%"]


@pytest.mark.usefixtures("few_charts")
def test_luck_and_sessions_have_pages_and_aliases_are_joined_there(table):
    for who, face in (("<i>Orc</i>, the first", 20), ("Ogre", 1)):
        sim.record("t.db", "guest-roll", {"who": who, "expression": "1d20"}, dice=[face])
    assert "<i>Orc</i>, the first rolled 20 (1d20)." in table.go("/sessions").text
    assert "their aliases" in table.go("/luck").press("Save", name="Matt").html
    table.press("Save", name="Matt", **{"alias.1": "<i>Orc</i>, the first", "alias.2": "Ogre"})
    assert "Matt no verdict: too few rolls 2 10.50 (10.50)" in table.text
    assert "<i>" not in table.html
    assert "Matt no verdict" in table.go("/report").text
