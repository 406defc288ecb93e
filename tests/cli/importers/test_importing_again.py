import json
import random
from pathlib import Path

import pytest

from forklore import sim
from forklore.cli.importers import kinds
from forklore.cli.importers.files.input_file import InputFile
from forklore.cli.importers.rows import Options
from forklore.scenarios import load
from forklore.sim.campaign.play.session import new_session
from support.campaigns import records

HEADER = "Session,Who,Natural,Total\n"


@pytest.mark.parametrize(
    "labels",
    [["1", "2", "3", "4"], ["S1E1", "S1E2", "S2E1", "S2E2"], [f"2026-03-1{n}" for n in range(4)]],
)
def test_sessions_take_their_own_days_in_whatever_order_they_come(bring, stored, forklore, labels):
    for order in ([2, 1, 3, 0], [3, 0, 2, 1]):
        for at in order:
            bring(f"{HEADER}{labels[at]},Ana,{at + 1},{at}\n", "--overwrite" * (at == order[0]))
        assert [(roll.day, roll.total) for roll in stored()] == [(1, 0), (2, 1), (3, 2), (4, 3)]
        forklore("verify t.db")


def test_what_was_recorded_by_hand_stays_with_its_night(bring, forklore):
    bring(f"{HEADER}2026-03-19,Ana,3,3\n")
    forklore("record t.db note text=Later")
    assert "main.was-1" in bring(f"{HEADER}2026-03-12,Ana,2,2\n")["notes"][-1]
    assert [event.day for event in sim.log("t.db", type="note")] == [2]


@pytest.mark.parametrize(
    ("row", "last"),
    [
        ("1,Bo,9,12", [(1, "Bo", 12), (1, "Ana", 7), (2, "Bo", 8)]),
        ("1,Cy,9,11", [(1, "Cy", 11), (1, "Ana", 7), (2, "Bo", 8)]),
        ("2,Bo,9,11", [(1, "Ana", 7), (2, "Bo", 11), (2, "Bo", 8)]),
    ],
)
def test_a_corrected_row_replaces_its_old_self(bring, stored, forklore, row, last):
    sheet = HEADER + "1,Ana,3,5\n{}\n1,Ana,5,7\n2,Bo,6,8\n"
    bring(sheet.format("1,Bo,9,11"))
    accounts = [bring(sheet.format(row)) for _ in range(2)]
    assert [(one["imported"], one["corrected"]) for one in accounts] == [(0, 1), (0, 0)]
    assert [roll[:3] for roll in stored()] == [(1, "Ana", 5), *last]
    forklore("verify t.db")


def test_a_correction_leaves_a_tables_own_rolls_as_they_were(bring, forklore):
    forklore("start tracker --db t.db --seed 1")
    bring(f"{HEADER}1,Ana,3,5\n1,Bo,4,6\n")
    forklore("record t.db end-day")
    before = [event.data["total"] for event in sim.log("t.db", type="dice.rolled")]
    bring(f"{HEADER}1,Ana,3,5\n1,Bo,4,9\n")
    assert [e.data["total"] for e in sim.log("t.db", type="dice.rolled")] == [5, 9, before[2]]
    forklore("verify t.db")


def test_other_sheets_of_the_same_night_correct_nothing(bring, stored):
    bring(f"{HEADER}1,Ana,3,5\n1,Ana,4,6\n")
    bring(f"{HEADER}1,Bo,7,9\n1,Bo,8,10\n")
    assert bring(f"{HEADER}1,Ana,3,5\n1,Ana,4,6\n1,Ana,7,9\n")["corrected"] == 0
    assert "keeps 3 more from the same sessions" in bring(f"{HEADER}1,Ana,1,3\n")["notes"][0]
    assert len(stored()) == 6


def night(seed, rolls, label="", sort=False):
    """Few enough kinds of row that two nights share most of them."""
    chance = random.Random(seed)
    rows = [(chance.choice(["Ana", "Bo"]), chance.randint(1, 20)) for _ in range(rolls)]
    return [f"{label},{who},{face},{face + 2}\n" for who, face in (sorted(rows) if sort else rows)]


def sheet_of(*nights):
    return HEADER + "".join(row for rows in nights for row in rows)


def as_written(stored):
    return sorted(
        f"{r.asked.get('episode', '')},{r.who},{r.faces[0]},{r.total}\n" for r in stored()
    )


