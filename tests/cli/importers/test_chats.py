import json
import shutil
import zipfile
from pathlib import Path

import pytest

FILES = Path(__file__).parent / "files"


def sample(name):
    return (FILES / name).read_text("utf-8")


@pytest.fixture
def world(here):
    """Its stores were written by LevelDB itself: a compressed table, and a log that overrides it."""
    shutil.unpack_archive(FILES / "world.zip", here)
    return here / "ashes"


@pytest.mark.parametrize("given", ["ashes/data/messages", FILES / "world.zip"])
def test_a_foundry_world_is_read_as_it_last_stood_and_left_alone(forklore, stored, world, given):
    def files():
        return {path: path.read_bytes() for path in world.rglob("*") if path.is_file()}

    before = files()
    assert "messages.db beside 'messages' is stale" in forklore("import --db t.db", given).out
    assert [(*roll[:4], roll.asked["player"]) for roll in stored()] == [
        (1, "Ana", 17, [14], "Player One"),
        (1, "Wolf", 12, [9], "Player One"),
        (2, "Bo", 8, [5], "Player Two"),
    ]
    assert files() == before


@pytest.mark.usefixtures("no_child")
def test_chat_joins_its_evening_later_and_whispers_only_if_asked_for(forklore, notes, world):
    forklore("import ashes --db t.db")
    forklore("import ashes --db t.db --with-chat")
    assert notes() == ["Ana: We run & hide."]
    story = forklore("replay t.db").out
    assert story.index("Wolf") < story.index("We run") < story.index("Day 2")
    forklore("import ashes --db t.db --with-whispers")
    assert notes() == ["Ana: We run & hide.", "Ana: Psst."]


def test_a_stale_journal_and_a_damaged_table_are_named(forklore, world):
    assert "is stale" in forklore("import ashes/data/messages.db --db t.db").out
    [table] = world.glob("data/messages/*.ldb")
    table.write_bytes(table.read_bytes()[:-9])
    assert f"{table.name} is damaged" in forklore("import ashes --db t.db", code=2).err


D6 = {"class": "Die", "faces": 6, "results": [{"result": 3}, {"result": 4}]}


@pytest.mark.parametrize(
    "parts",
    [
        {"dice": [D6], "terms": [{"number": 10}, "*", {"number": 2}]},
        {"terms": [{"operands": [{"term": {"operands": [D6, {"number": 3}]}}, {"number": 2}]}]},
        {"dice": [D6], "terms": [{"term": "2d6+3", "roll": {"terms": [D6]}}]},
    ],
)
def test_foundrys_nested_dice_are_found_once(bring, stored, parts):
    bring(json.dumps({"_id": "a", "rolls": [{"formula": "(2d6+3)*2", "total": 20, **parts}]}))
    assert [roll.dice for roll in stored()] == [(20, [3, 4], [6, 6], [], "all", [])]


def test_an_unnamed_player_keeps_one_name_as_the_log_grows(bring, stored):
    lines = [
        json.dumps({"_id": n, "user": "u", "speaker": {"alias": alias}, "rolls": [{"total": n}]})
        for n, alias in enumerate(["Ana", "Wolf", "Wolf"])
    ]
    bring(lines[0])
    bring("\n".join(lines))
    assert [roll.asked["player"] for roll in stored()] == ["Ana"] * 3


@pytest.mark.usefixtures("no_child")
def test_foundrys_text_adds_nothing_to_the_world_that_it_came_from(forklore, bring, stored, world):
    forklore("import ashes --db t.db")
    year, month, day = stored()[0].asked["date"].split("-")
    text = f"[{month}/{day}/{year}, 1:00:00 PM] Ana\n1d20 + 3 = 14 + 3 = 17\n1d4 = 2 = 2\n"
    assert bring(text)["imported"] == 1


