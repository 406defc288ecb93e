"""How often the intervals and verdicts are right, on cases whose exact answers are known.

Run it with `make calibrate`. It exits with 1 if a target is missed.
"""

import sys
import tempfile
from pathlib import Path
from random import Random

import dice_tables

from forklore import scenarios, sim
from forklore.sim.analysis.batches.engines import measure_compiled
from forklore.sim.analysis.batches.options import BatchOptions
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.analysis.explanations.effects import Figure, effects_of
from forklore.sim.analysis.explanations.moves import moves_in
from forklore.sim.analysis.statistics import intervals
from forklore.sim.analysis.statistics.tally import Tally
from forklore.sim.balance.check.findings import exact_statistic
from forklore.sim.engine.loading.scenario import rules_of

TRIALS, RUNS = 1000, 10_000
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

# A d6 of gold, and now and then a jackpot. The mean is 3.5 + odds * jackpot.
GOLD = """
[counters.gold]
[[schedule]]
action = "change"
counter = "gold"
by = "1d6"
[[schedule]]
action = "chance"
odds = 0.004
on_success = [{ action = "change", counter = "gold", by = 1000 }]
"""
RARITY, JACKPOT = "schedule.2.odds", "schedule.2.on_success.1.by"

# Each number turns the die's faces round, which changes many runs and no mean.
WHEEL = """
schedule = '''
let turned = 1d20 + numbers.a + 2 * numbers.b + 3 * numbers.c + 5 * numbers.d + 7 * numbers.e + 10 * numbers.f
counters.face = turned - turned / 20 * 20
'''
numbers = { a = 1, b = 1, c = 1, d = 1, e = 1, f = 1 }
[counters.face]
[metrics]
won = "counters.face >= 10"
"""

missed = []


def report(case, found, low=0.0, high=1.0):
    met = low <= found <= high
    target = " and ".join(
        [f"at least {low:.0%}"] * (low > 0) + [f"at most {high:.0%}"] * (high < 1)
    )
    print(f"| {case} | {found:.1%} | {target or 'none'}{'' if met else ' MISSED'} |", flush=True)
    missed.extend([] if met else [case])


def exact(scenario, metric, stat="mean"):
    solved = sim.solve(scenario).metrics[metric]
    return float(exact_statistic(solved.distribution, stat, solved.mean))


def trials(scenario, runs):
    """Each metric's values, a row for each trial. Every trial has runs of its own."""
    origin = StartingPoint.of(scenario)
    values, _ = measure_compiled(origin, 0, 0, TRIALS * runs)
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


def how_often(verdict, scenario, **bands):
    banded = scenario.changed({"balance": bands})
    found = (sim.check(banded, seed=seed, runs=RUNS, exact=False) for seed in range(TRIALS))
    return sum(any(one.verdict == verdict for one in report.checks) for report in found) / TRIALS


def drifts(verdict, metric, then, cases, folder, runs=RUNS):
    """For each changed scenario, how often the metric's drift has this verdict."""
    found = [0] * len(cases)
    options = {"baseline": folder / "it.baseline.json", "exact": False, "runs": runs}
    for seed in range(TRIALS):
        sim.check(then, update=True, seed=seed, **options)
        for at, now in enumerate(cases):
            said = {one.name: one.verdict for one in sim.check(now, **options).checks}
            found[at] += said[f"drift of {metric}"] == verdict
    return [count / TRIALS for count in found]


def verdicts(series):
    def share(verdict, **bands):
        return how_often(verdict, series, **bands)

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
    cases = [shifted, shifted.changed({PURPOSE: "other"})]
    paired, unpaired = drifts("fail", "won", series, cases, folder)
    report("A 5-point shift is caught", paired, 0.95)
    report("The same, when the change also renames every roll, so that no run is paired", unpaired)


