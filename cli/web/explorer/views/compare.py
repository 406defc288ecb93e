"""Two branches side by side, with the odds of each."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from forklore import sim
from forklore.cli.summaries import grids
from forklore.cli.summaries.words import Words
from forklore.cli.terminal import output
from forklore.cli.web.explorer.changes import changes
from forklore.cli.web.explorer.forms import Redirect
from forklore.cli.web.explorer.state import Tip, suggested_end
from forklore.cli.web.explorer.visit import Visit, posted_from
from forklore.cli.web.shared import stories
from forklore.cli.web.shared.html import url
from forklore.cli.web.shared.jobs import Reporter
from forklore.cli.web.shared.stories import Line
from forklore.cli.web.shared.world import Layout, Pairs, layout_of, tiles
from forklore.events.storage.store import MAIN
from forklore.sim.campaign.stored.timeline import opened

_FUTURES = 200
_FINDINGS = 4
_SHOWN_WHOLE = 3000  # events


class Side(NamedTuple):
    """One branch from where the two part. If that is long, its middle is left to the timeline."""

    name: str
    changes: list[str]
    has_ended: bool
    parting_day: int
    opening: list[Line]
    is_cut: bool
    ending: list[Line]
    day: int
    tiles: Pairs
    world: Layout


def page(visit: Visit) -> str:
    a = visit.form.get("a") or MAIN
    b = visit.form.get("b") or _relative(visit, a)
    difference, one, other = sim.diff(visit.explorer.db, a, b), visit.on(a), visit.on(b)
    words, parting = Words(one.end), difference.first_difference
    odds, names_then = visit.explorer.comparisons.get((one.tip, other.tip), (None, None))
    return one.page(
        "compare",
        a=a,
        b=b,
        difference=difference,
        changes=list(_differences(difference, words, Words(other.end))),
        sides=[_side(one, other, parting), _side(other, one, parting)],
        words=words,
        odds=odds,
        names_then=names_then,
        findings=odds and list(_findings(odds, a, b, words)),
        warnings=odds and list(_warnings(odds, a, b)),
        notes=other.notes,
        last_day=suggested_end(one.end, other.end),
    )


@posted_from(page)
def find_odds(visit: Visit) -> Redirect:
    explorer, form = visit.explorer, visit.form
    a, b = form.get("a") or MAIN, form.get("b") or MAIN
    work = partial(play_futures, explorer.db, a, b, form.horizon)
    then, back = url("/compare", a=a, b=b), form.way_back("/compare", a=a, b=b)
    return explorer.start(f"Playing the futures of {a} and {b}", work, then=then, back=back)


def play_futures(db: Path, a: str, b: str, settings: Mapping[str, object], job: Reporter) -> None:
    with opened(db, a) as one, opened(db, b) as other:
        tips = Tip.of(one), Tip.of(other)
    odds = sim.compare(
        db, branches=(a, b), settings=settings, runs=_FUTURES, on_progress=job.progress
    )
    job.send(comparisons={tips: (odds, (a, b))})


def _side(own: Visit, other: Visit, parting: int | None) -> Side:
    timeline, last = own.timeline, own.tip.events
    first = parting or last + 1
    is_cut = last - first > _SHOWN_WHOLE
    opening = stories.between(timeline, first, first + _SHOWN_WHOLE // 2 if is_cut else last)
    return Side(
        name=own.branch,
        changes=changes(timeline, other.timeline),
        has_ended=bool(own.end.clock.ended),
        parting_day=timeline.history[min(first, last)].day,
        opening=[line for line in opening if line.seq >= first],
        is_cut=is_cut,
        ending=list(stories.between(timeline, last - stories.AFTER, last)),
        day=timeline.history[last].day,
        tiles=tiles(own.end),
        world=layout_of(own.end),
    )


def _differences(difference: sim.Difference, a: Words, b: Words) -> Iterator[tuple[str, ...]]:
    for change in difference.changes:
        kind, _, rest = change.path.partition(".")
        if kind == "metrics":
            yield a.path(rest), a.metric(rest, change.a), b.metric(rest, change.b)
        elif kind == "settings":
            yield f"{a.path(rest)} (a setting)", *map(output.cell_text, (change.a, change.b))
        else:
            named = (b if change.a is None else a).path(change.path)
            yield named, a.value(change.a), b.value(change.b)


def _findings(odds: sim.Comparison, a: str, b: str, words: Words) -> Iterator[str]:
    """On the first metric, and then on those that clearly changed. A quotient's is its pooled rate."""
    figures = {name: one.pooled or one for name, one in odds.metrics.items() if name != "finished"}
    wins = (name for name in figures if name.endswith("won"))
    first = next((name for name in figures if "." not in name and name != "days"), None)
    first = first or next(wins, None) or next(iter(figures))
    clear = [name for name, one in figures.items() if grids.is_clear(one) and name != first]
    for name in [first, *clear][:_FINDINGS]:
        one, is_chance = figures[name], name in words.chances
        what = f"The {'chance of' if is_chance else 'average'} “{words.path(name)}”"
        was, now = (grids.mean(value, is_chance) for value in (one.a, one.b))
        if grids.is_clear(one):
            moves = "rises" if one.delta > 0 else "falls"
            yield f"{what} {moves} from {was} in {a} to {now} in {b}."
        else:
            yield f"{what} shows no clear change: {was} in {a}, and {now} in {b}."
    if more := clear[_FINDINGS - 1 :]:
        yield f"Among all the figures, {len(more)} more clearly changed."


def _warnings(odds: sim.Comparison, a: str, b: str) -> Iterator[str]:
    for name, share in zip((a, b), odds.missed or (0, 0), strict=True):
        if share:
            yield (
                f"In {'most' if share > 0.5 else 'some'} futures of {name} (about {share:.0%}), "
                "not all of what was changed in it could be taken: the moment never came, or no "
                "longer allowed it. The figures count those futures too."
            )


def _relative(visit: Visit, branch: str) -> str:
    """Its newest fork, or else the branch that it came from."""
    branches = visit.store.branches()
    parents = [one.parent for one in branches if one.name == branch and one.parent]
    forks = [one.name for one in branches if one.parent == branch and not one.put_away]
    return [branch, *parents, *forks][-1]
