"""Playing a logged step again under today's rules, to see whether they still give it."""

from collections import deque
from collections.abc import Callable
from itertools import zip_longest
from typing import NamedTuple

from forklore.events.envelope import Record
from forklore.events.errors import ForkloreError
from forklore.sim.campaign.stored.steps import by_step, drafts_of, is_as_logged
from forklore.sim.campaign.stored.timeline import Timeline
from forklore.sim.engine.chance.answers import ANSWER_TYPES, RECOMPUTED, Answer
from forklore.sim.engine.chance.dealer import Key
from forklore.sim.engine.chance.requests import Answered, Request
from forklore.sim.engine.play.game import INPUTS, Game


class Mismatch(NamedTuple):
    """The first event of a step that the rules do not give."""

    seq: int
    cause: str


def rerun_step(
    game: Game, records: list[Record], on_request: Callable[[int, Request], None] | None = None
) -> Mismatch | None:
    """Play one logged step. After a departure, the game must be dropped.

    `on_request` is told each request, with the number of the event that answered it.
    """
    decoder, before = game.rules.decoder, game.step.events
    logged = deque(record for record in records if record.type in ANSWER_TYPES)

    def answer(key: Key, request: Request) -> Answered | None:
        if on_request and logged:
            on_request(logged[0].seq, request)
        given = decoder.decode(logged.popleft()) if logged else None
        if not isinstance(given, Answer) or given.source in RECOMPUTED:
            return None
        return request.given(given.raw, given.source)

    game.dealer.outside = answer
    try:
        opener = decoder.decode(records[0])
        if game.ended and not isinstance(opener, INPUTS):
            return Mismatch(records[0].seq, "the campaign had ended")
        played = game.take(opener) if isinstance(opener, INPUTS) else game.advance()
    except ForkloreError as error:
        return Mismatch(min(records[0].seq + len(before), records[-1].seq), str(error))
    for at, (record, draft) in enumerate(zip_longest(records, drafts_of(played))):
        if draft is None:
            return Mismatch(records[0].seq + at, "their step is over")
        if record is None or not is_as_logged(draft, record, game.rules):
            return Mismatch(records[0].seq + at, f"they give {draft.type} {draft.data[:200]}")
    return None


def can_split(timeline: Timeline, seq: int) -> bool:
    """Whether play can resume just after an event: rules that have changed may not get there."""
    step = timeline.history.step_around(seq)
    if seq == step[-1] or not timeline.other_rules(step[-1]):
        return True
    records = list(timeline.history.read(step[0], step[-1]))
    mismatch = rerun_step(timeline.game(step[0] - 1), records)
    return mismatch is None or mismatch.seq > seq


def require_same_steps(timeline: Timeline, boundary: int) -> None:
    """A correction after `boundary` applies the later steps again, so rules must not change them."""
    history = timeline.history
    if boundary == len(history) or timeline.is_by_todays_built_ins(boundary + 1):
        return
    corrected = history.step_around(boundary + 1)[-1]
    cursor = timeline.cursor(boundary)
    timeline.advance(cursor, corrected)
    game = cursor.game()
    timeline.advance(cursor, len(history))
    for step in by_step(history.read(corrected + 1)):
        if mismatch := rerun_step(game, step):
            others = "; ".join(timeline.other_rules(mismatch.seq))
            raise ForkloreError(
                f"the correction would also change event {mismatch.seq}, which today's rules play "
                f"otherwise{others and f' (it was played with {others})'}. Correct it by the rules "
                "that played it",
                hint="or `fork --answer` to play on by today's",
            )
