"""Forklore beside its peers, in one run. Run it with `make bench`."""

import random
import sys
import tempfile
from pathlib import Path

import compiled_tools
import peers
from measuring import command, row, seconds

from forklore import scenarios, sim
from forklore.events.codec import encode
from forklore.events.storage.store import Store
from forklore.sim.campaign.stored.timeline import opened
from forklore.sim.engine.chance.answers import DiceRolled

ROLLS, A_COMMIT = 100_000, 1000
FACES = random.Random(0).choices(range(1, 21), k=ROLLS)
COMMITS = [FACES[at : at + A_COMMIT] for at in range(0, ROLLS, A_COMMIT)]


def faster(work, ours, theirs, unit, target):
    row(
        work,
        f"{ours:,.0f} {unit}",
        f"{theirs:,.0f}",
        f"{ours / theirs:.1f}×",
        f"at least {target}×" if target else "",
        met=ours >= target * theirs,
    )


def no_slower(work, ours, theirs, target):
    row(
        work,
        f"{ours * 1000:.0f} ms",
        f"{theirs * 1000:.0f} ms",
        f"{ours / theirs:.1f}×",
        f"at most {target}×",
        met=ours <= target * theirs,
    )


def the_log(folder):
    tables = {}

    def append(attempt):
        sim.start(scenarios.load("tracker"), folder / f"ours-{attempt}.db", seed=0)
        with Store.open(folder / f"ours-{attempt}.db") as store:
            head = store.head()
            for step, faces in enumerate(COMMITS, 2):
                rolls = (
                    DiceRolled("ana", "check", "seed", "d20", face, (face,), (), ())
                    for face in faces
                )
                head = store.append("main", head, [encode(roll, step, step) for roll in rolls])

    def peer_append(attempt):
        application, table = peers.stored_tables(folder / f"peer-{attempt}.db"), peers.Table()
        for faces in COMMITS:
            for face in faces:
                table.rolled("ana", "check", "seed", "d20", face, [face], [], [])
            application.save(table)
        application.close()
        tables[attempt] = table.id

    def rebuild(attempt):
        # A world passes over rolls, so they are decoded and added up here, as the peer's are.
        with opened(folder / "ours-0.db", "main") as timeline:
            cursor = timeline.cursor(1, snapshots=False)
            assert sum(cursor.decode(record).total for record in timeline.history.read(2)) == sum(
                FACES
            )

    def peer_rebuild(attempt):
        with peers.stored_tables(folder / "peer-0.db") as application:
            assert application.repository.get(tables[0]).sum == sum(FACES)

    ours, theirs = seconds(append, peer_append)
    faster(
        "Append 100,000 rolls, beside eventsourcing", ROLLS / ours, ROLLS / theirs, "events/s", 4
    )
    ours, theirs = ((folder / f"{name}-0.db").stat().st_size / ROLLS for name in ("ours", "peer"))
    row(
        "Their size on disk",
        f"{ours:.0f} bytes each",
        f"{theirs:.0f}",
        f"{ours / theirs:.2f}×",
        "less",
        met=ours < theirs,
    )
    ours, theirs = seconds(rebuild, peer_rebuild)
    faster("Rebuild from them, with no snapshots", ROLLS / ours, ROLLS / theirs, "events/s", 6)


def in_memory():
    def unsaved(attempt):
        table = peers.Table()
        for face in FACES[:30_000]:
            table.rolled("ana", "check", "seed", "d20", face, [face], [], [])

    conspiracy, seeds = scenarios.load("conspiracy"), range(60)
    events = sum(sim.run(conspiracy, seed=seed).events for seed in seeds)
    took, theirs = seconds(
        lambda _: [sim.run(conspiracy, seed=seed) for seed in seeds], unsaved, rounds=9
    )
    work = f"`conspiracy` on one core ({len(seeds) / took:.0f} campaigns/s), beside eventsourcing unsaved"
    faster(work, events / took, 30_000 / theirs, "events/s", 2)


def simulating(scenario, runs, workers, engine="auto"):
    return lambda _: command(
        "simulate", scenario, "--runs", runs, "--workers", workers, "--engine", engine
    )


def batches():
    rivals = [
        ("a `randint` loop", peers.loop, 200_000, 3),
        ("SimPy", peers.with_simpy, 20_000, 0),
        ("Mesa", peers.with_mesa, 20_000, 0),
    ]
    ours, *others = seconds(
        simulating("tracker", 10**6, workers=1),
        *(lambda _, peer=peer, runs=runs: peer(runs) for _, peer, runs, _ in rivals),
    )
    for (name, _, runs, target), theirs in zip(rivals, others, strict=True):
        work = f"`simulate tracker`, a million runs on one core, beside {name}"
        faster(work, 10**6 / ours, runs / theirs, "runs/s", target)
    one, two = seconds(
        *(simulating("conspiracy", 1000, workers, "python") for workers in (1, 2)), rounds=3
    )
    faster(
        "`simulate conspiracy` on the interpreter, two workers beside one",
        1000 / two,
        1000 / one,
        "runs/s",
        1.7,
    )


def starting():
    lines = ["--help", "roll 2d6"]
    typer, *ours = seconds(
        lambda _: command("-c", "import typer", program=sys.executable),
        *(lambda _, line=line: command(*line.split()) for line in lines),
        rounds=21,
    )
    for line, took in zip(lines, ours, strict=True):
        no_slower(f"`forklore {line}`, beside importing typer", took, typer, 2.5)


if __name__ == "__main__":
    print("| Work | Forklore | Beside | Ratio | Target |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(dir=".") as name:
        the_log(Path(name))
    in_memory()
    starting()
    batches()
    compiled_tools.every_row()
