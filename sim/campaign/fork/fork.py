"""Forking: a new branch from any point of a stored campaign."""

from collections.abc import Callable, Iterable, Mapping

from forklore.events.envelope import Record
from forklore.events.errors import ForkloreError
from forklore.events.storage.store import MAIN
from forklore.sim.campaign.fork.inputs import Inputs, gather
from forklore.sim.campaign.fork.reapply import Reapplier
from forklore.sim.campaign.play.run import change_course, has_horizon
from forklore.sim.campaign.results import Run
from forklore.sim.campaign.stored.timeline import Path, Point, Timeline, opened
from forklore.sim.campaign.stored.writer import LogWriter
from forklore.sim.campaign.verify.rerun import can_split
from forklore.sim.engine.chance.answers import ANSWER_TYPES, Source
from forklore.sim.engine.core.clock import ActionRequested
from forklore.sim.engine.loading.not_played import as_notes, not_played
from forklore.sim.engine.play.game import Game


def fork(
    db: Path,
    name: str,
    *,
    at: Point | None = None,
    branch: str = MAIN,
    settings: Mapping[str, object] | None = None,
    answers: Mapping[int, object] | None = None,
    drop: Iterable[int] = (),
    seed: int | None = None,
    stop: bool = False,
    on_progress: Callable[[int, int], None] | None = None,
) -> Run:
    """Branch off at a point, and play on, or with `stop` only finish the step there.

    `answers` gives rolls, draws and choices other answers, and `drop` leaves out people's actions,
    each by its event's number. Without `at`, the point is just before the first of them, or the end.
    """
    with opened(db, branch) as parent:
        parent.store.require_new(name)
        answers, drop = answers or {}, sorted(drop)
        point, notes = _fork_point(parent, at, sorted([*answers, *drop]))
        notes += [
            f"[{system}] has been edited since it played {branch}. The new code plays this branch."
            for system in parent.edited(point + 1)
        ]
        boundary = parent.boundary_before(point)
        if boundary < point:
            parent.require_same_world(point)
        last = parent.history.step_around(max([point, *answers, *drop]))[-1] if stop else None
        game, inputs = prepare(parent, boundary, last, answers, "override")
        _drop(parent, inputs, drop)

        writer = LogWriter(parent.store, name, parent.history.head, parent.rules)
        writer.branch_from(parent.history, boundary, point)
        player = Reapplier(game, writer, inputs)
        if boundary < point:
            player.play_step()
        if settings or seed is not None:
            player.take_settings_here()
            notes += change_course(player.game, writer, settings, seed)
            player.own_changes = {*(settings or ()), *["seed"] * (seed is not None)}
        while _goes_on(player, stop) and player.play_step():
            if on_progress:
                on_progress(writer.seq - point, max(len(parent.history), writer.seq) - point)
            # Until its inputs are all in, a fork is not yet one that `run` could finish.
            if not player.is_pending:
                writer.commit_if_full()
        player.finish()
        writer.commit()
    notes += [*player.notes, *as_notes(not_played(player.game.rules))]
    return Run._of(player.game, name, writer.seq, notes)


def prepare(
    parent: Timeline, boundary: int, last: int | None, answers: Mapping[int, object], source: Source
) -> tuple[Game, Inputs]:
    """The game at a boundary, and the inputs from there to `last`, with some answered anew.

    If a person answers them, it is an amendment, which accounts for every answer.
    """
    for seq in answers:
        if (record := parent.history[parent.resolve(seq)]).type not in ANSWER_TYPES:
            around = parent.history.read(max(1, seq - 50), seq + 50)
            raise ForkloreError(not_an_answer(record, around))
    cursor = parent.to_replay(boundary)
    game = cursor.game()
    inputs = gather(cursor, parent.history.read(boundary + 1, last), answers, source == "person")
    for seq, answer in answers.items():
        inputs.retype(seq, _as_typed(answer), source)
    return game, inputs


def _as_typed(answer: object) -> str:
    if isinstance(answer, list | tuple):
        return "".join(f"{part}," for part in answer)
    return ("yes" if answer else "no") if isinstance(answer, bool) else str(answer)


def _goes_on(player: Reapplier, stop: bool) -> bool:
    if stop:
        return player.owes_answers or (player.is_pending and not player.at_present)
    # A real table's future is the table's to play, unless the policies have had to take over.
    view = player.game.step
    stays = view.clock.open_ended and not (player.people_stopped and has_horizon(view))
    return not (stays and player.at_present)


def _fork_point(parent: Timeline, at: Point | None, changed: list[int]) -> tuple[int, list[str]]:
    for seq in changed:
        parent.resolve(seq)
    point = (
        max(1, changed[0] - 1)
        if at is None and changed
        else parent.resolve("end" if at is None else at)
    )
    if changed and point > changed[0]:
        raise ForkloreError(
            f"event {changed[0]} comes before the point {at}, so the fork cannot change it",
            hint="leave out --at",
        )
    if changed and point == changed[0] > 1:
        point -= 1
    if not can_split(parent, point):
        step = parent.history.step_around(point)
        point = step[0] - 1 if changed and changed[0] in step else step[-1]
        return point, [
            f"The rules have changed since, so it forks between steps, after event {point}."
        ]
    return point, []


def not_an_answer(record: Record, around: Iterable[Record]) -> str:
    """Why an event cannot be answered anew, and which of those `around` it can."""
    answers = [one.seq for one in around if one.type in ANSWER_TYPES]
    nearest = min(answers, key=lambda seq: abs(seq - record.seq), default=None)
    hint = f"; the nearest is event {nearest}" if nearest else ""
    return f"event {record.seq} is a {record.type}, not a roll, a draw or a choice{hint}"


def _drop(parent: Timeline, inputs: Inputs, dropped: list[int]) -> None:
    actions = {step.seq: step for step in inputs.steps if isinstance(step.given, ActionRequested)}
    for seq in dropped:
        if seq not in actions:
            opener = parent.history.opener_of(seq)
            is_within = opener.type == ActionRequested.event_type
            hint = f"; its action is event {opener.seq}" if is_within else ""
            raise ForkloreError(
                f"event {seq} is not a person's action, so it cannot be dropped{hint}"
            )
        actions[seq].given = None
