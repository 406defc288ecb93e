"""Correcting an earlier roll, draw or choice, or an argument of a recorded action."""

from collections.abc import Mapping

from forklore.events.envelope import Record
from forklore.events.errors import ForkloreError, suggest
from forklore.events.storage.store import MAIN
from forklore.events.values import freeze, replace
from forklore.sim.campaign.fork.fork import not_an_answer, prepare
from forklore.sim.campaign.fork.inputs import InputStep
from forklore.sim.campaign.fork.reapply import Reapplier
from forklore.sim.campaign.play.session import typed_arguments
from forklore.sim.campaign.play.undo import where_kept
from forklore.sim.campaign.results import Run
from forklore.sim.campaign.stored.timeline import Path, Timeline, opened
from forklore.sim.campaign.stored.writer import LogWriter
from forklore.sim.campaign.verify.rerun import can_split
from forklore.sim.campaign.words import as_stored
from forklore.sim.engine.chance.answers import ANSWER_TYPES
from forklore.sim.engine.config.converter import stored
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.engine.core.trail import Asked, Spot

# What a bare value corrects, in the actions that have one obvious argument.
_MAIN_ARGUMENTS = {
    "change": ("by", "to"),
    "change-stat": ("by",),
    "note": ("text",),
    "mark": ("label",),
    "end-day": ("days",),
}


def amend(db: Path, answers: Mapping[int, object], *, branch: str = MAIN) -> Run:
    """Correct earlier rolls, draws or choices, and apply again all that people have done since.

    A mapping, such as `{7: {"by": 3}}`, corrects the arguments of the action that made an event.
    What is no longer legal is left out and noted. It stops at the present.
    """
    if not answers:
        raise ForkloreError("name an event and its right answer, as in 137=12")
    with opened(db, branch) as timeline:
        answers, arguments = _answers_and_arguments(timeline, answers)
        point = max(1, min([*answers, *arguments]) - 1)
        boundary = timeline.boundary_before(point)
        game, inputs = prepare(timeline, boundary, None, answers, "person")
        said = [
            _change_arguments(one, arguments[one.seq])
            for one in inputs.steps
            if one.seq in arguments
        ]
        writer = LogWriter.at_end(timeline)
        writer.branch_from(
            timeline.history, boundary, point if can_split(timeline, point) else boundary
        )
        player = Reapplier(game, writer, inputs, is_correction=True)
        while player.play_step() and not player.at_present:
            pass
        player.finish()
        writer.commit()
        said += [f"Event {seq} is now {as_stored(one)}." for seq, one in player.retyped.items()]
        return Run._of(
            player.game, branch, writer.seq, [*player.notes, *said, where_kept(timeline)]
        )


def _answers_and_arguments(
    timeline: Timeline, corrections: Mapping[int, object]
) -> tuple[dict[int, object], dict[int, dict[str, object]]]:
    """New answers by their events' numbers, and new arguments by those of their actions."""
    answers: dict[int, object] = {}
    arguments: dict[int, dict[str, object]] = {}
    history = timeline.history
    for seq, value in corrections.items():
        opener = history.opener_of(timeline.resolve(seq))
        is_asked = opener.type == ActionRequested.event_type
        if isinstance(value, Mapping) and not is_asked:
            raise ForkloreError(f"event {seq} is no part of a recorded action, so has no arguments")
        if isinstance(value, Mapping):
            given = dict(value)
        elif is_asked and history[seq].type not in ANSWER_TYPES:
            given = {_main_argument(opener, seq, timeline): value}
        else:
            answers[seq] = value
            continue
        texts = {key: text for key, text in given.items() if isinstance(text, str)}
        view = timeline.cursor(opener.seq)
        typed = typed_arguments(view, opener.plain["action"], texts)
        others = {key: one for key, one in given.items() if key not in texts}
        arguments.setdefault(opener.seq, {}).update(typed | others)
    return answers, arguments


def _main_argument(request: Record, seq: int, timeline: Timeline) -> str:
    action, arguments = request.plain["action"], request.plain["arguments"]
    if keys := _MAIN_ARGUMENTS.get(action):
        return next((key for key in keys if key in arguments), keys[0])
    step = timeline.history.step_around(seq)
    raise ForkloreError(
        f"{not_an_answer(timeline.history[seq], timeline.history.read(step[0], step[-1]))}. "
        f"To correct an argument of '{action}', write {seq}.KEY=VALUE{suggest('', arguments)}"
    )


def _change_arguments(step: InputStep, arguments: Mapping[str, object]) -> str:
    """Give an action these arguments, where None removes one. Returns a note on the change."""
    assert isinstance(step.given, ActionRequested)
    old = step.given.arguments
    new = {key: value for key, value in {**old, **stored(arguments)}.items() if value is not None}
    step.given, step.is_reworded = replace(step.given, arguments=freeze(new)), True

    # The dice stay as they fell, whoever turns out to have thrown them and whatever for.
    step.renamed = {_renamed(spot, old, new): spot for spot in step.answers}
    if step.given.action == "end-day":
        step.more_days = _days(new) - _days(old)
    said = (
        f"{key}={new.get(key, 'none')} (it was {old.get(key, 'not given')})" for key in arguments
    )
    return f"Event {step.seq} ({step.given.action}) now has {', '.join(said)}."


def _days(arguments: Mapping[str, object]) -> int:
    return days if isinstance(days := arguments.get("days"), int) else 1


def _renamed(spot: Spot, old: Mapping[str, object], new: Mapping[str, object]) -> Spot:
    def now(value: str | None, *keys: str) -> str | None:
        """An argument that was not given may have stood for anything."""
        changed = [key for key in keys if new.get(key) != old.get(key)]
        found = [key for key in changed if key in old and old[key] == value]
        found += [key for key in changed if key not in old and key != "target"]
        return next((str(new[key]) if key in new else None for key in found), value)

    *within, asked = (
        level._replace(who=tuple(now(one, "actor", "who", "target") for one in level.who))
        for level in spot
    )
    if isinstance(asked.what, Asked):
        purpose = now(asked.what.purpose, "purpose") or asked.what.purpose
        asked = asked._replace(what=asked.what._replace(purpose=purpose))
    return *within, asked
