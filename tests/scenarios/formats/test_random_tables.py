import json

import pytest

from forklore.events.errors import ForkloreError
from forklore.events.values import thaw
from forklore.scenarios.files import load
from forklore.scenarios.formats.text import MAX_FILE_BYTES
from forklore.sim.engine.loading.rulebook import Rulebook
from support.rules import Table


@pytest.fixture
def rules_with(tmp_path):
    def rules_with(content, keys=""):
        (tmp_path / "t.csv").write_text(content, encoding="utf-8")
        (tmp_path / "s.toml").write_text(f'[counters.loot]\n[tables.t]\nfile = "t.csv"\n{keys}')
        return load(tmp_path / "s.toml")._rules

    return rules_with


def told(rules, *answers):
    table = Table(rules)
    table.do("draw", answers=answers)
    return table.story()[1:]


def test_a_cell_can_hold_a_script(rules_with):
    rules = rules_with('text,do\nGold.,"repeat 2:\n  counters.loot += 3"')
    assert told(rules, 1)[-1] == "Loot rises from 3 to 6."


def test_what_a_log_keeps_needs_no_file(rules_with, tmp_path):
    rules = rules_with("Card,Text\nQH,A friend.\nrest,Nobody.\n")
    (tmp_path / "t.csv").unlink()
    kept = Rulebook(thaw(rules.data), rules.catalogue)
    assert told(kept, "QH") == ["T (the queen of hearts): A friend."]


@pytest.mark.parametrize(
    ("content", "keys", "answer", "line"),
    [
        ("Entry\nRain.\nSun.", "", 2, "T (card 2): Sun."),
        ("Card,Weather\nred,Rain.\nblack,Sun.", "", "2S", "T (the 2 of spades): Sun."),
        ("Suit,Rank,Text\nSpades,K,Sun.\n,rest,Rain.", "", "KS", "T (the king of spades): Sun."),
        ("Card,Sky,Sea\n1,Rain.,Calm.\n2,Sun.,", 'column = "sea"', 1, "T (card 1): Calm."),
        ("Sky,Sea\nRain.,\nSun.,Calm.", 'column = "Sea"', 1, "T (card 1): Calm."),
        ("Weight;Text\n3,0;Rain.\n;Sun.", "", 2, "T: Sun."),
        ("2d6,Result\n2-6,Rain.\n7+,Sun.", "", 9, "T (rolled 9): Sun."),
        ("Roll,Result\n1,Rain.\n2,Sun.", 'roll = "d2"', 1, "T (rolled 1): Rain."),
    ],
)
def test_the_columns_say_what_kind_of_table_it_is(rules_with, content, keys, answer, line):
    assert told(rules_with(content, keys), answer) == [line]


@pytest.mark.parametrize("quote", ['""', "“"])
def test_a_row_can_have_effects(rules_with, quote):
    do = '"{ action = #change#, counter = #loot#, by = 2 }"'.replace("#", quote)
    rules = rules_with(f"text,do,success\nGold.,{do},YES")
    assert told(rules) == ["T (card 1): Gold.", "Loot rises from 0 to 2."]
    assert rules.settings["tables"]["t"].entries.rows[0].success is True


def test_a_file_of_names(rules_with):
    rules = rules_with("Masculine,Feminine\nEl-r-ond,Ar-w-en\nTho-r-in,Mi-r-iel")
    assert told(rules, "feminine", 1, 2) == ["Card 1 and card 2 spell Arriel."]


