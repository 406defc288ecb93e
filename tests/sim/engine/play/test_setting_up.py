"""`until` waits for the setup, and a group's pass for nobody."""

from fractions import Fraction

import pytest

from forklore import sim
from support.campaigns import scenario

HIT_POINTS = """
until = "counters.hp <= 0"
[counters.hp]
[[setup]]
action = "note"
text = "A first entry, after which hp is still 0."
[[setup]]
action = "change"
counter = "hp"
to = "2d6"
[[schedule]]
action = "change"
counter = "hp"
by = -1
"""


def mean(toml, metric, changes=None):
    return sim.solve(scenario(toml, changes)).metrics[metric].mean


def test_until_is_first_tested_when_the_setup_is_over():
    assert mean(HIT_POINTS, "days") == 7


def test_a_campaign_that_its_setup_ends_plays_none_of_the_schedule():
    idle = {"action": "note", "text": "never", "when": "false"}
    setup = [{"action": "change", "counter": "hp", "to": -5}, idle]
    assert mean(HIT_POINTS, "counters.hp", {"setup": setup}) == -5


RECRUIT = {"action": "recruit", "kind": "goblin"}
SLOWLY = {"action": "repeat", "times": 2, "do": [{"action": "do", "do": []}], "on_success": []}
GOBLINS = "[characters.goblin]\ncount = 3\nside = 'horde'"


@pytest.mark.parametrize(
    "does",
    [[RECRUIT], [SLOWLY, RECRUIT], [RECRUIT, SLOWLY], [SLOWLY, RECRUIT, SLOWLY]],
    ids=["at once", "after a long action", "before one", "between two"],
)
@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize("group", ["goblin", "horde"])
def test_those_recruited_in_a_groups_pass_wait_for_the_next(does, is_nested, group, tmp_path):
    entry = {"action": "do", "group": group, "do": does}
    schedule = [{"action": "do", "do": [entry]} if is_nested else entry]
    doubling = scenario(GOBLINS, {"schedule": schedule, "days": 2})
    assert sim.run(doubling, seed=1, db=tmp_path / "c.db").metrics["sides.horde.alive"] == 12
    assert sim.verify(tmp_path / "c.db").verdict == "pass"


def test_half_of_a_group_recruits():
    entry = {"action": "chance", "odds": "1/2", "group": "goblin", "on_success": [RECRUIT]}
    assert mean(GOBLINS, "sides.horde.alive", {"schedule": [entry]}) == Fraction(9, 2)
