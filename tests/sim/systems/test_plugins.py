import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from forklore import scenarios, sim
from forklore.events.errors import ForkloreError
from forklore.sim.systems import plugins

COIN = """
import random
from attrs import frozen
from forklore.events import Event, event
from forklore.sim import Step, System

@frozen
class Purse:
    coins: int = 0

@event("coin.found")
class Found(Event):
    coins: int

coin = System("coin", "", state=Purse)
seen = []

@coin.on(Found)
def add(purse, found):
    return Purse(purse.coins + found.coins)

@coin.action("search")
def search(step: Step) -> None:
    step.emit(Found(step.roll("d6", "search")))
"""
FAIR = 'step.roll("d6", "search")'


@pytest.fixture
def files(here):
    (here / "coin.toml").write_text('days = 3\n[coin]\n[[schedule]]\naction = "search"')
    (here / "coin.py").write_text(COIN)


@pytest.mark.parametrize(
    ("rule", "caught"),
    [
        ("random.randint(1, 10**9)", "goes two ways"),
        ("len(seen.append(1) or seen)", "goes two ways"),
        ('int("".join(set("123456789")))', "another process"),
    ],
)
def test_a_rule_that_is_not_deterministic_is_caught(here, files, rule, caught):
    (here / "coin.py").write_text(COIN.replace(FAIR, rule))
    sim.load_rules("coin.py")
    with pytest.raises(AssertionError, match=rf"{caught}.*coin\.found"):
        sim.assert_deterministic(scenarios.load("coin.toml"), runs=1)


def test_without_its_system_a_campaign_is_listed_and_exported_and_says_what_is_missing(
    forklore, files
):
    forklore("--rules coin.py run coin.toml --db c.db")
    assert "Coin found: coins=" in forklore("replay c.db --rules coin.py").out
    plugins._files.clear()
    for line, code in [
        ("log c.db", 0),
        ("export c.db --out c.jsonl", 0),
        ("show c.db", 2),
        ("verify c.db", 3),
    ]:
        assert "rule system 'coin', which is not loaded" in "".join(forklore(line, code=code))
    forklore("import c.jsonl --db copy.db")
    forklore("verify copy.db --rules coin.py")


def test_a_fault_in_a_users_rule_is_named_by_its_line(forklore, here, files):
    (here / "coin.py").write_text(COIN.replace(FAIR, "1 // 0"))
    assert (
        "coin.py, line 24: ZeroDivisionError"
        in forklore("run coin.toml --rules coin.py", code=2).err
    )


def test_an_installed_package_offers_its_system_by_an_entry_point(here, files):
    (here / "coin-1.dist-info").mkdir()
    (here / "coin-1.dist-info/METADATA").write_text("Name: coin\nVersion: 1")
    (here / "coin-1.dist-info/entry_points.txt").write_text("[forklore.systems]\ncoin = coin:coin")
    command = [sys.executable, "-m", "forklore.cli", "solve", "coin.toml"]
    solved = subprocess.run(
        command,
        env=os.environ | {"PYTHONPATH": str(here)},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "21/2" in solved.stdout


def test_no_system_may_take_the_name_of_a_scenarios_own_key(here, monkeypatch):
    (here / "days.py").write_text('from forklore.sim import System\ndays = System("days", "")')
    with pytest.raises(ForkloreError, match="'days' cannot name a system"):
        sim.load_rules("days.py")
    point = SimpleNamespace(name="almanac", load=lambda: sim.System("days", ""))
    monkeypatch.setattr("importlib.metadata.entry_points", lambda group: [point])
    plugins._installed.cache_clear()
    with pytest.raises(ForkloreError, match="'almanac': 'days' cannot name a system"):
        plugins.catalogue()
