import pytest
from hypothesis import given
from hypothesis import strategies as st

from forklore.events.codec import from_plain, to_plain
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.kit import Refused
from forklore.sim.systems.favours import held_by
from support.rules import Table, request, rules_of

DEN = """
[shells]
[monty_hall]
[knuckles]
[roulette]
players = 3

[characters.ana]
[characters.bo]
[characters.cy]

[counters.gold]
per = "character"
start = 10

[counters.kitty]
start = 10
"""
EVERYONE = ("ana", "bo", "cy")
GOLD = {"actor": "ana", "target": "bo", "stake": 3, "paid_in": "gold"}
IOUS = GOLD | {"stake": 20, "paid_in": "ious"}
WINS_AND_LOSSES = {
    "shells": ([6], [1]),
    "monty-hall": ([12], [1]),
    "knuckles": ([10, 10, 10, 7], [10, 5, 10]),
    "roulette": ([6, 1], [1]),
}


def gold(table):
    return [table[f"characters.{who}.gold"] for who in EVERYONE]


def hand(table, who):
    return [(*iou.signers, iou.face) for iou in held_by(table.world, who)]


@pytest.fixture
def market():
    return Table(DEN + "[favours]")


@pytest.mark.parametrize("game", WINS_AND_LOSSES)
def test_the_loser_pays_the_winner(game):
    table, (win, loss) = Table(DEN), WINS_AND_LOSSES[game]
    table.do(game, win, **GOLD)
    assert gold(table) == [13, 7, 10]
    table.do(game, loss, **GOLD | {"stake": "actor.gold - 8"})
    assert gold(table) == [8, 12, 10]


@pytest.mark.parametrize("game", WINS_AND_LOSSES)
def test_the_loser_writes_an_iou(market, game):
    market.do(game, WINS_AND_LOSSES[game][1], **IOUS)
    assert (hand(market, "ana"), hand(market, "bo")) == ([], [("ana", 20)])


@pytest.mark.parametrize(
    ("face", "kept", "won"),
    [(30, [], [("cy", 30)]), (5, [("cy", 5)], [("ana", 20)]), (99, [("cy", 99)], [("ana", 20)])],
)
def test_an_iou_in_hand_is_used_if_it_is_worth_about_the_stake(market, face, kept, won):
    market.do("issue-iou", actor="cy", target="ana", face=face)
    market.do("shells", [1], **IOUS)
    assert (hand(market, "ana"), hand(market, "bo")) == (kept, won)


def test_the_shot_pay_before_they_die_and_a_dead_mans_iou_is_void():
    table = Table(DEN + "[favours]", {"roulette.on_shot": [{"action": "kill"}]})
    table.do("roulette", [1], **GOLD)
    table.do("roulette", [1], **IOUS | {"actor": "cy"})
    assert (gold(table), hand(table, "bo"), table["favours.voided"]) == ([7, 13, 10], [], 1)


def test_a_push_pays_nothing():
    table = Table(DEN)
    table.do("knuckles", [9, 9, 9, 9], **GOLD)
    assert gold(table) == [10, 10, 10]


def test_the_house_pays_from_nowhere():
    table = Table(DEN)
    table.do("shells", [6], actor="ana", stake=10, paid_in="gold")
    assert gold(table) == [20, 10, 10]


@pytest.mark.parametrize("players", [{}, {"actor": "ana", "target": "bo"}])
def test_the_campaigns_counter_backs_the_player(players):
    table = Table(DEN)
    table.do("shells", [1], stake=4, paid_in="kitty", **players)
    assert table["counters.kitty"] == 6


def test_whoever_is_shot_pays_each_who_is_still_in():
    table = Table(DEN, {"roulette.bullets": 2})
    table.do("roulette", [1, 5, 1], **GOLD, among="players")
    assert gold(table) == [4, 16, 10]


def test_those_who_cannot_pay_are_not_invited():
    table = Table(DEN)
    table.do("change", counter="gold", actor="bo", to=5)
    table.do("roulette", [1], actor="ana", among="players", stake=3, paid_in="gold")
    assert gold(table) == [7, 5, 13]


