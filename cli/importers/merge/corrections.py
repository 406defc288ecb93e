"""Writing an import into a campaign's past: a corrected row, or a session that came late."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from math import inf
from typing import NamedTuple

from attrs import evolve

from forklore.events.values import FrozenMap
from forklore.sim.campaign.fork.inputs import Inputs, InputStep, Place, gather, origins
from forklore.sim.campaign.fork.reapply import Reapplier
from forklore.sim.campaign.play.session import Session
from forklore.sim.campaign.play.undo import where_kept
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.engine.core.trail import Asked, Level


class LateRow(NamedTuple):
    """A row for an earlier `day`. It goes `before` that event, or if that is infinite, last."""

    day: int
    before: float
    request: ActionRequested


def can_take_late(timeline: Timeline) -> bool:
    """Whether the schedule has played nothing since the setup, so that days can be renumbered."""
    first = next(timeline.history.of_type(ActionRequested.event_type), None)
    if first is None or first.day > 1:
        return False
    return "schedule" not in origins(
        timeline.cursor(first.seq - 1), timeline.history.read(first.seq)
    )


def revise(
    table: Session,
    timeline: Timeline,
    corrected: Mapping[int, ActionRequested | None],
    late: Sequence[LateRow],
    now: Callable[[int], int],
) -> list[str]:
    """Apply everything again from the first change, as `amend` does, and return its notes.

    `corrected` replaces or drops the requests with those numbers. `now` says where a day has moved to.
    """
    history = timeline.history
    starts = [*corrected, *(int(one.before) for one in late if one.before < inf)]
    if late:
        first = min(one.day for one in late)
        asked = history.of_type(ActionRequested.event_type)
        since = next(asked).seq
        ends = (one.seq for one in asked if one.day < first and one.plain["action"] == "end-day")
        starts.append(max(ends, default=since))
    boundary = min(starts) - 1
    cursor = timeline.cursor(boundary)
    game = cursor.game()
    inputs = gather(cursor, history.read(boundary + 1), every_day=True)
    steps = [
        _with_request(corrected[step.seq], step) if step.seq in corrected else step
        for step in inputs.steps
    ]
    if late:
        today = max(now(inputs.present.place.day), *(one.day for one in late))
        steps = list(_with_days(steps, late, now, game.step.day, today))
    table.writer.branch_from(history, boundary, boundary)
    present = evolve(inputs.present, straight_after=True) if late else inputs.present
    player = Reapplier(
        game,
        table.writer,
        Inputs(steps, inputs.answers, present, inputs.recomputed),
        is_correction=True,
    )
    while not player.at_present and player.play_step():
        pass
    player.finish()
    table.game = player.game
    table.writer.commit()
    return [*player.notes, where_kept(timeline)]


def _with_request(request: ActionRequested | None, step: InputStep) -> InputStep:
    """The step with another request. An amended roll stays amended if the file's numbers are the same."""
    old = step.given
    if not (request and isinstance(old, ActionRequested)) or any(
        old.arguments.get(name) != request.arguments.get(name) for name in ("total", "faces")
    ):
        return evolve(step, given=request, answers={})
    who, purpose = request.arguments.get("who"), str(request.arguments.get("purpose"))
    asked = Level(Asked(purpose, None), (None if who is None else str(who),))
    answers = {(*spot[:-1], asked): given for spot, given in step.answers.items()}
    return evolve(step, given=request, answers=answers)


def _with_days(
    steps: Iterable[InputStep],
    late: Iterable[LateRow],
    now: Callable[[int], int],
    day: int,
    today: int,
) -> Iterator[InputStep]:
    """All in the order of their days, with an `end-day` wherever the day changes.

    A new `end-day` takes over the dice of an old one that began on the same day.
    """
    blank = InputStep(0, None, Place(), straight_after=True)
    dated = [(one.day, one.before - 0.5, _with_request(one.request, blank)) for one in late]
    ends: dict[int, InputStep] = {}
    for step in steps:
        on, step = now(step.place.day), evolve(step, straight_after=True)
        if getattr(step.given, "action", None) != "end-day":
            dated.append((on, step.seq, step))
        elif step.answers:
            ends[on] = step
            dated.append((on, step.seq, blank))
    for on, _, step in [*sorted(dated, key=lambda one: one[:2]), (today, inf, blank)]:
        if on > day:
            ending = ActionRequested("end-day", FrozenMap(days=on - day))
            yield evolve(ends.pop(day, blank), given=ending)
            day = on
        yield step
    yield from (evolve(step, given=None) for step in ends.values())
