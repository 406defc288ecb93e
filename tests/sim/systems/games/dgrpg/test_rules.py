"""DGRPG's attributes, tasks, Vigour and levels. Fights and classes are in test_dgrpg_fights."""

from fractions import Fraction

import icepool
import pytest

from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.core.actions import Refused
from forklore.sim.systems.games.dgrpg.events import TaskTried
from forklore.sim.systems.games.dgrpg.generation import generate
from forklore.sim.systems.games.dgrpg.rules import task
from forklore.sim.systems.games.dgrpg.settings import ATTRIBUTES
from forklore.sim.systems.games.dgrpg.state import score
from support.rules import Table, exactly, only, rules_of

BLANK = "[dgrpg]\n[characters.ana]\n"
PLAIN = BLANK + "".join(f"{name} = 10\n" for name in ATTRIBUTES)


def table(rules=PLAIN, settings=None, **sheet):
    changes = {f"dgrpg.{key}": value for key, value in (settings or {}).items()}
    return Table(rules, changes | {f"characters.ana.{key}": v for key, v in sheet.items()})


def scores(table, who="ana"):
    return [table[f"characters.{who}.{name}"] for name in ATTRIBUTES]


def tried(table, *answers, **arguments):
    events = table.do("task", answers, actor="ana", attribute="brute", **arguments)
    return only(events, TaskTried)[-1]


def passing(table, **arguments):
    return exactly(table.world, lambda step: task(step, "ana", "brute", **arguments)).get(True, 0)


def brute_odds(method):
    world = table(settings={"generation.method": method}, brute=None).world
    return exactly(world, lambda step: generate(step, "ana") or score(step, "ana", "brute"))


def odds_of(die):
    return {outcome: die.probability(outcome) for outcome in die}


def test_3d6_gives_17_or_18_once_in_54():
    odds = brute_odds("3d6")
    assert odds == odds_of(3 @ icepool.d6)
    assert odds[17] + odds[18] == Fraction(1, 54)


def test_4d6_drops_the_lowest():
    assert brute_odds("4d6") == odds_of(icepool.d6.highest(4, 3))


def test_attributes_are_rolled_in_order_at_the_start_unless_given():
    campaign = table(BLANK, gutsy=20)
    assert scores(campaign) == [0, 0, 20, 0, 0, 0]
    campaign.play_days(answers=[5, 6, 7, 8, 9])
    assert scores(campaign) == [5, 6, 20, 7, 8, 9]


@pytest.mark.parametrize(
    ("spare", "rolls"), [(4, [3, 12, 4, 9, 18, 5, 9, 10, 6, 11]), (1, [12, 9, 18, 3, 9, 10, 11])]
)
def test_ten_rolls_keep_the_best_six(spare, rolls):
    campaign = table(BLANK, {"generation": {"method": "ten-rolls", "spare_rolls": spare}})
    campaign.play_days(answers=rolls)
    assert scores(campaign) == [12, 9, 18, 9, 10, 11]


def test_arranged_scores_go_where_the_class_prizes_them():
    settings = {"generation.arrange": True, "jinx.prizes": ["clever", "stub"]}
    campaign = table(BLANK, settings, minion_class="jinx")
    campaign.play_days(answers=[18, 5, 6, 7, 8, 17])
    assert scores(campaign) == [8, 7, 6, 18, 5, 17]


@pytest.mark.parametrize(
    ("rule", "bought"),
    [
        ({}, [14, 13, 14, 9, 9, 10]),
        ({"lean": 0}, [11, 11, 11, 12, 12, 12]),
        ({"points": 108}, [18] * 6),
        ({"points": 18}, [3] * 6),
    ],
)
def test_point_buy_spends_every_point(rule, bought):
    campaign = table(BLANK, {"generation": {"method": "point-buy", **rule}}, minion_class="grunt")
    campaign.play_days()
    assert scores(campaign) == bought


def test_a_recruit_is_generated_on_joining_and_takes_one_speciality_of_each_group():
    campaign = table(BLANK + '[characters.ork]\ncount = 0\nminion_class = "grunt"')
    [made] = [e for e in campaign.do("recruit", kind="ork") if e.event_type == "dgrpg.generated"]
    first, second, third = made.specialities
    assert (made.actor, first) == ("ork_1", "intimidation")
    assert second in ("damage", "protection")
    assert third in ("discipline", "frenzy")


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        ("default", {3: -3, 4: -2, 5: -2, 6: -1, 8: -1, 9: 0, 12: 0, 13: 1, 15: 1, 17: 2, 18: 3}),
        ("flat1", {1: -9, 9: -1, 10: 0, 11: 0, 12: 1, 20: 9}),
        ("flat2", {1: -5, 7: -2, 8: -1, 9: -1, 10: 0, 11: 0, 12: 1, 13: 1, 14: 2, 20: 5}),
    ],
)
def test_flat_modifiers(scheme, expected):
    for brute, bonus in expected.items():
        campaign = table(settings={"modifiers.scheme": scheme}, brute=brute)
        assert tried(campaign, 10).total == 10 + bonus


