"""What `--sqlite` writes agrees with what the other commands say."""

import csv
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from forklore import scenarios, sim
from forklore.cli.exporters.campaign import write_tables
from support.campaigns import tamper


def ask(sql, *parameters, file="t.db"):
    with closing(sqlite3.connect(file)) as db:
        return db.execute(sql, parameters).fetchall()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    sim.run(scenarios.load("conspiracy"), seed=1, db=folder / "c.db")
    sim.fork(folder / "c.db", "side", at="day:10", seed=2)
    write_tables(folder / "c.db", folder / "t.db")
    return folder


@pytest.fixture(params=["main", "side"])
def branch(request, folder, monkeypatch):
    monkeypatch.chdir(folder)
    return request.param


@pytest.mark.parametrize(
    ("table", "type", "column"),
    [
        ("rolls", "dice.rolled", "total"),
        ("choices", "choice.made", "choice"),
        ("chances", "chance.taken", "result"),
        ("draws", "card.drawn", "card"),
    ],
)
def test_a_branch_has_all_its_answers(branch, table, type, column):
    logged = [
        (one.seq, one.day, one.data["actor"], one.data["purpose"], one.data[column])
        for one in sim.log("c.db", branch=branch, type=type)
    ]
    sql = f"SELECT seq, day, actor, purpose, {column} FROM {table} WHERE branch = ? ORDER BY seq"
    assert ask(sql, branch) == logged != []


@pytest.mark.parametrize("day", [1, 9, 10, 17])
def test_a_days_metrics_are_those_shown_before_the_next(branch, day):
    sql = "SELECT metric, value FROM metrics WHERE branch = ? AND day = ?"
    shown = sim.show("c.db", branch=branch, at=f"day:{day + 1}")
    assert dict(ask(sql, branch, day)) == shown.metrics


def test_the_fates_of_favours_add_up_to_the_ledgers_counts(branch):
    counted = sim.show("c.db", branch=branch).metrics
    sums = "sum(trades), sum(fate = 'repaid'), sum(fate = 'defaulted'), sum(fate = 'voided')"
    assert ask(f"SELECT count(*), {sums} FROM favours WHERE branch = ?", branch) == [
        tuple(
            counted[f"favours.{n}"] for n in ("issued", "traded", "repaid", "defaulted", "voided")
        )
    ]


def test_the_last_change_of_intensity_is_what_the_world_holds(branch):
    powers = sim.show("c.db", branch=branch).state["mutation"]
    sql = "SELECT actor, power, intensity, max(seq) FROM intensity_changes WHERE branch = ?"
    last = ask(f"{sql} GROUP BY actor, power", branch)
    assert [row[2] for row in last] == [powers[row[0]][row[1]]["intensity"] for row in last] != []


def test_every_key_leads_somewhere(branch):
    assert ask("PRAGMA foreign_key_check") == []


def test_each_face_has_its_own_die(forklore, here):
    forklore("start tracker --db c.db")
    forklore("record c.db roll expression=2d20kh+1d4ro=1 --dice 3,17,1,2")
    (here / "r.csv").write_text("Character,Kind,Total,Natural\nVex'); --,Damage,14,9\n")
    forklore("import r.csv --db c.db")
    forklore("export c.db --sqlite t.db")
    assert ask("SELECT sides, face, expected, kept FROM dice ORDER BY seq, position") == [
        (20, 3, 10.5, 0),
        (20, 17, 10.5, 1),
        (4, 1, 2.5, 0),
        (4, 2, 2.5, 1),
        (None, 9, None, 1),
    ]
    assert ask("SELECT actor, total FROM rolls ORDER BY seq") == [(None, 19), ("Vex'); --", 14)]


def test_a_row_for_each_run_is_what_the_csv_has(forklore, here):
    (here / "s.toml").write_text(
        "counters.x.start = 0\n"
        'schedule = [{ action = "change", counter = "x", by = "1d3 - 1" }]\n'
        'metrics = { seed = "counters.x", share = "1 / counters.x" }'
    )
    printed = forklore("simulate s.toml --runs 1001 --seed 4 --set days=1 --csv --sqlite t.db").out
    assert ask('SELECT run, seed, "metrics.seed", share FROM runs') == [
        (run, int(seed), int(x), float(share) if share else None)
        for run, (seed, x, share, *_) in enumerate(list(csv.reader(printed.splitlines()))[1:], 1)
    ]
    assert ask("SELECT source, settings, seed FROM batch") == [("s.toml", '["days=1"]', 4)]


def test_only_earlier_tables_are_replaced_and_only_by_whole_ones(forklore, here):
    for name in ("c.db", "other.db"):
        forklore("run tracker --seed 1 --db", name)
    tamper("mine.db", "CREATE TABLE mine (a)")
    forklore("simulate tracker --runs 3 --sqlite t.db")
    forklore("export c.db --sqlite t.db")
    assert ask("SELECT name FROM sqlite_master WHERE name IN ('runs', 'rolls')") == [("rolls",)]

    before = {path: path.read_bytes() for path in Path().iterdir()}
    for name in ("c.db", "other.db", "mine.db"):
        assert "choose another" in forklore("export c.db --sqlite", name, code=2).err
    forklore("simulate tracker --metric typo --sqlite t.db", code=2)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_faces_that_were_made_up_to_fit_a_total_are_no_dice(forklore, here):
    forklore("start tracker --db c.db")
    forklore("record c.db roll expression=2d6 --dice total:9")
    forklore("record c.db roll expression=2d6 --dice 1,3")
    write_tables(here / "c.db", here / "t.db")
    assert ask("SELECT face FROM dice") == [(1,), (3,)]
