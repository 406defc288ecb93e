"""Background jobs, in real processes."""

import os
import time
from contextlib import closing
from queue import SimpleQueue
from tempfile import TemporaryDirectory

import pytest

from forklore.cli.web.shared import jobs
from forklore.cli.web.shared.jobs import JOBS, Jobs
from forklore.events import ForkloreError


@pytest.fixture(scope="module")
def spare():
    """For the tests that end a process, which would leave the other tests' a cold one."""
    with closing(Jobs()) as pool:
        yield pool


def finished(work, pool=JOBS):
    updates = []
    job = pool.start(work, updates.append)
    assert job.wait(60)
    return job, updates


def pid(pool=JOBS):
    return finished(lambda job: job.send(pid=os.getpid()), pool)[1][0]["pid"]


def cancelled(work, pool=JOBS):
    """The first update of a job that is cancelled once it has sent that."""
    updates = SimpleQueue()
    job = pool.start(work, updates.put)
    first = updates.get(timeout=60)
    job.cancel()
    assert job.wait(60)
    assert job.error is None
    return first


def test_every_update_arrives_in_order_from_another_process():
    job, updates = finished(lambda job: [job.progress(n, 200) for n in range(201)])
    assert updates == [{"share": n / 200} for n in range(201)]
    assert job.share == 1
    assert pid() != os.getpid()


def test_a_cancelled_job_leaves_its_process_warm():
    def endless(job):
        job.send(pid=os.getpid())
        while True:
            job.stop_if_cancelled()

    assert cancelled(endless)["pid"] == pid()


def test_a_job_that_ignores_cancelling_is_killed_and_leaves_no_files(spare, tmp_path, monkeypatch):
    def stuck(job):
        with TemporaryDirectory(dir=tmp_path):
            job.send(pid=os.getpid())
            time.sleep(600)

    monkeypatch.setattr(jobs, "_GRACE_SECONDS", 0)
    monkeypatch.setattr(jobs, "_CLEARING_SECONDS", 60)
    assert cancelled(stuck, spare)["pid"] != pid(spare)
    assert not list(tmp_path.iterdir())


def test_a_job_that_is_cancelled_while_it_waits_for_a_process_never_begins():
    pool, updates = Jobs(), []
    job = pool.start(lambda job: job.send(begun=True), updates.append)
    job.cancel()
    assert job.wait(60)
    pool.close()
    assert updates == []


def test_a_refusal_is_the_jobs_error():
    def refuse(_):
        raise ForkloreError("there is no such metric")

    assert finished(refuse)[0].error == "there is no such metric"


def test_a_process_that_dies_is_replaced(spare):
    assert finished(lambda _: os._exit(1), spare)[0].error == "The work was stopped before its end."
    assert pid(spare)


def test_a_fault_is_shown_and_its_traceback_logged(caplog):
    assert "ZeroDivisionError" in finished(lambda _: 1 / 0)[0].error
    assert "Traceback" in caplog.text
