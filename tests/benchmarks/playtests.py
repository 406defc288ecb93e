"""How near playtests come to the exact best, and how often they claim a gain that is not there.

`make calibrate` runs it. It exits with 1 if a target is missed.
"""

import sys
import time
from pathlib import Path

from forklore import scenarios, sim

GAMES = Path(__file__).parent.parent / "support/games"
TRIALS = 200

# The game, its metric, whether lower is better, and the share of the gap that must be closed.
SOLVED = [
    (GAMES / "three-rolls.toml", "counters.score", False, 0.98),
    (GAMES / "pig-turn.toml", "counters.score", False, 0.98),
    (GAMES / "pig-solitaire.toml", "days", True, 0.98),
    (GAMES / "shut-the-box.toml", "counters.shut", False, 0.90),
    ("monty-hall", "monty_hall.won", False, 0.98),
]


def mean(scenario, metric, **best):
    return float(sim.solve(scenario, **best).metrics[metric].mean)


def closes(name, metric, lower_is_better, target):
    """All three figures are exact: the strategy that was found is solved, and not simulated."""
    game, began = scenarios.load(name), time.process_time()
    found = sim.playtest(game, metric, lower_is_better=lower_is_better, workers=1)
    seconds = time.process_time() - began
    at_random = [{"choice": one.purpose, "rules": [{}]} for one in found.choices]
    random, learnt = (
        mean(game.changed({"strategy": list(plans)}), metric)
        for plans in (at_random, found.strategy)
    )
    best = mean(game, metric, best=metric, lower_is_better=lower_is_better)
    share = (learnt - random) / (best - random)
    is_met = target <= share <= 1 + 1e-6
    cells = [Path(name).stem, *(f"{one:.5g}" for one in (random, learnt, best)), f"{share:.1%}"]
    print(f"| {' | '.join(cells)} | {target:.0%}{'' if is_met else ' MISSED'} | {seconds:.0f} |")
    return is_met


def false_gains():
    game = scenarios.load(GAMES / "nothing-to-gain.toml")
    assert mean(game, "counters.gold") == mean(game, "counters.gold", best="counters.gold")
    trials = [
        sim.playtest(game, "counters.gold", runs=600, seed=seed, workers=1, engine="python")
        for seed in range(TRIALS)
    ]
    claims = sum(one.is_better for one in trials) / TRIALS
    verdicts = [option.verdict for one in trials for option in one.choices[0].options]
    wrong = 1 - verdicts.count("unknown") / len(verdicts)
    print(f"With nothing to gain, {claims:.1%} of {TRIALS} playtests claim a gain (at most 5%),")
    print(f"and {wrong:.1%} of their options get a verdict (at most 5%).")
    return max(claims, wrong) <= 0.05


if __name__ == "__main__":
    print("| Game | At random | Found | Best | Gap closed | Target | CPU s |\n" + "|---" * 7 + "|")
    are_met = [*(closes(*game) for game in SOLVED), false_gains()]
    sys.exit(not all(are_met))
