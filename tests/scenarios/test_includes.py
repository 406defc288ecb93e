"""`include`: what is merged, what is refused, and where a mistake is shown."""

import warnings
from pathlib import Path

import pytest

from forklore import scenarios, sim
from forklore.cli.web.workbench import drafts
from forklore.cli.web.workbench.folder import Folder
from forklore.events.errors import ForkloreError
from forklore.scenarios import sources
from forklore.scenarios.files import files_of
from forklore.scenarios.includes import Included
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.loading.scenario import rules_of

pytestmark = pytest.mark.usefixtures("here")


def write(**files):
    """`a__b` is a/b.toml."""
    for name, text in files.items():
        path = Path(f"{name.replace('__', '/')}.toml")
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")


def merged(**files):
    write(**files)
    return Included(Path("game.toml"), files["game"]).data


def test_later_values_win_and_a_key_keeps_its_first_place():
    data = merged(
        a="days = 1\nseed = 1\n[counters]\nx = { start = 1, max = 5 }\ny = {}\nspider = {}",
        b="days = 2\nseed = 2\n[counters]\nz = {}\nx = { start = 2 }",
        game='include = ["a.toml", "b.toml"]\ndays = 3\ncounters.spider = false',
    )
    assert data == {
        "days": 3,
        "seed": 2,
        "counters": {"x": {"start": 2, "max": 5}, "y": {}, "z": {}},
    }
    assert list(data["counters"]) == ["x", "y", "z"]


def test_a_file_that_is_reached_twice_counts_once():
    data = merged(
        base="days = 1\ncounters.x = {}\ntemplates.wolf.stats = { ac = 13, hp = 9 }",
        a='include = ["base.toml"]\ndays = 2\ncounters.x = false',
        b='include = ["base.toml"]\ntemplates.wolf.stats.ac = 15\ncounters.x = false',
        game='include = ["a.toml", "b.toml", "./base.toml"]',
    )
    assert data == {
        "days": 2,
        "counters": {},
        "templates": {"wolf": {"stats": {"ac": 15, "hp": 9}}},
    }


def test_between_includes_a_template_is_replaced_whole():
    data = merged(
        a="templates.wolf.stats = { ac = 13, hp = 9 }\ntemplates.rat = {}",
        b="templates.wolf.stats = { ac = 14 }",
        game='include = ["a.toml", "b.toml"]\ntemplates.wolf.level = 2\ntemplates.rat = false',
    )
    assert data["templates"] == {"wolf": {"stats": {"ac": 14}, "level": 2}}


def test_a_removed_table_does_not_come_back_from_a_template():
    write(
        a='templates.wolf.stats.ac = 1\n[characters.rex]\nlike = "wolf"\nstats.hp = 2',
        game='include = ["a.toml"]\ncharacters.rex.stats = false',
    )
    assert not rules_of(scenarios.load("game.toml")).settings["characters"]["rex"].stats


def test_a_number_that_is_given_anew_keeps_its_limits():
    write(a="numbers.n = { value = 8, max = 12 }", game='include = "a.toml"\nnumbers.n = 13')
    assert scenarios.validate("game.toml") == [
        "game.toml: numbers.n: must be at most 12, not 13 (line 2, column 9)"
    ]


def test_a_built_in_plays_the_same_when_it_is_included():
    write(game='include = ["conspiracy"]')
    assert rules_of(scenarios.load("game.toml")).data == rules_of(scenarios.load("conspiracy")).data


