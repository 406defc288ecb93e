"""Renaming a branch and putting one away only ever add rows."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from forklore import sim
from forklore.events import ForkloreError
from forklore.events.storage.store import Store
from support.campaigns import records, scenario

KEPT = Path(__file__).parents[2] / "promises/format_1"


@pytest.fixture
def store(here):
    sim.run(scenario(), seed=5, db="c.db")
    sim.fork("c.db", "a", at="day:2", stop=True)
    sim.fork("c.db", "child", branch="a", stop=True)
    with Store.open("c.db") as store:
        yield store


def tree(db):
    return {one.name: (one.parent, one.put_away) for one in sim.branches(db)}


def test_a_renamed_branch_keeps_its_events_its_place_and_its_forks(store):
    before = records("c.db", "a")
    store.rename("a", "b")
    store.rename("b", "c")
    assert tree("c.db") == {"main": (None, False), "c": ("main", False), "child": ("c", False)}
    assert records("c.db", "c") == before
    with pytest.raises(ForkloreError, match=r"'a' of c\.db is now called 'c'"):
        sim.record("c.db", "note", {"text": "lost"}, branch="a")


def test_a_former_name_is_only_for_the_branch_that_had_it(store):
    store.rename("a", "b")
    played = sim.record("c.db", "note", {"text": "since"}, branch="b")
    with pytest.raises(ForkloreError, match="once the name of 'b'"):
        store.rename("child", "a")
    store.rename("b", "a")
    assert tree("c.db").keys() == {"main", "a", "child"}
    assert len(store.history("a")) == played.events
    assert sim.verify("c.db").verdict == "pass"


def test_main_stays_and_a_refusal_leaves_no_trace(store):
    for refused in (("main", "x"), ("a", "child"), ("a", ""), ("nobody", "x")):
        with pytest.raises(ForkloreError):
            store.rename(*refused)
    with pytest.raises(ForkloreError, match="campaign itself"):
        store.put_away("main")
    assert store.statuses.rows() == []


def test_the_shelf_is_append_only_and_survives_an_export(store, forklore):
    store.put_away("a")
    store.put_away("child")
    store.put_away("child", away=False)
    store.rename("a", "b")
    with closing(sqlite3.connect("c.db")) as db, pytest.raises(sqlite3.Error, match="append-only"):
        db.execute("DELETE FROM shelf")
    forklore("export c.db --out c.jsonl")
    forklore("import c.jsonl --db again.db")
    assert tree("again.db") == {"main": (None, False), "b": ("main", True), "child": ("b", False)}


def test_a_file_of_the_first_format_gains_a_shelf(here):
    shutil.copy(KEPT / "campaign.db", "old.db")
    sim.fork("old.db", "f", stop=True)
    before = records("old.db", "f")
    with Store.open("old.db") as store:
        store.rename("f", "g")
    assert (records("old.db", "g"), sim.verify("old.db").verdict) == (before, "pass")
