"""Waiting for long work or cancelling it, and telling a page that the server still runs."""

from forklore.cli.web.explorer.state import Explorer, Form, Redirect, branch_in
from forklore.events.storage.store import MAIN


def page(explorer: Explorer, form: Form) -> str | Redirect:
    job = explorer.jobs[form.get("n", "")]
    if not job.wait(0.5):
        return explorer.page("job", MAIN, job=job, number=form["n"])
    if job.error:
        return Redirect(f"{job.back}{'&' if '?' in job.back else '?'}failed={form['n']}")
    return Redirect(job.back if job.cancelled else job.then)


def cancel(explorer: Explorer, form: Form) -> Redirect:
    job = explorer.jobs[form.get("n", "")]
    job.cancelled = True
    job.wait(1)  # so that the next page knows what it has left behind
    return Redirect(job.back)


def pulse(explorer: Explorer, form: Form) -> str:
    return explorer.tip(branch_in(form)).hash.hex()
