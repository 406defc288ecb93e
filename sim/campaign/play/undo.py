"""Taking back the last step or answer. What is taken back stays, on a branch of its own."""

from forklore.events.envelope import Record
from forklore.events.storage.store import MAIN
from forklore.sim.campaign.fork.inputs import origins
from forklore.sim.campaign.results import Run
from forklore.sim.campaign.stored.timeline import Path, Timeline, opened
from forklore.sim.engine.chance.answers import ANSWER_TYPES
from forklore.sim.engine.core.actions import Refused
from forklore.sim.engine.core.clock import ActionRequested

_REQUEST = ActionRequested.event_type


def undo(db: Path, *, branch: str = MAIN) -> Run:
    """Take back the last step, or all the turns of a long action that a person asked for."""
    with opened(db, branch) as timeline:
        return rewind(timeline, before_last_step(timeline))


def undo_answer(db: Path, branch: str, to: int | None = None) -> Run:
    """Go back to before the last thing that a person gave. Less would only be played again.

    The log cannot tell that someone was asked and left it to the seed, so `to` can say where.
    """
    with opened(db, branch) as timeline:
        if to is not None and to < len(timeline.history):
            return rewind(timeline, to)
        history = timeline.history
        given = (seq for seq in range(len(history), 0, -1) if _is_from_a_person(history[seq]))
        return rewind(timeline, history.step_around(next(given, 1))[0] - 1)


def _is_from_a_person(record: Record) -> bool:
    if record.type in ANSWER_TYPES:
        return bool(record.plain["source"] == "person")
    return record.type == _REQUEST


def rewind(timeline: Timeline, to: int) -> Run:
    if not to:
        raise Refused("there is nothing to undo")
    history, game = timeline.history, timeline.game(to)
    timeline.store.rewind(history, to)
    taken = f"Took back events {to + 1} to {len(history)}."
    return Run._of(game, history.branch, to, [taken, where_kept(timeline)])


def before_last_step(timeline: Timeline, last: int | None = None) -> int:
    """Where `undo` goes back to from the event `last`, or else the end. 0 if there is nothing to undo."""
    history = timeline.history
    last = last or len(history)
    boundary = history.step_around(last)[0] - 1
    if not boundary or history[boundary + 1].type == _REQUEST:
        return boundary
    asked = max(
        (record.seq for record in history.of_type(_REQUEST) if record.seq <= last), default=0
    )
    if asked and [*origins(timeline.cursor(asked - 1), history.read(asked, last))] == ["input"]:
        return asked - 1
    return boundary


def where_kept(timeline: Timeline) -> str:
    """The note that names the branch which holds what was just taken back."""
    return f"The old line is kept as the branch '{timeline.store.last_child(timeline.history.branch)}'."
