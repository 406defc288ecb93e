"""Recording as `play` does it: each roll, card and choice is asked for in turn.

The server remembers nothing between questions. Each answer goes to the campaign's file, and the
half-played step is played again from its start on those that are there.
"""

from secrets import token_hex
from typing import NamedTuple, cast

from attrs import evolve

from forklore.cli.summaries import questions
from forklore.cli.summaries.questions import Question
from forklore.cli.web.explorer.fields import arguments_in
from forklore.cli.web.explorer.forms import Form, Redirect, Stale, fit_for_url
from forklore.cli.web.explorer.views import record
from forklore.cli.web.explorer.visit import Visit, posted_from
from forklore.cli.web.shared import stories
from forklore.events.errors import ForkloreError
from forklore.sim.campaign.play.fight import HalfStep, fight_in
from forklore.sim.campaign.play.live import LivePlay
from forklore.sim.campaign.play.unfinished import DAY, SETUP, Task, Unfinished
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.engine.chance.requests import Answered, ChoiceRequest, ImpossibleAnswer, Request
from forklore.sim.engine.config.assignments import assignments
from forklore.sim.engine.core.actions import Refused
from forklore.sim.engine.core.world import View, World
from forklore.sim.systems.blocks.basics.stop_fight import STOP_FIGHT

_TYPED = ("action", "back", "more", "setting", "value", "arg.", "new.", "list.")


class Entry(NamedTuple):
    """A sentence of the story, or a question with the `answer` that the table gave."""

    text: str
    answer: str = ""


class Asked(NamedTuple):
    """The question at which play stopped, and how things stand there."""

    question: Question
    id: str
    who: str
    refusal: str | None
    half_step: HalfStep
    world: World


class _Unanswered(Exception):
    """It stops the play. Its one argument is what was `Asked`."""


class WebTable:
    """It plays a task as far as the first question that `form` does not answer."""

    def __init__(self, timeline: Timeline, form: Form) -> None:
        self.live = LivePlay(timeline, self)
        self.name, self.task = _task_in(form, self.live)
        self.is_answer_waiting = "question" in form
        self.transcript: list[Entry] = []
        self._form = form

    def play(self) -> Asked | None:
        try:
            self.live.play(self.name)
        except _Unanswered as stopped:
            return cast(Asked, stopped.args[0])
        return None

    def is_automatic(self, request: Request, view: View) -> bool:
        shares = ("all",) if isinstance(request, ChoiceRequest) else ("all", "dice")
        return any(
            share in shares or (share == "theirs" and actor == request.actor)
            for share, actor in self.task.left.values()
        )

    def ask(self, request: Request, view: View, question: str) -> Answered | None:
        refusal = None
        if self.is_answer_waiting and question == self._form["question"]:
            self.is_answer_waiting = False
            match self._form.get("leave"):
                case "this" | "theirs" | "dice" | "all" as share:
                    self.task.left[question] = share, request.actor
                    return None
            try:
                return questions.answer(self._form.answer, request, view)
            except ImpossibleAnswer as error:
                refusal = str(error)
        put, who = questions.question(request, view), view.name(request.actor or "")
        half_step, world = self.live.half_step, self.live.game.world
        raise _Unanswered(Asked(put, question, who, refusal, half_step, world))

    def tell(self, day: int, text: str) -> None:
        self.transcript.append(Entry(text))

    def recall(self, day: int, answer: str) -> None:
        question, _, given = answer.rpartition(": ")
        self.transcript.append(Entry(question, given))


def page(visit: Visit) -> str:
    """The next question. It saves nothing, so it can be reloaded or gone back to."""
    timeline, now, form = visit.timeline, visit.end, visit.form
    name, unfinished = form.get("task") or form.get("back", ""), Unfinished.of(timeline, now)
    if not (task := unfinished.tasks.get(name)):
        return record.page(visit)
    table = WebTable(timeline, Form(task=name))
    try:
        asked = table.play()
    except ForkloreError as refusal:
        return record.page(visit.refused(refusal))
    if not asked:
        return record.page(visit)
    first = max(task.first + 1, now.seq - 2 * stories.AFTER)
    lines = stories.with_all_answers(timeline, first, now.seq) if first <= now.seq else []
    transcript, unused = table.transcript, table.live.unfinished.unused
    sentences = [
        *(line.text for line in lines),
        *(one.text * (not one.answer) for one in transcript),
    ]
    return visit.page(
        "ask",
        form=form if form.get("question") == asked.id else {},
        doing=record.doing(name, task, now),
        task=name,
        is_action=task.is_waiting,
        can_take_back=unfinished.can_take_back(task, now),
        version=unfinished.version,
        lines=lines,
        transcript=transcript,
        latest=sentences and sentences[-1],
        asked=asked,
        fight=fight_in(asked.world, asked.half_step.places),
        can_stop=fight_in(now) is not None,
        chance=visit.explorer.chances.get((visit.tip, asked.id, unfinished.version)),
        error=visit.error or (unused and questions.unused(unused)),
    )


