import csv
import io
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial
from xml.etree import ElementTree

import pytest

from forklore import sim
from forklore.cli.app import main
from support.campaigns import records, tamper

HOSTILE = "=cmd|[bold]\x1b[31m<script>"


@pytest.fixture(scope="module")
def forked(tmp_path_factory):
    db = tmp_path_factory.mktemp("commands") / "t.db"
    assert main(["run", "tracker", "--seed", "3", "--db", str(db)]) == 0
    assert main(["fork", str(db), "side", "--answer", "2=1", "--set", "days=1"]) == 0
    return db


@pytest.fixture
def db(forked, here):
    shutil.copy(forked, here)


def test_json_has_the_promised_keys(forklore, db):
    def keys(line):
        return forklore(f"{line} --json").json.keys()

    assert {"name": "tracker", "title": "One plan, one d6"} in forklore("scenarios --json").json
    assert forklore("odds 3d6 --json").json["distribution"]["3"] == "1/216"
    assert keys("run tracker") >= {"branch", "seed", "events", "metrics"}
    assert keys("fork t.db other --at day:2") >= {"branch", "seed", "events", "metrics"}
    assert keys("show t.db --at 5") >= {"seq", "day", "state", "metrics"}
    assert forklore("log t.db --type dice.rolled --json").lines[0].keys() >= {
        "seq",
        "day",
        "type",
        "data",
    }
    assert (
        forklore("branches t.db --json").json[1].items()
        >= {"name": "side", "parent": "main"}.items()
    )
    assert forklore("diff t.db main side --json").json["changes"][0].keys() == {"path", "a", "b"}
    summary = forklore("simulate tracker --runs 20 --json").json["metrics"]["days"]
    assert summary.keys() >= {
        "mean",
        "ci",
        "sd",
        "min",
        "p5",
        "p50",
        "p95",
        "max",
        "min_seed",
        "max_seed",
    }
    contrast = forklore(
        "compare tracker tracker --change trackers.plan.start=4 --runs 20 --json"
    ).json
    assert contrast["metrics"]["days"].keys() == {
        "a",
        "b",
        "delta",
        "ci",
        "variance_ratio",
        "shares",
    }
    solved = forklore("solve monty-hall --set monty_hall.switch=false --json").json
    assert solved["metrics"]["monty_hall.won"]["distribution"] == {"0": "2/3", "1": "1/3"}
    checked = forklore("check monty-hall --json").json
    assert (checked["verdict"], checked["checks"][0]["verdict"]) == ("pass", "pass")


@pytest.mark.parametrize(
    "line",
    [
        "scenarios",
        "scenarios tracker",
        "odds 2d6",
        "run tracker",
        "log t.db",
        "show t.db",
        "branches t.db",
        "diff t.db main side",
        "simulate tracker --runs 30",
        "compare t.db --branches main side --runs 30",
        "solve roulette",
        "check roulette",
        "sweep tracker --vary trackers.plan.start=2..4 --runs 30",
    ],
)
def test_a_table_is_plain_in_a_pipe_and_comes_as_csv(forklore, db, line):
    assert "\x1b" not in forklore(line).out
    header, *rows = csv.reader(io.StringIO(forklore(f"{line} --csv").out))
    assert {len(row) for row in rows} == {len(header)}


