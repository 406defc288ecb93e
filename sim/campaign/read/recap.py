"""A campaign session by session: each in words for the players, and its best and worst rolls."""

from collections.abc import Iterator, Sequence
from heapq import nlargest, nsmallest
from math import sqrt
from operator import itemgetter
from typing import Any, cast

from attrs import frozen

from forklore.events.errors import ForkloreError, suggest
from forklore.events.storage.store import MAIN
from forklore.sim.campaign.luck.rolls import Thrown, fair, low_dice, not_thrown, signs, throws
from forklore.sim.campaign.read.nights import Night, nights_of
from forklore.sim.campaign.read.replay import story
from forklore.sim.campaign.read.secrets import Secrets, in_words
from forklore.sim.campaign.read.sections import Minutes, Section, sections
from forklore.sim.campaign.read.show import changes, state_of
from forklore.sim.campaign.results import Change
from forklore.sim.campaign.stored.timeline import Path, opened
from forklore.sim.campaign.words import as_test, name_in, purpose_in_words, roller
from forklore.sim.engine.chance.answers import DiceRolled
from forklore.sim.engine.core.story import NoteMade
from forklore.sim.engine.core.world import CLOCK, View
from forklore.sim.systems.mechanics.trackers import trackers

_ROLLS = 3
_SHORT = 600
"""A session with more events has too long a story to be worth telling, only to cut it."""


@frozen(kw_only=True)
class NotableRoll:
    """`faces` are those that counted. There are none if only the total was given.

    Where the roll is a test, its total is 1 or 0, and `success` says the same.
    """

    seq: int
    who: str
    name: str
    purpose: str
    expression: str
    faces: tuple[int, ...]
    total: int
    success: bool | None


@frozen(kw_only=True)
class Recap:
    """One session: events `first` to `last`, which begin on `day`.

    Its best rolls are those whose dice were luckiest for their kind, whatever was added to them.
    Of its `rolls`, so many are `unranked`, for want of faces. `notes` are those of the story.
    So many more rolls and notes are `secrets`, which `left_out` puts in words.
    `sections` are for reading aloud, and `changes` has every value that differs, by its path.
    """

    number: int
    name: str
    date: str | None
    day: int
    first: int
    last: int
    rolls: int
    unranked: int
    changes: tuple[Change, ...]
    best: tuple[NotableRoll, ...]
    worst: tuple[NotableRoll, ...]
    notes: tuple[str, ...]
    secrets: int = 0
    left_out: str = ""
    sections: tuple[Section, ...] = ()


def recap(
    db: Path, session: int | str | None = None, *, branch: str = MAIN, with_secrets: bool = False
) -> Iterator[Recap]:
    """Each session, or the one with this name, date or number, or the "last".

    Sessions are told apart by marks and by imported rolls' sessions and dates, or else by days.
    Secret rolls, whispers and hidden cards are there only `with_secrets`.
    """
    with opened(db, branch) as timeline:
        nights = nights_of(timeline.history)
        wanted = range(len(nights)) if session is None else _named(str(session), nights)
        yield from recaps(Secrets(timeline, with_secrets), nights, wanted)


def recaps(secrets: Secrets, nights: Sequence[Night], wanted: Sequence[int]) -> Iterator[Recap]:
    """Recaps of the nights at the `wanted` indexes, which must be in order."""
    timeline, history = secrets.timeline, secrets.timeline.history
    low, forklores = low_dice(history), not_thrown(timeline)
    cursor = timeline.cursor(nights[wanted[0]].first - 1 if wanted else 0)
    for at in wanted:
        first, name, date = nights[at]
        last = nights[at + 1].first - 1 if at + 1 < len(nights) else len(history)
        timeline.advance(cursor, first - 1)
        opening, before = cursor.world, _world(secrets.world(cursor))
        records, minutes = list(secrets.read(first, last)), Minutes()
        for record, shared in zip(history.read(first, last), records, strict=True):
            was = cursor.world
            minutes.take(shared, cursor, cursor.feed(record), was)
        changed = changes(before, _world(secrets.world(cursor)))
        lines = story(timeline, first, last, by_name=True) if len(records) <= _SHORT else ()
        rolls = list(throws(records))
        ranked = [(rank, one) for one in rolls if (rank := _rank(one, signs(one, low)))]
        thrown = [one for one in ranked if one[1].roll["source"] not in forklores]
        best = nlargest(_ROLLS, (one for one in thrown if one[0][0] > 0), key=itemgetter(0))
        worst = nsmallest(_ROLLS, (one for one in thrown if one[0][0] < 0), key=itemgetter(0))
        yield Recap(
            number=at + 1,
            name=name,
            date=date,
            day=records[0].day,
            first=first,
            last=last,
            rolls=len(rolls),
            unranked=len(rolls) - len(ranked),
            changes=changed,
            best=tuple(_notable(one, cursor) for _, one in best),
            worst=tuple(_notable(one, cursor) for _, one in worst),
            notes=tuple(one.plain["text"] for one in records if one.type == NoteMade.event_type),
            secrets=secrets.left_out.total(),
            left_out=in_words(secrets.left_out),
            sections=sections(minutes, lines, opening, cursor, secrets.world(cursor), changed),
        )


def _named(session: str, nights: Sequence[Night]) -> list[int]:
    """A name comes before a number, since a sheet's first session may be called 33."""
    wanted = session.strip().casefold()
    if named := [at for at, one in enumerate(nights) if wanted in (one.name.casefold(), one.date)]:
        return named
    places = {str(at + 1): at for at in range(len(nights))} | {"last": len(nights) - 1}
    if not nights or wanted not in places:
        names = (night.name for night in nights)
        raise ForkloreError(f"there is no session '{session}'{suggest(session, names)}")
    return [places[wanted]]


def _world(view: View) -> dict[str, Any]:
    return {name: state for name, state in state_of(view).items() if name != CLOCK}


def _rank(thrown: Thrown, ways: Sequence[int]) -> tuple[float, int] | None:
    """How many standard deviations the dice that counted did better than the same dice, thrown
    plainly. The total breaks a tie.
    """
    shown = ((thrown.roll["faces"][at], thrown.dice[at], ways[at]) for at in thrown.places())
    known = [(way, face, *fair(faces)) for face, faces, way in shown if way and face in faces]
    if not (variance := sum(spread**2 for *_, spread in known)):
        return None
    z = sum(way * (face - mean) for way, face, mean, _ in known) / sqrt(variance)
    return z, thrown.roll["total"] * known[0][0]


def _notable(thrown: Thrown, view: View) -> NotableRoll:
    roll, who = thrown.roll, thrown.roll["actor"] or ""
    event = cast(DiceRolled, view.rules.decoder.decode(thrown.record))
    plan = "" if who else name_in(trackers.name, roll["purpose"].rpartition(".")[2], view)
    return NotableRoll(
        seq=thrown.record.seq,
        who=who,
        name=roller(who, view),
        purpose=roll.get("reason") or plan or purpose_in_words(roll["purpose"], view),
        expression=roll["expression"],
        faces=() if roll.get("total_only") else tuple(roll["faces"][at] for at in thrown.places()),
        total=roll["total"],
        success=bool(roll["total"]) if as_test(event) else None,
    )
