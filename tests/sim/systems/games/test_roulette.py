from fractions import Fraction
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forklore.sim.engine.chance.answers import DiceRolled
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.core.clock import ActionSkipped
from forklore.sim.engine.kit import Refused
from forklore.sim.systems.games.roulette import RouletteBegan, TriggerPulled, roulette
from support.rules import Table, after, only, rules_of

DEN = "[roulette]\n[characters.ana]\n[characters.bo]\n[characters.thug]\ncount = 3\nside = 'mob'"


def den(**settings):
    return rules_of(DEN, {f"roulette.{key}": value for key, value in settings.items()})


def expected(field, **settings):
    endings = after(den(**settings).start, "roulette").items()
    return sum(getattr(roulette.state(world), field) * chance for world, chance in endings)


def seats(events):
    return only(events, RouletteBegan)[0].seats


@pytest.mark.parametrize(
    ("chambers", "bullets", "players"), [(6, 1, 2), (6, 2, 6), (8, 3, 3), (6, 6, 2), (1, 1, 1)]
)
def test_the_mean_turn_of_the_first_shot(chambers, bullets, players):
    turn = expected("first_shot_turn", chambers=chambers, bullets=bullets, players=players)
    assert turn == Fraction(chambers + 1, bullets + 1)


@pytest.mark.parametrize("seat", [1, 2, 3, 4])
def test_with_four_players_the_first_two_seats_face_twice_the_risk(seat):
    assert 1 - expected("survived", players=4, seat=seat) == Fraction(2 if seat < 3 else 1, 6)


def test_the_dice_match_a_real_revolver():
    """The first seat loses if the first loaded chamber is the first, third or fifth."""
    loadings = sum(6 - first for first in (1, 3, 5))
    assert 1 - expected("survived", bullets=2) == Fraction(loadings, comb(6, 2))


def test_strangers_merge_so_a_full_table_has_few_endings():
    assert len(after(den(chambers=12, bullets=6, players=12).start, "roulette")) <= 2 * 7


def test_chambers_fall_every_turn_and_bullets_after_every_shot():
    events = Table(den(bullets=2, players=3)).do("roulette", [3, 2, 2, 1])
    assert [roll.expression for roll in only(events, DiceRolled)] == ["d6", "d5", "d4", "d3"]
    assert [pull.shot for pull in only(events, TriggerPulled)] == [False, True, False, True]


@pytest.mark.parametrize(
    ("settings", "shots"),
    [({"players": 6}, 4), ({"players": 3}, 2), ({"players": 6, "ends_at_first_shot": True}, 1)],
)
def test_it_ends_with_no_bullet_or_one_player_left(settings, shots):
    assert expected("shots", bullets=4, **settings) == shots


def test_whoever_is_shot_is_out_and_takes_what_follows():
    table = Table(den(bullets=2, players=3, on_shot=[{"action": "kill"}]))
    events = table.do("roulette", [6, 1, 4, 3, 1], actor="thug_1", among="mob")
    order = [pull.actor for pull in only(events, TriggerPulled)]
    assert order == ["thug_1", "thug_2", "thug_3", "thug_1", "thug_3"]
    assert (table["sides.mob.alive"], table["roulette.survived"]) == (1, 1)


def test_the_outcome_is_the_players_fate():
    table = Table(den())
    table.do("roulette", [1], actor="ana", on_failure=[{"action": "retire"}])
    table.do("roulette", [2, 1], actor="bo", on_failure=[{"action": "retire"}])
    assert (table["characters.ana.standing"], table["characters.bo.standing"]) == (False, True)
    assert (table["roulette.games"], table["roulette.first_shot_turn"]) == (2, 2)


def test_the_target_sits_first_and_lots_fill_the_rest():
    table = Table(den(players=3, seat=2))
    choices = {"roulette.rival": "thug_3"}
    events = table.do("roulette", choices=choices, actor="ana", target="bo", among="mob")
    assert seats(events) == ("bo", "ana", "thug_3")


def test_no_stranger_joins_a_game_among_characters():
    events = Table(den(players=6, seat=6)).do("roulette", actor="ana", target="bo")
    assert seats(events) == ("bo", "ana")


@pytest.mark.parametrize(
    ("players", "among", "cause"), [(2, "ana", "nobody else"), (1, "mob", "no seat")]
)
def test_a_game_in_company_needs_company(players, among, cause):
    with pytest.raises(Refused, match=cause):
        Table(den(players=players)).do("roulette", actor="ana", among=among)


def test_one_game_is_played_at_a_time():
    events = Table(den(on_shot=[{"action": "roulette"}])).do("roulette", [1], actor="ana")
    assert "under way" in only(events, ActionSkipped)[0].reason


@pytest.mark.parametrize("settings", [{"bullets": 7}, {"bullets": 0}, {"seat": 3}])
def test_an_impossible_table_is_refused(settings):
    with pytest.raises(InvalidScenario, match=next(iter(settings))):
        den(**settings)


def test_the_story_counts_the_turns():
    table = Table(den())
    table.do("roulette", [4, 1])
    assert table.story()[1:] == [
        "The player plays roulette with 1 stranger: 1 bullet in 6 chambers.",
        "Turn 1: the player rolls 4 on a d6. Click.",
        "Turn 2: a stranger rolls 1 on a d5. Bang.",
        "The game is over, and the player walks away.",
    ]


@given(st.integers(0, 999), st.integers(1, 8), st.integers(0, 8), st.integers(1, 8))
def test_every_game_ends_within_its_chambers(seed, bullets, empty, players):
    table = Table(den(chambers=bullets + empty, bullets=bullets, players=players), seed=seed)
    assert len(only(table.do("roulette"), TriggerPulled)) <= bullets + empty
    assert table["roulette.shots"] == min(bullets, max(1, players - 1))
