import csv

import pytest

from forklore import sim
from support.campaigns import records
from torture.samples import LEDGER, ROLLS, TABLE, message


def rolled():
    return [
        (e.day, e.data["actor"], e.data["total"], e.data["faces"])
        for e in sim.log("t.db", type="dice.rolled")
    ]


@pytest.fixture
def table(forklore, here):
    (here / "s.toml").write_text(TABLE, encoding="utf-8")
    forklore("start s.toml --db t.db --seed 1")


def test_an_export_restores_whole_and_only_once(forklore, here):
    forklore("run tracker --seed 3 --db t.db")
    forklore("fork t.db side --answer 2=1")
    forklore("fork t.db deep --branch side --at 7 --seed 2")
    forklore("undo t.db")
    forklore("export t.db --out t.jsonl")
    forklore("import t.jsonl --db copy.db")
    assert sim.branches("copy.db") == sim.branches("t.db")
    assert all(
        records("copy.db", one.name) == records("t.db", one.name) for one in sim.branches("t.db")
    )
    assert forklore("export copy.db").out == (here / "t.jsonl").read_text("utf-8")
    assert "all of it already" in forklore("import t.jsonl --db copy.db").out
    forklore("verify copy.db")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda lines: lines[:-3], "cut short"),
        (lambda lines: lines[:8] + lines[9:], "rows before it"),
        (
            lambda lines: [line.replace('"position":4', '"position":5') for line in lines],
            "event 3 of branch 'main'",
        ),
        (lambda lines: [lines[0].replace(":1", ":2"), *lines[1:]], "format 2"),
    ],
)
def test_a_spoilt_export_is_refused_and_leaves_no_file(forklore, here, spoil, cause):
    forklore("run tracker --seed 3 --db t.db")
    (here / "t.jsonl").write_text("".join(spoil(list(sim.export("t.db")))), encoding="utf-8")
    error = forklore("import t.jsonl --db copy.db", code=2).err
    assert (cause in error, error.count("t.jsonl")) == (True, 1)
    assert sorted(path.name for path in here.iterdir()) == ["t.db", "t.jsonl"]


def test_a_ledger_is_applied_through_the_rules_and_only_its_new_rows(forklore, here, table):
    (here / "l.csv").write_text(LEDGER, encoding="utf-8")
    forklore("import l.csv --db t.db")
    assert rolled() == [
        (1, "ana", 9, [9]),
        (2, "ana", 7, [3, 4]),
        (2, "ana", 7, [3, 4]),
        (2, None, 6, [6]),
    ]
    assert [(e.day, e.data["text"]) for e in sim.log("t.db", type="note")] == [
        (1, "Ana's plan; take two"),
        (4, "=1+1"),
    ]
    before = records("t.db")
    assert "Skipped 6: imported before" in forklore("import l.csv --db t.db").out
    assert records("t.db") == before
    (here / "l.csv").write_text(LEDGER + "4,note,,text=More,\n", encoding="utf-8")
    assert forklore("import l.csv --db t.db --json").json["imported"] == 1
    forklore("verify t.db")
    forklore("export t.db --csv --out t.csv")
    with (here / "t.csv").open(encoding="utf-8-sig") as exported:
        assert "'=1+1" in [row["text"] for row in csv.DictReader(exported)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("5,check,ana,stat=boldly difficulty=8,13", "cannot show 13"),
        ("3,note,,text=x,", "has reached day 4"),
        ("x,note,,text=x,", "no whole number"),
    ],
)
def test_a_ledger_is_all_or_nothing_and_names_the_row(forklore, here, table, row, cause):
    (here / "l.csv").write_text(LEDGER + row, encoding="utf-8")
    error = forklore("import l.csv --db t.db", code=2).err
    assert ("l.csv, row 8" in error, cause in error, len(records("t.db"))) == (True, True, 1)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_ledger_as_a_spreadsheet_saves_it_is_the_same_ledger(forklore, here, table, encoding):
    (here / "clean.csv").write_text(LEDGER, encoding="utf-8")
    forklore("import clean.csv --db t.db")
    header, *rows = csv.reader(LEDGER.splitlines())
    with (here / "saved.csv").open("w", encoding=encoding, newline="") as saved:
        csv.writer(saved, delimiter=";").writerows(
            [["My ledger"], [], [f" {h.upper()} " for h in header], [""] * 5, *rows]
        )
    assert forklore("import saved.csv --db t.db --json").json["imported"] == 0


