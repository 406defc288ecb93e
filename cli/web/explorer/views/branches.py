"""The tree of branches: renaming one, putting one away, and bringing it back."""

from itertools import chain

from attrs import evolve

from forklore.cli.web.explorer.changes import description
from forklore.cli.web.explorer.forms import Redirect
from forklore.cli.web.explorer.visit import Visit, posted_from
from forklore.events.storage.store import MAIN, Branch, Store


def page(visit: Visit) -> str:
    listed = visit.store.branches()
    family = [_with_true_parent(one, listed, visit.store) for one in listed]
    told = {one.name: _described(visit, one) for one in family}
    return visit.on(MAIN if visit.error else visit.branch).page(
        "branches", family=family, told=told
    )


def _described(visit: Visit, branch: Branch) -> list[str]:
    """What was changed to make it."""
    if not branch.parent:
        return ["The campaign itself."]
    own, parent = (visit.on(name).timeline for name in (branch.name, branch.parent))
    parting = min(len(parent.history), own.history.shared_with(parent.history) + 1)
    key, known = (own.history.head.hash, parent.history[parting].hash), visit.explorer.descriptions
    if key not in known:
        known[key] = description(own, parent)
    return ["Kept from before an undo or a correction."] * _is_old_line(branch) + known[key]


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
def rename(visit: Visit) -> Redirect:
    branch, name = visit.branch, visit.form.get("name", "").strip()
    if name == branch:
        return _done(visit, f"'{name}' keeps its name.")
    visit.store.rename(branch, name)
    return _done(visit.on(name), f"'{branch}' is now called '{name}'.")


@posted_from(page)
def put_away(visit: Visit) -> Redirect:
    visit.store.put_away(visit.branch, away := "back" not in visit.form)
    if away:
        return _done(visit.on(MAIN), f"'{visit.branch}' is put away. Nothing is erased.")
    return _done(visit, f"'{visit.branch}' is back.")


def _done(visit: Visit, note: str) -> Redirect:
    visit.note(note)
    return visit.redirect("/branches", noted=1)
