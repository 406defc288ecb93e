"""How often the intervals and verdicts are right, on cases whose exact answers are known.

Run it with `make calibrate`. It exits with 1 if a target is missed.
"""

import sys
import tempfile
from pathlib import Path

from forklore import scenarios, sim
from forklore.sim.analysis import intervals
from forklore.sim.analysis.crowd import measure_runs
from forklore.sim.analysis.origin import Origin
from forklore.sim.analysis.tally import Tally
from forklore.sim.balance.bands import exact_statistic

TRIALS = 1000
WON, ROLLS = "trackers.plan.won", "trackers.plan.rolls"

# Three chances, of which two must come off.
SERIES = """
[counters.hits]
[metrics]
won = "counters.hits >= 2"
[[schedule]]
action = "repeat"
times = 3
do = [{ action = "chance", odds = 0.5, on_success = [{ action = "change", counter = "hits", by = 1 }] }]
"""
ODDS, PURPOSE = "schedule.1.do.1.odds", "schedule.1.do.1.purpose"

missed = []


def report(case, found, low=0.0, high=1.0):
    met = low <= found <= high
    target = " and ".join(
        [f"at least {low:.0%}"] * (low > 0) + [f"at most {high:.0%}"] * (high < 1)
    )
    print(f"| {case} | {found:.1%} | {target or 'none'}{'' if met else ' MISSED'} |", flush=True)
    missed.extend([] if met else [case])


def exact(scenario, metric, stat="mean"):
    return exact_statistic(sim.solve(scenario).metrics[metric], stat)


def trials(scenario, runs):
    """Each metric's values, a row for each trial. Every trial has runs of its own."""
    origin = Origin.of(scenario)
    values, _ = measure_runs(origin, 0, 0, TRIALS * runs)
    return {name: values[:, at].reshape(TRIALS, runs) for at, name in enumerate(origin.metrics)}


def covered(rows, truth, stat="mean", signed=False):
    def interval(row):
        tally = Tally.of(row)
        return (
            intervals.mean(tally, 0.05, True) if signed else intervals.statistic(tally, stat, 0.05)
        )

    return sum(low <= truth <= high for _, low, high in map(interval, rows)) / TRIALS


def coverage(series):
    tracker = scenarios.load("tracker")
    ahead, rare = tracker.changed({"trackers.plan.start": 4}), series.changed({ODDS: "0.06"})
    for runs in (100, 1000):
        played, shifted = trials(tracker, runs), trials(ahead, runs)
        report(
            f"Coverage: tracker's mean rolls, {runs} runs", covered(played[ROLLS], 21), 0.93, 0.97
        )
        report(
            f"Coverage: tracker's win rate, {runs} runs", covered(played[WON], 15 / 32), 0.93, 0.97
        )
        for stat in ("p50", "p95", "sd"):
            truth = exact(tracker, ROLLS, stat)
            report(
                f"Coverage: {stat} of its rolls, {runs} runs",
                covered(played[ROLLS], truth, stat),
                0.93,
            )
        for metric, truth in ((WON, 1 / 16), (ROLLS, 0)):
            found = covered(shifted[metric] - played[metric], truth, signed=True)
            report(f"Coverage: paired change in {metric}, {runs} runs", found, 0.93)
        report(
            f"Coverage: a 1% outcome, {runs} runs",
            covered(trials(rare, runs)["won"], exact(rare, "won")),
            0.93,
        )
    precise = (sim.simulate(series, precision=0.04, seed=seed, workers=1) for seed in range(TRIALS))
    ends = [found.metrics["won"].ci for found in precise]
    report(
        "Coverage: a win rate, stopped by --precision",
        sum(a <= 0.5 <= b for a, b in ends) / TRIALS,
        0.93,
    )


def verdicts(series):
    def share(verdict, **bands):
        banded = series.changed({"balance": bands})
        found = (sim.check(banded, seed=seed, exact=False, workers=1) for seed in range(TRIALS))
        return (
            sum(any(one.verdict == verdict for one in report.checks) for report in found) / TRIALS
        )

    inside, outside = {"metric": "won", "max": "0.501"}, {"metric": "won", "max": "0.499"}
    report("Wrong verdicts: 0.1 points inside a band", share("fail", it=inside), high=0.05)
    report("Wrong verdicts: 0.1 points outside a band", share("pass", it=outside), high=0.05)
    others = {
        "low": {"metric": "won", "min": "0.499"},
        "hits": {"metric": "counters.hits", "min": "1.499"},
    }
    report(
        "Wrong verdicts: any of three, each just inside",
        share("fail", it=inside, **others),
        high=0.05,
    )


def power(series, folder):
    shifted = series.changed({ODDS: "0.53338"})
    assert abs(exact(shifted, "won") - 0.55) < 1e-4
    cases = {
        "a setting": shifted,
        "and every roll's luck with it": shifted.changed({PURPOSE: "other"}),
    }
    caught = dict.fromkeys(cases, 0)
    for seed in range(TRIALS):
        options = {"baseline": folder / "series.baseline.json", "workers": 1}
        sim.check(series, update=True, seed=seed, **options)
        for case, changed in cases.items():
            drifts = {one.name: one.verdict for one in sim.check(changed, **options).checks}
            caught[case] += drifts["drift of won"] == "fail"
    paired, unpaired = (count / TRIALS for count in caught.values())
    report("A 5-point shift is caught", paired, 0.95)
    report("The same, when the change also renames every roll, so that no run is paired", unpaired)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        file = Path(name) / "series.toml"
        file.write_text(SERIES)
        print(f"| Case, {TRIALS:,} trials | Found | Target |\n|---|---|---|")
        coverage(scenarios.load(file))
        verdicts(scenarios.load(file))
        power(scenarios.load(file), Path(name))
    sys.exit(bool(missed))
