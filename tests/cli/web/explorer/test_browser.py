"""The explorer and the reports, in real Chromium."""

import re
import shutil
import time
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from forklore import scenarios, sim
from forklore.cli.web.explorer.views import timeline
from support.campaigns import SMALL, scenario

SCRIPT, MARKUP = "<script>alert(1)</script>", "[bold]"
NAMES = {
    "characters.ana.name": SCRIPT,
    "characters.bo.name": MARKUP,
    "trackers.plan.name": SCRIPT,
    "title": SCRIPT,
}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    db = tmp_path_factory.mktemp("explorer") / "c.db"
    sim.run(scenario(SMALL, NAMES), seed=5, db=db)
    sim.fork(db, "table", at="day:2", stop=True)
    return db


@pytest.fixture
def db(played, folder, tmp_path):
    """A copy under a name of its own, so that no other test's typing is kept for it."""
    return shutil.copy(played, folder / f"{tmp_path.name}.db")


@pytest.fixture
def address(workbench, db):
    return f"{workbench}/campaigns/{db.name}"


@pytest.fixture
def page(page):
    page.set_viewport_size({"width": 390, "height": 800})
    return page


def test_scrubbing_by_keyboard_changes_the_world_and_the_url(page, address):
    page.goto(f"{address}/")
    expect(page.locator("#world")).to_contain_text(SCRIPT)
    page.get_by_role("slider").press("Home")
    page.get_by_role("slider").press("ArrowRight")
    expect(page.locator("#when")).to_have_text("Day 1, after event 2")
    expect(page).to_have_url(re.compile("at=2$"))
    page.get_by_text("Search the story").click()
    page.get_by_label("Actor").select_option(label=MARKUP)
    page.get_by_label("Kind of event").select_option("dice.rolled")
    expect(page).to_have_url(re.compile(r"actor=bo&type=dice\.rolled"))
    page.reload()
    rows = page.locator(".story li").all_inner_texts()
    assert len(rows) >= 4
    assert all("d6kh" in row or "d3" in row for row in rows)
    assert not any("actor=" in row or SCRIPT in row for row in rows)


def test_scrubbing_keeps_the_place_in_the_world_and_a_search_the_point(page, address):
    page.set_viewport_size({"width": 390, "height": 300})
    page.goto(f"{address}/?at=20")
    page.locator("#world").evaluate("(pane) => pane.scrollTop = 60")
    page.get_by_role("slider").press("ArrowRight")
    expect(page.locator("#when")).to_contain_text("after event 21")
    assert page.locator("#world").evaluate("(pane) => pane.scrollTop") == 60
    page.get_by_role("button", name="Find the turning points").click()
    expect(page.get_by_role("heading", name="Turning points")).to_be_attached()
    expect(page.locator("#when")).to_contain_text("after event 21")


def test_a_roll_can_be_forked_and_compared(page, address, db):
    page.goto(f"{address}/?at=1")
    page.locator("a.chip", has_text="d12").first.click()
    page.locator("[name=answer]").fill("13")
    page.get_by_label("Keep it as the branch").fill("twelve")
    page.get_by_role("button", name="Play it out").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot total 13")
    expect(page.locator("[name=answer]")).to_have_value("13")
    page.locator("[name=answer]").fill("12")
    page.get_by_role("button", name="Play it out").dblclick()
    expect(page.locator("#odds")).to_contain_text("200 futures each")
    expect(page.get_by_text("Where twelve stands")).to_be_visible()
    assert page.url.startswith(f"{address}/compare")
    assert [one.name for one in sim.branches(db)] == ["main", "table", "twelve"]
    [override] = (
        e for e in sim.log(db, branch="twelve", type="dice") if e.data["source"] == "override"
    )
    assert (override.data["total"], sim.verify(db).verdict) == (12, "pass")


def test_an_action_asks_for_each_roll_by_keyboard(page, address, db):
    page.goto(f"{address}/record?branch=table")
    page.get_by_label("Action", exact=False).first.select_option("sneak")
    expect(page).to_have_url(re.compile("action=sneak"))
    page.locator("[name='arg.actor']").select_option(label=SCRIPT)
    page.get_by_role("button", name="Record it").click()
    for asked, faces in (
        (f"{SCRIPT}, sneak: roll 2d6", "6,7"),
        ("cannot show 7", "6 2"),
        ("roll 1d3", "3"),
    ):
        expect(page.locator("main")).to_contain_text(asked)
        expect(page.locator("[name=answer]")).to_be_focused()
        page.keyboard.press("Control+a")
        page.keyboard.type(f"{faces}\n")
    expect(page.get_by_role("status")).to_contain_text("loot rises from 1 to 4")
    expect(page.get_by_role("status")).to_be_in_viewport()
    assert [
        e.data["faces"]
        for e in sim.log(db, branch="table", type="dice")
        if e.data["source"] == "person"
    ] == [[6, 2], [3]]


def test_a_stopped_server_is_noticed_and_loses_no_typing(page, address):
    page.goto(f"{address}/record?branch=table")
    page.locator("[name='arg.text']").fill("Not lost")
    page.evaluate("window.up = fetch; window.fetch = () => Promise.reject(new TypeError()); 0")
    page.get_by_role("button", name="Record it").click()
    expect(page.get_by_role("alert")).to_contain_text("Forklore has stopped")
    page.evaluate("window.fetch = window.up; 0")
    page.get_by_role("button", name="Record it").dblclick()
    expect(page.get_by_role("status")).to_have_text("Recorded: Not lost.")
    expect(page.locator(".story").get_by_text("Not lost")).to_have_count(1)


