"""An action that is refused every time, as a death save is without `while_down`."""

from textwrap import dedent

import pytest

from forklore import sim
from forklore.events import ForkloreError
from support.campaigns import scenario

SAVES = """
schedule = '''
if 1d(numbers.sides) <= numbers.falls:
    characters.ana.put_out()
characters.ana.death_save()
'''
numbers = { sides = 1, falls = 1 }
characters.ana = {}
counters.fails = {}
actions.death-save.do = "counters.fails += 1d20 < 10"
balance.deaths = { metric = "counters.fails", max = 0.5 }
"""
FAULT = (
    "'death-save' is refused every time that it is tried: Ana is out of action. "
    "An action with `while_down = true` can be done by someone who is out of action"
)
MENDED = {"actions.death-save.while_down": True}
WAYS = [{}, {"exact": False, "engine": "compiled"}, {"exact": False, "engine": "python"}]


def judged(settings=None, **options):
    return sim.check(scenario(SAVES, settings), workers=1, **{"runs": 300, **options})


@pytest.mark.parametrize("way", WAYS)
def test_it_earns_no_pass(way):
    [result] = judged(**way).checks
    assert (result.verdict, result.reasons) == ("inconclusive", (f"{FAULT}.",))


@pytest.mark.parametrize("way", WAYS)
def test_one_that_is_ever_done_is_a_part_of_play(way):
    report = judged({"numbers.sides": 30, "numbers.falls": 29}, **way)
    assert report.verdict == "pass"
    assert "'death-save' was refused" in report.notes[0]
    assert "`while_down = true`" in report.notes[0]


def test_the_solver_refuses_it_unless_it_is_done_however_seldom():
    with pytest.raises(ForkloreError, match=FAULT):
        sim.solve(scenario(SAVES))
    with pytest.raises(ForkloreError, match=FAULT):
        sim.sweep(scenario(SAVES), {"numbers.falls": [1, 2]}, exact=True)
    assert sim.solve(scenario(SAVES, MENDED)).metrics["counters.fails"].mean * 20 == 9
    seldom = scenario(SAVES.replace("1d(numbers.sides) <= numbers.falls", "8d6 < 48"))
    assert sim.solve(seldom).metrics["counters.fails"].mean * 20 * 6**8 == 9


def test_a_variant_may_rule_an_action_out():
    assert sim.sweep(scenario(SAVES), {"numbers.falls": [0, 1]}, exact=True).points
    assert judged({"balance.deaths.change": MENDED}).verdict == "pass"


LOCKED = """
days = 3
schedule = "if not characters.ana.fireball(): characters.ana.dart()"
numbers.level = 3
characters.ana = {}
counters.dealt = {}
actions.fireball = { requires = "numbers.level >= 5", do = "counters.dealt += 8d6" }
actions.dart.do = "counters.dealt += 1d4"
balance.dealt = { metric = "counters.dealt", min = 5, max = 10 }
"""


@pytest.mark.parametrize("way", WAYS)
def test_one_that_its_own_requirement_rules_out_is_played_as_written(way):
    assert sim.solve(scenario(LOCKED)).metrics["counters.dealt"].mean == 7.5
    report = sim.check(scenario(LOCKED), workers=1, runs=300, **way)
    assert (report.verdict, "'fireball' was refused" in report.notes[0]) == ("pass", True)


def test_a_requirement_does_not_excuse_the_other_refusals():
    changes = {"numbers.sides": 2, "actions.death-save.requires": "not actor.standing"}
    with pytest.raises(ForkloreError, match=r"while_down = true.*only when it can be done"):
        sim.solve(scenario(SAVES, changes))


def test_a_refusal_after_a_pause_takes_back_only_its_own_try():
    drained = """
    schedule = '''
    characters.ana.cast()
    characters.ana.put_out()
    characters.ana.cast()
    '''
    characters = { ana = {}, imp = {} }
    counters = { mana = { start = 6, min = 0 }, dealt = {} }
    actions.cast = { requires = "counters.mana > 0", do = "counters.dealt += 1" }
    rules.drain.before = "cast"
    rules.drain.do = '''
    for x in everyone:
        if x != actor: counters.mana -= 1d6
    '''
    """
    assert sim.solve(scenario(dedent(drained))).metrics["counters.dealt"].mean * 6 == 5


def test_nor_does_its_baseline_pass(forklore, here):
    (here / "saves.toml").write_text(SAVES.rpartition("balance")[0])
    forklore("check saves.toml --update --runs 20")
    assert FAULT in " ".join(forklore("check saves.toml --runs 20", code=3).out.split())
