from fractions import Fraction

import icepool
import pytest

from forklore.sim.engine.chance.answers import DiceRolled
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.systems.games.runehack.events import Checked, Rerolled, Sensed
from forklore.sim.systems.games.runehack.rules import check, notice
from support.rules import Table, exactly, mean, only, rules_of


def ana(sheet="", rules="", more=""):
    return rules_of(f"[runehack]\n{rules}\n[characters.ana]\nrunehack = {{ {sheet} }}\n{more}")


def odds(rules, attribute, difficulty, **how):
    def rule(step):
        return check(step, "ana", attribute, difficulty, **how)

    return exactly(rules.start, rule).get(True, 0)


def totals(rules, **how):
    def rule(step):
        check(step, "ana", "training", 0, **how)
        return step.events[-1].total

    return exactly(rules.start, rule)


def test_the_dice_meet_at_difficulty_seven_and_the_d12_is_better_above():
    rules = ana()
    for difficulty in range(1, 12):
        reliable = odds(rules, "might", difficulty, style="reliable")
        reckless = odds(rules, "might", difficulty, style="reckless")
        assert reliable == (2 @ icepool.d6).probability(">", difficulty)
        assert reckless == icepool.d12.probability(">", difficulty)
        assert (reckless > reliable) == (difficulty > 7)
        assert (reckless == reliable == Fraction(5, 12)) == (difficulty == 7)
        assert odds(rules, "might", difficulty) == max(reliable, reckless)


@pytest.mark.parametrize(
    ("style", "die", "published"),
    [("reliable", 2 @ icepool.d6, 8.372), ("reckless", icepool.d12, 8.486)],
)
def test_an_edge_rolls_it_all_twice(style, die, published):
    rules = ana()
    better = mean(totals(rules, style=style, advantage=True))
    assert better == icepool.highest(die, die).mean()
    assert round(float(better), 3) == published
    assert mean(totals(rules, style=style, disadvantage=True)) == icepool.lowest(die, die).mean()


def test_edges_cancel_and_do_not_stack():
    plain, ox = ana(), ana('species = "goblin", diet = "ox"')
    once = odds(plain, "might", 7, advantage=True)
    assert odds(ox, "might", 7) == odds(ox, "might", 7, advantage=True) == once
    assert odds(ox, "might", 7, advantage=True, disadvantage=True) == Fraction(5, 12)
    assert odds(plain, "might", 7, dark=True, disadvantage=True) == Fraction(5, 12) ** 2


@pytest.mark.parametrize("attribute", ["might", "agility", "training", "comprehension", "hunch"])
def test_the_attribute_is_added(attribute):
    assert odds(ana(f"{attribute} = 3"), attribute, 10) == Fraction(5, 12)


@pytest.mark.parametrize(
    ("sheet", "attribute"),
    [
        ('species = "goblin", diet = "hare"', "agility"),
        ('species = "runebot", components = ["pistons"]', "might"),
        ('species = "runebot", components = ["coprocessor"]', "comprehension"),
    ],
)
def test_a_perk_gives_advantage_on_its_own_attribute(sheet, attribute):
    rules = ana(sheet)
    assert odds(rules, attribute, 7) == 1 - Fraction(7, 12) ** 2
    assert odds(rules, "training", 7) == Fraction(5, 12)


def test_ties_can_pass():
    assert odds(ana(rules="ties_pass = true"), "might", 8) == Fraction(5, 12)


def test_a_character_can_keep_to_one_style():
    assert odds(ana('style = "reliable"'), "might", 11) == Fraction(1, 36)
    assert odds(ana('style = "reckless"'), "might", 1) == Fraction(11, 12)


def test_the_dice_are_settings():
    rules = ana(rules='reliable = "3d4"\nreckless = "d20"')
    assert odds(rules, "might", 2) == 1
    assert odds(rules, "might", 12) == Fraction(8, 20)


@pytest.mark.parametrize("sheet", ['species = "fairy"', 'species = "runebot", small = true'])
def test_height_takes_the_place_of_might_and_agility(sheet):
    rules = ana(f"{sheet}, height = 10, might = 4, training = 1")
    assert odds(rules, "might", 99) == Fraction(1, 2) == (3 @ icepool.d6).probability("<=", 10)
    assert odds(rules, "agility", 99) == Fraction(5, 8) == (3 @ icepool.d6).probability(">=", 10)
    assert odds(rules, "training", 8) == Fraction(5, 12)


def test_a_regular_runebot_has_no_height():
    assert odds(ana('species = "runebot", might = 1'), "might", 8) == Fraction(5, 12)


def test_advantage_on_height_keeps_whichever_roll_is_better():
    rules = ana('species = "fairy"')
    assert odds(rules, "might", 0, advantage=True) == Fraction(3, 4)
    assert odds(rules, "might", 0, disadvantage=True) == Fraction(1, 4)
    assert odds(rules, "agility", 0, advantage=True) == 1 - Fraction(3, 8) ** 2


def test_the_height_roll_and_its_range_are_settings():
    rules = ana('species = "fairy", height = 2', 'height = { roll = "d20", min = 1 }')
    assert odds(rules, "might", 0) == Fraction(1, 10)


