from fractions import Fraction

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forklore.events.codec import from_plain, to_plain
from forklore.sim.engine.chance.answers import ChoiceMade
from forklore.sim.engine.kit import ForkloreError
from forklore.sim.systems.mechanics.gatherings import gatherings
from forklore.sim.systems.mechanics.gatherings.events import GatheringFaced, TeamedUp
from forklore.sim.systems.mechanics.gatherings.rules import affect, task
from forklore.sim.systems.mechanics.gatherings.state import State
from support.rules import Table, exactly, only, rules_of

WATCHFUL = {"characters.g1.skills.search": 1}


def house(guards=(1, 2, 3, 4, 5), stealth=4, level=4, rules="", more="", changes=None):
    watch = "".join(
        f'[characters.g{at}]\nside = "watch"\nlevel = {one}\n' for at, one in enumerate(guards, 1)
    )
    ana = f"[characters.ana]\nlevel = {level}\nskills.stealth = {stealth}"
    return rules_of(f"[gatherings]\n{rules}\n{ana}\n{watch}\n{more}", changes)


def sneak(rules, **how):
    return Table(rules).do("affect", actor="ana", skill="stealth", against="watch", **how)


def hidden_from(rules, **how):
    return only(sneak(rules, **how), GatheringFaced)[0].affected


def odds(rules, **how):
    found = exactly(rules.start, lambda step: affect(step, "ana", "stealth", "watch", **how))
    return found.get(True, 0)


def test_stealth_four_at_level_four_hides_from_the_first_four():
    table = Table(house())
    table.do("affect", actor="ana", skill="stealth", against="watch")
    assert table.story()[-1] == (
        "Ana's Stealth, for 4 at level 4, works on G1, G2, G3 and G4. Too many: G5."
    )
    assert (table["gatherings.faced"], table["gatherings.affected"]) == (5, 4)


def test_it_takes_both_the_places_and_the_level():
    assert odds(house(stealth=5, level=5)) == 1
    assert odds(house(stealth=4, level=5)) == odds(house(stealth=5, level=4)) == 0


def test_searching_together_they_are_level_fifteen():
    events = sneak(house(changes=WATCHFUL), together=True)
    assert [team.level for team in only(events, TeamedUp)] == [15]
    assert only(events, GatheringFaced)[0].affected == ()


@pytest.mark.parametrize(("stealth", "level", "chance"), [(5, 15, 1), (5, 14, 0), (4, 15, 0)])
def test_a_team_is_affected_whole_or_not_at_all(stealth, level, chance):
    rules = house(stealth=stealth, level=level, changes=WATCHFUL)
    assert len(hidden_from(rules, together=True)) == 5 * chance


def test_working_together_takes_a_skill_among_them():
    assert odds(house((3, 3)), together=True) == 1
    assert odds(house((3, 3), changes=WATCHFUL)) == 1
    assert odds(house((3, 3), changes=WATCHFUL), together=True) == 0
    assert odds(house((3, 3), rules='teamwork = "always"'), together=True) == 0


def test_one_die_is_added_to_the_level():
    rules = house((6, 7), rules='die = "d6"')
    assert odds(rules) == (icepool.d6 + 4).probability(">=", 7) == Fraction(2, 3)


def test_policies_pick_different_people():
    assert hidden_from(house(stealth=2)) == ("g3", "g4")
    assert hidden_from(house(stealth=2, rules='policy = "weakest"')) == ("g1", "g2")
    assert hidden_from(house(stealth=1), choices={"gatherings.pick": "g5"}) == ()


def test_a_random_pick_is_fair_to_a_crowd():
    crowd = '[characters.mob]\nside = "watch"\ncount = 3'

    def rule(step):
        affect(step, "ana", "stealth", "watch")
        return step.events[-1].affected

    found = exactly(house((2,), 1, rules='policy = "random"', more=crowd).start, rule)
    assert found == {("g1",): Fraction(1, 4), ("mob_1",): Fraction(3, 4)}