def test_a_csv_row_has_the_seed_of_its_run(forklore):
    rows = list(csv.DictReader(io.StringIO(forklore("simulate tracker --runs 7 --csv").out)))
    assert len(rows) == 7
    assert forklore("run tracker --json --seed", rows[5]["seed"]).json["metrics"]["days"] == int(
        rows[5]["days"]
    )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("run tracker --set trackers.plan.sids=8 --db new.db", "did you mean 'sides'"),
        ("run tracker --set trackers.plan.sides=many", "expected a whole number"),
        ("run tracker --set missions.success=2", "must be from 0 to 1"),
        ("run tracker --set sides", "KEY=VALUE"),
        ("run traker", "did you mean 'tracker'"),
        ("run missing.toml", "missing.toml: no such file"),
        ("run tracker --seed -1", "a seed is a whole number"),
        ("run tracker --db t.db", "--overwrite"),
        ("run tracker --db nowhere/t.db", "does not exist"),
        ("new notes.txt", "--overwrite"),
        ("show missing.db", "no such file"),
        ("show notes.txt", "not a Forklore campaign"),
        ("verify other.db", "not a Forklore campaign"),
        ("show t.db --branch sid", "did you mean 'side'"),
        ("log t.db --type dice.roled", "did you mean 'dice.rolled'"),
        ("fork t.db side", "already has a branch"),
        ("fork t.db x --answer 2=7", "cannot total 7"),
        ("fork t.db x --at 2 --set trackers.plan.start=4", "starting value"),
        ("solve t.db", "needs a scenario"),
        ("simulate tracker --runs 0", "--runs"),
        ("simulate tracker --metric rolls", "no metric"),
        ("solve conspiracy --metric wn", "did you mean 'won'"),
        ("compare t.db --branches main side --at 0", "no event 0"),
        ("report tracker --branch side", "a branch belongs to a stored campaign"),
        ("check tracker --junit t.db", "choose another"),
        ("roll 2d6r1", "2d6ro1"),
        (
            "validate mutation --set mutation.powers.x={helps='boldly',hinders='quickly'}"
            " --set characters.x={powers=['x','pyrokinesis']}",
            "boldly",
        ),
    ],
)
def test_bad_input_exits_2_names_the_cause_and_writes_nothing(forklore, db, here, line, cause):
    (here / "notes.txt").write_text("milk")
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE events (x)")
    before = {path: path.read_bytes() for path in here.iterdir()}
    printed = forklore("", *line.split(), code=2)
    assert cause.lower() in printed.err.lower()
    assert printed.out == ""
    assert {path: path.read_bytes() for path in here.iterdir()} == before


def test_verify_exits_1_on_damage(forklore, db):
    tamper("t.db", "DELETE FROM events WHERE id = 4")
    assert "event 4 " in forklore("verify t.db", code=1).out


def test_users_text_stays_text(forklore):
    forklore(
        "run heist --db t.db --set", f"characters.vex.name={HOSTILE}", "--set", f"title={HOSTILE}"
    )
    as_typed = HOSTILE.replace("\x1b", "\\x1b")
    assert as_typed in forklore("replay t.db").out
    assert as_typed in forklore("show t.db").out
    assert f"characters.vex.name,'{as_typed}" in forklore("show t.db --csv").out
    assert forklore("show t.db --json").json["state"]["characters"]["vex"]["name"] == HOSTILE


@pytest.mark.parametrize("hash_seed", ["1", pytest.param("2", marks=pytest.mark.calibration)])
def test_one_seed_gives_the_same_events_in_any_process(forklore, hash_seed):
    line = "run conspiracy --seed 8 --set days=30 --db"
    forklore(line, "here.db")
    command = [sys.executable, "-m", "forklore.cli", *line.split(), "there.db"]
    subprocess.run(
        command, env=os.environ | {"PYTHONHASHSEED": hash_seed}, check=True, capture_output=True
    )
    assert records("there.db") == records("here.db")


def test_quick_commands_import_nothing_heavy():
    code = (
        "import sys; from forklore.cli.app import main; main(['roll', 'd6']); print(*sys.modules)"
    )
    loaded = subprocess.run(
        [sys.executable, "-c", code], check=True, capture_output=True, text=True
    ).stdout.split()
    assert {"numpy", "scipy", "cattrs", "sqlite_utils", "rich"}.isdisjoint(loaded)


def test_a_failed_check_gives_a_command_that_works_and_files_for_ci(forklore, here):
    forklore("new game.toml")
    forklore("check game.toml --require-baseline", code=2)
    forklore("check game.toml --update --runs 1000")
    forklore("check game.toml --require-baseline")
    printed = forklore(
        "check game.toml --set trackers.plan.sides=5 --junit j.xml --markdown m.md", code=1
    ).out
    assert "trackers.plan.sides: 6 -> 5" in printed
    told = json.loads(forklore("check game.toml --set trackers.plan.sides=5 --json", code=1).out)
    assert {"scenario", "change", "metric", "delta", "ci"} <= told["causes"][0].keys()
    assert told["causes"][0]["change"] == "trackers.plan.sides"
    making, replaying = re.search(r"forklore (run .*) && forklore (replay .*)", printed).groups()
    forklore(making)
    assert "of 5" in forklore(replaying).out
    suite = ElementTree.parse("j.xml").find("testsuite")
    assert int(suite.get("failures")) == len(suite.findall("testcase/failure")) > 0

    assert "| drift of trackers.plan.rolls | fail |" in (here / "m.md").read_text()


