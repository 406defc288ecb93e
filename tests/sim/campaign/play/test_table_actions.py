"""What a game master does between the rules: new counters, guests, totals and corrections."""

import pytest

from forklore import sim
from support.campaigns import records, scenario

TABLE = """
[characters.ana]
stats = { might = 2, blade = "1d8" }
[characters.bo]
stats = { wit = 1 }
[characters.orc]
count = 2
side = "foes"
[counters.gold]
[actions.sneak]
roll = "3d6"
outcomes = [{ when = "roll.count(6) >= 1", do = [{ action = "change", counter = "gold", by = 1 }] }]
[actions.buy]
requires = "counters.gold >= 4"
do = [{ action = "change", counter = "gold", by = -4 }]
"""


@pytest.fixture(autouse=True)
def table(here):
    sim.start(scenario(TABLE), "t.db", seed=1)


def last_roll():
    return list(sim.log("t.db", type="dice.rolled"))[-1].data


def assert_sound():
    assert sim.verify("t.db").verdict == "pass"
    sim.fork("t.db", "same", at=1)
    assert records("t.db", "same") == records("t.db")


def test_a_new_counter_starts_from_how_things_stand(forklore):
    forklore("record t.db change counter=gold by=7")
    forklore("record t.db add-counter 'name=Party XP' start=counters.gold+5")
    forklore("record t.db add-counter id=stress per=character start=actor.might max=4")
    forklore("record t.db change counter=stress actor=ana by=3")
    forklore("record t.db add-character name=Cy stats.might=1")
    shown = sim.show("t.db")
    assert shown.state["counters"] == {"gold": 7, "party_xp": 12, "stress": 5}
    assert all(sim.show("t.db", at=seq).seq == seq for seq in range(1, shown.seq))
    assert "A new counter, Party XP, starts at 12." in (forklore("replay t.db").out)
    assert_sound()


@pytest.mark.filterwarnings("ignore:.*nothing reads this stat")
def test_a_stat_changes_by_an_amount(forklore):
    forklore("record t.db change-stat actor=Ana stat=might by=-1")
    forklore("record t.db change actor=ana stat=wit by=1d4 --dice 3")
    forklore("record t.db roll actor=ana expression=1d6+actor.might+actor.wit --dice 6")
    assert last_roll()["total"] == 6 + 1 + 3
    assert_sound()


def test_a_number_on_a_games_own_sheet_changes_too(forklore):
    forklore("start d6-duel --db d.db")
    before = sim.show("d.db").state["characters"]["a"]["interact"]
    forklore("record d.db change-stat actor=a stat=interact by=1")
    assert sim.show("d.db").state["characters"]["a"]["interact"] == before + 1


def test_a_passing_goblin_rolls_and_does_not_join(forklore):
    said = forklore("record t.db roll actor=Goblin expression=1d20+3 --dice 14").out
    assert "Goblin rolls 17" in said
    assert "face 14, total 17" in said
    assert "has no sheet" in said
    assert list(sim.show("t.db").state["characters"]) == ["ana", "bo", "orc_1", "orc_2"]
    assert_sound()


def test_a_total_alone_is_kept_as_one(forklore):
    assert "made up" in forklore("record t.db roll expression=2d6+2 --dice total:9").out
    assert (last_roll()["total"], last_roll()["total_only"]) == (9, True)
    forklore("record t.db sneak actor=ana --dice total:18")
    forklore("record t.db roll expression=1d20+3 --dice total:17")
    assert (last_roll()["faces"], "total_only" in last_roll()) == ([14], False)
    assert_sound()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("roll expression=2d6+2 --dice 9", "total:7"),
        ("roll expression=2d6+2 --dice total:15", "it gives 4 to 14"),
        ("sneak actor=ana --dice total:10", "reads the faces"),
        ("roll expression=1d6 actor=anna", "did you mean 'Ana'"),
        ("add-counter id=gold", "has a 'gold' already"),
        ("add-counter id=wit per=character", "already have a 'wit'"),
        ("change-stat actor=ana stat=mihgt by=1", "did you mean 'might'"),
        ("change-stat actor=ana stat=blade by=1", "is no plain number"),
        ("change-stat actor=ana stat=gold by=1", "is a counter"),
        ("change-stat actor=orc_1 stat=might by=1", "shares one sheet"),
    ],
)
def test_what_cannot_be_recorded_is_refused_with_its_cause(forklore, words, cause):
    assert cause in forklore(f"record t.db {words}", code=2).err
    assert len(records("t.db")) == 1


@pytest.mark.parametrize(
    ("that", "dice", "told"),
    [
        ("1d20+3 >= 15", [14], "Ana rolls 17, needing 15 or more: success."),
        ("1d20 < 1d6+2", [9, 4], "Ana rolls 9, needing under 6: failure."),
        ("not 1d6 > 3", [2], "Ana rolls 2: success."),
        ("1d6 > 3 and 1d4 > 3", [5, 1], "Ana rolls 5, 1: failure."),
        ("2d6cs>=5", [5, 1], "Ana rolls 1 for test."),
    ],
)
def test_a_test_is_told_by_what_came_up(that, dice, told):
    sim.record("t.db", "test", {"that": that, "actor": "ana"}, dice=dice)
    assert list(sim.replay("t.db"))[-1].text == told


def test_amend_says_whether_it_took_a_total_or_a_face(forklore):
    forklore("record t.db roll actor=ana expression=1d20+3 --dice 14")
    assert "face 12, total 15" in forklore("amend t.db 3=15").out
    assert "face 15, total 18" in forklore("amend t.db 3=face:15").out
    forklore("amend t.db 2.actor=Bo 2.purpose=stealth")
    assert [last_roll()[key] for key in ("actor", "purpose", "faces")] == ["bo", "stealth", [15]]
    assert_sound()


def test_an_amount_and_a_note_are_amended_and_what_followed_is_applied_again(forklore):
    forklore("record t.db change counter=gold by=5")
    forklore("record t.db note text=Helo")
    forklore("record t.db buy")
    assert "by=9 (it was 5)" in forklore("amend t.db 3=9 5=12").out
    assert sim.show("t.db").state["counters"]["gold"] == 5
    assert [event.data["text"] for event in sim.log("t.db", type="note")] == ["12"]
    assert "Left out event 6 (buy" in "".join(sim.amend("t.db", {2: {"by": 1}}).notes)
    assert_sound()
    before = records("t.db")
    assert "no counter 'silver'" in forklore("amend t.db 2.counter=silver", code=2).err
    assert "no arguments" in forklore("amend t.db 1.by=2", code=2).err
    assert records("t.db") == before
