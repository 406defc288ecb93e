"""A spoilt file is refused by name, and leaves nothing. One that is taken gives a sound campaign."""

import json
from pathlib import Path

import pytest
from hypothesis import strategies as st

from forklore import sim
from torture.children import attempt
from torture.fuzzing import fuzz, mangled, places
from torture.samples import LEDGER, ROLLS, TABLE, message

JUNK = [
    None,
    True,
    -1,
    0,
    1,
    2,
    99,
    1.5,
    1e300,
    2**63,
    "",
    "x",
    "main",
    "\0",
    [],
    [[]],
    {},
    {"x": 1},
]
FILES = Path(__file__).parents[1] / "cli/importers/files"
FOUNDRY = "\n".join([message("a", 1, 5, 6), message("b", 10**9, 7)])


@pytest.fixture(autouse=True)
def rules(here):
    (here / "s.toml").write_text(TABLE, encoding="utf-8")


@pytest.fixture
def export(forklore):
    forklore("run tracker --seed 3 --db t.db --set days=2")
    forklore("fork t.db side --answer 2=1")
    lines = "".join(sim.export("t.db"))
    Path("t.db").unlink()
    return lines


def imports(content):
    Path("given").write_bytes(content)
    Path("t.db").unlink(missing_ok=True)
    code, errors = attempt("import given --db t.db --scenario s.toml")
    left = {path.name for path in Path().iterdir()} - {"given", "s.toml"}
    assert (code, left) in [(0, {"t.db"}), (2, set())], errors
    if code:
        assert errors.startswith("error: given"), errors
        return False
    for branch in sim.branches("t.db"):
        sim.show("t.db", branch=branch.name)
    for line in ("verify t.db", "replay t.db", "branches t.db"):
        assert attempt(line) == (0, "")
    return True


@st.composite
def with_junk(draw, lines):
    """JSON Lines that are still JSON, with one value replaced or left out."""
    rows = [json.loads(line) for line in lines.splitlines()]
    row = rows[draw(st.integers(0, len(rows) - 1))]
    if "roll" in row:
        row["roll"] = json.loads(row["roll"])
    shallow = draw(st.booleans())
    *path, last = draw(st.sampled_from([at for at, _ in places(row) if not (shallow and at[1:])]))
    for key in path:
        row = row[key]
    row[last] = draw(st.sampled_from(JUNK))
    if draw(st.integers(1, 10)) == 10:
        del row[last]
    return "\n".join(map(json.dumps, rows)).encode()


@pytest.mark.parametrize("sample", [LEDGER, ROLLS, FOUNDRY], ids=["ledger", "rolls", "foundry"])
def test_a_file_with_slips(sample, size):
    fuzz(size(20, 2000), mangled(st.just(sample.encode())), imports)


@pytest.mark.parametrize("name", ["roll20.html", "chatlog.html", "foundry.txt", "discord.json"])
def test_another_tools_file_with_slips(name, size):
    fuzz(size(2, 300), mangled(st.just((FILES / name).read_bytes())), imports, must_see=[])


def test_a_foundry_log_with_junk(size):
    fuzz(size(20, 2000), with_junk(FOUNDRY.split("\n")[1]), imports)


def test_an_export_with_slips_or_junk(export, size):
    spoilt = mangled(st.just(export.encode())) | with_junk(export)
    assert imports(export.encode())
    fuzz(size(30, 4000), spoilt, imports, must_see=[False])
