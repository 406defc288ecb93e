from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forklore import sim
from forklore.events import ForkloreError
from forklore.sim.dice.parse.parser import parse
from forklore.sim.engine.chance.requests import EvenOdds, even_lottery
from forklore.sim.engine.language.formulas import Formula
from support.campaigns import records, scenario
from support.rules import Table


def mean(toml, metric, changes=None):
    return sim.solve(scenario(toml, changes)).metrics[metric].mean


NESTED = """
[counters.hits]
[actions.outer]
roll = "100 + 1d6"
outcomes = [{ when = "roll.total > 0", do = [{ action = "inner" }] }]
[actions.inner]
roll = "1d6"
outcomes = [{ when = "true", do = [{ action = "change", counter = "hits", by = 1 }] }]
[[schedule]]
action = "outer"
"""


@pytest.mark.parametrize(
    "changes",
    [
        {"actions.inner.outcomes.1.when": "day >= 1 and\nroll.total >= 4"},
        {"actions.inner.outcomes.1.do.1.when": "day >= 1 and\nroll.total >= 4"},
        {"actions.inner.outcomes.1.do.1.by": "0 +\t(Roll.Total >= 4)"},
        {"actions.inner.outcomes.1.do": "if roll.total >= 4: counters.hits += 1"},
    ],
)
def test_an_action_reads_its_own_roll_however_that_is_written(changes):
    assert mean(NESTED, "counters.hits", changes) == Fraction(1, 2)


SKILL = """
characters.ana.stats.skill = 0
[counters.hits]
[[schedule]]
action = "chance"
actor = "ana"
odds = "actor.skill / 10"
on_success = [{ action = "change", counter = "hits", by = 1 }]
on_failure = [{ action = "change", counter = "hits", by = -1 }]
"""


@pytest.mark.parametrize(
    ("skill", "hits"), [(9, Fraction(4, 5)), (10, 1), (11, 1), (0, -1), (-3, -1)]
)
def test_odds_above_one_are_certain_and_below_zero_never(skill, hits):
    assert mean(SKILL, "counters.hits", {"characters.ana.stats.skill": skill}) == hits


def test_a_chain_of_metrics_that_each_read_the_last_twice():
    metrics = {"m0": "days"} | {f"m{n}": f"m{n - 1} + m{n - 1}" for n in range(1, 46)}
    chained = scenario("days = 3", {"metrics": metrics, "until": "m45 > 0"})
    assert sim.run(chained, seed=1).metrics["m45"] == 2**45


@given(st.integers(0, 2**64 - 1), st.integers(2, 300))
def test_even_odds_pick_as_an_even_lottery_does(key, size):
    results = tuple(map(str, range(size)))
    assert EvenOdds(results).by_luck(key) == even_lottery(results).by_luck(key)


def test_a_choice_among_very_many_is_logged_briefly_and_can_be_forked(tmp_path):
    db, entry = tmp_path / "c.db", {"action": "note", "text": "{actor}>{target}"}
    schedule = [entry | {"group": "goblin", "target": "goblin"}]
    sim.run(scenario("characters.goblin.count = 200", {"schedule": schedule}), seed=1, db=db)
    choices = [one for one in records(db) if one.type == "choice.made"]
    assert {(len(one.plain["options"]), one.plain["out_of"]) for one in choices} == {(1, 199)}
    assert all(one.plain["actor"] != one.plain["choice"] for one in choices)
    sim.fork(db, "other", answers={choices[0].seq: "goblin_200"}, stop=True)
    assert list(sim.replay(db, branch="other"))[-1].text == "Goblin 1>Goblin 200"
    assert sim.verify(db).verdict == "pass"


@pytest.mark.parametrize(
    "text",
    [
        "/r 1d20 + 5[from the ring!]",
        "[[1d6]] + [[/r 2d[[3]]]]",
        "(1d6 + 2)[fire] + actor.might[might]",
        "[[max(1, 1d4)]]d6cs=6 = 1",
        "if(actor.level = 1, min(2), not not 3) and NOT 2d6 = 7",
        "{1d8, 1d6[wild]}kh − floor(pass / 2[a # b])",
        "(" * 50 + "1" + ")" * 50,
        "if(1 + 2 * -" * 49 + "1" + " > 0, 1, 0)" * 49,
    ],
)
def test_a_formula_in_dice_notation_has_the_tree_of_that_notation(text):
    assert Formula(text).tree == parse(text)


@pytest.mark.parametrize(
    ("entry", "told"),
    [
        ({"action": "roll", "expression": "1d6/(1d1-1)"}, "expression: '1d6/(1d1-1)'"),
        ({"action": "change", "counter": "x", "by": "1d6/counters.x"}, "by: '1d6/0'"),
        ({"action": "change", "counter": "x", "by": "1/counters.x"}, "by: '1/counters.x'"),
    ],
)
def test_an_error_in_play_gives_its_expression_once(entry, told):
    with pytest.raises(ForkloreError) as caught:
        Table("[counters.x]", {"schedule": [entry]}).play_days()
    assert str(caught.value).startswith(f"schedule.1.{told}: it divides by zero (")
