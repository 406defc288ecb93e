"""Bytes are flipped and files cut short. The result is a named error or the right answer."""

import random

import pytest

from forklore import sim
from forklore.events import DamagedLog, ForkloreError
from support.campaigns import scenario, tamper


def outcome(read):
    try:
        return read()
    except ForkloreError as error:
        return "an error" if "bad.db" in str(error) else error


def test_a_damaged_file_never_gives_a_wrong_world(here, monkeypatch, size):
    monkeypatch.setattr("forklore.sim.campaign.stored.snapshots.SNAPSHOT_EVERY", 20)
    sim.run(scenario(), seed=5, db="c.db")
    sim.fork("c.db", "side", at=30, seed=1)
    sound, chance = (here / "c.db").read_bytes(), random.Random(0)
    worlds = {branch: sim.show("c.db", branch=branch) for branch in ("main", "side")}
    used = [at for at, byte in enumerate(sound) if byte]

    for trial in range(size(60, 5000)):
        damaged, at = bytearray(sound), chance.choice(used)
        damaged[at] ^= 1 << chance.randrange(8)
        (here / "bad.db").write_bytes(sound[:at] if trial % 10 == 0 else damaged)
        shown = {
            name: outcome(lambda name=name: sim.show("bad.db", branch=name)) for name in worlds
        }
        assert all(world in (worlds[name], "an error") for name, world in shown.items()), (
            trial,
            at,
        )
        if outcome(lambda: sim.verify("bad.db").verdict) == "pass":
            assert shown == worlds, (trial, at)


@pytest.mark.parametrize("part", ["heads", "heads_by_branch"])
def test_a_branch_whose_last_head_is_damaged_does_not_fall_back_on_an_earlier_one(here, part):
    sim.run(scenario(), seed=5, db="c.db")
    sim.fork("c.db", "side", at=30, seed=1)
    [(page,)] = tamper("c.db", "SELECT rootpage FROM sqlite_master WHERE name = ?", part)
    [(size,)] = tamper("c.db", "PRAGMA page_size")
    damaged = bytearray((here / "c.db").read_bytes())
    damaged[damaged.index(b"side", (page - 1) * size)] ^= 1  # a page fills from its end
    (here / "c.db").write_bytes(damaged)
    with pytest.raises(DamagedLog, match=r"c\.db is damaged"):
        sim.show("c.db", branch="side")
