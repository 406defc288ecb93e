"""What the explorer's views share: the campaign's file, its jobs, and what they have found."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from threading import Lock
from typing import NamedTuple, Self

from forklore import sim
from forklore.cli.web.explorer.forms import Redirect
from forklore.cli.web.shared.html import url
from forklore.cli.web.shared.jobs import JOBS, Job, Update, Work
from forklore.sim.campaign.play.run import has_horizon
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.campaign.stored.timeline import Timeline

_DAYS_AHEAD = 30


class Tip(NamedTuple):
    """A branch as it stands. What is kept under it is never shown once the branch has moved on.

    It goes by its first name, so that renaming it loses nothing.
    """

    first_name: str
    events: int
    hash: bytes

    @classmethod
    def of(cls, timeline: Timeline) -> Self:
        history = timeline.history
        return cls(timeline.store.first_name(history.branch), len(history), history.head.hash)


class Started(NamedTuple):
    """`then` is the page that shows the job's result, and `back` the one that started it."""

    job: Job
    doing: str
    then: str
    back: str

    @property
    def is_running(self) -> bool:
        return not (self.job.cancelled or self.job.wait(0))


class Explorer:
    """`home` is the address of the workbench, if it was opened from one."""

    def __init__(self, db: Path, home: str | None = None) -> None:
        self.db = db
        self.home = home
        self.jobs: dict[str, Started] = {}
        self.turning_points: dict[Tip, sim.TurningPoints] = {}
        self.comparisons: dict[tuple[Tip, Tip], tuple[sim.Comparison, tuple[str, str]]] = {}
        """Each with the names that its notes have for the two branches."""
        self.descriptions: dict[Hashable, list[str]] = {}
        self.chances: dict[tuple[Tip, str, str], str] = {}
        """The party's, by the question at which it was asked for, and the answers before that."""
        self.notes: dict[Tip, Sequence[str]] = {}
        self.entries: dict[bytes, int] = {}
        """By the hash of its last event, where each entry made here began."""
        self.sent_forms: dict[object, Redirect] = {}
        self.form_lock = Lock()

    def start(self, doing: str, work: Work, *, then: str, back: str) -> Redirect:
        """The work sends what it finds as `turning_points`, `comparisons`, `chances` or `notes`."""
        job = JOBS.start(work, self._keep)
        self.jobs[job.key] = Started(job, doing, then, back)
        return Redirect(url("/job", n=job.key))

    def _keep(self, update: Update) -> None:
        self.turning_points |= update.get("turning_points", {})
        self.comparisons |= update.get("comparisons", {})
        self.chances |= update.get("chances", {})
        self.notes |= update.get("notes", {})


def suggested_end(*ends: Cursor) -> int | None:
    """Futures need a last day. None if these branches all have an end of their own."""
    return None if all(map(has_horizon, ends)) else max(end.day for end in ends) + _DAYS_AHEAD
