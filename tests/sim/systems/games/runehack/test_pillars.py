from fractions import Fraction
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.kit import Refused
from forklore.sim.systems.games.runehack import runehack
from forklore.sim.systems.games.runehack.events import AreaReached, HackEnded, RunEnded
from support.rules import Table, after, only, request, rules_of


def course(terrains, sheet="", rules="", areas=None, turns=99, passages=(), more=""):
    """Areas a0, a1 and so on in a line, with these terrains between them."""
    names = [f"a{at}" for at in range(len(terrains) + 1)]
    line = [
        {"between": list(pair), "terrain": terrain}
        for pair, terrain in zip(pairwise(names), terrains, strict=True)
    ]
    layout = {
        "start": names[0],
        "goal": names[-1],
        "turns": turns,
        "areas": {name: {} for name in names} | (areas or {}),
        "passages": [*line, *passages],
    }
    toml = f"[runehack]\n{rules}\n[characters.ana]\nrunehack = {{ {sheet} }}\n{more}"
    return rules_of(toml, {"runehack.freerunning.courses.city": layout})


def run(rules, **how):
    return Table(rules).do("freerun", actor="ana", course="city", **how)


def turns_taken(rules, **how):
    [ended] = only(run(rules, **how), RunEnded)
    return ended.turns if ended.ending == "arrived" else ended.ending


def chance(rules, tally, action, **arguments):
    ends = after(rules.start, action, actor="ana", **arguments)
    return sum(odds for world, odds in ends.items() if getattr(runehack.state(world), tally))


@pytest.mark.parametrize(
    ("sheet", "rules", "moves"),
    [
        ("", "", 3),
        ("", "acts = 5", 5),
        ('species = "runebot", small = true', "", 2),
        ('species = "runebot", small = true', "height.fewer_acts = 9", 1),
        ('species = "fairy"', "", 3),
        ('species = "fairy"', "species.fairy_dashes = 3", 4),
        ('species = "orc"', "", 4),
        ('species = "orc"', "species.orc_strides = 2", 5),
        ('species = "runebot", components = ["overclock"]', "", 4),
    ],
)
def test_moves_in_a_turn(sheet, rules, moves):
    reached = only(run(course(["open"] * 10, sheet, rules)), AreaReached)
    assert [sum(area.turn == turn for area in reached) for turn in (1, 2)] == [moves, moves]


@pytest.mark.parametrize(("species", "turns"), [("human", 3), ("orc", 2), ("fairy", 4)])
def test_strides_and_dashes_are_for_moving_only(species, turns):
    assert (
        turns_taken(course(["open"], f'species = "{species}"', areas={"a1": {"acts": 6}})) == turns
    )


def test_the_story_says_why_a_run_goes_on_after_its_goal_is_reached():
    table = Table(course(["open"], areas={"a1": {"acts": 3}}))
    table.do("freerun", actor="ana", course="city")
    assert table.story()[-2:] == [
        "Turn 1: Ana reaches the a1, with 3 acts to spend there.",
        "Ana makes it in 2 turns.",
    ]


@pytest.mark.parametrize(
    ("terrain", "sheet", "result"),
    [
        ("wall", "", 2),
        ("wall", "agility = 3", 1),
        ("wall", "agility = 2, freerunning = 1", 1),
        ("wall", 'species = "goblin", diet = "gecko"', 1),
        ("wall", 'species = "runebot", components = ["grapnel"]', 1),
        ("gap", "agility = 1", "blocked"),
        ("gap", "agility = 2", 2),
        ("gap", 'species = "fairy"', 1),
        ("gap", 'species = "runebot", components = ["rotors"]', 1),
        ("water", "", 2),
        ("water", 'species = "goblin", diet = "eel"', 1),
        ("door", "", 2),
        ("door", "might = 3", 1),
        ("door", 'species = "fairy", might = 3', "blocked"),
        ("vent", "", "blocked"),
        ("vent", 'species = "runebot", small = true', 1),
    ],
)
def test_a_passage_is_passed_passed_slowly_or_not_passed(terrain, sheet, result):
    assert turns_taken(course([terrain], sheet, "acts = 1")) == result


def test_terrains_and_slowness_are_settings():
    rules = "acts = 1\nfreerunning.slow_moves = 5\nfreerunning.terrains.mud.slowly = true"
    assert turns_taken(course(["mud", "open"], rules=rules)) == 6


@pytest.mark.parametrize(("species", "turns"), [("elf", 1), ("dwarf", 2)])
def test_the_dark_slows_those_who_cannot_see_in_it(species, turns):
    dark = {"a1": {"dark": True}}
    assert turns_taken(course(["open"], f'species = "{species}"', "acts = 1", dark)) == turns


