import os
import zipfile
from pathlib import Path

import pytest

from forklore.events.errors import ForkloreError
from forklore.scenarios.formats.containers import read_in_child, workbook

FILES = Path(__file__).parent / "files"


@pytest.mark.parametrize(
    ("header", "row", "dice"),
    [
        ("Formula,Natural,Total", "1d6,6,6", (6, [6], [6], [], "all", [])),
        ("Die,Natural,Total", "d8,6,7", (7, [6], [8], [], "all", [])),
        ("Die,Natural,Total", "8,6,7", (7, [6], [8], [], "all", [])),
        ("Die,Roll", "d6,5", (5, [5], [6], [], "all", [])),
        ("Die,Total", "14,19", (19, [14], [20], [], "unknown", [])),
        ("Formula,Total", "1d20 + 5,19", (19, [14], [20], [], "all", [])),
        ("Roll,Total", "2d20kl-1,3", (3, [4], [20], [], "lowest", [])),
        ("Formula,Natural,Total", "2d6+1,7,8", (8, [7], [0], [], "all", [6, 6])),
        ("Formula,Natural,Total", '2d6+1,"3,4",8', (8, [3, 4], [6, 6], [], "all", [])),
        ("Formula,Natural,Total", "1d20+1d4,9,12", (12, [9], [20], [], "all", [4])),
        ("Natural,Total,Advantage", "17,19,yes", (19, [17], [20], [], "highest", [])),
        ("Natural,Total,Advantage", "17,19,Disadvantage", (19, [17], [20], [], "lowest", [])),
        ("Natural,Total,Advantage", "17,19,", (19, [17], [20], [], "all", [])),
        ("Natural,Total,Advantage", "17,19,maybe", (19, [17], [20], [], "unknown", [])),
        ("Natural,Total,Adv,Dis", "17,19,x,x", (19, [17], [20], [], "all", [])),
        ("Natural,Total,Adv", '"14, 3",19,x', (19, [14, 3], [20, 20], [1], "all", [])),
        ("Natural,Modifier,Total", '"14, 3",2,5', (5, [14, 3], [20, 20], [0], "all", [])),
        ("Natural,Total", '"14, 3",19', (19, [14, 3], [20, 20], [], "all", [])),
        ("Natural,Total", '"3, 4",7', (7, [3, 4], [0, 0], [], "all", [])),
        ("Natural,Total", "14,14+5", (19, [14], [20], [], "unknown", [])),
        ("Natural,Total", "12,17 (adv)", (17, [12], [20], [], "highest", [])),
        ("Natural,Total", "2,(1)", (-1, [2], [20], [], "unknown", [])),
        ("Kind,Total", 'Damage,"1,000"', (1000, [], [], [], "unknown", [0])),
        ("Kind,Total", "Stealth,12", (12, [], [], [], "unknown", [20])),
        ("Roll,Modifier,Total", "14,+5,19", (19, [14], [20], [], "unknown", [])),
        ("Formula,Natural,Total", "1d20+2,11,", (13, [11], [20], [], "all", [])),
        ("Formula,Natural", "3 + 1d8 - 1,5", (7, [5], [8], [], "all", [])),
        ("Formula,Natural", "2d6+1,7", (8, [7], [0], [], "all", [6, 6])),
        ("Formula,Natural", '1d20+1d4-2,"9,3"', (10, [9, 3], [20, 4], [], "all", [])),
        ("Formula,Natural", '2d20kl+5,"9,3"', (8, [9, 3], [20, 20], [0], "all", [])),
        ("Formula,Natural,Mod", "1d20+2,11,2", (13, [11], [20], [], "all", [])),
        ("Formula,Natural,Mod", "1d20+DEX,11,4", (15, [11], [20], [], "all", [])),
        ("Formula,Natural,Mod", "1d20,11,+2 +1", (14, [11], [20], [], "all", [])),
        ("Natural,Total", "14,17.14", (17, [14], [20], [], "unknown", [])),
        ("Formula,Total", "1d20+3.14,17.14", (17, [14], [20], [], "all", [])),
        ("Modifier,Total", "3,17.14", (17, [], [], [], "unknown", [20])),
        ("Roll,Modifier", "14,-2", (12, [14], [20], [], "unknown", [])),
    ],
)
def test_a_row_is_read_as_its_writer_meant_it(bring, stored, header, row, dice):
    assert bring(f"Player,{header}\nAna,{row}\n")["unread_columns"] == []
    assert [roll.dice for roll in stored()] == [dice]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("Ana,4,1.000", "one or a thousand"),
        ("Ana,4,12 or 13", "total is no whole number"),
        ("Ana,4/9,", "nothing says which counted"),
        ("Total,,120", "sums up other rows"),
    ],
)
def test_a_doubtful_row_is_skipped_for_its_own_cause(bring, row, cause):
    [skipped] = bring(f"Who,Natural,Total\nBo,1,1\n{row}\n")["skipped"]
    assert (cause in skipped["reason"], skipped["rows"]) == (True, [3])


