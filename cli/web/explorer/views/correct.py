"""Putting an entry right: a roll, a card or a choice, an action's arguments, or an imported roll."""

import re
from collections.abc import Iterator, Mapping

from forklore import sim
from forklore.cli.summaries import questions
from forklore.cli.summaries.words import label, plain
from forklore.cli.terminal import output
from forklore.cli.web.explorer.fields import ActionForms, Field, arguments_in
from forklore.cli.web.explorer.forms import Form, Redirect
from forklore.cli.web.explorer.state import Explorer, posted_from
from forklore.cli.web.explorer.views.record import KEPT
from forklore.cli.web.explorer.views.what_if import asked_at
from forklore.cli.web.shared import stories
from forklore.cli.web.shared.html import url
from forklore.events.envelope import Record
from forklore.events.errors import ForkloreError
from forklore.sim.campaign.fork.reapply import BadAnswer
from forklore.sim.campaign.stored.timeline import Timeline, opened
from forklore.sim.campaign.words import answer_in_words, purpose_in_words
from forklore.sim.engine.chance.answers import ANSWER_TYPES, Answer
from forklore.sim.engine.config.assignments import assignments
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.systems.blocks.basics import imported

_NEARBY = 20  # events whose answers are offered
_OF_IMPORTED = ("who", "purpose", "player", "date")
_FOR_A_TERMINAL = ("Event ", "The old line is kept")
_ACTION = re.compile(r"event \d+ \(([\w.-]+), day (\d+)\)")


def page(explorer: Explorer, form: Form, error: str | None = None) -> str:
    branch = form.branch
    with opened(explorer.db, branch) as timeline:
        history, seq = timeline.history, _subject(timeline, form)
        event, opener = history[seq], history.opener_of(seq)
        is_imported = _is_import(opener)
        is_asked = event.type in ANSWER_TYPES and not is_imported
        doing, fields = _action_form(timeline, opener)
        content = {
            "day": event.day,
            "seen": event.hash.hex(),
            "line": _line_of(timeline, seq),
            "question": asked_at(timeline, seq)[1] if is_asked else None,
            "imported": event.plain if is_imported else None,
            "others": dict(_other_answers(timeline, seq)),
        }
    return explorer.page(
        "correct",
        branch,
        **content,
        seq=seq,
        form=form,
        doing=doing,
        fields=fields,
        given=_as_typed(opener) if fields else {},
        error=error,
    )


@posted_from(page)
def amend(explorer: Explorer, form: Form) -> Redirect:
    branch = form.branch
    with opened(explorer.db, branch) as timeline:
        seq = timeline.resolve(form.get("at", "end"))
        form.require_unchanged(timeline.history, seq)
        step = timeline.history.step_around(seq)
        is_recent = len(timeline.history) - seq < _NEARBY or timeline.end().clock.open_ended
        correction = _correction(timeline, seq, form)
    try:
        notes = sim.amend(explorer.db, {seq: correction}, branch=branch).notes
    except BadAnswer as error:  # the page shows the entry, so only the reason needs saying
        raise error.__cause__ or error from None
    with opened(explorer.db, branch) as timeline:
        history = timeline.history
        seq = min(seq, len(history))
        told = stories.with_all_answers(timeline, step[0], history.step_around(seq)[-1])
        now = [one for one in told if seq in (one.seq, *one.answers)] or told[:1]
    left_out = (
        _ACTION.sub(lambda found: f"“{plain(found[1])}” of day {found[2]}", note)
        for note in notes
        if not note.startswith(_FOR_A_TERMINAL)
    )
    said = " ".join(
        " ".join([one.text, *(f"({it})" for it in one.answers.values())]) for one in now
    )
    explorer.note(branch, f"Corrected. {said}".strip(), *left_out, KEPT)
    if is_recent:
        return Redirect(url("/record", branch=branch))
    return Redirect(url("/", branch=branch, at=seq, noted=1))


def _subject(timeline: Timeline, form: Form) -> int:
    """An imported roll is one entry, whichever of its events is named."""
    seq = timeline.resolve(form.get("at", "end"))
    opener = timeline.history.opener_of(seq)
    return opener.seq + 1 if _is_import(opener) else seq


def _is_import(opener: Record) -> bool:
    return opener.type == ActionRequested.event_type and opener.plain["action"] == imported.ACTION


def _line_of(timeline: Timeline, seq: int) -> stories.Line | None:
    lines = stories.with_all_answers(timeline, seq, seq)
    return next((line for line in lines if seq in (line.seq, *line.answers)), None)


def _other_answers(timeline: Timeline, seq: int) -> Iterator[tuple[int, str]]:
    step, view = timeline.history.step_around(seq), timeline.cursor(seq)
    for record in timeline.history.read(max(step[0], seq - _NEARBY), min(step[-1], seq + _NEARBY)):
        if record.seq != seq and isinstance(one := view.rules.decoder.decode(record), Answer):
            purpose = purpose_in_words(one.purpose, view)
            who = f"{view.name(one.actor)}, " if one.actor else ""
            given = answer_in_words(one, view, by_name=True).removeprefix(f"{purpose}: ")
            yield record.seq, f"{who}{getattr(one, 'reason', None) or purpose}: {given}"


def _action_form(timeline: Timeline, opener: Record) -> tuple[str, list[Field]]:
    """The form that it was recorded with, as the campaign stood then."""
    if opener.type != ActionRequested.event_type or opener.plain["action"] == imported.OPTIONS:
        return "", []
    if _is_import(opener):
        return "The roll", [Field(f"arg.{key}", label(key)) for key in _OF_IMPORTED]
    forms, given = ActionForms(timeline.cursor(opener.seq - 1)), _as_typed(opener)
    action = forms.actions.get(opener.plain["action"])
    usual = forms.fields(action) if action and not action.takes_any else []
    fields = {name: Field(name, label(name.removeprefix("arg."))) for name in given}
    for one in usual:
        was = given.get(one.name)
        fields[one.name] = one
        if was and one.options is not None and was not in one.options:
            fields[one.name] = one._replace(options={was: was, **one.options})
    return forms.title(opener.plain["action"]), [*fields.values()]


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
    if _is_import(opener):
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
