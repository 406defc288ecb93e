from collections import Counter
from fractions import Fraction
from functools import cache, partial

import icepool
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forklore.events.codec import from_plain, to_plain
from forklore.sim.engine.core.actions import Refused
from forklore.sim.engine.play.every_way import every_way
from forklore.sim.engine.play.next_step import play_step
from forklore.sim.systems.games.d6 import conflicts
from forklore.sim.systems.games.d6.events import Clashed, ConflictEnded, Intercepted, VoiceIgnored
from forklore.sim.systems.games.d6.state import State, d6, health
from support.rules import Table, after, only, request

DUEL = "[d6]\n[characters.a]\n[characters.b]"
GANG = """
[d6]
max_rounds = 1
[characters.hero]
side = "heroes"
count = 1
health = 20
[characters.thug]
side = "thugs"
count = 3
"""


def duel(answers, changes=None, action="fight", **arguments):
    at = Table(DUEL, changes)
    at.do(action, side="a", against="b", answers=answers, **arguments)
    return at


def healths(at):
    return at["characters.a.health"], at["characters.b.health"]


def gang(answers, changes=None, action="fight", choices=None):
    at = Table(GANG, changes)
    return at.do(action, side="heroes", against="thugs", answers=answers, choices=choices)


def clashes(events):
    return [(c.actor, c.target, c.total, c.against, c.damage) for c in only(events, Clashed)]


def solve_duel(lead):
    """The chance of winning and the mean rounds, from every way that each round can go."""
    at = Table(DUEL, {"characters.a.interact": 3 + lead})
    at.game.take(request("fight", side="a", against="b"))
    worlds = {(5, 5): at.world}

    @cache
    def onward(standing):
        if 0 in standing:
            return Fraction(standing[1] == 0), 0
        odds = Counter()
        for step, _, chance in every_way(worlds[standing], play_step):
            reached = health(step, "a"), health(step, "b")
            worlds.setdefault(reached, step.world)
            odds[reached] += chance
        moves = 1 - odds.pop(standing)
        wins, rounds = (sum(p * onward(to)[at] for to, p in odds.items()) for at in (0, 1))
        return wins / moves, (1 + rounds) / moves

    return onward((5, 5))


@pytest.mark.parametrize(
    ("lead", "wins", "rounds"), [(0, "0.5", "3.834"), (1, "0.8259", "3.487"), (2, "0.971", "2.786")]
)
def test_the_exact_odds_of_a_duel(lead, wins, rounds):
    won, lasted = solve_duel(lead)
    assert (round(won, 4), round(lasted, 3)) == (Fraction(wins), Fraction(rounds))

    def one_round(a, b, margin):
        return (a, b) if 0 in (a, b) else (max(0, a + min(0, margin)), max(0, b - max(0, margin)))

    ends = icepool.Die([(5, 5)]).map(
        lambda state, margin: one_round(*state, margin),
        icepool.d6 - icepool.d6 + lead,
        star=False,
        repeat="inf",
    )
    assert won == ends.marginals[1].probability(0)


def test_the_loser_of_a_round_loses_the_difference_and_a_tie_costs_nothing():
    at = duel([2, 4, 3, 3, 6, 3, 6, 1])
    assert (healths(at), at["fight.won"], at["fight.rounds"]) == ((3, 0), True, 4)
    assert at.story()[1:] == [
        "A fight: A against B.",
        "Round 1: B beats A, 7 to 5; A is down to 3.",
        "Round 2: A and B tie on 6.",
        "Round 3: A beats B, 9 to 6; B is down to 2.",
        "Round 4: A beats B, 9 to 4; B is down to 0.",
        "B is out of action until day 2.",
        "A wins the fight after 4 rounds.",
    ]


def test_an_argument_uses_communicate_and_leaves_no_wounds():
    at = duel([1, 3], {"characters.b.communicate": 6, "characters.a.interact": 6}, "argue")
    assert (at["fight.lost"], healths(at), at["characters.a.standing"]) == (True, (5, 5), True)
    assert "A gives in." in at.story()