@pytest.mark.parametrize("species", ["human", "orc"])
def test_humans_and_orcs_add_one_to_an_attribute(species):
    chosen = ana(f'species = "{species}", boost = "might"')
    assert (odds(chosen, "might", 8), odds(chosen, "agility", 7)) == (Fraction(5, 12),) * 2
    table = Table(ana(f'species = "{species}", might = 4, agility = 2', "species.boost = 2"))
    assert [table[f"characters.ana.runehack.{name}"] for name in ("might", "agility")] == [4, 4]


def test_a_human_spends_a_hunch_to_reroll_and_keeps_the_new_result():
    table = Table(ana('species = "human", hunch = 1, boost = "training"'))
    events = table.do("check", actor="ana", attribute="might", difficulty=7, answers=[6, 3])
    assert only(events, Rerolled) == [Rerolled("ana", 6)]
    assert table.story()[-1] == "Ana fails Might (Reliable): 3 against 7."
    events = table.do("check", actor="ana", attribute="might", difficulty=7, answers=[6])
    assert not only(events, Rerolled)


def test_only_a_willing_human_with_some_hope_rerolls():
    sheet = 'hunch = 1, boost = "training", species = '
    assert odds(ana(sheet + '"human"'), "might", 7) == 1 - Fraction(7, 12) ** 2
    assert odds(ana(sheet + '"human", rerolls = false'), "might", 7) == Fraction(5, 12)
    assert odds(ana(sheet + '"orc"'), "might", 7) == Fraction(5, 12)
    table = Table(ana(sheet + '"human"'))
    table.do("check", actor="ana", attribute="might", difficulty=12)
    assert table["characters.ana.runehack.hunches"] == 1


def test_an_elf_sees_in_the_dark_as_does_an_owl_eater_or_a_night_lens():
    for sheet in 'species = "elf"', 'species = "goblin", diet = "owl"', 'species = "runebot"':
        assert odds(ana(sheet), "might", 7, dark=True) == Fraction(5, 12)
    assert odds(ana('species = "dwarf"'), "might", 7, dark=True) == Fraction(5, 12) ** 2


@pytest.mark.parametrize(
    ("species", "rules", "how", "sure"),
    [
        ("dwarf", "", {"areas": 1}, True),
        ("dwarf", "", {"areas": 2}, False),
        ("dwarf", "species.dwarf_range = 2", {"areas": 2}, True),
        ("dwarf", "", {"touching": False}, False),
        ("dwarf", "", {"target": "pip"}, False),
        ("elf", "", {}, False),
    ],
)
def test_a_dwarf_senses_what_touches_the_ground_nearby(species, rules, how, sure):
    start = ana(
        f'species = "{species}"', rules, '[characters.pip.runehack]\nspecies = "fairy"'
    ).start
    found = exactly(start, lambda step: notice(step, "ana", 7, **how))
    assert found[True] == (1 if sure else Fraction(5, 12))


def test_sensing_takes_no_roll():
    events = Table(ana('species = "dwarf"')).do("notice", actor="ana", difficulty=99)
    assert (only(events, Sensed), only(events, DiceRolled)) == ([Sensed("ana", None)], [])


def mutant(rules=""):
    """Pyrokinesis at Intensity 6 helps Boldly, and hinders Carefully."""
    return ana(rules=rules, more='powers = ["pyrokinesis"]\n[mutation]\nstart = 6')


def test_intensity_bends_a_reckless_roll_and_not_a_reliable_one():
    assert mean(totals(mutant(), style="reckless", stat="boldly")) == Fraction(19, 2)
    assert mean(totals(mutant(), style="reckless", stat="quietly")) == Fraction(13, 2)
    assert mean(totals(mutant(), style="reliable", stat="boldly")) == 7


def test_each_attribute_counts_as_a_stat_for_powers():
    assert mean(totals(mutant(), style="reckless")) == Fraction(7, 2)
    bold = mutant('power_stats.training = "boldly"')
    assert mean(totals(bold, style="reckless")) == Fraction(19, 2)


def test_the_pick_of_dice_allows_for_intensity():
    assert odds(mutant(), "hunch", 6) == 1
    assert odds(mutant(), "training", 10) == Fraction(1, 12)


@pytest.mark.parametrize(("roll", "position"), [(8, 4), (7, 2)])
def test_a_check_can_resolve_a_mission(roll, position):
    play = '{ action = "check", actor = "ana", attribute = "might", difficulty = 7 }'
    table = Table(ana(more=f"[trackers.plan]\n[missions]\nplay = [{play}]"))
    assert len(only(table.do("mission", answers=[roll]), Checked)) == 1
    assert table["trackers.plan.position"] == position
    assert (table["runehack.checks"], table["runehack.passes"]) == (1, roll > 7)


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("might = 5", "might: must be at most 4, not 5"),
        ('species = "orc", might = 4, boost = "might"', "not 5 with its boost"),
        ('species = "fairy", height = 18', "height: must be from 4 to 17, not 18"),
        ('species = "goblin", diet = "geko"', "no diet 'geko'.*gecko"),
    ],
)
def test_an_impossible_sheet_is_refused(sheet, message):
    with pytest.raises(InvalidScenario, match=message):
        ana(sheet)
