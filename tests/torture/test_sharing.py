"""Eight processes write and read one campaign at once, and nothing is lost."""

import os
import shutil

from forklore import sim
from torture.children import FORKS, Child

pytestmark = FORKS


def notes(branch="main"):
    return [event.data["text"] for event in sim.log("copy.db", branch=branch, type="note")]


def test_eight_writers_and_readers_lose_nothing(forklore, here, monkeypatch, size):
    # On a busy machine a fair wait can be long, and this test is not about how long.
    monkeypatch.setattr("forklore.events.databases.LOCK_WAIT_SECONDS", 300)
    forklore("start tracker --seed 1 --db c.db")
    forklore("fork c.db own --stop")
    turns = range(size(3, 150))
    for turn in turns:
        (here / f"{turn}.csv").write_text(f"action,arguments\nnote,text=d{turn}\nnote,text=e{turn}")
    given = {path.name for path in here.iterdir()}
    jobs = [
        *([f"record c.db note text={who}{{}}"] for who in "abc"),
        ["import {}.csv --db c.db"],
        ["fork c.db side{} --stop"],
        [
            "record c.db note text=kept{} --branch own",
            "record c.db note text=slip --branch own",
            "undo c.db --branch own",
        ],
        ["verify c.db", "show c.db"],
        ["export c.db --out out.jsonl", "import out.jsonl --db out.db --overwrite"],
    ]
    scripts = [[line.format(turn) for turn in turns for line in job] for job in jobs]
    gate, opening = os.pipe()
    children = [Child(lines, first=lambda: os.read(gate, 1)) for lines in scripts]
    os.write(opening, b"x" * len(children))
    results = [child.wait() for child in children]
    os.close(gate)
    os.close(opening)

    done = (zip(*one, strict=True) for one in zip(scripts, results, strict=True))
    assert [(line, result) for one in done for line, result in one if result != (0, "")] == []
    assert {path.name for path in here.iterdir()} == given | {"out.jsonl", "out.db"}
    shutil.copy("c.db", "copy.db")
    assert sim.verify("copy.db").verdict == "pass"
    main = notes()
    for who in "abcde":
        assert [text for text in main if text[0] == who] == [f"{who}{turn}" for turn in turns]
    assert notes("own") == [f"kept{turn}" for turn in turns]
    for turn in turns:
        assert main.index(f"e{turn}") == main.index(f"d{turn}") + 1
        assert (side := notes(f"side{turn}")) == main[: len(side)]