def test_a_negative_minimum_is_credit():
    table = Table(DEN, {"counters.gold.min": -5})
    table.do("shells", [1], **GOLD | {"stake": 15})
    assert gold(table) == [-5, 25, 10]


def test_a_loser_robbed_in_mid_game_pays_what_is_left():
    robbery = {"action": "change", "counter": "gold", "actor": "bo", "to": 1}
    table = Table(DEN, {"roulette.bullets": 2, "roulette.on_shot": [robbery]})
    table.do("roulette", [1, 1], **GOLD, among="players")
    assert gold(table)[2] == 10 + 3 + 1


@pytest.mark.parametrize(
    ("game", "arguments", "cause"),
    [
        ("shells", GOLD | {"stake": 11}, "Ana cannot cover a loss of 11 gold"),
        ("shells", {"stake": 11, "paid_in": "kitty"}, "the campaign cannot cover"),
        ("roulette", {"stake": 6, "paid_in": "kitty"}, "cannot cover a loss of 12"),
        ("shells", {"stake": 1}, "needs 'paid_in'"),
        ("shells", {"stake": 1, "paid_in": "gold"}, "needs an actor"),
        ("knuckles", GOLD | {"target": "ana"}, "cannot play both sides"),
        ("knuckles", {"actor": "ana", "stake": 1, "paid_in": "ious"}, "only between characters"),
        ("roulette", {"actor": "ana", "stake": 1, "paid_in": "ious"}, "only between characters"),
    ],
)
def test_a_game_that_could_not_be_paid_for_is_refused(market, game, arguments, cause):
    with pytest.raises(Refused, match=cause):
        market.do(game, **arguments)


def test_the_target_must_be_able_to_pay_and_to_play():
    table = Table(DEN)
    table.do("change", counter="gold", actor="bo", to=2)
    with pytest.raises(Refused, match="Bo cannot cover"):
        table.do("shells", **GOLD)
    table.do("kill", actor="bo")
    with pytest.raises(Refused, match="Bo is dead"):
        table.do("shells", actor="ana", target="bo")


def test_ious_need_favours():
    with pytest.raises(InvalidScenario, match=r"with \[favours\]"):
        Table(DEN).do("shells", **IOUS)


def test_the_story_gives_the_terms(market):
    market.do("shells", [6], **GOLD)
    market.do("knuckles", **IOUS)
    assert {
        "Ana plays shells against Bo for 3 gold, and finds the pea (6, needing 5).",
        "Ana plays Kobold Knuckles against Bo for an IOU of 20.",
    } <= set(market.story())


@pytest.mark.parametrize("game", ["knuckles", "roulette"])
def test_a_game_under_way_survives_a_snapshot(game):
    table = Table(DEN)
    table.game.take(request(game, stake=1, paid_in="kitty"))
    kind, state = table.rules.catalogue[game].state_type, table.world.slices[game]
    assert state.playing
    assert from_plain(to_plain(state), kind) == state


def test_games_are_shown_by_name():
    table = Table(DEN)
    table.do("shells", [6])
    table.game.take(request("roulette", **GOLD))
    games = (table.rules.catalogue[name] for name in ("shells", "roulette"))
    shown = {game.name: game.shows.run(table.world) for game in games}
    assert shown["shells"] == {"games": 1, "won": 1}
    assert shown["roulette"]["playing"]["seats"] == ["ana", "bo"]
    assert shown["roulette"]["playing"]["stake"]["counter"] == "gold"


NIGHTS = rules_of(
    DEN
    + "".join(
        f'[[schedule]]\naction = "{game}"\nactor = "players"\ntarget = "players"\n'
        'stake = "1d4"\npaid_in = "gold"\n'
        for game in WINS_AND_LOSSES
    )
)


@given(st.integers(0, 999))
def test_games_between_characters_make_no_gold_and_no_debt(seed):
    table = Table(NIGHTS, seed=seed)
    table.play_days(4)
    assert sum(gold(table)) == 30
    assert min(gold(table)) >= 0
