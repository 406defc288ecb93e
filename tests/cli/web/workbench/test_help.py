"""What the editor is told: meanings, the manual and its recipes, lines of errors, included files."""

import tomllib

import pytest
from lxml import html

from forklore import sim
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.editor import answers, manual, problems, vocabulary
from forklore.cli.web.workbench.folder import Folder
from forklore.cli.web.workbench.tasks.odds import forecast
from forklore.events import ForkloreError
from forklore.scenarios.includes import Included
from forklore.sim.engine.language.parse.parser import KEYWORDS

GAME = """\
days = 2   # mine
schedule = "characters.ana.look_up(far = 1)"
[characters.ana]
stats = { wit = 3 }
[counters.alarm]
max = 9
[actions.look-up]
about = "Search the sky."
takes = { far = 0 }
do = "counters.alarm += actor.wit + args.far"
"""
RECIPES = {one.file: key for key, one in manual.examples().items() if one.page == manual.COOKBOOK}


@pytest.fixture
def ask(here):
    return lambda question, text="", **form: answers.REQUESTS[question](
        Folder(here), Draft("game.toml", text, form=form)
    )


def test_a_name_means_what_this_game_makes_of_it(ask):
    words = {
        kind: {one["name"]: one["help"] for one in own}
        for kind, own in ask("read", GAME)["vocabulary"].items()
    }
    assert words["members"]["wit"] == "a stat; ana has 3"
    assert words["names"]["counters.alarm"].endswith("it starts at 0, at most 9")
    assert words["actions"]["look_up"].startswith("Search the sky. It takes far")
    assert "counters.alarm.on_max" in words["settings"]
    assert "counters" in words["tables"]


def test_every_keyword_has_a_meaning():
    words = vocabulary.of_language()["language"]
    assert {one["name"] for one in words if one["kind"] == "keyword" and one["help"]} >= KEYWORDS


def test_the_manual_leads_only_to_its_own_sections_and_has_no_terminal_session(ask):
    page = html.fromstring(ask("manual")["parts"]["manual"])
    assert set() < set(page.xpath("//@data-section")) <= set(page.xpath("//details/@id"))
    assert set(page.xpath("//@data-recipe")) >= set(RECIPES.values())
    assert not page.xpath("//a")
    assert "$ forklore" not in page.text_content()


@pytest.mark.parametrize("file", RECIPES)
def test_a_recipe_on_an_empty_page_is_the_cookbooks_game(ask, here, file):
    for name, key in RECIPES.items():
        (here / name).write_text(manual.examples()[key].text, encoding="utf-8")
    written = Included(here / file, (here / file).read_text("utf-8")).data
    added = tomllib.loads(ask("recipe", "# mine\n", recipe=RECIPES[file])["text"])
    assert added == written
    assert list(added.get("characters", ())) == list(written.get("characters", ()))


def test_a_recipe_leaves_a_game_as_it_was_and_says_what_is_left_to_do(ask):
    added = ask("recipe", GAME, recipe=RECIPES["clock.toml"])
    assert added["text"].startswith(GAME)
    assert tomllib.loads(added["text"])["counters"] == {"alarm": {"max": 9}, "patrols": {}}
    assert all(words in added["said"] for words in ("write clock()", "“days”", "own “alarm”"))
    assert ask("read", added["text"])["playable"]
    with pytest.raises(ForkloreError, match="nothing in it to add"):
        ask("recipe", added["text"], recipe=RECIPES["clock.toml"])
    with pytest.raises(ForkloreError, match="Mend the problems"):
        ask("recipe", "days = ", recipe=RECIPES["clock.toml"])


@pytest.mark.parametrize(("file", "ogre"), [("resistance.toml", 6), ("token.toml", 3.875)])
def test_a_trait_added_to_the_fight_gives_the_cookbooks_figure(ask, here, file, ogre):
    arena = manual.examples()[RECIPES["arena.toml"]].text
    text = ask("recipe", arena, recipe=RECIPES[file])["text"]
    assert sim.solve(Draft("game.toml", text).scenario(Folder(here))).metrics["ogre"].mean == ogre


@pytest.mark.parametrize(
    ("text", "line", "column"),
    [
        ('schedule = """\n# why\nif 1:\n    counters.n = [1][1d2]\n"""', 4, 5),
        ('days = 2\nschedule = "pass\\ncounters.n = [1][1d2]"', 2, 19),
        ('days = 2\nuntil = "[1][counters.n]"', 2, 1),
        ('[[schedule]]\naction = "change"\ncounter = "n"\nby = "6 / (1d2 - 1)"', 4, 1),
        ('schedule = "go()"\n[actions.go]\nrequires = "6 / counters.n"\ndo = "pass"', 3, 1),
    ],
)
def test_an_error_in_play_is_at_its_line(here, text, line, column):
    folder, draft = Folder(here), Draft("game.toml", f"{text}\n[counters.n]")
    with pytest.raises(ForkloreError) as raised:
        sim.simulate(draft.scenario(folder), runs=30, seed=1, workers=1)
    found = problems.in_play(folder, draft, raised.value)
    assert (found["file"], found["line"], found["column"]) == ("", line, column)


def test_the_pinned_versions_error_in_play_goes_when_the_text_is_mended(here):
    class Screen(dict):
        def send(self, parts, **_):
            self.update(parts)

        def stop_if_cancelled(self, *_):
            pass

    text = 'schedule = "counters.n = [1, 2][1d2]"\n[counters.n]'
    draft = Draft("game.toml", text, pinned=text.replace("1d2", "1d3"))
    forecast(Folder(here), draft, screen := Screen())
    assert "The pinned version has problems" in screen["odds"]


@pytest.mark.parametrize("mistake", ["[counters.n]\nstrat = 1", "[counters.n]\nstart = = 1"])
def test_a_mistake_in_an_included_file_leads_there_and_its_mending_is_noticed(ask, here, mistake):
    (here / "parts").mkdir()
    (core := here / "parts/core.toml").write_text(mistake)
    read = ask("read", text := 'include = ["parts/core.toml"]')
    [problem], [file] = read["problems"], read["files"]
    assert (problem["file"], problem["line"]) == (file["name"], 2) == ("parts/core.toml", 2)
    assert ask("included", text, file=file["name"]) == {"text": mistake, "editable": False}
    stamps = {file["name"]: file["stamp"]}
    assert ask("changed", **stamps) == {"changed": {}}
    core.write_text("[counters.n]")
    assert list(ask("changed", **stamps)["changed"]) == [file["name"]]


def test_only_what_the_rules_read_is_opened_and_a_built_in_only_to_read(ask, here):
    for name in ("own.toml", "other.toml"):
        (here / name).write_text("days = 2")
    text = 'include = ["starter", "own.toml"]'
    assert [one["name"] for one in ask("read", text)["files"]] == [
        "own.toml",
        "the built-in starter",
    ]
    assert ask("included", text, file="own.toml")["editable"]
    assert not ask("included", text, file="the built-in starter")["editable"]
    for file, rules in (("other.toml", text), ("../out.toml", 'include = ["../out.toml"]')):
        with pytest.raises(ForkloreError, match="no longer read"):
            ask("included", rules, file=file)
