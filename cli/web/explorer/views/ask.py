"""Recording as `play` does it: each roll, card and choice is asked for in turn.

The server remembers nothing between questions. Each answer goes to the campaign's file, and the
half-played step is played again from its start on those that are there.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from secrets import token_hex
from typing import NamedTuple

from forklore.cli.summaries import questions
from forklore.cli.summaries.questions import Question
from forklore.cli.summaries.words import refusal_in_words
from forklore.cli.web.explorer.fields import arguments_in
from forklore.cli.web.explorer.forms import Form, Redirect, Stale, fit_for_url
from forklore.cli.web.explorer.state import (
    AFTER,
    Explorer,
    Tip,
    posted_from,
)
from forklore.cli.web.explorer.views import record
from forklore.cli.web.shared import stories
from forklore.cli.web.shared.html import url
from forklore.events.errors import ForkloreError
from forklore.events.storage.store import Store
from forklore.sim.campaign.play.fight import HalfStep, fight_in
from forklore.sim.campaign.play.live import LivePlay
from forklore.sim.campaign.play.unfinished import DAY, SETUP, Task, Unfinished
from forklore.sim.campaign.stored.timeline import Timeline, opened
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


class _Unanswered(Exception):
    def __init__(self, question: Question, id: str, who: str, refusal: str | None = None) -> None:
        self.question = question
        self.id = id
        self.who = who
        self.refusal = refusal


class WebTable:
    """It plays a task as far as the first question that `form` does not answer."""

    def __init__(self, timeline: Timeline, form: Form) -> None:
        self.live = LivePlay(timeline, self)
        self.name, self.task = _task_in(form, self.live)
        self.is_answer_waiting = "question" in form
        self.transcript: list[Entry] = []
        self.moment: tuple[HalfStep, World] | None = None
        """Where it stopped to ask, and the world there."""
        self._form = form

    def play(self) -> _Unanswered | None:
        try:
            self.live.play(self.name)
        except _Unanswered as asked:
            return asked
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
        who = view.name(request.actor or "")
        self.moment = self.live.half_step, self.live.game.world
        raise _Unanswered(questions.question(request, view), question, who, refusal)

    def tell(self, day: int, text: str) -> None:
        self.transcript.append(Entry(text))

    def recall(self, day: int, answer: str) -> None:
        question, _, given = answer.rpartition(": ")
        self.transcript.append(Entry(question, given))


def page(explorer: Explorer, form: Form, error: str | None = None) -> str:
    """The next question. It saves nothing, so it can be reloaded or gone back to."""
    branch, name = form.branch, form.get("task") or form.get("back", "")
    with opened(explorer.db, branch) as timeline:
        now = timeline.end()
        unfinished = Unfinished.of(timeline, now)
        if not (task := unfinished.tasks.get(name)):
            return record.page(explorer, form, error)
        table = WebTable(timeline, Form(task=name))
        try:
            asked = table.play()
        except ForkloreError as refusal:
            asked, error = None, refusal_in_words(refusal)
        if not (asked and table.moment):
            return record.page(explorer, form, error)
        first = max(task.first + 1, now.seq - 2 * AFTER)
        lines = stories.with_all_answers(timeline, first, now.seq) if first <= now.seq else []
    transcript, unused = table.transcript, table.live.unfinished.unused
    half_step, world = table.moment
    sentences = [
        *(line.text for line in lines),
        *(one.text * (not one.answer) for one in transcript),
    ]
    return explorer.page(
        "ask",
        branch,
        form=form if form.get("question") == asked.id else {},
        doing=record.title(name, task, now),
        task=name,
        is_action=task.is_waiting,
        can_take_back=unfinished.can_take_back(task, now),
        version=unfinished.version,
        lines=lines,
        transcript=transcript,
        latest=sentences and sentences[-1],
        question=asked.question,
        asked=asked.id,
        who=asked.who,
        fight=fight_in(world, half_step.places),
        can_stop=fight_in(now) is not None,
        chance=explorer.chances.get((Tip.of(explorer.db, branch), asked.id, unfinished.version)),
        notes=explorer.notes_on(branch) if "noted" in form else (),
        error=error or (unused and questions.unused(unused)),
    )


@posted_from(page)
def reply(explorer: Explorer, form: Form) -> str | Redirect:
    """Begin a task, go on with one, or answer its question."""
    if "undo" in form:
        return _undo(explorer, form)
    branch, failure = form.branch, None
    with locked(explorer, branch) as timeline:
        table = WebTable(timeline, form)
        live, task = table.live, table.task
        if (
            task.is_waiting and task.action == STOP_FIGHT
        ):  # the half-played turn goes with the fight
            live.unfinished.replies.clear()
        try:
            asked = table.play()
        except ForkloreError as error:
            if "task" not in form and live.seq == len(timeline.history):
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
        return Redirect(url("/ask", branch=branch, task=table.name, noted=form.get("noted")))
    notes = [questions.unused(unused)] if unused else []
    if live.seq > task.began:
        with opened(explorer.db, branch) as timeline:
            notes.insert(
                0, f"Recorded: {stories.summary(timeline, task.began) or 'nothing happened.'}"
            )
            explorer.entries[timeline.history[live.seq].hash] = task.began
    explorer.note(branch, *notes)
    if (back := task.form.get("back")) in live.unfinished.tasks:
        return reply(explorer, Form(branch=branch, task=back, noted="1"))
    return Redirect(url("/record", branch=branch, action=_form_after(task)))


def _form_after(task: Task) -> str | None:
    action = task.form.get("action")
    return None if action == STOP_FIGHT else action


def _undo(explorer: Explorer, form: Form) -> Redirect:
    """Take back the last answer, or discard a task and give back what was typed to begin it."""
    branch, name = form.branch, form.get("task", "")
    with locked(explorer, branch) as timeline:
        now = timeline.end()
        unfinished = Unfinished.of(timeline, now)
        if form.get("version") != unfinished.version:
            raise Stale("Someone has answered since that page was shown, so nothing was done.")
        task = unfinished.tasks.get(name)
        if form["undo"] == "task":
            unfinished.discard(name, now)
        elif task:
            unfinished.take_back(task, timeline, now)
        unfinished.write(timeline)
    if form["undo"] == "task":
        typed = fit_for_url(task.form if task else {})
        return Redirect(url("/record", branch=branch, afresh=1, **typed))
    return Redirect(url("/ask", branch=branch, task=name))


@contextmanager
def locked(explorer: Explorer, branch: str) -> Iterator[Timeline]:
    """So that people who answer or record at once take turns."""
    with Store.open(explorer.db) as store, store.transaction():
        yield Timeline(store, store.history(branch))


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
