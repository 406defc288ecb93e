"""Compiled batches beside the throwaway scripts that they replace. It needs Node."""

import json
import subprocess
from functools import partial
from pathlib import Path

from measuring import FORKLORE, row, seconds

SCRIPTS = Path(__file__).with_name("scripts")

# The runs, and how many times as fast Forklore is to be.
GAMES = {
    "adventuring-day": (2_000_000, 1.5),
    "d20-fight": (2_000_000, 1),
    "tracker": (10_000_000, 1),
}


def printed(found, *words):
    found[:] = [
        json.loads(subprocess.run([*map(str, words)], capture_output=True, check=True).stdout)
    ]


def compare(name, runs, target):
    ours, theirs = [], []
    simulate = partial(
        printed, ours, FORKLORE, "simulate", name, "--runs", runs, "--workers", 1, "--json"
    )
    script = partial(printed, theirs, "node", SCRIPTS / f"{name}.js", runs)
    mine, node = seconds(lambda _: simulate(), lambda _: script(), rounds=3)
    # The scripts share no code with Forklore, so they check its figures too.
    for metric, mean in theirs[0].items():
        found = ours[0]["metrics"][metric]
        assert abs(found["mean"] - mean) < 5 * found["sd"] * (2 / runs) ** 0.5, (name, metric)
    rates = (f"{runs / taken:,.0f} runs/s" for taken in (mine, node))
    row(
        f"`{name}`, {runs:,} runs",
        *rates,
        f"{node / mine:.1f}×",
        f"at least {target}×",
        met=target * mine <= node,
    )


if __name__ == "__main__":
    for name, game in GAMES.items():
        compare(name, *game)
