"""Two branches side by side, with the odds of each."""

from collections.abc import Mapping
from functools import partial

from forklore import sim
from forklore.cli import grids
from forklore.cli.web.explorer import (
    AFTER,
    Explorer,
    Form,
    Redirect,
    branch_in,
    horizon_in,
    suggested_end,
)
from forklore.cli.web.rendering import url
from forklore.sim.analysis.batch import OnProgress

_FUTURES = 200
_LEADING_METRICS = 5


def page(explorer: Explorer, form: Form) -> str:
    a = branch_in(form, "a")
    b = form.get("b") or _relative(explorer, a)
    difference = sim.diff(explorer.db, a, b)
    seq = difference.first_difference
    sides = [
        (name, explorer.moment(name), explorer.story(name, seq, seq + AFTER) if seq else [])
        for name in (a, b)
    ]
    odds = explorer.comparisons.get((explorer.tip(a), explorer.tip(b)))
    return explorer.page(
        "compare",
        a,
        a=a,
        b=b,
        difference=difference,
        changes=[(change.path, change.a, change.b) for change in difference.changes],
        sides=sides,
        odds=odds,
        leading=_leading(odds) if odds else [],
        notes=explorer.notes.get(explorer.tip(b), ()),
        last_day=suggested_end(explorer.end(a), explorer.end(b)),
    )


def find_odds(explorer: Explorer, form: Form) -> Redirect:
    a, b = branch_in(form, "a"), branch_in(form, "b")
    work, here = partial(play_futures, explorer, a, b, horizon_in(form)), url("/compare", a=a, b=b)
    return explorer.start("Playing both futures", work, then=here, back=here)


def play_futures(
    explorer: Explorer, a: str, b: str, settings: Mapping[str, object], on_progress: OnProgress
) -> None:
    tips = explorer.tip(a), explorer.tip(b)
    explorer.comparisons[tips] = sim.compare(
        explorer.db, branches=(a, b), settings=settings, runs=_FUTURES, on_progress=on_progress
    )


def _leading(odds: sim.Comparison) -> list[str]:
    """The first metric, then those that clearly changed, so that no finding is folded away."""
    first, *others = (name for name in odds.metrics if name != "finished")
    others.sort(key=lambda name: not grids.is_clear(odds.metrics[name]))
    return [first, *others][:_LEADING_METRICS]


def _relative(explorer: Explorer, branch: str) -> str:
    """Its newest fork, or else the branch that it came from."""
    branches = sim.branches(explorer.db)
    parents = [one.parent for one in branches if one.name == branch and one.parent]
    forks = [one.name for one in branches if one.parent == branch]
    return [branch, *parents, *forks][-1]