@pytest.mark.parametrize(
    "row", ["1d20+1d4,9", "1d6*2,3", "1d20+DEX,9", "4d6kh3,1 2 3 4", "9-1d4,2"]
)
def test_a_total_that_does_not_follow_is_not_made_up(bring, row):
    [skipped] = bring(f"Formula,Natural\n1d4,1\n{row}\n")["skipped"]
    assert ("do not give one" in skipped["reason"], skipped["rows"]) == (True, [3])


@pytest.mark.parametrize(
    ("sheet", "flags", "throws"),
    [
        ("17\n2\n\n9\n", "", [("d20", 17, 20), ("d20", 2, 20), ("d20", 9, 20)]),
        ("4 \n6\n", "--die 6", [("d6", 4, 6), ("d6", 6, 6)]),
        ("Test\nOld;New\n4;6\n;1\n", "--die 6", [("Old", 4, 6), ("New", 6, 6), ("New", 1, 6)]),
        ("#,Red d8,d4\n1,7,2\n", "", [("Red d8", 7, 8), ("d4", 2, 4)]),
    ],
)
def test_a_sheet_may_have_nothing_but_faces(bring, stored, sheet, flags, throws):
    bring(sheet, flags)
    assert [(r.who, *r.faces, *r.sides) for r in stored()] == throws
    assert {roll.asked["kept"] for roll in stored()} == {"all"}


@pytest.mark.parametrize(
    ("sheet", "flags", "cause"),
    [
        ("Old,New\n4,6\n", "", "as in --die 6"),
        ("Old,New\n?,4\n1,2\n", "--die 6", "row 2: a d6 cannot show ?"),
        ("Old,New\n4,7\n", "--die 6", "row 2: a d6 cannot show 7"),
        ("4\n57\n", "", "row 2: a d20 cannot show 57"),
        ("1\n6\n3\n" * 4, "", "12 natural rolls, up to 6, are hardly a d20's"),
        ("Natural\n" + "14\n67\n93\n" * 4, "", "up to 93, are hardly a d20's"),
        ("Face,Count\n1,3\n2,4\n", "--die 6", "add a header"),
        ("Natural,Mod,Bonus\n4,1,2\n", "", "several columns of modifiers"),
    ],
)
def test_faces_of_a_die_in_doubt_are_refused(bring, sheet, flags, cause):
    assert cause in bring(sheet, flags, code=2)


def test_columns_that_only_look_like_dice_are_left_unread(bring, stored):
    rows = "".join(f"{n},3,1,2,12\n" for n in range(1, 6))
    account = bring(f"Roll #,Dice,Mod,Bonus,Total\n{rows}")
    assert sorted(account["unread_columns"]) == ["Bonus", "Dice", "Mod", "Roll #"]
    assert [roll.faces for roll in stored()] == [[]] * 5


def test_a_natural_that_cannot_be_read_is_said_to_be_missing(bring, stored):
    assert any("left out" in guess for guess in bring("Natural,Total\n4.5,12\n")["assumed"])
    assert stored()[0].dice == (12, [], [], [], "unknown", [20])


def test_a_sheet_that_is_silent_on_advantage_can_be_vouched_for(bring, stored):
    sheet = "Player,Character,Natural\nP,Ana,12\n"
    assert any("--straight" in guess for guess in bring(sheet)["assumed"])
    assert bring(sheet, "--straight")["corrected"] == 1
    assert [(r.who, r.asked["player"], r.asked["kept"]) for r in stored()] == [("Ana", "P", "all")]


@pytest.mark.parametrize(
    ("heading", "labels", "days"),
    [
        ("Date", "2026-03-12|2026-03-05|2026-03-12 21:30|2027-01-01", [2, 1, 2, 3]),
        ("Day", "5 March 2026|Mar 12 2026|2 April 2026", [1, 2, 3]),
        ("Session", "25/03/2026|01/04/2026|02/03/2026", [2, 3, 1]),
        ("Date", "46086||46093", [1, 1, 2]),
        ("Date", "05/03/2026|02/04/2026", [1, 2]),
        ("Episode", "S1E1|S1E2|S2E1", [1, 2, 3]),
        ("Episode", "C1E033|C1E034 part 2", [33, 34]),
        ("Session", "Session 2 (2026-03-05)|One-shot|Session 4: 12 Monks", [2, 2, 4]),
        ("Session", "Ashes 1|Ashes 2|Embers 1", [1, 2, 3]),
        ("Session", "Prologue|The Mill|Prologue", [1, 2, 1]),
    ],
)
def test_each_night_is_a_day(bring, stored, heading, labels, days):
    bring(f"{heading},Total\n" + "".join(f"{x},{n}\n" for n, x in enumerate(labels.split("|"))))
    assert [roll.day for roll in sorted(stored(), key=lambda roll: roll.total)] == days


