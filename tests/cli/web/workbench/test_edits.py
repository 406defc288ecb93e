"""Adding to a scenario's text and taking from it, in each way that TOML can write a table."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from forklore.cli.terminal.output import toml_value
from forklore.cli.web.workbench.edits import with_item, with_value, without, without_override
from forklore.cli.web.workbench.folder import Folder, version
from forklore.sim.engine.config.toml import parse_toml

ANA = "characters.ana"


@pytest.mark.parametrize(
    ("text", "left"),
    [
        (
            "# a\ncharacters.ana.level = 2 # hers\ncharacters.anabel = {} # b\n",
            "# a\ncharacters.anabel = {} # b\n",
        ),
        ("characters = { ana = { level = 2 }, bo = {} } # c", "characters = { bo = {} } # c"),
        ("characters = { ana.level = 2, bo = {}, ana.side = 'x' }", "characters = { bo = {} }"),
        ("[characters]\n  'Ana' = {}\n  bo = {}", "[characters]\n  bo = {}"),
        (
            "a = 1\n\n[characters.ana]\nx = '''\n[b]\n'''\n\n# b\n[b]\n\n[[characters.ana.y]]\nz = [\n1]",
            "a = 1\n\n# b\n[b]\n",
        ),
    ],
)
def test_a_table_goes_however_it_is_written(text, left):
    assert without(text, ANA) == left


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("days = 1 # d", "days = 1 # d\n\n[characters.ana]\nlevel = 2\n"),
        (
            "[characters]\nbo = {} # b\n\n[x]\n",
            "[characters]\nbo = {} # b\nana = { level = 2 }\n\n[x]\n",
        ),
        (
            "characters.bo = {}\ndays = 1\n",
            "characters.bo = {}\ncharacters.ana = { level = 2 }\ndays = 1\n",
        ),
        ("characters = { bo = {} }\n", "characters = { bo = {}, ana = { level = 2 } }\n"),
        (
            "[characters.bo]\nlevel = 1\n\n# x\n[x]\n",
            "[characters.bo]\nlevel = 1\n\n[characters.ana]\nlevel = 2\n\n# x\n[x]\n",
        ),
    ],
)
def test_a_new_table_is_written_after_its_like_and_as_they_are(text, added):
    assert with_value(text, ANA, {"level": 2}) == added
    assert without(added, ANA) == text.removesuffix("\n") + "\n"


@settings(max_examples=20)
@given(st.text())
@example('\x7f\x1b\r\\"""')
def test_any_text_is_written_as_itself(text):
    table = {"name": text, "actions": {"a b": {"do": f"{text}\n{text}"}}}
    assert parse_toml(with_value("days = 1", ANA, table))["characters"] == {"ana": table}
    assert "\n" not in toml_value(table)
    assert parse_toml(f"ana = {toml_value(table)}") == {"ana": table}


def test_a_list_keeps_its_comments():
    text = 'include = [\n  "5e", # rules\n]\n'
    assert with_item(text, "include", "m.toml") == text.replace('"5e"', '"5e", "m.toml"')
    assert with_item('include = "5e"\n', "include", "m") == 'include = ["5e", "m"]\n'


def test_an_override_takes_its_empty_tables_along():
    text = 'characters.ana = { like = "x", stats = { ac = 1 } }'
    assert without_override(text, f"{ANA}.stats.ac", ANA) == 'characters.ana = { like = "x" }'


@pytest.mark.filterwarnings("ignore:.*is not UTF-8")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_keeps_its_line_endings(tmp_path, ending, encoding):
    (path := tmp_path / "a.toml").write_bytes(f"# a{ending}days = 1{ending}".encode(encoding))
    Folder(tmp_path).save("a.toml", "# a\ndays = 2\n", over=version("# a\ndays = 1\n"))
    assert path.read_bytes() == f"# a{ending}days = 2{ending}".encode()
