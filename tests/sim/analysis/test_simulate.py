import pytest

from forklore import scenarios, sim
from forklore.events import ForkloreError
from support.campaigns import scenario

TRACKER = scenarios.load("tracker")


@pytest.mark.parametrize(
    ("name", "settings", "truths"),
    [
        ("tracker", {}, {"rolls": 21, "won": 15 / 32}),
        (
            "tracker",
            {"missions.success": 0.8},
            {"rolls": 924 / 227, "periods": 1095 / 227, "won": 198 / 227},
        ),
        ("tracker-d12", {}, {"rolls": 110586 / 961, "won": 0.4930}),
    ],
)
def test_simulation_agrees_with_the_exact_values(name, settings, truths):
    found = sim.simulate(scenarios.load(name, settings), runs=4000, workers=1)
    for metric, truth in truths.items():
        summary = found.metrics[f"trackers.plan.{metric}"]
        assert summary.mean == pytest.approx(truth, abs=3.3 * summary.sd / 4000**0.5)


def test_any_number_of_workers_gives_the_same_figures():
    alone, shared = (sim.simulate(scenario(), runs=300, seed=4, workers=count) for count in (1, 2))
    assert alone == shared


def test_a_batchs_extreme_seeds_reproduce_those_runs():
    rolls = sim.simulate(TRACKER, runs=500, workers=1).metrics["trackers.plan.rolls"]
    replayed = [
        sim.run(TRACKER, seed=seed).metrics["trackers.plan.rolls"]
        for seed in (rolls.min_seed, rolls.max_seed)
    ]
    assert replayed == [rolls.min, rolls.max]


def test_no_wins_in_a_hundred_is_not_no_chance():
    never = sim.simulate(scenario('[metrics]\nwon = "1 == 2"'), runs=100).metrics["won"]
    assert never.ci == (0, pytest.approx(1 - 0.025 ** (1 / 100)))


def test_precision_stops_once_the_interval_is_narrow_enough():
    found = sim.simulate(TRACKER, precision=0.03, metric="trackers.plan.won", workers=1)
    low, high = found.metrics["trackers.plan.won"].ci
    assert 0.025 < high - low <= 0.03
    assert "still wider" in sim.simulate(TRACKER, precision=0.03, runs=50).notes[0]


def test_runs_cut_short_are_reported():
    found = sim.simulate(TRACKER, settings={"max_days": 1}, runs=20)
    assert found.notes[0].startswith("20 of 20 runs were cut short")


@pytest.fixture
def db(tmp_path):
    sim.run(TRACKER, seed=1, db=tmp_path / "t.db")
    sim.fork(tmp_path / "t.db", "up", answers={2: 6}, stop=True)
    sim.fork(tmp_path / "t.db", "down", answers={2: 1})
    return tmp_path / "t.db"


@pytest.mark.parametrize(
    ("branch", "at", "truth"), [("main", 1, 15 / 32), ("up", 2, 17 / 32), ("down", "day:2", 3 / 8)]
)
def test_futures_of_a_stored_campaign_keep_its_past_even_in_mid_step(db, branch, at, truth):
    won = sim.simulate(db, branch=branch, at=at, runs=1500, workers=1).metrics["trackers.plan.won"]
    assert won.mean == pytest.approx(truth, abs=3.3 * 0.5 / 1500**0.5)


def test_a_future_comes_back_from_its_seed(db):
    days = sim.simulate(db, at="day:2", runs=50).metrics["days"]
    assert sim.fork(db, "longest", at="day:2", seed=days.max_seed).metrics["days"] == days.max


def test_compare_pairs_its_runs():
    found = sim.compare(TRACKER, change={"trackers.plan.start": 4}, runs=2000, workers=1)
    won = found.metrics["trackers.plan.won"]
    assert won.ci[0] < 1 / 16 < won.ci[1]
    assert won.variance_ratio > 5
    assert found.metrics["finished"].variance_ratio is None


def test_compare_starts_finished_branches_where_they_part(db):
    won = sim.compare(db, branches=("down", "up"), runs=500, workers=1).metrics["trackers.plan.won"]
    assert won.ci[0] < 17 / 32 - 3 / 8 < won.ci[1]


def test_compare_needs_two_sides():
    with pytest.raises(ForkloreError, match="--change"):
        sim.compare(TRACKER)
