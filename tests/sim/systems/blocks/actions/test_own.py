"""A character's own actions, and those that can be done while out of action."""

from fractions import Fraction

import pytest

from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.kit import Refused
from support.campaigns import scenario
from support.engines import assert_futures_alike, exact_odds
from support.rules import Table, rules_of

GAME = """
days = 1
schedule = "for x in everyone.all: x.turn()"
[counters.out]
[characters.ana.actions.turn]
name = "pounce"
takes = { n = 1 }
roll = "1d2"
outcomes = [{ when = "roll.total == 2", name = "hit", do = "counters.out += args.n" }]
[characters.bo]
[characters.orc]
count = 2
actions.turn = { do = "repeat 2: counters.out += 5 * args.n", while_down = true }
"""
SHARED = {"actions.turn": {"do": "counters.out += 100"}}
ENTRIES = [{"action": "turn", "group": "players"}]
HALF = Fraction(1, 2)


@pytest.mark.parametrize(
    ("changes", "least"),
    [
        ({}, 20),
        (SHARED, 120),
        (SHARED | {"setup": "characters.bo.put_out()\ncharacters.orc_1.put_out()"}, 20),
        (SHARED | {"setup": "characters.orc_1.kill()"}, 110),
        (
            SHARED
            | {"setup": "characters.bo.put_out()\ncharacters.orc_1.put_out()", "schedule": ENTRIES},
            20,
        ),
        (
            {
                "setup": "characters.orc_1.put_out()\ncharacters.orc_2.retire()",
                "schedule": [{"action": "turn", "actor": who} for who in ("ana", "orc")],
            },
            10,
        ),
    ],
)
def test_each_plays_their_own_or_else_the_scenarios(changes, least):
    assert exact_odds(scenario(GAME, changes)) == {least: HALF, least + 1: HALF}


def test_with_neither_it_is_refused():
    with pytest.raises(Refused, match="Bo has no action 'turn'"):
        Table(GAME).do("turn", actor="bo")
    with pytest.raises(Refused, match="needs an actor"):
        Table(GAME).do("turn")


def test_the_story_has_their_own_name_for_it():
    table = Table(GAME)
    table.do("turn", actor="ana", answers=[2])
    assert "Ana tries to pounce: hit." in table.story()


def test_it_goes_on_from_a_pause(tmp_path):
    assert_futures_alike(scenario(GAME, SHARED), tmp_path / "c.db", 2)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"actions.turn": {"takes": {"m": 1}}}, "take the same arguments"),
        (
            {
                "actions.turn": {"do": "return 1"},
                "characters.bo.actions.turn": {"do": "return actor"},
            },
            "it returns a character, but actions.turn returns a number",
        ),
        (
            {"characters.bo.actions.turn": {"do": "say '{roll.total}'"}},
            "characters.bo.actions.turn.do",
        ),
    ],
)
def test_mistakes(changes, cause):
    with pytest.raises(InvalidScenario, match=cause):
        rules_of(GAME, changes)
