"""The world at a point of a campaign."""

from forklore import sim
from support.campaigns import scenario

WINS = """
days = 4
schedule = "counters.wins += 1"
counters.wins = {}
metrics.pace = "counters.wins / day"
"""


def test_between_two_days_a_metrics_day_is_the_one_that_was_played(tmp_path):
    sim.run(scenario(WINS), db=(db := tmp_path / "c.db"))
    assert [sim.show(db, at=f"day:{day}").metrics["pace"] for day in (2, 4)] == [1, 1]