@posted_from(page)
def reply(visit: Visit) -> str | Redirect:
    """Begin a task, go on with one, or answer its question."""
    form, failure = visit.form, None
    if "undo" in form:
        return _undo(visit)
    with visit.store.transaction():  # so that people who answer or record at once take turns
        table = WebTable(visit.timeline, form)
        live, task = table.live, table.task
        if task.is_waiting and task.action == STOP_FIGHT:
            live.unfinished.replies.clear()  # the half-played turn goes with the fight
        try:
            asked = table.play()
        except ForkloreError as error:
            if "task" not in form and live.seq == len(visit.timeline.history):
                raise
            asked, failure = None, error  # the steps before the one that failed are kept
        unused = live.unfinished.unused
        if not (asked or failure):
            live.unfinished.unused = []
        live.save()
    if failure:
        raise failure
    if table.is_answer_waiting:
        raise _no_longer_asked(form)
    if asked and asked.refusal:
        raise ImpossibleAnswer(asked.refusal)
    if asked:
        return visit.redirect("/ask", task=table.name, noted=form.get("noted"))
    notes = [questions.unused(unused)] if unused else []
    if live.seq > task.began:
        played = visit.on(visit.branch).timeline
        notes.insert(0, f"Recorded: {stories.summary(played, task.began) or 'nothing happened.'}")
        visit.explorer.entries[played.history[live.seq].hash] = task.began
    visit.note(*notes)
    if (back := task.form.get("back")) in live.unfinished.tasks:
        return reply(evolve(visit, form=Form(task=back, noted="1")))
    action = task.form.get("action")
    return visit.redirect("/record", action=None if action == STOP_FIGHT else action)


def _undo(visit: Visit) -> Redirect:
    """Take back the last answer, or discard a task and give back what was typed to begin it."""
    form, name = visit.form, visit.form.get("task", "")
    with visit.store.transaction():
        unfinished = Unfinished.of(visit.timeline, visit.end)
        if form.get("version") != unfinished.version:
            raise Stale("Someone has answered since that page was shown, so nothing was done.")
        task = unfinished.tasks.get(name)
        if form["undo"] == "task":
            unfinished.discard(name, visit.end)
        elif task:
            unfinished.take_back(task, visit.timeline, visit.end)
        unfinished.write(visit.timeline)
    if form["undo"] == "task":
        return visit.redirect("/record", afresh=1, **fit_for_url(task.form if task else {}))
    return visit.redirect("/ask", task=name)


def _task_in(form: Form, live: LivePlay) -> tuple[str, Task]:
    """The one that the form names, or else a new one."""
    tasks, name = live.unfinished.tasks, form.get("task") or form.get("play", "")
    if name in tasks:
        return name, tasks[name]
    if "question" in form or ("task" in form and name not in (DAY, SETUP)):
        raise _no_longer_asked(form)
    task = Task(live.game.step.day, first=live.seq, began=live.seq)
    task.form = {key: text for key, text in form.items() if key.startswith(_TYPED)}
    if "shown" in form:  # the form that was on the page, which may have typing in it
        task.form["action"] = form["shown"]
    if name not in (DAY, SETUP):
        task.action, task.arguments = form.get("action", "note"), assignments(arguments_in(form))
        # Going back from its first question, and sending the form again, makes no second one.
        alike = (
            key
            for key, one in tasks.items()
            if one.is_waiting
            and (one.action, one.arguments, one.replies) == (task.action, task.arguments, [])
        )
        name = next(alike, token_hex(4))
    elif live.game.ended:
        raise Refused("the campaign has ended")
    tasks[name] = task
    return name, task


def _no_longer_asked(form: Form) -> Stale:
    said = f", so your answer ({form.answer}) was not used" if form.answer else ""
    return Stale(
        f"The campaign has moved on, in another tab or elsewhere{said}. This is how it stands now."
    )
