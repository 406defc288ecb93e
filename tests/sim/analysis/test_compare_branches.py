"""A branch's futures take all that makes it that branch. Each day's 1d6 is worth 3.5."""

from types import SimpleNamespace

import pytest

from forklore import sim
from forklore.cli.web.explorer.views.compare import play_futures
from support.campaigns import scenario

GOLD = """
days = 10
[counters.gold]
[[schedule]]
action = "change"
counter = "gold"
by = "1d6"
"""
DB = "c.db"


@pytest.fixture
def rolls(here):
    """Main's roll of each day."""
    sim.run(scenario(GOLD), seed=1, db=DB)
    return {event.day: event.data["total"] for event in sim.log(DB, type="dice.rolled")}


def roll_on(day, branch="main"):
    return next(one.seq for one in sim.log(DB, branch=branch, type="dice.rolled") if one.day == day)


def paying(by):
    return {"schedule.1.by": by}


def assert_gold(branches, *expected, runs=60, **options):
    found = sim.compare(DB, branches=branches, runs=runs, workers=1, **options)
    assert_means(found, *expected)
    return found


def assert_means(found, *expected):
    """Each side is so much for certain, and so many fresh dice."""
    gold = found.metrics["counters.gold"]
    for mean, (certain, dice) in zip((gold.a, gold.b), expected, strict=True):
        standard_error = (dice * 35 / 12 / found.runs) ** 0.5
        assert mean == pytest.approx(certain + 3.5 * dice, abs=4 * standard_error)


def test_siblings_that_change_a_setting_on_different_days(rolls):
    sim.fork(DB, "early", at="day:2", settings=paying(10))
    sim.fork(DB, "late", at="day:8", settings=paying(100))
    found = assert_gold(("early", "late"), (rolls[1] + 90, 0), (rolls[1] + 300, 6))
    [change] = sim.log(DB, branch="late", type="settings.changed")
    assert f"Those of late take its later changes and answers: event {change.seq}." in found.notes


def test_the_explorer_gives_the_same_odds(rolls, here):
    sim.fork(DB, "early", at="day:2", settings=paying(10))
    sim.fork(DB, "late", at="day:8", answers={roll_on(9): 6})
    found = {}
    play_futures(here / DB, "early", "late", {}, SimpleNamespace(progress=None, send=found.update))
    [(odds, _)] = found["comparisons"].values()
    assert_means(odds, (rolls[1] + 90, 0), (rolls[1] + 6, 8))


def test_a_fork_of_a_fork_against_main(rolls):
    sim.fork(DB, "early", at="day:2", settings=paying(10))
    sim.fork(DB, "both", branch="early", at="day:8", settings=paying(100))
    assert_gold(("main", "both"), (rolls[1], 9), (rolls[1] + 60 + 300, 0))


def test_siblings_with_different_answers(rolls):
    sim.fork(DB, "second", answers={roll_on(2): 1})
    sim.fork(DB, "eighth", answers={roll_on(8): 6})
    found = assert_gold(("second", "eighth"), (rolls[1] + 1, 8), (rolls[1] + rolls[2] + 6, 7))
    # The runs are paired, so of all the dice only the eighth moves the difference.
    delta = found.metrics["counters.gold"].delta
    assert delta == pytest.approx(rolls[2] - 1 + 2.5, abs=4 * (35 / 12 / found.runs) ** 0.5)


def test_one_fork_with_an_answer_and_a_setting(rolls):
    sim.fork(DB, "both", answers={roll_on(2): [6]}, settings=paying("1d6 + 100"))
    assert_gold(("main", "both"), (rolls[1] + rolls[2], 8), (rolls[1] + 6 + 900, 8))


def test_at_the_forks_own_point(rolls):
    sim.fork(DB, "late", at="day:8", settings=paying(100))
    sim.fork(DB, "six", answers={roll_on(10): 6})
    week, nine_days = (sum(rolls[day] for day in range(1, last + 1)) for last in (7, 9))
    assert_gold(("main", "late"), (week, 3), (week + 300, 0), at="day:8")
    assert_gold(("main", "six"), (nine_days, 1), (nine_days + 6, 0), at=roll_on(10) - 1)
    assert "left out" in sim.simulate(DB, branch="late", at="day:8", runs=1).notes[0]


def test_an_answer_and_a_setting_inside_one_step(here):
    twice = """
    days = 1
    schedule = [{ action = "twice" }]
    [counters.gold]
    [actions.twice]
    roll = "1d6"
    outcomes = [{ do = [{ action = "change", counter = "gold", by = "roll.total + 1d6" }] }]
    """
    sim.run(scenario(twice), seed=1, db=DB)
    first, second = sim.log(DB, type="dice.rolled")
    sim.fork(DB, "both", answers={second.seq: [6]}, settings={"days": 2})
    known = first.data["total"]
    assert_gold(("main", "both"), (second.data["total"], 0), (known + 6, 2))
    assert_gold(("main", "both"), (known, 1), (known + 6, 2), at=first.seq)


def test_a_branch_that_was_played_on_after_its_end(rolls):
    sim.fork(DB, "longer", settings={"days": 12})
    assert_gold(("main", "longer"), (0, 10), (0, 12), at="day:1")


def test_the_askers_settings_outlast_a_branchs_own(rolls):
    sim.fork(DB, "late", at="day:8", settings=paying(100))
    assert_gold(("main", "late"), (50, 0), (50, 0), at="day:1", settings=paying(5), runs=3)


def test_it_says_when_some_futures_end_before_a_change(here):
    sim.run(scenario(GOLD, {"until": "counters.gold >= 25"}), seed=1, db=DB)
    sim.fork(DB, "late", at="day:6", settings=paying(100))
    found = sim.compare(DB, branches=("main", "late"), at="day:1", runs=2, workers=1)
    assert any("not all could be taken" in note and "ended before" in note for note in found.notes)


def test_what_people_did_otherwise_is_taken_and_the_rest_is_left_to_the_policies(here):
    sim.start(scenario(GOLD, {"days": 3} | paying(0)), DB, seed=1)
    for by in (1000, 100, "10 * 1d6", 20000):
        sim.record(DB, "change", {"counter": "gold", "by": by}, dice=[2] * isinstance(by, str))
    sim.record(DB, "set", paying(1))
    first, second, *_ = (one.seq for one in sim.log(DB, type="action.requested"))
    sim.fork(DB, "poorer", drop=[first, second], answers={roll_on(1): [6]})
    assert_gold(("main", "poorer"), (1100 + 20 + 3, 0), (60 + 3, 0), at="day:1", runs=3)


def test_an_override_stays_in_its_pass_in_futures_where_earlier_passes_roll_less(here):
    """Only the last pass counts, and whether the others roll for it is fresh luck."""
    script = "repeat 3:\n    counters.gold = 0\n    counters.round += 1\n"
    script += "    if counters.round == 3 or 1d6 <= 3: counters.gold += 1d6"
    toml = f"schedule = '''\n{script}\n'''\n[counters.gold]\n[counters.round]"
    sim.run(scenario(toml), seed=1, db=DB)
    *_, last = sim.log(DB, type="dice.rolled")
    sim.fork(DB, "one", answers={last.seq: 1})
    sim.fork(DB, "six", answers={last.seq: 6})
    assert_gold(("one", "six"), (1, 0), (6, 0), at=1)