@pytest.mark.parametrize(("label", "sort"), [("", False), ("7", False), ("", True)])
def test_two_nights_lose_none_of_the_rolls_that_they_share(bring, stored, label, sort):
    first, second = night(1, 150, label, sort), night(2, 150, label, sort)
    bring(sheet_of(first))
    assert "--correction or with --new-night" in bring(sheet_of(second), code=2)
    assert bring(sheet_of(second), "--new-night")["imported"] == 150
    for again in (sheet_of(first), sheet_of(second), sheet_of(first, second)):
        account = bring(again)
        assert (account["imported"], account["corrected"]) == (0, 0)
    assert as_written(stored) == sorted(first + second)


@pytest.mark.parametrize(
    ("flag", "totals"), [("--correction", [4, 21, 9]), ("--new-night", [4, 6, 9, 4, 21, 9])]
)
def test_a_short_sheet_that_may_be_a_correction_is_asked_about(bring, stored, flag, totals):
    text = "Who,Total\nAna,4\nAna,{}\nBo,9\n"
    bring(text.format(6))
    assert "2 of its rolls are the same" in bring(text.format(21), code=2)
    bring(text.format(21), flag)
    bring(text.format(21))
    assert [roll.total for roll in stored()] == totals


@pytest.mark.parametrize("seed", range(2))
def test_a_long_sheet_is_known_through_its_edits(bring, stored, seed):
    chance, rows = random.Random(seed), night(seed, 80)
    bring(sheet_of(rows))
    rows[chance.randrange(80)] = ",Cy,3,30\n"
    rows.insert(chance.randrange(80), rows.pop(chance.randrange(10, 70)))
    rows.insert(chance.randrange(80), ",Ana,20,22\n")
    rows += night(9, 30)
    bring(sheet_of(rows))
    assert as_written(stored) == sorted(rows)


def test_a_sheet_that_has_lost_its_start_overwrites_nothing(bring, stored):
    rows = night(3, 120)
    bring(sheet_of(rows[:80]))
    bring(sheet_of(rows[50:]), "--new-night")
    assert as_written(stored) == sorted(rows)


def test_a_sheet_that_is_sorted_or_given_sessions_adds_nothing(bring, stored):
    bring(sheet_of(night(3, 40)))
    assert bring(sheet_of(night(3, 40, sort=True)))["imported"] == 0
    assert bring(sheet_of(night(3, 40, "5")))["corrected"] == 40
    assert as_written(stored) == sorted(night(3, 40, "5"))


@pytest.mark.parametrize("dates", [("5/3/2026", "2/4/2026"), ("2026-03-05", "2026-05-03")])
def test_equal_rolls_on_dates_that_look_alike_are_other_rolls(bring, dates):
    assert [bring(f"Date,Who,Total\n{date},Ana,12\n")["imported"] for date in dates] == [1, 1]


def test_chat_logs_with_no_ids_or_dates_are_asked_about(bring, stored):
    line = '<font color="#660066">Ana: [SKILL] Hide</font> [1d20+2 = {}]<br />\n'
    first, second = ("".join(map(line.format, totals)) for totals in ([5, 9, 14], [14, 5, 20]))
    bring(first)
    assert "--new-night" in bring(second, code=2)
    bring(second, "--new-night")
    assert [roll.total for roll in stored()] == [5, 9, 14, 14, 5, 20]


def test_a_second_ledger_may_repeat_a_row_of_the_first(bring, notes):
    ledger = "action,arguments\nnote,text={}\nnote,text=Rest\n"
    bring(ledger.format("Fight"))
    assert "--new-night" in bring(ledger.format("Feast"), code=2)
    bring(ledger.format("Feast"), "--new-night")
    bring(ledger.format("Feast") + "note,text=Rest\n")
    assert notes() == ["Fight", "Rest", "Feast", "Rest", "Rest"]


