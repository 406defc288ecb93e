"""Pig for two, solved exactly. It takes a quarter of an hour and 7 GB, so `make bench` leaves it out."""

import resource
import sys
import time
from pathlib import Path

from measuring import row

from forklore import scenarios, sim

GAME = Path(__file__).parents[1] / "support/games" / "pig-duel.toml"
FIRST_PLAYER_WINS = 0.5305927

if __name__ == "__main__":
    found = sim.solve(scenarios.load(GAME), best="won", who="first", against="second", budget=10**8)
    won = found.metrics["won"].mean
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    row(
        "two-player Pig to 100",
        f"{won:.7f}",
        f"{found.states:,} states",
        f"{time.process_time():.0f} s",
        f"{peak / (1e6 if sys.platform == 'darwin' else 1e3):,.0f} MB",
        met=(met := abs(won - FIRST_PLAYER_WINS) < 1e-7),
    )
    sys.exit(not met)
