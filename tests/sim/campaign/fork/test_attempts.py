"""A roll's verdict, and the nearest answer that turns it, against what each rule says."""

import pytest

from forklore import scenarios, sim
from forklore.sim.campaign.fork.attempts import attempts
from forklore.sim.campaign.stored.timeline import opened
from support.campaigns import scenario

GAME = """
[characters.ana]
[characters.bo]
[counters.gold]
[actions.act]
do = '''
{}
'''
"""
BANDS = """
let r = 2d6
if r >= 10:
    counters.gold += 2
elif r >= 7:
    counters.gold += 1
else:
    say "Nothing."
"""


def judged(db):
    with opened(db, "main") as timeline:
        found = list(attempts(timeline, 1, len(timeline.history)))
    return [(one, one.nearest(True) or one.nearest(False)) for one in found]


@pytest.mark.parametrize(
    ("script", "dice", "expected"),
    [
        ("let r = 1d20 + 2\nif r < 15:\n    fail", [4], [(False, (13,))]),
        ("let r = 1d20 + 2\nif r < 15:\n    fail", [19], [(True, (12,))]),
        ("let r = 1d100\nreturn r <= 35", [80], [(False, (35,))]),
        ("let r = 1d20\nreturn r == 7", [15], [(False, (7,))]),
        ("let r = 1d20\nreturn r > 25", [15], [(False, None)]),
        ("let r = 1d6 - 1d8\nreturn r >= 5", [3, 4], [(False, (6, 1))]),
        ("let r = 3d6\nreturn r.count(6) > 0", [1, 5, 2], [(False, (1, 6, 2))]),
        ("let r = 1d6!\nreturn r >= 8", [2], [(False, (6, 2))]),
        ("if 1d20 >= 15:\n    counters.gold += 1d4", [17, 2], [(True, (14,)), (None, None)]),
        ("if 1d20 < 10:\n    fail", [3], [(False, (10,))]),
        ("counters.gold += 1d6", [3], [(None, None)]),
        (BANDS, [1, 3], [(False, (4, 3))]),
        (BANDS.replace("r >= 10", "r == 12"), [6, 6], [(None, None)]),
        (BANDS, [6, 5], [(True, (1, 5))]),
        ("if 1d20 < 10:\n    counters.gold -= 1", [3], [(None, None)]),
        ("if 1d20 > actor.level:\n    counters.gold -= 1", [13], [(None, None)]),
        ("let r = 1d20\nif r >= 10:\n    fail", [13], [(False, (9,))]),
        (
            "repeat 2:\n    if 1d6 > 4:\n        counters.gold += 1",
            [1, 6],
            [(False, (5,)), (True, (4,))],
        ),
    ],
)
def test_a_scripts_roll_goes_by_how_its_action_ends(here, script, dice, expected):
    sim.start(scenario(GAME.format(script)), "t.db", seed=1)
    sim.record("t.db", "act", {"actor": "ana", "target": "bo"}, dice=dice)
    assert [(one.success, other and other.raw) for one, other in judged("t.db")] == expected


def test_a_fork_with_the_nearest_answer_turns_a_built_in_attack_and_one_nearer_does_not(here):
    sim.run(scenarios.load("dgrpg-fight"), seed=3, db="t.db")
    with opened("t.db", "main") as timeline:
        found = [one for one in attempts(timeline, 1, 200) if one.answer.purpose == "dgrpg.attack"]
    miss = next(one for one in found if one.success is False)
    needed = miss.nearest(True).total
    for face in (needed - 1, needed):
        sim.fork("t.db", f"f{face}", answers={miss.seq: face}, stop=True)
        attacks = sim.log("t.db", branch=f"f{face}", type="dgrpg.attacked")
        attack = next(one for one in attacks if one.seq > miss.seq)
        assert (attack.data["damage"] is not None) == (face == needed)