@pytest.mark.parametrize(
    ("sheet", "rules", "odds"),
    [
        ("", "", Fraction(5, 12)),
        ("", "freerunning.ambush_acts = 1", 1),
        ('species = "dwarf"', "", 1),
        ('species = "goblin", diet = "mole"', "", 1),
    ],
)
def test_an_unnoticed_lurker_costs_acts(sheet, rules, odds):
    layout = course(["open"] * 2, sheet, rules, {"a1": {"lurker": 7}}, turns=1)
    assert chance(layout, "arrivals", "freerun", course="city") == odds


def test_a_runner_takes_their_own_shortest_way():
    def way(sheet):
        rules = course(["open"] * 3, sheet, passages=[{"between": ["a3", "a0"], "terrain": "gap"}])
        return [reached.area for reached in only(run(rules), AreaReached)]

    assert way("") == ["a1", "a2", "a3"]
    assert way("agility = 2") == ["a3"]


def test_a_one_way_passage_cannot_be_run_backwards():
    def back(one_way):
        return course(["vent"], passages=[{"between": ["a1", "a0"], "one_way": one_way}])

    assert [turns_taken(back(one_way)) for one_way in (False, True)] == [1, "blocked"]


def test_a_run_is_late_after_its_turns():
    rules = course(["open"] * 4, turns=1)
    assert (turns_taken(rules), turns_taken(rules, turns=2)) == ("late", 2)


def test_a_runner_who_falls_between_turns_stops():
    table = Table(course(["open"] * 4))
    table.game.take(request("freerun", actor="ana", course="city"))
    assert only(table.do("kill", actor="ana"), RunEnded) == [RunEnded("ana", "stopped", 1)]


def test_freerunning_can_be_switched_off():
    with pytest.raises(Refused, match="freerunning pillar is switched off"):
        run(course(["open"], rules="freerunning.on = false"))


@pytest.mark.parametrize(
    ("passage", "message"),
    [
        ({"between": ["a0", "a11"]}, "no area 'a11'"),
        ({"between": ["a0"]}, "two different areas"),
        ({"between": ["a0", "a1"], "terrain": "wal"}, "unknown terrain 'wal'.*wall"),
    ],
)
def test_a_broken_course_is_refused(passage, message):
    with pytest.raises(InvalidScenario, match=message):
        course(["open"], passages=[passage])


@settings(max_examples=15)
@given(st.lists(st.sampled_from(["open", "wall", "water"]), min_size=1, max_size=8))
def test_no_move_is_lost_between_turns(terrains):
    moves = sum(1 if terrain == "open" else 2 for terrain in terrains)
    assert turns_taken(course(terrains)) == -(-moves // 3)


def hacker(sheet="", rules=""):
    return rules_of(f"[runehack]\n{rules}\n[characters.ana]\nrunehack = {{ {sheet} }}")


P = Fraction(1, 3)
Q = 1 - P


@pytest.mark.parametrize(
    ("sheet", "rules", "difficulty", "odds"),
    [
        ("", "", 2, P**3 * (1 + 3 * Q + 6 * Q**2)),
        ("comprehension = 1, hacking = 2", "hacking.turns = 1", 5, P**3),
        ("training = 3", "hacking = { attribute = 'training', layers = 1, alarms = 1 }", 5, P),
        ('species = "orc", boost = "might"', "hacking = { layers = 4, turns = 1 }", 0, 0),
        ('species = "fairy"', "hacking.turns = 1", 0, 0),
    ],
)
def test_a_hack_is_a_check_an_act(sheet, rules, difficulty, odds):
    small = hacker(sheet, f'reliable = "d3"\nreckless = "d3"\n{rules}')
    assert chance(small, "break_ins", "hack", difficulty=difficulty) == odds


def test_a_hack_ends_at_the_third_alarm():
    events = Table(hacker()).do("hack", actor="ana", difficulty=7, layers=9, answers=[8, 2, 2, 2])
    assert only(events, HackEnded) == [HackEnded("ana", "locked out", 8)]


@pytest.mark.parametrize(("difficulty", "position"), [(0, 4), (12, 2)])
def test_a_run_and_a_hack_can_resolve_a_mission(difficulty, position):
    more = f"""
    [trackers.plan]
    [missions]
    play = [{{ action = "do", need = 2, actor = "ana", do = [
      {{ action = "freerun", course = "city" }},
      {{ action = "hack", difficulty = {difficulty}, layers = 4 }},
    ] }}]
    """
    table = Table(course(["open"] * 4, more=more))
    table.do("mission")
    assert (table["trackers.plan.position"], table["runehack.run_turns"]) == (position, 2)