def test_a_sheet_of_rolls_as_real_ones_are(forklore, here):
    (here / "r.csv").write_text(ROLLS)
    assert (
        "Skipped 1: no whole number in its total or natural roll (row 5)"
        in forklore("import r.csv --db t.db").out
    )
    assert rolled() == [
        (33, "Vex", 25, [18]),
        (33, "Vex", 20, [20]),
        (33, "Grog", 14, [9]),
        (34, "Grog", 7, []),
    ]
    luck = sim.show("t.db").luck
    assert (luck["Vex"].mean, luck["Vex"].expected, luck["Grog"].rolls, luck["Grog"].z) == (
        19,
        10.5,
        2,
        None,
    )
    assert "no verdict" in forklore("show t.db").out
    forklore("verify t.db")
    forklore("fork t.db same --at 1")
    assert records("t.db", "same") == records("t.db")


def test_map_names_the_columns_that_are_not_found(forklore, here):
    (here / "r.tsv").write_text("Wer\tWurf\tName\nAna\t12\tx\n")
    assert "--map total=" in forklore("import r.tsv --db t.db", code=2).err
    forklore("import r.tsv --db t.db --map who=wer --map total=Wurf")
    assert rolled() == [(1, "Ana", 12, [])]


def test_foundrys_journal_is_played_out_and_sorted(forklore, here):
    lines = [
        message("late", 10**9, 30, 31),
        message("edited", 2, 1),
        message("gone", 3, 99),
        message("chat", 4),
        message("edited", 2, 19),
        '{"$$deleted": true, "_id": "gone"}',
        '{"_id": "torn',
    ]
    (here / "messages.db").write_text("\n".join(lines))
    report = forklore("import messages.db --db t.db --json").json
    assert rolled() == [(1, "Ana", 19, [3, 17]), (2, "Ana", 30, [3, 17]), (2, "Ana", 31, [3, 17])]
    assert sorted(row for skipped in report["skipped"] for row in skipped["rows"]) == [2, 3, 4, 7]
    first = next(sim.log("t.db", type="dice.rolled")).data
    assert (first["expression"], first["dropped"], first["purpose"]) == (
        "2d20kh + @mod[fire]",
        [0],
        "Stealth",
    )
    assert forklore("import messages.db --db t.db --json").json["imported"] == 0
    forklore("verify t.db")


def test_a_sheet_of_rolls_is_read_through_its_typists_habits(forklore, here):
    (here / "r.csv").write_text("Who,Action,Total,Mood\nVex,Attack,Nat20=27,\nvex,Attack,nat 1!,\n")
    assert "not read: Mood." in forklore("import r.csv --db t.db").out
    assert rolled() == [(1, "Vex", 27, [20]), (1, "Vex", 1, [1])]
    assert next(sim.log("t.db", type="dice.rolled")).data["purpose"] == "Attack"


def test_equal_rolls_on_other_dates_are_other_rolls(forklore, here):
    for date, added in [("2026-03-05", 1), ("2026-03-12", 1), ("3/5/26", 0)]:
        (here / "r.csv").write_text(f"Date,Who,Total\n{date},Vex,12\n")
        assert forklore("import r.csv --db t.db --json").json["imported"] == added


def test_a_ledger_says_which_columns_it_left_and_that_it_needs_rules(forklore, here, table):
    (here / "l.csv").write_text("Action,Actor,Arguments,Difficulty\ncheck,ana,Stat=boldly,11\n")
    assert "--scenario" in forklore("import l.csv --db new.db", code=2).err
    assert "without its Difficulty" in forklore("import l.csv --db t.db", code=2).err
    (here / "l.csv").write_text("Action,Actor,Arguments,Mood\ncheck,ana,Stat=boldly,grim\n")
    assert forklore("import l.csv --db t.db --json").json["unread_columns"] == ["Mood"]


def test_a_ledger_that_fails_names_the_columns_that_it_left(forklore, here, table):
    (here / "l.csv").write_text("Action,Actor,Stat\ncheck,ana,boldly\n")
    assert "were not read: Stat;" in forklore("import l.csv --db t.db", code=2).err


def test_events_saved_for_a_spreadsheet_are_not_taken_for_rolls(forklore, table):
    forklore("export t.db --csv --out events.csv")
    assert "without --csv" in forklore("import events.csv --db new.db", code=2).err


def test_a_sheet_with_no_header_is_told_the_columns(forklore, here):
    (here / "r.csv").write_text("Vex,12\n")
    assert "such as: day, actor, action," in forklore("import r.csv --db t.db", code=2).err
