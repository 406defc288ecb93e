"""What a profile and a whole explanation cost. Run it with `make bench`."""

from measuring import command, row, seconds

from forklore import scenarios, sim
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.explanations.profile.profile import profile
from forklore.sim.analysis.explanations.profile.signs import Split

BATCHES = {"d20-fight": 200_000, "conspiracy": 10_000, "dungeon": 40}
TARGETS = {"d20-fight": 5, "conspiracy": 30}


def cost_of_a_profile(name, runs):
    """As a multiple of a plain batch. The first round of each compiles."""
    game, options = scenarios.load(name), BatchOptions.of(workers=1)
    start = StartingPoint.of(game)
    split = Split(start.main_metric(None), 0)
    plain, profiled = seconds(
        lambda _: sim.simulate(game, runs=runs, workers=1),
        lambda _: profile(start, runs, options, split),
        rounds=3,
    )
    return profiled / plain


if __name__ == "__main__":
    print("\n| Work | Found | Target |\n|---|---|---|")
    for name, runs in BATCHES.items():
        times = cost_of_a_profile(name, runs)
        row(
            f"a profile of {runs:,} runs of `{name}`",
            f"{times:.2f} of a batch",
            "2",
            met=times <= 2,
        )
    for name, target in TARGETS.items():
        [took] = seconds(lambda _, name=name: command("explain", name), rounds=1)
        row(f"`explain {name}`", f"{took:.1f} s", f"{target} s", met=took < target)
    few, many = (
        command("explain", "tracker", "--workers=1", f"--runs={n}") for n in (10**5, 10**6)
    )
    row(
        "memory of `explain tracker`, at 100,000 and a million runs",
        f"{few:.0f} and {many:.0f} MB",
        "alike",
        met=many < 1.2 * few,
    )
