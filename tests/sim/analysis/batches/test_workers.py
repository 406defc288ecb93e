"""Real processes: a Dask cluster on loopback, and Ctrl-C."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import dask
import psutil
import pytest
from distributed import LocalCluster

from forklore import scenarios, sim
from forklore.events import ForkloreError

LONG_BATCH = [
    sys.executable,
    *["-m", "forklore.cli", "simulate", "monty-hall", "--runs=100000000", "--workers=2", "--csv"],
]


def survivors(processes):
    def lives(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 30
    while any(map(lives, processes)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return list(filter(lives, processes))


@pytest.fixture(scope="module")
def cluster():
    """One worker, since each takes seconds to start. Its nanny replaces it when it dies."""
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 1}),
        LocalCluster(
            n_workers=1,
            threads_per_worker=8,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
        ) as running,
    ):
        yield running


def own_rules(here, name, body):
    """A file with one system, which does `body` at each day's end, and a scenario that uses it."""
    (here / "own.py").write_text(
        f"import os\nfrom forklore.sim import System\nown = System('{name}', 'Mine')\n"
        f"@own.at_reset\ndef reset(step):\n    {body}\n"
    )
    (here / "own.toml").write_text(f"[{name}]")


def test_the_threads_of_a_new_worker_start_together_and_give_local_figures(cluster, here):
    """It comes first, while the worker has yet to load or compile anything."""
    own_rules(here, "threaded", "step.roll('d6', 'more')")
    sim.load_rules("own.py")
    games = [scenarios.load("own.toml"), scenarios.load("heist")]
    with cluster.get_client() as client:
        client.run(sys.setswitchinterval, 1e-5)
        remote = [sim.simulate(one, runs=600, cluster=cluster.scheduler_address) for one in games]
        client.run(sys.setswitchinterval, sys.getswitchinterval())
    assert remote == [sim.simulate(one, runs=600, workers=1) for one in games]
    assert [one.engine for one in remote] == ["python", "compiled"]


def test_compiled_runs_are_the_same_here_on_workers_and_on_a_cluster(cluster):
    ways = [{"workers": 1}, {"workers": 2}, {"cluster": cluster.scheduler_address}]
    local, *others = (sim.simulate(scenarios.load("heist"), runs=3000, **way) for way in ways)
    assert local.engine == "compiled"
    assert others == [local, local]


def test_an_explanation_is_the_same_here_and_on_a_cluster(cluster):
    ways = [{"workers": 1}, {"cluster": cluster.scheduler_address}]
    local, remote = (sim.explain(scenarios.load("starter"), runs=5500, **way) for way in ways)
    assert all([local.flows, local.signs, local.levers])
    assert remote == local


def test_a_cluster_gives_local_figures_even_when_a_worker_is_killed(cluster):
    killed = []

    def kill_one(done, total):
        if done > 20 and not killed:
            killed.append(done)
            os.kill(cluster.workers[0].pid, signal.SIGTERM if os.name == "nt" else signal.SIGKILL)

    game = scenarios.load("monty-hall")
    remote = sim.simulate(game, runs=600, cluster=cluster.scheduler_address, on_progress=kill_one)
    assert killed[0] < 600
    assert remote == sim.simulate(game, runs=600, workers=1)


def test_a_worker_with_other_rule_code_plays_nothing(cluster, forklore, here):
    own_rules(here, "edited", "pass")
    sim.load_rules("own.py")
    own_rules(here, "edited", "step.roll('d6', 'more')")
    said = forklore("simulate own.toml --cluster", cluster.scheduler_address, code=2)
    assert "a worker has other rule code" in said.err


def test_runs_that_kill_their_workers_are_an_error_and_no_verdict(cluster, forklore, here):
    own_rules(here, "deadly", "os._exit(1)")
    line = "simulate own.toml --rules own.py --runs 1 --cluster"
    assert "killed 2 Dask workers" in forklore(line, cluster.scheduler_address, code=2).err


def test_a_batch_does_not_wait_for_ever_when_the_last_worker_is_gone(monkeypatch):
    monkeypatch.setattr("forklore.sim.analysis.batches.workers.cluster.PATIENCE", 0)
    with (
        LocalCluster(
            n_workers=1,
            threads_per_worker=1,
            processes=False,
            protocol="tcp",
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
        ) as alone,
        pytest.raises(ForkloreError, match="no worker"),
    ):
        sim.simulate(
            scenarios.load("monty-hall"),
            runs=10**6,
            cluster=alone.scheduler_address,
            on_progress=lambda *_: alone.scale(0),
        )


def test_workers_end_when_their_parent_is_killed_outright():
    with subprocess.Popen(LONG_BATCH, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as batch:
        batch.stdout.readline()
        children = psutil.Process(batch.pid).children(recursive=True)
        batch.kill()
    assert len(children) >= 2
    assert survivors(children) == []


@pytest.mark.skipif(os.name != "posix", reason="it signals a process group")
def test_ctrl_c_ends_a_batch_and_leaves_no_process(ctrl_c_works):
    with subprocess.Popen(
        LONG_BATCH, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True
    ) as batch:
        batch.stdout.readline()
        children = psutil.Process(batch.pid).children(recursive=True)
        os.killpg(batch.pid, signal.SIGINT)
        _, errors = batch.communicate(timeout=60)
    assert len(children) >= 2
    assert survivors(children) == []
    assert (batch.returncode, errors) == (130, b"")
