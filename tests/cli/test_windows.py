"""What differs on Windows, played out on any system."""

import mimetypes
from pathlib import Path
from types import SimpleNamespace

import pytest

from forklore.cli.terminal import shells
from forklore.cli.web.shared import server


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(shells, "sys", SimpleNamespace(platform="win32"))


def test_check_expands_a_pattern_that_the_shell_has_left(forklore, here):
    (here / "games [old]").mkdir()
    for name in "ba":
        (here / f"games [old]/{name}.toml").write_text('balance.x = { metric = "days", max = 5 }')
    checks = forklore("check --json", "games [old]/*.toml").json["checks"]
    assert [Path(check["scenario"]).name for check in checks] == ["a.toml", "b.toml"]
    assert "*.tmol: no such file" in forklore("check *.tmol", code=2).err


@pytest.mark.parametrize(
    ("word", "written"),
    [
        (r"C:\games\c.db", r"C:\games\c.db"),
        ("Ana's game.db", '"Ana\'s game.db"'),
        ("until=day>3", '"until=day>3"'),
        ('title="A"', '"title=""A"""'),
        ("my games\\", '"my games\\\\"'),
        ("", '""'),
    ],
)
def test_a_word_is_quoted_for_windows_shells(windows, word, written):
    assert shells.line(["forklore", word]) == f"forklore {written}"


def test_hints_can_be_pasted_there(windows, forklore):
    assert 'forklore play "my game.db"' in forklore("start tracker --db", "my game.db").out
    assert shells.in_turn("a", "b") == ["a", "b"]


def test_a_script_is_served_as_one_whatever_the_registry_says():
    mimetypes.add_type("text/plain", ".js")
    server.config([], 80)
    assert mimetypes.guess_type("explorer.js")[0] == "text/javascript"
