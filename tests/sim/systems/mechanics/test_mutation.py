from fractions import Fraction

import icepool
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forklore.scenarios.files import load
from forklore.sim.engine.chance.answers import ChoiceMade, DiceRolled
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.core.actions import Refused
from forklore.sim.systems.mechanics.mutation.checks import check
from forklore.sim.systems.mechanics.mutation.events import AbilityLacked, Checked, IntensityRaised
from forklore.sim.systems.mechanics.mutation.policies import chance_of
from forklore.sim.systems.mechanics.mutation.rules import bent_d12, evade_hit
from forklore.sim.systems.mechanics.mutation.settings import PUBLISHED
from support.rules import Table, exactly, mean, only, rules_of

ANA = """
[mutation]
[characters.ana]
powers = ["pyrokinesis"]
stats = { Boldly = 2 }
[characters.bo]
"""

GIANT = {
    "mutation.powers.giant": {"helps": "Might", "hinders": "quietly", "abilities": {"reach": 4}},
    "characters.bo.stats.might": 1,
    "characters.ana.powers": ["pyrokinesis", "giant"],
}

INTENSITY = "characters.ana.pyrokinesis.intensity"
MINIMUM = "characters.ana.pyrokinesis.minimum"


def world_at(level, changes=None):
    return rules_of(ANA, {"mutation.start": level, **(changes or {})}).start


def die_at(level, stat, rule):
    world = world_at(level, {"mutation.rule": rule})
    return exactly(world, lambda step: bent_d12(step, "ana", stat, "test"))


def passes(world, stat="boldly", **arguments):
    return exactly(world, lambda step: check(step, "ana", stat, **arguments)).get(True, 0)


def raises(changes, stat="boldly", **arguments):
    """What the policy raises for a check that the schedule calls."""
    entry = {"action": "check", "actor": "ana", "stat": stat, **arguments}
    events = Table(ANA, {"schedule": [entry], **changes}).play_days()
    return [(event.power, event.intensity) for event in only(events, IntensityRaised)]


@pytest.mark.parametrize(
    ("rule", "stat", "means"),
    [
        ("table", "boldly", [7.5, 9.5, 12]),
        ("table", "carefully", [1.5, 3.5, 6.5]),
        ("reroll", "boldly", [7.340, 8.243, 8.486]),
        ("reroll", "carefully", [4.514, 4.653, 6.042]),
        ("mirrored", "boldly", [7.5, 9.5, 12]),
        ("mirrored", "carefully", [5.5, 3.5, 1]),
    ],
)
def test_mean_die_at_intensity_2_6_and_12(rule, stat, means):
    assert [round(float(mean(die_at(level, stat, rule))), 3) for level in (2, 6, 12)] == means


def oracle(rule, helped, level):
    d12 = icepool.d12
    if level == 0:
        return d12
    if rule == "reroll" and helped:
        return icepool.map(lambda a, b: max(a, b) if a <= level else a, d12, d12)
    if rule == "reroll":
        return icepool.map(lambda a, b: min(a, b) if a >= level else a, d12, d12)
    high = icepool.d(12 - level) + level if level < 12 else icepool.Die([12])
    return high if helped else icepool.d(level) if rule == "table" else 13 - high


@pytest.mark.parametrize("rule", ["table", "reroll", "mirrored"])
@pytest.mark.parametrize(("stat", "effect"), [("boldly", "helped"), ("carefully", "hindered")])
def test_the_dice_and_the_odds_that_policies_see_agree_with_icepool(rule, stat, effect):
    for level in (0, 1, 2, 8, 11, 12):
        expected = oracle(rule, effect == "helped", level)
        assert die_at(level, stat, rule) == {face: expected.probability(face) for face in expected}
        for need in range(1, 14):
            assert chance_of(need, rule, effect, level) == expected.probability(">=", need)


def test_the_die_is_plain_when_no_power_touches_it_or_the_system_is_off():
    plain = dict.fromkeys(range(1, 13), Fraction(1, 12))
    assert die_at(6, "quietly", "table") == plain
    off = rules_of("[characters.ana]").start
    assert exactly(off, lambda step: bent_d12(step, "ana", "boldly", "test")) == plain
    assert exactly(off, lambda step: evade_hit(step, "ana")) == {False: 1}


def test_the_die_is_rolled_alone_and_the_stat_added_afterwards():
    table = Table(ANA)
    events = table.do("check", [7], actor="ana", stat="BOLDLY", difficulty=8)
    table.do("raise-intensity", actor="ana")
    events += table.do("check", [6], actor="ana", stat="boldly", difficulty=8, task="leap")
    rolls = [(roll.expression, roll.total) for roll in only(events, DiceRolled)]
    assert rolls == [("d12", 7), ("d10+2", 6)]
    assert table.story()[1:] == [
        "Ana passes a Boldly check (7+2 against 8).",
        "Ana raises Pyrokinesis to Intensity 2.",
        "Ana fails to leap (Boldly 6+2 against 8, helped by Pyrokinesis 2).",
    ]


