"""A writer is killed at a random moment. `make torture` does it 1,000 times."""

import os
import random
import shutil
import signal
import time
from pathlib import Path

import pytest

from forklore import sim
from support.campaigns import SMALL, records
from torture.children import FORKS, Child

pytestmark = FORKS

WRITERS = {
    "run": ["run s.toml --seed 1 --db c.db"],
    "fork": ["fork c.db side --at 9 --seed 2"],
    "record": [f"record c.db sneak actor=ana --dice 1,{face}" for face in (1, 2, 3)],
    "import": ["import l.csv --db c.db"],
}


def write(lines, kill_after=None):
    """Run commands in a child. Returns how many it acknowledged, and how long it lived."""
    began, child = time.perf_counter(), Child(lines)
    if kill_after is not None:
        time.sleep(kill_after)
        os.kill(child.pid, signal.SIGKILL)
    results = child.wait()
    assert set(results) <= {(0, "")}
    return len(results), time.perf_counter() - began


@pytest.mark.parametrize("writer", WRITERS)
def test_a_killed_writer_leaves_whole_steps_and_all_that_it_acknowledged(
    writer, forklore, here, monkeypatch, size
):
    monkeypatch.setattr("forklore.sim.campaign.stored.writer.COMMIT_EVERY", 15)
    monkeypatch.setattr("forklore.sim.campaign.stored.snapshots.SNAPSHOT_EVERY", 20)
    (here / "s.toml").write_text(SMALL.replace("days = 4", "days = 8"))
    (here / "l.csv").write_text(
        "day,action,actor\n" + "".join(f"{1 + n // 9},sneak,bo\n" for n in range(20))
    )
    forklore(f"{'run' if writer == 'fork' else 'start'} s.toml --seed 1 --db before.db")
    lines, branch, db = WRITERS[writer], "side" if writer == "fork" else "main", Path("c.db")

    def reset():
        for stale in here.glob("c.db*"):
            stale.unlink()
        if writer != "run":
            shutil.copy("before.db", db)

    reset()
    acknowledged = [[] if writer in ("run", "fork") else records(db)]
    for line in lines:
        forklore(line)
        acknowledged.append(records(db, branch))
    whole, chance = acknowledged[-1], random.Random(writer)
    reset()
    _, lifetime = write(lines)

    for _ in range(size(5, 250)):
        reset()
        done, _ = write(lines, kill_after=chance.uniform(0, lifetime))
        assert not db.exists() or sim.verify(db).verdict == "pass"
        held = (
            records(db, branch)
            if db.exists() and branch in [one.name for one in sim.branches(db)]
            else []
        )
        assert len(held) >= len(acknowledged[done])
        if writer in ("record", "import"):
            assert held in acknowledged
        elif held:
            sim.resume(db, branch=branch)
            assert records(db, branch) == whole