def test_dates_whose_order_is_in_doubt_are_asked_about(bring, stored):
    sheet = "Date,Total\n02/03/2026,1\n01/04/2026,2\n04/01/2026,3\n"
    assert "'02/03/2026' may have the day or the month first" in bring(sheet, code=2)
    bring(sheet, "--dates dmy")
    assert [(r.total, r.asked["date"]) for r in stored()] == [
        (3, "2026-01-04"),
        (1, "2026-03-02"),
        (2, "2026-04-01"),
    ]


def test_notes_are_kept_if_asked_for(bring, notes):
    sheet = "Who,Total,Notes\nAna,12,=1+1 {actor} <b>\n"
    assert bring(sheet)["unread_columns"] == ["Notes"]
    assert [bring(sheet, "--with-chat")["chat"] for _ in range(2)] == [1, 0]
    assert notes() == ["Ana: =1+1 {actor} <b>"]


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_a_workbook_has_an_episode_to_a_sheet_in_any_layout(forklore, here, stored, kind):
    (here / "given").write_bytes((FILES / f"rolls.{kind}").read_bytes())
    said = forklore("import given --db t.db").out
    assert ("(row 3 of 'S1E1')" in said, "sheets were not read: About." in said) == (True, True)
    assert [roll[:4] for roll in stored()] == [
        (1, "Ana", 19, [14]),
        (2, "Bo", 5, [3]),
        (3, "Ana", 20, [20]),
    ]


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
@pytest.mark.usefixtures("no_child")
def test_merged_cells_stand_in_each_row_and_a_hidden_sheet_is_left(forklore, stored, kind):
    said = forklore(f"import {FILES / f'merged.{kind}'} --db t.db").out
    assert "hidden, and so were not read: Backup." in said
    assert [roll[:3] for roll in stored()] == [
        (4, "Ana", 19),
        (4, "Ana", 8),
        (4, "Bo", 11),
        (5, "Bo", 6),
        (5, None, 12),
    ]


@pytest.mark.usefixtures("no_child")
def test_a_sheet_that_copies_another_is_refused(forklore, here):
    with zipfile.ZipFile(FILES / "merged.xlsx") as old, zipfile.ZipFile("given", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'state="hidden"', b""))
    assert (
        "'Rolls' and 'Backup' have the same rolls" in forklore("import given --db t.db", code=2).err
    )


def test_a_sheet_says_which_encoding_was_taken(forklore, here, stored):
    (here / "r.csv").write_bytes("Who,Total\nНаталья,12\n".encode("cp1251"))
    assert "read as Windows-1251" in forklore("import r.csv --db t.db").out
    assert [roll.who for roll in stored()] == ["Наталья"]
    (here / "r.csv").write_bytes("Who,Total\nZoë,12\n".encode("mac-roman"))
    assert "read as" not in forklore("import r.csv --db t.db --overwrite --encoding macintosh").out
    assert [roll.who for roll in stored()] == ["Zoë"]


def test_a_date_that_cannot_be_read_does_not_join_its_neighbour(bring):
    assert "'31/13/2026' cannot be read" in bring(
        "Date,Total\n2026-03-05,1\n31/13/2026,2\n", code=2
    )


def test_a_workbooks_texts_count_towards_the_limit():
    assert workbook(FILES / "rolls.xlsx", 100) is None


def test_a_library_that_crashes_on_a_file_gives_an_error():
    with pytest.raises(ForkloreError, match=r"rolls\.xls cannot be read: it is damaged"):
        read_in_child(lambda path, limit: os._exit(1), FILES / "rolls.xls", 0)


@pytest.mark.parametrize("member", ["xl/workbook.xml", "w/data/messages.db"])
def test_the_limit_holds_for_what_an_archive_unpacks_to(forklore, here, member):
    with zipfile.ZipFile(here / "given", "w") as archive:
        archive.writestr(member, "x")
        archive.getinfo(member).file_size = 10**9 + 1
    assert (
        "unpacks to more than the limit of 1 GB" in forklore("import given --db t.db", code=2).err
    )
