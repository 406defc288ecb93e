"""A campaign outlives the rules that it was begun under."""

import json

import pytest

from forklore import scenarios, sim
from forklore.events import DamagedLog, ForkloreError
from forklore.sim.systems import BUILT_IN, plugins
from support.campaigns import rehash, scenario, tamper

RULES = """
from attrs import frozen
from forklore.events import Event, event
from forklore.sim import Gauge, Step, System

@frozen
class Settings:
    sides: int = 6

@frozen
class Purse:
    coins: int = 0

@event("coin.found")
class Found(Event):
    coins: int

coin = System("coin", "", settings=Settings, state=Purse, version=1)

@coin.on(Found)
def add(purse, found):
    return Purse(purse.coins + found.coins)

@coin.action("search")
def search(step: Step) -> None:
    step.emit(Found(1))
    step.emit(Found(step.roll("d6", "search")))
"""
RAISED = ("version=1", "version=2")
ON_DAY_2 = ("Found(1)", "Found(5 if step.day == 2 else 1)")
DOUBLED = ("+ found.coins", "+ 2 * found.coins")
GAUGE = (
    "@coin.on",
    """@coin.gauges
def gauges(rules):
    yield Gauge("coin.coins", lambda world: 1 * coin.state(world).coins, "", metric=True)
    yield Gauge("coin.each", lambda world: 60 // coin.state(world).coins, "")

@coin.on""",
)


@pytest.fixture
def release(here, monkeypatch):
    """Loads the rules anew, with some of their text replaced."""
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    monkeypatch.setattr("forklore.sim.campaign.stored.snapshots.SNAPSHOT_EVERY", 5)

    def load(*edits):
        text = RULES
        for old, new in edits:
            text = text.replace(old, new)
        plugins._files.clear()
        file = here / f"coin_{len(list(here.glob('*.py')))}.py"
        file.write_text(text)
        sim.load_rules(file)

    load()
    (here / "coin.toml").write_text('days = 3\n[coin]\n[[schedule]]\naction = "search"')
    sim.run(scenarios.load("coin.toml"), seed=1, db="c.db")
    return load


def roll_on(day):
    return next(event.seq for event in sim.log("c.db", type="dice.rolled") if event.day == day)


@pytest.mark.parametrize("edit", [RAISED, ("sides: int = 6", "sides: int = 6\n    tax: int = 0")])
def test_a_campaign_that_the_change_does_not_touch_goes_on(release, edit):
    sim.start(scenarios.load("coin.toml"), "c.db", seed=1, overwrite=True)
    sim.record("c.db", "add-character", {"id": "cy"})
    sim.resume("c.db", settings={"days": 4, "coin.sides": 8})
    release(edit)
    assert "gives the same events and worlds" in sim.verify("c.db").message
    joining, _ = sim.log("c.db", type="settings.changed")
    sim.fork("c.db", "within", at=joining.seq)
    assert sim.branches("c.db")[-1].forked_at == joining.seq
    sim.resume("c.db", settings={"days": 5})
    found = sim.verify("c.db")
    assert (found.verdict, "gives the same" in found.message) == ("inconclusive", True)


def test_a_departure_is_inconclusive_where_the_code_or_the_versions_differ(release):
    release(ON_DAY_2)
    found = sim.verify("c.db")
    assert (found.verdict, "it used other code for [coin]" in found.message) == (
        "inconclusive",
        True,
    )
    release(ON_DAY_2, RAISED)
    found = sim.verify("c.db")
    assert found.verdict == "inconclusive"
    assert "now play 1 of its" in found.message
    assert f"event {roll_on(2) - 1} of branch 'main'; it used version 1 of [coin]" in found.message


def test_what_todays_rules_wrote_is_held_to_them_though_older_ones_began_the_campaign(release):
    release(ON_DAY_2, RAISED)
    sim.resume("c.db", settings={"days": 5})
    assert sim.verify("c.db").verdict == "inconclusive"
    forged = roll_on(5) + 1
    tamper("c.db", "UPDATE events SET data = '{\"coins\":99}' WHERE seq = ?", forged)
    rehash("c.db")
    found = sim.verify("c.db")
    assert (found.verdict, found.seq) == ("fail", forged)


def test_a_scenario_that_newer_rules_refuse_is_inconclusive(release):
    release(RAISED, ("sides: int", "faces: int"))
    found = sim.verify("c.db")
    assert (found.verdict, "which refuses it" in found.message) == ("inconclusive", True)


