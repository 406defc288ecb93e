"""An action that is refused every time, as a death save is without `while_down`."""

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


def test_nor_does_its_baseline_pass(forklore, here):
    (here / "saves.toml").write_text(SAVES.rpartition("balance")[0])
    forklore("check saves.toml --update --runs 20")
    assert FAULT in " ".join(forklore("check saves.toml --runs 20", code=3).out.split())
