"""Waiting for a job or cancelling it, and showing a page that the server still runs."""

from forklore.cli.web.explorer.forms import Form, Redirect
from forklore.cli.web.explorer.state import Explorer, Started, Tip
from forklore.events.errors import ForkloreError
from forklore.events.storage.store import MAIN


def page(explorer: Explorer, form: Form) -> str | Redirect:
    job, doing, then, back = _started(explorer, form)
    if not job.wait(0.5):
        return explorer.page("job", MAIN, job=job, doing=doing)
    if job.error:
        return Redirect(f"{back}{'&' if '?' in back else '?'}failed={job.key}")
    return Redirect(back if job.cancelled else then)


def cancel(explorer: Explorer, form: Form) -> Redirect:
    started = _started(explorer, form)
    started.job.cancel()
    started.job.wait(5)  # so that the next page knows what it has left behind
    return Redirect(started.back)


def pulse(explorer: Explorer, form: Form) -> str:
    return Tip.of(explorer.db, form.branch).hash.hex()


def _started(explorer: Explorer, form: Form) -> Started:
    if started := explorer.jobs.get(form.get("n", "")):
        return started
    raise ForkloreError("that piece of work is from before the explorer started")