def test_only_a_step_that_is_now_played_otherwise_cannot_be_split(release):
    release(ON_DAY_2, RAISED)
    sim.fork("c.db", "split", at=roll_on(3), stop=True)
    whole = sim.fork("c.db", "whole", at=roll_on(2), stop=True)
    assert [branch.forked_at for branch in sim.branches("c.db")[1:]] == [roll_on(3), whole.events]
    assert "between steps" in whole.notes[0]

    futures = sim.simulate("c.db", at=roll_on(3) - 1, runs=50, workers=1).metrics["coin.coins"]
    assert futures.max - futures.min == 5

    sim.amend("c.db", {roll_on(3): 6})
    assert sim.branches("c.db")[-1].forked_at == roll_on(3) - 1


def coins(**where):
    return sim.show("c.db", **where).metrics["coin.coins"]


def at_a_table():
    """Two searches, of 1 + 4 and 1 + 6 coins."""
    sim.start(scenarios.load("coin.toml"), "c.db", seed=1, overwrite=True)
    sim.record("c.db", "search", dice=[4])
    sim.record("c.db", "search", dice=[6])
    assert coins() == 12


def parts(db="c.db"):
    """Each stamp of the rules, by its line and event."""
    rows = (row for row in map(json.loads, sim.export(db)) if row.get("subject") == "rules")
    return {(row["line"], row["seq"]): json.loads(row["data"]) for row in rows}


@pytest.mark.parametrize(
    "line",
    [
        "show c.db",
        "diff c.db 2 end",
        "why c.db coin.coins",
        "replay c.db",
        "recap c.db",
        "report c.db --out c.html",
        "export c.db --sqlite out.db",
        "simulate c.db --runs 2 --workers 1",
        "turning-points c.db --metric coin.coins",
        "run c.db",
        "record c.db search",
        "play c.db",
        "undo c.db",
        "amend c.db 4=1",
        "fork c.db other",
        "fork c.db other --at 4",
    ],
)
def test_no_command_gives_the_past_that_an_edited_projection_would(release, forklore, line):
    at_a_table()
    before = list(sim.export("c.db"))
    release(DOUBLED)
    said = forklore(line, code=2)
    assert "at event 3 of branch 'main', coin.coins was 1, and would be 2" in said.err
    assert list(sim.export("c.db")) == before


def test_such_a_campaign_does_not_verify_but_is_listed_and_moved_whole(release):
    at_a_table()
    release(DOUBLED)
    found = sim.verify("c.db")
    assert (found.verdict, "was 1, and would be 2" in found.message) == ("inconclusive", True)
    assert len(list(sim.log("c.db", type="coin.found"))) == 4
    sim.restore(list(sim.export("c.db")), "c.db", overwrite=True)
    with pytest.raises(ForkloreError, match="other code"):
        coins()
    release()
    assert (coins(), sim.verify("c.db").verdict) == (12, "pass")


@pytest.mark.parametrize(
    ("edit", "total"),
    [
        (DOUBLED, 24),
        (("coins: int = 0", "coins: int = 100"), 112),
        (("1 * coin.state", "3 * coin.state"), 36),
    ],
)
def test_a_fork_plays_it_again_by_the_edited_rules_with_the_tables_dice(release, edit, total):
    release(GAUGE)
    at_a_table()
    release(GAUGE, edit)
    with pytest.raises(ForkloreError, match="fork it with --at 1"):
        coins()
    run = sim.fork("c.db", "anew", at=1)
    assert run.metrics["coin.coins"] == coins(branch="anew") == total
    assert "[coin] has been edited" in run.notes[0]
    assert sim.record("c.db", "search", dice=[1], branch="anew").metrics["coin.coins"] > total
    with pytest.raises(ForkloreError, match="would change the past"):
        coins()
    release(GAUGE)
    assert coins() == 12
    with pytest.raises(ForkloreError, match="branch 'anew'"):
        coins(branch="anew")


def test_a_difference_that_later_events_wipe_out_is_seen_where_it_is(release):
    capped = ("purse.coins + found.coins", "min(12, purse.coins + found.coins)")
    release(capped)
    at_a_table()
    release(capped, DOUBLED)
    assert coins(at=2) == 0
    with pytest.raises(ForkloreError, match="was 1, and would be 2"):
        coins(at=3)


def test_an_event_with_a_new_version_changes_the_future_and_not_the_past(release):
    at_a_table()
    newer = """@event("coin.found", 2)
class Richer(Event):
    coins: int

coin.on(Richer)(lambda purse, found: Purse(purse.coins + 2 * found.coins))

@coin.action"""
    release(("emit(Found", "emit(Richer"), ("@coin.action", newer))
    assert coins() == 12
    assert sim.record("c.db", "search", dice=[2]).metrics["coin.coins"] == coins() == 18
    first, second = parts().items()
    assert (first[0], second[0]) == ((0, 1), (0, 10))
    assert first[1]["code"]["coin"] != second[1]["code"]["coin"]
    with pytest.raises(ForkloreError, match="would also change event 7"):
        sim.amend("c.db", {4: 1})
    assert sim.amend("c.db", {12: 3}).metrics["coin.coins"] == 20


