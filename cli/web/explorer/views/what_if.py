"""Another answer or another setting at one event: played out as a fork, or put right in place."""

from itertools import count

from forklore import sim
from forklore.cli import options
from forklore.cli.summaries import questions
from forklore.cli.summaries.questions import Question
from forklore.cli.web.explorer.fields import ActionForms
from forklore.cli.web.explorer.forms import Form, Redirect
from forklore.cli.web.explorer.state import (
    Explorer,
    Tip,
    end_of,
    posted_from,
    suggested_end,
)
from forklore.cli.web.explorer.views.compare import play_futures
from forklore.cli.web.shared import stories
from forklore.cli.web.shared.html import url
from forklore.cli.web.shared.jobs import Reporter
from forklore.events.errors import ForkloreError
from forklore.sim.campaign.stored.timeline import Timeline, opened
from forklore.sim.campaign.verify.rerun import rerun_step
from forklore.sim.engine.chance.answers import ANSWER_TYPES
from forklore.sim.engine.chance.requests import Request


def page(explorer: Explorer, form: Form, error: str | None = None) -> str:
    branch = form.branch
    with opened(explorer.db, branch) as timeline:
        seq = timeline.resolve(form.get("at", "end"))
        event = timeline.history[seq]
        is_imported = event.type in ANSWER_TYPES and event.plain["source"] == "import"
        is_answer = event.type in ANSWER_TYPES and not is_imported
        question = _question_at(timeline, seq) if is_answer else None
        lines = stories.with_all_answers(timeline, seq, seq)
        is_within, now = _point_for_settings(timeline, seq) < seq, timeline.cursor(seq)
        taken = {
            *timeline.store.statuses.renamed(),
            *(one.name for one in timeline.store.branches()),
        }
    made = form.get("making") if form.get("making") in taken else None
    fresh = next(name for n in count(1) if (name := f"what-if-{n}") not in taken)
    return explorer.page(
        "what_if",
        branch,
        form=form,
        event=event,
        is_answer=is_answer,
        is_imported=is_imported,
        question=question,
        line=next((line for line in lines if seq in (line.seq, *line.answers)), None),
        settings=ActionForms(now).settings(),
        day=event.day if now.clock.ended else now.day,
        is_within=is_within,
        made=made,
        name=fresh if made else form.get("name", fresh),
        error=error or explorer.failure(form),
    )


@posted_from(page)
def fork(explorer: Explorer, form: Form) -> Redirect:
    db, branch, answer = explorer.db, form.branch, form.answer
    name, setting, value = (form.get(field, "").strip() for field in ("name", "setting", "value"))
    if value and not setting:
        raise ForkloreError(f"say which setting is to have the value '{value}'")
    if not (answer or setting):
        raise ForkloreError("nothing would differ; give another answer, or change a setting")
    seq = _event_in(explorer, form)
    with opened(explorer.db, branch) as timeline:
        before = _point_for_settings(timeline, seq)
    settings = options.typed_settings([f"{setting}={value}"] if setting else [])

    def work(job: Reporter) -> None:
        run = sim.fork(
            db,
            name,
            branch=branch,
            at=seq if answer else before,
            answers={seq: answer} if answer else {},
            settings=settings,
            on_progress=job.progress,
        )
        job.send(notes={Tip.of(db, name): run.notes})
        if not suggested_end(end_of(db, branch), end_of(db, name)):
            play_futures(db, branch, name, {}, job)

    # If the work is cut short, its page must own up to the branch that it has made by then.
    is_new = "once" in form and all(one.name != name for one in sim.branches(explorer.db))
    back = form.way_back("/what-if", branch=branch, at=seq, making=name if is_new else None)
    then = url("/compare", a=branch, b=name)
    return explorer.start("Playing the other line", work, then=then, back=back)


@posted_from(page)
def amend(explorer: Explorer, form: Form) -> Redirect:
    branch, answer, seq = form.branch, form.answer, _event_in(explorer, form)
    if "setting" in form or "value" in form:
        raise ForkloreError(
            "a correction changes only the answer; clear the setting, or play it out"
        )
    if not answer:
        raise ForkloreError("say what really came up")
    notes = sim.amend(explorer.db, {seq: answer}, branch=branch).notes
    done = "Corrected, and all that came since is applied again."
    explorer.note(branch, done, *notes)
    return Redirect(url("/", branch=branch, at=seq, noted=1))


def _event_in(explorer: Explorer, form: Form) -> int:
    with opened(explorer.db, form.branch) as timeline:
        seq = timeline.resolve(form.get("at", "end"))
        form.require_unchanged(timeline.history, seq)
    return seq


def _point_for_settings(timeline: Timeline, seq: int) -> int:
    """Settings change between steps. While some of a step's story is still to come, "from here"
    must take that in, so it means from the step's start.
    """
    history = timeline.history
    step = history.step_around(seq)
    is_ahead = history[seq].type in ANSWER_TYPES or any(
        seq < line.seq <= step[-1] for line in stories.with_all_answers(timeline, seq, step[-1])
    )
    return max(1, step[0] - 1) if is_ahead else seq


def _question_at(timeline: Timeline, seq: int) -> Question | None:
    """Only the rules know what was in the pile. If they have changed, they may not get there."""
    step, asked = timeline.history.step_around(seq), []
    game, records = timeline.game(step[0] - 1), list(timeline.history.read(step[0], step[-1]))

    def note(answered_by: int, request: Request) -> None:
        if answered_by == seq:
            asked.append(questions.question(request, game.step))

    departure = rerun_step(game, records, note)
    return asked[0] if asked and not (departure and departure.seq <= seq) else None
