from fractions import Fraction

import pytest

from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.kit import Refused
from forklore.sim.systems.mechanics.missions.rules import MissionBegan, mission
from forklore.sim.systems.mechanics.trackers import trackers
from forklore.sim.systems.mechanics.trackers.events import TrackerMoved
from support.rules import Table, exactly, only, rules_of
from support.trackers import settle_tracker

ONE = "[missions]\n[trackers.plan]"
LONG = f"{ONE}\nsides = 100"
SPLITS = f"{ONE}\nsides = 12\nstart = 7\nextreme_step = 2\nsplit_chance = 1"
THREE = """
[missions]
success = 1
[trackers.middling]
start = 3
[trackers.weak]
sides = 20
start = 6
[trackers.strong]
start = 5
"""


def split(*periods, changes=None):
    table = Table(SPLITS, changes)
    for faces in ([7], *periods):
        table.do("roll-tracker", faces, tracker="plan")
    return table


def test_missions_at_80_percent_shorten_the_d6_to_four_rolls():
    ending = settle_tracker(rules_of(ONE))
    assert ending[:3] == (Fraction(924, 227), Fraction(1095, 227), Fraction(198, 227))


def test_an_abstract_mission_has_its_chance():
    world = rules_of(ONE, {"missions.success": "0.3"}).start
    assert exactly(world, mission) == {True: Fraction(3, 10), False: Fraction(7, 10)}


@pytest.mark.parametrize(("result", "position"), [("yes", 4), ("no", 2)])
def test_a_mission_moves_the_tracker_before_the_roll(result, position):
    moves = only(Table(ONE).play_days(5, [result, position]), TrackerMoved)
    assert [(move.cause, move.position) for move in moves] == [
        ("mission", position),
        ("roll", position),
    ]


def test_a_mission_that_ends_it_leaves_no_roll():
    table = Table(ONE, {"trackers.plan.start": 5})
    table.play_days(5, ["yes"])
    assert [table[f"trackers.plan.{name}"] for name in ("won", "rolls", "periods")] == [1, 0, 1]


def test_there_is_one_mission_a_period_over_all_trackers():
    table = Table(THREE)
    table.do("mission", front="weak")
    with pytest.raises(Refused, match="day 6"):
        table.do("mission", front="strong")
    assert not only(table.play_days(5), MissionBegan)
    assert only(table.do("mission", front="weak"), MissionBegan)


@pytest.mark.parametrize(
    ("changes", "count"), [({}, 2), ({"missions.every": 2}, 5), ({"missions.automatic": False}, 0)]
)
def test_how_many_missions_ten_days_hold(changes, count):
    assert len(only(Table(LONG, changes).play_days(10), MissionBegan)) == count


@pytest.mark.parametrize(
    ("policy", "fronts"),
    [
        ("weakest", {"weak": 1}),
        ("strongest", {"strong": 1}),
        ("random", dict.fromkeys(["middling", "weak", "strong"], Fraction(1, 3))),
    ],
)
def test_the_policy_picks_the_front_by_its_share_of_the_way(policy, fronts):
    def front(step):
        mission(step)
        return only(step.events, MissionBegan)[0].front

    assert exactly(rules_of(THREE, {"missions.policy": policy}).start, front) == fronts


@pytest.mark.parametrize(("face", "position"), [(4, 4), (3, 2)])
def test_a_mission_can_be_played_out(face, position):
    table = Table(ONE, {"missions.play": [{"action": "test", "that": "d6 >= 4"}]})
    table.do("mission", [f"{face},"])
    assert table["trackers.plan.position"] == position


def test_a_front_can_have_a_mission_of_its_own_that_takes_many_steps():
    table = Table(f'{ONE}\nmission = [{{ action = "knuckles" }}]\n[knuckles]')
    table.do("mission", [10, 10, 10, 9])
    assert table["trackers.plan.position"] == 4


def test_a_result_from_the_table_takes_no_luck():
    table = Table(ONE, {"missions.success": 1})
    table.do("mission", success=False)
    assert table.story()[1:] == ["Mission: Plan.", "The mission fails.", "Plan falls to 2 of 6."]


@pytest.mark.parametrize(
    ("arguments", "policy", "pair"),
    [
        ({"against": "opposition"}, "weakest", (6, 9)),
        ({"against": "third"}, "strongest", (7, 8)),
        ({}, "weakest", (7, 8)),
        ({}, "strongest", (6, 9)),
    ],
)
def test_on_a_split_tracker_the_foe_decides_which_one_moves(arguments, policy, pair):
    table = split(changes={"missions.policy": policy})
    table.do("mission", success=True, **arguments)
    track = trackers.state(table.world)["plan"]
    assert (track.lower, track.position) == pair


def test_once_the_opposition_is_out_missions_are_against_the_third_faction():
    table = split([12, 6], [12, 6])
    with pytest.raises(Refused, match="is 'third'"):
        table.do("mission", against="opposition")
    [began] = only(table.do("mission", success=True), MissionBegan)
    assert (began.against, table["trackers.plan.position"]) == ("third", 7)


def test_there_is_no_third_faction_before_a_split():
    with pytest.raises(Refused, match="is 'opposition'"):
        Table(SPLITS).do("mission", against="third")


def test_players_who_have_dropped_out_go_on_no_missions():
    table = split([8, 1], [8, 1], [8, 1])
    with pytest.raises(Refused, match="dropped out"):
        table.do("mission", front="plan")
    with pytest.raises(Refused, match="no tracker is left"):
        table.do("mission")


def test_missions_need_trackers():
    with pytest.raises(InvalidScenario, match=r"\[trackers\]"):
        rules_of("[missions]")
