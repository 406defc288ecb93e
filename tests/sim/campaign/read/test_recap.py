"""Sessions, what changed in each, and the difference between two points."""

import re

import pytest

from forklore import sim
from support.campaigns import scenario

TABLE = "[characters.ana]\n[counters.gold]"


@pytest.fixture(autouse=True)
def table(here):
    sim.start(scenario(TABLE), "t.db", seed=1)


def gold(by):
    sim.record("t.db", "change", {"counter": "gold", "by": by})


def mark(label):
    sim.record("t.db", "mark", {"label": label})


def golds():
    return [(one.name, [(c.a, c.b) for c in one.changes]) for one in sim.recap("t.db")]


def test_a_mark_closes_its_night():
    gold(5), mark("one"), gold(-2), mark("two"), gold(1)
    assert golds() == [("one", [(0, 5)]), ("two", [(5, 3)]), ("since two", [(3, 4)])]


def test_marks_open_their_nights_if_the_first_comes_before_any_play():
    sim.record("t.db", "add-character", {"name": "Bo"})
    mark("one"), gold(5), mark("two"), gold(-2)
    assert golds() == [("one", [(0, 5)]), ("two", [(5, 3)])]


def test_rolling_up_sheets_is_not_play(forklore):
    forklore("start dgrpg-fight --db t.db --overwrite")
    mark("one"), sim.record("t.db", "roll", {"expression": "1d6"})
    assert [(one.name, one.rolls) for one in sim.recap("t.db")] == [("one", 1)]


def test_without_marks_each_day_of_play_is_a_session():
    gold(5), sim.record("t.db", "end-day", {"days": 6}), gold(1)
    assert golds() == [("day 1", [(0, 5)]), ("day 7", [(5, 6)])]


def test_a_day_on_which_only_a_plan_moved_joins_the_session_before():
    sim.start(scenario(f"{TABLE}\n[trackers.plot]\nevery = 1\nsides = 100"), "t.db", overwrite=True)
    gold(5), sim.record("t.db", "end-day"), sim.record("t.db", "end-day"), gold(1)
    assert [one.name for one in sim.recap("t.db")] == ["day 1", "day 3"]


def test_a_recap_has_the_tables_notes_first_and_then_what_matters_next_time():
    more = "[characters.bo]\n[characters.cy]\n[favours]\n[trackers.plot]\nsides = 8"
    sim.start(scenario(f"{TABLE}\n{more}"), "t.db", seed=1, overwrite=True)
    gold(5), sim.record("t.db", "kill", {"actor": "cy"})
    sim.record("t.db", "issue-iou", {"actor": "ana", "target": "bo", "face": 50, "reason": "a map"})
    sim.record("t.db", "note", {"text": "The bridge is out."})
    sim.record("t.db", "secret-note", {"text": "Bo cut it."})
    [night] = sim.recap("t.db")
    told = {one.heading: one.lines for one in night.sections}
    assert "Bo cut it" not in str(told.pop("What happened"))
    assert [*told.items()] == [
        ("The table's notes", ("The bridge is out.",)),
        ("Who fell", ("Cy died.",)),
        ("Open debts", ("Ana owes Bo for a map: an IOU of 50. It would take 60 to repay.",)),
        ("Where each plan stands", ("Plot stands at 4 of 8.",)),
        ("What else changed", ("Gold: 5, up from 0.",)),
    ]


def test_a_campaigns_recaps_have_no_keys_and_agree_with_its_log(forklore):
    forklore("run conspiracy --seed 1 --db c.db --set days=10")
    printed = forklore("recap c.db").out
    assert not re.findall(r"[a-z]\.[a-z]|\w_\w|\b[2-9JQKA][SHDC]\b", printed)
    assert printed.count(" died.") == len([*sim.log("c.db", type="character.died")]) > 0
    for night in sim.recap("c.db"):
        told = {one.heading: one.lines for one in night.sections}
        grown = [one.b for one in night.changes if re.match(r"mutation.*minimum", one.path)]
        said = [
            int(re.search(r"below (\d+)", one)[1]) for one in told.get("Minimums that grew", ())
        ]
        assert sorted(said) == sorted(filter(None, grown))
        assert (
            len(told.get("Open debts", ()))
            == sim.show("c.db", at=night.last).state["favours"]["open"]
        )
        assert told["What happened"]


def test_imported_rolls_name_their_own_sessions(forklore):
    for episode, face in (("2", 4), ("2", 19), ("3", 11), ("3", None)):
        sim.record("t.db", "end-day")
        faces = {"faces": [face], "sides": [20]} if face else {"unseen": [20]}
        sim.record("t.db", "imported-roll", {"total": 9, "episode": episode, **faces})
    assert [(one.name, one.rolls, one.unranked) for one in sim.recap("t.db")] == [
        ("2", 2, 0),
        ("3", 2, 1),
    ]
    assert [one["name"] for one in forklore("recap t.db 2 --json").json] == ["2"]
    assert "Session 2: 3" in forklore("recap t.db last").out
    assert "there is no session '9'" in forklore("recap t.db 9", code=2).err


def test_the_best_roll_is_that_of_the_best_dice_and_not_of_the_best_bonus():
    for expression, dice in (
        ("1d20+30", [12]),
        ("2d6", [6, 6]),
        ("2d20kl", [20, 2]),
        ("1d20", [20]),
        ("1d4", [2]),
    ):
        sim.record("t.db", "roll", {"actor": "ana", "expression": expression}, dice=dice)
    [night] = sim.recap("t.db")
    assert [one.total for one in night.best] == [12, 20, 42]
    assert [(one.name, one.faces) for one in night.worst] == [("Ana", (2,)), ("Ana", (2,))]
    assert night.worst[0].expression == "2d20kl"


def test_diff_takes_two_points_of_a_branch_or_of_two(forklore):
    gold(5), mark("a@b"), gold(2)
    sim.fork("t.db", "3", at=3, stop=True)

    def differs(words):
        found = forklore(f"diff t.db {words} --json").json
        gold = [(c["a"], c["b"]) for c in found["changes"] if c["path"] == "counters.gold"]
        return found["first_difference"], gold

    assert differs("mark:a@b end") == differs("main@mark:a@b main") == (6, [(5, 7)])
    assert differs("end 1") == (2, [(7, 0)])
    assert differs("3@1 main@3") == (2, [(0, 5)])
    assert differs("end main") == (None, [])
    assert "Events 6 to 7 lie between them" in forklore("diff t.db 5 end").out
    assert "has no mark 'x'" in forklore("diff t.db mark:x end", code=2).err
    assert "did you mean 'main'" in forklore("diff t.db mian@3 end", code=2).err
