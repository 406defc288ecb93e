"""Timing a function or a command."""

import os
import subprocess
import sys
import time
from pathlib import Path

FORKLORE = Path(sys.executable).with_name("forklore")


def seconds(work, repeats=3):
    """The best of a few, since anything else on the machine can only add time."""
    times = []
    for attempt in range(repeats):
        began = time.perf_counter()
        work(attempt)
        times.append(time.perf_counter() - began)
    return min(times)


def command(*words, program=FORKLORE):
    """Run it, and return its peak memory in MB."""
    with subprocess.Popen([program, *map(str, words)], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, words
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def row(*cells, met=True):
    print(f"| {' | '.join(cells)}{'' if met else ' (missed)'} |", flush=True)