def test_other_columns_correct_the_rolls_and_are_remembered(bring, stored, notes):
    text = "Held,Spieler,A,B,Notes\nAna,Pat,3,14,Ouch\nBo,Sam,5,9,\n"
    bring(text, "--map who=Held --map total=A --with-chat")
    assert bring(text, "--map who=Spieler --map total=B")["imported"] == 0
    account = bring(text + "Ana,Pat,1,2,Oh\n")
    assert "as before, with --map who=Spieler --map total=B --with-chat" in account["notes"][0]
    assert [(r.who, r.total) for r in stored()] == [("Pat", 14), ("Sam", 9), ("Pat", 2)]
    assert notes() == ["Pat: Ouch", "Pat: Oh"]
    renamed = bring("Who,Total\nPat,14\nSam,9\nPat,2\n")
    assert (renamed["imported"], renamed["corrected"]) == (0, 0)


def test_options_stay_with_their_source_until_others_are_given(bring, stored, forklore):
    def dice():
        return [(*roll.sides, roll.asked["kept"]) for roll in stored()]

    bring(f"{HEADER}1,Ana,3,5\n", "--straight --die 12")
    bring(f"{HEADER}2,Bo,4,6\n")
    forklore("export t.db --out all.jsonl")
    forklore("import all.jsonl --db t.db --overwrite")
    bring(f"{HEADER}1,Ana,3,5\n1,Ana,7,9\n")
    assert dice() == [(12, "all"), (12, "all"), (20, "unknown")]
    bring(f"{HEADER}1,Ana,3,5\n1,Ana,7,9\n", "--no-straight")
    assert dice() == [(12, "unknown"), (12, "unknown"), (20, "unknown")]
    forklore("verify t.db")


def test_an_encoding_that_is_given_later_corrects_the_names(forklore, here, stored):
    (here / "r.csv").write_bytes("Who,Total\nRüşen,12\n".encode("cp1254"))
    for flags in ("--encoding cp1251", "--encoding cp1254", ""):
        forklore(f"import r.csv --db t.db {flags}")
    assert [roll.who for roll in stored()] == ["Rüşen"]


def test_the_order_of_dates_can_be_corrected(bring, stored):
    text = "Date,Total\n02/03/2026,1\n01/04/2026,2\n"
    for flags in ("--dates mdy", "--dates dmy", ""):
        bring(text, flags)
    assert [(r.total, r.asked["date"]) for r in stored()] == [(1, "2026-03-02"), (2, "2026-04-01")]


def as_an_earlier_release(text, **arguments):
    """Its one row, under a key with no source, and with no options remembered."""
    Path("given").write_text(text, encoding="utf-8")
    [row] = kinds.read(InputFile(Path("given"), None), Options()).rows
    with new_session(load("tracker"), Path("t.db"), 1, False) as table:
        table.do("imported-roll", arguments, row=row.key)


def test_options_that_an_earlier_release_was_given_are_worked_out(bring, stored):
    text, roll = "Natural,Total\n3,5\n", {"total": 5, "faces": [3], "sides": [12]}
    as_an_earlier_release(text, **roll, kept="all", source="rolls", purpose="roll")
    before = stored()[0].asked
    assert [bring(text + "7,9\n")["corrected"] for _ in range(2)] == [1, 0]
    assert stored()[0].asked == before | {"secret": False}  # it gains only its mark
    assert [(*one.sides, one.asked["kept"]) for one in stored()] == [(12, "all")] * 2


def test_a_column_that_an_earlier_release_was_given_is_worked_out(bring, stored):
    text = "Who,Natural,Total,Damage\nAna,3,5,8\n"
    roll = {"who": "Ana", "total": 8, "faces": [3], "sides": [20], "purpose": "roll"}
    as_an_earlier_release(text, **roll, kept="unknown", source="rolls")
    assert "--map total=Damage" in bring(text + "Bo,4,6,2\n")["notes"][0]
    assert [one.total for one in stored()] == [8, 2]


def test_a_row_that_the_first_release_misread_is_corrected(bring, stored, forklore):
    text = "Formula,Natural,Total\n1d6,6,6\n"
    as_an_earlier_release(text, total=6, faces=[6], sides=[20], purpose="roll")
    assert [bring(text)["corrected"] for _ in range(2)] == [1, 0]
    assert [roll.sides for roll in stored()] == [[6]]
    forklore("verify t.db")


def test_an_amendment_outlasts_a_change_of_options(bring, stored, forklore):
    bring(f"{HEADER}1,Ana,3,5\n")
    forklore("amend t.db 3=9,")
    bring(f"{HEADER}1,Ana,3,5\n", "--straight")
    assert [(roll.total, roll.asked["kept"]) for roll in stored()] == [(11, "all")]
    bring(f"{HEADER}1,Anna,3,5\n", "--correction")
    assert [(roll.who, roll.total) for roll in stored()] == [("Anna", 11)]
    forklore("verify t.db")


