"""Templates from the rows of a CSV file or a workbook."""

from pathlib import Path
from zipfile import ZipFile

import pytest

from forklore import scenarios, sim
from forklore.events.errors import ForkloreError

pytestmark = pytest.mark.usefixtures("here")

ROWS = [
    ["Name", "Like", "AC", "Bite", "Max HP", "Resists", "Flies"],
    ["Wolf", "", 13, "2d4+2", "4 + 6 * actor.level", "", "no"],
    ["Dire Wolf", "Wolf", 14, "", "", "fire, cold", "yes"],
]
TEMPLATES = {
    "wolf": {
        "name": "Wolf",
        "stats": {"ac": 13, "bite": "2d4+2", "max_hp": "4 + 6 * actor.level", "flies": 0},
    },
    "dire_wolf": {
        "name": "Dire Wolf",
        "like": ["Wolf"],
        "stats": {"ac": 14, "resists": ["fire", "cold"], "flies": 1},
    },
}


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_each_row_is_a_template(separator, encoding):
    lines = (separator.join(f'"{cell}"' for cell in row) for row in ROWS)
    Path("m.csv").write_text("\r\n".join(["My monsters", "", *lines, ""]), encoding)
    assert scenarios.templates("m.csv") == TEMPLATES


@pytest.mark.parametrize(
    ("cell", "texts"),
    [
        ("acid, fire, and cold", ["acid", "fire", "cold"]),
        ("sand and ash", ["sand", "ash"]),
        ('["rock and roll", ash]', ["rock and roll", "ash"]),
    ],
)
def test_a_list_may_be_written_as_it_is_spoken(cell, texts):
    Path("m.csv").write_text(f"name\tresists\nRat\t{cell}")
    assert scenarios.templates("m.csv")["rat"]["stats"] == {"resists": texts}


def test_a_workbook_reads_as_its_csv_does():
    def cell(value):
        kind = f'"float" office:value="{value}"' if isinstance(value, int) else '"string"'
        return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    def sheet(name, rows):
        lines = (f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
        return f'<table:table table:name="{name}">{"".join(lines)}</table:table>'

    spaces = " ".join(
        f'xmlns:{one}="urn:oasis:names:tc:opendocument:xmlns:{one}:1.0"'
        for one in ("office", "table", "text")
    )
    sheets = sheet("Notes", [["Read me first"]]) + sheet("Beasts", ROWS)
    with ZipFile("m.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f"<office:document {spaces}>{sheets}</office:document>")
    assert scenarios.templates("m.ods") == TEMPLATES


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("ac,hp\n1,2", "needs a column headed 'name'"),
        ("name,ac\n", "no rows below its header"),
        ("name,ac\nRat,1\n,2", "row 3: it has no name"),
        ("name,ac\nRat,1\nrat,2", "row 3: row 2 is 'rat' too"),
        ("name,ac,AC\nRat,1,2", "mean the same"),
        ("name;xp\nRat;1,000", 'row 2: xp: "1,000" can be read in two ways'),
        ("name,might\nRat,(2)", "can be read in two ways"),
        ("name,bite\nRat,2–7", 'row 2: bite: "2-7" may be a range'),
        ("name,cr\nRat,2024-01-04", 'row 2: cr: "2024-01-04" is a date'),
    ],
)
def test_a_faulty_sheet_is_refused(text, told):
    Path("m.csv").write_text(text)
    with pytest.raises(ForkloreError, match=told):
        scenarios.templates("m.csv")


@pytest.mark.parametrize("cell", ["1/4", "thirteen", "2d", "13 (hide)"])
def test_a_faulty_cell_is_shown_at_its_row_and_stops_no_other_fight(cell):
    Path("m.csv").write_text(f"name,ac\nWolf,13\nRat,{cell}\n")
    Path("game.toml").write_text(
        'include = ["m.csv"]\ncharacters.rex.like = "wolf"\nmetrics.ac = "characters.rex.ac"'
    )
    [problem] = scenarios.validate("game.toml")
    assert problem.startswith("game.toml: templates.rat.stats.ac: ")
    assert problem.endswith("(m.csv, row 3)")
    assert sim.simulate(scenarios.load("game.toml"), runs=2).metrics["ac"].mean == 13


def fifth_edition(sheet):
    Path("m.csv").write_text(sheet)
    Path("game.toml").write_text(
        'include = ["5e", "m.csv"]\ncharacters.ana.like = "fighter"\ncharacters.foe.like = "brute"'
    )
    return scenarios.load("game.toml")


@pytest.mark.parametrize(
    ("headings", "cells", "told"),
    [
        ("Like,Hit Points,AC", "creature,30,14", r"needs 'max_hp' \(hit points\)"),
        ("Like,Max HP,Armor Class", "creature,30,14", r"needs 'ac' \(armour class\)"),
        ("Like,Hit Points", "orc,30", "hit_points: no rule reads .* max_hp"),
        ("Like,HP", "orc,30", "hp: the rules keep 'hp' themselves.* max_hp"),
        ("Like,Damage", "orc,2d6", "damage: no rule reads"),
        ("Like,STR", "orc,17", "17 cannot be 'str' .a modifier"),
        ("Like,STR,DEX", "orc,10,10", "10 cannot be 'dex'"),
        ("Max HP,AC", "30,14", "for a row that is like 'creature'"),
    ],
)
def test_a_row_in_play_never_has_figures_other_than_its_own(headings, cells, told):
    with pytest.raises(ForkloreError, match=rf"{told}.*\(m.csv, row 2\)"):
        fifth_edition(f"Name,{headings}\nBrute,{cells}")


def test_notes_inherited_stats_and_rows_out_of_play_may_go_unread():
    game = fifth_edition(
        "Name,Like,Max HP,AC,STR,XP,# CR,Source,Speed\n"
        "Brute,creature,30,14,3,100,1/4,Mine,\nHare,orc,,,,,,,50"
    )
    asked = {"metrics.it": "100 * characters.foe.max_hp + characters.foe.ac"}
    assert sim.simulate(game.changed(asked), runs=2, engine="python").metrics["it"].mean == 3014
    with pytest.warns(UserWarning, match="hare.stats.speed: nothing reads"):
        game.changed({"characters.foe.like": "hare"})


@pytest.mark.parametrize("read", ["target.armour", "target.Armour"])
def test_a_column_may_be_read_by_someone_elses_action(read):
    Path("m.csv").write_text("Name,Armour\nGoblin,12")
    Path("game.toml").write_text(
        f"""
        include = "m.csv"
        schedule = "characters.ana.strike(target = characters.foe)"
        counters.hits = {{}}
        characters = {{ ana.like = "hero", foe.like = "goblin" }}
        templates.hero.stats.armour = 16
        templates.hero.actions.strike.do = "counters.hits += 1d20 >= {read}"
        """
    )
    assert sim.solve(scenarios.load("game.toml")).metrics["counters.hits"].mean * 20 == 9


@pytest.mark.parametrize("junk", [True, 3, "x", [1]])
def test_stats_that_are_no_table_are_refused(junk):
    game = fifth_edition("Name,Like,Max HP,AC\nBrute,creature,30,14")
    with pytest.raises(ForkloreError, match=r"fighter\.stats"):
        game.changed({"templates.fighter.stats": junk})


def test_stats_that_a_change_takes_away_are_asked_for():
    game = fifth_edition("Name,Like,Max HP,AC\nBrute,creature,30,14")
    with pytest.raises(ForkloreError, match="it needs 'max_hp'"):
        game.changed({"templates.fighter.stats": None})