@pytest.mark.parametrize(
    ("content", "keys", "cause"),
    [
        ("card,text\n\nQH,a\nharts,b", "", "t.csv, row 4: 'harts' is no card.*'hearts'"),
        ("card,text\nQH,a", "", "t.csv: its entries cover 1 card, and its deck needs 52"),
        ("weight,text\n1.000,a", "", "t.csv, row 2: a weight is a plain whole number"),
        ("weight,text\n0,a", "", "t.csv, row 2: weight: must be from 1"),
        ("text,success\na,maybe", "", "t.csv, row 2: 'success' is yes, no or empty"),
        ("text,do\na,{ lose 2 }", "", "t.csv, row 2: 'do' should be written like"),
        ("text,do\na,lose 2", "", "t.csv, row 2: do: unexpected '2'.*column 6 of the cell"),
        ("text,do\na,{ action = 'chnge' }", "", "t.csv, row 2: do.1.action: .*'change'"),
        ("masculine\nAl-b-ert\nBob", "", 't.csv, row 3: cut "Bob" into'),
        ("card,Sky,Sea\n1,a,b", "", 'with column = "Sky" or "Sea"'),
        ("card,Sky\n1,a", 'column = "Skye"', "has no column 'Skye'; did you mean 'Sky'"),
        ("card\nQH", "", "needs a column headed 'text'"),
        ("card,text\nrest,", "", "none of its rows has any text"),
        ("card,text\n", "", "has no rows below its header"),
        ("text\na", 'entries = ["b"]', "give 'file' or 'entries', not both"),
        ("text\na", '[tables.u]\nfile = "u.csv"', r"tables\.u\.file: .*u\.csv: no such file"),
    ],
)
def test_errors_name_the_file_the_row_and_the_cause(rules_with, content, keys, cause):
    with pytest.raises(ForkloreError, match=cause):
        rules_with(content, keys)


def test_a_file_past_the_limit_is_refused(rules_with):
    with pytest.raises(ForkloreError, match="larger than the limit of 10 MB"):
        rules_with("x" * (MAX_FILE_BYTES + 1))


def roll_table(*results, **keys):
    return json.dumps({"name": "Sky", "formula": "1d4", "results": results, **keys}, indent=1)


RAIN = {"range": [1, 3], "text": "<p>@UUID[Item.a]{Rain} &amp; wind.</p>"}
SUN = {"range": [4, 4], "name": "Sun", "description": "<b>Hot</b>."}


@pytest.mark.parametrize(
    ("content", "keys", "answer", "line"),
    [
        (
            "# Sky\n\n| d4 | Sky |\n|:-:|---|\n| 1–3 | Rain. |\n| 4 | **Sun** \\| [heat](x). |",
            "",
            4,
            "T (rolled 4): Sun | heat.",
        ),
        ("| Sky |\n|---|\n| Rain. |\n| Sun. |", "", 1, "T (card 1): Rain."),
        (
            "d2|Sky\n-|-\n1-2|Rain.\n\nd2|Sea\n-|-\n1-2|Calm.",
            'column = "Sea"',
            1,
            "T (rolled 1): Calm.",
        ),
        (
            "Weather\n1. Rain, as a result\n   of wind.\n2. Sun.",
            "",
            1,
            "T (rolled 1): Rain, as a result of wind.",
        ),
        ("1. Rain.\n1. Sun.", "", 2, "T (rolled 2): Sun."),
        ("Sky (2d6)\n\n2-6) Rain.\n7-12) Sun.", "", 9, "T (rolled 9): Sun."),
        ("01–50 Rain.\n51–00 Sun.", "", 100, "T (rolled 100): Sun."),
        ("Text\n1. Rain.\n2. Sun.", "", 2, "T (card 2): 2. Sun."),
        (roll_table(RAIN, SUN), "", 2, "T (rolled 2): Rain & wind."),
        (
            roll_table(RAIN, SUN, {"range": [4, 4], "text": "Flies."}),
            "",
            4,
            "T (rolled 4): Sun: Hot.; Flies.",
        ),
        (
            roll_table(RAIN | {"range": [3, 3]}, SUN, replacement=False),
            "",
            2,
            "T (card 2): Sun: Hot.",
        ),
    ],
)
def test_tables_are_read_as_they_are_published(rules_with, content, keys, answer, line):
    assert told(rules_with(content, keys), answer) == [line]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("d2|Sky\n-|-\n1-2|Rain.\n\nd2|Sea\n-|-\n1-2|Calm.", "has 2 tables"),
        ("d2|Sky\n-|-\n1|Rain|snow.\n2|Sun.", "row 3: it has more cells"),
        ("1. Rain.\n2. Sun.\n\nSea\n1. Calm.", "row 4: it has no number"),
        ("1. Rain.\n2. Sun.\n4. Fog.", "no entry.* 3|3 .*no entry"),
        ("2-6. Rain.\n7-12. Sun.", "which dice"),
        ('{"name": "Ana"}', "no RollTable"),
        (roll_table(RAIN, SUN, replacement=False), "without replacement"),
    ],
)
def test_a_published_table_that_is_in_doubt_is_refused(rules_with, content, cause):
    with pytest.raises(ForkloreError, match=cause):
        rules_with(content)