def skewed_bands(gold):
    def band(**edges):
        return {"metric": "counters.gold", **edges}

    for one_in in (250, 2500):
        game = gold.changed({RARITY: f"1/{one_in}", JACKPOT: 4 * one_in})
        assert exact(game, "counters.gold") == 7.5
        case = f"Wrong verdicts: a jackpot at 1 in {one_in:,}"
        report(f"{case}, 1% over a band", how_often("pass", game, it=band(max="7.425")), high=0.05)
        report(f"{case}, 1% inside it", how_often("fail", game, it=band(max="7.575")), high=0.05)
    streak = gold.changed({"schedule.1.by": "1d6 * 1d6 * 1d6", RARITY: 0})
    edge = f"{0.99 * exact(streak, 'counters.gold'):.4f}"
    report(
        "Wrong verdicts: a product of three dice, with `stop_early`, 1% over a band",
        how_often("pass", streak, it=band(max=edge, stop_early=True)),
        high=0.05,
    )
    report(
        "Wrong verdicts: a jackpot at 1 in 25,000, 50% over a band",
        how_often("pass", gold.changed({RARITY: "1/25000", JACKPOT: 100_000}), it=band(max=5)),
        high=0.05,
    )
    report(
        "Wrong verdicts: the same at 1 in 250, with `stop_early`",
        how_often("pass", gold, it=band(max=5, stop_early=True)),
        high=0.05,
    )


def skewed_drifts(gold, folder):
    named = {"balance.it": {"metric": "counters.gold", "tolerance": "0.375"}}
    tenfold = gold.changed({JACKPOT: 10_000})
    just_over = gold.changed({JACKPOT: 1100, **named})
    larger, edge = drifts("pass", "counters.gold", gold, [tenfold, just_over], folder)
    report("Wrong verdicts: a jackpot at 1 in 250 grows tenfold", larger, high=0.05)
    report("Wrong verdicts: it grows just past a named tolerance", edge, high=0.05)
    [small] = drifts("pass", "counters.gold", gold, [tenfold], folder, runs=1200)
    report("Wrong verdicts: it grows tenfold, on a baseline of 1,200 runs", small, high=0.05)
    [new] = drifts("pass", "counters.gold", gold.changed({RARITY: 0}), [gold], folder)
    report("Wrong verdicts: it is new since the baseline", new, high=0.05)


def false_levers(wheel):
    """The variants are made once, since that takes longer than playing them."""
    moves = moves_in(rules_of(wheel))
    base = StartingPoint.of(wheel)
    variants = [StartingPoint.of(wheel, {move.setting: move.to}) for move in moves]
    named = 0
    for seed in range(TRIALS):
        options = BatchOptions.of(seed=seed, workers=1)
        found = effects_of(variants, base, [Figure("won")], 2000, options).each
        named += any(delta.excludes_zero for one in found for delta in one.deltas.values())
    case = f"A lever is named, of {len(variants)} in a game where nothing matters"
    report(case, named / TRIALS, high=0.05)


def luck_verdicts():
    """Each trial is a whole table. It is an alarm if anyone or any die at it gets a bad name."""
    for case, table in dice_tables.FAIR.items():
        found = (dice_tables.judge(table(Random(seed))) for seed in range(TRIALS))
        alarms = sum(map(dice_tables.raises_alarm, found)) / TRIALS
        report(f"False alarms of `luck`: {case}", alarms, high=0.05)
    for case, (table, power) in dice_tables.CROOKED.items():
        found = (dice_tables.judge(table(Random(seed))) for seed in range(TRIALS))
        caught = sum(any(d.who == "cheat" and d.fair is False for d in one.dice) for one in found)
        report(f"`luck` catches {case}", caught / TRIALS, power)


def written(text, file):
    file.write_text(text)
    return scenarios.load(file)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        series, gold = written(SERIES, folder / "series.toml"), written(GOLD, folder / "gold.toml")
        print(f"| Case, {TRIALS:,} trials | Found | Target |\n|---|---|---|")
        coverage(series)
        verdicts(series)
        power(series, folder)
        skewed_bands(gold)
        skewed_drifts(gold, folder)
        false_levers(written(WHEEL, folder / "wheel.toml"))
    luck_verdicts()
    sys.exit(bool(missed))
