import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forklore.events.codec import from_plain, to_plain
from forklore.sim.engine.core.clock import ActionSkipped
from forklore.sim.engine.kit import ForkloreError, Refused
from forklore.sim.systems.games.runehack import runehack
from forklore.sim.systems.games.runehack.events import ActivitySpent, Guessed
from forklore.sim.systems.games.runehack.sheets import ATTRIBUTES, components
from forklore.sim.systems.games.runehack.state import State
from support.rules import Table, only

CORE_ONLY = "freerunning.on = false\nhacking.on = false\n"


def ana(sheet="", rules="", more=""):
    return Table(f"[runehack]\n{rules}\n[characters.ana]\nrunehack = {{ {sheet} }}\n{more}")


def read(table, *names):
    return [table[f"characters.ana.runehack.{name}"] for name in names]


def test_a_hunch_buys_a_true_answer_and_they_come_back_each_day():
    table = ana("hunch = 2", more="[counters.traps]\nstart = 3")
    events = table.do("hunch", actor="ana", guess="counters.traps > 2", text="It is trapped")
    events += table.do("hunch", actor="ana", guess=False)
    assert [guess.true for guess in only(events, Guessed)] == [True, False]
    assert 'Ana has a hunch: "It is trapped". The answer is yes.' in table.story()
    with pytest.raises(Refused, match="no hunch left"):
        table.do("hunch", actor="ana", guess=1)
    table.play_days()
    assert read(table, "hunches") == [2]


@pytest.mark.parametrize(
    ("species", "rules", "shifts"),
    [
        ("human", "", 6),
        ("elf", "", 7),
        ("elf", "activities.per_day = 2\nspecies.elf_activities = 3", 5),
    ],
)
def test_a_day_has_six_activities_and_an_elf_a_seventh(species, rules, shifts):
    table = ana(
        f'species = "{species}"',
        rules + '\nactivities.work = [{ action = "change", counter = "pay", by = 1 }]',
        """
        [counters.pay]
        [[schedule]]
        action = "repeat"
        times = 8
        do = [{ action = "activity", actor = "ana", kind = "work" }]
        """,
    )
    events = table.play_days(2)
    assert table["counters.pay"] == len(only(events, ActivitySpent)) == 2 * shifts
    assert only(events, ActionSkipped)[0].reason == "Ana has no activity left today"


def test_a_mission_fails_when_no_activity_is_left_for_it():
    play = '{ action = "activity", actor = "ana", kind = "mission" }'
    more = f"[trackers.plan]\n[missions]\nplay = [{play}]"
    for per_day, position in (1, 4), (0, 2):
        table = ana(rules=f"activities.per_day = {per_day}", more=more)
        table.do("mission")
        assert table["trackers.plan.position"] == position


@pytest.mark.parametrize(("rules", "days"), [("", 7), ("species.goblin_days = 2", 2)])
def test_a_week_of_a_diet_replaces_a_goblins_trait(rules, days):
    table = ana('species = "goblin", diet = "gecko"', rules)
    table.do("eat", actor="ana", diet="owl")
    table.play_days(days - 1)
    assert read(table, "climbing", "darkvision") == [True, False]
    table.play_days()
    assert read(table, "climbing", "darkvision") == [False, True]


def test_changing_diet_starts_the_week_again():
    table = ana('species = "goblin"')
    table.do("eat", actor="ana", diet="owl")
    table.play_days(6)
    table.do("eat", actor="ana", diet="mole")
    table.play_days(6)
    assert read(table, "darkvision", "tremorsense") == [False, False]
    with pytest.raises(Refused, match="on that diet already"):
        table.do("eat", actor="ana", diet="mole")


def test_only_a_goblin_gains_by_diet():
    table = ana('species = "orc", diet = "owl"')
    assert read(table, "darkvision") == [False]
    with pytest.raises(Refused, match="only a goblin"):
        table.do("eat", actor="ana", diet="eel")


def test_a_scenario_adds_to_the_house_lists_and_alters_them():
    rules = "diets.bat.grants = ['flight']\ndiets.owl.acts = 1"
    assert read(ana('species = "goblin", diet = "bat"', rules), "flight") == [True]
    assert read(ana('species = "goblin", diet = "owl"', rules), "darkvision", "acts") == [True, 4]
    with pytest.raises(ForkloreError, match="expected a table"):
        ana(rules="diets = 3")