def test_picking_from_a_uniform_crowd_is_no_choice():
    events = sneak(house((), 500, more='[characters.mob]\nside = "watch"\ncount = 1000'))
    assert (len(only(events, GatheringFaced)[0].affected), only(events, ChoiceMade)) == (500, [])


def test_the_fallen_need_no_hiding_from():
    table = Table(house())
    table.do("put-out", actor="g5")
    events = table.do("affect", actor="ana", skill="stealth", against="watch")
    assert only(events, GatheringFaced)[0].unreached == ()


def test_an_ally_who_is_not_covered_needs_the_skill():
    novice, expert = "[characters.bo]", "[characters.bo]\nlevel = 2\nskills.stealth = 2"
    assert odds(house((1, 2), more=novice), allies="players") == 1
    assert odds(house((1, 2), more=novice), allies="players", cover=False) == 0
    assert odds(house((1, 2), more=expert), allies="players", cover=False) == 1


def test_allies_can_use_up_places_and_then_an_able_one_is_left_to_it():
    def costly(stealth, bo):
        rules = "allies_use_places = true"
        return odds(house((1, 2), stealth, rules=rules, more=f"[characters.bo]\n{bo}"), allies="bo")

    assert (costly(2, ""), costly(3, "")) == (0, 1)
    assert costly(2, "level = 2\nskills.stealth = 2") == 1


@pytest.mark.parametrize("pause", ["", '{ action = "repeat", times = 2, do = [] },'])
@pytest.mark.parametrize(("faces", "position"), [([5, 6], 4), ([5, 5], 2), ([4], 2)])
def test_a_mission_succeeds_if_the_rest_are_got_round(pause, faces, position):
    more = f"""
    [trackers.plan]
    [[missions.play]]
    action = "affect"
    actor = "ana"
    skill = "stealth"
    against = "watch"
    otherwise = [{pause} {{ action = "test", that = "d6 > target.level" }}]
    """
    table = Table(house(stealth=3, level=3, more=more))
    table.do("mission", answers=[f"{face}," for face in faces])
    assert table["trackers.plan.position"] == position


@pytest.mark.parametrize(
    ("rules", "people", "chance"),
    [
        ("", 4, 1),
        ("", 5, 0),
        ("ordinary_level = 5", 1, 0),
        ('ordinary_level = 6\ndie = "d2"', 1, Fraction(1, 2)),
    ],
)
def test_a_task_counts_as_ordinary_people(rules, people, chance):
    found = exactly(house(rules=rules).start, lambda step: task(step, "ana", "stealth", people))
    assert found.get(True, 0) == chance


@pytest.mark.parametrize(
    ("rules", "start", "grown"),
    [
        ("", 4, 6),
        ("grows_by = 3", 4, 10),
        ('growth = "double"', 4, 16),
        ('growth = "double"', 0, 2),
    ],
)
def test_skills_grow(rules, start, grown):
    table = Table(house(stealth=start, rules=rules))
    for _ in range(2):
        table.do("grow-skill", actor="ana", skill="stealth")
    assert table["characters.ana.skills.stealth"] == grown
    state = gatherings.state(table.world)
    assert from_plain(to_plain(state), State) == state


def test_a_misspelt_skill_is_refused():
    with pytest.raises(ForkloreError, match=r"no skill 'stelth'.*stealth"):
        Table(house()).do("task", actor="ana", skill="stelth", people=1)


@settings(max_examples=20)
@given(st.lists(st.integers(0, 8), min_size=1, max_size=6), st.integers(0, 7), st.integers(0, 8))
def test_the_default_pick_affects_as_many_as_can_be(guards, stealth, level):
    [faced] = only(sneak(house(guards, stealth, level)), GatheringFaced)
    assert len(faced.affected) == min(stealth, sum(one <= level for one in guards))
    everyone = sorted(faced.affected + faced.resisted + faced.unreached)
    assert everyone == [f"g{at}" for at in range(1, len(guards) + 1)]