@pytest.mark.parametrize(
    "line",
    ["run s.toml", "run s.toml --db new.db", "fork s.db f --at 1", "start s.toml --db new.db"],
)
def test_a_hint_loads_the_same_rule_files(forklore, here, line):
    (here / "r.py").write_text("from forklore.sim import System\nmine = System('mine', 'Mine')")
    (here / "s.toml").write_text("[mine]")
    forklore("run s.toml --db s.db --rules r.py")
    hints = re.findall(": forklore (.*)", forklore(line, "--rules", "r.py").out)
    assert hints
    assert all(hint.endswith(" --rules r.py") for hint in hints)


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("fork t.db other --at day:2 --seed 4", "The new seed applies"),
        ("solve tracker --set max_days=3", "A cap cuts runs short"),
    ],
)
def test_notes_go_beside_csv_and_into_json(forklore, db, line, note):
    assert note in forklore(line, "--csv").err
    assert note in forklore(line.replace("other", "another"), "--json").json["notes"][0]


def test_an_undecided_check_exits_3(forklore):
    line = (
        "check tracker --no-exact --runs 100 --set",
        "balance.x={metric='trackers.plan.won',max=0.48}",
    )
    assert "more runs" in forklore(*line, code=3).out


def test_pytest_collects_scenario_files(forklore, here, capsys, inner_pytest):
    forklore("new good.toml --template monty-hall")
    (here / "bad.toml").write_text('days = 3\n[balance.short]\nmetric = "days"\nmax = 2')
    (here / "other.toml").write_text("[tool.other]")
    assert inner_pytest("-pno:xdist", "-pno:hypothesispytest") == 1
    printed = capsys.readouterr().out
    assert "1 failed, 1 passed" in printed
    assert "the mean of days is 3 (exactly); allowed is at most 2" in printed


def test_a_run_that_fails_late_says_where_and_leaves_files_as_they_were(
    forklore, db, here, monkeypatch
):
    monkeypatch.setattr("forklore.sim.campaign.stored.writer.COMMIT_EVERY", 5)
    (here / "late.toml").write_text(
        'days = 30\n[[schedule]]\naction = "roll"\nexpression = "d6 / (20 - day)"'
    )
    before = {path: path.read_bytes() for path in here.iterdir()}
    for line in (
        "run late.toml --db t.db --overwrite",
        "run late.toml --db new.db",
        "simulate late.toml",
    ):
        assert re.search(
            r"schedule.1.expression: 'd6 / \(20 - 20\)': it divides by zero.*day 20 of seed \d",
            forklore(line, code=2).err,
        )
    assert {path: path.read_bytes() for path in here.iterdir()} == before


def test_a_fork_says_when_its_parent_changes_the_same_setting_later(forklore, db):
    forklore("fork t.db later --at day:3 --set trackers.plan.sides=12 --stop")
    forked = forklore("fork t.db sooner --branch later --at day:2 --set trackers.plan.sides=20")
    assert "changes trackers.plan.sides again" in forked.out


@pytest.mark.usefixtures("few_charts")
def test_the_tour_leaves_a_forked_campaign_and_its_report(forklore, here, monkeypatch):
    monkeypatch.setattr("forklore.cli.commands.demo._RUNS", 2)
    monkeypatch.setattr(sim, "compare", partial(sim.compare, engine="python"))
    assert "conspiracy.html in a browser" in forklore("demo --out tour").out
    assert forklore("diff tour/conspiracy.db main what-if --json").json["changes"]
    assert "<svg" in (here / "tour/conspiracy.html").read_text("utf-8")


def unread(line):
    """A command's exit code, when whoever was to read its output has gone."""
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as pipe:
        words = [sys.executable, "-m", "forklore.cli", *line.split()]
        return subprocess.run(words, stdout=pipe, stderr=pipe).returncode


def test_a_reader_that_leaves_changes_no_verdict_and_loses_no_file(db, here):
    (here / "s.toml").write_text('days = 2\n[balance.long]\nmetric = "days"\nmin = 3')
    assert unread("check s.toml --junit j.xml") == 1
    assert ElementTree.parse(here / "j.xml").find("*/*/failure") is not None
    assert unread("show no.db") == 2
    assert unread("log t.db") == 0


def test_a_campaigns_own_settings_and_actions_are_listed(forklore, db):
    assert forklore("scenarios t.db --json").json == forklore("scenarios tracker --json").json


def test_the_log_knows_an_actor_by_key_or_name_and_by_no_other_word(forklore):
    forklore("run heist --seed 1 --set characters.vex.name=Aña --db h.db")
    assert (
        forklore("log h.db --json --actor aña").lines
        == forklore("log h.db --json --actor vex").lines
        != []
    )
    assert "there is no actor 'guard'" in forklore("log h.db --actor guard", code=2).err
