"""Two branches side by side, with the odds of each."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from forklore import sim
from forklore.cli.summaries import grids
from forklore.cli.terminal import output
from forklore.cli.web.explorer.forms import Form, Redirect
from forklore.cli.web.explorer.state import (
    AFTER,
    Explorer,
    Tip,
    end_of,
    posted_from,
    suggested_end,
)
from forklore.cli.web.shared import stories
from forklore.cli.web.shared.html import url
from forklore.cli.web.shared.jobs import Reporter
from forklore.cli.web.shared.stories import Line
from forklore.cli.web.shared.words import Words
from forklore.cli.web.shared.world import Layout, Pairs, layout_of, tiles
from forklore.events.storage.store import MAIN
from forklore.sim.campaign.stored.timeline import opened

_FUTURES = 200
_LEADING_METRICS = 5
_SHOWN_WHOLE = 3000  # events


class Side(NamedTuple):
    """One branch from where the two part. If that is long, its middle is left to the timeline."""

    name: str
    parting_day: int
    opening: list[Line]
    is_cut: bool
    ending: list[Line]
    day: int
    tiles: Pairs
    world: Layout


def page(explorer: Explorer, form: Form, error: str | None = None) -> str:
    a = form.get("a") or MAIN
    b = form.get("b") or _relative(explorer, a)
    difference, ends = sim.diff(explorer.db, a, b), (end_of(explorer.db, a), end_of(explorer.db, b))
    odds = explorer.comparisons.get((Tip.of(explorer.db, a), Tip.of(explorer.db, b)))
    return explorer.page(
        "compare",
        a,
        form=form,
        a=a,
        b=b,
        difference=difference,
        changes=list(_changes(difference, *map(Words, ends))),
        sides=[_side(explorer, name, difference.first_difference) for name in (a, b)],
        words=Words(ends[0]),
        odds=odds,
        leading=_leading(odds) if odds else [],
        notes=explorer.notes_on(b),
        last_day=suggested_end(*ends),
        error=error or explorer.failure(form),
    )


@posted_from(page)
def find_odds(explorer: Explorer, form: Form) -> Redirect:
    a, b = form.get("a") or MAIN, form.get("b") or MAIN
    work = partial(play_futures, explorer.db, a, b, form.horizon)
    then, back = url("/compare", a=a, b=b), form.way_back("/compare", a=a, b=b)
    return explorer.start("Playing both futures", work, then=then, back=back)


def play_futures(db: Path, a: str, b: str, settings: Mapping[str, object], job: Reporter) -> None:
    tips = Tip.of(db, a), Tip.of(db, b)
    odds = sim.compare(
        db, branches=(a, b), settings=settings, runs=_FUTURES, on_progress=job.progress
    )
    job.send(comparisons={tips: odds})


def _side(explorer: Explorer, name: str, parting: int | None) -> Side:
    with opened(explorer.db, name) as timeline:
        end, last = timeline.end(), len(timeline.history)
        first = parting or last + 1
        is_cut = last - first > _SHOWN_WHOLE
        opening = stories.between(timeline, first, first + _SHOWN_WHOLE // 2 if is_cut else last)
        return Side(
            name=name,
            parting_day=timeline.history[min(first, last)].day,
            opening=[line for line in opening if line.seq >= first],
            is_cut=is_cut,
            ending=list(stories.between(timeline, last - AFTER, last)),
            day=timeline.history[last].day,
            tiles=tiles(end),
            world=layout_of(end),
        )


def _changes(difference: sim.Difference, a: Words, b: Words) -> Iterator[tuple[str, ...]]:
    for change in difference.changes:
        kind, _, rest = change.path.partition(".")
        if kind == "metrics":
            yield a.path(rest), a.metric(rest, change.a), b.metric(rest, change.b)
        elif kind == "settings":
            yield f"{a.path(rest)} (a setting)", *map(output.cell_text, (change.a, change.b))
        else:
            named = (b if change.a is None else a).path(change.path)
            yield named, a.value(change.a), b.value(change.b)


def _leading(odds: sim.Comparison) -> list[str]:
    """The first metric, then those that clearly changed, so that no finding is folded away."""
    first, *others = (name for name in odds.metrics if name != "finished")
    others.sort(key=lambda name: not grids.is_clear(odds.metrics[name]))
    return [first, *others][:_LEADING_METRICS]


def _relative(explorer: Explorer, branch: str) -> str:
    """Its newest fork, or else the branch that it came from."""
    branches = sim.branches(explorer.db)
    parents = [one.parent for one in branches if one.name == branch and one.parent]
    forks = [one.name for one in branches if one.parent == branch and not one.put_away]
    return [branch, *parents, *forks][-1]