LOGS = {
    "foundry.txt": [
        (1, "Añá", "roll", (17, [14], [20], [], "all", [])),
        (2, "Bo", "roll", (15, [12], [20], [], "highest", [4])),
        (2, "Bo", "roll", (9, [2], [8], [], "all", [6, 6])),
    ],
    "roll20.html": [
        (1, "Añá", "roll", (17, [2, 14], [20, 20], [0], "all", [])),
        (1, "Añá", "roll", (11, [3, 6, 2], [6, 6, 4], [], "all", [])),
        (2, "Bo", "STEALTH", (12, [11, 4], [20, 20], [1], "all", [])),
    ],
    "chatlog.html": [
        (1, "Añá", "Attack: Club", (20, [15], [20], [], "all", [])),
        (1, "Añá", "Damage: Club", (10, [], [], [], "all", [6, 6])),
        (2, "Bo", "Save: Dexterity", (11, [12, 2], [20, 20], [1], "all", [])),
        (2, "Bo", "Skill: Stealth", (9, [7, 18], [20, 20], [1], "all", [])),
    ],
    "discord.json": [
        (1, "Añá", "roll", (19, [14], [20], [], "all", [])),
        (2, "Cy", "Frost: Damage", (9, [6, 3], [6, 6], [], "all", [])),
        (2, "Wolf", "Frost: DEX Save", (6, [20, 4], [20, 20], [0], "all", [])),
    ],
}


@pytest.mark.parametrize("name", LOGS)
def test_a_chat_log_is_known_by_its_content_and_imported_once(bring, stored, forklore, name):
    bring(sample(name))
    assert bring(sample(name))["imported"] == 0
    assert [(r.day, r.who, r.asked["purpose"], r.dice) for r in stored()] == LOGS[name]
    assert stored()[-1].asked["date"] == "2026-03-12"
    forklore("verify t.db")


@pytest.mark.parametrize(
    ("name", "said", "whispered"),
    [
        ("foundry.txt", [], ["Bo: We run."]),
        ("roll20.html", ["Añá: Take <that>!"], ["Bo: Psst."]),
        ("chatlog.html", ["Bo: I got [d20 = 20]"], ["Bo -> GM: Psst."]),
        ("discord.json", ["Añá: 1d20 (20) = `20`, honest", "Añá: !cast frost"], []),
    ],
)
def test_whispers_stay_out_of_the_chat_unless_asked_for(bring, notes, name, said, whispered):
    bring(sample(name), "--with-chat")
    assert notes() == said
    bring(sample(name), "--with-whispers")
    assert notes() == said + whispered


@pytest.mark.parametrize(
    ("name", "players"),
    [("roll20.html", ["Añá", "Añá", None]), ("discord.json", ["player_one"] * 3)],
)
def test_the_player_behind_an_alias_is_kept(bring, stored, name, players):
    bring(sample(name))
    assert [roll.asked.get("player") for roll in stored()] == players


@pytest.mark.parametrize(
    ("content", "seems"),
    [
        (b"%PDF-1.7\n\0", "a .pdf file"),
        (b"\x89PNG\r\n\x1a\n\0", "a .png file"),
        (b"who,total\n" + bytes(8), "not a text file"),
        (b"We met at the inn, and left.\n", "plain text"),
        (b"<html><body>Our campaign</body></html>", "a web page"),
        (b"<html><script>var msgdata = 'e30=';</script>", "the source of Roll20's archive"),
        (b'{\n  "name": "Ana"\n}', "JSON of some other kind"),
        (b'{"results": [{"range": [1, 1]}]}', "a Foundry RollTable"),
        (None, "a zip file with no Foundry chat"),
    ],
)
def test_any_other_file_is_told_what_it_seems_to_be_and_what_is_read(
    forklore, here, content, seems
):
    with zipfile.ZipFile(here / "given", "w") as archive:
        archive.writestr("map.txt", "x")
    if content:
        (here / "given").write_bytes(content)
    error = forklore("import given --db t.db", code=2).err
    assert (f"seems to be {seems}" in error, "Roll20" in error, "header" in error) == (
        True,
        True,
        False,
    )
