"""A form for each action, and undoing the last."""

from typing import NamedTuple

from forklore.cli.importers.sheets import dice_in
from forklore.cli.summaries.words import refusal_in_words
from forklore.cli.web.explorer.fields import ActionForms, arguments_in
from forklore.cli.web.explorer.forms import Form, Redirect
from forklore.cli.web.explorer.state import (
    BEFORE,
    Explorer,
    posted_from,
)
from forklore.cli.web.explorer.usual import usual_actions
from forklore.cli.web.shared import stories
from forklore.cli.web.shared.html import url
from forklore.cli.web.shared.world import layout_of
from forklore.events.errors import ForkloreError
from forklore.sim.campaign.play.fight import fight_in
from forklore.sim.campaign.play.record import record_typed
from forklore.sim.campaign.play.session import is_setting_up
from forklore.sim.campaign.play.undo import before_last_step, rewind
from forklore.sim.campaign.play.unfinished import DAY, SETUP, Task, Unfinished
from forklore.sim.campaign.stored.cursor import Cursor
from forklore.sim.campaign.stored.timeline import Timeline, opened

_RECENT_LINES = 12
_MOST_QUIET = 50  # steps
KEPT = "How it stood before is kept, under Branches."
_PLAYS = {SETUP: "Setting up", DAY: "Playing the day"}


class OpenTask(NamedTuple):
    """A task that can be gone on with, and the answers of its half-played step."""

    name: str
    title: str
    answers: list[str]
    is_action: bool
    can_discard: bool


def title(name: str, task: Task | None, now: Cursor) -> str:
    return ActionForms(now).title(task.action) if task and task.action else _PLAYS[name]


def open_tasks(unfinished: Unfinished, now: Cursor) -> list[OpenTask]:
    """A step that was begun at a terminal, or a long action that a fork stopped in, has no task."""
    tasks: dict[str, Task | None] = {**unfinished.tasks}
    is_half_played = now.clock.under_way or unfinished.replies_of(None, now)
    has_task = any(not task.is_waiting for task in unfinished.tasks.values())
    if is_half_played and not has_task and not now.clock.ended:
        tasks[SETUP if is_setting_up(now) else DAY] = None
    found = []
    for name, task in tasks.items():
        answers = [one.words for one in unfinished.replies_of(task, now) if one.words]
        is_action = bool(task and task.is_waiting)
        can_discard = is_action or bool(answers) or not now.clock.under_way
        found.append(OpenTask(name, title(name, task, now), answers, is_action, can_discard))
    return found


def page(explorer: Explorer, form: Form, error: str | None = None) -> str:
    branch = form.branch
    with opened(explorer.db, branch) as timeline:
        history, now = timeline.history, timeline.end()
        recent = stories.with_all_answers(timeline, now.seq - 2 * BEFORE, now.seq)[-_RECENT_LINES:]
        to = _undo_point(explorer, timeline)
        last_step = stories.summary(timeline, to) if to else None
        unfinished = Unfinished.of(timeline, now)
        usual = usual_actions(history, now)
    forms = ActionForms(now)
    action = forms.actions.get(form.get("shown") or form.get("action", ""), forms.actions["note"])
    return explorer.page(
        "record",
        branch,
        head=history.head.hash.hex(),
        form=form,
        forms=forms,
        action=action,
        usual=[name for name in usual if name in forms.actions],
        fight=fight_in(now),
        clock=now.clock,
        is_setting_up=is_setting_up(now),
        has_schedule=bool(now.rules.top_level.schedule or now.clock.under_way),
        world=layout_of(now),
        recent=recent,
        last_step=last_step,
        open_tasks=open_tasks(unfinished, now),
        version=unfinished.version,
        notes=() if error or "afresh" in form else explorer.notes_on(branch),
        error=error,
    )


def record(explorer: Explorer, form: Form) -> str | Redirect:
    """All at once, for a program: whatever `dice` leave open is rolled. Our own form asks."""
    branch, action = form.branch, form.get("action", "")
    try:
        words, dice = arguments_in(form), dice_in(form.get("dice", ""))
        first, done = record_typed(explorer.db, branch, action, words, dice)
    except ForkloreError as refusal:
        return page(explorer, form, refusal_in_words(refusal))
    # Some actions add nothing to the story, and would seem to have been lost.
    recorded = f"Recorded {action}: events {first} to {done.events}."
    explorer.note(branch, recorded, *done.notes)
    return Redirect(url("/record", branch=branch, action=action))


@posted_from(page)
def undo(explorer: Explorer, form: Form) -> Redirect:
    branch = form.branch
    with opened(explorer.db, branch) as timeline:
        form.require_unchanged(timeline.history)
        to = _undo_point(explorer, timeline) if "seen" in form else before_last_step(timeline)
        rewind(timeline, to)
        taken = stories.summary(timeline, to)
    explorer.note(branch, f"Took back: {taken}", KEPT)
    return Redirect(url("/record", branch=branch))


def _undo_point(explorer: Explorer, timeline: Timeline) -> int:
    """What was one entry to the table may be many steps, as a day of the schedule is.

    Steps in which nothing happened go with the entry before them.
    """
    history = timeline.history
    to = len(history)
    for _ in range(_MOST_QUIET):
        to = explorer.entries.get(history[to].hash) or before_last_step(timeline, to)
        if not to or stories.summary(timeline, to):
            return to
    return 0
