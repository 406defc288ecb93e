"""Threads of one process, as in the explorer, share a campaign with other processes."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from threading import Event

import pytest

from forklore import scenarios, sim
from forklore.cli.web.explorer.forms import Form, Redirect
from forklore.cli.web.explorer.state import Explorer
from forklore.cli.web.explorer.views import record
from forklore.cli.web.explorer.visit import shown
from forklore.events import ForkloreError
from forklore.events.storage.store import Store
from torture.children import FORKS, Child, attempt

pytestmark = FORKS


def another_program_can_write():
    trying = "import sqlite3; sqlite3.connect('c.db', timeout=0).execute('BEGIN IMMEDIATE')"
    tried = subprocess.run([sys.executable, "-S", "-c", trying], check=False, capture_output=True)
    return tried.returncode == 0


LOOKS = {
    "showing it": lambda: sim.show("c.db"),
    "loading it as a scenario": lambda: scenarios.load("c.db"),
    "loading it as a table": lambda: scenarios.load(
        "tracker", {"tables.t.file": Path("c.db").absolute().as_posix()}
    ),
    "reading it as a baseline": lambda: sim.check(scenarios.load("tracker"), baseline=Path("c.db")),
    "importing it": lambda: attempt("import c.db --db other.db"),
    "aiming a report at it": lambda: attempt("check tracker --junit c.db"),
}


@pytest.mark.parametrize("look", LOOKS)
def test_no_look_at_a_campaign_drops_a_writers_lock(look, forklore):
    forklore("start tracker --db c.db")
    with Store.open("c.db") as store, store.transaction():
        with suppress(ForkloreError):
            LOOKS[look]()
        assert not another_program_can_write()
    assert another_program_can_write()


def test_every_acknowledged_record_is_kept(forklore, monkeypatch, size):
    # On a busy machine a fair wait can be long, and this test is not about how long.
    monkeypatch.setattr("forklore.events.databases.LOCK_WAIT_SECONDS", 300)
    forklore("start tracker --seed 1 --db c.db")
    turns, explorer, written = range(size(8, 200)), Explorer(Path("c.db")), Event()

    def read_pages():
        while not written.is_set():
            shown(record.page, explorer, Form())

    def post_forms(who):
        for turn in turns:
            form = Form({"action": "note", "arg.text": f"{who}{turn}"})
            assert isinstance(shown(record.record, explorer, form), Redirect)

    gate, opening = os.pipe()
    scripts = ([f"record c.db note text={who}{turn}" for turn in turns] for who in "ab")
    children = [Child(lines, first=lambda: os.read(gate, 1)) for lines in scripts]
    with ThreadPoolExecutor(4) as threads:
        readers = [threads.submit(read_pages) for _ in range(2)]
        os.write(opening, b"x" * len(children))
        try:
            list(threads.map(post_forms, "cd"))
        finally:
            results = [result for child in children for result in child.wait()]
            written.set()
    os.close(gate)
    os.close(opening)

    assert [reader.exception() for reader in readers] == [None, None]
    assert results == [(0, "")] * 2 * len(turns)
    notes = [event.data["text"] for event in sim.log("c.db", type="note")]
    assert sorted(notes) == sorted(f"{who}{turn}" for who in "abcd" for turn in turns)
    assert sim.verify("c.db").verdict == "pass"
