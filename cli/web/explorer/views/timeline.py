"""The story and the world around one point, and the odds along the whole branch."""

from itertools import islice
from typing import Any

from forklore import sim
from forklore.cli.summaries.words import Words
from forklore.cli.web.charts import figures
from forklore.cli.web.explorer.forms import Redirect
from forklore.cli.web.explorer.state import suggested_end
from forklore.cli.web.explorer.views.record import open_tasks
from forklore.cli.web.explorer.visit import Visit, posted_from
from forklore.cli.web.reports import pages
from forklore.cli.web.shared import stories
from forklore.cli.web.shared.html import link, render, url
from forklore.cli.web.shared.jobs import Reporter
from forklore.cli.web.shared.world import layout_of, tiles
from forklore.sim.campaign.play.unfinished import Unfinished
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.engine.core.world import CAST

_MOST_SEARCHED, _MOST_FOUND = 20_000, 60
_MOST_REPLAYED = 2000  # events: a roll's verdict is found by playing it again
_NEARBY = 1000


def page(visit: Visit) -> str:
    timeline, end, panels = visit.timeline, visit.end, _panels(visit)
    unfinished, words = Unfinished.of(timeline, end), Words(end)
    found = visit.explorer.turning_points.get(visit.tip)
    turns = (stories.seq_of_sentence(timeline, one.seq) for one in (found.points if found else ()))
    links = [f"{link('/', branch=visit.branch, at=seq)}#moment" for seq in turns]
    return visit.page(
        "timeline",
        **panels,
        last=end.seq,
        days=timeline.history[end.seq].day if end.clock.ended else end.day,
        has_ended=bool(end.clock.ended),
        tiles=tiles(end),
        marks={mark.seq: mark.plain["label"] for mark in timeline.history.of_type("mark.made")},
        open_tasks=open_tasks(unfinished, end),
        version=unfinished.version,
        kinds=stories.kinds(end),
        actors=_actors(timeline, panels["seq"], end),
        metrics={name: words.path(name) for name in end.rules.metrics.gauges if name != "finished"},
        words=words,
        last_day=suggested_end(end),
        found=found,
        links=links,
        figure=found and figures.odds(found, words.path(found.metric), links),
    )


def moment(visit: Visit) -> str:
    """The part of the page that changes as it is scrubbed."""
    return render("explorer/moment", branch=visit.branch, form=visit.form, **_panels(visit))


def report(visit: Visit) -> str:
    """To be passed on, it is `alone`, with no links to a server that its reader has not got."""
    back = (
        None if "alone" in visit.form else link("/", branch=visit.branch, at=visit.form.get("at"))
    )
    return pages.campaign(visit.explorer.db, visit.branch, back)


@posted_from(page)
def find_turning_points(visit: Visit) -> Redirect:
    explorer, form, branch = visit.explorer, visit.form, visit.branch
    db, tip, settings, at = explorer.db, visit.tip, form.horizon, form.get("at")

    def work(job: Reporter) -> None:
        found = sim.turning_points(
            db,
            metric=form.get("metric") or None,
            branch=branch,
            settings=settings,
            lower_is_better="lower" in form,
            on_progress=job.progress,
        )
        job.send(turning_points={tip: found})

    then, back = url("/", branch=branch, at=at), form.way_back("/", branch=branch, at=at)
    return explorer.start(f"Finding the turning points of {branch}", work, then=then, back=back)


def _panels(visit: Visit) -> dict[str, Any]:
    timeline, form = visit.timeline, visit.form
    history, now = timeline.history, timeline.cursor(_point(visit))
    wanted = stories.Filter(*(form.get(field, "") for field in ("actor", "type", "find")))
    if any(wanted):
        last = now.seq + (_MOST_REPLAYED if wanted.kind in stories.VERDICTS else _MOST_SEARCHED)
        lines = list(islice(stories.matching(timeline, now.seq, last, wanted), _MOST_FOUND))
        searched = lines[-1].seq if len(lines) == _MOST_FOUND else last
    else:
        before = stories.AFTER if now.seq == len(history) else stories.BEFORE
        searched = now.seq + stories.AFTER
        lines = list(stories.between(timeline, now.seq - before, searched))
    day = history[now.seq].day
    is_dawn = now.day > day and not now.clock.ended
    when = f"Start of day {now.day:,}" if is_dawn else f"Day {day:,}"
    return {
        "seq": now.seq,
        "day": now.day if is_dawn else day,
        "when": f"{when}, after event {now.seq:,}",
        "world": layout_of(now),
        "lines": lines,
        "is_filtered": any(wanted),
        "later": searched + 1 if searched < len(history) else None,
    }


def _point(visit: Visit) -> int:
    """A day is the point just before it, as for every command. One past the end is the end."""
    day, last = visit.form.get("day", "").strip(), visit.tip.events
    if day.isdecimal() and float(day) > visit.timeline.history[last].day:
        return last
    return visit.timeline.resolve(f"day:{day}") if day else visit.point()


def _actors(timeline: Timeline, seq: int, end: Cursor) -> dict[str, str]:
    """Names by key. Some join later than the point, and an imported sheet's are no characters."""
    nearby = timeline.history.read(max(1, seq - _NEARBY), seq + _NEARBY)
    rollers = (record.plain["actor"] for record in nearby if record.type == "dice.rolled")
    names = {who: end.name(who) for who in (*rollers, *end.slices[CAST]) if who}
    return dict(sorted(names.items(), key=lambda item: item[1]))
