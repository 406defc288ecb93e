"""A snapshot is used only by the code that made it."""

import sys
from importlib import invalidate_caches

import pytest

from forklore import scenarios, sim
from forklore.events import ForkloreError
from forklore.sim.systems import plugins
from support.campaigns import tamper

RULES = """
from attrs import frozen
from forklore.events import Event, event
from forklore.sim import Step, System
from mint.coins import worth

@frozen
class Purse:
    coins: int = 0

@event("coin.found")
class Found(Event):
    coins: int

coin = System("coin", "", state=Purse)

@coin.on(Found)
def add(purse, found):
    return Purse(purse.coins + 1 * worth(found.coins))

@coin.action("search")
def search(step: Step) -> None:
    step.emit(Found(1))
"""
FILES = {
    "coin.py": RULES,
    "mint/__init__.py": "",
    "mint/coins.py": "def worth(coins):\n    from rates import RATE\n    return 1 * coins * RATE\n",
    "rates.py": "RATE = 1 * 1\n",
    "coin.toml": 'days = 20\n[coin]\n[[schedule]]\naction = "search"',
}


def forget():
    plugins._files.clear()
    plugins._installed.cache_clear()
    for module in ("coin", "mint", "mint.coins", "rates"):
        sys.modules.pop(module, None)
    invalidate_caches()


@pytest.fixture
def install(here, monkeypatch):
    """Writes the rules into a folder, and loads them as a new process would."""
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    monkeypatch.setattr("forklore.sim.campaign.stored.snapshots.SNAPSHOT_EVERY", 10)

    def load(doubled=None, folder="rules", newline="\n", as_package=False):
        files = dict(FILES)
        if as_package:
            files["coin-1.dist-info/METADATA"] = "Name: coin\nVersion: 1"
            files["coin-1.dist-info/entry_points.txt"] = "[forklore.systems]\ncoin = coin:coin"
        for name, text in files.items():
            file = here / folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            text = text.replace("1 *", "2 *") if name == doubled else text
            file.write_text(text.replace("\n", newline), newline="")
        monkeypatch.syspath_prepend(here / folder)
        forget()
        if not as_package:
            sim.load_rules(here / folder / "coin.py")
        return scenarios.load(here / folder / "coin.toml")

    yield load
    forget()


def coins():
    return sim.show("c.db").metrics["coin.coins"]


def keys():
    return tamper("c.db", "SELECT version, count(*) FROM snapshots GROUP BY version")


@pytest.mark.parametrize("as_package", [False, True])
@pytest.mark.parametrize("edited", ["coin.py", "mint/coins.py", "rates.py"])
def test_an_edit_to_a_projection_or_its_helpers_is_seen_at_once(install, edited, as_package):
    sim.run(install(as_package=as_package), seed=1, db="c.db")
    assert coins() == 20
    install(edited, as_package=as_package)
    with pytest.raises(ForkloreError, match=r"coins was 1, and would be 2\. .* other code"):
        coins()
    assert sim.verify("c.db").verdict == "inconclusive"
    install(as_package=as_package)
    assert (coins(), sim.verify("c.db").verdict) == (20, "pass")


def test_so_is_an_edit_to_a_system_that_was_turned_on_later(install, here):
    install()
    (here / "bare.toml").write_text("days = 1")
    sim.run(scenarios.load("bare.toml"), seed=1, db="c.db")
    sim.resume("c.db", settings={"days": 21, "coin": {}, "schedule": [{"action": "search"}]})
    assert (coins(), sim.verify("c.db").verdict) == (20, "pass")
    install("coin.py")
    with pytest.raises(ForkloreError, match="other code"):
        coins()


def test_a_long_look_renews_the_snapshots_and_a_short_one_writes_nothing(install, monkeypatch):
    sim.run(install(), seed=1, db="c.db")
    old = keys()
    install(newline=" # mended\n")
    assert (coins(), keys()) == (20, old)
    monkeypatch.setattr("forklore.sim.campaign.stored.timeline._SLOW", 20)
    assert coins() == 20
    assert keys() != old
    assert sim.verify("c.db").message.endswith("follow from the rules.")


def test_verify_renews_them_too(install):
    sim.run(install(), seed=1, db="c.db")
    [(old, taken)] = keys()
    install(newline=" # mended\n")
    found = sim.verify("c.db")
    assert (found.verdict, f"Rebuilt {taken} " in found.message) == ("pass", True)
    [(new, kept)] = keys()
    assert (new != old, kept) == (True, taken)


def test_a_process_keeps_the_fingerprint_of_the_code_that_it_loaded(install, here):
    scenario = install()
    (here / "rules/coin.py").write_text(RULES.replace("1 *", "2 *"))
    sim.run(scenario, seed=1, db="c.db")
    install()
    assert sim.verify("c.db").verdict == "pass"


def test_a_fingerprint_is_the_same_in_any_folder_and_with_any_line_endings(install):
    def fingerprint(**how):
        install(**how)
        coin = plugins.catalogue()["coin"]
        return plugins.fingerprint([coin]), plugins.own_code(coin)

    assert fingerprint() == fingerprint(folder="elsewhere", newline="\r\n")
    assert fingerprint()[0] != plugins.fingerprint([])
