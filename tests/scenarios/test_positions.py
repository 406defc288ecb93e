import tomllib

import pytest

from forklore import scenarios, sim
from forklore.scenarios.positions import located
from forklore.sim.engine.config.problems import Problem

TEXT = '''\
title = "a # [b] = c"  # days = 1
when = 1979-05-27 07:32:00.5
"odd key".x = [1.5, [2, { y = 'z' }],  # ]
  3]
[[schedule]]
action = "note"
[[schedule]]
  [[schedule.on_success]]
  text = """
a \\"b\\" \\
   \\u00e9\\nc"""
[ tables . loot ]
do = 'pass'
'''


@pytest.mark.parametrize(
    ("place", "offset", "where"),
    [
        ("title", None, (1, 1)),
        ("odd key.x.2.2.y", None, (3, 27)),
        ("odd key.x.3", None, (4, 3)),
        ("schedule.1.action", None, (6, 1)),
        ("schedule.2.missing", None, (7, 3)),
        ("schedule.2.on_success.1.text", 0, (10, 1)),
        ("schedule.2.on_success.1.text", 3, (10, 5)),
        ("schedule.2.on_success.1.text", 8, (11, 12)),
        ("tables.loot.do", 2, (13, 9)),
        ("days", None, (None, None)),
    ],
)
def test_a_place_has_its_line_and_column(place, offset, where):
    assert tomllib.loads(TEXT)["schedule"][1]["on_success"][0]["text"] == 'a "b" é\nc'
    [found] = located([Problem(place, "", offset=offset)], TEXT)
    assert (found.line, found.column) == where


def test_every_problem_is_listed_at_once_with_its_place(tmp_path):
    file = tmp_path / "s.toml"
    file.write_text('days = "3"\nuntil = "dya > 1"\n[counters.a]\nquite = true\nquiet = 1\n')
    with pytest.raises(sim.InvalidScenario) as raised:
        scenarios.load(file, {"max_days": 0})
    assert {one.place: (one.line, one.column) for one in raised.value.problems} == {
        "days": (1, 1),
        "until": (2, 1),
        "counters.a.quite": (4, 1),
        "counters.a.quiet": (5, 1),
        "max_days": (None, None),
    }


def test_a_setting_tells_its_kind_range_and_choices():
    settings = {one.name: one for one in scenarios.describe(scenarios.load("d6-duel")).settings}
    told = {name: (one.kind, one.min, one.max, one.choices) for name, one in settings.items()}
    assert told["days"] == ("whole number", 1, 1_000_000, ())
    assert told["d6.defeat"] == ("choice", None, None, ("out", "dead"))
    assert told["until"][0] == "expression"
    assert told["schedule"][0] == "script"