@pytest.mark.parametrize(
    ("brute", "sides"), [(1, -10), (4, -8), (5, -6), (8, -4), (13, 4), (16, 6), (17, 8), (20, 10)]
)
def test_the_dice_scheme_adds_or_takes_a_die(brute, sides):
    die = icepool.d(abs(sides))
    expected = icepool.d20 + (die if sides > 0 else -die)
    campaign = table(settings={"modifiers.scheme": "dice"}, brute=brute)
    assert passing(campaign) == expected.probability(">", 10)


def test_raw_d20_and_3d6_pass_20_with_21_in_40():
    campaign = table(settings={"modifiers.scheme": "raw"}, brute=None)
    assert passing(campaign) == Fraction(21, 40)
    assert (icepool.d20 + 3 @ icepool.d6).probability(">", 20) == Fraction(21, 40)
    easier = table(settings={"modifiers": {"scheme": "raw", "raw_target": 4}})
    assert tried(easier, 1).over == 14


@pytest.mark.parametrize(
    ("difficulty", "feet", "per_cent"),
    [
        ("trivial", 3, 95),
        ("easy", 5, 75),
        ("standard", 10, 50),
        ("taxing", 11, 25),
        ("daunting", 20, 5),
    ],
)
def test_the_five_targets(difficulty, feet, per_cent):
    campaign, odds = table(), Fraction(per_cent, 100)
    assert passing(campaign, difficulty=difficulty) == passing(campaign, gap=feet) == odds


def test_a_scenario_adds_difficulties_to_the_standard_ones():
    campaign = table(settings={"tasks.targets.absurd": 25, "tasks.gaps.absurd": 30})
    assert [tried(campaign, 1, gap=feet).over for feet in (10, 30)] == [10, 25]


def test_no_natural_roll_is_special():
    assert passing(table(), over=20) == 0
    assert passing(table(), over=0) == 1


@pytest.mark.parametrize(
    ("settings", "brute", "modifiers", "bonus"),
    [
        ({}, 10, [1, 1, 1, 1], 3),
        ({}, 10, [1, 1, 1, 2], 4),
        ({}, 10, [4, 4, -1, -1, -1, -1], 2),
        ({}, 10, [-9], -5),
        ({}, 18, [2, 2], 5),
        ({}, 13, [1, 1, 1], 3),
        ({"modifiers.scheme": "flat2"}, 18, [4, 4], 9),
        ({"tasks.most_modifiers": 1}, 10, [2, 1], 2),
        ({"tasks.most_points": 8}, 10, [9], 8),
        ({}, 10, ["actor.level"], 1),
    ],
)
def test_three_modifiers_and_five_points_count_each_way(settings, brute, modifiers, bonus):
    assert tried(table(settings=settings, brute=brute), 10, modifiers=modifiers).total == 10 + bonus


def test_an_extra_die_counts_for_what_it_shows():
    assert tried(table(), 3, 10, modifiers=["d6"]).total == 13


def test_a_knack_helps_only_those_with_the_speciality():
    grunt = table(settings={"tasks.knack_bonus": 3}, minion_class="grunt")
    assert tried(grunt, 10, knack="intimidation").total == 13
    assert tried(grunt, 10, knack="traps").total == 10


def test_a_near_miss_is_a_success_at_a_cost():
    assert tried(table(), 10).result == "failure"
    campaign = table(settings={"tasks.near_miss": 2})
    assert passing(campaign) == Fraction(12, 20)
    assert [tried(campaign, roll).result for roll in (8, 9, 11)] == ["failure", "cost", "success"]
    assert campaign["characters.ana.vigour"] == 5
    tried(campaign, 10, cost=[{"action": "harm", "damage": 3}])
    assert campaign["characters.ana.vigour"] == 2


def test_utility_magic_rerolls_a_failure_while_the_days_spells_last():
    jinx = table(settings={"jinx.spells": 1}, minion_class="jinx", specialities=["utility"])
    assert passing(jinx) == Fraction(3, 4)
    assert tried(jinx, 2, 15).result == "success"
    assert passing(jinx) == Fraction(1, 2)
    jinx.play_days()
    jinx.do("level-up", actor="ana", by=2)
    assert jinx["characters.ana.spells_left"] == 2


