"""The workbench in real Chromium, as someone with no terminal meets it."""

import re
import time
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from forklore import scenarios, sim
from support.pages import in_process

SCRIPT = "<img src=x onerror=alert(1)>"
GAME = f"""\
title = "{SCRIPT}"
schedule = "counters.gold += 1d6"

[counters.gold]
name = "{SCRIPT}"
start = 0   # in the purse

[metrics]
won = "counters.gold >= 5"
"""
DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}

slow = pytest.mark.skipif("not config.getoption('--torture')", reason="it runs with --torture")


@pytest.fixture
def page(page):
    page.set_viewport_size(DESKTOP)
    return page


@pytest.fixture
def game(page, folder, request):
    """A file of this test's own, open in the editor."""
    path = folder / f"{request.node.name[5:25]} #é.toml"
    path.write_text(GAME, encoding="utf-8")
    page.goto(f"/edit?file={quote(path.name)}")
    expect(page.locator("#runs")).to_be_attached()
    return path


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def expect_rules(page, text):
    holds = "(text) => document.querySelector('#text')?.env?.editor.getValue() === text"
    page.wait_for_function(holds, arg=text)


def retype(page, old, new):
    expect(page.locator("#text .ace_line").first).to_be_attached()
    select = "(old) => { const box = ace.edit('text'); box.focus(); return !!box.find(old) }"
    assert page.evaluate(select, old)
    page.keyboard.insert_text(new) if new else page.keyboard.press("Delete")


def tab_to(page, target, most=25):
    for _ in range(most):
        page.keyboard.press("Tab")
        if target.evaluate("(target) => target === document.activeElement"):
            return
    pytest.fail(f"Tab does not reach {target}")


def test_from_a_template_to_a_lost_campaign_and_a_saved_game(page, folder):
    page.goto("/")
    page.get_by_label("The odds of any dice").fill("2d20kh")
    expect(page.locator(".headline")).to_contain_text("13.8")
    page.get_by_role("link", name="The night job").click()
    retype(page, "2d6 + actor", "2d8 + actor")
    won = page.locator("figure[data-metric=won]")
    expect(won.locator(".change.clear")).to_contain_text(re.compile(r"\+\d\d\.\d points"))
    expect(page.locator("#verdicts")).to_contain_text("tense fails")
    won.get_by_role("button", name="won no").click()
    expect(page.get_by_role("dialog")).to_contain_text("Won no")
    button(page, "Open it in the explorer").click()
    expect(page).to_have_url(re.compile(r"/campaigns/starter-story\.db/$"))
    assert sim.show(folder / "starter-story.db").metrics["won"] == 0

    page.get_by_role("link", name="← Forklore").click()
    page.get_by_role("link", name="starter.toml Carry on").click()
    expect(page.get_by_role("status")).to_have_text("Not saved")
    assert not (folder / "starter.toml").exists()
    button(page, "Save").dblclick()
    expect(page.get_by_role("status")).to_have_text("Saved")
    expect(page).to_have_url(re.compile(r"file=starter\.toml"))
    assert "2d8 + actor" in (folder / "starter.toml").read_text("utf-8")
    expect(page.locator("#notice")).to_be_hidden()


def test_by_keyboard_on_a_phone_a_number_is_tried_kept_and_made_a_band(page, game):
    page.set_viewport_size(PHONE)
    press = page.keyboard.press
    tab_to(page, page.get_by_role("tab", name="Rules"))
    press("ArrowRight")
    tab_to(page, page.get_by_label("Find a number"))
    page.keyboard.type("gold start")
    expect(page.get_by_role("slider")).to_have_count(1)
    tab_to(page, page.get_by_role("spinbutton"))
    press("ArrowUp")
    expect(page.locator("figure[data-metric='counters.gold'] .change b")).to_have_text("+1")
    expect(page.locator("figure[data-metric=won] .change")).to_be_in_viewport()
    expect(page.get_by_role("slider")).to_be_in_viewport()
    tab_to(page, button(page, "Keep"))
    press("Enter")
    rules = page.get_by_role("textbox", name="The rules")
    expect_rules(page, kept := GAME.replace("start = 0 ", "start = 1 "))
    expect(page.locator(".stale #runs")).to_have_count(0)

    tab_to(page, button(page, "Make a band of Won"))
    press("Enter")
    page.keyboard.type("half")
    press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("“At least” needs a plain number")
    page.get_by_label("At least").fill("45%")
    page.get_by_label("At most").fill("")
    press("Enter")
    expect(page.locator("#verdicts")).to_contain_text("won passes")
    assert game.read_text("utf-8") == GAME
    press("ControlOrMeta+s")
    expect(page.get_by_role("status")).to_have_text("Saved")
    assert sim.check(scenarios.load(game)).verdict == "pass"

    tab_to(page, page.get_by_role("button", name="won no"))
    press("ArrowRight")
    press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Won yes")
    expect(page.get_by_role("dialog")).to_contain_text(SCRIPT)
    press("Escape")
    rules.press("ControlOrMeta+z")
    expect_rules(page, kept)


