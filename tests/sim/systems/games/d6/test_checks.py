from fractions import Fraction
from functools import partial

import icepool
import pytest

from forklore.events.errors import ForkloreError
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.core.actions import Refused
from forklore.sim.systems.games.d6 import rules
from forklore.sim.systems.games.d6.events import Checked, Jumped, Listened
from support.rules import Table, exactly, only, rules_of

SCENARIO = """
[d6.modifiers]
rope = { method = "physical", bonus = 2, stat = "interact" }
wand = { method = "magic", bonus = 3 }
tonic = { bonus = 2, uses = 1 }
fever = { bonus = -1, days = 2 }
splinter = { bonus = -1, uses = 2 }

[d6.environments.lab]
effects = { tech = 2, physical = -1, cynical = 3 }

[characters.ana]
[characters.bo]
"""


def table(**ana):
    return Table(SCENARIO, {f"characters.ana.{key}": value for key, value in ana.items()})


def checked(at, die=3, **arguments):
    arguments = arguments if "task" in arguments else {"difficulty": 7, **arguments}
    [event] = only(at.do("check", actor="ana", answers=[die], **arguments), Checked)
    return event


def odds_of_passing(at, **arguments):
    return exactly(at.world, partial(rules.check, actor="ana", **arguments)).get(True, 0)


@pytest.mark.parametrize("above", range(1, 8))
def test_one_above_the_stat_is_sure_and_each_further_point_costs_a_sixth(above):
    odds = odds_of_passing(table(interact=2), difficulty=2 + above)
    assert odds == Fraction(7 - above, 6) == (icepool.d6 + 2).probability(">=", 2 + above)


def test_modifiers_add_six_at_most_so_twenty_is_never_passed():
    at = table(interact=6, carries=["rope"])
    assert odds_of_passing(at, difficulty=18, modifier=50) == Fraction(1, 6)
    assert odds_of_passing(at, difficulty=20, modifier=50) == 0
    assert checked(Table(SCENARIO, {"d6.max_modifier": 1}), modifier=4).modifier == 1


def test_a_check_uses_the_stat_that_it_names():
    at = table(interact=1, communicate=4, behaviour=6)
    stats = ("interact", "communicate", "behaviour")
    assert [checked(at, stat=stat).total for stat in stats] == [4, 7, 9]


def test_passes_and_failures_are_graded_up_to_six():
    at = table()
    grades = [checked(at, difficulty=difficulty).grade for difficulty in range(14)]
    assert grades == [6, 6, 5, 4, 3, 2, 1, -1, -2, -3, -4, -5, -6, -6]
    assert at["d6.grade"] == -6
    assert at.story()[7] == "Ana passes a check on interact, 6 against 6: barely."
    assert at.story()[-1].endswith("mercy called.")


def test_common_tasks_have_the_published_difficulties_which_can_be_changed():
    at = table()
    published = {
        "ladder": 2,
        "holding_on": 4,
        "sheer_climb": 8,
        "tossed": 4,
        "thrown": 7,
        "very_fast": 10,
        "bullet": 14,
        "simple_device": 3,
        "complex_device": 6,
        "secured_device": 10,
    }
    assert {task: checked(at, task=task).difficulty for task in published} == published
    assert checked(Table(SCENARIO, {"d6.tasks.ladder": 9}), task="ladder").grade < 0
    with pytest.raises(ForkloreError, match="either 'difficulty' or 'task'"):
        at.do("check", actor="ana")


def test_equipment_helps_only_its_own_method_and_stat():
    both = ["rope", "wand"]
    assert checked(table(carries=both)).modifier == 2
    assert checked(table(carries=both), stat="communicate").modifier == 0
    assert checked(table(carries=both, method="magic")).modifier == 3
    assert checked(table(carries=both, method="tech")).modifier == 0


def test_an_environment_plays_on_method_and_temperament():
    assert checked(table(), environment="lab").modifier == -1
    assert checked(table(method="tech", temperament="cynical"), environment="lab").modifier == 5
    assert checked(table(method="magic", temperament="helpful"), environment="lab").modifier == 0


def test_a_bonus_can_be_declined_but_not_a_penalty():
    assert checked(table(carries=["rope"]), decline=["rope"]).modifier == 0
    at = table(temperament="cynical", declines=["lab"])
    assert checked(at, environment="lab").modifier == -1