@pytest.mark.parametrize(
    ("other", "told"),
    [
        (
            'include = ["../game.toml"]',
            "circle: game.toml -> a.toml -> game.toml (sub/a.toml, line 1",
        ),
        ('include = ["conspirasy"]', "did you mean 'conspiracy'? (sub/a.toml, line 1, column 12)"),
        ("include = [3]", "include.1: expected a file's name in quotes, found 3 (sub/a.toml"),
        ("\ndays = 0", "days: must be from 1 to"),
        ("\n\ndayz = 2", "did you mean 'days'? (sub/a.toml, line 3, column 1)"),
        ('schedule = """\nlet a = 1\nlet b = c\n"""', "(sub/a.toml, line 3, column 9)"),
        ("counters.spidr = false", "expected a table, found false (sub/a.toml, line 1, column 10)"),
        ("days = ", "sub/a.toml is not valid TOML"),
        (
            "[templates.idle]\nlevel = -1",
            "templates.idle.level: must be from 0 to 1000, not -1 (sub/a.toml, line 2",
        ),
    ],
)
def test_a_mistake_is_shown_where_it_lies(other, told):
    write(sub__a=other, game='include = ["sub/a.toml"]')
    with warnings.catch_warnings(action="ignore"):
        assert told in "\n".join(scenarios.validate("game.toml"))


def test_a_tables_file_is_found_from_the_scenario_that_names_it(here):
    write(sub__a='tables.loot.file = "loot.csv"', game='include = ["sub/a.toml"]')
    Path("sub/loot.csv").write_text("text\nRope\nGold\n")
    assert files_of("game.toml", {}) == [*map(Path, ("sub/a.toml", "game.toml", "sub/loot.csv"))]
    Path("far").mkdir()
    scenarios.new("far/copy.toml", template="game.toml")
    for name in ("game.toml", here / "game.toml", "far/copy.toml"):
        assert len(rules_of(scenarios.load(name)).data["tables"]["loot"]["entries"]) == 2


def test_a_log_needs_no_other_file(forklore):
    write(a="days = 2\ncounters.x = {}\nschedule = 'counters.x += 1d6'", game='include = "a.toml"')
    assert "reads" in "".join(forklore("run game.toml --db a.toml --overwrite", code=2))
    sim.run(scenarios.load("game.toml"), seed=1, db="c.db")
    Path("a.toml").unlink()
    forklore("verify c.db")


def test_a_built_in_may_be_for_including_only(here, monkeypatch, forklore):
    write(parts__core='title = "Core rules"\ndays = 4', game='include = ["core"]')
    monkeypatch.setattr(sources, "TO_INCLUDE_FOLDER", here / "parts")
    assert rules_of(scenarios.load("game.toml")).top_level.days == 4
    assert "core" not in scenarios.built_ins()
    assert 'include = ["core"]' in "".join(forklore("scenarios"))
    with pytest.raises(ForkloreError, match="for including only"):
        scenarios.load("core")


@pytest.mark.parametrize(
    "reached", ["../secret.toml", "{}/secret.toml", "link.toml", "inner.toml", "rolls.toml"]
)
def test_a_workbench_includes_nothing_from_outside_its_folder(here, reached):
    write(
        secret="days = 2",
        served__inner='include = ["../secret.toml"]',
        served__rolls='tables.t.file = "../secret.toml"',
    )
    Path("served/link.toml").symlink_to(here / "secret.toml")
    folder = Folder(Path("served"))
    with pytest.raises(InvalidScenario, match="outside the workbench's folder"):
        drafts.read(folder, "game.toml", f"include = ['{reached.format(here)}']")
    assert drafts.read(folder, "game.toml", 'include = ["tracker"]')[0].title != "game.toml"


def test_two_files_that_build_on_one_template_keep_each_others_changes(here):
    files = {
        "core": "templates.wolf.stats = { ac = 1, hp = 2, bite = 3 }",
        "hides": 'include = "core.toml"\ntemplates.wolf.stats = { ac = 5, bite = 4 }',
        "hardy": 'include = "core.toml"\ntemplates.wolf.stats = { hp = 9, bite = 6 }',
        "other": "templates.wolf.stats = { ac = 7 }",
    }
    for name, text in files.items():
        (here / f"{name}.toml").write_text(text)

    def stats(*names):
        return scenarios.templates(*(f"{name}.toml" for name in names))["wolf"]["stats"]

    assert stats("hides", "hardy") == {"ac": 5, "hp": 9, "bite": 6}
    assert stats("hardy", "other", "hides") == {"ac": 5, "hp": 9, "bite": 4}
    assert stats("hides", "hardy", "other") == {"ac": 7}
