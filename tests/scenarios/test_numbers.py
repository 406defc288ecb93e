"""`[numbers]`, in both forms, wherever a setting can be reached."""

from fractions import Fraction
from pathlib import Path

import pytest

from forklore import scenarios, sim
from forklore.cli.web.workbench import drafts
from forklore.cli.web.workbench.edits import with_numbers
from forklore.cli.web.workbench.forms.sliders import sliders
from forklore.sim.compiled.compile import compiled
from forklore.sim.engine.config.problems import InvalidScenario
from forklore.sim.engine.loading.scenario import rules_of

GAME = '''schedule = """
counters.rest += numbers.rest_hours
for x in everyone:
    x.turn()
counters.rest += numbers.rest_hours + numbers.crit_on
"""
characters.ana = {}
actions.turn.do = "counters.gap += abs(numbers.sneak - numbers.sneak)"
counters = { rest = {}, gap = {} }
metrics.part = "numbers.share * counters.rest"

[numbers]
crit_on = 20
share = 0.5
sneak = "1d2"
rest_hours = { value = 8, min = 1, max = 100, about = "How long a rest takes" }
'''


@pytest.fixture(autouse=True)
def _file(here):
    Path("game.toml").write_text(GAME)


def means(settings, **options):
    found = sim.simulate(scenarios.load("game.toml", settings), runs=40, seed=1, **options)
    return {name: metric.mean for name, metric in found.metrics.items()}


@pytest.mark.parametrize(
    ("settings", "part"),
    [
        ({}, 18),
        ({"numbers.rest_hours": 4}, 14),
        ({"numbers.rest_hours.value": 4, "numbers.crit_on.max": 30}, 14),
        ({"numbers.crit_on": 0, "numbers.share": "1/4", "numbers.sneak": "d66"}, 4),
    ],
)
def test_both_forms_are_settings_in_both_engines(settings, part):
    assert means(settings, engine="compiled") == means(settings, engine="python")
    assert means(settings)["part"] == part


def test_dice_are_rolled_at_each_reading():
    assert sim.solve(scenarios.load("game.toml")).metrics["counters.gap"].mean == Fraction(1, 2)


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"numbers.rest_hours": 101}, "must be from 1 to 100, not 101$"),
        ({"numbers.crit_one": 19}, "did you mean 'crit_on'"),
        ({"numbers.rest_hours.mx": 3}, "did you mean 'max'"),
        ({"numbers.rest_hours": "1d4"}, "these are dice"),
        ({"numbers.crit_on": "high"}, "expected a number, or dice"),
        ({"numbers.crit_on": True}, "expected a number, or dice"),
        ({"numbers.share": "1d4"}, "nothing can be rolled"),
    ],
)
def test_a_slip_is_refused(settings, told):
    with pytest.raises(InvalidScenario, match=told):
        scenarios.load("game.toml", settings)


def test_changing_one_compiles_nothing_anew():
    changes = ({}, {"numbers.crit_on": 1, "numbers.sneak": "3d8", "numbers.share": 0.25})
    starts = [rules_of(scenarios.load("game.toml", one)).start for one in changes]
    assert len({compiled(start, 0).text for start in starts}) == 1


def test_a_fork_changes_one_in_the_middle_of_a_script(forklore):
    sim.run(scenarios.load("game.toml"), seed=1, db="c.db")
    forklore("fork c.db short --at 4 --set numbers.rest_hours=1 --set numbers.sneak=1d4")
    assert sim.simulate("c.db", branch="short", runs=2).metrics["counters.rest"].mean == 8 + 21
    forklore("verify c.db")


def test_a_slider_has_its_limits_and_meaning():
    found = sliders(drafts.parsed(GAME), scenarios.describe(scenarios.load("game.toml")))
    named = {one.place.partition(".")[2]: one for one in found if one.place.startswith("numbers.")}
    assert list(named) == ["crit_on", "share", "rest_hours"]
    assert named["rest_hours"][1:] == ("8", 1, 100, 1, "How long a rest takes", True)
    assert with_numbers(GAME, {"numbers.rest_hours": "9"}) == GAME.replace("= 8", "= 9")