@pytest.mark.parametrize(
    ("changes", "arguments", "twelfths"),
    [
        ({}, {}, 6),
        ({"mutation.ties_pass": True}, {}, 7),
        ({"mutation.difficulty": 10}, {}, 4),
        ({}, {"difficulty": 0}, 12),
        ({}, {"modifier": -3}, 3),
    ],
)
def test_a_check_must_exceed_the_difficulty(changes, arguments, twelfths):
    assert passes(world_at(0, changes), **arguments) == Fraction(twelfths, 12)


def test_daily_peaks_of_12_6_6_leave_minimums_2_4_6():
    table, minimums = Table(ANA), []
    for peak in (12, 6, 6):
        table.do("raise-intensity", actor="ana", to=peak)
        table.play_days()
        assert table[INTENSITY] == table[MINIMUM]
        minimums.append(table[MINIMUM])
    table.play_days(3)
    assert minimums == [2, 4, 6]
    assert table["mutation.minimum"] == 6
    assert table.story()[-1] == "Ana's Pyrokinesis will never again fall below 6."


@settings(max_examples=20)
@given(st.lists(st.integers(0, 7), max_size=8), st.integers(1, 5), st.integers(0, 5))
def test_a_minimum_grows_once_for_each_day_spent_above_it(days, raise_by, growth):
    table = Table(ANA, {"mutation.raise_by": raise_by, "mutation.minimum_growth": growth})
    for times in days:
        before = table[MINIMUM]
        for _ in range(times):
            if table[INTENSITY] < 12:
                table.do("raise-intensity", actor="ana")
        assert table[INTENSITY] == min(12, before + times * raise_by)
        table.play_days()
        assert table[INTENSITY] == table[MINIMUM] == min(12, before + growth * bool(times))


def test_the_order_of_raising_leaves_no_trace_in_the_world():
    tables = [Table(ANA, GIANT), Table(ANA, GIANT)]
    for table, order in zip(tables, (1, -1), strict=True):
        for power in ["giant", "Pyrokinesis"][::order]:
            table.do("raise-intensity", actor="ana", power=power)
    assert tables[0].world == tables[1].world


@pytest.mark.parametrize(
    ("changes", "arguments", "reason"),
    [
        ({"mutation.start": 12}, {}, "goes no higher"),
        ({"mutation.max_intensity": 4}, {"to": 6}, "only to 2, 4$"),
        ({}, {"to": 5}, "only to 2, 4, 6"),
        ({}, {"actor": "bo"}, "Bo does not hold any power"),
        ({}, {"power": "omniglot"}, "Ana does not hold omniglot"),
        (GIANT, {}, "say which 'power'"),
    ],
)
def test_a_raise_is_refused(changes, arguments, reason):
    with pytest.raises(Refused, match=reason):
        Table(ANA, changes).do("raise-intensity", **{"actor": "ana", **arguments})


@pytest.mark.parametrize("power", PUBLISHED)
def test_each_ability_opens_a_challenge_at_its_rank(power):
    worlds = {at: world_at(at, {"characters.ana.powers": [power]}) for at in range(0, 13, 2)}
    for rank, ability in zip(range(2, 13, 2), PUBLISHED[power].abilities, strict=True):
        assert passes(worlds[rank - 2], "quietly", requires=ability) == 0
        assert passes(worlds[rank], "quietly", requires=ability) == Fraction(4, 12)


def test_a_challenge_that_requires_what_is_lacked_takes_no_roll():
    table = Table(ANA)
    events = table.do("check", actor="bo", stat="boldly", requires="Flight", task="cross the gap")
    assert events[1:] == [AbilityLacked("bo", "flight", "cross the gap")]
    assert table.story()[-1] == "Bo cannot cross the gap without flight."


def test_a_challenge_rewards_an_ability():
    assert passes(world_at(6), "quietly", rewards="flight") == Fraction(4, 12)
    assert passes(world_at(8), "quietly", rewards="flight") == Fraction(7, 12)
    generous = world_at(8, {"mutation.ability_bonus": 5})
    assert passes(generous, "quietly", rewards="flight") == Fraction(9, 12)


@pytest.mark.parametrize(
    ("level", "share", "missed"), [(10, "1/2", 0), (12, "1/2", 0.5), (12, 1, 1)]
)
def test_hits_miss_an_afterimage(level, share, missed):
    changes = {"characters.ana.powers": ["teleportation"], "mutation.afterimage": share}
    odds = exactly(world_at(level, changes), lambda step: evade_hit(step, "ana"))
    assert odds.get(True, 0) == missed


