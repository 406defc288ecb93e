"""What the explorer's views share: the campaign's file, its jobs, and what they have found."""

from collections.abc import Callable, Hashable, Sequence
from functools import wraps
from pathlib import Path
from secrets import token_hex
from threading import Lock
from typing import NamedTuple, Self, TypeAlias

from forklore import sim
from forklore.cli.summaries.words import refusal_in_words
from forklore.cli.web.explorer.forms import Form, Redirect
from forklore.cli.web.shared.html import render, url
from forklore.cli.web.shared.jobs import JOBS, Job, Update, Work
from forklore.events.errors import ForkloreError
from forklore.events.storage.store import Store
from forklore.sim.campaign.play.run import has_horizon
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.campaign.stored.timeline import opened

View: TypeAlias = Callable[["Explorer", Form], str | Redirect]

BEFORE, AFTER = 25, 110
"""How many events either side of a point are shown, so that a page costs the same at any length."""

_NAME_A_BRANCH = ("branch", "a", "b", "making")
_DAYS_AHEAD = 30
_FORMS_REMEMBERED = 1000


class Tip(NamedTuple):
    """A branch as it stands. What is kept under it is never shown once the branch has moved on.

    It goes by its first name, so that renaming it loses nothing.
    """

    first_name: str
    events: int
    hash: bytes

    @classmethod
    def of(cls, db: Path, branch: str) -> Self:
        with opened(db, branch) as timeline:
            history = timeline.history
            return cls(timeline.store.first_name(branch), len(history), history.head.hash)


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

    def page(self, template: str, branch: str, /, **content: object) -> str:
        with opened(self.db, branch) as timeline:
            shared = {
                "title": timeline.title,
                "campaign": f"{self.db.name} {timeline.history[1].hash.hex()}",
                "home": self.home,
                "branch": branch,
                "branches": timeline.store.branches(),
                "head": timeline.history.head.hash.hex(),
                "once": token_hex(8),
                "running": [one for one in [*self.jobs.values()] if one.is_running],
                "error": None,
                "notes": (),
            }
        return render(f"explorer/{template}", **shared | content)

    def with_todays_names(self, form: Form) -> Form:
        """So that a link from before a branch was renamed still leads to it."""
        with Store.open(self.db) as store:
            renamed = store.statuses.renamed()
        stale = (field for field in _NAME_A_BRANCH if form.get(field) in renamed)
        return Form(form | {field: renamed[form[field]] for field in stale})

    def note(self, branch: str, *notes: str) -> None:
        """For the next page to show."""
        self.notes[Tip.of(self.db, branch)] = notes

    def notes_on(self, branch: str) -> Sequence[str]:
        return self.notes.get(Tip.of(self.db, branch), ())

    def start(self, doing: str, work: Work, *, then: str, back: str) -> Redirect:
        """The work sends what it finds as `turning_points`, `comparisons`, `chances` or `notes`."""
        job = JOBS.start(work, self._keep)
        self.jobs[job.key] = Started(job, doing, then, back)
        return Redirect(url("/job", n=job.key))

    def failure(self, form: Form) -> str | None:
        """Why the job that a form started came back to it."""
        started = self.jobs.get(form.get("failed", ""))
        return started.job.error if started else None

    def _keep(self, update: Update) -> None:
        self.turning_points |= update.get("turning_points", {})
        self.comparisons |= update.get("comparisons", {})
        self.chances |= update.get("chances", {})
        self.notes |= update.get("notes", {})


def posted_from(page: Callable[[Explorer, Form, str], str]) -> Callable[[View], View]:
    """A form from one of our pages has a `once` of its own. Sent again, it gets the same answer
    and does nothing more. Refused, it comes back on `page` with the reason and all that was typed.
    """

    def decorate(post: View) -> View:
        @wraps(post)
        def guarded(explorer: Explorer, form: Form) -> str | Redirect:
            if "once" not in form:
                return post(explorer, form)
            key, sent = (post.__qualname__, frozenset(form.items())), explorer.sent_forms
            try:
                with explorer.form_lock:
                    answer = sent.get(key) or post(explorer, form)
                    if isinstance(answer, Redirect):
                        sent[key] = answer
                    if len(sent) > _FORMS_REMEMBERED:
                        del sent[next(iter(sent))]
            except ForkloreError as refusal:
                return page(explorer, form, refusal_in_words(refusal))
            return answer

        return guarded

    return decorate


def end_of(db: Path, branch: str) -> Cursor:
    with opened(db, branch) as timeline:
        return timeline.end()


def suggested_end(*ends: Cursor) -> int | None:
    """Futures need a last day. None if these branches all have an end of their own."""
    return None if all(map(has_horizon, ends)) else max(end.day for end in ends) + _DAYS_AHEAD
