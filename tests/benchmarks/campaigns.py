"""Whole campaigns beside release 1.1, and at ten times the size. Times are of the processor.

`make bench-campaigns` runs it alone. Its arguments may name some of its parts, and `--small`
tries it out in a minute or two, with figures that mean little.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from measuring import FORKLORE, command, row

from forklore import scenarios, sim
from forklore.sim.analysis.batches.engines import measure_compiled
from forklore.sim.analysis.batches.starting_point import StartingPoint

RELEASE = "6017cb2"

# Today's runs, and the release's: it would take over half an hour to play as many.
BATCHES = {
    "conspiracy": (100_000, 1000),
    "long-road": (1_000_000, 5000),
    "favour-market": (200_000, 2000),
}

MARKET = """
days = 30
schedule = '''
for x in sides.players:
    if not x.check(stat = "boldly"):
        x.ask_favour(target = characters.patron, benefit = 2, risk = 1)
    x.trade_favours()
'''
[mutation]
[favours]
income = 20
[characters.patron]
side = "town"
[characters.minion]
count = 10
powers = ["pyrokinesis"]
stats = { boldly = 1 }
"""
BORROWING = """
days = 100
schedule = '''
characters.debtor.issue_iou(target = characters.lender, face = 10)
{}
'''
favours = {{ goods = 0, income = 0 }}
characters = {{ debtor = {{}}, lender = {{}} }}
"""
GROWING = {
    "days": (MARKET, "days", 30),
    "characters": (MARKET, "characters.minion.count", 10),
    "open IOUs": (BORROWING.format(""), "days", 100),
    "open IOUs, whose debtor trades daily": (
        BORROWING.format("characters.debtor.trade_favours()"),
        "days",
        100,
    ),
}


class Forklore(NamedTuple):
    program: tuple
    path: str = ""

    def __call__(self, *words):
        """The whole process's time, and what it prints as JSON."""
        before = os.times()
        printed = subprocess.run(
            [*self.program, *map(str, words), "--json"],
            env=os.environ | {"PYTHONPATH": self.path},
            stdout=subprocess.PIPE,
            check=True,
        ).stdout
        return sum(os.times()[2:4]) - sum(before[2:4]), json.loads(printed)


TODAY = Forklore((FORKLORE,))


def release_in(folder):
    """It runs on today's libraries. None if the history is not at hand."""
    archive = ["git", "archive", "--prefix=forklore/", RELEASE, "cli", "events", "scenarios", "sim"]
    try:
        found = subprocess.run(
            archive, cwd=Path(__file__).parents[2], capture_output=True, check=True
        )
    except (OSError, subprocess.CalledProcessError):
        print(f"\nRelease 1.1 ({RELEASE}) is not in git's history here, so its column is skipped.")
        return None
    with tarfile.open(fileobj=io.BytesIO(found.stdout)) as files:
        files.extractall(folder, filter="data")
    (folder / "forklore/__init__.py").touch()  # so that none of today's code is found beside it
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
    return Forklore((sys.executable, "-m", "forklore.cli"), str(folder))


def simulate(release, folder, is_small):
    def rate(forklore, name, runs):
        runs //= 100 if is_small else 1
        took, found = forklore("simulate", name, "--runs", runs, "--workers", 1)
        return found["runs"] / took, f"{found['runs'] / took:,.0f} runs/s over {found['runs']:,}"

    for name, (runs, fewer) in BATCHES.items():
        work, (ours, told) = f"`simulate {name}`", rate(TODAY, name, runs)
        if release:
            theirs, then = rate(release, name, fewer)
            row(
                work, told, then, f"{ours / theirs:.0f}×", "at least 100×", met=ours >= 100 * theirs
            )
        else:
            row(work, told, "", "", "")


def turning_points(release, folder, is_small):
    def timed(forklore, db):
        """Each plays the campaign itself, since the release cannot read a later log."""
        days = ("--set", "days=4") if is_small else ()
        forklore("run", "conspiracy", "--seed", 1, "--db", db, *days)
        runs = ("--runs", 10) if is_small else ()
        took, found = forklore("turning-points", db, "--workers", 1, *runs)
        told = (
            f"{took:.0f} s; sees {100 * found['detectable']:.1f} points, "
            f"and scores {found['choices_examined']} of {found['choices']} choices"
        )
        return took, found, told

    ours, found, told = timed(TODAY, folder / "today.db")
    is_met, beside = (
        0 < found["detectable"] <= 0.02 and found["choices_examined"] == found["choices"],
        ("", ""),
    )
    if release:
        theirs, _, then = timed(release, folder / "release.db")
        is_met, beside = is_met and ours < theirs / 2, (then, f"{ours / theirs:.2f}×")
    target = "under 0.5× the time; 2 points, and every choice"
    row("`turning-points` on a `conspiracy`", told, *beside, target, met=is_met)


def playtest(release, folder, is_small):
    words = "playtest conspiracy --metric won --for crew"
    small = ("--runs", 200, "--set", "days=4") if is_small else ()

    def timed(forklore):
        took, found = forklore(*words.split(), "--workers", 1, *small)
        low, high = found["best"]["ci"]
        return took, found, f"{took:.0f} s; its best play wins {low:.1%} to {high:.1%}"

    (ours, found, told), beside = timed(TODAY), ("", "")
    if release:
        theirs, _, then = timed(release)
        beside = then, f"{ours / theirs:.2f}×"
    judged = {one["purpose"] for one in found["choices"] if one["worth"]}
    is_met = ours < 60 and judged >= {"mutation.intensity", "favour.repay"}
    row(f"`{words}`", told, *beside, "under a minute, with Intensity and debts judged", met=is_met)


def _costs(file, setting, size, is_small):
    """A compiled run's time, its events, and the command's peak memory in MB."""
    scenario = scenarios.load(file, {setting: size})
    events = mean(sim.run(scenario, seed=seed).events for seed in range(1 if is_small else 3))
    start, runs = StartingPoint.of(scenario), max(2, int((2e4 if is_small else 5e6) / events))
    measure_compiled(start, 0, 0, 1)
    began = time.process_time()
    measure_compiled(start, 0, 0, runs)
    took = time.process_time() - began
    batch = ("--runs", runs, "--workers", 1, "--engine", "compiled")
    return took / runs, events, command("simulate", file, "--set", f"{setting}={size}", *batch)


def growth(release, folder, is_small):
    file = folder / "growing.toml"
    for what, (toml, setting, usual) in GROWING.items():
        file.write_text(toml)
        size = usual // 5 if is_small else usual
        small, large = (_costs(file, setting, one, is_small) for one in (size, 10 * size))
        took, events = large[0] / small[0], large[1] / small[1]
        row(
            f"Compiled, with ten times the {what}: {size} to {10 * size:,}",
            f"{took:.1f}× the time for {events:.1f}× the events, in {large[2]:.0f} MB",
            "",
            f"{took / events:.2f}×",
            "at most 1×, and under 300 MB",
            met=round(took / events, 1) <= 1 and large[2] < 300,
        )


PARTS = {part.__name__: part for part in (simulate, turning_points, playtest, growth)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--small", action="store_true")
    asked = parser.parse_args()
    if unknown := set(asked.parts) - PARTS.keys():
        parser.error(f"there is no part {min(unknown)}; choose from {', '.join(PARTS)}")
    with tempfile.TemporaryDirectory() as name:
        then = release_in(Path(name))
        print("\n| Work | Forklore | Release 1.1 | Ratio | Target |\n|---|---|---|---|---|")
        for part in asked.parts or PARTS:
            PARTS[part](then, Path(name), asked.small)
