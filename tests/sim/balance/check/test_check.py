import json

import pytest

from forklore import scenarios, sim
from forklore.events import ForkloreError
from forklore.sim.balance.check.verdicts import looks
from forklore.sim.systems.mechanics.trackers import rules as tracker_rules
from support.campaigns import scenario

WON, ROLLS = "trackers.plan.won", "trackers.plan.rolls"
STARTS = {f"at{start}": {"trackers.plan.start": start} for start in (2, 3, 4)}


def tracker(settings=None, **band):
    return scenarios.load(
        "tracker", {**({"balance": {"it": band}} if band else {}), **(settings or {})}
    )


def named(report, name):
    return next(result for result in report.checks if result.name == name)


@pytest.mark.parametrize("exact", [True, False])
@pytest.mark.parametrize(
    ("band", "verdict", "truth"),
    [
        ({"metric": ROLLS, "min": 15, "max": 27}, "pass", 21),
        ({"metric": ROLLS, "min": 8, "max": 12}, "fail", 21),
        ({"metric": ROLLS, "stat": "p50", "max": 20}, "pass", 15),
        ({"metric": ROLLS, "stat": "sd", "max": 10}, "fail", 19.59),
        ({"metric": WON, "change": STARTS["at4"], "min": 0.01}, "pass", 1 / 16),
        ({"metric": WON, "variants": STARTS, "max": 0.05}, "fail", 5 / 32),
        ({"metrics": [WON, "trackers.plan.lost"], "max": 0.3}, "pass", 1 / 16),
    ],
)
def test_every_kind_of_band(band, verdict, truth, exact):
    [result] = sim.check(tracker(**band, stop_early=True), exact=exact, workers=1).checks
    assert (result.verdict, result.exact) == (verdict, exact)
    assert (
        result.value == pytest.approx(truth, rel=1e-3)
        if exact
        else result.ci[0] <= truth <= result.ci[1]
    )
    assert result.runs < 2000


def test_an_undecided_check_says_how_many_more_runs_would_decide_it():
    close = tracker(metric=WON, min=0.43, max=0.51)
    [result] = sim.check(close, runs=200, exact=False).checks
    assert (result.verdict, result.runs) == ("inconclusive", 200)
    assert result.more_runs > 0
    assert sim.check(close, exact=False, workers=1).verdict == "pass"


@pytest.mark.parametrize("budget", [1, 150, 1000, 10_000])
def test_the_looks_spend_the_error_rate_and_no_more(budget):
    runs, spent = zip(*looks(budget, 0.05), strict=True)
    assert (runs[-1], sum(spent)) == (budget, pytest.approx(0.05))


def test_a_failed_band_names_a_run_that_is_outside_it():
    [result] = sim.check(tracker(metric=ROLLS, max=12)).checks
    assert sim.run(tracker(), seed=result.example.seed).metrics[ROLLS] > 12


def test_a_failure_too_rare_to_be_met_names_no_run():
    [result] = sim.check(tracker({"metrics.slog": f"{ROLLS} > 250"}, metric="slog", max=0)).checks
    assert (result.verdict, result.example) == ("fail", None)


@pytest.mark.parametrize("exact", [True, False])
def test_runs_cut_short_are_always_reported(exact):
    report = sim.check(tracker({"max_days": 5}, metric=ROLLS, max=12), exact=exact)
    assert report.verdict == "inconclusive"
    assert "cap" in report.notes[0]


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    path = tmp_path_factory.mktemp("baseline") / "tracker.baseline.json"
    sim.check(tracker(), baseline=path, update=True, runs=3000, workers=1)
    return path


def test_a_baseline_is_readable_and_small(baseline):
    stored = json.loads(baseline.read_text())
    assert stored["summaries"][ROLLS]["mean"] == pytest.approx(21, abs=1.5)
    assert stored["settings"]["trackers"]["plan"]["sides"] == 6
    assert baseline.stat().st_size < 30_000


def test_a_compiled_check_plays_all_of_the_baselines_runs(baseline):
    assert named(sim.check(tracker(), baseline=baseline), f"drift of {WON}").runs == 3000


