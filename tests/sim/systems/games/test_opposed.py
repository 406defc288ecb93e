from collections import Counter
from fractions import Fraction

import icepool
import pytest
from hypothesis import given
from hypothesis import strategies as st

from forklore.events.codec import from_plain, to_plain
from forklore.sim.engine.chance.answers import DiceRolled
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.core.actions import Refused
from forklore.sim.systems.games.opposed.events import Attacked, FightBegan, Moved, TurnBegan
from forklore.sim.systems.games.opposed.rules import attack
from forklore.sim.systems.games.opposed.state import State, hit_points, opposed
from support.rules import Table, after, exactly, only, request, rules_of

DUEL = """
[opposed]
first = "starter"
max_rounds = 1
distance = 1
[characters.a]
fighter = { hit_points = 100 }
[characters.b]
fighter = { hit_points = 100 }
"""


def changes(a=(), b=(), more=(), **rule):
    return {
        **{f"characters.a.fighter.{key}": value for key, value in dict(a).items()},
        **{f"characters.b.fighter.{key}": value for key, value in dict(b).items()},
        **{f"opposed.{key}": value for key, value in rule.items()},
        **dict(more),
    }


def table(*arguments, seed=1, **keywords):
    return Table(DUEL, changes(*arguments, **keywords), seed)


def blow(at, answers, **arguments):
    [event] = only(at.do("attack", actor="a", target="b", answers=answers, **arguments), Attacked)
    return event


def maneuvers(at, **arguments):
    """What each maneuver of a fight was spent on."""
    told = []
    for event in at.do("fight", side="a", against="b", **arguments):
        if isinstance(event, Moved):
            told.append(f"{event.actor} to {event.space}")
        elif isinstance(event, Attacked):
            told.append(f"{event.actor} {'strikes' if event.strike else 'attacks'}")
            told += [f"{event.target} {event.defence}s"] * (event.defence != "none")
    return ", ".join(told)


def odds_of(at, defence):
    """The chance of a hit, and its mean damage."""

    def rule(step):
        return attack(step, "a", "b", defence), 100 - hit_points(step, "b")

    odds = exactly(at.world, rule).items()
    return tuple(sum(result[at] * chance for result, chance in odds) for at in (0, 1))


@pytest.mark.parametrize(
    ("weapon", "armour", "hits", "damage"),
    [
        ("one_handed", "light", "7/16", "1.75"),
        ("two_handed", "none", "0.45", "3.30"),
        ("two_handed", "heavy", "0.75", "1"),
    ],
)
def test_the_exact_odds_of_an_attack(weapon, armour, hits, damage):
    at = table({"weapon": weapon}, {"armour": armour})
    assert odds_of(at, "dodge") == (Fraction(hits), Fraction(damage))


@pytest.mark.parametrize(
    ("weapon", "die", "protection", "defence", "against", "reduction"),
    [
        ("paired", 2 @ icepool.d4, {"armour": "medium"}, "dodge", icepool.d6, 4),
        ("one_of_a_pair", icepool.d4, {}, "none", 0, 0),
        ("ranged", icepool.d6, {"shield": True}, "block", icepool.d12, 2),
        ("one_handed", icepool.d8, {"shield": True, "armour": "light"}, "counter", icepool.d8, 4),
    ],
)
def test_the_tables_agree_with_icepool(weapon, die, protection, defence, against, reduction):
    damage = icepool.map(lambda a, b: max(0, a - reduction) * (a > b), die, against)
    expected = (die > against).probability(True), damage.mean()
    assert odds_of(table({"weapon": weapon}, protection), defence) == expected


def test_the_tables_can_be_changed_one_number_at_a_time():
    at = table(weapon_dice={"one_handed": "9"}, defence_dice={"none": "d9"}, reductions={"none": 1})
    assert odds_of(at, "dodge") == (Fraction(8, 9), Fraction(64, 9))


def test_each_roll_adds_its_own_attribute():
    stats = {"forcefully": 1, "carefully": 2, "boldly": 3, "quickly": 4, "cleverly": 5, "wit": 6}
    more = {"characters.a.stats": stats, "characters.b.stats": stats}
    at = table(b={"shield": True}, more=more)
    met = [blow(at, [1, 1], defence=defence) for defence in ("block", "dodge", "counter")]
    assert [(event.total, event.against) for event in met] == [(2, 4), (2, 5), (2, 6)]
    assert blow(table({"weapon": "ranged"}, more=more), [1], defence="none").total == 3
    assert blow(table(more=more, attributes={"melee": "wit"}), [1], defence="none").total == 7


def test_damage_is_the_total_or_the_die_alone():
    strong = {"characters.a.stats.forcefully": 3}
    assert blow(table(more=strong), [4, 6]).damage == 7
    assert blow(table(more=strong, damage="die"), [4, 6]).damage == 4