def test_in_one_roll_a_tie_is_rerolled_or_is_a_standstill():
    at = duel([2, 2, 3, 2], one_roll=True)
    assert (at["fight.won"], at["fight.rounds"], healths(at)) == (True, 2, (5, 5))
    world = Table(DUEL, {"d6.one_roll": True, "d6.tie": "standstill"}).world
    results = Counter()
    for ended, chance in after(world, "fight", actor="a", target="b").items():
        results[d6.state(ended).result] += chance
    assert results == {"won": Fraction(5, 12), "lost": Fraction(5, 12), "undecided": Fraction(1, 6)}


def test_in_one_roll_the_best_of_each_side_stands_for_it():
    assert clashes(gang([4, 1, 5, 2], {"d6.one_roll": True})) == [("hero_1", "thug_2", 7, 8, 0)]


@pytest.mark.parametrize(
    ("die", "changes", "left"),
    [
        (6, {}, 5),
        (6, {"d6.six_reaches": True}, 2),
        (5, {"d6.six_reaches": True}, 5),
        (5, {"characters.a.ranged": True}, 3),
    ],
)
def test_a_melee_winner_cannot_hurt_a_ranged_foe(die, changes, left):
    at = duel([die, 3], {"characters.b.ranged": True, "d6.max_rounds": 1, **changes})
    assert healths(at) == (5, left)


def test_range_is_no_help_in_an_argument():
    assert duel([6, 1], {"characters.b.ranged": True}, "argue")["fight.rounds"] == 1


def test_modifiers_count_in_a_conflict_and_are_used_up():
    changes = {
        "d6.modifiers.tonic": {"bonus": 2, "uses": 1},
        "d6.environments.pit.effects.dominant": 1,
        "characters.a": {"carries": ["tonic"], "temperament": "dominant"},
        "d6.max_rounds": 2,
    }
    assert healths(duel([3, 3, 3, 3], changes, environment="pit")) == (5, 1)


def test_a_fight_that_nobody_can_win_reports_its_cap():
    changes = {"characters.a.interact": 6, "characters.b": {"interact": 0, "ranged": True}}
    at = duel([], {**changes, "d6.max_rounds": 7})
    assert (at["fight.rounds"], at["fight.won"], at["fight.lost"]) == (7, False, False)
    assert at.world.clock.capped


def test_the_target_of_several_rolls_against_the_highest_and_meets_the_rest_with_zero():
    assert clashes(gang([6, 1, 4, 2])) == [
        ("thug_2", "hero_1", 7, 9, 2),
        ("thug_3", "hero_1", 5, 3, 2),
        ("thug_1", "hero_1", 4, 3, 1),
    ]


def test_a_roll_of_zero_never_hurts_an_attacker():
    events = gang([1, 6, 1, 1], {"characters.hero.interact": 6})
    assert [damage for *_, damage in clashes(events)] == [2, 0, 0]


def test_the_story_calls_it_a_tie_only_when_both_rolled():
    at = Table(GANG, {"characters.thug.interact": 2})
    at.do("fight", side="heroes", against="thugs", answers=[3, 4, 2, 1])
    assert at.story()[2:5] == [
        "Round 1: Thug 1 and Hero 1 tie on 6.",
        "Thug 2 catches Hero 1 off guard, 4 to 3; Hero 1 is down to 19.",
        "Hero 1 shrugs off Thug 3, 3 to 3.",
    ]


def test_a_target_may_be_allowed_to_roll_against_two():
    events = gang([6, 1, 4, 2], {"characters.hero.opposes": 2})
    assert [against for *_, against, _ in clashes(events)] == [9, 9, 3]


def test_extra_voices_in_an_argument_may_be_ignored():
    events = gang([6, 1, 4, 2], action="argue")
    assert (len(clashes(events)), len(only(events, VoiceIgnored))) == (1, 2)
    assert len(clashes(gang([6, 1, 4, 2], {"d6.ignore_extra_voices": False}, "argue"))) == 3


@pytest.mark.parametrize(
    ("behaviour", "changes", "first_hit"),
    [(2, {}, "page"), (3, {}, "hero_1"), (3, {"d6.intercept_from": 4}, "page")],
)
def test_a_side_goes_for_the_weakest_whom_allies_may_shield(behaviour, changes, first_hit):
    page = {"characters.page": {"side": "heroes", "health": 9}}
    events = gang([3] * 5, {**page, "characters.hero.behaviour": behaviour, **changes})
    assert [target for _, target, *_ in clashes(events)][:3] == [first_hit, "page", "page"]
    assert len(only(events, Intercepted)) == (first_hit == "hero_1")


