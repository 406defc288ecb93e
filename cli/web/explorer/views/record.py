"""A form for each action, and undoing the last."""

from typing import NamedTuple

from forklore.cli.importers.sheets.typed_text import dice_in
from forklore.cli.web.explorer.fields import ActionForms, arguments_in, title
from forklore.cli.web.explorer.forms import Redirect
from forklore.cli.web.explorer.usual import usual_actions
from forklore.cli.web.explorer.visit import Visit, posted_from
from forklore.cli.web.shared import stories
from forklore.cli.web.shared.world import layout_of
from forklore.events.errors import ForkloreError
from forklore.sim.campaign.play.fight import fight_in
from forklore.sim.campaign.play.record import record_typed
from forklore.sim.campaign.play.session import is_setting_up
from forklore.sim.campaign.play.undo import before_last_step, rewind
from forklore.sim.campaign.play.unfinished import DAY, SETUP, Task, Unfinished
from forklore.sim.campaign.stored.cursor import Cursor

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


def doing(name: str, task: Task | None, now: Cursor) -> str:
    return title(task.action, now) if task and task.action else _PLAYS[name]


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
        found.append(OpenTask(name, doing(name, task, now), answers, is_action, can_discard))
    return found


def page(visit: Visit) -> str:
    timeline, now, form = visit.timeline, visit.end, visit.form
    recent = stories.with_all_answers(timeline, now.seq - 2 * stories.BEFORE, now.seq)
    to, unfinished, forms = _undo_point(visit), Unfinished.of(timeline, now), ActionForms(now)
    action = forms.actions.get(form.get("shown") or form.get("action", ""), forms.actions["note"])
    usual = ["note", *usual_actions(timeline.history, now)]
    return visit.page(
        "record",
        forms=forms,
        action=action,
        usual={name: title(name, now) for name in usual if name in forms.actions},
        fight=fight_in(now),
        clock=now.clock,
        is_setting_up=is_setting_up(now),
        has_schedule=bool(now.rules.top_level.schedule or now.clock.under_way),
        world=layout_of(now),
        recent=recent[-_RECENT_LINES:],
        last_step=stories.summary(timeline, to) if to else None,
        open_tasks=open_tasks(unfinished, now),
        version=unfinished.version,
        notes=() if visit.error or "afresh" in form else visit.notes,
    )


def record(visit: Visit) -> str | Redirect:
    """All at once, for a program: whatever `dice` leave open is rolled. Our own form asks."""
    action = visit.form.get("action", "")
    try:
        words, dice = arguments_in(visit.form), dice_in(visit.form.get("dice", ""))
        first, done = record_typed(visit.explorer.db, visit.branch, action, words, dice)
    except ForkloreError as refusal:
        return page(visit.refused(refusal))
    # Some actions add nothing to the story, and would seem to have been lost.
    visit.note(f"Recorded {action}: events {first} to {done.events}.", *done.notes)
    return visit.redirect("/record", action=action)


@posted_from(page)
def undo(visit: Visit) -> Redirect:
    visit.require_unchanged(visit.tip.events)
    rewind(visit.timeline, to := _undo_point(visit))
    visit.note(f"Took back: {stories.summary(visit.timeline, to)}", KEPT)
    return visit.redirect("/record")


def _undo_point(visit: Visit) -> int:
    """What was one entry to the table may be many steps, as a day of the schedule is.

    Steps in which nothing happened go with the entry before them.
    """
    timeline, to = visit.timeline, visit.tip.events
    for _ in range(_MOST_QUIET):
        to = visit.explorer.entries.get(timeline.history[to].hash) or before_last_step(timeline, to)
        if not to or stories.summary(timeline, to):
            return to
    return 0