def test_unchanged_rules_pass_early_whatever_the_seed_and_however_tight_the_tolerance(baseline):
    report = sim.check(tracker(), baseline=baseline, seed=77, workers=1, engine="python")
    assert (report.verdict, report.changes, named(report, f"drift of {WON}").runs) == (
        "pass",
        (),
        183,
    )
    assert (
        sim.check(tracker(metric=WON, tolerance=0), baseline=baseline, workers=1).verdict == "pass"
    )


@pytest.fixture(scope="module")
def small_baseline(tmp_path_factory):
    """For checks that the interpreter plays. It is larger than what a quick pass takes."""
    path = tmp_path_factory.mktemp("small") / "tracker.baseline.json"
    sim.check(tracker({"balance": {}}), baseline=path, update=True, runs=250, workers=1)
    return path


def test_the_baseline_of_another_release_is_played_in_full(small_baseline, here):
    stored = json.loads(small_baseline.read_text())
    (here / "b.json").write_text(json.dumps(stored | {"release": "0.1"}))
    report = sim.check(tracker(), baseline="b.json", workers=1, engine="python")
    assert (report.verdict, named(report, f"drift of {WON}").runs) == ("pass", 250)


def test_an_undecided_drift_does_not_pass_for_want_of_a_table_that_names_it(here):
    """It goes from 50% to 53%, which is more than the 2 points allowed."""
    coin = scenario('schedule = "counters.x = 1d100 <= 50"\n[counters.x]')
    sim.check(coin, baseline="b.json", update=True, runs=300)
    bent = coin.changed({"schedule": "counters.x = 1d100 <= 53"})
    found = [sim.check(bent, baseline="b.json", exact=False, runs=n).verdict for n in (300, None)]
    assert found == ["inconclusive", "fail"]


def test_a_drift_fails_inside_the_band_and_names_the_setting(baseline):
    moved = tracker({"trackers.plan.start": 4}, metric=WON, min=0.3, max=0.7)
    report = sim.check(moved, baseline=baseline, workers=1)
    assert [
        named(report, name).verdict for name in ("it", f"drift of {WON}", f"drift of {ROLLS}")
    ] == ["pass", "fail", "pass"]
    assert [(change.path, change.a, change.b) for change in report.changes] == [
        ("trackers.plan.start", 3, 4)
    ]
    tolerant = moved.changed({"balance.it.tolerance": 0.2})
    assert (
        named(sim.check(tolerant, baseline=baseline, workers=1), f"drift of {WON}").verdict
        == "pass"
    )


def test_a_change_of_rule_code_fails_and_the_example_departs_on_the_day_given(small_baseline, here):
    with pytest.MonkeyPatch.context() as patch:
        pull = tracker_rules._steps_moved
        patch.setattr(
            tracker_rules,
            "_steps_moved",
            lambda step, rule, at, roll: 1 if at == 5 else pull(step, rule, at, roll),
        )
        report = sim.check(tracker(), baseline=small_baseline, workers=1)
        example = named(report, f"drift of {WON}").example
        assert sim.run(tracker(), seed=example.seed, db="now.db").metrics[WON] == 1
    assert (report.verdict, report.changes) == ("fail", ())
    assert sim.run(tracker(), seed=example.seed, db="then.db").metrics[WON] == 0
    pairs = zip(sim.log("then.db"), sim.log("now.db"), strict=False)
    assert next(then.day for then, now in pairs if then != now) == example.day


def test_a_baseline_that_is_missing_damaged_or_newer_is_named(baseline, here):
    with pytest.raises(ForkloreError, match="no baseline"):
        sim.check(tracker(), baseline="none.json", require_baseline=True)
    for change, cause in [({"runs": 5}, "not a readable baseline"), ({"format": 2}, "format 2")]:
        (here / "b.json").write_text(json.dumps(json.loads(baseline.read_text()) | change))
        with pytest.raises(ForkloreError, match=cause):
            sim.check(tracker(), baseline="b.json")


def test_a_check_of_nothing_does_not_pass():
    with pytest.raises(ForkloreError, match="nothing to check"):
        sim.check(tracker({"balance": {}}))


def test_before_is_the_whole_baselines_figure(baseline):
    report = sim.check(tracker(STARTS["at4"]), baseline=baseline, exact=False, workers=1)
    summary = json.loads(baseline.read_text())["summaries"][WON]
    assert named(report, f"drift of {WON}").before == pytest.approx(summary["mean"])
