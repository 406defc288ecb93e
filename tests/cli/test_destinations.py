"""An output never takes the place of an input, or of what another program wrote."""

import os
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import pytest

from forklore.cli.app import main

posix = pytest.mark.skipif(os.name != "posix", reason="it needs links or /dev/stdout")

SCENARIO = """## Balance

### A small game
days = 3
tables.loot.file = "loot.csv"
balance.short = { metric = "days", max = 5 }
"""


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.fixture(autouse=True)
def game(here):
    for name in ("s.txt", "s.toml"):
        (here / name).write_text(SCENARIO)
    for name in ("loot.csv", "other.csv"):
        (here / name).write_text("text\ngold\ngems\n")


@pytest.mark.parametrize(
    "line",
    [
        "check s.txt --junit s.txt",
        "check s.txt --markdown s.txt",
        "check tracker s.toml --markdown loot.csv",
        "check s.toml --set tables.loot.file=other.csv --html other.csv",
        "report s.txt --out s.txt",
        "compare tracker s.toml --html loot.csv",
        "sweep s.txt --vary days=1,2 --html s.txt",
        "simulate s.toml --sqlite loot.csv",
        "run s.toml --db loot.csv --overwrite",
        "start s.txt --db s.txt --overwrite",
        "import other.csv --scenario s.toml --db s.toml --overwrite",
    ],
)
def test_an_input_is_not_replaced(forklore, line):
    before = files()
    assert "is a file that this command reads" in forklore(line, code=2).err
    assert files() == before


@posix
@pytest.mark.parametrize("target", ["s.txt", "s.toml", "loot.csv"])
def test_a_link_does_not_hide_a_scenario(forklore, target):
    Path("out.xml").symlink_to(target)
    before = files()
    assert "choose another" in forklore("check s.txt --junit out.xml", code=2).err
    assert files() == before


def test_two_outputs_do_not_share_a_file(forklore):
    assert "two outputs" in forklore("check s.toml --junit out --markdown ./out", code=2).err


REPORTS = "--junit j.xml --markdown m.md --html h.html"


@pytest.mark.parametrize(
    "slip",
    [
        f"check typo.toml {REPORTS}",
        f"check s.toml --runs many {REPORTS}",
        f"check s.toml --rules typo.py {REPORTS}",
        f"check s.toml --strict {REPORTS}",
        f"check s.toml {REPORTS} --runs",
        f"check {REPORTS}",
        f"chek s.toml {REPORTS}",
        f"--rules typo.py check s.toml {REPORTS}",
        "check s.toml --junti j.xml --markdown=m.md --html=h.html",
    ],
)
def test_a_refused_check_leaves_no_earlier_pass_behind(forklore, slip):
    before = files()
    forklore(f"check s.toml {REPORTS}")
    forklore(f"check --help {REPORTS}")
    assert files().keys() - before.keys() == {"j.xml", "m.md", "h.html"}
    forklore(slip, code=2)
    assert files() == before


def test_a_steps_summary_is_added_to_and_another_is_replaced(forklore, here, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(here / "step"))
    for name in ("step", "step", "own.md", "own.md"):
        forklore("check s.toml --markdown", name)
    forklore("check typo.toml --markdown step", code=2)
    assert Path("own.md").read_text().count("## Balance") == 1
    assert Path("step").read_text() == 2 * Path("own.md").read_text()


@contextmanager
def as_standard_output(file):
    """As a shell's `>` leaves it."""
    former = os.dup(1)
    os.dup2(file.fileno(), 1)
    try:
        with open(1, "w", closefd=False) as stream, redirect_stdout(stream):
            yield
    finally:
        os.dup2(former, 1)
        os.close(former)


@posix
@pytest.mark.parametrize(("mode", "kept"), [("a", "earlier\n"), ("w", "")])
def test_standard_output_keeps_all_that_it_is_given(mode, kept):
    Path("log").write_text("earlier\n")
    with Path("log").open(mode) as log, as_standard_output(log):
        assert main(["check", "s.toml", "--markdown", "/dev/stdout", "--csv"]) == 0
    summary, _, table = Path("log").read_text().partition("scenario,check")
    assert summary.startswith(f"{kept}## Balance\n\n### s.toml: pass")
    assert "s.toml,short,pass" in table