@pytest.mark.parametrize(("rules", "days"), [("", 3), ("species.runebot_days = 1", 1)])
def test_a_runebot_outlives_its_body(rules, days):
    table = ana('species = "runebot"', rules, "[characters.bo]")
    table.do("lose-body", actor="ana")
    table.do("lose-body", actor="bo")
    table.play_days(days - 1)
    assert (table["sides.players.alive"], table["sides.players.standing"]) == (1, 0)
    table.play_days()
    assert table["characters.ana.standing"]


def test_a_runebot_gains_components_with_level():
    table = ana('species = "runebot", components = ["rotors", "overclock"]')
    assert read(table, "flight", "acts") == [True, 3]
    table.do("level-up", actor="ana")
    assert read(table, "acts") == [3]
    table.do("level-up", actor="ana", by=3)
    assert read(table, "acts", "darkvision", "climbing") == [4, True, False]
    assert "Ana is fitted with the overclock and night lens." in table.story()


def test_the_pace_of_components_is_a_setting():
    table = ana('species = "runebot"', "species = { runebot_components = 0, runebot_levels = 1 }")
    table.do("level-up", actor="ana", by=2)
    assert components(table.world, "ana") == ["night_lens", "grapnel"]


def test_a_level_goes_to_one_of_the_lowest_pillars():
    table = ana('focus = "hacking", trains = "hunch", might = 2')
    table.do("level-up", actor="ana")
    assert read(table, "core", "freerunning", "hacking") == [0, 0, 1]
    table.do("level-up", actor="ana")
    assert read(table, "core", "freerunning", "hacking", "hunch", "might") == [1, 0, 1, 1, 2]


def test_a_higher_pillar_cannot_be_chosen():
    with pytest.raises(ForkloreError, match="hacking"):
        ana("hacking = 1").do("level-up", actor="ana", choices={"runehack.pillar": "hacking"})


def test_a_pillar_that_is_switched_off_takes_no_levels():
    table = ana(rules="hacking.on = false")
    table.do("level-up", actor="ana", by=4)
    assert read(table, "core", "freerunning", "hacking") == [2, 2, 0]
    with pytest.raises(Refused, match="hacking pillar is switched off"):
        table.do("hack", actor="ana", difficulty=5)


@pytest.mark.parametrize(
    ("species", "rules", "scores"),
    [
        ("human", "", [4, 4, 4, 4, 4]),
        ("orc", "", [6, 4, 4, 4, 4]),
        ("orc", "attribute_max = 2\nspecies.orc_beyond = 1", [3, 2, 2, 2, 2]),
        ("fairy", "", [0, 0, 4, 4, 4]),
    ],
)
def test_only_an_orc_takes_an_attribute_past_four_and_only_one(species, rules, scores):
    table = ana(f'species = "{species}"', CORE_ONLY + rules)
    table.do("level-up", actor="ana", by=30)
    assert read(table, *ATTRIBUTES) == scores


def test_a_recruit_has_a_career_too():
    table = ana(more="[characters.imp]\ncount = 0\nlevel = 5")
    table.do("recruit", kind="imp")
    table.do("level-up", actor="imp_1")
    assert table.story()[-1] == "Imp 1 raises core to 1, and Might to 1."


@settings(max_examples=12)
@given(st.lists(st.integers(1, 4), max_size=4), st.sampled_from(["core", "freerunning", "hacking"]))
def test_pillars_stay_within_one_of_each_other(gains, focus):
    table = ana(f'focus = "{focus}"')
    for by in gains:
        table.do("level-up", actor="ana", by=by)
    ranks = read(table, "core", "freerunning", "hacking")
    assert sum(ranks) == sum(gains)
    assert max(ranks) - min(ranks) <= 1
    state = runehack.state(table.world)
    assert from_plain(to_plain(state), State) == state


def test_a_day_of_spending_leaves_no_trace():
    table = ana("hunch = 1")
    table.do("hunch", actor="ana", guess=1)
    table.do("activity", actor="ana", kind="sleep")
    table.play_days()
    assert runehack.state(table.world) == State()