def test_amendments_of_later_imported_rolls_outlast_an_earlier_one(bring, stored, forklore):
    bring(f"{HEADER}1,Ana,3,5\n1,Bo,4,6\n1,Bo,7,9\n")
    for correction in ("7=20,", "5=1,", "3=9,"):
        forklore(f"amend t.db {correction}")
    assert [(roll.who, roll.total) for roll in stored()] == [("Ana", 11), ("Bo", 3), ("Bo", 22)]


def test_a_corrected_ledger_is_not_applied_twice(bring):
    ledger = "day,action,arguments\n1,note,text=One\n1,note,text={}\n"
    bring(ledger.format("Tow"))
    assert "row 3: it seems to correct the row that became event 4" in bring(
        ledger.format("Two"), code=2
    )


def test_rows_have_the_fingerprints_that_the_first_release_gave_them(bring):
    bring('Session,Date,Player,Roll,Die,Action\n1,2026-03-05,Ana,"1,000","14, 3",Hit\n')
    bring("Episode,Who,Roll,Modifier,Total\n2,Bo,14,5,14+5\n2,Bo,3,5,8\n")
    bring('{"_id": "a", "timestamp": 1, "rolls": [{"total": 3}]}')
    rows = [event.data["row"] or "" for event in sim.log("t.db", type="action.requested")]
    assert {row.partition("@")[0] for row in rows} >= {
        "cdab36eeea2e1bbb-1",
        "c24959c2fc16eff5-1",
        "d0c5f5560837fbf0-1",
    }


@pytest.mark.parametrize(
    ("row", "answer", "total", "faces", "dropped"),
    [
        ("1d20+5,14,19", "15", 15, [10], []),
        ("1d20+5,14,19", "3,", 8, [3], []),
        ("1d20+5,14,19", "14=40", 40, [14], []),
        ("2d20kh+5,14 3,19", "14,17", 22, [14, 17], [0]),
        ("2d6,,7", "9", 9, [], []),
    ],
)
def test_an_imported_roll_can_be_amended(
    bring, stored, forklore, row, answer, total, faces, dropped
):
    sheet = f"Formula,Natural,Total\n{row}\n1d4,2,2\n"
    bring(sheet)
    forklore(f"amend t.db 3={answer}")
    forklore("amend t.db 5=3")
    bring(sheet)
    assert [(r.total, r.faces, r.dropped) for r in stored()] == [
        (total, faces, dropped),
        (3, [3], []),
    ]
    forklore("verify t.db")
    forklore("fork t.db same --at 1")
    assert records("t.db", "same") == records("t.db")


@pytest.mark.parametrize(
    ("row", "answer", "cause"),
    [
        (
            "1d20+5,14,19",
            "40",
            "a d20 cannot show 35; give both faces and total, which are now 14=19",
        ),
        ("1d6*2,3,6", "4,", "give both"),
        ("2d6,,7", "3,4", "correct the sheet"),
    ],
)
def test_an_amendment_that_cannot_be_worked_out_is_refused(bring, forklore, row, answer, cause):
    bring(f"Formula,Natural,Total\n{row}\n")
    assert cause in forklore(f"amend t.db 3={answer}", code=2).err


def backwards(pairs):
    return dict(reversed(pairs))


@pytest.mark.parametrize("reorder", [backwards, lambda pairs: dict(sorted(pairs))])
def test_an_export_whose_keys_were_reordered_is_restored(bring, forklore, reorder):
    forklore("run conspiracy --seed 3 --db first.db --set days=2")
    rows = (json.loads(line, object_pairs_hook=reorder) for line in sim.export("first.db"))
    bring("\n".join(map(json.dumps, rows)))
    assert records("t.db") == records("first.db")


def test_a_chat_is_read_in_the_encoding_that_is_given(forklore, here):
    said = '{"_id": "a", "speaker": {"alias": "Жанна"}, "content": "Hello"}'
    (here / "messages.db").write_bytes(said.encode("cp1251"))
    assert forklore("import messages.db --db t.db --with-chat --encoding cp1251").err == ""
    assert "Жанна: Hello" in forklore("replay t.db").out
