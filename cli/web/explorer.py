"""The explorer's pages. Each takes the query or the form as text, and gives HTML or a redirect."""

from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from forklore import scenarios, sim
from forklore.cli import options
from forklore.cli.importers.sheets import faces_in, words_in
from forklore.cli.web import charts, reports, scrubbing
from forklore.cli.web.jobs import Job, Work
from forklore.cli.web.rendering import render, url
from forklore.cli.web.scrubbing import AFTER, BEFORE
from forklore.events.errors import ForkloreError
from forklore.sim.analysis.batch import OnProgress
from forklore.sim.campaign.recording import record_typed
from forklore.sim.campaign.running import has_horizon
from forklore.sim.campaign.timeline import opened
from forklore.sim.engine.answers import ANSWER_TYPES

Form: TypeAlias = Mapping[str, str]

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
        self._notes: dict[tuple[str, bytes], Sequence[str]] = {}

    def timeline(self, form: Form) -> str:
        branch, content = _branch(form), self._moment(form)
        with opened(self.db, branch) as timeline:
            end = timeline.cursor(len(timeline.history))
        return self._page(
            "timeline",
            form,
            **content,
            kinds=sorted(event.event_type for event in end.rules.projections),
            actors=scrubbing.actors(self.db, branch, content["moment"]),
            last_day=self._suggested_end(branch),
            turning=self._turning.get(self._head(branch)),
        )

    def moment(self, form: Form) -> str:
        """The part of the timeline that changes as it is scrubbed."""
        return render("moment", branch=_branch(form), form=form, **self._moment(form))

    def what_if(self, form: Form) -> str:
        branch = _branch(form)
        moment = sim.show(self.db, branch=branch, at=form.get("at") or "end", luck=False)
        [event] = sim.log(self.db, branch=branch, first=moment.seq, last=moment.seq)
        lines = sim.replay(self.db, branch=branch, first=moment.seq, last=moment.seq + AFTER)
        draws = (
            scrubbing.nearby(self.db, branch, moment.seq, "card.drawn")
            if "card" in event.data
            else ()
        )
        taken = {one.name for one in sim.branches(self.db)}
        return self._page(
            "what_if",
            form,
            event=event,
            is_answer=event.type in ANSWER_TYPES and event.data["source"] != "import",
            cards=sorted(
                {one.data["card"] for one in draws if one.data["deck"] == event.data["deck"]}
            ),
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
        if form.get("value") and not settings:
            raise ForkloreError(f"say which setting is to have the value '{form['value']}'")
        if not (answers or settings):
            raise ForkloreError("nothing would differ; give another answer, or change a setting")

        def work(on_progress: OnProgress) -> None:
            run = sim.fork(
                self.db,
                name,
                branch=branch,
                at=at,
                answers=answers,
                settings=settings,
                on_progress=on_progress,
            )
            self._notes[name, self._head(name)] = run.notes
            if not self._suggested_end(branch, name):
                self._estimate_both(branch, name, {}, on_progress)

        return self._start(
            "Playing the other line",
            work,
            url("/compare", a=branch, b=name),
            url("/what-if", branch=branch, at=at),
        )

    def compare(self, form: Form) -> str:
        a = form.get("a") or "main"
        b = form.get("b") or self._relative(a)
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
            notes=self._notes.get((b, self._head(b)), ()),
            last_day=self._suggested_end(a, b),
        )

    def estimate_both(self, form: Form) -> Redirect:
        a, b = form.get("a", "main"), form.get("b", "main")
        page, settings = url("/compare", a=a, b=b), _horizon(form)
        return self._start(
            "Playing both futures",
            lambda progress: self._estimate_both(a, b, settings, progress),
            page,
            page,
        )

    def estimate_turns(self, form: Form) -> Redirect:
        branch = _branch(form)
        head, page = self._head(branch), url("/", branch=branch, at=form.get("at"))
        settings = _horizon(form)

        def work(on_progress: OnProgress) -> None:
            found = sim.turning_points(
                self.db,
                metric=form.get("metric"),
                branch=branch,
                settings=settings,
                lower_is_better="lower" in form,
                on_progress=on_progress,
            )
            self._turning[head] = found, charts.odds(found)

        return self._start("Finding the turning points", work, page, page)

    def record_form(self, form: Form, error: str | None = None) -> str:
        branch = _branch(form)
        moment = sim.show(self.db, branch=branch, luck=False)
        actions = {action.name: action for action in self._described(branch, moment.seq).actions}
        recent = deque(self._story_from(branch, max(1, moment.seq - BEFORE)), maxlen=10)
        action = actions.get(form.get("action", ""), actions["note"])
        return self._page(
            "record",
            form,
            actions=actions,
            action=action,
            moment=moment,
            people={key: one["name"] for key, one in moment.state.get("characters", {}).items()},
            recent=recent,
            notes=self._notes.get((branch, self._head(branch)), ()),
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
        branch = _branch(form)
        run = sim.undo(self.db, branch=branch)
        self._notes[branch, self._head(branch)] = run.notes
        return Redirect(url("/record", branch=branch))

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

    def _moment(self, form: Form) -> dict[str, Any]:
        branch, actor, kind = _branch(form), form.get("actor") or None, form.get("type") or None
        moment = sim.show(self.db, branch=branch, at=form.get("at") or "end", luck=False)
        if not (actor or kind):
            return {
                "moment": moment,
                "lines": scrubbing.around(self.db, branch, moment),
                "later": None,
            }
        lines, later = scrubbing.matching(self.db, branch, moment.seq, actor, kind)
        with opened(self.db, branch) as timeline:
            is_more = later <= len(timeline.history)
        return {"moment": moment, "lines": lines, "later": later if is_more else None}

    def _story_from(self, branch: str, seq: int) -> list[sim.StoryLine]:
        with opened(self.db, branch) as timeline:
            start = min(seq, len(timeline.history))
        return list(sim.replay(self.db, branch=branch, first=start, last=start + AFTER))

    def _described(self, branch: str, seq: int) -> scenarios.Description:
        with opened(self.db, branch) as timeline:
            return scenarios.describe(
                sim.Scenario(timeline.started.name, timeline.cursor(seq).rules)
            )

    def _estimate_both(
        self, a: str, b: str, settings: Mapping[str, object], on_progress: OnProgress
    ) -> None:
        heads = self._head(a), self._head(b)
        self._odds[heads] = sim.compare(
            self.db, branches=(a, b), settings=settings, runs=_FUTURES, on_progress=on_progress
        )

    def _suggested_end(self, *branches: str) -> int | None:
        """Futures need a last day. None if these branches all have an end of their own."""
        ends = []
        for branch in branches:
            with opened(self.db, branch) as timeline:
                ends.append(timeline.cursor(len(timeline.history)))
        return None if all(map(has_horizon, ends)) else max(end.clock.day for end in ends) + 30

    def _relative(self, branch: str) -> str:
        """Its newest fork, or else the branch that it came from."""
        branches = sim.branches(self.db)
        parents = [one.parent for one in branches if one.name == branch and one.parent]
        return [branch, *parents, *(one.name for one in branches if one.parent == branch)][-1]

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


def _horizon(form: Form) -> dict[str, object]:
    return options.settings([f"days={form['days']}"] if form.get("days") else [])
