"""Waiting for long work, or cancelling it."""

from forklore.cli.web.explorer import Explorer, Form, Redirect
from forklore.cli.web.jobs import Job
from forklore.events.errors import ForkloreError
from forklore.events.store import MAIN


def page(explorer: Explorer, form: Form) -> str | Redirect:
    job = _job(explorer, form)
    if not job.wait(0.5):
        return explorer.page("job", MAIN, job=job, number=form["n"])
    if job.error:
        return explorer.page("error", MAIN, error=job.error, back=job.back)
    return Redirect(job.back if job.cancelled else job.then)


def cancel(explorer: Explorer, form: Form) -> Redirect:
    job = _job(explorer, form)
    job.cancelled = True
    return Redirect(job.back)


def _job(explorer: Explorer, form: Form) -> Job:
    number = form.get("n", "")
    if not (number.isdecimal() and len(number) < 9 and int(number) < len(explorer.jobs)):
        raise ForkloreError("that piece of work is from before the explorer was last started")
    return explorer.jobs[int(number)]