@pytest.mark.parametrize("edit", [GAUGE, ("coins: int = 0", "coins: int = 0\n    gems: int = 0")])
def test_a_new_field_or_gauge_locks_nobody_out(release, edit):
    at_a_table()
    release(edit)
    assert sim.amend("c.db", {4: 1}).metrics["coin.coins"] == 9
    assert sim.record("c.db", "search", dice=[2]).metrics["coin.coins"] == coins() == 12


def test_comments_and_blank_lines_are_no_edit(release):
    release(("\n\n", "  # why\r\n\n# more\n\n"))
    sim.resume("c.db", settings={"days": 4})
    assert (sim.verify("c.db").verdict, list(parts())) == ("pass", [(0, 1)])


def test_text_that_looks_like_a_comment_is_code(release):
    release(('"coin", ""', '"coin", "# 1"'))
    at_a_table()
    release(('"coin", ""', '"coin", "# 2"'))
    assert sim.verify("c.db").verdict == "inconclusive"


def test_an_event_that_the_edited_rules_cannot_read_is_not_called_damage(release):
    release(("    coins: int\n", "    gold: int\n"), ("found.coins", "found.gold"))
    with pytest.raises(ForkloreError, match=r"cannot read c.db: event 2 .* other code for"):
        coins()
    assert sim.verify("c.db").verdict == "inconclusive"


def test_an_edited_data_file_changes_no_past(release, here):
    rate = ("+ found.coins", "+ int(Path('rate.txt').read_text()) * found.coins")
    (here / "rate.txt").write_text("1")
    release(rate, ("from attrs", "from pathlib import Path\nfrom attrs"))
    at_a_table()
    (here / "rate.txt").write_text("2")
    with pytest.raises(ForkloreError, match="a file or a library that they read has changed"):
        list(sim.why("c.db", "coin.coins"))
    assert sim.verify("c.db").verdict == "inconclusive"
    (here / "rate.txt").write_text("1")
    assert (coins(), sim.verify("c.db").verdict) == (12, "pass")


def test_an_edited_stamp_is_damage(release):
    tamper("c.db", "UPDATE stamps SET data = '{}' WHERE subject = 'world'")
    with pytest.raises(DamagedLog, match="stamp"):
        coins()
    assert sim.verify("c.db").verdict == "fail"


def test_a_campaign_from_before_stamps_verifies_and_is_stamped_from_where_it_goes_on(release):
    at_a_table()
    tamper("c.db", "DROP TABLE stamps")
    found = sim.verify("c.db")
    assert (found.verdict, "did not record the code of [coin]" in found.message) == ("pass", True)
    sim.record("c.db", "note", {"text": "Later."})
    assert list(parts()) == [(0, 10)]
    release(DOUBLED)
    with pytest.raises(ForkloreError, match="was 12, and would be 24"):
        coins()


def test_a_system_of_ones_own_cannot_stand_in_for_the_built_in_that_played(release, here):
    sim.run(scenarios.load("shells"), seed=1, db="s.db")
    release(('System("coin"', 'System("shells"'))
    with pytest.raises(ForkloreError, match=r"played with the built-in \[shells\]"):
        sim.show("s.db")


@pytest.mark.parametrize(
    "go_on",
    [
        lambda: sim.resume("b.db"),
        lambda: sim.record("b.db", "note", {"text": "Later."}),
        lambda: sim.fork("b.db", "other", at=2, stop=True),
        lambda: sim.amend("b.db", {3: 1}),
    ],
)
def test_a_built_in_is_stamped_only_where_another_version_of_it_goes_on(here, monkeypatch, go_on):
    def begin():
        sim.start(scenario(), "b.db", seed=1, overwrite=True)
        sim.record("b.db", "roll", {"expression": "d6"})
        sim.record("b.db", "add-tracker", {"id": "coup"})

    begin()
    go_on()
    assert not tamper("b.db", "SELECT name FROM sqlite_master WHERE name = 'stamps'")
    begin()
    monkeypatch.setattr(BUILT_IN["counters"], "version", 99)
    go_on()
    [stamped] = parts("b.db").values()
    assert (stamped["versions"]["counters"], stamped["code"]) == (99, {})
    assert sim.verify("b.db").verdict == "pass"
