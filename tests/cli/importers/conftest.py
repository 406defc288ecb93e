from typing import NamedTuple

import pytest

from forklore import sim
from forklore.cli.importers.chats import foundry_world
from forklore.cli.importers.files import input_file


class Stored(NamedTuple):
    day: int
    who: str | None
    total: int
    faces: list[int]
    sides: list[int]
    dropped: list[int]
    asked: dict

    @property
    def dice(self):
        return self.total, self.faces, self.sides, self.dropped, self.asked["kept"], self.unseen

    @property
    def unseen(self):
        return self.asked.get("unseen", [])


@pytest.fixture
def stored(here):
    """The rolls that t.db has imported."""

    def stored():
        asked = {e.step: e.data["arguments"] for e in sim.log("t.db", type="action.requested")}
        return [
            Stored(e.day, d["actor"], d["total"], d["faces"], a.get("sides", []), d["dropped"], a)
            for e in sim.log("t.db", type="dice.rolled")
            for d, a in [(e.data, asked[e.step])]
        ]

    return stored


@pytest.fixture
def bring(forklore, here):
    """Imports text into t.db, from a file whose name says nothing, and gives the account."""

    def bring(text, flags="", code=0):
        (here / "given").write_text(text, encoding="utf-8")
        printed = forklore(f"import given --db t.db --json {flags}", code=code)
        return printed.err if code else printed.json

    return bring


@pytest.fixture
def no_child(monkeypatch):
    """Reads sound workbooks and worlds in this process, which spares starting one for each."""
    for module in (foundry_world, input_file):
        monkeypatch.setattr(module, "read_in_child", lambda read, path, limit: read(path, limit))


@pytest.fixture
def notes(here):
    return lambda: [event.data["text"] for event in sim.log("t.db", type="note")]