def test_typing_outlasts_a_problem_a_reload_a_lost_server_and_a_changed_file(page, game):
    page.set_viewport_size(PHONE)
    retype(page, "gold >= 5", "")
    page.keyboard.type("go")
    expect(page.locator("#problems")).to_contain_text("Line 9")
    expect(page.locator("#text .ace_gutter-cell.ace_error")).to_have_text("9")
    page.locator(".ace_autocomplete").get_by_role("menuitem").first.click(force=True)
    expect(page.locator("#meaning")).to_contain_text("its value")
    expect(page.locator("#problems")).to_be_empty()

    page.context.set_offline(True)
    page.keyboard.type(" > 9")
    expect(page.get_by_text("Forklore has stopped")).to_be_visible()
    page.context.set_offline(False)
    expect(page.locator("figure[data-metric=won] .headline b")).to_have_text("0%")

    game.write_text("days = 7\n")
    page.reload()
    rules, typed = page.get_by_role("textbox", name="The rules"), GAME.replace(">= 5", "> 9")
    expect_rules(page, typed)
    button(page, "Save").click()
    expect(page.locator("#notice")).to_contain_text("changed elsewhere")
    assert game.read_text() == "days = 7\n"
    page.evaluate("window.confirm = (asked) => ((window.asked = asked), window.agrees); 0")
    button(page, "Load the saved file").click()
    page.wait_for_function("() => window.asked?.startsWith('Discard')")
    expect_rules(page, typed)
    page.evaluate("window.agrees = true")
    button(page, "Load the saved file").click()
    expect_rules(page, "days = 7\n")
    rules.press("ControlOrMeta+z")
    expect_rules(page, typed)


def test_on_a_phone_an_included_files_error_is_followed_and_the_caret_stays_in_sight(page, folder):
    (dig := folder / "dig.toml").write_text(
        '[counters.gold]\n[actions.dig]\ndo = "return [1][1d2]"\n'
    )
    (folder / "mine.toml").write_text('include = ["dig.toml"]\nschedule = "dig()"' + "\n#" * 60)
    page.set_viewport_size(PHONE)
    page.goto("/edit?file=mine.toml")
    page.locator("#problems").get_by_role("button", name="dig.toml, line 3").click()
    expect(page.locator("#included")).to_contain_text("[actions.dig]")
    dig.write_text(dig.read_text().replace("1d2", "1"))
    expect(page.locator("#runs")).to_be_visible()
    expect(page.locator("#problems")).to_be_empty()

    page.get_by_label("The file to show").select_option("This game")
    page.get_by_role("textbox", name="The rules").press("ControlOrMeta+End")
    page.set_viewport_size(PHONE | {"height": 330})  # as when the keyboard comes up
    expect(page.locator("#results")).to_be_hidden()
    page.keyboard.type("\nno TOML")
    expect(page.locator("#problems")).to_contain_text("Line 63")
    expect(page.locator("#text .ace_line").last).to_have_text("no TOML")
    expect(page.locator("#text .ace_cursor")).to_be_in_viewport(ratio=0.9)


def test_two_tabs_on_one_file_each_leave_their_own_unsaved_work(page, folder):
    (folder / "two.toml").write_text(GAME, encoding="utf-8")
    with page.context.new_page() as one:
        one.goto("/edit?file=two.toml")
        retype(one, ">= 5", ">= 4")
        page.goto("/edit?file=two.toml")
        retype(page, ">= 4", ">= 3")
        page.get_by_label("File name").fill("three")
        button(page, "Save").click()
        expect(page.get_by_role("status")).to_have_text("Saved")
        one.get_by_label("File name").fill("four")
        one.get_by_role("tab", name="Numbers").click()
        one.get_by_role("spinbutton", name=f"{SCRIPT}: Start").fill("7")
    page.goto("/")
    page.get_by_role("link", name="two.toml Carry on with it").click()
    expect_rules(page, GAME.replace(">= 5", ">= 4"))
    expect(page.get_by_label("File name")).to_have_value("four")
    expect(page.locator("#trial")).to_contain_text(f"{SCRIPT}: Start 0 → 7")


@slow
def test_a_sweep_a_report_and_a_tables_campaign(page, game):
    page.get_by_role("tab", name="Sweep").click()
    button(page, "Sweep").click()
    expect(page.locator("#sweep")).to_contain_text("1,000 runs each")
    button(page, "100%").first.click()
    expect(page.locator("#trial")).to_contain_text(f"{SCRIPT}: Start 0 → 4")
    button(page, "Put back").click()
    with page.expect_download() as download:
        button(page, "Download a report").click()
    assert "1,000 runs" in download.value.path().read_text("utf-8")
    button(page, "Start a campaign").click()
    button(page, "Start").click()
    expect(page).to_have_url(re.compile(r"%23%C3%A9-table\.db/record"))
    expect(page.get_by_role("heading", level=1)).to_have_text(SCRIPT)


