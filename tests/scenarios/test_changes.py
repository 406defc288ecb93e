"""What a file changes in the scenario that it includes, and a fork that takes that up."""

import pytest

from forklore import scenarios, sim
from forklore.events import ForkloreError

BASE = """
days = 4
schedule = "counters.gold += numbers.wage"
[numbers]
wage = 1
[counters.gold]
[counters.dust]
[characters.ana]
[characters.bo]
"""


@pytest.fixture
def house(tmp_path):
    (tmp_path / "base.toml").write_text(BASE)

    def write(text, include='include = ["base.toml"]\n'):
        (tmp_path / "house.toml").write_text(include + text)
        return tmp_path / "house.toml"

    return write


def test_only_what_differs_is_a_change(house):
    changes = scenarios.changes_in(
        house("days = 4\n[mutation]\n[characters.ana]\npowers = ['omniglot']")
    )
    assert changes.keys() == {"mutation", "characters.ana.powers"}


def test_a_fork_takes_them_up_and_keeps_the_campaigns_own(house, tmp_path):
    db = tmp_path / "c.db"
    sim.run(scenarios.load(tmp_path / "base.toml", {"days": 6}), seed=1, db=db)
    rule = "[numbers]\nwage = 10\n[rules.tip]\non = 'day.reset'\ndo = 'counters.gold += 100'"
    forked = sim.fork(db, "paid", at="day:3", settings=scenarios.changes_in(house(rule)))
    assert forked.metrics["counters.gold"] == 2 + 4 * 110
    assert sim.verify(db).verdict == "pass"


def test_changes_start_from_the_campaigns_own_scenario(house, tmp_path):
    db = tmp_path / "c.db"
    sim.start(scenarios.load(tmp_path / "base.toml"), db)
    (tmp_path / "longer.toml").write_text('include = "base.toml"\ndays = 9')
    file = house("[numbers]\nwage = 10", 'include = "longer.toml"\n')
    assert scenarios.changes_in(file, db) == {"days": 9, "numbers.wage": 10}
    (tmp_path / "base.toml").rename(tmp_path / "renamed.toml")
    assert scenarios.changes_in(house("days = 5", 'include = "renamed.toml"\n'), db) == {"days": 5}
    with pytest.raises(ForkloreError, match=r"changes tracker, and .* is a campaign of base"):
        scenarios.changes_in(house("days = 5", 'include = "tracker"\n'), db)


def test_the_campaigns_own_file_gives_its_later_edits(house, tmp_path):
    db, own = tmp_path / "c.db", house("days = 9")
    sim.start(scenarios.load(own), db)
    assert scenarios.changes_in(house("days = 9\nnumbers.wage = 2"), db) == {"numbers.wage": 2}


def test_another_game_of_the_same_name_is_refused(house, tmp_path):
    sim.start(scenarios.load(tmp_path / "base.toml"), db := tmp_path / "c.db")
    (tmp_path / "base.toml").write_text(BASE.replace("dust", "silver"))
    with pytest.raises(ForkloreError, match=r"has \[counters.silver\], and the one that began"):
        scenarios.changes_in(house("days = 9"), db)


@pytest.mark.parametrize(
    ("text", "include", "message"),
    [
        ("days = 4", 'include = "base.toml"\n', "changes nothing in base.toml"),
        ("days = 9", "", "includes no scenario"),
        ("trackers = false\ndays = 1\nuntil = 'day > 0'", 'include = ["tracker"]\n', "trackers"),
    ],
)
def test_a_file_with_no_changes_to_take(house, text, include, message):
    with pytest.raises(ForkloreError, match=message):
        scenarios.changes_in(house(text, include))
