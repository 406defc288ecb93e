"""The explorer's background work."""

from threading import Event

import pytest

from forklore.cli.web.shared.jobs import AT_ONCE, KEPT, Jobs
from forklore.events import ForkloreError


def start(jobs, work):
    return jobs.start("Working", work, "/then", "/back")


def test_old_jobs_are_dropped_unless_they_are_still_running():
    jobs, release = Jobs(), Event()
    slow, quick = start(jobs, lambda _: release.wait(60)), []
    for _ in range(KEPT + 1):
        quick.append(start(jobs, lambda _: None))
        assert jobs[quick[-1]].wait(60)
    assert not jobs[slow].wait(0)
    release.set()
    assert jobs[quick[1]].error is None
    with pytest.raises(ForkloreError, match="long over"):
        jobs[quick[0]]


def test_a_job_that_is_cancelled_while_it_waits_its_turn_never_begins():
    jobs, release, begun = Jobs(), Event(), []
    for _ in range(AT_ONCE):
        start(jobs, lambda _: release.wait(60))
    waiting = jobs[start(jobs, begun.append)]
    jobs.cancel_all()
    release.set()
    assert waiting.wait(60)
    assert begun == []


def test_a_fault_is_shown_and_its_traceback_logged(caplog):
    jobs = Jobs()
    job = jobs[start(jobs, lambda _: 1 / 0)]
    assert job.wait(60)
    assert "ZeroDivisionError" in job.error
    assert "Traceback" in caplog.text
