"""Waiting for a job or cancelling it, and showing a page that the server still runs."""

from forklore.cli.web.explorer.forms import Redirect
from forklore.cli.web.explorer.state import Started
from forklore.cli.web.explorer.visit import Visit
from forklore.events.errors import ForkloreError


def page(visit: Visit) -> str | Redirect:
    job, doing, then, back = _started(visit)
    if not job.wait(0.5):
        return visit.page("job", job=job, doing=doing)
    if job.error:
        return Redirect(f"{back}{'&' if '?' in back else '?'}failed={job.key}")
    return Redirect(back if job.cancelled else then)


def cancel(visit: Visit) -> Redirect:
    started = _started(visit)
    started.job.cancel()
    started.job.wait(5)  # so that the next page knows what it has left behind
    return Redirect(started.back)


def pulse(visit: Visit) -> str:
    return visit.tip.hash.hex()


def _started(visit: Visit) -> Started:
    if started := visit.explorer.jobs.get(visit.form.get("n", "")):
        return started
    raise ForkloreError("that piece of work is from before the explorer started")