def test_a_task_resolves_a_mission():
    mission = '[missions]\nplay = [{ action = "task", actor = "ana", attribute = "wily" }]\n'
    campaign = Table(f"{PLAIN}[trackers.plan]\n{mission}")
    campaign.do("mission", [11])
    assert campaign["trackers.plan.position"] == 4


@pytest.mark.parametrize(
    ("sheet", "vigour"),
    [
        ({"minion_class": "grunt"}, [10, 18]),
        ({"minion_class": "sneak"}, [8, 14]),
        ({"minion_class": "creep"}, [7, 11]),
        ({"minion_class": "jinx", "gutsy": 18}, [9, 13]),
        ({"max_vigour": 20, "gutsy": 3}, [20, 24]),
    ],
)
def test_vigour_grows_with_level_and_faster_for_fighters(sheet, vigour):
    campaign = table(**sheet)
    campaign.play_days()
    first = campaign["characters.ana.vigour"]
    campaign.do("level-up", actor="ana", by=2)
    assert [first, campaign["characters.ana.vigour"]] == vigour


def test_at_0_vigour_a_minion_is_out_and_then_recovers():
    campaign = table(settings={"vigour": {"days_out": 3, "rest": 1}})
    campaign.do("harm", actor="ana", damage=99)
    campaign.play_days(2)
    assert not campaign["characters.ana.standing"]
    campaign.play_days()
    assert (campaign["characters.ana.standing"], campaign["characters.ana.vigour"]) == (True, 3)
    campaign.do("heal", actor="ana", by=99)
    assert campaign["characters.ana.vigour"] == campaign["characters.ana.full_vigour"] == 6


def test_whoever_is_helped_up_has_1_vigour():
    campaign = table()
    campaign.do("harm", actor="ana", damage=6)
    campaign.do("recover", actor="ana")
    assert campaign["characters.ana.vigour"] == 1


@pytest.mark.parametrize(("roll", "alive"), [(12, False), (13, True)])
def test_deadly_harm_calls_for_a_gutsy_task(roll, alive):
    campaign = table(settings={"vigour.survival_target": 13}, gutsy=13)
    campaign.do("harm", [roll], actor="ana", damage=7, deadly=True)
    assert campaign["characters.ana.alive"] == alive
    assert not campaign["characters.ana.standing"]


def test_each_level_takes_more_xp_up_to_the_top():
    campaign = table(settings={"levels": {"xp_per_level": 5, "top": 4}})
    tried(campaign, 1, xp=17)
    assert campaign["characters.ana.minion_xp"] == 0
    tried(campaign, 20, xp=17)
    assert (campaign["characters.ana.level"], campaign["characters.ana.minion_xp"]) == (3, 2)
    campaign.do("gain-xp", actor="ana", xp=1000)
    assert campaign["characters.ana.level"] == 4


def test_what_the_rules_forbid_is_refused():
    with pytest.raises(Refused, match="more than 20 feet"):
        tried(table(), gap=21)
    with pytest.raises(Refused, match="only one of"):
        tried(table(), over=3, difficulty="easy")
    campaign = table()
    campaign.do("kill", actor="ana")
    with pytest.raises(Refused, match="Ana is dead"):
        campaign.do("heal", actor="ana", by=1)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"characters.ana.wields": "swrod"}, "did you mean 'sword'"),
        ({"characters.ana.wears": "hat"}, "no armour 'hat'"),
        ({"characters.ana.specialities": ["traps"]}, 'needs minion_class = "sneak"'),
        (
            {"characters.ana": {"minion_class": "sneak", "specialities": ["traps", "ambush"]}},
            "only one of 'traps' and 'ambush'",
        ),
        ({"dgrpg.combat.weapons.whip": "sharp"}, "not dice"),
        ({"dgrpg.combat.deft_caps.hat": 1}, "needs an armour"),
        ({"dgrpg.tasks.gaps.huge": 1}, "needs a difficulty"),
        ({"dgrpg.modifiers.flat1": [1]}, "needs 20 numbers"),
        (
            {"dgrpg.generation": {"method": "point-buy", "points": 20}, "characters.ana.deft": 18},
            "too few to buy",
        ),
    ],
)
def test_a_mistake_is_named(changes, cause):
    with pytest.raises(InvalidScenario, match=cause):
        rules_of(BLANK, changes)
