"""The workbench keeps to its folder, and writes over nobody's work."""

from types import SimpleNamespace

import pytest

from forklore import scenarios, sim
from forklore.cli.web.workbench import pages, routes
from forklore.cli.web.workbench.drafts import Draft
from forklore.cli.web.workbench.editor import answers
from forklore.cli.web.workbench.folder import ChangedElsewhere, Folder, version
from forklore.events import ForkloreError

TABLE = 'days = 1\n[tables.loot]\nfile = "{}"\n'


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "games/tables").mkdir(parents=True)
    for file in ("secret.csv", "games/tables/loot.csv"):
        (tmp_path / file).write_text("text\ngold\n")
    (tmp_path / "secret.toml").write_text('title = "Secret"')
    return Folder(tmp_path / "games")


def problems(folder, text):
    return answers.read(folder, Draft("game.toml", text))["problems"]


def test_a_file_that_was_changed_elsewhere_is_left_alone(folder):
    first = folder.save("a.toml", "days = 1\n", over="")
    second = folder.save("a.toml", "days = 2\n", over=first)
    assert second == version("days = 2\n")
    with pytest.raises(ChangedElsewhere):
        folder.save("a.toml", "days = 3\n", over=first)
    with pytest.raises(ForkloreError, match="already exists"):
        folder.save("a.toml", "days = 3\n", over="")
    assert (folder.path / "a.toml").read_text() == "days = 2\n"
    assert {path.name for path in folder.path.iterdir()} == {"a.toml", "tables"}


@pytest.mark.parametrize(
    "name",
    [
        "../a.toml",
        "..\\a.toml",
        "tables/a.toml",
        "C:a.toml",
        ".toml",
        "a\0.toml",
        "a.py",
        "a" * 300 + ".toml",
    ],
)
def test_only_a_scenario_in_the_folder_is_opened_or_saved(folder, name):
    with pytest.raises(ForkloreError, match="name"):
        folder.save(name, "days = 1", over="")
    with pytest.raises(ForkloreError, match="name"):
        pages.edit(folder, {"file": name})


def test_a_link_out_of_the_folder_is_not_followed(folder, tmp_path):
    sim.run(scenarios.load("tracker"), seed=1, db=tmp_path / "secret.db")
    for name in ("secret.toml", "secret.csv", "secret.db"):
        (folder.path / name).symlink_to(tmp_path / name)
    assert folder.scenarios() == folder.campaigns() == []
    with pytest.raises(ForkloreError, match="leads out"):
        pages.edit(folder, {"file": "secret.toml"})
    with pytest.raises(ForkloreError, match="leads out"):
        routes._explorer(folder, SimpleNamespace(path_params={"db": "secret.db"}))
    assert "outside" in problems(folder, TABLE.format("secret.csv"))[0]["message"]


def test_a_tables_file_must_be_inside(folder, tmp_path):
    assert problems(folder, TABLE.format("tables/loot.csv")) == []
    for file in ("../secret.csv", r"..\\secret.csv", (tmp_path / "secret.csv").as_posix()):
        [problem] = problems(folder, TABLE.format(file))
        assert (problem["line"], "outside" in problem["message"]) == (3, True)


def test_a_template_is_a_built_in(folder, tmp_path):
    with pytest.raises(ForkloreError, match="no template"):
        pages.edit(folder, {"template": str(tmp_path / "secret.toml")})


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("days = 1\nuntil = 1d6\n", 2, "go in quotes"),
        ('days = 1\ntitle = """\nnever closed', 3, "Unterminated"),
        ("days = 1\n\ndayz = 2\n", 3, "did you mean 'days'"),
        ('schedule = """\nlet a = 1\nb += 1\n"""\n', 3, "'b'"),
    ],
)
def test_a_problem_is_at_its_line(folder, text, line, words):
    [problem] = problems(folder, text)
    assert problem["line"] == line
    assert words in problem["message"]


def test_a_file_that_cannot_be_read_is_listed_with_the_reason(folder):
    (folder.path / "broken.toml").write_text("= <b>")
    (folder.path / "empty.db").touch()
    page = pages.home(folder, {})
    assert "not valid TOML" in page
    assert "empty.db" in page
    assert "Download its report" not in page


def test_a_tables_campaign_replaces_no_other(folder):
    draft = Draft("a.toml", "days = 3", tried={"days": "5"}, form={"campaign": "game #1"})
    assert answers.start(folder, draft) == {"go": "/campaigns/game%20%231.db/record"}
    assert next(sim.log(folder.path / "game #1.db")).data["scenario"]["days"] == 5
    with pytest.raises(ForkloreError, match="already exists"):
        answers.start(folder, draft)


def test_serve_opens_a_folder_a_file_or_a_template(folder, here, forklore):
    assert pages.opening("games")[0].path == folder.path
    assert pages.opening("secret.toml")[1] == "/edit?file=secret.toml"
    assert pages.opening("heist")[1] == "/edit?template=heist"
    assert "did you mean 'heist'" in forklore("serve hiest", code=2).err
    assert "ends in .toml" in forklore("serve secret.csv", code=2).err
