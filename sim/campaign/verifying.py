"""Checking a whole file: the hash chain, then the rules on the logged answers, and the snapshots."""

from collections import deque
from contextlib import suppress
from itertools import groupby, zip_longest

from forklore.events.envelope import Record
from forklore.events.errors import DamagedLog, ForkloreError
from forklore.events.snapshots import Snapshot
from forklore.events.store import Store
from forklore.sim.campaign.recorder import drafts_of
from forklore.sim.campaign.results import Verification
from forklore.sim.campaign.saving import SNAPSHOT_VERSION, save_state
from forklore.sim.campaign.timeline import MissingSystem, Path, Timeline
from forklore.sim.engine.answers import ANSWER_TYPES, RECOMPUTED, Answer
from forklore.sim.engine.dealer import Key
from forklore.sim.engine.game import INPUTS, Game
from forklore.sim.engine.requests import Answered, Request
from forklore.sim.engine.story import counted


def verify(db: Path) -> Verification:
    """Check every branch, and name the first bad event. A damaged snapshot is rebuilt."""
    events = 0
    try:
        with Store.open(db) as store:
            for checked in store.check():
                events += checked
            store.file.check_pages()
            branches = store.branches()
            if reason := _cannot_rerun(store):
                message = f"The hash chain of all {events:,} events is whole, but {reason}."
                return Verification(verdict="inconclusive", events=events, message=message)
            rebuilt = sum(_rerun(Timeline(store, line), first) for line, first in store.lines())
    except DamagedLog as damage:
        return Verification(verdict="fail", events=events, message=str(damage), seq=damage.seq)
    message = (
        f"All {counted(events, 'event')} on {len(branches)} branch{'es' * (len(branches) != 1)} "
        "match their hashes, and follow from the rules."
    )
    repairs = f" Rebuilt {counted(rebuilt, 'damaged snapshot')}." if rebuilt else ""
    return Verification(verdict="pass", events=events, message=message + repairs)


def _cannot_rerun(store: Store) -> str | None:
    for line, first in store.lines():
        try:
            others = Timeline(store, line).other_rules(first)
        except MissingSystem as missing:
            return f"the rules were not run again: {missing}"
        for name, (then, now) in others.items():
            return f"the rules were not run again: it used version {then} of [{name}], and this is {now}"
    return None


def _rerun(timeline: Timeline, first: int) -> int:
    """Play a line's steps again. Returns how many of its snapshots had to be rebuilt."""
    history, rebuilt = timeline.history, 0
    boundary = history.step_around(first)[0] - 1
    game = timeline.game(boundary)
    snapshots = set(timeline.store.snapshots.places(history, SNAPSHOT_VERSION, first, len(history)))
    for _, step in groupby(history.read(boundary + 1), key=lambda record: record.step):
        records = list(step)
        if fault := rerun_step(game, records):
            seq, cause = fault
            where = f"{timeline.store.path}: event {seq} of branch '{history.branch}'"
            raise DamagedLog(f"{where} does not follow from the rules: {cause}", seq)
        if records[-1].seq in snapshots:
            rebuilt += _check_snapshot(timeline, records[-1], game)
    return rebuilt


def rerun_step(game: Game, records: list[Record]) -> tuple[int, str] | None:
    """Play one logged step. Returns the first event that the rules do not give, and why."""
    decoder, before = game.step.rules.decoder, game.step.events
    logged = deque(record for record in records if record.type in ANSWER_TYPES)

    def answer(key: Key, request: Request) -> Answered | None:
        given = decoder.decode(logged.popleft()) if logged else None
        if not isinstance(given, Answer) or given.source in RECOMPUTED:
            return None
        return request.given(given.raw, given.source)

    game.dealer.outside = answer
    try:
        opener = decoder.decode(records[0])
        if game.ended and not isinstance(opener, INPUTS):
            return records[0].seq, "the campaign had ended"
        played = game.take(opener) if isinstance(opener, INPUTS) else game.advance()
    except ForkloreError as error:
        return min(records[0].seq + len(before), records[-1].seq), str(error)
    for at, (record, draft) in enumerate(zip_longest(records, drafts_of(played))):
        if record is None or record.draft != draft:
            expected = (
                f"they give {draft.type} {draft.data[:200]}" if draft else "their step is over"
            )
            return records[0].seq + at, expected
    return None


def _check_snapshot(timeline: Timeline, last: Record, game: Game) -> bool:
    snapshots = timeline.store.snapshots
    stored = snapshots.load(timeline.history, SNAPSHOT_VERSION, last.seq)
    true = save_state(timeline.rules, game.world, game.progress)
    if stored == true:
        return False
    with suppress(ForkloreError):  # in a read-only file it stays, and is passed over
        snapshots.save(Snapshot(last.seq, last.hash, SNAPSHOT_VERSION, true))
    if stored is not None:
        message = f"the snapshot after event {last.seq} held a wrong world; the events are sound"
        raise DamagedLog(f"{timeline.store.path}: {message}, and it is rebuilt from them", last.seq)
    return True