def test_a_higher_counter_hurts_the_attacker_instead_and_a_tie_hurts_nobody():
    at = table({"armour": "light"}, {"policy": "counter-puncher"})
    results = [blow(at, dice).result for dice in ([3, 7], [4, 4], [6, 5])]
    assert results == ["countered", "missed", "hit"]
    assert (at["characters.a.hit_points"], at["characters.b.hit_points"]) == (95, 94)
    assert at.story()[1] == (
        "A attacks B, 3 against a counter of 7: A takes 5 past 2 of protection, and is down to 95."
    )
    blow(at, [1, 2])
    assert at.story()[-1] == "A attacks B, 1 against a counter of 2: the counter glances off A."


@pytest.mark.parametrize(
    ("rule", "defence", "damage"),
    [("always", "dodge", 4), ("blocking", "dodge", 6), ("blocking", "block", 4)],
)
def test_reductions_stack_and_a_shield_may_count_only_in_a_block(rule, defence, damage):
    at = table(b={"shield": True, "armour": "light"}, shield_reduces=rule)
    assert blow(at, [8, 1], defence=defence).damage == damage


def test_a_fighter_takes_the_better_of_block_and_dodge():
    assert blow(table(b={"shield": True}), []).defence == "block"
    nimble = {"characters.b.stats.quickly": 2}
    assert blow(table(b={"shield": True}, more=nimble), []).defence == "dodge"
    with pytest.raises(Refused, match="nothing to block with"):
        blow(table(), [], defence="block")


def test_intensity_bends_the_shields_d12():
    more = {"mutation": {}, "characters.b.powers": ["pyrokinesis"]}
    at = table(b={"shield": True}, more=more)
    for _ in range(3):
        at.do("raise-intensity", actor="b", power="pyrokinesis")
    rolls = only(at.do("opposed.attack", actor="a", target="b", defence="block"), DiceRolled)
    assert [roll.expression for roll in rolls] == ["d8", "d6+6"]


@pytest.mark.parametrize(
    ("policy", "spent"),
    [
        ("all-out", "a attacks, a attacks, a attacks, b attacks, b attacks"),
        ("guarded", "a attacks, a attacks, b attacks, a dodges, b attacks"),
        ("counter-puncher", "a attacks, b attacks, a counters, b attacks, a counters"),
    ],
)
def test_maneuvers_left_over_buy_reactions(policy, spent):
    assert maneuvers(table({"policy": policy})) == spent


def test_a_guarded_fighter_keeps_back_what_the_scenario_says_but_always_acts():
    assert maneuvers(table(guard=5)) == "a attacks, b attacks, a dodges"


@pytest.mark.parametrize(
    ("level", "rule", "earned"),
    [(4, {}, 3), (5, {}, 4), (5, {"maneuvers": 1, "levels_per_maneuver": 2}, 3)],
)
def test_maneuvers_grow_with_level_and_do_not_carry_over(level, rule, earned):
    at = table(more={"characters.a.level": level}, max_rounds=2, **rule)
    at.do("fight", side="a", against="b", choices={"opposed.maneuver": "hold"})
    assert [t.maneuvers for t in only(at.events, TurnBegan) if t.actor == "a"] == [earned] * 2


def test_a_fighter_closes_at_its_speed_until_the_foe_is_in_range():
    rushing, still = {"policy": "all-out"}, {"speed": 0, "weapon": "one_of_a_pair"}
    assert maneuvers(table(rushing, still), distance=6).startswith("a to 6, a to 8, a attacks")
    assert maneuvers(table(rushing | {"speed": 1}, still, distance=6)) == "a to 4, a to 5, a to 6"
    long_reach = table(rushing, still, distance=4, ranges={"one_handed": 2})
    assert maneuvers(long_reach) == "a to 6, a attacks, a attacks"


def test_a_counter_needs_the_attacker_in_range():
    at = table({"policy": "counter-puncher", "speed": 0}, {"weapon": "ranged"}, distance=5)
    assert maneuvers(at) == "b attacks, a dodges, b attacks, a dodges"


def test_an_archer_who_backs_out_of_a_melee_can_be_struck_and_can_defend():
    archer = {"weapon": "ranged"}
    assert maneuvers(table({"policy": "counter-puncher"}, archer)) == (
        "a attacks, b to 10, a strikes, b dodges"
    )
    assert maneuvers(table({"policy": "guarded"}, archer)) == (
        "a attacks, a attacks, b to 10, b attacks, a dodges"
    )


def test_an_archer_with_its_back_to_the_end_of_the_line_stands_and_shoots():
    at = table({"policy": "all-out"}, {"weapon": "ranged"}, spaces=2)
    assert maneuvers(at).endswith("a attacks, b attacks, b attacks")


def test_passing_through_a_foes_range_invites_a_strike_too():
    at = table({"policy": "counter-puncher", "speed": 0}, {"speed": 6}, distance=3, maneuvers=1)
    choices = {"opposed.maneuver": "move", "opposed.space": "2"}
    assert maneuvers(at, choices=choices) == "b to 2, a strikes"


