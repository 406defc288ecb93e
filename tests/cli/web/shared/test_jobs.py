"""Background jobs, in real processes."""

import os
import time
from queue import SimpleQueue
from tempfile import TemporaryDirectory

from forklore.cli.web.shared.jobs import JOBS, Jobs
from forklore.events import ForkloreError


def finished(work):
    updates = []
    job = JOBS.start(work, updates.append)
    assert job.wait(60)
    return job, updates


def pid():
    return finished(lambda job: job.send(pid=os.getpid()))[1][0]["pid"]


def cancelled(work):
    """The first update of a job that is cancelled once it has sent that."""
    updates = SimpleQueue()
    job = JOBS.start(work, updates.put)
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


def test_a_job_that_ignores_cancelling_is_killed_and_leaves_no_files(tmp_path):
    def stuck(job):
        with TemporaryDirectory(dir=tmp_path):
            job.send(pid=os.getpid())
            time.sleep(600)

    assert cancelled(stuck)["pid"] != pid()
    assert not list(tmp_path.iterdir())


def test_a_job_that_is_cancelled_while_it_waits_for_a_process_never_begins():
    jobs, updates = Jobs(), []
    job = jobs.start(lambda job: job.send(begun=True), updates.append)
    job.cancel()
    assert job.wait(60)
    jobs.close()
    assert updates == []


def test_a_refusal_is_the_jobs_error():
    def refuse(_):
        raise ForkloreError("there is no such metric")

    assert finished(refuse)[0].error == "there is no such metric"


def test_a_process_that_dies_is_replaced():
    assert finished(lambda _: os._exit(1))[0].error == "The work was stopped before its end."
    assert pid()


def test_a_fault_is_shown_and_its_traceback_logged(caplog):
    assert "ZeroDivisionError" in finished(lambda _: 1 / 0)[0].error
    assert "Traceback" in caplog.text
