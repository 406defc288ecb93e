"""A slider for each number, and writing one back into the text."""

import pytest

from forklore import scenarios
from forklore.cli.web.workbench import drafts
from forklore.cli.web.workbench.edits import with_band, with_numbers
from forklore.cli.web.workbench.folder import Folder
from forklore.cli.web.workbench.forms.sliders import sliders
from forklore.events import ForkloreError
from forklore.scenarios.sources import locate
from forklore.sim.engine.loading.scenario import rules_of

GAME = """\
days = 3 # three = 3
[characters."ana"]
stats = { wit = -1, luck = 1_0 }   # é 🎲
[[schedule]]
action = "change"
counter = "gold"
by = 2
[counters.gold]
[[schedule]]   # apart from the first
action = "change"
counter = "gold"
by = 2
[trackers.plan]
[missions]
success = 0.80 # mostly
"""


def dials_of(text, folder):
    scenario, *_ = drafts.read(Folder(folder), "game.toml", text)
    return scenario, {
        one.place: one for one in sliders(drafts.parsed(text), scenarios.describe(scenario))
    }


@pytest.mark.parametrize(
    ("place", "number", "old", "new"),
    [
        ("days", "12", "days = 3 #", "days = 12 #"),
        ("characters.ana.stats.wit", "007", "wit = -1,", "wit = 7,"),
        ("characters.ana.stats.luck", "-2", "1_0 }", "-2 }"),
        ("schedule.2.by", "5", "by = 2\n[trackers", "by = 5\n[trackers"),
        ("missions.success", ".5", "0.80 #", "0.5 #"),
        ("trackers.plan.start", "4", "[trackers.plan]\n", "[trackers.plan]\nstart = 4\n"),
        ("max_days", "9", "three = 3\n", "three = 3\nmax_days = 9\n"),
        ("characters.ana.stats.grit", "2", "1_0 }", "1_0, grit = 2 }"),
    ],
)
def test_keeping_a_number_changes_nothing_else(place, number, old, new):
    assert with_numbers(GAME, {place: number}) == GAME.replace(old, new)


@pytest.mark.parametrize("typed", ["1\nseed = 2", "1,5", "", "nan", "1e999", "٣"])
def test_only_a_number_is_written(typed):
    with pytest.raises(ForkloreError, match="days needs a plain number"):
        with_numbers(GAME, {"days": typed})


def test_sliders_keep_within_a_settings_limits_and_the_files_own_come_first(tmp_path):
    _, found = dials_of(GAME, tmp_path)
    assert list(found)[:4] == [
        "days",
        "characters.ana.stats.wit",
        "characters.ana.stats.luck",
        "schedule.1.by",
    ]
    assert found["missions.success"][1:5] == ("0.8", 0, 1, 0.01)
    assert found["days"][1:5] == ("3", 1, 8, 1)
    assert found["characters.ana.stats.wit"].low < -1
    assert not found["trackers.plan.sides"].is_written
    assert found["trackers.plan.start"].value == ""


@pytest.mark.parametrize("name", ["d6-duel", "favour-market"])
def test_a_kept_number_is_the_game_that_a_sweep_plays(name, tmp_path, size):
    text = locate(name).read_text("utf-8")
    scenario, found = dials_of(text, tmp_path)
    for one in [one for one in found.values() if one.value][:: size(len(found) // 4, 1)]:
        kept, *_ = drafts.read(Folder(tmp_path), name, with_numbers(text, {one.place: one.value}))
        assert rules_of(kept).data == rules_of(scenario).data, one.place


def test_a_new_band_takes_no_others_name():
    once = with_band("days = 2", "sides.a.alive", "0.5", "")
    assert with_band(once, "sides.a.alive", "", "3") == (
        'days = 2\n\n[balance.sides_a_alive]\nmetric = "sides.a.alive"\nmin = 0.5\n'
        '\n[balance.sides_a_alive_2]\nmetric = "sides.a.alive"\nmax = 3\n'
    )
