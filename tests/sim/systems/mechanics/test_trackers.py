from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.kit import Refused
from forklore.sim.systems.mechanics.trackers import trackers
from forklore.sim.systems.mechanics.trackers.events import TrackerMoved
from support.rules import Table, only, rules_of
from support.trackers import settle_tracker

PLAN = "[trackers.plan]"
D12 = {"sides": 12, "extreme_step": 2}
THIRD = D12 | {"start": 7, "split_chance": 1}


def plan(**settings):
    return rules_of(PLAN, {f"trackers.plan.{key}": value for key, value in settings.items()})


def rolled(*periods, **settings):
    """A table after some periods, each given as a face, or as the upper's and the lower's."""
    table = Table(plan(**settings))
    for faces in periods:
        answers = faces if isinstance(faces, tuple) else [faces]
        table.do("roll-tracker", answers, tracker="plan")
    return table


def track(table):
    return trackers.state(table.world)["plan"]


def percent(chance, places):
    return round(float(chance) * 100, places)


def test_the_d6_lasts_21_rolls():
    ending = settle_tracker(plan())
    assert (ending.rolls, ending.players) == (21, Fraction(15, 32))


def test_the_d12_lasts_115_rolls():
    ending = settle_tracker(plan(**D12))
    assert (ending.rolls, percent(ending.players, 2)) == (Fraction(110586, 961), 49.30)


def test_the_d12_without_double_steps_lasts_ten_times_as_long():
    ending = settle_tracker(plan(sides=12))
    assert (round(float(ending.rolls), 1), percent(ending.players, 1)) == (1259.2, 49.9)


def test_a_third_faction_seldom_wins():
    ending = settle_tracker(plan(**THIRD))
    assert round(float(ending.periods), 2) == 119.28
    wins = ending.players, ending.opposition, ending.third
    assert [percent(chance, 2) for chance in wins] == [48.22, 47.26, 4.52]


@pytest.mark.parametrize(
    ("settings", "face", "position"),
    [
        ({}, 6, 4),
        ({}, 1, 2),
        ({}, 3, 3),
        ({"repel": True}, 6, 2),
        ({"repel": True}, 3, 3),
        (D12, 6, 6),
        (D12, 12, 8),
        (D12 | {"start": 3}, 2, 2),
        (D12 | {"start": 7}, 1, 5),
        (D12 | {"start": 8}, 10, 9),
        (D12 | {"extreme_step": 3}, 1, 3),
    ],
)
def test_a_roll_moves_it(settings, face, position):
    assert rolled(face, **settings)["trackers.plan.position"] == position


@pytest.mark.parametrize(
    ("settings", "faces", "winner"),
    [
        ({}, [6, 6], None),
        ({}, [6, 6, 6], "players"),
        ({}, [1, 1], "opposition"),
        ({"win_at": 4}, [6], "players"),
        ({"lose_at": 2}, [1], "opposition"),
        (D12 | {"start": 11}, [12], "players"),
        (D12 | {"start": 2}, [1], "opposition"),
    ],
)
def test_it_is_won_at_an_end_or_beyond(settings, faces, winner):
    assert track(rolled(*faces, **settings)).winner == winner


def test_each_tracker_is_rolled_once_in_its_own_period():
    table = Table("[trackers.slow]\nsides = 100\n[trackers.fast]\nsides = 100\nevery = 2")
    table.play_days(9)
    assert (table["trackers.slow.rolls"], table["trackers.fast.rolls"]) == (1, 4)


def test_the_world_goes_on_without_a_resolved_tracker():
    table = rolled(1, 1, every=1)
    assert not only(table.play_days(3), TrackerMoved)
    assert (table["days"], table["trackers.lost"]) == (3, 1)
    with pytest.raises(Refused, match="resolved already"):
        table.do("roll-tracker", tracker="plan")


def test_a_push_moves_it_without_a_roll():
    table = rolled()
    table.do("push-tracker", tracker="plan", by=3)
    assert (table["trackers.plan.won"], table["trackers.plan.rolls"]) == (1, 0)


UPPER_LEAVES = [7, (12, 6), (12, 6)]
LOWER_LEAVES = [7, (8, 1), (8, 1), (8, 1)]


