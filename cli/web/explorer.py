"""The explorer's pages. Each takes the query or the form as text, and gives HTML or a redirect."""

from collections import deque
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeAlias

from forklore import scenarios, sim
from forklore.cli import grids, options
from forklore.cli.importers.sheets import faces_in, words_in
from forklore.cli.web import charts, reports
from forklore.cli.web.jobs import Job, Work
from forklore.cli.web.rendering import render, url
from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batch import OnProgress
from forklore.sim.campaign.recording import record_typed
from forklore.sim.campaign.running import has_horizon
from forklore.sim.campaign.timeline import opened
from forklore.sim.engine.answers import ANSWER_TYPES

Form: TypeAlias = Mapping[str, str]

_BEFORE, _AFTER = 25, 110
"""How many events either side of the point the timeline tells."""

_SEARCHED, _FOUND = 20_000, 60
_FUTURES = 200


class Redirect(NamedTuple):
    to: str


class Explorer:
    """Estimates are kept in memory by the hash of the branch's head, so a stale one is never shown."""

    def __init__(self, db: Path) -> None:
        self.db = db
        self.jobs: list[Job] = []
        self._turning: dict[bytes, tuple[sim.TurningPoints, charts.Figure]] = {}
        self._odds: dict[tuple[bytes, ...], sim.Comparison] = {}

    def timeline(self, form: Form) -> str:
        return self._page(
            "timeline",
            form,
            **self._moment(form),
            turning=self._turning.get(self._head(_branch(form))),
        )

    def moment(self, form: Form) -> str:
        """The part of the timeline that changes as it is scrubbed."""
        return render("moment", branch=_branch(form), form=form, **self._moment(form))

    def what_if(self, form: Form) -> str:
        branch = _branch(form)
        moment = sim.show(self.db, branch=branch, at=form.get("at", "end"), luck=False)
        [event] = sim.log(self.db, branch=branch, start=moment.seq, stop=moment.seq)
        lines = sim.replay(self.db, branch=branch, start=moment.seq, stop=moment.seq + _AFTER)
        taken = {one.name for one in sim.branches(self.db)}
        return self._page(
            "what_if",
            form,
            event=event,
            is_answer=event.type in ANSWER_TYPES,
            line=next((line for line in lines if moment.seq in line.answers), None),
            options=event.data.get("options") or list(event.data.get("odds", ())),
            settings=[
                one for one in self._described(branch, moment.seq).settings if not one.starting
            ],
            name=next(
                name for n in range(1, len(taken) + 2) if (name := f"what-if-{n}") not in taken
            ),
        )

    def fork(self, form: Form) -> Redirect:
        branch, name, at = _branch(form), form.get("name", "").strip(), form.get("at", "end")
        answers = options.numbered(
            [f"{at}={form['answer']}"] if form.get("answer", "").strip() else [], "137=12"
        )
        settings = options.settings(
            [f"{form['setting']}={form.get('value', '')}"] if form.get("setting") else []
        )

        def work(on_progress: OnProgress) -> None:
            sim.fork(
                self.db,
                name,
                branch=branch,
                at=at,
                answers=answers,
                settings=settings,
                on_progress=on_progress,
            )
            if self._has_horizon(branch):
                self._estimate_both(branch, name, on_progress)

        return self._start(
            "Playing the other line",
            work,
            url("/compare", a=branch, b=name),
            url("/what-if", branch=branch, at=at),
        )

    def compare(self, form: Form) -> str:
        a, b = form.get("a", "main"), form.get("b") or sim.branches(self.db)[-1].name
        difference = sim.diff(self.db, a, b)
        part = difference.first_difference
        sides = [
            (
                name,
                sim.show(self.db, branch=name, luck=False),
                self._story_from(name, part) if part else [],
            )
            for name in (a, b)
        ]
        odds = self._odds.get((self._head(a), self._head(b)))
        return self._page(
            "compare",
            {"branch": a},
            a=a,
            b=b,
            difference=difference,
            changes=[(c.path, c.a, c.b) for c in difference.changes],
            sides=sides,
            odds=odds,
        )

    def estimate_both(self, form: Form) -> Redirect:
        a, b = form.get("a", "main"), form.get("b", "main")
        page = url("/compare", a=a, b=b)
        return self._start(
            "Playing both futures", lambda progress: self._estimate_both(a, b, progress), page, page
        )

    def estimate_turns(self, form: Form) -> Redirect:
        branch = _branch(form)
        head, page = self._head(branch), url("/", branch=branch, at=form.get("at"))
        settings = options.settings([f"days={form['days']}"] if form.get("days") else [])

        def work(on_progress: OnProgress) -> None:
            found = sim.turning_points(
                self.db,
                form.get("metric"),
                branch=branch,
                settings=settings,
                on_progress=on_progress,
            )
            self._turning[head] = found, charts.odds(found)

        return self._start("Finding the turning points", work, page, page)

    def record_form(self, form: Form, error: str | None = None) -> str:
        branch = _branch(form)
        moment = sim.show(self.db, branch=branch, luck=False)
        actions = {action.name: action for action in self._described(branch, moment.seq).actions}
        recent = deque(self._story_from(branch, max(1, moment.seq - _BEFORE)), maxlen=10)
        action = actions.get(form.get("action", ""), actions["note"])
        return self._page(
            "record",
            form,
            actions=actions,
            action=action,
            moment=moment,
            people={key: one["name"] for key, one in moment.state.get("characters", {}).items()},
            recent=recent,
            error=error,
        )

    def record(self, form: Form) -> str | Redirect:
        branch, action = _branch(form), form.get("action", "")
        given = [
            f"{key[4:]}={text}"
            for key, text in form.items()
            if key.startswith("arg.") and text.strip()
        ]
        try:
            record_typed(
                self.db,
                branch,
                action,
                given + words_in(form.get("more", "")),
                faces_in(form.get("dice", "")),
            )
        except ForkloreError as refusal:
            return self.record_form(form, str(refusal))
        return Redirect(url("/record", branch=branch, action=action))

    def undo(self, form: Form) -> Redirect:
        sim.undo(self.db, branch=_branch(form))
        return Redirect(url("/record", branch=_branch(form)))

    def report(self, form: Form) -> str:
        return reports.campaign(self.db, _branch(form))

    def job(self, form: Form) -> str | Redirect:
        job = self._job(form)
        if not job.wait(0.5):
            return self._page("job", {}, job=job, number=form["n"])
        if job.error:
            return self._page("error", {}, error=job.error, back=job.back)
        return Redirect(job.back if job.cancelled else job.then)

    def cancel(self, form: Form) -> Redirect:
        job = self._job(form)
        job.cancelled = True
        return Redirect(job.back)

    def _page(self, template: str, form: Form, /, **content: object) -> str:
        branch = _branch(form)
        with opened(self.db, branch) as timeline:
            title, last = (
                timeline.rules.outline.title or timeline.started.name,
                len(timeline.history),
            )
        return render(
            template,
            title=title,
            branch=branch,
            last=last,
            branches=sim.branches(self.db),
            form=form,
            **content,
        )

    def _moment(self, form: Form) -> dict[str, object]:
        branch, actor, kind = _branch(form), form.get("actor") or None, form.get("type") or None
        moment = sim.show(self.db, branch=branch, at=form.get("at") or "end", luck=False)
        with opened(self.db, branch) as timeline:
            length = len(timeline.history)
            kinds = sorted(
                event.event_type for event in timeline.cursor(moment.seq).rules.projections
            )
        content: dict[str, object] = {
            "moment": moment,
            "kinds": kinds,
            "has_horizon": self._has_horizon(branch),
        }
        if not (actor or kind):
            start = max(1, moment.seq - (_AFTER if moment.state["clock"]["ended"] else _BEFORE))
            return content | {
                "lines": list(
                    sim.replay(self.db, branch=branch, start=start, stop=moment.seq + _AFTER)
                ),
                "later": None,
            }
        last = moment.seq + _SEARCHED
        events = list(
            islice(
                sim.log(
                    self.db, branch=branch, type=kind, actor=actor, start=moment.seq, stop=last
                ),
                _FOUND,
            )
        )
        told = (
            {
                line.seq: line
                for line in sim.replay(
                    self.db, branch=branch, start=moment.seq, stop=events[-1].seq
                )
            }
            if events
            else {}
        )
        later = events[-1].seq + 1 if len(events) == _FOUND else last + 1
        lines = [told.get(event.seq) or _bare(event) for event in events]
        return content | {"lines": lines, "later": later if later <= length else None}

    def _story_from(self, branch: str, seq: int) -> list[sim.StoryLine]:
        with opened(self.db, branch) as timeline:
            start = min(seq, len(timeline.history))
        return list(sim.replay(self.db, branch=branch, start=start, stop=start + _AFTER))

    def _described(self, branch: str, seq: int) -> scenarios.Description:
        with opened(self.db, branch) as timeline:
            return scenarios.describe(
                sim.Scenario(timeline.started.name, timeline.cursor(seq).rules)
            )

    def _estimate_both(self, a: str, b: str, on_progress: OnProgress) -> None:
        heads = self._head(a), self._head(b)
        self._odds[heads] = sim.compare(
            self.db, branches=(a, b), runs=_FUTURES, on_progress=on_progress
        )

    def _has_horizon(self, branch: str) -> bool:
        with opened(self.db, branch) as timeline:
            return has_horizon(timeline.cursor(len(timeline.history)))

    def _head(self, branch: str) -> bytes:
        with opened(self.db, branch) as timeline:
            return timeline.history.head.hash

    def _start(self, doing: str, work: Work, then: str, back: str) -> Redirect:
        job = Job(doing, work, then, back)
        self.jobs.append(job)
        return Redirect(url("/job", n=self.jobs.index(job)))

    def _job(self, form: Form) -> Job:
        number = form.get("n", "")
        if not (number.isdecimal() and len(number) < 9 and int(number) < len(self.jobs)):
            raise ForkloreError("that piece of work is from before the explorer was last started")
        return self.jobs[int(number)]


def _branch(form: Form) -> str:
    return form.get("branch") or "main"


def _bare(event: sim.LoggedEvent) -> sim.StoryLine:
    answers = {event.seq: "what if?"} if event.type in ANSWER_TYPES else {}
    return sim.StoryLine(
        seq=event.seq,
        day=event.day,
        text=f"{event.type}: {grids.fields(event.data)}",
        answers=answers,
    )
