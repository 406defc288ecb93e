"""Fifth-edition fights on one core. Run it with `make bench`."""

import resource
import time
from itertools import pairwise
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from measuring import command, row

from forklore import scenarios, sim

GUARDS = """
guard = { like = "guard", count = 4, side = "party" }
orc = { like = "orc", count = 2 }
"""
DRAGON = """
fighter = { like = "fighter", level = 5 }
rogue = { like = "rogue", level = 5 }
cleric = { like = "cleric", level = 5 }
wizard = { like = "wizard", level = 5 }
dragon = { like = "young_green_dragon" }
"""
FIGHTS = [
    ("four guards against two orcs", GUARDS, 100_000),
    ("four heroes of level 5 against a young dragon", DRAGON, 20_000),
]
FIRST_ANSWER = 3


def fights_a_second(path, runs):
    game, took = scenarios.load(path), []
    sim.simulate(game, runs=1000, workers=1, engine="compiled")
    for seed in range(3):
        began = time.process_time()
        sim.simulate(game, runs=runs, seed=seed, workers=1)
        took.append(time.process_time() - began)
    return runs / median(took)


def first_answer(path):
    """The processor's time for the whole command, as a user types it."""
    used = [sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])]
    for _ in range(3):
        command("simulate", path, "--workers", 1)
        used.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]))
    return median(after - before for before, after in pairwise(used))


if __name__ == "__main__":
    print("\n| Work | Found | Target |\n|---|---|---|")
    with TemporaryDirectory() as folder:
        path = Path(folder, "fight.toml")
        for name, cast, target in FIGHTS:
            path.write_text(f'include = ["5e"]\n[characters]{cast}', "utf-8")
            speed, first = fights_a_second(path, 2 * target), first_answer(path)
            row(name, f"{speed:,.0f} a second", f"{target:,}", met=speed >= target)
            row(
                "its first answer", f"{first:.1f} s", f"{FIRST_ANSWER} s", met=first <= FIRST_ANSWER
            )
