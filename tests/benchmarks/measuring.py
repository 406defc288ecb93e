"""Timing a function or a command."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

FORKLORE = Path(sys.executable).with_name("forklore")


def seconds(*works, rounds=5):
    """Each one's median time. They take turns, since a shared machine's speed drifts."""
    times = [[] for _ in works]
    for attempt in range(rounds):
        for work, taken in zip(works, times, strict=True):
            began = time.perf_counter()
            work(attempt)
            taken.append(time.perf_counter() - began)
    return [median(taken) for taken in times]


def command(*words, program=FORKLORE):
    """Run it, and return its peak memory in MB."""
    with subprocess.Popen([program, *map(str, words)], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, words
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def row(*cells, met=True):
    print(f"| {' | '.join(cells)}{'' if met else ' (missed)'} |", flush=True)
