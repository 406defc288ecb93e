"""The tree of branches: renaming one, putting one away, and bringing it back."""

from itertools import chain

from attrs import evolve

from forklore.cli.web.explorer.changes import description
from forklore.cli.web.explorer.forms import Form, Redirect
from forklore.cli.web.explorer.state import Explorer, posted_from
from forklore.cli.web.shared.html import url
from forklore.events.storage.store import MAIN, Branch, Store
from forklore.sim.campaign.stored.timeline import Timeline


def page(explorer: Explorer, form: Form, error: str | None = None) -> str:
    branch = MAIN if error else form.branch
    notes = explorer.notes_on(branch) if "noted" in form else ()
    with Store.open(explorer.db) as store:
        listed = store.branches()
        family = [_with_true_parent(one, listed, store) for one in listed]
        told = {one.name: _described(explorer, store, one) for one in family}
    return explorer.page(
        "branches", branch, form=form, family=family, told=told, notes=notes, error=error
    )


def _described(explorer: Explorer, store: Store, branch: Branch) -> list[str]:
    """What was changed to make it."""
    if not branch.parent:
        return ["The campaign itself."]
    own, parent = store.history(branch.name), store.history(branch.parent)
    key = own.head.hash, parent[min(len(parent), own.shared_with(parent) + 1)].hash
    if key not in explorer.descriptions:
        explorer.descriptions[key] = description(Timeline(store, own), Timeline(store, parent))
    kept = ["Kept from before an undo or a correction."] * _is_old_line(branch)
    return [*kept, *explorer.descriptions[key]]


def _with_true_parent(branch: Branch, listed: list[Branch], store: Store) -> Branch:
    """If its parent has since taken back the point where it forked, that is on one of its old lines."""
    if not branch.parent or _is_old_line(branch):
        return branch
    own = store.history(branch.name)
    old = (one.name for one in listed if one.parent == branch.parent and _is_old_line(one))
    holders = (
        name
        for name in chain([branch.parent], old)
        if own.shared_with(store.history(name)) >= branch.forked_at
    )
    return evolve(branch, parent=next(holders, branch.parent))


def _is_old_line(branch: Branch) -> bool:
    return ".was-" in branch.name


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