def test_an_ally_may_choose_not_to_intercept():
    page = {"characters.page": {"side": "heroes", "health": 9}}
    events = gang([3] * 5, page, choices={"d6.intercept": "no"})
    assert [target for _, target, *_ in clashes(events)][:3] == ["page"] * 3


def test_equal_sides_fare_alike_whoever_starts_it():
    pair = {"count": 2, "behaviour": 0, "health": 2}
    changes = {"characters.hero": {"side": "heroes", **pair}}
    at = Table(GANG, changes | {"characters.thug": {"side": "thugs", **pair}})
    at.game.take(request("fight", side="heroes", against="thugs"))
    odds = Counter()
    for step, _, chance in every_way(at.world, partial(conflicts.play_round, one_roll=False)):
        odds[tuple(health(step, f"{k}_{n}") for k in ("hero", "thug") for n in (1, 2))] += chance
    assert odds == {left[2:] + left[:2]: chance for left, chance in odds.items()}


@pytest.mark.parametrize(
    ("heal", "at_once", "next_day"), [("after-fight", 5, 5), ("daily", 3, 5), ("never", 3, 3)]
)
def test_wounds_heal_as_the_scenario_says_and_the_beaten_come_back_whole(heal, at_once, next_day):
    at = duel([2, 4, 6, 1], {"d6.heal": heal})
    assert healths(at) == (at_once, 0)
    at.play_days()
    assert healths(at) == (next_day, 5)


def test_healing_restores_no_more_than_was_lost():
    at = duel([1, 4, 6, 1])
    at.do("heal", actor="a", by=1)
    assert healths(at) == (3, 0)
    at.do("heal", actor="a", by=9)
    assert healths(at) == (5, 0)
    for actor, cause in (("a", "not hurt"), ("b", "out of action")):
        with pytest.raises(Refused, match=cause):
            duel([6, 1]).do("heal", actor=actor)


def test_the_beaten_may_stay_out_longer_or_die():
    at = duel([6, 1], {"d6.out_days": 2})
    at.play_days()
    assert not at["characters.b.standing"]
    at = duel([6, 1], {"d6.defeat": "dead"})
    assert (at["characters.b.alive"], healths(at)) == (False, (5, 0))
    at.do("fight", side="a", against="b")
    assert at.story()[-1] == "A wins the fight unopposed."


def test_a_conflict_needs_two_separate_sides_and_no_other_under_way():
    with pytest.raises(Refused, match="A cannot be on both sides"):
        Table(DUEL).do("fight", side="a", against="players")
    with pytest.raises(Refused, match="nobody from 'b'"):
        duel([6, 1]).do("fight", side="b", against="a")
    at = Table(DUEL)
    at.game.take(request("fight", side="a", against="b"))
    with pytest.raises(Refused, match="under way"):
        at.do("argue", side="b", against="a")


SHEETS = st.fixed_dictionaries(
    {
        "count": st.integers(1, 4),
        "interact": st.integers(0, 6),
        "behaviour": st.integers(0, 6),
        "ranged": st.booleans(),
        "opposes": st.integers(1, 2),
    }
)


@given(SHEETS, SHEETS, st.sampled_from(["fight", "argue"]), st.integers(0, 99))
def test_every_conflict_has_a_winner_or_reports_its_cap(heroes, thugs, action, seed):
    changes = {
        "characters.hero": {"side": "heroes", **heroes},
        "characters.thug": {"side": "thugs", **thugs},
        "d6.max_rounds": 8,
    }
    at = Table(GANG, changes, seed)
    at.events += at.game.take(request(action, side="heroes", against="thugs")).events
    while at.world.clock.under_way:
        at.events += at.game.advance().events
        state = d6.state(at.world)
        assert from_plain(to_plain(state), State) == state
    [ended] = only(at.events, ConflictEnded)
    assert (ended.result == "undecided") == at.world.clock.capped
    assert (ended.result == "lost") == (ended.survivors == 0)
    assert ("standstill" in at.story()[-1]) == at.world.clock.capped
