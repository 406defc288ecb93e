"""Putting an entry right: a roll, a card or a choice, an action's arguments, or an imported roll."""

import re
from collections.abc import Iterator, Mapping

from forklore import sim
from forklore.cli.summaries import questions
from forklore.cli.summaries.words import label, plain
from forklore.cli.terminal import output
from forklore.cli.web.explorer.fields import ActionForms, Field, arguments_in, title
from forklore.cli.web.explorer.forms import Form, Redirect
from forklore.cli.web.explorer.views.record import KEPT
from forklore.cli.web.explorer.views.what_if import asked_at
from forklore.cli.web.explorer.visit import Visit, posted_from
from forklore.cli.web.shared import stories
from forklore.events.envelope import Record
from forklore.events.errors import ForkloreError
from forklore.sim.campaign.fork.reapply import BadAnswer
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.campaign.words import purpose_in_words
from forklore.sim.engine.chance.answers import ANSWER_TYPES, Answer
from forklore.sim.engine.config.assignments import assignments
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.systems.blocks.basics import imported

_NEARBY = 20  # events whose answers are offered
_OF_IMPORTED = ("who", "purpose", "player", "date")
_FOR_A_TERMINAL = ("Event ", "The old line is kept")
_ACTION = re.compile(r"event \d+ \(([\w.-]+), day (\d+)\)")


def page(visit: Visit) -> str:
    timeline, seq = visit.timeline, visit.point()
    opener = timeline.history.opener_of(seq)
    if is_imported := imported.opens(opener):
        seq = opener.seq + 1  # an imported roll is one entry, whichever of its events is named
    event = timeline.history[seq]
    doing, fields = _action_form(timeline, opener)
    is_asked = event.type in ANSWER_TYPES and not is_imported
    return visit.page(
        "correct",
        event=event,
        line=stories.line_of(timeline, seq),
        question=asked_at(timeline, seq)[1] if is_asked else None,
        imported=event.plain if is_imported else None,
        others=dict(_other_answers(timeline, seq)),
        doing=doing,
        fields=fields,
        given=_as_typed(opener) if fields else {},
    )


@posted_from(page)
def amend(visit: Visit) -> Redirect:
    visit.require_unchanged(seq := visit.point())
    step = visit.timeline.history.step_around(seq)
    is_recent = visit.tip.events - seq < _NEARBY or visit.end.clock.open_ended
    correction = _correction(visit.timeline, seq, visit.form)
    try:
        notes = sim.amend(visit.explorer.db, {seq: correction}, branch=visit.branch).notes
    except BadAnswer as error:  # the page shows the entry, so only the reason needs saying
        raise error.__cause__ or error from None
    amended = visit.on(visit.branch).timeline
    seq = min(seq, len(amended.history))
    told = stories.with_all_answers(amended, step[0], amended.history.step_around(seq)[-1])
    now = [one for one in told if seq in (one.seq, *one.answers)] or told[:1]
    left_out = (
        _ACTION.sub(lambda found: f"“{plain(found[1])}” of day {found[2]}", note)
        for note in notes
        if not note.startswith(_FOR_A_TERMINAL)
    )
    said = " ".join(
        " ".join([one.text, *(f"({it})" for it in one.answers.values())]) for one in now
    )
    visit.note(f"Corrected. {said}".strip(), *left_out, KEPT)
    return visit.redirect("/record") if is_recent else visit.redirect("/", at=seq, noted=1)


def _other_answers(timeline: Timeline, seq: int) -> Iterator[tuple[int, str]]:
    step, view = timeline.history.step_around(seq), timeline.cursor(seq)
    for record in timeline.history.read(max(step[0], seq - _NEARBY), min(step[-1], seq + _NEARBY)):
        if record.seq != seq and isinstance(one := view.rules.decoder.decode(record), Answer):
            who = f"{view.name(one.actor)}, " if one.actor else ""
            why = getattr(one, "reason", None) or purpose_in_words(one.purpose, view)
            yield record.seq, f"{who}{why}: {stories.bare_answer(one, view)}"


def _action_form(timeline: Timeline, opener: Record) -> tuple[str, list[Field]]:
    """The form that it was recorded with, as the campaign stood then."""
    if opener.type != ActionRequested.event_type or opener.plain["action"] == imported.OPTIONS:
        return "", []
    if imported.opens(opener):
        return "The roll", [Field(f"arg.{key}", label(key)) for key in _OF_IMPORTED]
    view = timeline.cursor(opener.seq - 1)
    forms, given = ActionForms(view), _as_typed(opener)
    action = forms.actions.get(opener.plain["action"])
    usual = forms.fields(action) if action and not action.takes_any else []
    fields = {name: Field(name, label(name.removeprefix("arg."))) for name in given}
    for one in usual:
        was = given.get(one.name)
        fields[one.name] = one
        if was and one.options is not None and was not in one.options:
            fields[one.name] = one._replace(options={was: was, **one.options})
    return title(opener.plain["action"], view), [*fields.values()]


def _as_typed(opener: Record) -> dict[str, str]:
    return {
        f"arg.{key}": value if isinstance(value, str) else output.toml_value(value)
        for key, value in opener.plain["arguments"].items()
        if value is not None
    }


def _correction(timeline: Timeline, seq: int, form: Form) -> object:
    """As `amend` takes it."""
    opener = timeline.history.opener_of(seq)
    if "arguments" in form:
        return _changed_arguments(timeline, opener, form)
    if imported.opens(opener):
        faces = "".join(f"{face}," for face in form.get("faces", "").replace(",", " ").split())
        total = form.get("total", "").strip()
        return f"{faces}={total}" if total else faces
    request, _ = asked_at(timeline, seq)
    if not (request and form.answer):
        raise ForkloreError("say what really came up")
    view = timeline.cursor(seq)
    questions.answer(form.answer, request, view)  # so that it is refused in the same words
    return questions.meant(form.answer, request, view)


def _changed_arguments(timeline: Timeline, opener: Record, form: Form) -> Mapping[str, str | None]:
    """A field that was emptied takes its argument away."""
    was, now = _as_typed(opener), assignments(arguments_in(form))
    keys = [one.name.removeprefix("arg.") for one in _action_form(timeline, opener)[1]]
    changed = {key: now.get(key) for key in keys if now.get(key) != was.get(f"arg.{key}")}
    if not changed:
        raise ForkloreError("nothing was changed")
    return changed
