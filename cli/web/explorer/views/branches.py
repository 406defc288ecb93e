"""The tree of branches: renaming one, putting one away, and bringing it back."""

from forklore.cli.web.explorer.forms import Form, Redirect
from forklore.cli.web.explorer.state import Explorer, posted_from
from forklore.cli.web.shared.html import url
from forklore.events.storage.store import MAIN, Store


def page(explorer: Explorer, form: Form, error: str | None = None) -> str:
    branch = MAIN if error else form.branch
    notes = explorer.notes_on(branch) if "noted" in form else ()
    return explorer.page("branches", branch, form=form, notes=notes, error=error)


@posted_from(page)
def rename(explorer: Explorer, form: Form) -> Redirect:
    branch, name = form.branch, form.get("name", "").strip()
    if name == branch:
        return _done(explorer, name, f"'{name}' keeps its name.")
    with Store.open(explorer.db) as store:
        store.rename(branch, name)
    return _done(explorer, name, f"'{branch}' is now called '{name}'.")


@posted_from(page)
def put_away(explorer: Explorer, form: Form) -> Redirect:
    branch, away = form.branch, "back" not in form
    with Store.open(explorer.db) as store:
        store.put_away(branch, away)
    if away:
        return _done(explorer, MAIN, f"'{branch}' is put away. Nothing is erased.")
    return _done(explorer, branch, f"'{branch}' is back.")


def _done(explorer: Explorer, branch: str, note: str) -> Redirect:
    explorer.note(branch, note)
    return Redirect(url("/branches", branch=branch, noted=1))