def test_a_power_of_ones_own_bends_any_stat():
    world = world_at(4, GIANT)
    assert mean(exactly(world, lambda step: bent_d12(step, "ana", "MIGHT", "test"))) == 8.5
    assert passes(world, "quietly", difficulty=3, requires="reach") == Fraction(1, 4)


def test_a_published_power_can_be_changed_in_part():
    world = world_at(2, {"mutation.powers.pyrokinesis.hinders": "quietly"})
    assert passes(world, "quietly") == 0
    assert passes(world, "carefully", requires="burning_fists") == Fraction(4, 12)


def test_a_recruit_has_the_powers_of_their_kind():
    table = Table(ANA, {"characters.imp": {"count": 0, "powers": ["omniglot"]}})
    table.do("recruit", kind="imp")
    table.do("raise-intensity", actor="imp_1", to=12)
    [checked] = only(table.do("check", actor="imp_1", stat="cleverly"), Checked)
    assert checked.die == 12


POOR = {"mutation.policy": "poor-odds"}


@pytest.mark.parametrize(
    ("changes", "arguments", "level"),
    [
        ({}, {"difficulty": 12}, None),
        (POOR, {"difficulty": 8}, None),
        (POOR, {"difficulty": 9}, 6),
        (POOR, {"difficulty": 14}, None),
        (POOR, {"stat": "quietly", "requires": "flight"}, 8),
        (POOR, {"stat": "quietly", "rewards": "thrown_fire"}, 4),
        (POOR | {"mutation.poor_odds": "0.6"}, {"difficulty": 8}, 4),
        (POOR | {"mutation.good_odds": "0.5"}, {"difficulty": 9}, 2),
        ({"mutation.policy": "always"}, {"difficulty": 3}, 12),
        ({"mutation.policy": "always"}, {"stat": "carefully"}, None),
        ({"characters.ana.power_policy": "always"}, {}, 12),
        (POOR | {"characters.ana.power_policy": "never"}, {"difficulty": 12}, None),
    ],
)
def test_policies(changes, arguments, level):
    assert raises(changes, **arguments) == ([("pyrokinesis", level)] if level else [])


def test_as_published_it_pays_to_raise_a_power_for_the_stat_that_it_hinders():
    marked = POOR | {"mutation.start": 2}
    assert raises(marked, "carefully") == [("pyrokinesis", 12)]
    assert raises(marked | {"mutation.rule": "mirrored"}, "carefully") == []


def test_a_required_power_is_raised_before_one_that_helps():
    raised = raises(POOR | GIANT, difficulty=9, requires="reach")
    assert raised == [("giant", 4), ("pyrokinesis", 6)]


def test_no_policy_raises_intensity_for_a_person_who_calls_a_check():
    events = Table(ANA, {"mutation.policy": "always"}).do("check", actor="ana", stat="boldly")
    assert not only(events, ChoiceMade | IntensityRaised)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (
            {"characters.ana.powers": ["pyrokinesis", "teleportation"]},
            "characters.ana.powers: pyrokinesis and teleportation clash.* boldly",
        ),
        ({"characters.ana.powers": ["omniglot", "Omniglot"]}, "there twice"),
        ({"characters.ana.powers": ["pyrokenesis"]}, "no power 'pyrokenesis'.*pyrokinesis"),
        ({"mutation.powers.giant.helps": "boldly"}, "'hinders' is missing"),
        ({"mutation.powers.pyrokinesis.helps": "boldy"}, "stat 'boldy'.*boldly"),
        ({"mutation.powers.omniglot.helps": "Quickly"}, "both help and hinder"),
        ({"mutation.powers.omniglot.abilities.song": 13}, "song: must be from 0 to 12"),
        ({"mutation.start": 6, "mutation.max_intensity": 4}, "at most max_intensity"),
        ({"mutation.stats": ["boldly"]}, "stat 'carefully'"),
        ({"schedule": [{"action": "check", "actor": "bo", "stat": "boldy"}]}, "no stat 'boldy'"),
    ],
)
def test_a_bad_scenario_is_refused_by_name(changes, cause):
    with pytest.raises(InvalidScenario, match=cause):
        rules_of(ANA, changes)


@pytest.mark.parametrize(
    ("rule", "chances"),
    [("table", ["0", "1/3", "2/3"]), ("mirrored", ["3/5", "1/3", "0"])],
)
def test_the_built_in_scenario_shows_the_fading_penalty(rule, chances):
    table = Table(load("mutation")._rules.changed({"mutation.rule": rule}))
    for actor, intensity in {"ember": 2, "flare": 6, "blaze": 12}.items():
        table.do("raise-intensity", actor=actor, to=intensity)
    for actor, chance in zip(("ember", "flare", "blaze"), chances, strict=True):
        odds = exactly(table.world, lambda step, actor=actor: check(step, actor, "carefully"))
        assert odds.get(True, 0) == Fraction(chance)
