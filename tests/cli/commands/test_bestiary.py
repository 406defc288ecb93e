"""The `bestiary` command, and `not_played` in the results of the others."""

from pathlib import Path

import pytest

BLOCK = Path(__file__).parents[2] / "scenarios/stat_blocks/samples/2024.txt"

GAME = """
schedule = "counters.gold += 1d2"
counters.gold = {}
numbers.luck = 1
balance.rich = { metric = "counters.gold", min = 1 }
templates.ghost = { name = "Ghost", not_played = ["Walks through walls"] }
templates.unused = { not_played = ["Flies"] }
characters.one = { like = "ghost" }
characters.two = { like = "ghost" }
"""


def test_it_lists_each_monster_and_replaces_no_file_unasked(forklore, here):
    [monster] = forklore("bestiary --json --out monsters.toml", BLOCK).json["monsters"]
    assert (monster["id"], monster["name"], monster["whole"]) == (
        "fen_stalker",
        "Fen Stalker",
        False,
    )
    assert monster["unmodelled"][0].startswith("Will of the Fen")
    (here / "monsters.toml").write_text("mine")
    assert "already exists" in forklore("bestiary --out monsters.toml", BLOCK, code=2).err
    again = forklore("bestiary monsters.toml --out monsters.toml --overwrite", BLOCK, code=2)
    assert "a file that this command reads" in again.err
    assert (here / "monsters.toml").read_text() == "mine"
    forklore("bestiary --out monsters.toml --overwrite", BLOCK)
    assert "[templates.fen_stalker]" in (here / "monsters.toml").read_text()


@pytest.mark.parametrize(
    "line",
    [
        "run game.toml",
        "simulate game.toml --runs 20",
        "solve game.toml",
        "compare game.toml --change numbers.luck=2 --runs 20",
        "sweep game.toml --vary numbers.luck=1,2 --runs 20",
        "sweep game.toml --vary numbers.luck=1,2 --exact",
        "check game.toml",
    ],
)
def test_every_result_says_once_what_is_not_played(forklore, here, line):
    (here / "game.toml").write_text("days = 1" + GAME)
    printed = "".join(forklore(line))
    assert printed.count("Not played: Ghost: Walks through walls") == 1
    assert "Flies" not in printed
    if not line.startswith("run"):
        assert forklore(f"{line} --json").json["not_played"] == ["Ghost: Walks through walls"]


@pytest.mark.usefixtures("few_charts")
def test_a_scenarios_report_says_it_once(forklore, here):
    (here / "game.toml").write_text('balance.ends = { metric = "finished", min = 0.5 }' + GAME)
    forklore("report game.toml --runs 20 --workers 1")
    assert (here / "report.html").read_text("utf-8").count("Ghost: Walks through walls") == 1


def test_so_does_a_campaigns_report(forklore, here):
    (here / "game.toml").write_text("days = 1" + GAME)
    forklore("run game.toml --db game.db")
    forklore("report game.db")
    assert "Ghost: Walks through walls" in (here / "report.html").read_text("utf-8")