@pytest.mark.parametrize(("barred", "reacts"), [(False, True), (True, False)])
def test_counter_and_strike_may_be_kept_to_melee_weapons(barred, reacts):
    archer = {"weapon": "ranged", "policy": "counter-puncher"}
    assert ("a counters" in maneuvers(table(archer, melee_reactions=barred))) == reacts
    veteran = {"characters.a.level": 5}
    at = table(archer, more=veteran, distance=6, maneuvers=1, melee_reactions=barred)
    at.game.take(request("fight", side="a", against="b"))
    at.game.advance()
    events = at.play_days(choices={"opposed.maneuver": "move", "opposed.space": "12"})
    assert any(event.strike for event in only(events, Attacked)) == reacts


def test_sides_take_turns_alternately_and_go_for_the_weakest():
    foes = {"characters.b.side": "foes", "characters.c": {"side": "foes"}}
    at = table(more=foes, first="foe")
    events = at.do("fight", side="a", against="foes")
    assert only(events, FightBegan)[0].order == ("b", "a", "c")
    assert {event.target for event in only(events, Attacked) if event.actor == "a"} == {"c"}


def test_a_toss_makes_an_even_fight_exactly_even():
    frail = {"hit_points": 2, "weapon": "one_of_a_pair"}
    world = table(frail, frail, first="toss", maneuvers=1, max_rounds=2).world
    results = Counter()
    for ended, chance in after(world, "fight", actor="a", target="b").items():
        results[opposed.state(ended).result == "won", opposed.state(ended).result == "lost"] += (
            chance
        )
    assert results[True, False] == results[False, True] == Fraction(1, 2)


def test_heavy_armour_and_a_shield_make_a_stalemate_which_is_reported():
    walled = {"armour": "heavy", "shield": True}
    at = table(walled, walled, max_rounds=5)
    assert odds_of(at, "none") == (1, 0)
    at.do("fight", side="a", against="b")
    assert (at["opposed.stalemate"], at["opposed.rounds"], at.world.clock.capped) == (True, 5, True)
    assert at.story()[-1] == "The fight is a stalemate after 5 rounds."


@pytest.mark.parametrize(
    ("heal", "at_once", "next_day"),
    [("after-fight", 100, 100), ("daily", 97, 100), ("never", 97, 97)],
)
def test_a_fight_ends_when_a_side_is_down_and_wounds_then_heal(heal, at_once, next_day):
    at = table(b={"hit_points": 5}, heal=heal, first="foe", maneuvers=1)
    at.do("fight", side="a", against="b", answers=[3, 5])
    assert (at["opposed.won"], at["characters.b.standing"]) == (True, False)
    assert at["characters.a.hit_points"] == at_once
    at.play_days()
    assert (at["characters.a.hit_points"], at["characters.b.hit_points"]) == (next_day, 5)


def test_nothing_else_starts_during_a_fight():
    for action in ("fight", "attack"):
        at = table()
        at.game.take(request("fight", side="a", against="b"))
        with pytest.raises(Refused, match="fight"):
            at.do(action, actor="a", target="b")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (changes({"weapon": "two_handed", "shield": True}), "no hand for a shield"),
        (changes({"weapon": "paired", "shield": True}), "no hand for a shield"),
        (changes(distance=12), "distance must be below spaces"),
        (changes(weapon_dice={"ranged": "bow"}), "'bow' is not dice"),
    ],
)
def test_a_setting_against_the_rules_is_named(change, cause):
    with pytest.raises(InvalidScenario, match=cause):
        rules_of(DUEL, change)


FIGHTERS = st.fixed_dictionaries(
    {
        "weapon": st.sampled_from(["paired", "ranged", "one_handed", "two_handed"]),
        "armour": st.sampled_from(["none", "light", "heavy"]),
        "policy": st.sampled_from(["all-out", "guarded", "counter-puncher"]),
        "speed": st.integers(0, 6),
        "hit_points": st.integers(1, 15),
    }
)


@given(FIGHTERS, FIGHTERS, st.integers(1, 3), st.integers(0, 11), st.integers(0, 99))
def test_every_fight_keeps_to_the_rules_and_ends_or_reports_its_cap(a, b, foes, distance, seed):
    at = table(a, b, {"characters.b.count": foes}, seed=seed, distance=distance, max_rounds=5)
    at.events += at.game.take(request("fight", side="a", against="b")).events
    while at.world.clock.under_way:
        at.events += at.game.advance().events
        state = opposed.state(at.world)
        assert all(one.maneuvers >= 0 and 1 <= one.space <= 12 for one in state.field.values())
        assert from_plain(to_plain(state), State) == state
    assert at["opposed.stalemate"] == at.world.clock.capped == ("stalemate" in at.story()[-1])
    assert at["opposed.lost"] == (at["characters.a.hit_points"] == 0)
