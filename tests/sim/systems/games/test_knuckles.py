from functools import cache

import icepool
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forklore.sim.engine.kit import Refused
from forklore.sim.systems.games.knuckles import KnucklesEnded, KnuckleThrown, knuckles
from support.rules import Table, after, only, request, rules_of

DEN = "[knuckles]\n[characters.ana]\nknuckles_stand_on = 12\n[characters.bo]"


def den(**settings):
    return rules_of(DEN, {f"knuckles.{key}": value for key, value in settings.items()})


@cache
def odds(sides, goal, stands):
    rules = den(sides=sides, goal=goal, stand_on=stands, dealer_stands_on=stands)
    endings = after(rules.start, "knuckles").items()
    return {
        field: sum(getattr(knuckles.state(world), field) * chance for world, chance in endings)
        for field in ("bust", "won", "pushed")
    }


@pytest.mark.calibration
def test_the_odds_of_standing_on_17():
    percents = {field: round(float(chance) * 100, 3) for field, chance in odds(12, 21, 17).items()}
    assert percents == {"bust": 27.063, "won": 40.976, "pushed": 10.725}


def test_the_game_is_by_default_that_one():
    rule = knuckles.settings(den())
    assert (rule.sides, rule.goal, rule.stand_on, rule.dealer_stands_on) == (12, 21, 17, 17)


@pytest.mark.parametrize(
    ("sides", "goal", "stands"),
    [(4, 13, 12), pytest.param(12, 21, 17, marks=pytest.mark.calibration)],
)
def test_icepool_agrees(sides, goal, stands):
    def best(low, has_ace):
        return low + 10 if has_ace and low + 10 <= goal else low

    def throw(low, has_ace, face):
        if best(low, has_ace) >= stands:
            return low, has_ace
        return low + min(face, 10), has_ace or face == 1

    hand, die = icepool.Die([(0, False)]), icepool.d(sides)
    for _ in range(stands):
        hand = icepool.map(lambda held, face: throw(*held, face), hand, die, star=False)
    total = hand.map(best, star=True)
    won = icepool.map(lambda own, dealt: own <= goal and not own <= dealt <= goal, total, total)
    pushed = icepool.map(lambda own, dealt: own == dealt <= goal, total, total)
    assert odds(sides, goal, stands) == {
        "bust": total.probability(">", goal),
        "won": won.probability(True),
        "pushed": pushed.probability(True),
    }


@pytest.mark.parametrize(
    ("settings", "faces", "totals", "result"),
    [
        ({}, [11, 12, 10, 9], [10, 20, 10, 19], "won"),
        ({}, [10, 7, 10, 8], [10, 17, 10, 18], "beaten"),
        ({}, [10, 6, 6], [10, 16, 22], "bust"),
        ({}, [10, 7, 10, 6, 6], [10, 17, 10, 16, 22], "won"),
        ({}, [1, 1, 10, 5, 1, 6], [11, 12, 12, 17, 11, 17], "pushed"),
        ({}, [1, 10, 7, 7, 7], [11, 21, 7, 14, 21], "pushed"),
        ({"ties": "dealer"}, [9, 9, 9, 9], [9, 18, 9, 18], "beaten"),
        ({"ties": "player"}, [9, 9, 9, 9], [9, 18, 9, 18], "won"),
        ({"dealer_hits_soft": True}, [10, 7, 1, 6, 2], [10, 17, 11, 17, 19], "beaten"),
        ({"dealer_hits_soft": True}, [10, 7, 10, 7], [10, 17, 10, 17], "pushed"),
        ({"dealer_stands_on": 4}, [10, 7, 5, 5], [10, 17, 5, 10], "won"),
        ({"stand_on": 2}, [2, 2, 10, 7], [2, 4, 10, 17], "beaten"),
        ({"stand_on": 2, "opening_dice": 1}, [2, 10, 7], [2, 10, 17], "beaten"),
        ({"stand_on": 30}, [10, 10, 1, 10, 7], [10, 20, 21, 10, 17], "won"),
        ({"opening_dice": 3}, [10, 10, 10], [10, 20, 30], "bust"),
        ({"goal": 18}, [10, 9], [10, 19], "bust"),
        ({"counts_at_most": 12}, [11, 12], [11, 23], "bust"),
        ({"sides": 20}, [20, 6, 15], [10, 16, 26], "bust"),
        ({"ace": 1}, [1, 10, 5, 6], [1, 11, 16, 22], "bust"),
    ],
)
def test_a_hand(settings, faces, totals, result):
    events = Table(den(**settings)).do("knuckles", faces)
    assert [throw.total for throw in only(events, KnuckleThrown)] == totals
    assert only(events, KnucklesEnded) == [KnucklesEnded(None, result)]


def test_a_person_may_overrule_the_policy():
    table = Table(den())
    table.do("knuckles", [10, 10, 2], {"knuckles.call": "hit"})
    assert table["knuckles.bust"] == 1


def test_a_push_is_neither_success_nor_failure():
    table, retire = Table(den()), [{"action": "retire"}]
    table.do("knuckles", [9, 9, 9, 9], actor="bo", on_success=retire, on_failure=retire)
    assert table["characters.bo.standing"]


def test_one_game_is_played_at_a_time():
    table = Table(den())
    table.game.take(request("knuckles"))
    with pytest.raises(Refused, match="under way"):
        table.do("knuckles")


def test_the_story_of_a_cautious_player():
    table = Table(den())
    table.do("knuckles", [1, 2, 12, 6, 8], actor="ana", target="bo")
    assert table.story()[1:] == [
        "Ana plays Kobold Knuckles against Bo.",
        "Ana throws 1, and has a soft 11.",
        "Ana throws 2, and has a soft 13.",
        "Ana stands on 13.",
        "Bo throws 12, and has 10.",
        "Bo throws 6, and has 16.",
        "Bo throws 8, and has 24.",
        "Ana wins: Bo is bust.",
    ]


@given(st.integers(0, 999), st.integers(2, 40), st.integers(0, 40), st.integers(1, 15))
def test_every_game_ends_in_one_result(seed, goal, stand_on, ace):
    table = Table(den(goal=goal, stand_on=stand_on, dealer_stands_on=stand_on, ace=ace), seed=seed)
    for _ in range(3):
        table.do("knuckles")
    assert sum(table[f"knuckles.{result}"] for result in ("won", "pushed", "lost")) == 3
    assert table["knuckles.games"] == 3