@slow
def test_a_fight_is_built_from_the_front_page_and_is_a_scenario_all_along(page, folder):
    page.set_viewport_size(PHONE)
    page.goto("/")
    page.get_by_role("link", name="Build a fight").click()
    expect(more := button(page, "Goblin: one more")).to_be_visible()
    tab_to(page, more, most=40)
    page.keyboard.press("Enter")
    expect(page.locator("#fight output").last).to_contain_text("3")
    expect(more).to_be_focused()
    expect(page.locator("#runs")).to_contain_text("10,000 runs.")
    expect(page.locator(".chances")).to_be_in_viewport()
    button(page, "Save").click()
    expect(page.locator("#saved")).to_have_text("Saved")
    assert 'like = "goblin", count = 3' in (folder / "my-fight.toml").read_text()


def test_a_refused_change_leaves_a_form_true_and_another_can_be_undone(page):
    page.goto("/edit?template=d20-fight")
    armour = page.get_by_role("textbox", name="AC of Goblin")
    armour.fill("thick")
    armour.press("Enter")
    expect(page.locator("#characters .problem")).to_contain_text("That was not done")
    expect(armour).to_have_value("13")
    button(page, "Goblin: one more").dblclick()
    goblins = page.get_by_role("group", name="Number of Goblin")
    expect(goblins).to_contain_text("5")
    button(page, "Undo").click()
    expect(goblins).to_contain_text("4")


@slow
def test_a_file_is_imported_once_its_columns_are_named(page, folder):
    page.goto("/")
    page.get_by_text("Import a table's history").click()
    rolls = "Character,Wurf\nVéx,17\nGrog,9\n".encode()
    page.get_by_label("The file").set_input_files(
        {"name": "our rolls.csv", "mimeType": "text/csv", "buffer": rolls}
    )
    button(page, "Import").click()
    expect(page.locator("#import .problem")).to_contain_text(
        re.compile(r"^our rolls\.csv.*“Columns”", re.DOTALL)
    )
    page.get_by_label("Columns").fill("total=Wurf")
    button(page, "Import").click()
    expect(page.locator("#import")).to_contain_text("Imported 2 rolls into our rolls.db")
    assert [
        roll.data["total"] for roll in sim.log(folder / "our rolls.db", type="dice.rolled")
    ] == [17, 9]
    other = {"name": "more.csv", "mimeType": "text/csv", "buffer": rolls.replace(b"17", b"4")}
    page.get_by_label("The file").set_input_files(other)
    button(page, "Import").click()
    expect(page.locator("#import .problem")).to_contain_text("or with “Another night”")
    page.get_by_label("If it is like an earlier file").select_option("new")
    button(page, "Import").click()
    # The last import's words stay on the page, faded, until this one's come.
    expect(page.locator("#import [data-part]:not(.stale)")).to_contain_text("Imported 2 rolls")
    assert list(folder.glob(".forklore-*")) == []


@pytest.fixture
def server(page, game):
    """One whose jobs are given up on as they are in earnest, with the game open in it."""
    with in_process(game.parent) as (process, address):
        page.goto(f"{address}/edit?file={quote(game.name)}")
        expect(page.locator("#runs")).to_be_attached()
        yield process
        page.goto("about:blank")


@slow
def test_a_newer_edit_ends_a_run_that_would_take_hours(page, server):
    def seconds():
        return sum(one.cpu_times().user for one in server.children())

    endless = 'days = 1000000\nmax_days = 1000000\nschedule = "repeat 999: counters.gold = 1d6"'
    with page.expect_response(lambda got: "forecast" in got.url and "999" in got.request.post_data):
        retype(page, 'schedule = "counters.gold += 1d6"', endless)
    retype(page, endless, 'schedule = "counters.gold += 9"')
    expect(page.locator("figure[data-metric=won] .headline b")).to_have_text("100%")
    for _ in range(300):
        before = seconds()
        time.sleep(0.2)
        if seconds() == before:
            return
    pytest.fail("the older work goes on")


def test_a_lever_is_tried_until_it_is_typed_over_and_a_bar_has_many_stories(page, game):
    page.get_by_role("tab", name="Why").click()
    page.locator("[data-lever='counters.gold.start'][data-value='1']").press("Enter")
    expect(page.locator("#trial")).to_contain_text("0 → 1")
    button(page, "the pinned version").click()
    expect(page.locator(".difference")).to_contain_text("+ start = 1")
    page.keyboard.press("Escape")
    retype(page, "start = 0", "start = 2")
    expect(page.locator("#trial")).to_be_hidden()

    expect(page.locator(".stale #runs")).to_have_count(0)
    page.get_by_role("button", name="Won no").click()
    expect(page.locator(".alike")).to_contain_text("gained")
    button(page, "Another story").click()
    expect(page.locator("#told")).to_contain_text("Story 2")
    expect(page.locator("#told [data-part]:not(.stale)")).to_contain_text("Won no")