def test_a_single_use_bonus_is_kept_until_it_could_matter():
    at = table(carries=["tonic"])
    sure, hopeless, close = 4, 12, 11
    taken = [checked(at, difficulty=d).modifier for d in (sure, hopeless, close, close)]
    assert taken == [0, 0, 2, 0]
    at.do("grant-modifier", actor="ana", modifier="tonic")
    assert checked(at, modifier=6, difficulty=12).modifier == 6
    assert checked(at).modifier == 2


def test_other_policies_spend_a_bonus_at_once_or_never():
    assert checked(table(carries=["tonic"], spends="always"), difficulty=1).modifier == 2
    assert checked(table(carries=["tonic"], spends="never")).modifier == 0


def test_penalties_wear_off_with_use_or_with_time():
    at = table(carries=["splinter"])
    assert [checked(at).modifier for _ in range(3)] == [-1, -1, 0]
    at.do("grant-modifier", actor="ana", modifier="fever")
    at.play_days()
    assert checked(at).modifier == -1
    at.play_days()
    assert checked(at).modifier == 0
    assert "Ana's fever wears off." in at.story()


@pytest.mark.parametrize(
    ("stat", "die", "arguments", "centimetres", "success"),
    [
        (3, 1, {}, 0, False),
        (3, 2, {}, 100, True),
        (6, 6, {"metres": 8}, 800, True),
        (6, 5, {"metres": 8}, 700, False),
        (3, 4, {"standing": True, "metres": "1.5"}, 150, True),
        (3, 4, {"standing": True, "metres": 2}, 150, False),
    ],
)
def test_a_jump_is_the_total_less_four_metres(stat, die, arguments, centimetres, success):
    events = table(interact=stat).do("jump", actor="ana", answers=[die], **arguments)
    assert only(events, Jumped) == [Jumped("ana", stat + die, centimetres, success)]


def test_the_total_on_which_a_jump_falls_is_a_setting():
    at = Table(SCENARIO, {"d6.jump_fall": 6})
    assert exactly(at.world, partial(rules.jump, actor="ana"))[False] == Fraction(1, 2)


@pytest.mark.parametrize(("stat", "limit"), list(enumerate([5, 10, 25, 50, 100, 200, 300])))
def test_lifting_takes_no_roll(stat, limit):
    world = table(interact=stat).world
    assert exactly(world, partial(rules.lift, actor="ana", kilograms=limit)) == {True: 1}
    assert exactly(world, partial(rules.lift, actor="ana", kilograms=limit + 1)) == {False: 1}


def test_the_weights_that_can_be_lifted_are_a_setting():
    at = Table(SCENARIO, {"d6.lifts": [1, 2, 3, 4, 5, 6, 7]})
    at.do("lift", actor="ana", kilograms=5)
    assert at.story()[-1] == "Ana cannot lift 5 kg, only 4."


def test_a_listener_learns_more_the_wider_the_margin():
    def heard(at, die):
        events = at.do("listen", actor="ana", target="bo", truthful=False, answers=[1, die])
        [event] = only(events, Listened)
        return event.insight, event.truthful

    at = table()
    learnt = [heard(at, die) for die in (1, 2, 3, 4, 6)]
    assert learnt == [(0, None), (1, False), (1, False), (2, False), (3, False)]
    assert at["d6.insight"] == 3
    assert heard(Table(SCENARIO, {"d6.insight_every": 1}), 3) == (2, False)
    with pytest.raises(Refused, match="someone else"):
        at.do("listen", actor="ana", target="ana")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"characters.ana.interact": 7}, "from 0 to 6"),
        ({"characters.ana.carries": ["roep"]}, "no modifier 'roep'"),
        ({"characters.ana.carries": ["fever"]}, "short-lived"),
        ({"d6.modifiers.rope.bonus": 4}, r"\+1 to \+3"),
        ({"d6.modifiers.lab.bonus": 1}, "both a modifier and an environment"),
        ({"d6.environments.lab.effects.tech": -4}, "at most ±3"),
        ({"d6.environments.lab.effects.magick": 1}, "no temperament or method"),
        ({"d6.lifts": [1, 2]}, "each stat"),
    ],
)
def test_a_setting_against_the_rules_is_named(change, cause):
    with pytest.raises(InvalidScenario, match=cause):
        rules_of(SCENARIO, change)