def test_typing_outlasts_every_other_control_until_it_is_sent(page, address):
    page.goto(f"{address}/record?branch=table")
    note = page.locator("[name='arg.text']")
    note.fill("Half a thought")
    page.get_by_role("button", name="End the day").click()
    page.get_by_role("button", name="Do all the rest for me").click()
    expect(note).to_have_value("Half a thought")
    page.get_by_role("link", name="Sessions").click()
    page.get_by_role("link", name="Record", exact=True).click()
    expect(note).to_have_value("Half a thought")
    page.get_by_role("button", name="Record it").click()
    expect(page.get_by_role("status")).to_have_text("Recorded: Half a thought.")
    expect(note).to_have_value("")


@pytest.mark.usefixtures("few_charts")
def test_going_to_a_day_keeps_it_in_sight_and_the_world_is_a_few_tabs_away(page, address):
    page.goto(f"{address}/")
    page.get_by_label("Go to day").fill("3")
    page.keyboard.press("Enter")
    expect(page.locator("#when")).to_contain_text("Start of day 3")
    expect(page.locator(".story [aria-current]")).to_be_in_viewport()
    page.get_by_role("slider").focus()
    for _ in range(4):  # the story is one stop, and has a link on each side
        page.keyboard.press("Tab")
    expect(page.locator("#world")).to_be_focused()
    expect(page.locator("#when")).to_be_in_viewport()
    page.get_by_role("link", name="Report").click()
    page.get_by_role("link", name="Back to the campaign").click()
    expect(page.locator("#when")).to_contain_text("Start of day 3")
    page.wait_for_load_state()  # its script follows the typing
    page.get_by_label("Go to day").clear()
    page.keyboard.type("30")
    expect(page.get_by_role("slider")).to_have_value(
        page.get_by_role("slider").get_attribute("max")
    )


def test_a_setting_is_found_by_what_it_does_and_offers_its_values(page, address):
    page.goto(f"{address}/what-if?at=1")
    page.get_by_label("Search the settings").fill("moves away")
    page.keyboard.press("Enter")
    expect(page.locator("[name=setting]:checked")).to_have_value("trackers.plan.repel")
    expect(page.locator("fieldset [name=setting]:visible")).to_have_count(1)
    assert page.locator("[name=value] option").all_inner_texts() == ["yes", "no"]


def test_a_branch_to_record_on_is_browsed_by_arrow_keys_and_stays_with_the_form(page, address):
    page.goto(f"{address}/record")
    page.get_by_label("Branch").select_option("table")
    expect(page).to_have_url(f"{address}/record?branch=table")
    page.wait_for_load_state()
    page.evaluate("addEventListener('submit', (e) => (e.preventDefault(), window.sent = true))")
    page.get_by_label("Branch").press("ArrowUp")
    assert not page.evaluate("window.sent")
    page.get_by_label("Branch").press("Enter")
    assert page.evaluate("window.sent")


def test_long_work_shows_progress_and_can_be_cancelled(page, address, monkeypatch):
    def endless(*_, on_progress, **__):
        while True:
            on_progress(1, 4)
            time.sleep(0.02)

    monkeypatch.setattr(timeline, "sim", SimpleNamespace(turning_points=endless))
    page.goto(f"{address}/")
    page.get_by_role("button", name="Find the turning points").click()
    expect(page.get_by_role("progressbar")).to_have_attribute("value", "0.25")
    waiting = page.url
    with page.expect_navigation():  # the form is sent only once the server has answered a ping
        page.get_by_role("button", name="Cancel").click()
    page.goto(waiting)
    expect(page.get_by_role("button", name="Find the turning points")).to_be_visible()
    expect(page.get_by_role("heading", name="Turning points")).to_have_count(0)


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("report {db} --out", "The story"),
        ("report s.toml --runs 30 --out", "Runs to look at"),
        ("compare s.toml --change days=9 --runs 30 --html", "What clearly changed"),
        ("sweep s.toml --vary days=2,3 --runs 30 --html", "what matters most"),
        ("check monty-hall --html", "exact"),
    ],
)
@pytest.mark.usefixtures("few_charts")
def test_a_report_is_one_offline_page_that_fits_a_phone(page, forklore, here, db, line, shown):
    (here / "s.toml").write_text(SMALL.replace("A small job", SCRIPT))
    forklore(line.format(db=db.as_posix()), "r.html")
    page.goto((here / "r.html").as_uri())
    expect(page.get_by_text(shown).first).to_be_visible()
    assert page.locator("script").count() == 0
    page.emulate_media(media="print", color_scheme="dark")
    expect(page.locator("html")).to_have_css("color-scheme", "light")
    page.emulate_media(media="screen")
    assert line.startswith(("compare", "check")) or page.title() == SCRIPT


def test_a_fight_and_its_correction_go_by_keyboard_on_a_phone(page, folder):
    sim.start(scenarios.load("d20-fight"), db := folder / "fight.db", seed=1)
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto("/campaigns/fight.db/record")
    page.get_by_role("button", name="Play the day's schedule").press("Enter")
    page.get_by_role("button", name="Ask only for choices").press("Enter")
    expect(page.locator(".targets button:focus")).to_contain_text("Hit points")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.keyboard.press("Enter")
    page.locator(".story a.chip").first.press("Enter")
    expect(page.locator("[name=answer]")).to_be_focused()
    page.keyboard.type("5\n")
    expect(page.get_by_role("status")).to_contain_text("Corrected")
    assert next(sim.log(db, type="dice.rolled")).data["faces"] == [5]
    assert len(sim.branches(db)) == 2  # the old line, and no what-if
