"""A real table's campaign: start it, record what happens, and put mistakes right."""

from collections.abc import Iterable, Mapping
from typing import cast

from forklore.events.envelope import Record
from forklore.events.errors import ForkloreError, suggest
from forklore.events.storage.store import MAIN
from forklore.sim.campaign.fork.fork import prepare
from forklore.sim.campaign.fork.inputs import origins
from forklore.sim.campaign.fork.reapply import Reapplier
from forklore.sim.campaign.play.amend import correct, sorted_out
from forklore.sim.campaign.play.session import Session, new_session, session
from forklore.sim.campaign.results import Run
from forklore.sim.campaign.stored.timeline import Path, Timeline, opened
from forklore.sim.campaign.stored.writer import LogWriter
from forklore.sim.campaign.verify.rerun import can_split
from forklore.sim.campaign.words import as_stored
from forklore.sim.engine.chance.answers import ANSWER_TYPES, DiceRolled
from forklore.sim.engine.config.assignments import assignments
from forklore.sim.engine.core.actions import Refused
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.engine.core.world import CAST
from forklore.sim.engine.loading.scenario import Scenario
from forklore.sim.systems.blocks.basics.rules import roll
from forklore.sim.systems.blocks.counters import change

_REQUEST = ActionRequested.event_type


def start(scenario: Scenario, db: Path, *, seed: int | None = None, overwrite: bool = False) -> Run:
    """Open a campaign with nothing played yet."""
    with new_session(scenario, db, seed, overwrite) as table:
        return Run._of(table.game, MAIN, table.writer.seq, [])


def record(
    db: Path,
    action: str,
    arguments: Mapping[str, object] | None = None,
    *,
    dice: Iterable[int | str] = (),
    branch: str = MAIN,
) -> Run:
    """Append one action. `dice` are the faces, cards and choices that came up, in their order.

    A bare number is a face, or a choice if no die or card takes it; "choice:10" and "total:9" say
    otherwise. Whatever they leave unanswered is rolled, and noted. An action that a rule forbids
    raises `Refused`.
    """
    with session(db, branch) as (table, _):
        notes = _do(table, action, arguments or {}, dice)
    return Run._of(table.game, branch, table.writer.seq, notes)


def record_typed(
    db: Path, branch: str, action: str, words: Iterable[str], dice: Iterable[str]
) -> tuple[int, Run]:
    """`record`, with the arguments as `KEY=VALUE` text. Also gives the first new event's number."""
    with session(db, branch) as (table, timeline):
        notes = _do(table, action, table.typed(action, assignments(words)), dice)
    return len(timeline.history) + 1, Run._of(table.game, branch, table.writer.seq, notes)


def _do(
    table: Session, action: str, arguments: Mapping[str, object], dice: Iterable[object]
) -> list[str]:
    """A person may `change` a stat, and let a stranger `roll`, which a schedule may not."""
    rules, who = table.game.rules, arguments.get("actor")
    known = rules.cast.known(rules)
    if rules.action(action).run is change and "stat" in arguments:
        action = "change-stat"
    if rules.action(action).run is not roll or not isinstance(who, str) or who in known:
        return table.do(action, arguments, dice)
    names = (
        name for one in table.game.step.slices[CAST] for name in (one, table.game.step.name(one))
    )
    # A name that is nearly a character's is more likely a slip.
    if "did you mean" in (hint := suggest(who, [*known, *names])):
        raise Refused(
            f"there is no character '{who}'{hint} For someone with no sheet, use guest-roll who=NAME"
        )
    others = {key: value for key, value in arguments.items() if key != "actor"}
    notes = table.do("guest-roll", {"who": who, **others}, dice)
    return [f"{who} has no sheet, and rolled as a guest.", *notes]


def rolls_given(db: Path, branch: str, first: int, last: int) -> list[str]:
    """What was stored of each roll that a person gave, among these events."""
    with opened(db, branch) as timeline:
        decode = timeline.rules.decoder.decode
        rolls = (r for r in timeline.history.read(first, last) if r.type == DiceRolled.event_type)
        given = ((r.seq, cast(DiceRolled, decode(r))) for r in rolls if _is_a_persons(r))
        return [f"Event {seq} is {as_stored(one)}." for seq, one in given]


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
        given = (seq for seq in range(len(history), 0, -1) if _is_a_persons(history[seq]))
        return rewind(timeline, history.step_around(next(given, 1))[0] - 1)


def _is_a_persons(record: Record) -> bool:
    if record.type in ANSWER_TYPES:
        return bool(record.plain["source"] == "person")
    return record.type == _REQUEST


def rewind(timeline: Timeline, to: int) -> Run:
    if not to:
        raise Refused("there is nothing to undo")
    history, game = timeline.history, timeline.game(to)
    timeline.store.rewind(history, to)
    taken = f"Took back events {to + 1} to {len(history)}."
    return Run._of(game, history.branch, to, [taken, _kept(timeline)])


def amend(db: Path, answers: Mapping[int, object], *, branch: str = MAIN) -> Run:
    """Correct earlier rolls, draws or choices, and apply again all that people have done since.

    A mapping, such as `{7: {"by": 3}}`, corrects the arguments of the action that made an event.
    What is no longer legal is left out and noted. It stops at the present.
    """
    if not answers:
        raise ForkloreError("name an event and its right answer, as in 137=12")
    with opened(db, branch) as timeline:
        answers, arguments = sorted_out(timeline, answers)
        point = max(1, min([*answers, *arguments]) - 1)
        boundary = timeline.boundary_before(point)
        game, inputs = prepare(timeline, boundary, None, answers, "person")
        said = [correct(one, arguments[one.seq]) for one in inputs.steps if one.seq in arguments]
        writer = LogWriter(timeline.store, branch, timeline.history.head, timeline.rules)
        writer.branch_from(
            timeline.history, boundary, point if can_split(timeline, point) else boundary
        )
        player = Reapplier(game, writer, inputs, faithful=True)
        while player.play_step() and not player.at_present:
            pass
        player.finish()
        writer.commit()
        said += [f"Event {seq} is now {as_stored(one)}." for seq, one in player.retyped.items()]
        return Run._of(player.game, branch, writer.seq, [*player.notes, *said, _kept(timeline)])


def before_last_step(timeline: Timeline) -> int:
    """Where `undo` goes back to, or 0 if there is nothing to undo."""
    history = timeline.history
    boundary = history.step_around(len(history))[0] - 1
    if not boundary or history[boundary + 1].type == _REQUEST:
        return boundary
    asked = max((record.seq for record in history.of_type(_REQUEST)), default=0)
    if asked and [*origins(timeline.cursor(asked - 1), history.read(asked))] == ["input"]:
        return asked - 1
    return boundary


def _kept(timeline: Timeline) -> str:
    return f"The old line is kept as the branch '{timeline.store.last_child(timeline.history.branch)}'."