@pytest.mark.parametrize(
    ("periods", "follows"),
    [
        ([12, 12, 12], "on_win"),
        ([1, 1, 1], "on_loss"),
        ([7, (12, 1), (10, 1), (12, 1)], "on_third"),
    ],
)
def test_consequences_follow_the_winner(periods, follows):
    keys = ("on_win", "on_loss", "on_third")
    notes = {key: [{"action": "note", "text": key}] for key in keys}
    assert [line for line in rolled(*periods, **THIRD, **notes).story() if line in keys] == [
        follows
    ]


@pytest.mark.parametrize(
    ("start", "lower", "upper"), [(2, None, 2), (3, 2, 4), (7, 6, 8), (10, 9, 11), (11, None, 11)]
)
def test_it_splits_on_an_equal_roll_from_3_to_10(start, lower, upper):
    split = track(rolled(start, **THIRD | {"start": start}))
    assert (split.lower, split.position) == (lower, upper)


@pytest.mark.parametrize("splits", ["yes", "no"])
def test_a_split_may_be_a_matter_of_chance(splits):
    table = rolled((7, splits), **THIRD | {"split_chance": "0.5"})
    assert table["trackers.plan.split"] == (splits == "yes")


@pytest.mark.parametrize(
    ("periods", "dropped", "position"),
    [
        (UPPER_LEAVES, "opposition", 6),
        (LOWER_LEAVES, "players", 8),
        ([7, (2, 11)], "third", 7),
        ([7, (1, 11)], "third", 6),
    ],
)
def test_a_faction_drops_out(periods, dropped, position):
    left = track(rolled(*periods, **THIRD))
    assert (left.dropped, left.position, left.lower, left.winner) == (dropped, position, None, None)


def test_a_pair_that_crosses_at_an_end_merges():
    left = track(rolled(3, (3, 2), (1, 11), **THIRD | {"start": 3}))
    assert (left.dropped, left.position, left.winner) == ("third", 2, None)


@pytest.mark.parametrize(
    ("periods", "winner"),
    [
        ([*UPPER_LEAVES, 1, 1, 1], "third"),
        ([*UPPER_LEAVES, 12, 12, 12], "players"),
        ([*LOWER_LEAVES, 12, 12], "third"),
        ([*LOWER_LEAVES, 1, 1, 1, 1], "opposition"),
    ],
)
def test_the_third_faction_takes_over_the_departed_end(periods, winner):
    assert track(rolled(*periods, **THIRD)).winner == winner


@pytest.mark.parametrize("again", [False, True])
def test_it_splits_once_or_repeatedly(again):
    assert rolled(7, (2, 11), 7, **THIRD, split_again=again)["trackers.plan.split"] == again


def test_a_split_period_has_two_rolls():
    table = rolled(7, (8, 6), **THIRD)
    assert (table["trackers.plan.rolls"], table["trackers.plan.periods"]) == (3, 2)


def test_the_story_of_a_split():
    assert rolled(7, (2, 11), **THIRD, name="The coup").story()[1:] == [
        "The coup holds at 7 of 12.",
        "A third faction steps in: The coup splits into 6 and 8.",
        "The coup (upper) falls to 7 of 12.",
        "The coup (lower) rises to 7 of 12.",
        "The coup goes on from 7 without the third faction.",
    ]


@pytest.mark.parametrize("settings", [{"start": 1}, {"start": 6}, {"win_at": 7}, {"lose_at": 3}])
def test_it_must_start_between_its_ends(settings):
    with pytest.raises(InvalidScenario, match="must be"):
        plan(**settings)


@given(st.integers(0, 999), st.integers(6, 12), st.integers(1, 3), st.booleans())
def test_an_unresolved_tracker_lies_in_order_between_its_ends(seed, sides, extreme, repel):
    settings = {"split_chance": 1, "split_again": True, "every": 1}
    table = Table(plan(sides=sides, extreme_step=extreme, repel=repel, **settings), seed=seed)
    for _ in range(20):
        table.play_days()
        now = track(table)
        assert now.winner or 1 < now.position < sides
        assert now.winner or now.lower is None or 1 < now.lower < now.position
