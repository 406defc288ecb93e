"""One request to the explorer: what it sent, the branch that it is about, and the page for it."""

from collections.abc import Callable, Sequence
from functools import cached_property, wraps
from typing import Self, TypeAlias

from attrs import evolve, frozen

from forklore.cli.summaries.words import refusal_in_words
from forklore.cli.web.explorer.forms import Form, Redirect, Stale
from forklore.cli.web.explorer.state import Explorer, Tip
from forklore.cli.web.shared.html import render, url
from forklore.events.errors import ForkloreError
from forklore.events.storage.store import MAIN, Store
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.campaign.stored.timeline import Timeline

View: TypeAlias = Callable[["Visit"], str | Redirect]

_NAME_A_BRANCH = ("branch", "a", "b", "making")
_FORMS_REMEMBERED = 1000


@frozen(slots=False)
class Visit:
    """It reads its branch once, since that is most of a page's time. `error` is for the page to show."""

    explorer: Explorer
    store: Store
    form: Form
    branch: str
    error: str | None = None

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.store, self.store.history(self.branch))

    @cached_property
    def end(self) -> Cursor:
        return self.timeline.end()

    @cached_property
    def tip(self) -> Tip:
        return Tip.of(self.timeline)

    @property
    def notes(self) -> Sequence[str]:
        return self.explorer.notes.get(self.tip, ())

    def on(self, branch: str) -> Self:
        """The same visit to another branch, or to its own as that now stands."""
        return evolve(self, branch=branch)

    def refused(self, refusal: ForkloreError) -> Self:
        return evolve(self, error=refusal_in_words(refusal))

    def point(self) -> int:
        """The event that the form is about."""
        return self.timeline.resolve(self.form.get("at") or "end")

    def require_unchanged(self, seq: int) -> None:
        """As far as this event, the branch must be as the page showed it."""
        if "seen" in self.form and self.form["seen"] != self.timeline.history[seq].hash.hex():
            raise Stale(
                "The campaign has changed since that page was shown, in another tab or elsewhere, "
                "so nothing was done. This is how it stands now."
            )

    def note(self, *notes: str) -> None:
        """For the next page to show of the branch, as it now stands."""
        self.explorer.notes[self.on(self.branch).tip] = notes

    def redirect(self, path: str, **query: object) -> Redirect:
        return Redirect(url(path, branch=self.branch, **query))

    def page(self, template: str, /, **content: object) -> str:
        shared = {
            "title": self.timeline.title,
            "campaign": f"{self.store.path.name} {self.timeline.history[1].hash.hex()}",
            "home": self.explorer.home,
            "form": self.form,
            "branch": self.branch,
            "branches": self.store.branches(),
            "head": self.tip.hash.hex(),
            "running": [one for one in [*self.explorer.jobs.values()] if one.is_running],
            "error": self.error,
            "notes": self.notes if "noted" in self.form else (),
        }
        return render(f"explorer/{template}", **shared | content)


def shown(view: View, explorer: Explorer, form: Form) -> str | Redirect:
    with Store.open(explorer.db) as store:
        # A link from before a branch was renamed still leads to it.
        renamed = store.statuses.renamed()
        stale = (field for field in _NAME_A_BRANCH if form.get(field) in renamed)
        form = Form(form | {field: renamed[form[field]] for field in stale})
        failed = explorer.jobs.get(form.get("failed", ""))
        error = failed.job.error if failed else None
        return view(Visit(explorer, store, form, form.get("branch") or MAIN, error))


def posted_from(page: View) -> Callable[[View], View]:
    """A form from one of our pages has a `once` of its own. Sent again, it gets the same answer
    and does nothing more. Refused, it comes back on `page` with the reason and all that was typed.
    """

    def decorate(post: View) -> View:
        @wraps(post)
        def guarded(visit: Visit) -> str | Redirect:
            if "once" not in visit.form:
                return post(visit)
            key, sent = (post, frozenset(visit.form.items())), visit.explorer.sent_forms
            try:
                with visit.explorer.form_lock:
                    answer = sent.get(key) or post(visit)
                    if isinstance(answer, Redirect):
                        sent[key] = answer
                    if len(sent) > _FORMS_REMEMBERED:
                        del sent[next(iter(sent))]
            except ForkloreError as refusal:
                return page(visit.refused(refusal))
            return answer

        return guarded

    return decorate
