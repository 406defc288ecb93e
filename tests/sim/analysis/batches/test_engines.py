"""What a user sees of the choice between the compiled engine and the interpreter."""

import os
import signal
import subprocess
import sys
import time

import pytest

from forklore import scenarios, sim
from forklore.sim.analysis.batches import default_runs
from forklore.sim.analysis.batches.starting_point import StartingPoint
from forklore.sim.compiled.runtime import Machine
from support.campaigns import scenario

HEIST = scenarios.load("heist")
posix = pytest.mark.skipif(os.name != "posix", reason="it needs signals and resource limits")


def python(code):
    return [sys.executable, "-c", f"import sys\nfrom forklore.cli.app import main\n{code}"]


def test_a_scenario_says_which_engine_it_gets_and_why(forklore):
    assert "compiled engine" in forklore("scenarios heist").out
    assert "Python engine, since [d6] is written in" in forklore("scenarios d6-duel").out
    described = forklore("scenarios heist --json").json
    assert (described["engine"], described["why_not_compiled"]) == ("compiled", None)


def test_a_side_with_no_name_is_not_taken_for_everyone():
    game = scenario("""
        characters = {ana = {side = ""}, bo = {side = "foes"}}
        counters.friends = {}
        actions.muster.do = "counters.friends += count(one in actor.allies)"
        schedule = "characters.ana.muster()"
        days = 1
    """)
    assert sim.simulate(game, runs=5).metrics["counters.friends"].mean == 1


@pytest.mark.parametrize("line", ["simulate", "playtest --runs 30"])
def test_insisting_on_the_compiler_is_refused_with_the_reason(forklore, line):
    name = "d6-duel" if line == "simulate" else "monty-hall"
    said = forklore(f"{line} {name} --engine compiled", code=2)
    assert "cannot be compiled, since [" in said.err


@pytest.mark.parametrize(("writer", "reader"), [("python", "compiled"), ("compiled", "python")])
def test_a_baseline_made_by_either_engine_passes_under_the_other(here, writer, reader):
    game = scenarios.load("heist", {"balance": {}})
    sim.check(game, baseline="b.json", update=True, runs=25, engine=writer)
    report = sim.check(game, baseline="b.json", engine=reader)
    assert {(one.verdict, one.ci, one.runs) for one in report.checks} == {("pass", None, 25)}


@pytest.fixture
def miscompiled(monkeypatch):
    play = Machine.play

    def play_wrongly(*arguments):
        played = play(*arguments)
        played.values[:, 0] += 1
        return played

    monkeypatch.setattr(Machine, "play", play_wrongly)


def test_a_batch_that_finds_a_difference_says_so_and_uses_the_interpreter(miscompiled):
    found, true = (sim.simulate(HEIST, runs=20, engine=one) for one in ("auto", "python"))
    assert (found.engine, found.metrics) == ("python", true.metrics)
    assert "The compiled rules gave won = " in found.notes[0]


def test_every_point_of_a_sweep_is_checked(miscompiled):
    vary = {"counters.vault.max": [4, 5, 6]}
    found, true = (sim.sweep(HEIST, vary, runs=5, engine=one) for one in ("auto", "python"))
    assert found.points == true.points
    assert len(found.notes) == 3


def test_a_miscompiled_game_is_not_given_the_runs_of_a_compiled_one(miscompiled):
    assert default_runs.usual_runs([StartingPoint.of(HEIST)], "auto") == 1000


def test_where_wasmtime_cannot_load_the_interpreter_plays(forklore):
    line = "simulate heist --runs 20 --json"
    code = f"sys.modules['wasmtime'] = None\nsys.exit(main({line.split()}))"
    printed = subprocess.run(python(code), capture_output=True, text=True, check=True).stdout
    assert printed == forklore(line).out.replace('"compiled"', '"python"') != forklore(line).out


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_it_compiles_in_four_gigabytes_of_addresses_and_without_scipy():
    code = (
        "import resource\nresource.setrlimit(resource.RLIMIT_AS, (4_096_000_000,) * 2)\n"
        "sys.exit(main('simulate tracker --runs 2000 --engine compiled'.split()) or 'scipy' in sys.modules)"
    )
    one_thread = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    subprocess.run(python(code), capture_output=True, check=True, env=one_thread)


@posix
def test_ctrl_c_stops_compiled_runs_that_would_take_hours(here, ctrl_c_works):
    (here / "long.toml").write_text(
        'days = 100_000\n[counters.n]\n[[schedule]]\naction = "change"\ncounter = "n"\nby = "9d6"'
    )
    # With no replay on the interpreter, the signal finds the module running.
    code = (
        "from forklore.sim.analysis.batches import batch\nbatch._FIRST_COMPILED = 10**6\n"
        "batch.disagreement = lambda *_: print(flush=True)\n"
        "sys.exit(main('simulate long.toml --runs 1000000 --workers 1 --engine compiled'.split()))"
    )
    with subprocess.Popen(python(code), stdout=subprocess.PIPE, stderr=subprocess.PIPE) as batch:
        try:
            batch.stdout.readline()
            time.sleep(0.3)
            batch.send_signal(signal.SIGINT)
            _, errors = batch.communicate(timeout=20)
        finally:
            batch.kill()
    assert (batch.returncode, errors) == (130, b"")


def test_the_default_is_more_runs_where_they_are_cheap(forklore):
    assert forklore("simulate heist --json").json["runs"] == 100_000
    assert forklore("simulate heist --runs 1000 --json").json["runs"] == 1000
    assert len(forklore("simulate heist --csv").out.splitlines()) == 1 + 1000
    heist, duel = StartingPoint.of(HEIST), StartingPoint.of(scenarios.load("d6-duel"))
    assert 1000 < default_runs.usual_runs([heist] * 5, "auto") < 100_000
    assert (
        default_runs.usual_runs([heist], "python")
        == default_runs.usual_runs([heist, duel], "auto")
        == 1000
    )


def test_calls_that_record_nothing_lower_the_default_too():
    def usual(calls):
        rules = f'days = 1\nschedule = "repeat {calls}: think()"\nactions.think.do = "pass"'
        return default_runs.usual_runs([StartingPoint.of(scenario(rules))], "auto")

    assert usual(400) <= 10_000 < usual(1) == 100_000


def test_the_default_stays_low_where_many_runs_are_handed_to_the_interpreter(monkeypatch):
    play = Machine.play

    def hand_over_a_third(machine, world, progress, seeds):
        played = play(machine, world, progress, seeds)
        return played._replace(handed_over=list(range(0, len(seeds), 3)))

    monkeypatch.setattr(Machine, "play", hand_over_a_third)
    assert default_runs.usual_runs([StartingPoint.of(HEIST)], "auto") == 1000


def test_a_check_solves_a_larger_game_only_if_its_runs_cannot_decide(monkeypatch):
    monkeypatch.setattr("forklore.sim.balance.check.variants._CHEAPER_THAN_RUNS", 100)
    band = {"metric": "trackers.plan.won", "min": 0.2, "max": 0.8}
    game = scenarios.load("tracker", {"balance": {"odds": band}})
    results = (sim.check(game, runs=runs).checks[0] for runs in (1000, 2))
    assert [(one.verdict, one.exact) for one in results] == [("pass", False), ("pass", True)]
